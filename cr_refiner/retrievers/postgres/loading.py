"""Copying a library into Postgres. It is one transaction, so readers see the old library or the new, whole."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.psycopg import register_vector

from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.postgres import schema
from cr_refiner.retrievers.postgres.connecting import Connection, Database, key_of
from cr_refiner.retrievers.structure import structural_vectors
from cr_refiner.rooms.boxes import AGAINST_WALL, CENTRE, DEPTH, LEFT, Boxes, X, is_placed_in_room, is_related
from cr_refiner.rooms.compiling import kernel
from cr_refiner.rooms.traits import KNOWN, STYLE_LABELLED, trait_reader
from cr_refiner.scoring.columns import RoomColumns, Rows

Progress = Callable[[int, int], None]

_STAGE = "cr_refiner_loading"
_ROOMS_AT_ONCE, _OBJECTS_AT_ONCE = 2_000, 20_000
_RECORDED = (STYLE_LABELLED, *(f"{facet}:{KNOWN}" for facet in ("style", "material", "color", "word")))


def load(library: RoomLibrary, database: Database, on_progress: Progress) -> None:
    with database.transaction() as connection:
        connection.execute("SELECT pg_advisory_xact_lock(%s)", (key_of(_STAGE),))  # Loads take turns.
        replaces = _holds_a_library(connection, database.name)
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        register_vector(connection)
        connection.execute(f"CREATE SCHEMA {_STAGE}")
        for table, columns in schema.TABLES.items():
            connection.execute(f"CREATE TABLE {_STAGE}.{table} ({columns})")
        _fill(connection, library, on_progress)
        for index in schema.INDEXES:
            connection.execute(f"CREATE INDEX ON {_STAGE}.{index}")
        connection.execute(f"ANALYZE {', '.join(f'{_STAGE}.{table}' for table in schema.TABLES)}")
        _publish(connection, replaces)


def _holds_a_library(connection: Connection, place: str) -> bool:
    if not connection.execute(
        "SELECT FROM pg_tables WHERE (schemaname, tablename) = ('cr_refiner', 'library')"
    ).rowcount:
        return False
    for (version,) in connection.execute("SELECT version FROM cr_refiner.library"):
        schema.check_version(version, place)
    return True


def _publish(connection: Connection, replaces: bool) -> None:
    """Only our own tables are dropped, and not while a view of someone else's depends on them."""
    connection.execute("CREATE SCHEMA IF NOT EXISTS cr_refiner")
    connection.execute("SET LOCAL lock_timeout = '2min'")
    for table in schema.TABLES:  # The manifest's is first: dropping it waits for readers, and holds new ones back.
        if replaces:
            connection.execute(f"DROP TABLE IF EXISTS cr_refiner.{table}")
        connection.execute(f"ALTER TABLE {_STAGE}.{table} SET SCHEMA cr_refiner")
    connection.execute(f"DROP SCHEMA {_STAGE}")


