"""The compiled core of resemblance: what a pair of objects is worth, and the best pairing of two rooms.

Every object left over costs its weight. Pairing two saves a share of both their weights, and a room's score is the
weight saved over all the weight there is. Objects pair only within one root kind, so a room's assignment splits
into *blocks* that are seldom larger than 4 x 4.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.boxes import COS, SIN, Boxes, X, Z
from cr_refiner.rooms.compiling import step
from cr_refiner.scoring.assignment import OWNER, assign
from cr_refiner.scoring.codes import KIND, OPEN, PRODUCT, ROOT, STYLE, UNKNOWN, WEIGHT

Ints = NDArray[np.int64]
Codes = NDArray[np.int32]
Floats = NDArray[np.float64]

# What each difference adds to a pair's cost. They sum to 0.95, and an object left over costs 1.
LOOK_COST, PRODUCT_COST, SIZE_COST, PLACE_COST, FACING_COST = 0.12, 0.09, 0.2, 0.25, 0.05
BARE_KIND_COST = 0.1
WISH_COST = 0.475
"""With a preference, the other costs are halved, and missing it costs as much as all of them."""
SIBLING_SHARE = 0.5
"""The most that two different kinds of one root can save, as an armchair and a lounge chair do."""
SIBLING_SLOPE = 0.75
"""Their costs weigh more than the usual half, so that siblings with little in common stay unpaired."""
HALF_COST_DISTANCE = 0.7

WANTED_WEIGHT, WISH, BLOCK_END, ANCHOR = 9, 10, 11, 12
"""Further columns of the wanted boxes: its weight, its row of wishes or -1, where its block ends, and 0 or its rank
among the objects to align on. A length of -1 is open."""
BEST, _TRIAL, _MEMBERS = range(3)
_OF_WANTED, _OF_BLOCK = range(2)


class Rooms(NamedTuple):
    starts: Ints
    products: Codes
    boxes: Boxes
    codes: Codes
    weights: NDArray[np.float32]


class Wanted(NamedTuple):
    """The target's objects, root by root."""

    codes: Codes
    boxes: Floats
    wishes: NDArray[np.bool_]
    anchors: Ints
    weight: float
    spare: float
    """What the candidate's own weights are multiplied by: 0 with no reference, when further objects do no harm."""


class Scratch(NamedTuple):
    remembered: Codes
    """[slot]: a product, and where its block starts and ends. Rooms share products, so labels are weighed once."""
    by_labels: Floats
    """[slot, wanted, 0]: what the pair saves if alike in size and place; [..., 1]: what a unit of cost takes off."""
    savings: Floats
    """[wanted, object]: the same for one room, with sizes counted."""
    bounds: Floats
    gains: Floats
    prices: Floats
    links: Ints
    pairing: Ints


@step
def _weigh_labels(codes: Codes, product: int, wanted: Wanted, remembered: Codes, by_labels: Floats, slot: int) -> None:
    block = end = 0
    for i in range(len(wanted.codes)):
        if wanted.codes[i, ROOT] != codes[product, ROOT]:
            continue
        block, end = block if end else i, i + 1
        want, kind = wanted.codes[i, PRODUCT], codes[product, KIND]
        cost = PRODUCT_COST * ((want != OPEN) & (want != codes[product, PRODUCT]))
        for look in range(STYLE, PRODUCT, 2):
            want, have = wanted.codes[i, look], codes[product, look]
            akin = (wanted.codes[i, look + 1] == codes[product, look + 1]) | (want == UNKNOWN) | (have == UNKNOWN)
            cost += LOOK_COST * ((want != OPEN) & (want != have)) * (1 - 0.5 * akin)
        want, share, slope, scale = wanted.codes[i, KIND], 1.0, 0.5, 1.0
        if wanted.boxes[i, WISH] >= 0:
            scale = 0.5
            cost = cost * scale + WISH_COST * (not wanted.wishes[int(wanted.boxes[i, WISH]), product])
        if want != kind and want != OPEN:
            if want < 0 or kind < 0:
                cost += BARE_KIND_COST
            else:
                share, slope = SIBLING_SHARE, SIBLING_SLOPE
        weight = wanted.boxes[i, WANTED_WEIGHT] + wanted.spare * codes[product, WEIGHT]
        by_labels[slot, i, 0], by_labels[slot, i, 1] = weight * (share - slope * cost), weight * slope * scale
    remembered[slot, 0], remembered[slot, 1], remembered[slot, 2] = product, block, end


