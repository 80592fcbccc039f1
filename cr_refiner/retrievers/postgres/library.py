"""A library in Postgres, which answers as one on disk does."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Self

from cr_refiner.edits.operations import Edit
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.requirements import canonical
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.library.answer import Answer, Match
from cr_refiner.library.library import RoomLibrary
from cr_refiner.library.rerank import compare
from cr_refiner.retrievers.postgres import loading
from cr_refiner.retrievers.postgres.connecting import Connection, Database
from cr_refiner.retrievers.postgres.schema import Manifest, read_manifest
from cr_refiner.retrievers.postgres.searching import Search, number_of, rooms_numbered, type_numbers
from cr_refiner.rooms.room import MAX_LABEL, Room
from cr_refiner.rooms.vocabulary import Vocabulary

SHORTLIST = 200
CONNECTIONS = 4
MOST_RESULTS = 10_000
_IDS_COMPARED = 1_000
_LARGEST_BIGINT = 2**63 - 1
# The planner cannot tell how many rooms a requirement passes. Where it guesses too few, a nested loop takes hours.
_SETTINGS = {
    "enable_nestloop": "off", "jit": "off", "max_parallel_workers_per_gather": "0", "work_mem": "64MB",
    "statement_timeout": "2min",
}  # fmt: skip


class PostgresLibrary:
    """Rooms by id, and search by edit. It is thread-safe, and each call reads whichever library was loaded last."""

    def __init__(self, database: Database, shortlist: int) -> None:
        """Use `open` or `load`."""
        self._database, self._shortlist = database, shortlist
        with database.transaction() as connection:
            self._manifest = read_manifest(connection, database.name)

    @staticmethod
    def open(url: str, *, shortlist: int = SHORTLIST) -> "PostgresLibrary":
        """A search ranks the nearest `shortlist` matches exactly, and five more for each result that it gives."""
        if not isinstance(shortlist, int) or shortlist < 0:
            raise InputError(f"shortlist is a number of rooms, from 0; not {shortlist!r}")
        database = Database(url, CONNECTIONS, **_SETTINGS)
        try:
            return PostgresLibrary(database, shortlist)
        except BaseException:
            database.close()
            raise

    @staticmethod
    def load(library: RoomLibrary, url: str, *, on_progress: loading.Progress | None = None) -> "PostgresLibrary":
        """Puts `library` in place of any that the database holds. If it fails or is killed, that one stays."""
        with closing(Database(url, 1, maintenance_work_mem="256MB")) as database:
            loading.load(library, database, on_progress or (lambda done, total: None))
        return PostgresLibrary.open(url)

    @property
    def vocabulary(self) -> Vocabulary:
        return self._manifest.vocabulary

    def search(self, edit: str | Edit, room: str | Room | None = None, k: int = 5) -> Answer:
        """The k rooms most like `room` with `edit` made. With no room, `edit` is a brief.

        Which rooms match, and how many, is exact. Their order is exact among the nearest by structural vector.
        """
        if isinstance(k, bool) or not isinstance(k, int) or not 1 <= k <= MOST_RESULTS:
            raise InputError(f"k is how many rooms to give, a whole number from 1 to {MOST_RESULTS:,}; not {k!r}")
        with self._reading() as (connection, manifest):
            reference = _room(connection, room) if isinstance(room, str) else room
            target = apply_edit(_parsed(edit, reference, manifest.vocabulary), reference, manifest.vocabulary)
            return Search(connection, manifest, target, k, self._shortlist).answer()

    def compare(self, candidate: str | Room, edit: str | Edit | None = None, room: str | Room | None = None) -> Match:
        """One room held against `room` with `edit` made, whether or not it matches."""
        reference = self[room] if isinstance(room, str) else room
        candidate = self[candidate] if isinstance(candidate, str) else candidate
        edit = Edit() if edit is None else _parsed(edit, reference, self.vocabulary)
        return compare(candidate, edit, reference, self.vocabulary)

    def room_types(self) -> dict[str, int]:
        """How many rooms there are of each type, commonest first; "" counts those with none."""
        with self._reading() as (connection, _):
            found = connection.execute("SELECT name, rooms FROM cr_refiner.types ORDER BY rooms DESC, type")
            return {name.decode(): rooms for name, rooms in found}

    def browse(self, room_type: str | None, offset: int, limit: int) -> list[Room]:
        """A page of the rooms of a type or a whole family, or of all, in the order in which they were indexed."""
        if offset < 0 or limit < 0:
            raise InputError(f"offset and limit count rooms, from 0; not {offset} and {limit}")
        query = """
            SELECT room FROM cr_refiner.rooms WHERE %(types)s::integer[] IS NULL OR type = ANY(%(types)s::integer[])
            ORDER BY room OFFSET %(offset)s LIMIT %(limit)s"""
        page = {"offset": min(offset, _LARGEST_BIGINT), "limit": min(limit, _LARGEST_BIGINT)}
        with self._reading() as (connection, manifest):
            name = canonical(manifest.vocabulary.room_types, room_type) if room_type else None
            types = type_numbers(connection, manifest.vocabulary, name, False) if name else None
            numbers = [number for (number,) in connection.execute(query, {"types": types, **page})]
            return list(map(rooms_numbered(connection, numbers).__getitem__, numbers))

    def close(self) -> None:
        self._database.close()

    def __getitem__(self, room_id: str) -> Room:
        with self._reading() as (connection, _):
            return _room(connection, room_id)

    def __contains__(self, room_id: object) -> bool:
        with self._reading() as (connection, _):
            return isinstance(room_id, str) and number_of(connection, room_id) is not None

    def __len__(self) -> int:
        with self._reading() as (_, manifest):
            return manifest.rooms

    def __repr__(self) -> str:
        return f"<PostgresLibrary of {self._manifest.rooms:,} rooms in {self._database.name}>"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def _reading(self) -> Iterator[tuple[Connection, Manifest]]:
        with self._database.transaction() as connection:
            self._manifest = manifest = read_manifest(connection, self._database.name)
            yield connection, manifest


def _parsed(edit: str | Edit, reference: Room | None, vocabulary: Vocabulary) -> Edit:
    return edit if isinstance(edit, Edit) else parse_edit(edit, reference, vocabulary)


def _room(connection: Connection, room_id: str) -> Room:
    if (number := number_of(connection, room_id) if isinstance(room_id, str) else None) is None:
        raise UnknownRoomError(_unknown(connection, str(room_id)[:MAX_LABEL]))
    return rooms_numbered(connection, [number])[number]


def _unknown(connection: Connection, room_id: str) -> str:
    from rapidfuzz import fuzz, process

    side = "(SELECT id FROM cr_refiner.contents WHERE {0} {1} %(id)s ORDER BY {0} {2} LIMIT %(most)s)"
    query = " UNION ALL ".join(side.format("substr(id, 1, 200)", *way) for way in ((">=", "ASC"), ("<", "DESC")))
    values = {"id": room_id.encode(errors="replace"), "most": _IDS_COMPARED}
    ids = [each.decode() for (each,) in connection.execute(query, values)]
    close = [hit[0] for hit in process.extract(room_id, ids, scorer=fuzz.ratio, limit=3, score_cutoff=70)]
    return f'there is no room "{room_id}" in this library' + (f"; did you mean {' or '.join(close)}?" if close else "")
