"""Requirements held against rooms, with the evidence in words."""

import math
from collections import Counter
from collections.abc import Sequence

from cr_refiner.edits.phrasing import counted
from cr_refiner.edits.requirements import Requirement, Selector, Shown, kind_selector
from cr_refiner.edits.sizing import measured, size_phrase
from cr_refiner.library.answer import Check
from cr_refiner.rooms import boxes as box
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Names
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.meeting import products_fitting, tally_fitting, within_bounds

_NAME_OF = {"style": 1, "material": 2, "color": 3}
_ADJECTIVES = {"width": " wide", "height": " high", "depth": " deep", "footprint": ""}
_UNRECORDED = {"color": "colour", "word": "description", "footprint": "size"}
_SIDES = ("left", "right", "front", "behind")
_MOST_LISTED = 3


def checks_of(
    requirement: Requirement, columns: RoomColumns, rows: Rows, rooms: Sequence[Room], products: Sequence[list[int]]
) -> list[Check]:
    """One for each room; `products` are those of its objects."""
    fitting, among = tally_fitting(requirement, columns, rows)
    met = within_bounds(requirement, fitting, among).tolist()
    text, operation, was = requirement.text, requirement.operation, requirement.was and f", was {requirement.was}"
    if (selector := requirement.selector) is None:
        areas = ("no outline recorded" if math.isnan(area) else f"{area:.1f} m²{was}" for area in fitting.tolist())
        return [Check(text, ok, area, operation) for ok, area in zip(met, areas, strict=True)]

    def flags(of: Selector) -> memoryview:
        return products_fitting(of, columns.tags, len(columns.codes)).data

    listed = bool(requirement.shown and requirement.kind)
    is_about = flags(kind_selector(requirement.kind) if listed else selector)
    fits = flags(selector) if listed and "word" in requirement.shown else is_about
    is_anchor = flags(Selector((frozenset({selector.anchor}),))) if selector.anchor else None
    checks = []
    for n, (room, held, fit, of) in enumerate(zip(rooms, products, fitting.tolist(), among.tolist(), strict=True)):
        about = tuple([i for i, product in enumerate(held) if is_about[product]])
        if not listed or not about:
            evidence = _number(requirement, fit, of, [columns.names[held[i]][0] for i in about])
            evidence += was if fit or requirement.was != "none" else ""
        else:
            seen: dict[str, int] = {}
            for i in about:
                names = columns.names[held[i]]
                facts = [_fact(shown, room.objects[i], names, fits[held[i]]) for shown in requirement.shown]
                if is_anchor and selector.anchor and room.objects[i].position:
                    anchors = [a for a, product in enumerate(held) if is_anchor[product] and a != i]
                    facts[-1] = _whereabouts(columns, int(rows[n]), i, anchors, selector)
                line = f"{names[0]}: {', '.join(filter(None, facts))}".removesuffix(": ")
                seen[line] = seen.get(line, 0) + 1
            evidence = "; ".join([line if times == 1 else f"{times} × {line}" for line, times in seen.items()]) + was
            if selector.relation:
                evidence += f"; {fit} of {len(about)} placed as asked"
        checks.append(Check(text, met[n], evidence, operation, about))
    return checks


def _number(requirement: Requirement, fit: int, of: int, kinds: list[str]) -> str:
    if requirement.kind:
        other = "other " * bool(requirement.selector and requirement.selector.bans)
        return counted(fit, kinds[0] if len(set(kinds)) == 1 else other + requirement.kind)
    if requirement.among:
        return f"{fit} of {of} labelled pieces"
    return ", ".join(counted(count, kind) for kind, count in Counter(kinds).most_common(_MOST_LISTED)) or "none"


def _fact(shown: Shown, thing: RoomObject, names: Names, fits: int) -> str:
    if shown == "place":
        return "" if thing.position else "no position recorded"
    if shown == "word":
        known = thing.description and ("its description agrees" if fits else "its description does not bear this out")
    elif shown == "style" or shown == "material" or shown == "color":
        known = names[_NAME_OF[shown]]
    else:
        size = measured(thing.size, shown)
        known = size_phrase(size, shown) + _ADJECTIVES[shown] if size else None
    return known or f"no {_UNRECORDED.get(shown, shown)} recorded"


def _whereabouts(columns: RoomColumns, row: int, i: int, anchors: list[int], selector: Selector) -> str:
    relation, anchor_name = selector.relation, str(selector.anchor).partition(":")[2]
    boxes = _Rows(columns.boxes[columns.starts[row] : columns.starts[row + 1]].tolist())
    offsets = [(box.offset(boxes, i, a), a) for a in anchors if not math.isnan(boxes[a, box.X])]  # type: ignore[arg-type]
    if not offsets:
        return f"no {anchor_name} to go by"
    (right, front, gap), anchor = min(offsets, key=lambda each: each[0][2])
    beside, before = abs(right) - boxes[anchor, box.WIDTH] / 2, abs(front) - boxes[anchor, box.DEPTH] / 2
    if beside <= 0 and before <= 0:
        return f"{'over' if boxes[i, box.Y] > boxes[anchor, box.Y] else 'under'} the {anchor_name}"
    # Off a corner it is both beside and before, and the side that was asked about is the one to name.
    is_beside = relation in ("left", "right") if min(beside, before) > 0 and relation in _SIDES else beside > before
    side = ("right of" if right > 0 else "left of") if is_beside else "in front of" if front > 0 else "behind"
    return f"{gap:.2f} m {side if boxes[anchor, box.HAS_YAW] else 'from'} the {anchor_name}"


class _Rows:
    """Plain floats under NumPy's indexing; sums of NumPy scalars would take several times as long."""

    def __init__(self, rows: list[list[float]]) -> None:
        self._rows = rows

    def __getitem__(self, at: tuple[int, int]) -> float:
        return self._rows[at[0]][at[1]]
