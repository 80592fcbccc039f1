"""A designer's conversation: one stored state, driven by words or by buttons."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import replace

from cr_refiner.agents import keyless, replies
from cr_refiner.agents.pending import PendingTurn, chip_id
from cr_refiner.agents.relaxing import relaxation
from cr_refiner.agents.state import ConversationError, Record, Scene, UnknownConversationError
from cr_refiner.agents.store import Lock, Store
from cr_refiner.agents.turn import Chip, Exchange, Shortlisted, Turn
from cr_refiner.edits.operations import Edit, check_edit_text
from cr_refiner.edits.phrasing import read_back
from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.rooms.room import Room
from cr_refiner.tools.searchable import SearchableLibrary

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel
    from langgraph.checkpoint.base import BaseCheckpointSaver

__all__ = ["Conversation", "ConversationError", "Conversations", "UnknownConversationError"]

OnText = Callable[[str], object]
MOST_RESULTS = 100


class Conversations:
    """The conversations about one library. It keeps nothing about any of them in memory, and is thread-safe.

    Workers that share a `checkpointer` across processes must also share a `lock`.
    """

    def __init__(
        self,
        library: SearchableLibrary,
        *,
        checkpointer: "BaseCheckpointSaver[Any] | None" = None,
        lock: Lock | None = None,
        k: int = 5,
        llm: "BaseChatModel | None" = None,
        parser: str = "auto",
        prompts: str | Path | None = None,
    ) -> None:
        if not 1 <= k <= MOST_RESULTS:
            raise InputError(
                f'a conversation shows 1 to {MOST_RESULTS} rooms at a time, not {k}; "more" shows the next'
            )
        if parser not in ("auto", "builtin", "model"):
            raise InputError(f'the parser is auto, builtin or model, not "{parser}"')
        if parser == "model" and llm is None:
            raise InputError("the model parser needs a model; name one with --model")
        self.library, self.k, self._agent = library, k, None
        if llm is not None and parser != "builtin":
            from cr_refiner.agents.designer_agent import DesignerAgent

            self._agent = DesignerAgent(llm, prompts, always=parser == "model")
        self._store = Store(checkpointer, lock)

    def start(self, room: str | Room | None = None, brief: str | None = None) -> Turn:
        """Begins from a room of the library, one of your own, a typed brief, or a room and a first edit."""
        brief = None if brief is None else check_edit_text(brief)
        conversation = Conversation(self, secrets.token_hex(16))
        pending = conversation.after(Record(number=-1, scene=Scene(Edit())))
        if room is not None:
            pending.begin_with(self.library[room] if isinstance(room, str) else Room.from_json(room.to_json()))
        record = pending.record("", replies.results(pending.answer(), 0))
        self._store.write(conversation.id, record)
        return conversation.say(brief) if brief else _turn(conversation.id, record, pending)

    def __getitem__(self, conversation_id: str) -> "Conversation":
        self._store.read(conversation_id)
        return Conversation(self, conversation_id)

    def respond(self, pending: PendingTurn, text: str, on_text: OnText) -> PendingTurn:
        try:
            if self._agent:
                return self._agent.respond(pending, text, on_text)
            keyless.respond(pending, text)
        except InputError as error:  # "Use the ninth" is a remark to answer, not a fault of the caller's.
            return pending.rolled_back(f"Nothing changed: {error}.")
        return pending

    def close(self) -> None:
        """Closes the default SQLite file. A checkpointer that you passed in stays open."""
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Conversation:
    """A handle on one conversation. `room` is a library id, or a place among the results that counts from 1."""

    def __init__(self, owner: Conversations, conversation_id: str) -> None:
        self.id, self._owner, self._store = conversation_id, owner, owner._store

    def current(self) -> Turn:
        """The latest turn again, as after a reload."""
        pending = self.after(last := self._store.read(self.id))
        pending.unsupported, pending.questions = last.unsupported, last.questions
        return _turn(self.id, last, pending)

    def say(self, text: str, on_text: OnText | None = None) -> Turn:
        """`on_text` is given the reply in pieces, as they come."""
        text, streamed = check_edit_text(text), []

        def stream(piece: str) -> None:
            streamed.append(piece)
            if on_text:
                on_text(piece)

        with self._store.locked(self.id):
            pending = self._owner.respond(self.after(self._store.read(self.id)), text, stream)
            prose = "".join(streamed)
            facts = "\n" * bool(prose) + _facts(pending)
            turn = self._finish(pending, text, facts.strip() if pending.failed else (prose + facts).strip())
        if on_text:
            on_text(facts)
        return turn

    def undo(self) -> Turn:
        return self._act("undo", PendingTurn.undo)

    def redo(self) -> Turn:
        return self._act("redo", PendingTurn.redo)

    def go_back(self, turn_number: int) -> Turn:
        return self._act(f"go back to turn {turn_number}", lambda turn: turn.go_back(turn_number))

    def start_over(self) -> Turn:
        return self._act("start over", PendingTurn.start_over)

    def drop(self, chip: str) -> Turn:
        return self._act("drop an edit", lambda turn: turn.drop(turn.index_of(chip)))

    def relax(self, chip: str) -> Turn:
        return self._act("relax an edit", lambda turn: turn.relax(turn.index_of(chip)))

    def more(self) -> Turn:
        return self._act("more", PendingTurn.more)

    def why_not(self, room: int | str) -> Turn:
        return self._act(f"why not {replies.name_of(room).lower()}?", lambda turn: turn.why_not(room))

    def use(self, room: int | str) -> Turn:
        return self._act(f"use {replies.name_of(room).lower()}", lambda turn: turn.use(room))

    def shortlist(self, room: int | str, note: str | None = None) -> Turn:
        """For a room that is on it already, this changes the note."""
        return self._act(f"shortlist {replies.name_of(room).lower()}", lambda turn: turn.save(room, note))

    def unshortlist(self, room: int | str) -> Turn:
        return self._act("take a room off the shortlist", lambda turn: turn.unsave(room))

    def history(self, limit: int = 20) -> list[Exchange]:
        """The latest turns, oldest first."""
        latest = self._store.read(self.id).number
        records = (self._store.read(self.id, number) for number in range(max(0, latest + 1 - limit), latest + 1))
        return [Exchange(record.number, record.said, record.reply) for record in records]

    def first_reference(self) -> Room | None:
        """The room that it began with; None when it began with a brief."""
        return self._store.read(self.id, 0).reference()

    def delete(self) -> None:
        self._store.delete(self.id)

    def after(self, last: Record) -> PendingTurn:
        return PendingTurn(self._owner.library, self._owner.k, last, partial(self._store.read, self.id))

    def _act(self, said: str, action: Callable[[PendingTurn], str]) -> Turn:
        with self._store.locked(self.id):
            action(pending := self.after(self._store.read(self.id)))
            return self._finish(pending, said, _facts(pending))

    def _finish(self, pending: PendingTurn, said: str, reply: str) -> Turn:
        record = pending.record(said, reply.encode(errors="replace").decode())
        turn = _turn(self.id, record, pending)
        self._store.write(self.id, record)
        return turn


def _facts(pending: PendingTurn) -> str:
    news = not pending.failed and (pending.shows_other_rooms or pending.unsupported or pending.questions)
    found = replies.results(pending.answer(), 0 if pending.unsupported else pending.skipped) if news else ""
    return " ".join(filter(None, (*pending.done, found))) or "Nothing changed."


def _turn(conversation_id: str, record: Record, pending: PendingTurn) -> Turn:
    answer, library, operations = pending.answer(), pending.library, pending.operations
    reading = answer.reading if len(answer.reading) == len(operations) else tuple(map(read_back, operations))
    chips = (
        Chip(chip_id(each), text, each, relaxation(each, library.vocabulary))
        for each, text in zip(operations, reading, strict=True)
    )
    shortlist = []
    for saved in record.shortlist:
        with suppress(UnknownRoomError):
            shortlist.append(Shortlisted(library[saved.room_id], saved.note, saved.reading, saved.missed))
    if missing := len(record.shortlist) - len(shortlist):
        answer = replace(
            answer, notes=(*answer.notes, f"The library no longer holds {missing} of the shortlist's rooms.")
        )
    return Turn(
        conversation_id, record.number, record.said, record.reply, answer, tuple(chips), tuple(shortlist),
        can_undo=record.undo is not None, can_redo=record.redo is not None, has_more=pending.has_more(),
        skipped=record.skipped, explained=pending.explained, failed=record.failed,
    )  # fmt: skip
