"""The compiled search for the top k: three ever tighter bounds spare most rooms from being solved."""

import math

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.compiling import kernel, step
from cr_refiner.scoring.transport import BEST, Codes, Floats, Ints, Rooms, Scratch, Wanted, best_alignment, upper_bound

SCORE_STEPS = 1e7
"""Scores are rounded, so that rooms which differ only by rounding error tie."""
BANDS = 128
TOP_FURNISHING, TOP_RANK = range(2)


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
        held = -1
        for other in range(filled):
            held = other if top[other, TOP_FURNISHING] == furnishing else held
        loses_ties = bar >= 0 and rank > top[last, TOP_RANK] and held < 0  # A leader's copy is still listed with it.
        if loses_ties and bar == 1:
            continue
        needed, bound = (bar + (0.49 if loses_ties else -0.51) / SCORE_STEPS) * weight, 0.0
        for sized in range(2):
            bound = upper_bound(rooms, room, wanted, scratch, sized == 1)
            if bound < needed:
                break
        if bound < needed:
            continue
        saved, pose = best_alignment(rooms, room, wanted, scratch, bound - needed)
        score = _rounded(saved / weight) if saved >= 0 else -1.0
        if score < bar or (loses_ties and score == bar):
            continue
        found[count], scores[count] = order[at], score
        if k == 0:
            for i in range(len(wanted.codes)):
                plans[count, i] = scratch.pairing[BEST, i]
            poses[count, 0], poses[count, 1], poses[count, 2], poses[count, 3] = pose
        count += 1

        place = held if held >= 0 else filled if filled < k else last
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
