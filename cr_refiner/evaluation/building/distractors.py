"""Each query's hard subset: the rooms whose captions are nearest the reference's, and some of its positives."""

import random
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cr_refiner.edits.operations import Edit
from cr_refiner.evaluation.queries import Query
from cr_refiner.library.library import RoomLibrary

DISTRACTORS = 20
MOST_POSITIVES = 20
"""In a hard subset. With no cap, a random order would score better the larger the library."""
_AT_ONCE = 64


def with_hard_subsets(
    queries: Sequence[Query], library: RoomLibrary, vectors: NDArray[np.float32], seed: int
) -> list[Query]:
    """`vectors` are the unit vectors of the captions, by row."""
    ids, kept = list(library), []
    for start in range(0, len(queries), _AT_ONCE):
        some = queries[start : start + _AT_ONCE]
        cosines = vectors[[library.row_of(query.room) for query in some]] @ vectors.T
        for query, nearness in zip(some, cosines, strict=True):
            family, positives = library.matching(Edit(), query.room), set(query.positives)
            nearest = _nearest(family, nearness[family], DISTRACTORS + len(positives))
            distractors = [ids[row] for row in nearest if ids[row] not in positives][:DISTRACTORS]
            rng = random.Random(f"{seed} subset {query.id}")
            subset = distractors + rng.sample(query.positives, min(MOST_POSITIVES, len(positives)))
            if len(distractors) == DISTRACTORS:
                kept.append(replace(query, hard_subset=tuple(rng.sample(subset, len(subset)))))
    return kept


def _nearest(rows: NDArray[np.intp], nearness: NDArray[np.float32], count: int) -> list[int]:
    if len(rows) > count:
        near = nearness >= np.partition(nearness, -count)[-count]
        rows, nearness = rows[near], nearness[near]
    ordered: list[int] = rows[np.argsort(-nearness, kind="stable")].tolist()
    return ordered
