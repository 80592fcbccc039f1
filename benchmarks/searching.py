"""Exact top-10 search from text, explanations included, through `RoomLibrary.search`."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from msgspec.structs import replace

from benchmarks import corpora, edits
from benchmarks.harness import MILLION, PAPER, SMALL, Row, median_seconds, scan_seconds, seconds
from cr_refiner.library.library import RoomLibrary
from cr_refiner.library.rerank import rerank

SIZES = (SMALL, PAPER, MILLION)
_TARGETS = {PAPER: (0.5, 2.0), MILLION: (0.15, 0.5)}


def run(size: int) -> Iterator[Row]:
    median, p95 = _TARGETS.get(size, (None, None))
    scan = scan_seconds(size)
    for source in corpora.SOURCES:
        library = corpora.library(size, source)
        _timed(library, edits.cases(library, edits.EVERYDAY, 200, seed=1))  # Other references than those timed.
        taken = _timed(library, edits.cases(library, edits.EVERYDAY, 360))
        yield Row(f"search, {source} rooms, median", float(np.median(taken)), "scan", scan, median)
        yield Row(f"search, {source} rooms, p95", float(np.percentile(taken, 95)), "scan", scan, p95)

    library = corpora.library(size)
    for name, case in edits.HARDEST.items():
        taken = _timed(library, edits.cases(library, [case], 21))
        yield Row(f"search, {name}, median", float(np.median(taken)), "scan", scan)
    yield Row("search, a 30-object room, median", float(np.median(_timed(library, _crowded(library)))), "scan", scan)
    _check_exact(library)
    if size == MILLION:
        small = corpora.library(PAPER).path
        opening = [median_seconds(partial(RoomLibrary.open, path), 99) for path in (library.path, small)]
        yield Row("opening the library", opening[0], f"opening {PAPER:,} rooms", opening[1], 2)


def _timed(library: RoomLibrary, cases: list) -> np.ndarray:
    return seconds(partial(library.search, text, room, 10) for text, room in cases)


def _crowded(library: RoomLibrary) -> list:
    rows = np.argsort(-np.diff(library.columns.starts[: SMALL + 1]), kind="stable")[:9]
    rooms = (library.room_at(row) for row in rows.tolist())
    return [("add a plant", replace(room, objects=(room.objects * 3)[:30])) for room in rooms]


def _check_exact(library: RoomLibrary) -> None:
    """Speed counts only if the answers are those of solving every room that meets the edit, with no bound."""
    for text, room_id in edits.cases(library, edits.EVERYDAY[::3], 6, seed=2):
        answer, scores = library.search(text, room_id, 10), []
        rows = library.matching(answer.edit, room_id).tolist()
        for first in range(0, len(rows), 2_000):
            rooms = [library.room_at(row) for row in rows[first : first + 2_000]]
            scores += [(-match.score, match.room_id) for _, match, _ in rerank(rooms, answer.edit, answer.reference)]
        copies = {copy for match in answer.matches for copy in match.copies}
        expected = [pair for pair in sorted(scores)[:300] if pair[1] not in copies][:10]
        if [(-match.score, match.room_id) for match in answer.matches] != expected:
            raise AssertionError(f"search differs from brute force: {text!r} on {room_id}")
