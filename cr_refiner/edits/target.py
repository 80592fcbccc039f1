"""Applying an edit to the reference: the room that the designer has in mind, and what a match must meet."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cr_refiner.edits import dressing, furnishing, placing, sizing
from cr_refiner.edits.draft import Draft, Piece
from cr_refiner.edits.operations import Edit, Keep, SetLooks, SetMood, SetRoomType
from cr_refiner.edits.phrasing import between, read_back
from cr_refiner.edits.requirements import Requirement, canonical
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

_APPLY: dict[str, Callable[[Draft, Any], None]] = {
    "set": dressing.set_looks, "avoid": dressing.avoid, "match": dressing.match_looks, "mood": dressing.set_mood,
    "resize": sizing.resize, "limit": sizing.limit, "seats": sizing.seats, "area": sizing.limit_area,
    "add": furnishing.add, "remove": furnishing.remove, "replace": furnishing.swap, "count": furnishing.count,
    "keep": furnishing.keep, "move": placing.move,
}  # fmt: skip


class Target(Struct, frozen=True):
    edit: Edit
    """As given, but what the reference could not resolve is added to its unsupported words."""
    reference: Room | None
    pieces: tuple[Piece, ...]
    requirements: tuple[Requirement, ...]
    room_type: str | None
    """The type or family that matches come from; None for any."""
    room_type_operation: int | None
    """The operation that named the type, when it is not simply the reference's family."""
    reading: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def room(self) -> Room:
        """The reference with the edit made."""
        base = self.reference or Room("brief")
        room_type = base.type if self.room_type_operation is None else self.room_type
        return replace(base, type=room_type, objects=tuple(piece.thing for piece in self.pieces))


def apply_edit(edit: Edit, reference: Room | None, vocabulary: Vocabulary | None = None) -> Target:
    vocabulary = vocabulary or default_vocabulary()
    draft = Draft(reference, vocabulary)
    own_type = vocabulary.room_type(reference.type) if reference else None
    room_type, named_by = own_type and vocabulary.room_types.root(own_type), None
    for index, operation in enumerate(edit.operations):
        if isinstance(operation, SetRoomType):
            room_type, named_by = operation.room_type and canonical(vocabulary.room_types, operation.room_type), index
    draft.room_type = room_type
    # What is kept is what the other operations leave, wherever the sentence says so.
    for index, operation in sorted(enumerate(edit.operations), key=lambda each: isinstance(each[1], Keep)):
        draft.operation, draft.soft = index, operation.soft
        if isinstance(operation, SetRoomType):
            continue
        before = [(requirement, _number_fitting(draft, requirement)) for requirement in draft.requirements]
        _APPLY[operation.op](draft, operation)
        if not operation.soft:
            amended = (_amended(old, number, _number_fitting(draft, old)) for old, number in before)
            draft.requirements[: len(before)] = filter(None, amended)
    if reference is None and room_type:
        _assume_usual_furniture(draft, edit, room_type)
    if draft.unresolved:
        edit = edit.model_copy(update={"unsupported": tuple(dict.fromkeys((*edit.unsupported, *draft.unresolved)))})
    reading = tuple(read_back(operation, i in draft.several) for i, operation in enumerate(edit.operations))
    notes = tuple(dict.fromkeys(draft.notes))
    return Target(edit, reference, tuple(draft.pieces), tuple(draft.requirements), room_type, named_by, reading, notes)


def _number_fitting(draft: Draft, requirement: Requirement) -> tuple[int, int]:
    """By labels alone: how many pieces fit its selector, and how many they are among."""
    selector, among = requirement.selector, requirement.among
    return len(draft.fitting(selector)) if selector else 0, len(draft.fitting(among)) if among else 0


def _amended_share(requirement: Requirement, before: tuple[int, int], now: tuple[int, int]) -> Requirement | None:
    """After "make the armchairs red", neither an added green one nor one then made blue has to be red."""
    (fitted, were), (fit, are) = before, now
    if not are or (not fit and fitted):
        return None
    if fit >= fitted and are <= were:
        return requirement
    changes: dict[str, Any] = {"text": f"{requirement.text}, but for what was changed later"}
    if requirement.kind:
        if fit == are <= were:
            return requirement
        changes |= {"among": None, "at_least": max(1, min(fit, were))}
    elif fit >= requirement.at_least * are:
        return requirement
    else:
        changes["at_least"] = requirement.at_least * fit / are
    return replace(requirement, **changes, fallback=requirement.fallback and replace(requirement.fallback, **changes))


def _amended(requirement: Requirement, counted: tuple[int, int], recounted: tuple[int, int]) -> Requirement | None:
    """An earlier requirement, after a later operation changed the number of its objects.

    "Lose the bed and add a bunk" must not go on demanding no bed.
    """
    if counted == recounted:
        return requirement
    if requirement.among:
        return _amended_share(requirement, counted, recounted)
    now = recounted[0]
    if requirement.at_least <= now <= requirement.at_most or requirement.kind is None:
        return requirement
    if now == 0:
        return None
    low, high = min(requirement.at_least, now), max(requirement.at_most, now)
    if low == requirement.at_least:
        text = f"{requirement.text}, but for the {now} put in"
    else:
        text = f"{requirement.text}, less those taken out: {between(low, None, '{:.0f}')}"
    return replace(requirement, text=text, at_least=low, at_most=high, fallback=None)


def _assume_usual_furniture(draft: Draft, edit: Edit, room_type: str) -> None:
    vocabulary = draft.vocabulary
    usual = next((term.furniture for term in vocabulary.room_types.nearest(room_type) if term.furniture), ())
    named = {requirement.kind for requirement in draft.requirements} | {piece.traits.kind for piece in draft.pieces}
    spoken_for = {ancestor for kind in named if kind for ancestor in vocabulary.kinds.lineage(kind)}
    asked, draft.pieces, draft.soft = draft.pieces, [], True
    for kind in usual:
        if kind not in spoken_for:
            draft.put_in(kind)
    for operation in edit.operations:
        if isinstance(operation, SetLooks | SetMood) and operation.subject.kind is None:
            _APPLY[operation.op](draft, operation)
    for piece in draft.pieces:
        piece.assumed, piece.edited = True, False
    draft.pieces = asked + draft.pieces
