"""The methods that the paper's is compared with: base retrievers, a random order, and our default."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from langchain_core.embeddings import Embeddings
from numpy.typing import NDArray

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.rewriter import Rewriter
from cr_refiner.edits.operations import Edit
from cr_refiner.evaluation.asking import ask_many
from cr_refiner.evaluation.metrics import best_first
from cr_refiner.evaluation.running.cases import Case, Cases, Rows, Scores
from cr_refiner.evaluation.running.evaluation import Evaluation, Outcome
from cr_refiner.library.rerank import rerank
from cr_refiner.retrievers.scene_graph import WLRetriever
from cr_refiner.retrievers.text import CaptionRetriever, CIReVLRetriever, EditedCaptionRetriever, Pic2WordRetriever
from cr_refiner.rooms.captions import caption

DEEPEST = 1_000
"""How far down a ranking of the whole library is followed."""
NAMES = {
    "random": "Random order", "caption": "Caption", "cirevl": "CIReVL", "pic2word": "Pic2Word",
    "edited-caption": "Edited caption", "wl": "WL kernel", "ours": "Our default",
}  # fmt: skip
_TEXT_RETRIEVERS = {
    "caption": CaptionRetriever,
    "cirevl": CIReVLRetriever,
    "pic2word": Pic2WordRetriever,
    "edited-caption": EditedCaptionRetriever,
}
_OUR_DEPTH = 10
_AT_ONCE = 64
_DECIMALS = 5
"""Rooms with one caption must tie, though a matrix product rounds differently from row to row."""


@dataclass(frozen=True)
class BaseScores:
    """A base retriever, whose score is the inner product of a room's vector and a query's."""

    name: str
    cases: Cases
    rooms: NDArray[np.float32]
    queries: NDArray[np.float32]

    def of(self, case: Case) -> Scores:
        """The scores of its hard subset."""
        scores: Scores = np.round(self.rooms[case.subset] @ self.queries[case.number], _DECIMALS)
        return scores

    def on_hard_subsets(self) -> Evaluation:
        return self.cases.evaluate(self.name, lambda case: self.cases.outcome(case, "hard", case.subset, self.of(case)))

    def nearest(self) -> list[tuple[Rows, Scores]]:
        """For each case, the best other rooms of its family, as our retrievers keep to that, and their scores."""
        return [self._best(case, scores) for case, scores in zip(self.cases, self._scans(), strict=True)]

    def on_corpus(self, nearest: Sequence[tuple[Rows, Scores]]) -> Evaluation:
        return self.cases.evaluate(self.name, lambda case: self.cases.outcome(case, "corpus", *nearest[case.number]))

    def _scans(self) -> Iterator[Scores]:
        for start in range(0, len(self.queries), _AT_ONCE):
            yield from np.round(self.queries[start : start + _AT_ONCE] @ self.rooms.T, _DECIMALS)

    def _best(self, case: Case, scores: Scores) -> tuple[Rows, Scores]:
        rows = self.cases.library.matching(Edit(), case.query.room)
        depth = min(DEEPEST, len(rows))
        rows = rows[scores[rows] >= np.partition(scores[rows], -depth)[-depth]]
        rows = rows[best_first(np.isin(rows, case.positives), scores[rows])[:depth]]
        return rows, scores[rows]


class TextScores:
    """The retrievers of captions, which share their rooms' vectors."""

    def __init__(self, cases: Cases, embeddings: Embeddings) -> None:
        self._cases = cases
        self._options: dict[str, Any] = {
            "library": cases.library,
            "embeddings": embeddings,
            "keep_queries": True,
            "on_progress": partial(cases.on_progress, "Embedding"),
        }
        self._rooms = CaptionRetriever(**self._options).room_vectors()

    def of(self, key: str, **options: Any) -> BaseScores:
        queries = _TEXT_RETRIEVERS[key](**self._options, **options).query_vectors(self._cases.asked)
        return BaseScores(NAMES[key], self._cases, self._rooms, queries)

    def of_cirevl(self, caller: ModelCaller, prompts: str | Path | None) -> BaseScores:
        # The retriever does without a model that fails, and the row would then bear the model's name unearned.
        rewriter, vocabulary = Rewriter(caller, prompts=prompts), self._cases.library.vocabulary
        questions = [rewriter.question(caption(room, vocabulary), text) for text, room in self._cases.asked]
        ask_many(caller, questions, "Rewriting captions", self._cases.on_progress)
        return self.of("cirevl", llm=caller, prompts=prompts)


def wl_scores(cases: Cases) -> BaseScores:
    retriever = WLRetriever(library=cases.library)
    return BaseScores(NAMES["wl"], cases, retriever.room_vectors(), retriever.query_vectors(cases.asked))


def random_order(cases: Cases) -> Evaluation:
    """What chance alone earns, which is much where a subset holds many positives."""

    def answer(case: Case) -> Outcome:
        rng = random.Random(f"chance {case.query.id}")
        return cases.outcome(case, "hard", case.subset, np.array([rng.random() for _ in case.subset]))

    return cases.evaluate(NAMES["random"], answer)


def ours_on_hard_subsets(cases: Cases, edits: Sequence[Edit]) -> Evaluation:
    """As `CRRefiner` reranks: near misses follow the matches, and with no match it has abstained."""

    def answer(case: Case) -> Outcome:
        rooms, vocabulary = [cases.rooms[row] for row in case.subset.tolist()], cases.library.vocabulary
        ranked = rerank(rooms, edits[case.number], case.reference, vocabulary, top_n=_OUR_DEPTH, near_misses=True)
        scores = [match.score + is_match for _, match, is_match in ranked]
        top_score = next((match.score for _, match, is_match in ranked if is_match), -math.inf)
        return Outcome.of_ranking(case.query, "hard", [match.room_id for _, match, _ in ranked], scores, top_score)

    return cases.evaluate(NAMES["ours"], answer)


def ours_on_corpus(cases: Cases, edits: Sequence[Edit]) -> Evaluation:
    """As `search` answers. Copies that it folded into one result are listed there."""

    def answer(case: Case) -> Outcome:
        found = cases.library.search(edits[case.number], case.query.room, _OUR_DEPTH)
        listed = [(room, m.score) for m in found.matches or found.near_misses for room in (m.room_id, *m.copies)]
        rooms, scores = [room for room, _ in listed], [score for _, score in listed]
        return Outcome.of_ranking(case.query, "corpus", rooms, scores, scores[0] if found.matches else -math.inf)

    return cases.evaluate(NAMES["ours"], answer)
