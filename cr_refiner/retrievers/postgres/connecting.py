"""Connections that outlast a restart of the server, and its faults as errors that never show the password."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool, PoolTimeout
from xxhash import xxh3_64_intdigest

from cr_refiner.errors import InputError, LibraryError

Connection = psycopg.Connection[Any]

LONGEST_WAIT = 60.0
"""For a free connection, in seconds."""
_PATIENCE = 1.0
# Without these, a server that vanishes leaves its clients waiting for hours.
_DEFAULTS = {
    "connect_timeout": "10", "keepalives_idle": "30", "keepalives_interval": "10", "keepalives_count": "3",
    "fallback_application_name": "cr-refiner",
}  # fmt: skip
_FORM = (
    "write the database as postgresql://USER:PASSWORD@HOST:PORT/NAME, with any @, / or % in the password as %40, %2F "
    "or %25"
)


class Database:
    """A pool of up to `size` connections, each with these `settings`. It is thread-safe."""

    def __init__(self, url: str, size: int, **settings: str) -> None:
        parts = _parts_of(url)
        self.name = f'database "{parts.get("dbname") or parts.get("user", "")}"'
        self._conninfo, self._settings = make_conninfo(**_DEFAULTS | parts | {"client_encoding": "utf8"}), settings
        self._pool: ConnectionPool[Connection] = ConnectionPool(
            self._conninfo, kwargs={"autocommit": True, "prepare_threshold": None}, configure=self._configure,
            min_size=0, max_size=size, open=False,
            reconnect_timeout=0,  # Backing off would keep the first caller after an outage waiting.
        )  # fmt: skip
        with self.reported():
            self._probe()
        self._pool.open()

    @contextmanager
    def connection(self) -> Iterator[Connection]:
        with self.reported():
            connection = self._live_connection()
            try:
                yield connection
            finally:
                self._pool.putconn(connection)

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self.connection() as connection, connection.transaction():
            yield connection

    def close(self) -> None:
        self._pool.close()

    def _configure(self, connection: Connection) -> None:
        # A reader that has waited for a lock must see what was committed meanwhile.
        for name, value in {"default_transaction_isolation": "read committed", **self._settings}.items():
            connection.execute("SELECT set_config(%s, %s, false)", (name, value))

    def _live_connection(self) -> Connection:
        deadline = time.monotonic() + LONGEST_WAIT
        while time.monotonic() < deadline:
            try:
                connection = self._pool.getconn(_PATIENCE)
            except PoolTimeout:
                self._probe()  # The pool cannot say whether it is busy or the server is away.
                continue
            try:
                ConnectionPool.check_connection(connection)
            except psycopg.Error:
                self._pool.putconn(connection)  # It dates from before a restart, and the pool replaces it.
            else:
                return connection
        raise LibraryError(f"{self.name}: every connection stayed busy for {LONGEST_WAIT:.0f} s; try again")

    def _probe(self) -> None:
        psycopg.connect(self._conninfo).close()

    @contextmanager
    def reported(self) -> Iterator[None]:
        try:
            yield
        except psycopg.Error as error:
            cause = error.diag.message_primary or " ".join(str(error).partition("\n")[0].split())
            cause = cause.removeprefix("connection failed: ")
            raise LibraryError(f"{self.name}: {cause}; {_cure(error)}") from None


def key_of(text: str) -> int:
    """A hash that fits a bigint. Unlike the text, it may stand for any length and any character."""
    return xxh3_64_intdigest(text.encode(errors="replace")) - 2**63


def _parts_of(url: str) -> dict[str, Any]:
    """libpq quotes a URL that it cannot read, and takes the rest of an unescaped password for the host or name."""
    try:
        parts = conninfo_to_dict(url) if url.startswith(("postgresql://", "postgres://")) and "\0" not in url else {}
    except (psycopg.Error, UnicodeError):
        parts = {}
    place = "".join(str(parts.get(name, "")) for name in ("host", "port", "dbname"))
    if not parts or "@" in place or str(parts.get("port", "")).strip("0123456789,"):
        raise InputError(_FORM)
    return parts


def _cure(error: psycopg.Error) -> str:
    match error:
        case psycopg.errors.LockNotAvailable() | psycopg.errors.QueryCanceled():
            return "it is too busy, so try again"
        case psycopg.errors.InsufficientPrivilege():
            return "ask its administrator to grant this"
        case psycopg.errors.FeatureNotSupported() | psycopg.errors.UndefinedObject() | psycopg.errors.SyntaxError():
            return "the server must be PostgreSQL 16 or later, with pgvector 0.7 or later"
        case psycopg.OperationalError():
            return "check the URL and that the server is running, then try again: nothing stored is lost"
    return "nothing was changed"
