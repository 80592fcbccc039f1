"""The compiled core of resemblance: what a pair of objects is worth, the best pairing of two rooms, and the search.

Every object left over costs its weight. Pairing two saves a share of both their weights, and a room's score is the
weight saved over all the weight there is. Objects pair only within one root kind, so a room's assignment splits
into *blocks* that are seldom larger than 4 x 4.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.boxes import COS, SIN, Boxes, X, Z
from cr_refiner.rooms.compiling import kernel, step
from cr_refiner.scoring.assignment import OWNER, assign
from cr_refiner.scoring.codes import COLOR, KIND, MATERIAL, OPEN, PRODUCT, ROOT, STYLE, UNKNOWN, WEIGHT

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
HALF_COST_DISTANCE = 0.7
SCORE_STEPS = 1e7
"""Scores are rounded, so that rooms which differ only by rounding error tie."""
BANDS = 128

WANTED_WEIGHT, WISH, BLOCK_END, ANCHOR = 9, 10, 11, 12
"""Further columns of the wanted boxes: its weight, its row of wishes or -1, where its block ends, and 0 or its rank
among the objects to align on. A length of -1 is open."""
TOP_FURNISHING, TOP_RANK = range(2)
_BEST, _TRIAL, _MEMBERS = range(3)


class Rooms(NamedTuple):
    starts: Ints
    products: Codes
    boxes: Boxes
    codes: Codes
    weights: NDArray[np.float32]


class Wanted(NamedTuple):
    """The target's objects, sorted by root."""

    codes: Codes
    boxes: Floats
    wishes: NDArray[np.bool_]
    anchors: Ints
    weight: float
    spare: float
    """What the candidate's own weights are multiplied by: 0 with no reference, when further objects do no harm."""


class Scratch(NamedTuple):
    savings: Floats
    """[wanted, object, 0]: what the pair saves if they stand in one place; [..., 1]: what a unit of cost takes off."""
    gains: Floats
    prices: Floats
    links: Ints
    pairing: Ints


@step
def _pair_cost(codes: Codes, product: int, boxes: Boxes, j: int, wanted: Codes, wanted_boxes: Floats, i: int) -> float:
    """All but kind and place."""
    cost = PRODUCT_COST * ((wanted[i, PRODUCT] != OPEN) & (wanted[i, PRODUCT] != codes[product, PRODUCT]))
    for look in (STYLE, MATERIAL, COLOR):
        want, have = wanted[i, look], codes[product, look]
        akin = (wanted[i, look + 1] == codes[product, look + 1]) | (want == UNKNOWN) | (have == UNKNOWN)
        cost += LOOK_COST * ((want != OPEN) & (want != have)) * (1 - 0.5 * akin)
    for axis in range(3):
        a, b = wanted_boxes[i, axis], boxes[j, axis]
        if a > 0 and b > 0:
            apart = 2 * abs(a - b) / (a if a > b else b)
            cost += SIZE_COST / 3 * (apart if apart < 1 else 1.0)
        elif a >= 0 and a != b:
            cost += SIZE_COST / 6
    return float(cost)


@step
def _weigh_pairs(rooms: Rooms, room: int, wanted: Wanted, savings: Floats, best: Floats) -> float:
    """Fills `savings`, and bounds their best sum: no object saves more than with its best partner."""
    first, count = rooms.starts[room], rooms.starts[room + 1] - rooms.starts[room]
    bound, block = 0.0, 0
    while block < len(wanted.codes):
        end, root = int(wanted.boxes[block, BLOCK_END]), wanted.codes[block, ROOT]
        for i in range(block, end):
            best[0, i] = 0.0
        by_object = by_wanted = 0.0
        for j in range(count):
            product = rooms.products[first + j]
            if rooms.codes[product, ROOT] != root:
                continue
            most, kind = 0.0, rooms.codes[product, KIND]
            for i in range(block, end):
                cost = _pair_cost(rooms.codes, product, rooms.boxes, first + j, wanted.codes, wanted.boxes, i)
                want, share, slope, scale = wanted.codes[i, KIND], 1.0, 0.5, 1.0
                if wanted.boxes[i, WISH] >= 0:
                    scale = 0.5
                    cost = cost * scale + WISH_COST * (not wanted.wishes[int(wanted.boxes[i, WISH]), product])
                if want != kind and want != OPEN:
                    if want < 0 or kind < 0:
                        cost += BARE_KIND_COST
                    else:
                        share, slope = SIBLING_SHARE, 0.75
                weight = wanted.boxes[i, WANTED_WEIGHT] + wanted.spare * rooms.codes[product, WEIGHT]
                saving = savings[i, j, 0] = weight * (share - slope * cost)
                savings[i, j, 1] = weight * slope * scale
                most = saving if saving > most else most
                best[0, i] = saving if saving > best[0, i] else best[0, i]
            by_object += most
        for i in range(block, end):
            by_wanted += best[0, i]
        bound += by_object if by_object < by_wanted else by_wanted
        block = end
    return bound


