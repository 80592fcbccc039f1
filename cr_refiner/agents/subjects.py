"""Which objects an operation is about, and whether two operations are about the same ones."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel

from cr_refiner.edits.operations import Add, Edit, Operation, Remove, Replace, Subject
from cr_refiner.edits.target import apply_edit
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import Traits
from cr_refiner.rooms.vocabulary import Vocabulary

Part = TypeVar("Part", bound=BaseModel)


def changed(part: Part, **fields: Any) -> Part:
    """A copy with these fields, checked like a new one, since it will be stored and read back."""
    return type(part)(**dict(part) | fields)


def subject_of(operation: Operation) -> Subject | None:
    return getattr(operation, "subject", None)


def is_all(subject: Subject) -> bool:
    return subject == Subject(kind=subject.kind)


class Subjects:
    """Answers for one reference room."""

    def __init__(self, reference: Room | None, vocabulary: Vocabulary) -> None:
        self.reference, self.vocabulary = reference, vocabulary

    def related(self, kind: str | None, other: str | None) -> bool:
        """One is a sort of the other: "the bed" and "the double bed"."""
        if kind is None or other is None:
            return kind == other
        return self.vocabulary.kinds.is_a(kind, other) or self.vocabulary.kinds.is_a(other, kind)

    def same_family(self, kind: str | None, other: str) -> bool:
        return kind is not None and self.vocabulary.kinds.root(kind) == self.vocabulary.kinds.root(other)

    def overlap(self, subject: Subject, other: Subject) -> bool:
        return subject.kind is None or other.kind is None or self.related(subject.kind, other.kind)

    def covers(self, later: Subject, earlier: Subject) -> bool:
        """Every object that `earlier` means is among those of `later`."""
        if later.kind is None or earlier.kind is None:
            return later == earlier or later == Subject()
        if not self.related(later.kind, earlier.kind):
            return False
        if not (is_all(later) or changed(later, kind=earlier.kind) == earlier):
            return False
        return self.vocabulary.kinds.is_a(earlier.kind, later.kind) or self.all_are(earlier.kind, later.kind)

    def same(self, subject: Subject, other: Subject) -> bool:
        return self.covers(subject, other) and self.covers(other, subject)

    def all_are(self, kind: str, sort: str, after: Sequence[Operation] = ()) -> bool:
        return all(f"kind:{sort}" in traits.tags for traits in self.standing(kind, after))

    def room_after(self, operations: Sequence[Operation]) -> Room:
        return apply_edit(Edit(operations=tuple(operations)), self.reference, self.vocabulary).room

    def reading(self, operations: Sequence[Operation]) -> dict[Operation, str]:
        target = apply_edit(Edit(operations=tuple(operations)), self.reference, self.vocabulary)
        return dict(zip(operations, target.reading, strict=True))

    def standing(self, kind: str | None, after: Sequence[Operation] = ()) -> list[Traits]:
        """The objects of a kind, once these operations are applied."""
        pieces = apply_edit(Edit(operations=tuple(after)), self.reference, self.vocabulary).pieces
        return [piece.traits for piece in pieces if f"kind:{kind}" in piece.traits.tags and not piece.assumed]

    def lacks(self, kind: str, after: Sequence[Operation]) -> bool:
        """Not even one that a brief takes for granted is left."""
        pieces = apply_edit(Edit(operations=tuple(after)), self.reference, self.vocabulary).pieces
        return not any(f"kind:{kind}" in piece.traits.tags for piece in pieces)

    def widest_absent(self, kind: str, after: Sequence[Operation]) -> str | None:
        """Without its bunk bed, a room may have no bed at all. None when it has some of this very kind."""
        return next((each for each in self.vocabulary.kinds.lineage(kind) if not self.standing(each, after)), None)

    def has_others(self, kind: str | None, before: Sequence[Operation], bringer: Add | Replace) -> bool:
        """Whether the room has objects of this kind besides those that `bringer` puts in."""
        taken = [Remove(subject=bringer.subject)] if isinstance(bringer, Replace) else []
        return bool(self.standing(kind, [*before, *taken]))

    def newcomers(self, before: Sequence[Operation], bringer: Add | Replace) -> Subject:
        """What "it" means just after `bringer`."""
        if self.has_others(bringer.kind, before, bringer):
            return Subject(kind=bringer.kind, looks=bringer.looks, count=bringer.count or 1)
        return Subject(kind=bringer.kind)
