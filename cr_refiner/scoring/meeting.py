"""Which rooms meet a requirement. This one evaluator serves search, reranking, explanations and benchmark mining."""

import math

import numpy as np
from numpy.typing import NDArray

from cr_refiner.edits.requirements import Requirement, Selector
from cr_refiner.rooms import boxes as box
from cr_refiner.rooms.boxes import AGAINST_WALL, DEPTH, RELATIONS, WIDTH, Boxes, X, is_placed_in_room, is_related
from cr_refiner.rooms.compiling import kernel, step
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.tags import Mask, Tags

Counts = NDArray[np.int32]
Flags = NDArray[np.uint8]

_FITS, _AMONG, _ANCHOR = 1, 2, 4
_NO_MEASURE, _FOOTPRINT = -1, 3
_MEASURES = {None: _NO_MEASURE, "width": WIDTH, "height": box.HEIGHT, "depth": DEPTH, "footprint": _FOOTPRINT}
_FEW = 16
"""Fewer than one room in this many are looked at one by one."""


def rooms_meeting(requirement: Requirement, columns: RoomColumns, rows: Rows) -> Mask:
    """An entry for each of `rows`."""
    return within_bounds(requirement, *tally_fitting(requirement, columns, rows))


def rows_meeting_all(requirements: tuple[Requirement, ...], columns: RoomColumns, rows: Rows) -> Rows:
    # Geometry costs most, so it waits until labels have thinned the rooms.
    for requirement in sorted(requirements, key=lambda each: bool(each.selector and each.selector.relation)):
        rows = rows.compress(rooms_meeting(requirement, columns, rows))
    return rows


def tally_fitting(requirement: Requirement, columns: RoomColumns, rows: Rows) -> tuple[NDArray[np.number], Counts]:
    """For each room, how many objects fit the selector (or its floor area), and how many they are among."""
    fitting, among = np.empty(len(rows), np.int32), np.empty(len(rows), np.int32)
    if (selector := requirement.selector) is None:
        return columns.areas[rows], among
    flags = products_fitting(selector, columns.tags, len(columns.codes)).view(np.uint8)
    if requirement.among:
        flags |= products_fitting(requirement.among, columns.tags, len(flags)).view(np.uint8) * np.uint8(_AMONG)
    size = (_MEASURES[selector.measure], *slackened(selector))
    if columns.uses is not None and columns.use_starts is not None and len(rows) * _FEW > len(columns):
        counts = np.zeros(len(columns), np.int32)
        _count_by_product(columns.use_starts, columns.uses, columns.boxes, flags, *size, counts, rows, fitting, among)
    else:
        _count_by_room(columns.starts, columns.products, columns.boxes, flags, *size, rows, fitting, among)
    if selector.relation:
        if selector.anchor:
            flags |= columns.tags.having_any(frozenset({selector.anchor})).view(np.uint8) * np.uint8(_ANCHOR)
        geometry = (columns.starts, columns.products, columns.boxes, columns.corner_starts, columns.corners)
        _recount_by_place(*geometry, flags, *size, RELATIONS[selector.relation], selector.negated, rows, fitting)
    return fitting, among


def within_bounds(requirement: Requirement, fitting: NDArray[np.number], among: Counts) -> Mask:
    low, high = slackened(requirement)
    if requirement.among:
        met: Mask = (among > 0) & (fitting == among if requirement.at_least == 1 else fitting >= among * low)
        return met if high >= 1 else met & (fitting <= among * high)
    if requirement.selector is None:
        return (fitting >= low) & (fitting <= high)
    enough = fitting >= math.ceil(requirement.at_least)
    return enough if high == math.inf else enough & (fitting <= math.floor(requirement.at_most))


def slackened(bounded: Requirement | Selector) -> tuple[float, float]:
    """Its bounds, widened by rounding error: sizes are stored in 32 bits, and a 1.9 m bed must meet "at most 1.9 m"."""
    return bounded.at_least * (1 - 1e-6), bounded.at_most * (1 + 1e-6)


def products_fitting(selector: Selector, tags: Tags, count: int) -> Mask:
    masks = [tags.having_any(clause) for clause in selector.needs]
    if selector.bans:
        masks.append(~tags.having_any(selector.bans))
    fitting = masks.pop() if masks else np.ones(count, np.bool_)
    for mask in masks:
        fitting &= mask
    return fitting


@step
def _has_size(boxes: Boxes, i: int, measure: int, low: float, high: float) -> bool:
    if measure == _NO_MEASURE:
        return True
    size = boxes[i, WIDTH] * boxes[i, DEPTH] if measure == _FOOTPRINT else boxes[i, measure]
    return bool((size > 0) & (size >= low) & (size <= high))


@kernel
def _count_by_room(
    starts: Rows, products: Counts, boxes: Boxes, flags: Flags, measure: int, low: float, high: float,
    rows: Rows, fitting: Counts, among: Counts,
) -> None:  # fmt: skip
    for n in range(len(rows)):
        fit = of = 0
        for i in range(starts[rows[n]], starts[rows[n] + 1]):
            fit += flags[products[i]] & _FITS & _has_size(boxes, i, measure, low, high)
            of += flags[products[i]] // _AMONG
        fitting[n], among[n] = fit, of


@kernel
def _count_by_product(
    use_starts: Rows, uses: Counts, boxes: Boxes, flags: Flags, measure: int, low: float, high: float,
    counts: Counts, rows: Rows, fitting: Counts, among: Counts,
) -> None:  # fmt: skip
    """The same counts, from the uses of the products that matter. Both are kept in the halves of one integer."""
    for product in range(len(flags)):
        if flags[product]:
            fits, of = flags[product] & _FITS, flags[product] // _AMONG << 16
            for use in range(np.uint64(use_starts[product]), np.uint64(use_starts[product + 1])):
                counts[np.uint32(uses[use, 1])] += of + (fits and _has_size(boxes, uses[use, 0], measure, low, high))
    for n in range(len(rows)):
        both = counts[np.uint64(rows[n])]  # Unsigned indexes skip the test for negative ones.
        fitting[n], among[n] = both & 0xFFFF, both >> 16


@kernel
def _recount_by_place(
    starts: Rows, products: Counts, boxes: Boxes, corner_starts: Rows, corners: Boxes, flags: Flags,
    measure: int, low: float, high: float, relation: int, negated: bool, rows: Rows, fitting: Counts,
) -> None:  # fmt: skip
    for n in range(len(rows)):
        if not fitting[n]:
            continue
        room, fitting[n] = rows[n], 0
        for i in range(starts[room], starts[room + 1]):
            if not flags[products[i]] & _FITS or math.isnan(boxes[i, X]) or not _has_size(boxes, i, measure, low, high):
                continue
            known = there = False
            if relation >= AGAINST_WALL:
                first, end = corner_starts[room], corner_starts[room + 1]
                known, there = end - first >= 3, is_placed_in_room(boxes, i, relation, corners, first, end)
            else:
                for anchor in range(starts[room], starts[room + 1]):
                    if flags[products[anchor]] & _ANCHOR and anchor != i and not math.isnan(boxes[anchor, X]):
                        known, there = True, is_related(boxes, i, relation, anchor)
                        if there:
                            break
            fitting[n] += known & (there != negated)
