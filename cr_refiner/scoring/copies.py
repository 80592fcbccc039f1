"""Copies: rooms with the same objects in the same relative places."""

import math

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.boxes import COS, SIN, Boxes, X, Y, Z
from cr_refiner.rooms.compiling import kernel, step
from cr_refiner.scoring.codes import PRODUCT
from cr_refiner.scoring.columns import RoomColumns, Rows

Codes = NDArray[np.int32]
_WITHIN = 0.01 + 1e-5
_SAME_FACING = math.cos(math.radians(2))


def fold_copies(columns: RoomColumns, ranked: Rows, k: int) -> list[tuple[int, list[int]]]:
    """The first k places in `ranked` that copy no earlier room, each with the rows of its copies."""
    furnishings = columns.furnishings[ranked].tolist()
    head = set(furnishings[:k])
    if len(head) == len(furnishings[:k]) and head.isdisjoint(furnishings[k:]):
        return [(place, []) for place in range(len(head))]
    leaders, owners = np.empty(k, np.int64), np.full(len(ranked), -1, np.int64)
    arrays = (columns.starts, columns.products, columns.codes, columns.boxes, columns.furnishings)
    count = _fold(*arrays, ranked, leaders, owners, np.empty(columns.most_objects, np.int64))
    folded: dict[int, list[int]] = {place: [] for place in leaders[:count].tolist()}
    for row, owner in zip(ranked[owners >= 0].tolist(), owners[owners >= 0].tolist(), strict=True):
        folded[owner].append(row)
    return list(folded.items())


@kernel
def _fold(
    starts: Rows, products: Codes, codes: Codes, boxes: Boxes, furnishings: NDArray[np.uint64], ranked: Rows,
    leaders: Rows, owners: Rows, taken: Rows,
) -> int:  # fmt: skip
    count = 0
    for place in range(len(ranked)):
        room = ranked[place]
        size = starts[room + 1] - starts[room]
        for n in range(count):
            other = ranked[leaders[n]]
            alike = furnishings[other] == furnishings[room] and starts[other + 1] - starts[other] == size
            if alike and _are_copies(products, codes, boxes, starts[other], starts[room], size, taken):
                owners[place] = leaders[n]
                break
        if owners[place] < 0 and count < len(leaders):
            leaders[count] = place
            count += 1
    return count


@step
def _are_copies(products: Codes, codes: Codes, boxes: Boxes, a: int, b: int, size: int, taken: Rows) -> bool:
    """Boxes are measured from their room's centre, so only the turn is sought: one that lines up a pivot's facing."""
    pivot = a
    while pivot < a + size - 1 and math.isnan(boxes[pivot, X]):
        pivot += 1
    for twin in range(b, b + size):
        if codes[products[twin], PRODUCT] != codes[products[pivot], PRODUCT]:
            continue
        sin = boxes[pivot, SIN] * boxes[twin, COS] - boxes[pivot, COS] * boxes[twin, SIN]
        cos = boxes[pivot, COS] * boxes[twin, COS] + boxes[pivot, SIN] * boxes[twin, SIN]
        for j in range(size):
            taken[j] = 0
        paired = 0
        for i in range(a, a + size):
            for j in range(b, b + size):
                same = not taken[j - b] and codes[products[i], PRODUCT] == codes[products[j], PRODUCT]
                if same and _coincide(boxes, i, j, sin, cos):
                    taken[j - b] = 1
                    paired += 1
                    break
            if paired <= i - a:
                break
        if paired == size:
            return True
    return size == 0


@step
def _coincide(boxes: Boxes, i: int, j: int, sin: float, cos: float) -> bool:
    for axis in range(3):
        if abs(boxes[i, axis] - boxes[j, axis]) > _WITHIN:
            return False
    if math.isnan(boxes[i, X] + boxes[j, X]):
        return math.isnan(boxes[i, X]) and math.isnan(boxes[j, X])
    dx = boxes[j, X] * cos + boxes[j, Z] * sin - boxes[i, X]
    dz = boxes[j, Z] * cos - boxes[j, X] * sin - boxes[i, Z]
    face_x, face_z = boxes[j, SIN] * cos + boxes[j, COS] * sin, boxes[j, COS] * cos - boxes[j, SIN] * sin
    facing = face_x * boxes[i, SIN] + face_z * boxes[i, COS]
    near = (dx * dx + dz * dz <= _WITHIN * _WITHIN) & (abs(boxes[i, Y] - boxes[j, Y]) <= _WITHIN)
    return bool(near & (facing >= _SAME_FACING))
