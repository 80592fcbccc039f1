"""Phase 7: train, validation and test, each with its share of every kind of query."""

import random
from collections.abc import Sequence

from msgspec.structs import replace

from cr_refiner.evaluation.queries import SPLITS, Query, Split

SHARES: dict[Split, float] = {"train": 0.578, "validation": 0.095, "test": 0.327}
"""The paper's 2,868, 473 and 1,622."""


def stratified(queries: Sequence[Query], seed: int) -> list[Query]:
    """Lines the queries up by stratum, and deals each to the split that is furthest behind its share."""
    shuffled = random.Random(f"{seed} splits").sample(list(queries), len(queries))
    dealt, split_of = dict.fromkeys(SPLITS, 0), {}
    for n, query in enumerate(sorted(shuffled, key=_stratum), start=1):
        split_of[query.id] = split = max(SPLITS, key=lambda each: SHARES[each] * n - dealt[each])
        dealt[split] += 1
    return [replace(query, split=split_of[query.id]) for query in queries]


def _stratum(query: Query) -> tuple[bool, str, str, str]:
    return bool(query.positives), query.axis, query.operator.frame or "", query.room_type or ""
