"""Conversations in a LangGraph checkpointer: a thread each, and a checkpoint for each turn."""

import re
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import UUID
from weakref import WeakValueDictionary

from filelock import FileLock, Timeout

from cr_refiner.agents.state import FORMAT, ConversationError, Record, UnknownConversationError
from cr_refiner.home import home_folder

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint

Lock = Callable[[str], AbstractContextManager[Any]]
"""Given a conversation's id, keeps every other writer of that conversation waiting."""

LONGEST_WAIT = 300.0
_ID = re.compile(r"[0-9a-f]{32}")
_BUSY = "this conversation is still busy with an earlier turn; try again when that has finished"


class Store:
    def __init__(self, checkpointer: "BaseCheckpointSaver[Any] | None", lock: Lock | None) -> None:
        self._connection = self._lock_folder = None
        if checkpointer is None:
            from langgraph.checkpoint.sqlite import SqliteSaver

            with _reported():
                self._lock_folder = home_folder() / "locks"
                self._connection = _connect(home_folder() / "conversations.sqlite")
            checkpointer = SqliteSaver(self._connection)
        self._saver = checkpointer
        self._lock = lock or (_FileLocks(self._lock_folder) if self._lock_folder else _ThreadLocks())

    def locked(self, conversation_id: str) -> AbstractContextManager[Any]:
        return self._lock(_checked(conversation_id))

    def read(self, conversation_id: str, number: int | None = None) -> Record:
        """The record of one turn, or of the latest."""
        with _reported():
            found = self._saver.get_tuple(_address(_checked(conversation_id), number))
        if found is None:
            raise _unknown()
        values = found.checkpoint["channel_values"]
        if (version := values.get("format")) != FORMAT:
            raise ConversationError(f"this conversation is in format {version}, not {FORMAT}; upgrade cr-refiner")
        return Record.from_json(values.get("record", ""))

    def write(self, conversation_id: str, record: Record) -> None:
        """One write, so that a kill leaves either the whole turn or none of it."""
        values = {"format": FORMAT, "record": record.to_json()}
        versions: dict[str, str | int | float] = dict.fromkeys(values, record.number + 1)
        checkpoint: Checkpoint = {
            "v": 4, "id": _checkpoint_id(record.number), "ts": datetime.now(UTC).isoformat(), "channel_values": values,
            "channel_versions": versions, "versions_seen": {}, "updated_channels": None,
        }  # fmt: skip
        parent = _address(conversation_id, record.number - 1 if record.number else None)
        with _reported():
            self._saver.put(parent, checkpoint, {"source": "update", "step": record.number}, versions)

    def delete(self, conversation_id: str) -> None:
        with self.locked(conversation_id), _reported():
            self._saver.delete_thread(conversation_id)

    def close(self) -> None:
        if self._connection:
            self._connection.close()


class _FileLocks:
    """Two terminals may resume one conversation."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def __call__(self, conversation_id: str) -> Iterator[None]:
        try:
            held = FileLock(self._folder / conversation_id).acquire(LONGEST_WAIT, poll_interval=0.005)
        except Timeout:
            raise ConversationError(_BUSY) from None
        with held:
            try:
                yield
            finally:
                # Safe while it is held: a waiter that locks the unlinked file sees so, and tries again.
                with suppress(OSError):
                    (self._folder / conversation_id).unlink()


class _ThreadLocks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()
        self._guard = threading.Lock()

    @contextmanager
    def __call__(self, conversation_id: str) -> Iterator[None]:
        with self._guard:
            lock = self._locks.setdefault(conversation_id, threading.Semaphore())
        if not lock.acquire(timeout=LONGEST_WAIT):
            raise ConversationError(_BUSY)
        try:
            yield
        finally:
            lock.release()


def _connect(path: Path) -> sqlite3.Connection:
    path.touch(mode=0o600)
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    # Processes that switch a new file to WAL at the same moment fail at once, whatever the time-out.
    with FileLock(path.with_suffix(".lock")):
        connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=ON")
    return connection


@contextmanager
def _reported() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError) as error:
        raise ConversationError(f"cannot use the stored conversations: {error}; see CR_REFINER_HOME") from error


def _checked(conversation_id: str) -> str:
    if not (isinstance(conversation_id, str) and _ID.fullmatch(conversation_id)):
        raise _unknown()
    return conversation_id


def _unknown() -> UnknownConversationError:
    return UnknownConversationError("no conversation has this id; start a new one")


def _checkpoint_id(number: int) -> str:
    """Checkpointers order by id. One made from the turn's number also finds any turn in a single read."""
    return str(UUID(int=number))


def _address(conversation_id: str, number: int | None) -> "RunnableConfig":
    turn = {} if number is None else {"checkpoint_id": _checkpoint_id(number)}
    return {"configurable": {"thread_id": conversation_id, "checkpoint_ns": "", **turn}}
