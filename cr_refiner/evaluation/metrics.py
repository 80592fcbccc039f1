"""Retrieval and abstention metrics.

A ranking is reduced to the ranks of its positives: ascending, counted from 1, and without any it never returned.
"""

from collections.abc import Collection, Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cr_refiner.errors import InputError

Ranks = NDArray[np.intp]
_DECIMALS = 12


def positive_ranks(is_positive: ArrayLike, *scores: ArrayLike) -> Ranks:
    """Where the positives stand when higher scores come first.

    Each further array of scores breaks the ties of those before it, and a tie that is left goes against the positive.
    """
    positive = np.asarray(is_positive, dtype=bool)
    return np.flatnonzero(positive[best_first(positive, *scores)]) + 1


def best_first(is_positive: ArrayLike, *scores: ArrayLike) -> NDArray[np.intp]:
    """The order behind `positive_ranks`, as indices."""
    # Rounded, so that the order in which a sum was taken cannot break a tie.
    keys = [np.round(np.asarray(each, dtype=np.float64), _DECIMALS) for each in reversed(scores)]
    if any(np.isnan(key).any() for key in keys):
        raise InputError("a score is NaN, so the rooms cannot be ranked")
    return np.lexsort((np.asarray(is_positive, dtype=bool), *(-key for key in keys)))


def ranks_in(ranking: Sequence[Hashable], positives: Collection[Hashable]) -> Ranks:
    """Where the positives stand in a list. A repeated entry takes up its place, and counts only the first time."""
    wanted, first = set(positives), dict[Hashable, int]()
    for rank, each in enumerate(ranking, start=1):
        if each in wanted:
            first.setdefault(each, rank)
    return np.array(list(first.values()), dtype=np.intp)


def recall_at(ranks: Ranks, k: int) -> float:
    """R@k as composed retrieval uses it: 1 when any positive is in the top k. TREC calls this Success@k."""
    return float(len(ranks) > 0 and ranks[0] <= k)


def average_precision_at(ranks: Ranks, positives: int, k: int = 10) -> float:
    """CIRCO's AP@k. It divides by min(k, positives), where TREC divides by all the positives."""
    if positives < 1:
        raise InputError("average precision needs a query with at least one positive")
    return sum(found / rank for found, rank in enumerate(ranks[:k].tolist(), start=1) if rank <= k) / min(k, positives)


def f1(predicted: ArrayLike, actual: ArrayLike, axis: int = -1) -> NDArray[np.float64]:
    """F1 of yes-or-no predictions along `axis`; 0 where nothing is predicted and nothing is so."""
    said, true = np.asarray(predicted, dtype=bool), np.asarray(actual, dtype=bool)
    return np.asarray(2 * (said & true).sum(axis) / np.maximum(said.sum(axis) + true.sum(axis), 1))


def abstains(top_scores: ArrayLike, threshold: float) -> NDArray[np.bool_]:
    """Which queries a method leaves unanswered. Its top score is minus infinity where it returned nothing."""
    scores = np.asarray(top_scores, dtype=np.float64)
    return np.asarray((scores < threshold) | np.isneginf(scores))


def abstention_threshold(top_scores: ArrayLike, zero_target: ArrayLike) -> float:
    """The threshold with the best abstention F1 on these queries; the lowest such, halfway between two scores."""
    scores, zero = np.asarray(top_scores, dtype=np.float64), np.asarray(zero_target, dtype=bool)
    levels = np.unique(scores[np.isfinite(scores)])
    thresholds = np.concatenate([[-np.inf], (levels[1:] + levels[:-1]) / 2, [np.inf]])
    order = np.argsort(scores)
    silent = np.maximum(np.searchsorted(scores[order], thresholds), np.isneginf(scores).sum())
    rightly_silent = np.concatenate([[0], np.cumsum(zero[order])])[silent]
    return float(thresholds[np.argmax(2 * rightly_silent / np.maximum(silent + zero.sum(), 1))])
