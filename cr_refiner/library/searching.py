"""Exact search: the rooms that meet an edit's requirements, in order of resemblance to the edited room."""

from collections.abc import Callable, Container, Iterable, Sequence
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from cr_refiner.edits.operations import Edit, Remove
from cr_refiner.edits.requirements import canonical
from cr_refiner.edits.target import Target
from cr_refiner.library import blocking
from cr_refiner.library.answer import Answer, Blocker, Check, Match
from cr_refiner.library.explaining import Explainer
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.words import plural, with_article
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.copies import fold_copies
from cr_refiner.scoring.meeting import rows_meeting_all
from cr_refiner.scoring.resemblance import Ranks, Resemblance
from cr_refiner.scoring.tags import Mask

_MOST_COPIES_LISTED = 20


class Searcher:
    """Searches one set of columns. It holds nothing about a query, so threads share it."""

    def __init__(
        self, columns: RoomColumns, ranks: Ranks, room_at: Callable[[int], Room], id_at: Callable[[int], str]
    ) -> None:
        self.columns, self._ranks, self._room_at, self._id_at = columns, ranks, room_at, id_at
        self.rows_of_type = lru_cache(maxsize=16)(self._rows_of_type)

    def answer(self, target: Target, k: int, reference_row: int | None, among: Rows | None = None) -> Answer:
        target = self.without_unknowable_removals(target)
        edit, notes = target.edit, list(target.notes)
        answer = Answer(edit, target.reference, reading=target.reading)
        if edit.unsupported:
            notes.append(f"Could not use: {'; '.join(edit.unsupported)}.")
        if not edit.operations and (edit.unsupported or edit.questions):
            return replace(answer, notes=tuple(notes))

        room_type = self.type_searched(target, reference_row)
        rows = self._candidates(target, room_type, among)
        resemblance = Resemblance(target, self.columns)
        meeting = _without(rows_meeting_all(target.requirements, self.columns, rows), reference_row)
        if len(meeting):
            best = self._best(target, resemblance, [meeting], k)
            if edit.unsupported:
                return replace(answer, near_misses=best, notes=(*notes, "The near misses meet the rest."))
            return replace(answer, matches=best, notes=tuple(notes), total=len(meeting))

        rows, stops = _without(rows, reference_row), tuple[Blocker, ...]()
        searched = plural(room_type or "room")
        if len(rows):
            met = blocking.meeting_each(target, self.columns, rows)
            stops = blocking.blockers(target, met, f"{len(rows):,} {searched} searched")
            stopping = {stop.requirement for stop in stops if not stop.rooms_meeting}
            for requirement in target.requirements:
                notes += blocking.missing_data(requirement, self.columns) if requirement.text in stopping else ()
        else:
            notes.append(f"There are no other {searched} to search.")
            rows = _without(self._candidates(target, None, among), reference_row)
            met = blocking.meeting_each(target, self.columns, rows)
        short = blocking.shortfalls(target, self.columns, rows, met)
        tiers = (rows.compress(short == each) for each in np.flatnonzero(np.bincount(short)))
        near = self._best(target, resemblance, tiers, k, room_type)
        return replace(answer, near_misses=near, blockers=stops, notes=tuple(dict.fromkeys(notes)))

    def matching(self, target: Target, reference_row: int | None) -> Rows:
        rows = self._candidates(target, self.type_searched(target, reference_row), None)
        return _without(rows_meeting_all(target.requirements, self.columns, rows), reference_row)

    def explain(
        self,
        target: Target,
        resemblance: Resemblance,
        rows: Rows,
        room_type: str | None = None,
        copies: Sequence[tuple[str, ...]] = (),
    ) -> list[Match]:
        """Rooms that are not of `room_type` get a failed check that says so."""
        rooms, plans = list(map(self._room_at, rows.tolist())), resemblance.plans(rows, self._ranks)
        matches = Explainer(target, self.columns).matches(rows, rooms, plans, list(copies) or [()] * len(rows))
        if room_type is None:
            return matches
        named_by = target.room_type_operation
        numbers, suits = self.columns.type_numbers[rows].tolist(), self._suits(room_type, named_by is None)
        for n, number in enumerate(numbers):
            if not suits[number]:
                evidence = self.columns.type_names[number] or "no type recorded"
                check = Check(with_article(room_type), False, evidence, -1 if named_by is None else named_by)
                matches[n] = replace(matches[n], checks=(check, *matches[n].checks))
        return matches

    def type_searched(self, target: Target, reference_row: int | None) -> str | None:
        """A reference whose type is only a name, like "Room 12", has no family to keep to."""
        room_type = target.room_type
        if (
            room_type is None
            or target.room_type_operation is not None
            or room_type in self.columns.vocabulary.room_types
        ):
            return room_type
        return room_type if len(_without(self.rows_of_type(room_type, False), reference_row)) else None

    def _rows_of_type(self, room_type: str | None, or_untyped: bool) -> Rows:
        if room_type is None:
            return np.arange(len(self.columns))
        return np.flatnonzero(self._suits(room_type, or_untyped)[self.columns.type_numbers])

    def _suits(self, room_type: str, or_untyped: bool) -> Mask:
        tree = self.columns.vocabulary.room_types
        return np.array([tree.is_a(name, room_type) if name else or_untyped for name in self.columns.type_names])

    def _candidates(self, target: Target, room_type: str | None, among: Rows | None) -> Rows:
        # A room with no type may well be of the reference's family, but cannot meet a type that was asked for.
        or_untyped = target.room_type_operation is None
        if among is None:
            return self.rows_of_type(room_type, or_untyped)
        return among[self._suits(room_type, or_untyped)[self.columns.type_numbers[among]]] if room_type else among

    def _best(
        self, target: Target, resemblance: Resemblance, tiers: Iterable[Rows], k: int, room_type: str | None = None
    ) -> tuple[Match, ...]:
        rows: list[int] = []
        copies: list[tuple[str, ...]] = []
        for tier in tiers:
            ranked = resemblance.best(tier, k - len(rows), self._ranks)
            for place, folded in fold_copies(self.columns, ranked, min(k - len(rows), len(ranked))):
                rows.append(ranked[place])
                copies.append(tuple(map(self._id_at, folded[:_MOST_COPIES_LISTED])))
            if len(rows) == k:
                break
        return tuple(self.explain(target, resemblance, np.array(rows, np.int64), room_type, copies))

    def without_unknowable_removals(self, target: Target, trusted: Container[str] = ()) -> Target:
        """Every room lacks a dog, and none shows "remove the dog": that is a request that cannot be used.

        Kinds in `trusted` are taken to be recorded wherever they stand, though none of these rooms has one.
        """
        if target.reference is None:
            return target
        vocabulary, unknown = self.columns.vocabulary, []
        for operation in target.edit.operations:
            if isinstance(operation, Remove) and operation.subject.kind:
                tag = f"kind:{(kind := canonical(vocabulary.kinds, operation.subject.kind))}"
                had = any(tag in trait_reader(vocabulary)(thing).tags for thing in target.reference.objects)
                if not had and kind not in trusted and not self.columns.tags.having_any(frozenset({tag})).any():
                    unknown.append(operation.subject.kind)
        if not unknown:
            return target
        unsupported = (*target.edit.unsupported, *(f"remove the {kind}" for kind in unknown))
        notes = (*target.notes, *(f"No room in this library has any {kind} recorded." for kind in unknown))
        edit: Edit = target.edit.model_copy(update={"unsupported": unsupported})
        return replace(target, edit=edit, notes=notes)


def _without(rows: Rows, row: int | None) -> Rows:
    """`rows` are sorted."""
    if row is None or (at := rows.searchsorted(row)) == len(rows) or rows[at] != row:
        return rows
    return np.concatenate((rows[:at], rows[at + 1 :]))
