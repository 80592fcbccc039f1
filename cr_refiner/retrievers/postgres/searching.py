"""One search: Postgres filters and counts every room, the vector shortlists, and exact search ranks and explains."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace
from pgvector import HalfVector

from cr_refiner.edits.operations import Remove
from cr_refiner.edits.requirements import canonical
from cr_refiner.edits.target import Target
from cr_refiner.library import blocking
from cr_refiner.library.answer import Answer, Blocker
from cr_refiner.library.rerank import ranks_in_order
from cr_refiner.library.searching import Searcher
from cr_refiner.retrievers.postgres.connecting import Connection, key_of
from cr_refiner.retrievers.postgres.filters import Filters
from cr_refiner.retrievers.postgres.leanings import leanings
from cr_refiner.retrievers.postgres.schema import DIMENSIONS, Manifest
from cr_refiner.retrievers.structure import query_vector
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import plural
from cr_refiner.scoring.columns import RoomColumns

Verdicts = list[list[Any]]
"""For each way of meeting some requirements and failing others: how many rooms do so, then which they meet."""

_FOR_EACH_RESULT, _GROWTH = 5, 4


class Search:
    """Lives within one transaction, so all that it reads is of one library."""

    def __init__(self, connection: Connection, manifest: Manifest, target: Target, k: int, shortlist: int) -> None:
        self._connection, self._vocabulary, self._target, self._k = connection, manifest.vocabulary, target, k
        self._shortlist = shortlist + _FOR_EACH_RESULT * k
        self._vector = HalfVector(query_vector(target, self._vocabulary, insistence=0)[:DIMENSIONS]).to_text()
        self._rooms: dict[int, Room] = {}
        self._reference = number_of(connection, target.reference.id) if target.reference else None
        self._fetch([*manifest.witnesses, *self._witnesses(), *([] if self._reference is None else [self._reference])])

    def answer(self) -> Answer:
        searcher, rows = self._searcher()
        room_type = searcher.type_searched(self._target, rows.get(self._reference))
        or_untyped = self._target.room_type_operation is None
        types = type_numbers(self._connection, self._vocabulary, room_type, or_untyped) if room_type else None
        answer, verdicts = self._best(types, near=False)
        if verdicts and not answer.blockers:
            return replace(answer, total=verdicts[0][0]) if answer.matches else answer
        answer, verdicts = self._best(types, near=True)
        return replace(answer, blockers=self._blockers(verdicts, room_type)) if verdicts else self._best(None, True)[0]

    def _best(self, types: list[int] | None, near: bool) -> tuple[Answer, Verdicts]:
        """Copies fold into one result, so the shortlist grows until k are left or no room is."""
        limit = self._shortlist
        while True:
            numbers, verdicts = self._nearest(types, near, limit)
            self._fetch(numbers)
            searcher, rows = self._searcher()
            among = np.array(sorted(rows[number] for number in numbers), np.int64)
            answer = searcher.answer(self._target, self._k, rows.get(self._reference), among)
            found = () if answer.blockers and not near else answer.matches or answer.near_misses
            declined = not answer.matches and not answer.near_misses
            if len(found) >= self._k or len(numbers) < limit or declined:
                return answer, verdicts
            limit *= _GROWTH

    def _nearest(self, types: list[int] | None, near: bool, limit: int) -> tuple[list[int], Verdicts]:
        """Of the rooms that match or, if `near`, that fall least short. No index of vectors can lose any of them."""
        filters, requirements = Filters(types, self._reference), self._target.requirements
        met = list(map(filters.meets, requirements))
        terms = f"r.room, {leanings(self._target, self._vocabulary, filters)}"
        most, vector = filters.value(limit, "bigint"), filters.value(self._vector, "halfvec")
        if near and met:
            loosely = [filters.meets(each.fallback) if each.fallback else "false" for each in requirements]
            short = " + ".join(f"(NOT {a})::int + (NOT ({a} OR {b}))::int" for a, b in zip(met, loosely, strict=True))
            judged = filters.select(f"{terms}, {short} AS short, ARRAY[{', '.join(met)}] AS met")
            closest = f"SELECT room, scale, bonus, short FROM judged ORDER BY short FETCH FIRST ({most}) ROWS WITH TIES"
            verdicts = "SELECT jsonb_build_array(count(*), met) FROM judged GROUP BY met"
        else:
            judged, closest = filters.select(terms, met), "SELECT *, 0 AS short FROM judged"
            verdicts = "SELECT jsonb_build_array(count(*), '[]'::jsonb) FROM judged HAVING count(*) > 0"
        query = f"""
            WITH judged AS MATERIALIZED ({judged}), closest AS MATERIALIZED ({closest}), distances AS MATERIALIZED (
                SELECT room, vector <#> {vector} AS distance FROM cr_refiner.vectors
                WHERE room = ANY(ARRAY(SELECT room FROM closest)))
            SELECT ARRAY(
                SELECT room FROM closest JOIN distances USING (room)
                ORDER BY short, distance * scale - bonus, room LIMIT {most}
            ), ARRAY({verdicts})"""
        ((numbers, counted),) = self._connection.execute(query, filters.values)
        return numbers, counted

    def _blockers(self, verdicts: Verdicts, room_type: str | None) -> tuple[Blocker, ...]:
        counts, patterns = zip(*verdicts, strict=True)
        met = [np.repeat(column, counts) for column in zip(*patterns, strict=True)]
        return blocking.blockers(self._target, met, f"{sum(counts):,} {plural(room_type or 'room')} searched")

    def _witnesses(self) -> list[int]:
        """Rooms that show what the library holds. Without them, a shortlist with no piano would deny any."""
        target, tree = self._target, self._vocabulary.kinds
        removed = (each.subject.kind for each in target.edit.operations if isinstance(each, Remove))
        kinds = {each.kind for each in target.requirements} | {kind and canonical(tree, kind) for kind in removed}
        tags = {f"kind:{kind}" for kind in kinds if kind}
        tags |= {each.selector.anchor for each in target.requirements if each.selector and each.selector.anchor}
        query = """
            SELECT (SELECT witness FROM cr_refiner.products WHERE tags && ARRAY[tag] LIMIT 1)
            FROM unnest(%s::bigint[]) tag
            UNION (SELECT room FROM cr_refiner.rooms WHERE type = (SELECT type FROM cr_refiner.types WHERE name = %s)
                LIMIT 2)"""
        values = (list(map(key_of, tags)), (target.room_type or "").encode(errors="replace"))
        return [room for (room,) in self._connection.execute(query, values) if room is not None]

    def _fetch(self, numbers: Iterable[int]) -> None:
        self._rooms |= rooms_numbered(self._connection, list({*numbers} - self._rooms.keys()))

    def _searcher(self) -> tuple[Searcher, dict[int | None, int]]:
        """Over every room read so far, with the row of each number. Ties go by id, as in any library."""
        numbers = sorted(self._rooms, key=lambda number: self._rooms[number].id)
        rooms = [self._rooms[number] for number in numbers]
        columns = RoomColumns.of(rooms, self._vocabulary)
        searcher = Searcher(columns, ranks_in_order(len(rooms)), rooms.__getitem__, lambda row: rooms[row].id)
        return searcher, {number: row for row, number in enumerate(numbers)}


def number_of(connection: Connection, room_id: str) -> int | None:
    query = "SELECT room FROM cr_refiner.contents WHERE id_key = %s AND id = %s"
    found = connection.execute(query, (key_of(room_id), room_id.encode(errors="surrogatepass"))).fetchone()
    return found[0] if found else None


def rooms_numbered(connection: Connection, numbers: Sequence[int]) -> dict[int, Room]:
    query = "SELECT room, line FROM cr_refiner.contents WHERE room = ANY(%s::integer[])"
    return {number: Room.from_json(line) for number, line in connection.execute(query, (numbers,), binary=True)}


def type_numbers(connection: Connection, vocabulary: Vocabulary, room_type: str, or_untyped: bool) -> list[int]:
    """Of a type and those below it."""
    tree = vocabulary.room_types
    names = {room_type, *(name for name in tree if tree.is_a(name, room_type)), *[""] * or_untyped}
    query = "SELECT type FROM cr_refiner.types WHERE name = ANY(%s)"
    return [number for (number,) in connection.execute(query, ([name.encode(errors="replace") for name in names],))]