@step
def _size_cost(boxes: Boxes, j: int, wanted_boxes: Floats, i: int) -> float:
    cost = 0.0
    for axis in range(3):
        a, b = wanted_boxes[i, axis], boxes[j, axis]
        apart = 2 * abs(a - b) / (a if a > b else b)
        cost += (apart if apart < 1 else 1.0) if (a > 0) & (b > 0) else 0.5 * ((a >= 0) & (a != b))
    return cost * (SIZE_COST / 3)


@step
def upper_bound(rooms: Rooms, room: int, wanted: Wanted, scratch: Scratch, sized: bool) -> float:
    """No object saves more than with its best partner. With `sized`, sizes count too, and `savings` are filled."""
    first, bounds = rooms.starts[room], scratch.bounds
    for i in range(len(wanted.codes)):
        bounds[_OF_WANTED, i] = bounds[_OF_BLOCK, i] = 0.0
    for j in range(rooms.starts[room + 1] - first):
        product = rooms.products[np.uint64(first + j)]
        slot = np.uint64(product & (len(scratch.remembered) - 1))
        if scratch.remembered[slot, 0] != product:
            _weigh_labels(rooms.codes, product, wanted, scratch.remembered, scratch.by_labels, int(slot))
        most, block = 0.0, np.uint64(scratch.remembered[slot, 1])
        for i in range(block, np.uint64(scratch.remembered[slot, 2])):
            saving = scratch.by_labels[slot, i, 0]
            if sized:
                slope = scratch.savings[i, j, 1] = scratch.by_labels[slot, i, 1]
                saving -= slope * _size_cost(rooms.boxes, first + j, wanted.boxes, i)
                scratch.savings[i, j, 0] = saving
            most = saving if saving > most else most
            bounds[_OF_WANTED, i] = saving if saving > bounds[_OF_WANTED, i] else bounds[_OF_WANTED, i]
        bounds[_OF_BLOCK, block] += most
    total, block_start = 0.0, 0
    while block_start < len(wanted.codes):
        end, most = int(wanted.boxes[block_start, BLOCK_END]), 0.0
        for member in range(block_start, end):
            most += bounds[_OF_WANTED, member]
        most = bounds[_OF_BLOCK, block_start] = (
            most if most < bounds[_OF_BLOCK, block_start] else bounds[_OF_BLOCK, block_start]
        )
        total += most
        block_start = end
    return total


