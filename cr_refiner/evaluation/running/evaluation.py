"""What one method made of a benchmark's queries, and the figures that follow."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from cr_refiner.errors import InputError
from cr_refiner.evaluation import metrics
from cr_refiner.evaluation.intervals import Estimate, interval, mean_interval, paired_difference
from cr_refiner.evaluation.queries import AXES, Axis, Query, Split
from cr_refiner.evaluation.trec import write_run

Pool = Literal["hard", "corpus"]
METRICS = ("R@1", "R@5", "R@10", "mAP@10")
ABSTENTION = "abstention F1"


class Outcome(NamedTuple):
    ranking: Sequence[str]
    ranks: metrics.Ranks
    positives: int
    """How many the pool held."""
    top_score: float
    """Minus infinity where the method offered no answer."""

    @staticmethod
    def of_ranking(query: Query, pool: Pool, rooms: Sequence[str], scores: ArrayLike, top_score: float) -> "Outcome":
        """Keeps the method's order, except that among neighbours with equal scores the positives go last."""
        wanted = set(query.positives)
        if pool == "hard":
            wanted &= set(query.hard_subset)
        values = np.asarray(scores, dtype=np.float64)
        tie_group = np.cumsum(~np.isclose(values, np.roll(values, 1), rtol=0, atol=1e-13))
        ranking = [rooms[i] for i in metrics.best_first([room in wanted for room in rooms], -tie_group)]
        return Outcome(ranking, metrics.ranks_in(ranking, wanted), len(wanted), top_score)

    def value(self, metric: str) -> float:
        name, _, depth = metric.partition("@")
        if name not in ("R", "mAP") or not depth.isdecimal() or not int(depth):
            raise InputError(f'"{metric}" is no metric; write R@k or mAP@k, such as R@1 or mAP@10')
        if name == "R":
            return metrics.recall_at(self.ranks, int(depth))
        return metrics.average_precision_at(self.ranks, self.positives, int(depth))


@dataclass(frozen=True, repr=False)
class Evaluation:
    """Figures are over the queries of `split`. Those of the validation split set the abstention threshold."""

    name: str
    queries: Sequence[Query]
    outcomes: Mapping[str, Outcome]
    split: Split = "test"

    def __repr__(self) -> str:
        return f"{self.name}: " + ", ".join(f"{name} {figure:.3f}" for name, figure in self.metrics().items())

    def where(self, keep: Callable[[Query], bool]) -> "Evaluation":
        return replace(self, queries=[query for query in self.queries if keep(query)])

    def on_axis(self, axis: Axis) -> "Evaluation":
        return self.where(lambda query: query.axis == axis)

    def values(self, metric: str) -> list[float]:
        """One for each query that has a positive."""
        return [self.outcomes[query.id].value(metric) for query in self._of(self.split) if query.positives]

    def estimate(self, metric: str) -> Estimate | None:
        """None where there are no queries to measure it on."""
        if metric != ABSTENTION:
            return mean_interval(values) if (values := self.values(metric)) else None
        return interval(metrics.f1, *calls) if (calls := self._abstentions()) else None

    def metrics(self) -> dict[str, Estimate]:
        return {name: figure for name in (*METRICS, ABSTENTION) if (figure := self.estimate(name))}

    def by_axis(self, metric: str = "R@1") -> dict[Axis, Estimate]:
        return {axis: figure for axis in AXES if (figure := self.on_axis(axis).estimate(metric))}

    def minus(self, baseline: "Evaluation", metric: str = "R@1") -> Estimate | None:
        """The difference, with an interval that is paired by query."""
        if self._of(self.split) != baseline._of(baseline.split):
            raise InputError(f"{self.name} and {baseline.name} answered different queries, so they cannot be paired")
        if metric != ABSTENTION:
            return paired_difference(values, baseline.values(metric)) if (values := self.values(metric)) else None
        if not ((ours := self._abstentions()) and (theirs := baseline._abstentions())):
            return None
        return interval(_f1_gain, ours[0], *theirs)

    def threshold(self) -> float | None:
        """The top score below which it abstains; None without a zero-target query in the validation split."""
        queries = self._of("validation")
        zero_target = [not query.positives for query in queries]
        return metrics.abstention_threshold(self._top_scores(queries), zero_target) if any(zero_target) else None

    def to_dict(self) -> dict[str, Any]:
        threshold = self.threshold()
        return {
            "name": self.name,
            "split": self.split,
            "metrics": msgspec.to_builtins(self.metrics()),
            "by_axis": {metric: msgspec.to_builtins(self.by_axis(metric)) for metric in METRICS},
            "abstention_threshold": threshold if threshold is not None and math.isfinite(threshold) else None,
        }

    def write_trec(self, file: str | Path, name: str | None = None) -> None:
        rankings = {query.id: self.outcomes[query.id].ranking for query in self._of(self.split)}
        write_run(rankings, name or self.name, Path(file))

    def _of(self, split: Split) -> list[Query]:
        return [query for query in self.queries if query.split == split]

    def _top_scores(self, queries: Sequence[Query]) -> list[float]:
        return [self.outcomes[query.id].top_score for query in queries]

    def _abstentions(self) -> tuple[ArrayLike, ArrayLike] | None:
        """Whether it abstained on each query, and whether it should have."""
        queries, threshold = self._of(self.split), self.threshold()
        zero_target = [not query.positives for query in queries]
        if threshold is None or not any(zero_target):
            return None
        return metrics.abstains(self._top_scores(queries), threshold), zero_target


def _f1_gain(ours: ArrayLike, theirs: ArrayLike, zero_target: ArrayLike, axis: int) -> ArrayLike:
    return metrics.f1(ours, zero_target, axis) - metrics.f1(theirs, zero_target, axis)
