"""Operations on what the room holds: add, remove, replace, count and keep."""

import math

from msgspec.structs import replace

from cr_refiner.edits.draft import MOST_PUT_IN, Chosen, Draft
from cr_refiner.edits.dressing import dress, give_looks
from cr_refiner.edits.operations import Add, Count, Keep, Looks, Placement, Remove, Replace, Subject
from cr_refiner.edits.phrasing import counted, looks_phrase, number_phrase, place_phrase, some
from cr_refiner.edits.placing import placed, require_either_side, set_down
from cr_refiner.edits.requirements import Requirement, Selector, having, kind_selector, look_clauses
from cr_refiner.rooms.words import with_article

_KEPT_EMPHASIS, _SWAPPED_EMPHASIS = 3.0, 2.0


def add(draft: Draft, operation: Add) -> None:
    kind, place = draft.kind(operation.kind), operation.place
    count = max(operation.count, 2) if place and place.relation == "either_side" else operation.count
    _require_more(draft, kind, count, operation.looks, place)
    pieces = [draft.put_in(kind) for _ in range(min(count, MOST_PUT_IN))]
    for piece in pieces:
        dress(draft, piece, operation.looks)
    if place:
        set_down(draft, pieces, place)


def remove(draft: Draft, operation: Remove) -> None:
    chosen = draft.choose(operation.subject, supply=False)
    _require_gone(draft, chosen, operation.subject, kind_selector(chosen.kind))
    draft.take_out(chosen.pieces)


def swap(draft: Draft, operation: Replace) -> None:
    kind, kinds = draft.kind(operation.kind), draft.vocabulary.kinds
    if operation.subject.kind and draft.kind(operation.subject.kind) == kind:
        _swap_within_kind(draft, operation)
        return
    chosen = draft.choose(operation.subject, supply=False)
    old, bans = kind_selector(chosen.kind), frozenset({f"kind:{kind}"})
    if chosen.kind is None or kinds.is_a(kind, chosen.kind):  # The bed for a single bed: no other sort of bed.
        old = replace(old, bans=bans)
        chosen = Chosen(chosen.kind, chosen.pieces, draft.fitting(old, chosen.others))
    _require_gone(draft, chosen, operation.subject, old, kind if old.bans else None)
    draft.take_out(chosen.pieces)
    _require_more(draft, kind, operation.count or 1, operation.looks, None)
    for n in range(min(operation.count or len(chosen.pieces) or 1, MOST_PUT_IN)):
        piece = draft.put_in(kind, chosen.pieces[n] if n < len(chosen.pieces) else None)
        dress(draft, piece, operation.looks)
        if chosen.kind and kinds.root(chosen.kind) == kinds.root(kind) and kind in kinds and kinds[kind].size:
            # Labels are noisy: of the beds labelled single, one that is as narrow as a single should come first.
            piece.open, piece.emphasis = piece.open - {"size"}, _SWAPPED_EMPHASIS


def count(draft: Draft, operation: Count) -> None:
    subject, low = operation.subject, operation.at_least
    high = math.inf if operation.at_most is None else operation.at_most
    kind = subject.kind and draft.kind(subject.kind)
    selector = having(kind_selector(kind), look_clauses(subject.looks, draft.vocabulary))
    draft.require_number(number_phrase(subject, low, operation.at_most), kind, selector, low, high)
    pieces = draft.fitting(selector)
    if len(pieces) > high:
        draft.take_out(draft.any_of(pieces, len(pieces) - int(high)))
    model = max(pieces, key=lambda piece: (piece.footprint, piece.traits.identity), default=None)
    for _ in range(min(low - len(pieces), MOST_PUT_IN) if kind else 0):
        if model:
            thing, unsaid = replace(model.thing, position=None), model.open | {"place"}
            draft.pieces.append(replace(model, thing=thing, origin=None, open=unsaid, edited=True))
        elif kind:
            dress(draft, draft.put_in(kind), subject.looks)


