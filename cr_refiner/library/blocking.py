"""When no room matches: which condition blocks, what the library cannot know, and which rooms come closest."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cr_refiner.edits.requirements import Requirement
from cr_refiner.edits.target import Target
from cr_refiner.library.answer import Blocker
from cr_refiner.rooms.boxes import DEPTH, X
from cr_refiner.rooms.traits import KNOWN, STYLE_LABELLED
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.meeting import rooms_meeting
from cr_refiner.scoring.tags import Mask

_RECORDS = {"style": "styles", "material": "materials", "color": "colours", "word": "descriptions"}
_SAMPLE = 4096


def meeting_each(target: Target, columns: RoomColumns, rows: Rows) -> list[Mask]:
    return [rooms_meeting(requirement, columns, rows) for requirement in target.requirements]


def shortfalls(target: Target, columns: RoomColumns, rows: Rows, met: list[Mask]) -> NDArray[np.int16]:
    """How far each room is from matching: 2 for each requirement that it fails, or 1 if it meets the looser form."""
    short = np.zeros(len(rows), np.int16)
    for requirement, meets in zip(target.requirements, met, strict=True):
        short += ~meets
        short += ~(meets | rooms_meeting(requirement.fallback, columns, rows)) if requirement.fallback else ~meets
    return short


def blockers(target: Target, met: list[Mask], searched: str) -> tuple[Blocker, ...]:
    """The requirements that no room meets; failing that, those whose operation alone stands in the way."""
    found = []
    for requirement, meets in zip(target.requirements, met, strict=True):
        rest = np.ones(len(meets), np.bool_)
        for other, mask in zip(target.requirements, met, strict=True):
            if other.operation != requirement.operation:
                rest &= mask
        alone, without = int(np.count_nonzero(meets)), int(np.count_nonzero(rest))
        if alone == len(meets):
            continue
        if alone:
            message = f"“{requirement.text}” holds in {alone:,} of the {searched}, but not together with the rest."
        else:
            message = f"“{requirement.text}” holds in none of the {searched}."
        if without and without < len(meets):
            message += f" Without it, {without:,} would match."
        found.append(Blocker(requirement.text, requirement.operation, alone, without, message))
    worst = [each for each in found if not each.rooms_meeting] or [each for each in found if each.rooms_without]
    return tuple(sorted(worst or found, key=lambda each: (each.rooms_meeting, -each.rooms_without)))


def missing_data(requirement: Requirement, columns: RoomColumns) -> Iterator[str]:
    """Sentences for what the requirement needs and no room of the library records."""

    def recorded(tag: str) -> bool:
        return bool(columns.tags.having_any(frozenset({tag})).any())

    selector = requirement.selector
    relation, anchor = (selector.relation, selector.anchor) if selector else (None, None)
    lacks = [
        tag.partition(":")[2]
        for tag in (requirement.kind and f"kind:{requirement.kind}", anchor)
        if tag and not recorded(tag)
    ]
    lacks += [
        name for facet, name in _RECORDS.items() if facet in requirement.shown and not recorded(f"{facet}:{KNOWN}")
    ]
    if requirement.among and frozenset({STYLE_LABELLED}) in requirement.among.needs and not recorded(STYLE_LABELLED):
        lacks.append("styles")
    if (selector is None or (relation and not anchor)) and not len(columns.corners):
        lacks.append("outline")
    parts = [columns.boxes[at : at + _SAMPLE] for at in range(0, len(columns.boxes), _SAMPLE)]
    if relation and all(np.isnan(part[:, X]).all() for part in parts):
        lacks.append("positions")
    if selector and selector.measure and not any(part[:, : DEPTH + 1].any() for part in parts):
        lacks.append("sizes")
    return (f"No room in this library has any {name} recorded." for name in dict.fromkeys(lacks))
