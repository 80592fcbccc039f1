"""A conversation after one turn, as it is stored.

A record points at earlier ones by number and never copies them, so its size does not depend on how many there are.
"""

from typing import Any

import msgspec
from msgspec import Struct
from pydantic import BaseModel, ValidationError

from cr_refiner.edits.operations import Edit, Subject
from cr_refiner.errors import CRRefinerError
from cr_refiner.rooms.room import Room

FORMAT = 1


class ConversationError(CRRefinerError):
    """A stored conversation that is damaged, too new, busy or out of reach."""


class UnknownConversationError(ConversationError):
    """An id under which nothing is stored."""


class Scene(Struct, frozen=True):
    """All that undo puts back."""

    edit: Edit
    """The operations in force."""
    focus: Subject | None = None
    """What "it" means."""
    room_turn: int | None = None
    """The number of the record that holds the reference; None for a brief."""


class Saved(Struct, frozen=True):
    room_id: str
    note: str
    reading: tuple[str, ...]
    missed: tuple[str, ...] = ()


class Record(Struct, frozen=True, kw_only=True):
    number: int
    said: str = ""
    reply: str = ""
    scene: Scene
    room: str | None = None
    """The reference as JSON, only in the turn that chose it. It outlives its place in the library."""
    undo: int | None = None
    """The record whose scene undo restores. That record's own `undo` is the step after."""
    redo: int | None = None
    shortlist: tuple[Saved, ...] = ()
    shown: tuple[str, ...] = ()
    """The results as the designer saw them, which is what "the second one" counts in."""
    spoken_of: str | None = None
    """The result that this turn explained or shortlisted, which is what "use it" means."""
    skipped: int = 0
    unsupported: tuple[str, ...] = ()
    questions: tuple[str, ...] = ()
    """With `unsupported`, of this turn alone: kept only so that a reload shows the same."""
    failed: bool = False

    def to_json(self) -> str:
        return msgspec.json.encode(self, enc_hook=_plain).decode()

    @staticmethod
    def from_json(text: str) -> "Record":
        try:
            return msgspec.json.decode(text, type=Record, dec_hook=_typed)
        except (msgspec.MsgspecError, ValidationError, TypeError) as error:
            raise ConversationError(f"this conversation is damaged ({error}); start a new one") from None

    def reference(self) -> Room | None:
        return Room.from_json(self.room) if self.room else None


def _plain(part: BaseModel) -> Any:
    return part.model_dump(mode="json")


def _typed(model: type[BaseModel], value: Any) -> BaseModel:
    return model.model_validate(value)
