"""The queries of a run, with what every method needs of them worked out once."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cr_refiner.errors import InputError
from cr_refiner.evaluation.asking import Progress, tracked
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.metrics import best_first
from cr_refiner.evaluation.queries import Frame, Query, Split
from cr_refiner.evaluation.running.evaluation import Evaluation, Outcome, Pool
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room

Rows = NDArray[np.intp]
Scores = NDArray[np.floating]
_VALIDATION: Split = "validation"
_KEPT = 10
"""How much of a ranking is kept for its TREC run: there are some forty methods."""


class Case(NamedTuple):
    number: int
    query: Query
    reference: Room
    subset: Rows
    positives: Rows


class Cases(Sequence[Case]):
    def __init__(self, library: RoomLibrary, queries: Sequence[Query], on_progress: Progress) -> None:
        self.library, self.queries, self.on_progress = library, queries, on_progress
        self.ids = np.array(list(library), dtype=object)
        row_of = {room: row for row, room in enumerate(self.ids.tolist())}

        def rows(rooms: Sequence[str]) -> Rows:
            return np.fromiter(map(row_of.__getitem__, rooms), np.intp, len(rooms))

        self._cases = [
            Case(n, query, library[query.room], rows(query.hard_subset), rows(query.positives))
            for n, query in enumerate(queries)
        ]

    def __getitem__(self, n: int) -> Case:  # type: ignore[override]
        return self._cases[n]

    def __len__(self) -> int:
        return len(self._cases)

    @cached_property
    def rooms(self) -> list[Room]:
        return list(self.library.rooms())

    @property
    def asked(self) -> list[tuple[str, Room]]:
        return [(case.query.text, case.reference) for case in self._cases]

    def evaluate(self, name: str, answer: Callable[[Case], Outcome], only: Sequence[Case] | None = None) -> Evaluation:
        cases = self._cases if only is None else only
        outcomes = tracked(map(answer, cases), name, len(cases), self.on_progress)
        queries = [case.query for case in cases]
        return Evaluation(name, queries, {query.id: each for query, each in zip(queries, outcomes, strict=True)})

    def outcome(self, case: Case, pool: Pool, rows: Rows, *scores: Scores) -> Outcome:
        """Of the rooms at `rows`, ranked by the first scores, with ties broken by the rest."""
        positive = np.isin(rows, case.positives, kind="table")
        order = best_first(positive, *scores)
        positives = int(positive.sum()) if pool == "hard" else len(case.positives)
        ranking = self.ids[rows[order[:_KEPT]]].tolist()
        return Outcome(ranking, np.flatnonzero(positive[order]) + 1, positives, float(scores[0][order[0]]))


def chosen(benchmark: Benchmark, split: Split, frame: Frame | None, limit: int | None) -> list[Query]:
    """The queries of `split`, and of validation for the thresholds: a seeded sample of `limit` of each, or all."""
    if limit is not None and limit < 1:
        raise InputError(f"the limit is how many queries to take from each split, from 1; not {limit}")
    queries, rng = [], random.Random(benchmark.manifest.settings.seed)
    for each in sorted({_VALIDATION, split}):
        found = benchmark.select(each, frame=frame)
        queries += found if limit is None else rng.sample(found, min(limit, len(found)))
    return queries