def keep(draft: Draft, operation: Keep) -> None:
    kind = operation.subject.kind and draft.kind(operation.subject.kind)
    if kind is None or _was_taken_out(draft, kind):
        return
    chosen = draft.choose(operation.subject)
    draft.require_number(with_article(kind), kind, kind_selector(kind), 1)
    for piece in chosen.pieces:
        piece.emphasis = max(piece.emphasis, _KEPT_EMPHASIS)
    untouched = {piece.traits.identity: piece for piece in chosen.pieces if not piece.edited}
    for identity, piece in untouched.items() if operation.exact else ():
        same = Selector((frozenset({f"is:{identity}"}),))
        if piece.footprint:
            same = replace(same, measure="footprint", at_least=piece.footprint * 0.96, at_most=piece.footprint * 1.04)
        text = f"the very same {piece.traits.kind}"
        draft.require(Requirement(text, draft.operation, same, 1, kind=kind, shown=("color", "material", "width")))


def _was_taken_out(draft: Draft, kind: str) -> bool:
    before = draft.reference.objects if draft.reference else ()
    return not draft.of_kind(kind) and any(f"kind:{kind}" in draft.read(thing).tags for thing in before)


def _swap_within_kind(draft: Draft, operation: Replace) -> None:
    chosen = draft.choose(operation.subject)
    if operation.looks:
        give_looks(draft, chosen, operation.looks)
    elif operation.count is None:
        same = frozenset(f"is:{piece.traits.identity}" for piece in chosen.pieces)
        other = replace(kind_selector(chosen.kind), bans=same)
        draft.require(draft.of_each(chosen, other, "a different one", ["color", "style", "material"]))
        for piece in chosen.pieces:
            piece.open |= {"product", "style", "material", "color"}
            piece.edited = True
    if operation.count is not None:
        total = len(chosen.others) + operation.count
        count(draft, Count(subject=Subject(kind=chosen.kind), at_least=total, at_most=total))


def _require_gone(draft: Draft, chosen: Chosen, subject: Subject, kind: Selector, but: str | None = None) -> None:
    name = f"{chosen.name} other than {with_article(but)}" if but else chosen.name
    if left := len(chosen.others):
        draft.require_number(f"exactly {counted(left, name)}", chosen.kind, kind, left, left)
    else:
        draft.require_number(f"no {name}", chosen.kind, kind, 0, 0)
    picked = having(kind, look_clauses(subject.looks, draft.vocabulary))
    if left and subject.looks and not draft.fitting(picked, chosen.others):
        draft.require_number(f"no {looks_phrase(subject.looks, name=chosen.name)}", chosen.kind, picked, 0, 0)


def _require_more(draft: Draft, kind: str, more: int, looks: Looks, place: Placement | None) -> None:
    everyone, clauses = kind_selector(kind), look_clauses(looks, draft.vocabulary)
    had = len(draft.of_kind(kind))
    if had or not (looks or place):
        draft.require_number(_at_least(had + more, kind, Looks()), kind, everyone, had + more)
    if not looks and not place:
        return
    dressed = having(everyone, clauses)
    if place and place.relation == "either_side":
        require_either_side(draft, Chosen(kind, [], []), dressed, place)
        return
    loose = having(everyone, look_clauses(looks, draft.vocabulary, families=True))
    if place:
        dressed, loose = placed(draft, dressed, place), placed(draft, loose, place)
    else:
        more += len(draft.fitting(dressed))
    text = _at_least(more, kind, looks) + (f" {place_phrase(place)}" if place else "")
    strict = Requirement(text, draft.operation, dressed, more, kind=kind, shown=(*clauses, *(["place"] * bool(place))))  # type: ignore[arg-type]
    draft.require(strict if loose == dressed else replace(strict, fallback=replace(strict, selector=loose)))


def _at_least(number: int, kind: str, looks: Looks) -> str:
    return ("" if number == 1 else "at least ") + some(number, kind, looks)
