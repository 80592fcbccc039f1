"""What a search gives back. Lengths in its sentences are written as "1.74 m", and areas as "12.0 m²"."""

from typing import Any

import msgspec
from msgspec import Struct

from cr_refiner.edits.operations import Edit
from cr_refiner.rooms.room import Room


class Check(Struct, frozen=True, gc=False):
    """One requirement, held against one room."""

    requirement: str
    """Such as "every nightstand is marble"."""
    met: bool
    evidence: str
    """Such as "wardrobe 1.74 m wide, was 2.30 m"."""
    operation: int
    """Its index in the edit's operations."""
    objects: tuple[int, ...] = ()
    """The room's objects that the evidence speaks of."""


class Pair(Struct, frozen=True, gc=False):
    """Which object became which. One side is None for an object left over."""

    name: str
    reference: int | None
    """Index in the reference's objects; None for one that the edit adds, or that only the match has."""
    match: int | None
    """Index in the match's objects; None for one that the match lacks."""
    edited: bool
    """Whether the edit is about this object."""
    differences: tuple[str, ...] = ()
    """How it differs from the edited room's: "leather, not fabric"."""


class Match(Struct, frozen=True):
    """A room with its reasons. In `Answer.near_misses`, some check is unmet or some request went unused."""

    room: Room
    score: float
    checks: tuple[Check, ...] = ()
    pairs: tuple[Pair, ...] = ()
    differences: tuple[str, ...] = ()
    """What else differs from the edited room, a line an object."""
    turn: float = 0.0
    shift: tuple[float, float] = (0.0, 0.0)
    """`geometry.moved(room, turn, shift)` lines the room up with the reference."""
    copies: tuple[str, ...] = ()
    """Ids of the copies that were folded into this one."""
    details: dict[str, Any] | None = None
    """What a later stage adds, such as the verifier's confidence or the paper's terms."""

    @property
    def room_id(self) -> str:
        return self.room.id

    @property
    def meets_requirements(self) -> bool:
        return all(check.met for check in self.checks)

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values, with the room's id in place of the room."""
        fields = {name: getattr(self, name) for name in self.__struct_fields__[1:] if name != "details"}
        extra = {"extra": self.room.extra} if self.room.extra else {}
        return {"room_id": self.room.id, **msgspec.to_builtins(fields), **extra, **(self.details or {})}


class Blocker(Struct, frozen=True):
    """A condition that stands between the edit and a match."""

    requirement: str
    operation: int
    rooms_meeting: int
    """How many of the rooms searched meet it."""
    rooms_without: int
    """How many would match if its operation were dropped."""
    message: str


class Answer(Struct, frozen=True):
    """Matches meet every requirement, best first. Near misses are offered only when there is no match."""

    edit: Edit
    reference: Room | None
    matches: tuple[Match, ...] = ()
    near_misses: tuple[Match, ...] = ()
    reading: tuple[str, ...] = ()
    """The request read back in plain words, a phrase for each operation."""
    blockers: tuple[Blocker, ...] = ()
    notes: tuple[str, ...] = ()
    """Sentences for the user: why there is no match, data that the library lacks, a model that failed."""
    total: int = 0
    """How many rooms meet every requirement, copies included."""
    details: dict[str, Any] | None = None
    """What a later stage adds, such as which parser read the edit and the tokens used."""

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values."""
        operations = [
            {"op": each.op, **each.model_dump(mode="json", exclude_defaults=True)} for each in self.edit.operations
        ]
        return {
            "room": self.reference.id if self.reference else None,
            "edit": {
                "operations": operations,
                "unsupported": list(self.edit.unsupported),
                "questions": list(self.edit.questions),
            },
            "reading": list(self.reading),
            "matches": [match.to_dict() for match in self.matches],
            "near_misses": [match.to_dict() for match in self.near_misses],
            "blockers": msgspec.to_builtins(list(self.blockers)),
            "notes": list(self.notes),
            "total": self.total,
            **(self.details or {}),
        }