@step
def _pair_up(
    rooms: Rooms, room: int, wanted: Wanted, scratch: Scratch, pose: tuple[float, float, float, float]
) -> float:
    """The most that can be saved with the room turned and shifted by `pose`: sin, cos, x, z. A NaN x is no alignment."""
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
        total += assign(scratch.gains, rows, columns, scratch.prices, scratch.links)
        for column in range(1, columns + 1):
            row = scratch.links[OWNER, column]
            if row and scratch.gains[row, column] > 0:
                i, member = (column - 1, row - 1) if flipped else (row - 1, column - 1)
                pairing[_TRIAL, block + i] = pairing[_MEMBERS, member]
        block = end
    return total


@step
def _best_alignment(rooms: Rooms, room: int, wanted: Wanted, scratch: Scratch) -> tuple[float, tuple[float, ...]]:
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
        saved = _pair_up(rooms, room, wanted, scratch, pose)
        if saved > most:
            most, best_pose = saved, pose
            for i in range(len(wanted.codes)):
                scratch.pairing[_BEST, i] = scratch.pairing[_TRIAL, i]
    return most, best_pose


@step
def _rounded(share: float) -> float:
    return 1.0 if math.isnan(share) else int(share * SCORE_STEPS + 0.5) / SCORE_STEPS  # Two empty rooms are alike.


@kernel
def order_by_kinds(
    tally: NDArray[np.uint8], weights: NDArray[np.float32], rows: Ints, terms: Floats, surplus: float, weight: float,
    spare: float, saved: NDArray[np.float32], band_ends: Ints, order: Codes,
) -> None:  # fmt: skip
    """Sorts `rows` into bands by a bound on their score that knows only how many objects of each kind they hold.

    A term is a slot of the tally, how many such objects are wanted, and the most that each saves. Band b holds bounds
    of at most 1 - b / BANDS, and `order[band_ends[b - 1] : band_ends[b]]` are its places in `rows`.
    """
    for n in range(len(rows)):
        saved[n] = surplus
    for term in range(len(terms)):
        slot, wanted, each = int(terms[term, 0]), np.float32(terms[term, 1]), np.float32(terms[term, 2])
        most = np.uint8(wanted if wanted < 255 else 255)
        for n in range(len(rows)):
            have = tally[slot, np.uint64(rows[n])]
            saved[n] += each * (np.float32(have) if have < most else wanted)
    for n in range(len(rows)):
        short = 1 - 1e-5 - saved[n] / (weight + spare * weights[np.uint64(rows[n])])
        saved[n] = int(short * BANDS) if short > 0 else 0
        band_ends[int(saved[n]) + 1] += 1
    for band in range(BANDS):
        band_ends[band + 1] += band_ends[band]
    for n in range(len(rows)):
        order[band_ends[int(saved[n])]] = n
        band_ends[int(saved[n])] += 1


@kernel
def search(
    rooms: Rooms, wanted: Wanted, scratch: Scratch, rows: Ints, order: Codes, band_ends: Ints,
    furnishings: NDArray[np.uint64], ranks: Codes, top: Ints, top_scores: Floats, found: Codes, scores: Floats,
    plans: Ints, poses: Floats,
) -> int:  # fmt: skip
    """Scores every room that can still reach the top k, and returns how many it wrote to `found` and `scores`.

    `top` has k rows and holds only rooms with different furnishings, so folding copies later still leaves k above
    its last. Ties go to the lower rank. With no `top`, every room is scored, and its plan and pose are recorded.
    """
    count = filled = band = last = 0
    bar, k = -1.0, len(top)
    for at in range(len(order)):
        while at >= band_ends[band]:
            band += 1
        if 1 - band / BANDS < bar:
            break
        room = rows[order[at]]
        rank, furnishing = ranks[room], np.int64(furnishings[room])
        weight = wanted.weight + wanted.spare * rooms.weights[room]
        loses_ties = bar >= 0 and rank > top[last, TOP_RANK] and furnishing != top[last, TOP_FURNISHING]
        if loses_ties and bar == 1:
            continue
        bound = _rounded(_weigh_pairs(rooms, room, wanted, scratch.savings, scratch.prices) / weight + 1e-12)
        if bound < bar or (loses_ties and bound == bar):
            continue
        saved, pose = _best_alignment(rooms, room, wanted, scratch)
        score = _rounded(saved / weight)
        if score < bar or (loses_ties and score == bar):
            continue
        found[count], scores[count] = order[at], score
        if k == 0:
            for i in range(len(wanted.codes)):
                plans[count, i] = scratch.pairing[_BEST, i]
            poses[count, 0], poses[count, 1], poses[count, 2], poses[count, 3] = pose
        count += 1

        place = filled if filled < k else last
        for other in range(filled):
            if top[other, TOP_FURNISHING] == furnishing:
                place = other
        if k == 0 or (place < filled and _is_behind(score, rank, top_scores[place], top[place, TOP_RANK])):
            continue
        top[place, TOP_FURNISHING], top[place, TOP_RANK], top_scores[place] = furnishing, rank, score
        filled += place == filled
        if filled == k:
            for other in range(k):
                if _is_behind(top_scores[other], top[other, TOP_RANK], top_scores[last], top[last, TOP_RANK]):
                    last = other
            bar = top_scores[last]
    return count


@step
def _is_behind(score: float, rank: int, other_score: float, other_rank: int) -> bool:
    return (score < other_score) | ((score == other_score) & (rank > other_rank))
