"""Which rooms meet a requirement. This one evaluator serves search, reranking, explanations and benchmark mining."""

import math

import numpy as np
from numpy.typing import NDArray

from cr_refiner.edits.requirements import Requirement, Selector
from cr_refiner.rooms import boxes as box
from cr_refiner.rooms.boxes import AGAINST_WALL, DEPTH, RELATIONS, WIDTH, Boxes, X, is_placed_in_room, is_related
from cr_refiner.rooms.compiling import kernel
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.tags import Mask, Tags

Counts = NDArray[np.int32]
Flags = NDArray[np.uint8]

_FITS, _AMONG, _ANCHOR = 1, 2, 4
_NO_MEASURE, _FOOTPRINT = -1, 3
_MEASURES = {None: _NO_MEASURE, "width": WIDTH, "height": box.HEIGHT, "depth": DEPTH, "footprint": _FOOTPRINT}
ROUNDING = 1e-6
"""Sizes are stored in 32 bits, and a 1.9 m bed must meet "at most 1.9 m"."""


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
    if not selector.measure and not selector.relation:
        _count_by_labels(columns.starts, columns.products, flags, rows, fitting, among)
        return fitting, among
    if selector.anchor:
        flags |= columns.tags.having_any(frozenset({selector.anchor})).view(np.uint8) * np.uint8(_ANCHOR)
    size = (_MEASURES[selector.measure], selector.at_least * (1 - ROUNDING), selector.at_most * (1 + ROUNDING))
    place = (RELATIONS[selector.relation] if selector.relation else box.ANYWHERE, selector.negated)
    geometry = (columns.boxes, columns.corner_starts, columns.corners)
    _count_by_geometry(columns.starts, columns.products, flags, rows, fitting, among, *geometry, *size, *place)
    return fitting, among


def within_bounds(requirement: Requirement, fitting: NDArray[np.number], among: Counts) -> Mask:
    low, high = requirement.at_least, requirement.at_most
    if requirement.among:
        met: Mask = (among > 0) & (fitting == among if low == 1 else fitting >= among * np.float32(low))
        return met if high >= 1 else met & (fitting <= among * np.float32(high))
    if requirement.selector is None:
        return (fitting >= low * (1 - ROUNDING)) & (fitting <= high * (1 + ROUNDING))
    return fitting >= low if high == math.inf else (fitting >= low) & (fitting <= high)


def products_fitting(selector: Selector, tags: Tags, count: int) -> Mask:
    masks = [tags.having_any(clause) for clause in selector.needs]
    if selector.bans:
        masks.append(~tags.having_any(selector.bans))
    fitting = masks.pop() if masks else np.ones(count, np.bool_)
    for mask in masks:
        fitting &= mask
    return fitting


@kernel
def _count_by_labels(starts: Rows, products: Counts, flags: Flags, rows: Rows, fitting: Counts, among: Counts) -> None:
    for n in range(len(rows)):
        fit = of = 0
        for i in range(starts[rows[n]], starts[rows[n] + 1]):
            flag = flags[np.uint32(products[np.uint64(i)])]  # Unsigned indexes skip the check for negative ones.
            fit += flag & _FITS
            of += flag & _AMONG
        fitting[n], among[n] = fit, of // _AMONG


@kernel
def _count_by_geometry(
    starts: Rows, products: Counts, flags: Flags, rows: Rows, fitting: Counts, among: Counts,
    boxes: Boxes, corner_starts: Rows, corners: Boxes,
    measure: int, low: float, high: float, relation: int, negated: bool,
) -> None:  # fmt: skip
    for n in range(len(rows)):
        room = rows[n]
        fit = of = 0
        for i in range(starts[room], starts[room + 1]):
            flag = flags[np.uint32(products[np.uint64(i)])]
            of += flag & _AMONG
            if not flag & _FITS:
                continue
            if measure != _NO_MEASURE:
                size = boxes[i, WIDTH] * boxes[i, DEPTH] if measure == _FOOTPRINT else boxes[i, measure]
                if size == 0 or size < low or size > high:
                    continue
            if relation == box.ANYWHERE:
                fit += 1
            elif not math.isnan(boxes[i, X]):
                known = there = False
                if relation >= AGAINST_WALL:
                    first, end = corner_starts[room], corner_starts[room + 1]
                    known, there = end - first >= 3, is_placed_in_room(boxes, i, relation, corners, first, end)
                else:
                    for anchor in range(starts[room], starts[room + 1]):
                        if flags[products[anchor]] & _ANCHOR and anchor != i and not math.isnan(boxes[anchor, X]):
                            known, there = True, there | is_related(boxes, i, relation, anchor)
                fit += known & (there != negated)
        fitting[n], among[n] = fit, of // _AMONG
