"""What a conversation gives back after anything that the designer says or clicks."""

from typing import Any

from msgspec import Struct

from cr_refiner.edits.operations import Operation
from cr_refiner.library.answer import Answer, Match
from cr_refiner.rooms.room import Room


class Chip(Struct, frozen=True):
    """One edit in force. Its id depends only on what it says, so a stale click cannot drop another edit."""

    id: str
    text: str
    operation: Operation
    relaxation: str
    """What relaxing it would do, as a button's label: "Accept any wood"."""


class Shortlisted(Struct, frozen=True):
    room: Room
    note: str
    reading: tuple[str, ...]
    """The edits that were in force when it was shortlisted."""
    missed: tuple[str, ...] = ()
    """Those of them that it does not meet."""


class Exchange(Struct, frozen=True):
    """One line of the transcript."""

    number: int
    said: str
    reply: str


class Turn(Struct, frozen=True):
    """The whole visible state. `chips[i]` is `answer.edit.operations[i]`, which checks and blockers point at."""

    conversation_id: str
    number: int
    said: str
    reply: str
    answer: Answer
    chips: tuple[Chip, ...]
    shortlist: tuple[Shortlisted, ...]
    can_undo: bool
    can_redo: bool
    has_more: bool
    skipped: int = 0
    """How many better results came before these, after "more"."""
    explained: Match | None = None
    """The room that "why not?" asked about, with its checks."""
    failed: bool = False
    """The model failed, or what was said could not be done, and the turn was rolled back."""

    @property
    def reference(self) -> Room | None:
        return self.answer.reference

    @property
    def results(self) -> tuple[Match, ...]:
        """What "the second one" counts in."""
        return self.answer.matches or self.answer.near_misses

    def to_dict(self) -> dict[str, Any]:
        """A search's answer, with the conversation's own fields beside it."""
        return {
            "id": self.number,
            **self.answer.to_dict(),
            "conversation": self.conversation_id,
            "turn": self.number,
            "reply": self.reply,
            "chips": [{"id": chip.id, "text": chip.text, "relaxation": chip.relaxation} for chip in self.chips],
            "shortlist": [{"room_id": each.room.id, "note": each.note} for each in self.shortlist],
            "can_undo": self.can_undo,
            "can_redo": self.can_redo,
            "has_more": self.has_more,
            "skipped": self.skipped,
            "explained": self.explained.to_dict() if self.explained else None,
            "failed": self.failed,
        }
