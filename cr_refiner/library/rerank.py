"""Rooms that are in no library, put through the same evaluator and the same resemblance as a search."""

from collections.abc import Sequence

import numpy as np

from cr_refiner.edits.operations import Edit
from cr_refiner.edits.target import apply_edit
from cr_refiner.library import blocking
from cr_refiner.library.answer import Match
from cr_refiner.library.searching import Searcher
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.scoring.columns import RoomColumns, Rows
from cr_refiner.scoring.resemblance import Ranks, Resemblance


def rerank(
    rooms: Sequence[Room],
    edit: Edit,
    reference: Room | None,
    vocabulary: Vocabulary | None = None,
    *,
    top_n: int | None = None,
    near_misses: bool = False,
) -> list[tuple[int, Match, bool]]:
    """Each room's index in `rooms`, its reasons, and whether it is a match: matches best first, then near misses.

    Copies are not folded, and ties keep the order given. The reference is no match, but may be a near miss.
    """
    columns, ranks = RoomColumns.of(rooms, vocabulary), ranks_in_order(len(rooms))
    searcher = Searcher(columns, ranks, rooms.__getitem__, lambda row: rooms[row].id)
    target = apply_edit(edit, reference, columns.vocabulary)
    target = searcher.without_unknowable_removals(target, trusted=columns.vocabulary.kinds)
    rows = np.arange(len(rooms))
    is_reference = np.array([reference is not None and room.id == reference.id for room in rooms], np.bool_)
    room_type = searcher.type_searched(target, int(is_reference.argmax()) if is_reference.any() else None)
    short = blocking.shortfalls(target, columns, rows, blocking.meeting_each(target, columns, rows)) + 2
    short[searcher.rows_of_type(room_type, target.room_type_operation is None)] -= 2
    short += is_reference
    short += bool(target.edit.unsupported or (edit.questions and not edit.operations))

    resemblance, wanted = Resemblance(target, columns), len(rooms) if top_n is None else top_n
    chosen: Rows = rows[:0]
    for tier in np.unique(short) if near_misses else (0,):
        if (room_left := wanted - len(chosen)) > 0:
            best = resemblance.best(rows[short == tier], room_left, ranks, copies_apart=True)
            chosen = np.concatenate((chosen, best[:room_left]))
    matches = searcher.explain(target, resemblance, chosen, room_type)
    return [(row, match, not short[row]) for row, match in zip(chosen.tolist(), matches, strict=True)]


def compare(candidate: Room, edit: Edit, reference: Room | None, vocabulary: Vocabulary | None = None) -> Match:
    """One room's checks, pairs and score, whether or not it matches."""
    return rerank([candidate], edit, reference, vocabulary, near_misses=True)[0][1]


def ranks_in_order(count: int) -> Ranks:
    ranks = np.arange(count, dtype=np.int32)
    ranks.flags.writeable = False  # As a library's are, so that one compiled kernel serves both.
    return ranks
