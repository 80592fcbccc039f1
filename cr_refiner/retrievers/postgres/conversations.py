"""Conversations in Postgres, so that any worker can take any turn."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import (
    BaseCheckpointSaver,
    ChannelVersions,
    Checkpoint,
    CheckpointMetadata,
    CheckpointTuple,
)
from langgraph.checkpoint.postgres import PostgresSaver
from psycopg import errors

from cr_refiner.errors import LibraryError
from cr_refiner.retrievers.postgres.connecting import Connection, Database, key_of

CONNECTIONS = 12
_SCHEMA = "cr_refiner_conversations"
# A turn keeps its transaction open while a model thinks.
_SETTINGS = {"search_path": _SCHEMA, "lock_timeout": "5min", "idle_in_transaction_session_timeout": "0"}


class ConversationSaver(BaseCheckpointSaver[str]):
    """For `Conversations(library, checkpointer=saver, lock=saver.lock)`. It is thread-safe.

    A turn is one transaction, which takes the lock, reads and writes. So a worker that has lost its lock in a restart
    has lost the means to write too, and cannot overwrite a turn that another worker has taken since.
    """

    def __init__(self, database: Database) -> None:
        """Use `open`."""
        super().__init__()
        self._database = database
        self._held: ContextVar[Connection | None] = ContextVar("the turn's connection", default=None)

    @staticmethod
    def open(url: str) -> "ConversationSaver":
        """Makes its tables if need be, in a schema of their own."""
        database = Database(url, CONNECTIONS, **_SETTINGS)
        try:
            with database.connection() as connection:
                _set_up(connection)
        except BaseException:
            database.close()
            raise
        return ConversationSaver(database)

    @contextmanager
    def lock(self, conversation_id: str) -> Iterator[None]:
        with self._database.transaction() as connection:
            try:
                connection.execute("SELECT pg_advisory_xact_lock(%s)", (key_of(conversation_id),))
            except errors.LockNotAvailable:
                raise LibraryError("this conversation is still busy with an earlier turn; try again") from None
            before = self._held.set(connection)
            try:
                yield
            finally:
                self._held.reset(before)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        with self._saver() as saver:
            return saver.get_tuple(config)

    def put(
        self,
        config: RunnableConfig,
        checkpoint: Checkpoint,
        metadata: CheckpointMetadata,
        new_versions: ChannelVersions,
    ) -> RunnableConfig:
        with self._saver() as saver:
            return saver.put(config, checkpoint, metadata, new_versions)

    def delete_thread(self, thread_id: str) -> None:
        with self._saver() as saver:
            saver.delete_thread(thread_id)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _saver(self) -> Iterator[PostgresSaver]:
        if held := self._held.get():
            with self._database.reported():
                yield PostgresSaver(held)
        else:
            with self._database.connection() as connection:
                yield PostgresSaver(connection)


def _set_up(connection: Connection) -> None:
    # It builds indexes concurrently, which waits for every running statement: one blocked on this lock would deadlock.
    while connection.execute("SELECT pg_try_advisory_lock(%s)", (key_of(_SCHEMA),)).fetchone() != (True,):
        time.sleep(0.05)
    if not connection.execute("SELECT FROM pg_namespace WHERE nspname = %s", (_SCHEMA,)).rowcount:
        connection.execute(f"CREATE SCHEMA {_SCHEMA}")
    PostgresSaver(connection).setup()
    connection.execute("SELECT pg_advisory_unlock_all()")
