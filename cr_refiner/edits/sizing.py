"""Operations on size: larger and smaller, measured limits, seating, and floor area."""

import math
from statistics import fmean

from msgspec.structs import replace

from cr_refiner.edits.draft import Chosen, Draft, Piece
from cr_refiner.edits.operations import Limit, LimitArea, Resize, Seats
from cr_refiner.edits.phrasing import between, limit_phrase, resize_phrase
from cr_refiner.edits.requirements import Length, Requirement, kind_selector
from cr_refiner.rooms.geometry import floor_area
from cr_refiner.rooms.room import MAX_SIZE

CLEARLY = 1.1
"""The least ratio of lengths that counts as a change of size."""
_TYPICALLY = 1.25
_NOMINAL = 0.05
"""Furniture sold as 1.6 m is seldom 1.600 m, so an exact length allows this much either way."""
_AXES: dict[Length, tuple[int, ...]] = {"width": (0,), "height": (1,), "depth": (2,), "footprint": (0, 2)}
_CHANGED: dict[str, Length] = {
    "larger": "footprint", "smaller": "footprint", "wider": "width", "narrower": "width", "taller": "height",
    "lower": "height", "deeper": "depth", "shallower": "depth",
}  # fmt: skip


def measured(size: tuple[float, float, float] | None, measure: Length) -> float:
    """0 where it is not known."""
    return math.prod(size[axis] for axis in _AXES[measure]) if size else 0.0


def size_phrase(value: float, measure: Length) -> str:
    return f"{value:.2f} m²" if measure == "footprint" else f"{value:.2f} m"


def resize(draft: Draft, operation: Resize) -> None:
    measure, sign = _CHANGED[operation.to], 1 if operation.grows else -1
    if operation.subject.kind is None:
        _resize_room(draft, operation, measure, sign)
        return
    chosen = draft.choose(operation.subject)
    if operation.by and measure == "footprint":
        measure = "width"
    for piece in chosen.pieces:
        if not measured(piece.thing.size, measure):
            piece.thing = replace(piece.thing, size=draft.vocabulary.usual_size(piece.traits.kind))
            piece.open |= {"size"}
    olds = sorted((measured(piece.thing.size, measure) for piece in chosen.pieces), reverse=sign < 0)
    if not all(olds):
        draft.unresolved.append(f"a {operation.to} {chosen.name}")
        draft.notes.append(f"The size of the {chosen.name} is not known, so give a length instead.")
        return
    was = _sizes_now(chosen, measure)
    axes = len(_AXES[measure])

    def beyond(old: float) -> Requirement:
        bar = _resized(old, operation, sign, axes, CLEARLY)
        selector = replace(kind_selector(chosen.kind), measure=measure, **{"at_least" if sign > 0 else "at_most": bar})
        than = f" than {size_phrase(old, measure)}" if olds[0] != olds[-1] else ""
        return draft.of_each(chosen, selector, resize_phrase(operation) + than, [measure], was)

    draft.require(beyond(olds[0]))
    if olds[-1] != olds[0] and not chosen.others:
        # With a large and a small one, beating only the small one would pass a room where nothing grew.
        text = f"the {'largest' if sign > 0 else 'smallest'} {chosen.name} is {resize_phrase(operation)}"
        draft.require(replace(beyond(olds[-1]), text=text, at_least=1, among=None))
    for piece in chosen.pieces:
        old = measured(piece.thing.size, measure)
        _scale(piece, measure, max(0.01, _resized(old, operation, sign, axes, _TYPICALLY)) / old)


def limit(draft: Draft, operation: Limit) -> None:
    low, high = _bounds(operation)
    if low == high:
        low, high = low - _NOMINAL, high + _NOMINAL
    _bound(draft, draft.choose(operation.subject), operation.dimension, low, high, limit_phrase(operation))


def seats(draft: Draft, operation: Seats) -> None:
    chosen, people = draft.choose(operation.subject), operation.people
    # People sit along both sides and the ends of a table, and along one side of anything else, between its arms.
    is_table = draft.vocabulary.kinds.is_a(chosen.name, "table")
    low, high = (0.25 * n + 0.05 if is_table else 0.55 * n + 0.25 for n in (people, people + 3))
    _bound(draft, chosen, "width", low, high, f"sized to seat {people} ({low:.2f} m to {high:.2f} m wide)")


def limit_area(draft: Draft, operation: LimitArea) -> None:
    low, high = _bounds(operation)
    if low == high:
        low, high = low * 0.95, high * 1.05
    _require_area(draft, between(operation.at_least, operation.at_most, "{:.1f} m²"), low, high)


def _bounds(operation: Limit | LimitArea) -> list[float]:
    return sorted((operation.at_least or 0.0, math.inf if operation.at_most is None else operation.at_most))


def _resized(old: float, operation: Resize, sign: int, axes: int, ratio: float) -> float:
    if operation.by:
        return old + sign * operation.by
    if operation.factor:
        return old * operation.ratio
    return float(old * ratio ** (sign * axes * operation.steps))


def _resize_room(draft: Draft, operation: Resize, measure: Length, sign: int) -> None:
    usual = (term.size for term in draft.vocabulary.room_types.nearest(draft.room_type or "") if term.size)
    area = floor_area(draft.reference) if draft.reference else measured(next(usual, None), "footprint")
    if measure == "footprint" and area:
        bar = _resized(area, operation, sign, 1, CLEARLY)
        _require_area(draft, resize_phrase(operation), *((bar, math.inf) if sign > 0 else (0.0, bar)))
    else:
        draft.unresolved.append(f"a {operation.to} room")
        lack = "" if area else ", which the reference does not give"
        draft.notes.append(f"Rooms are compared by floor area{lack}: say {'“smaller” or ' * bool(area)}“under 12 m²”.")


def _require_area(draft: Draft, state: str, low: float, high: float) -> None:
    if draft.soft:
        draft.notes.append(f"Floor area plays no part in the ranking, so the preference ({state}) changes nothing.")
    area = draft.reference and floor_area(draft.reference)
    was = f"{area:.1f} m²" if area else ""
    draft.require(Requirement(f"the floor area is {state}", draft.operation, None, low, high, was=was))


def _bound(draft: Draft, chosen: Chosen, measure: Length, low: float, high: float, state: str) -> None:
    selector = replace(kind_selector(chosen.kind), measure=measure, at_least=low, at_most=high)
    draft.require(draft.of_each(chosen, selector, state, [measure], _sizes_now(chosen, measure)))
    for piece in chosen.pieces:
        if (old := measured(piece.thing.size, measure)) and not low <= old <= high:
            inside = fmean((low, high)) if low > 0 and high < math.inf else low * 1.03 if old < low else high * 0.97
            _scale(piece, measure, inside / old)
        piece.edited = True


def _sizes_now(chosen: Chosen, measure: Length) -> str:
    sizes = (measured(piece.thing.size, measure) for piece in chosen.pieces if piece.open.isdisjoint(("size", "kind")))
    return ", ".join(dict.fromkeys(size_phrase(size, measure) for size in sizes if size))


def _scale(piece: Piece, measure: Length, ratio: float) -> None:
    axes = _AXES[measure]
    width, height, depth = (
        min(MAX_SIZE, length * ratio ** (1 / len(axes))) if axis in axes else length
        for axis, length in enumerate(piece.thing.size or (0.0, 0.0, 0.0))
    )
    piece.thing = replace(piece.thing, size=(width, height, depth))
    piece.open |= {"product"}
    piece.edited = True