def _fill(connection: Connection, library: RoomLibrary, on_progress: Progress) -> None:
    def copy(table: str, types: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with connection.cursor().copy(f"COPY {_STAGE}.{table} FROM STDIN (FORMAT binary, FREEZE)") as stream:
            stream.set_types(types.split())
            for row in rows:
                stream.write_row(row)

    columns, count = library.columns, len(library)
    for first in range(0, count, _ROOMS_AT_ONCE):
        rows = range(first, min(count, first + _ROOMS_AT_ONCE))
        rooms = list(map(library.room_at, rows))
        contents = ((n, room.id.encode(), key_of(room.id), room.to_bytes()) for n, room in enumerate(rooms, first))
        copy("contents", "int4 bytea int8 bytea", contents)
        vectors = structural_vectors(rooms, library.vocabulary)[:, : schema.DIMENSIONS]
        copy("vectors", "int4 halfvec", enumerate(map(HalfVector, vectors), first))
        on_progress(rows.stop, count)
    copy("rooms", "int4 int4 float4 float4", _rooms(columns))
    copy("objects", "int4 int4 int4 int4 float4 float4 float4 bytea", _objects(columns))
    copy("products", "int4 int4 int8[]", _products(library))
    sizes = np.bincount(columns.type_numbers).tolist()
    copy(
        "types", "int4 bytea int4", ((n, columns.type_names[n].encode(), size) for n, size in enumerate(sizes) if size)
    )
    vocabulary = library.vocabulary
    manifest = schema.Manifest(count, vocabulary.extensions, schema.derivation(vocabulary), _witnesses(columns))
    copy("library", "int4 bytea", [(schema.VERSION, msgspec.json.encode(manifest))])


def _rooms(columns: RoomColumns) -> Iterator[tuple[int, int, float, float | None]]:
    for room in columns.type_numbers.argsort(kind="stable").tolist():
        area = columns.areas.item(room)  # As NaN, Postgres would take an unknown one for the largest.
        yield room, columns.type_numbers.item(room), columns.weights.item(room), None if math.isnan(area) else area


def _objects(columns: RoomColumns) -> Iterator[tuple[Any, ...]]:
    """In the order of their index, so that a filter reads whole pages of the objects that it is about."""
    counts = np.diff(columns.starts)
    order = np.lexsort((columns.products, np.repeat(columns.type_numbers, counts)))
    for first in range(0, len(order), _OBJECTS_AT_ONCE):
        things = order[first : first + _OBJECTS_AT_ONCE]
        rooms = _owners(columns, things)
        places = np.zeros(counts[rooms].sum(), np.uint16)
        _relate(columns.starts, columns.boxes, columns.corner_starts, columns.corners, things, rooms, places)
        packed, ends = places.astype("<u2").tobytes(), (counts[rooms].cumsum() * places.itemsize).tolist()
        numbers = (columns.type_numbers[rooms], columns.products[things], rooms, things - columns.starts[rooms])
        yield from zip(
            *(each.tolist() for each in numbers),
            *columns.boxes[things, : DEPTH + 1].T.tolist(),
            (packed[start:end] for start, end in zip([0, *ends], ends, strict=False)),
            strict=True,
        )


def _products(library: RoomLibrary) -> Iterator[tuple[int, int, list[int]]]:
    columns, read = library.columns, trait_reader(library.vocabulary)
    products, things = np.unique(columns.products, return_index=True)
    held, objects = -1, library.room_at(0).objects if len(things) else ()
    for product, thing, room in zip(products.tolist(), things.tolist(), _owners(columns, things).tolist(), strict=True):
        if room != held:
            held, objects = room, library.room_at(room).objects
        yield product, room, list(map(key_of, read(objects[thing - columns.starts[room]]).tags))


def _witnesses(columns: RoomColumns) -> tuple[int, ...]:
    having = [columns.tags.having_any(frozenset({tag}))[columns.products] for tag in _RECORDED]
    having += [~np.isnan(columns.boxes[:, X]), columns.boxes[:, : DEPTH + 1].max(axis=1) > 0]
    rooms = _owners(columns, np.array([mask.argmax() for mask in having if mask.any()], np.int64))
    return tuple({*rooms.tolist(), *np.flatnonzero(np.diff(columns.corner_starts))[:1].tolist()})


def _owners(columns: RoomColumns, things: Rows) -> Rows:
    return columns.starts.searchsorted(things, side="right") - 1


@kernel
def _relate(
    starts: Rows, boxes: Boxes, corner_starts: Rows, corners: Boxes, things: Rows, rooms: Rows,
    places: NDArray[np.uint16],
) -> None:  # fmt: skip
    """Every relation is judged here, by the evaluator's own steps, so that SQL needs no geometry."""
    at = 0
    for n in range(len(things)):
        i, room = things[n], rooms[n]
        first, end = corner_starts[room], corner_starts[room + 1]
        for other in range(starts[room], starts[room + 1]):
            placed = not math.isnan(boxes[i, X] + boxes[other, X])
            if placed and other != i:
                places[at] = 1
                for relation in range(LEFT, AGAINST_WALL):
                    places[at] |= is_related(boxes, i, relation, other) << relation
            elif placed and end - first >= 3:
                places[at] = 1
                for relation in range(AGAINST_WALL, CENTRE + 1):
                    places[at] |= is_placed_in_room(boxes, i, relation, corners, first, end) << relation
            at += 1