@step
def _pair_up(
    rooms: Rooms, room: int, wanted: Wanted, scratch: Scratch, pose: tuple[float, float, float, float], margin: float
) -> float:
    """The most that can be saved with the room turned and shifted by `pose`: sin, cos, x, z, with NaN for no alignment.

    It gives -1 as soon as the blocks fall short of their bounds by more than `margin`.
    """
    first, count = rooms.starts[room], rooms.starts[room + 1] - rooms.starts[room]
    boxes, pairing = rooms.boxes, scratch.pairing
    sin, cos, shift_x, shift_z = pose
    total, block = 0.0, 0
    while block < len(wanted.codes):
        end, members = int(wanted.boxes[block, BLOCK_END]), 0
        for j in range(count):
            if rooms.codes[rooms.products[first + j], ROOT] == wanted.codes[block, ROOT]:
                pairing[_MEMBERS, members] = j
                members += 1
        flipped = members < end - block
        for member in range(members):
            j = pairing[_MEMBERS, member]
            at = first + j
            x, z = boxes[at, X] * cos + boxes[at, Z] * sin + shift_x, boxes[at, Z] * cos - boxes[at, X] * sin + shift_z
            face_x, face_z = boxes[at, SIN] * cos + boxes[at, COS] * sin, boxes[at, COS] * cos - boxes[at, SIN] * sin
            for i in range(block, end):
                cost = 0.0
                if not math.isnan(wanted.boxes[i, X] + boxes[at, X]):
                    dx, dz = x - wanted.boxes[i, X], z - wanted.boxes[i, Z]
                    fx, fz = face_x - wanted.boxes[i, SIN], face_z - wanted.boxes[i, COS]
                    apart = dx * dx + dz * dz
                    cost = PLACE_COST * apart / (apart + HALF_COST_DISTANCE * HALF_COST_DISTANCE)
                    cost = (
                        PLACE_COST + FACING_COST if math.isnan(cost) else cost + FACING_COST * (fx * fx + fz * fz) / 4
                    )
                gain = scratch.savings[i, j, 0] - scratch.savings[i, j, 1] * cost
                row, column = (member + 1, i - block + 1) if flipped else (i - block + 1, member + 1)
                scratch.gains[row, column] = gain if gain > 0 else 0.0
        for i in range(block, end):
            pairing[_TRIAL, i] = -1
        rows, columns = (members, end - block) if flipped else (end - block, members)
        saved = assign(scratch.gains, rows, columns, scratch.prices, scratch.links)
        total += saved
        margin -= scratch.bounds[_OF_BLOCK, block] - saved
        if margin < 0:
            return -1.0
        for column in range(1, columns + 1):
            row = scratch.links[OWNER, column]
            if row and scratch.gains[row, column] > 0:
                i, member = (column - 1, row - 1) if flipped else (row - 1, column - 1)
                pairing[_TRIAL, block + i] = pairing[_MEMBERS, member]
        block = end
    return total


@step
def best_alignment(
    rooms: Rooms, room: int, wanted: Wanted, scratch: Scratch, margin: float
) -> tuple[float, tuple[float, ...]]:
    """Aligns on the first anchor whose root the room has, on objects of the anchor's own kind if it has any."""
    first, end, boxes = rooms.starts[room], rooms.starts[room + 1], rooms.boxes
    rank, column = 0.0, ROOT
    for i in wanted.anchors:
        if rank == 0 or wanted.boxes[i, ANCHOR] == rank:
            for j in range(first, end):
                if rooms.codes[rooms.products[j], ROOT] == wanted.codes[i, ROOT] and not math.isnan(boxes[j, X]):
                    rank = wanted.boxes[i, ANCHOR]
                    if rooms.codes[rooms.products[j], KIND] == wanted.codes[i, KIND]:
                        column = KIND
    most, best_pose = -1.0, (0.0, 1.0, math.nan, math.nan)
    # With nothing to align on, the loop runs once with no pose.
    for trial in range(len(wanted.anchors) * (end - first) if rank else 1):
        pose = best_pose
        if rank:
            i, j = wanted.anchors[trial // (end - first)], first + trial % (end - first)
            if wanted.boxes[i, ANCHOR] != rank or math.isnan(boxes[j, X]):
                continue
            if rooms.codes[rooms.products[j], column] != wanted.codes[i, column]:
                continue
            sin = wanted.boxes[i, SIN] * boxes[j, COS] - wanted.boxes[i, COS] * boxes[j, SIN]
            cos = wanted.boxes[i, COS] * boxes[j, COS] + wanted.boxes[i, SIN] * boxes[j, SIN]
            x, z = boxes[j, X] * cos + boxes[j, Z] * sin, boxes[j, Z] * cos - boxes[j, X] * sin
            pose = (sin, cos, wanted.boxes[i, X] - x, wanted.boxes[i, Z] - z)
        saved = _pair_up(rooms, room, wanted, scratch, pose, margin)
        if saved > most:
            most, best_pose = saved, pose
            for i in range(len(wanted.codes)):
                scratch.pairing[BEST, i] = scratch.pairing[_TRIAL, i]
    return most, best_pose
