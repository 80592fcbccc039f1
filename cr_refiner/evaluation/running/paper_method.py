"""The paper's reranker on a benchmark, in any of its variants."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from cr_refiner.chains.verifier import Verifier
from cr_refiner.evaluation.asking import ask_many
from cr_refiner.evaluation.metrics import best_first
from cr_refiner.evaluation.running.baselines import BaseScores
from cr_refiner.evaluation.running.cases import Case, Cases, Rows, Scores
from cr_refiner.evaluation.running.evaluation import Evaluation, Outcome
from cr_refiner.scoring.paper.columns import PaperColumns
from cr_refiner.scoring.paper.entity import QueryEntity
from cr_refiner.scoring.paper.score import score_rooms
from cr_refiner.scoring.paper.settings import VERIFIED, PaperSettings


class PaperMethod:
    """Its scores tie often. As in the preset, the base retriever's order breaks those ties."""

    def __init__(self, cases: Cases, entities: Sequence[QueryEntity]) -> None:
        self.cases, self._entities = cases, entities
        self._columns = PaperColumns.of(cases.rooms, cases.library.vocabulary)

    def on_hard_subsets(
        self,
        name: str,
        settings: PaperSettings,
        base: BaseScores,
        verifier: Verifier | None = None,
        only: Sequence[Case] | None = None,
    ) -> Evaluation:
        cases = list(self.cases) if only is None else only
        scores = {case.number: self._scores(case, self._subsets[case.number], settings) for case in cases}
        if verifier and settings.verifier_weight:
            best = [_top_three(case, scores[case.number], base.of(case)) for case in cases]
            for case, top, confidences in zip(cases, best, self._verify(cases, best, verifier), strict=True):
                scores[case.number][top] += settings.verifier_weight * confidences

        def answer(case: Case) -> Outcome:
            return self.cases.outcome(case, "hard", case.subset, scores[case.number], base.of(case))

        return self.cases.evaluate(name, answer, cases)

    def on_nearest(
        self, name: str, settings: PaperSettings, nearest: Sequence[tuple[Rows, Scores]], pools: Sequence[int]
    ) -> dict[int, Evaluation]:
        """Reranks a base retriever's best K of the whole library, for each K of `pools`."""
        cases = [case for case in self.cases if case.query.split == "test" and case.query.positives]
        scores = {c.number: self._scores(c, self._columns.take(nearest[c.number][0]), settings) for c in cases}

        def within(k: int) -> Evaluation:
            def answer(case: Case) -> Outcome:
                rows, base = nearest[case.number]
                return self.cases.outcome(case, "corpus", rows[:k], scores[case.number][:k], base[:k])

            return self.cases.evaluate(f"{name}, K={k}", answer, cases)

        return {k: within(k) for k in pools}

    @cached_property
    def _subsets(self) -> list[PaperColumns]:
        return [self._columns.take(case.subset) for case in self.cases]

    def _scores(self, case: Case, pool: PaperColumns, settings: PaperSettings) -> Scores:
        """Minus Eq. 3, before the verifier."""
        if settings.router == "oracle":
            settings = settings.model_copy(update={"true_axis": case.query.axis})
        return -score_rooms(self._entities[case.number], case.query.text, pool, settings).total

    def _verify(self, cases: Sequence[Case], best: Sequence[Rows], verifier: Verifier) -> list[Scores]:
        rooms, vocabulary = self.cases.rooms, self.cases.library.vocabulary
        questions = [
            verifier.question(case.query.text, case.reference, rooms[row], vocabulary)
            for case, top in zip(cases, best, strict=True)
            for row in case.subset[top].tolist()
        ]
        verdicts = iter(ask_many(verifier.caller, questions, "Verifying", self.cases.on_progress))
        threes = [[next(verdicts) for _ in top] for top in best]
        # A room with no verdict would lose unfairly, so one failed call leaves its whole query unverified.
        return [np.array([each.confidence if each and all(three) else 0.0 for each in three]) for three in threes]


def _top_three(case: Case, scores: Scores, base: Scores) -> Rows:
    return best_first(np.isin(case.subset, case.positives), scores, base)[:VERIFIED]
