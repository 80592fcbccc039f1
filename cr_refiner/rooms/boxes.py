"""Objects as rows of numbers, and how two of them stand to each other and to the walls."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.compiling import step
from cr_refiner.rooms.room import RoomObject

Boxes = NDArray[np.floating[Any]]
"""A row an object. A length of 0 and a position of NaN are unknown; an unknown yaw counts as 0 but has no HAS_YAW."""
WIDTH, HEIGHT, DEPTH, X, Y, Z, SIN, COS, HAS_YAW = range(9)

LEFT, RIGHT, FRONT, BEHIND, NEAR, FAR, ABOVE, ON, UNDER, FACING, AGAINST_WALL, CORNER, CENTRE = range(1, 14)
RELATIONS = {
    "left": LEFT, "right": RIGHT, "front": FRONT, "behind": BEHIND, "near": NEAR, "far": FAR, "above": ABOVE, "on": ON,
    "under": UNDER, "facing": FACING, "against_wall": AGAINST_WALL, "corner": CORNER, "centre": CENTRE,
}  # fmt: skip

_NEAR_GAP, _FAR_GAP, _BESIDE_GAP, _FRONT_GAP = 0.5, 1.5, 1.2, 4.0
_WALL_GAP, _CORNER_GAP, _OVERHANG = 0.2, 0.25, 0.3
_FACING_COSINE = math.cos(math.radians(35))
_NO_SIZE, _NO_POSITION = (0.0, 0.0, 0.0), (math.nan, math.nan, math.nan)


def boxes_of(things: Sequence[RoomObject]) -> NDArray[np.float64]:
    numbers: list[float] = []
    for thing in things:
        numbers += thing.size or _NO_SIZE
        numbers += thing.position or _NO_POSITION
        numbers += (0.0, 0.0, 0.0) if thing.yaw is None else (thing.yaw, 0.0, 1.0)
    boxes = np.fromiter(numbers, np.float64, len(numbers)).reshape(-1, 9)
    yaw = np.radians(boxes[:, SIN])
    boxes[:, SIN], boxes[:, COS] = np.sin(yaw), np.cos(yaw)
    return boxes


@step
def reach(boxes: Boxes, i: int, x: float, z: float) -> float:
    """How far object `i` extends from its centre along the unit direction (x, z)."""
    sin, cos = boxes[i, SIN], boxes[i, COS]
    return float(abs(cos * x - sin * z) * boxes[i, WIDTH] + abs(sin * x + cos * z) * boxes[i, DEPTH]) / 2


@step
def offset(boxes: Boxes, i: int, anchor: int) -> tuple[float, float, float]:
    """How far right of the anchor's centre object `i` is, how far in front, and the gap between their footprints."""
    sin, cos = boxes[anchor, SIN], boxes[anchor, COS]
    dx, dz = boxes[i, X] - boxes[anchor, X], boxes[i, Z] - boxes[anchor, Z]
    right, front = dx * cos - dz * sin, dx * sin + dz * cos
    across = abs(right) - boxes[anchor, WIDTH] / 2 - reach(boxes, i, cos, -sin)
    along = abs(front) - boxes[anchor, DEPTH] / 2 - reach(boxes, i, sin, cos)
    return right, front, math.sqrt((across > 0) * across * across + (along > 0) * along * along)


@step
def is_related(boxes: Boxes, i: int, relation: int, anchor: int) -> bool:
    """Whether object `i` stands so to the anchor. Both must have positions."""
    right, front, gap = offset(boxes, i, anchor)
    if relation == NEAR:
        return gap <= _NEAR_GAP
    if relation == FAR:
        return gap >= _FAR_GAP
    half_width, half_depth = boxes[anchor, WIDTH] / 2, boxes[anchor, DEPTH] / 2
    if relation <= BEHIND:
        if relation <= RIGHT:
            ahead = (right if relation == RIGHT else -right) - half_width
            aside = abs(front) - half_depth
        else:
            ahead = (front if relation == FRONT else -front) - half_depth
            aside = abs(right) - half_width
        close = gap <= (_FRONT_GAP if relation == FRONT else _BESIDE_GAP)
        return bool((boxes[anchor, HAS_YAW] > 0) & (ahead > 0) & (aside <= _OVERHANG) & close)
    if relation == FACING:
        dx, dz = boxes[anchor, X] - boxes[i, X], boxes[anchor, Z] - boxes[i, Z]
        ahead = dx * boxes[i, SIN] + dz * boxes[i, COS]
        return bool((boxes[i, HAS_YAW] > 0) & (ahead > _FACING_COSINE * math.sqrt(dx * dx + dz * dz)))
    lift = boxes[i, Y] - boxes[i, HEIGHT] / 2 - boxes[anchor, Y]
    half_height = boxes[anchor, HEIGHT] / 2
    within = (abs(right) <= half_width) & (abs(front) <= half_depth)
    if relation == ABOVE:
        return bool((lift > 0) & (abs(right) <= half_width + _OVERHANG) & (abs(front) <= half_depth + _OVERHANG))
    if relation == ON:
        # A bed's or sofa's box reaches to the top of its back, so what lies on it starts inside the box.
        return bool(within & (lift <= half_height + 0.08) & ((lift > 0.25 - half_height) | (half_height < 0.05)))
    hangs = lift + half_height < -0.4  # A window or a lamp: being at its foot is enough.
    beneath = within | (hangs & (gap <= _OVERHANG) & (abs(right) <= half_width + _OVERHANG))
    return bool((boxes[i, Y] < boxes[anchor, Y]) & beneath)


@step
def is_placed_in_room(boxes: Boxes, i: int, relation: int, corners: Boxes, first: int, end: int) -> bool:
    """Whether object `i` is against a wall, in a corner or central, in the outline `corners[first:end]`."""
    x, z = boxes[i, X], boxes[i, Z]
    wall_x = wall_z = twice_area = moment_x = moment_z = 0.0
    for corner in range(first, end):
        before = corner - 1 if corner > first else end - 1
        ax, az, bx, bz = corners[before, 0] - x, corners[before, 1] - z, corners[corner, 0] - x, corners[corner, 1] - z
        cross = ax * bz - bx * az
        twice_area += cross
        moment_x += (ax + bx) * cross
        moment_z += (az + bz) * cross
        length = math.sqrt((bx - ax) * (bx - ax) + (bz - az) * (bz - az))
        if length < 0.05:
            continue
        along_x, along_z = (bx - ax) / length, (bz - az) / length
        if abs((ax + bx) * along_x + (az + bz) * along_z) / 2 > length / 2 + reach(boxes, i, along_x, along_z) / 2:
            continue
        gap = abs(cross) / length - reach(boxes, i, along_z, -along_x)
        if relation != CORNER and gap <= _WALL_GAP:
            return relation == AGAINST_WALL
        if relation == CORNER and gap <= _CORNER_GAP:
            if abs(wall_x * along_z - wall_z * along_x) > 0.7:
                return True
            wall_x, wall_z = along_x, along_z
    off_centre = math.sqrt(moment_x * moment_x + moment_z * moment_z)
    return relation == CENTRE and off_centre < 0.2 * math.sqrt(abs(twice_area) / 2) * 3 * abs(twice_area)
