"""The paper's scene-graph baseline: a Weisfeiler-Lehman subtree kernel, as hashed vectors."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from xxhash import xxh3_64_hexdigest

from cr_refiner.retrievers.dense import Query, VectorRetriever
from cr_refiner.retrievers.embeddings import hashed
from cr_refiner.retrievers.vector_cache import Vectors
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

DIMENSIONS = 1_000
ROUNDS = 2
REACH = 2.0
"""Objects whose centres are within this many metres, seen from above, are neighbours."""
_VERSION = 1
_ROUNDING = 1e-6


class WLRetriever(VectorRetriever):
    """Searches with the edited room's scene graph."""

    def _embed_rooms(self) -> Vectors:
        return self._computed_rooms(f"wl {_VERSION}", DIMENSIONS, self._of_rooms)

    def _embed_queries(self, queries: Sequence[Query]) -> Vectors:
        return self._of_rooms([query.target.room for query in queries])

    def _of_rooms(self, rooms: list[Room]) -> Vectors:
        return np.array([hashed(subtree_counts(room, self.library.vocabulary), DIMENSIONS) for room in rooms])


def subtree_counts(room: Room, vocabulary: Vocabulary | None = None) -> Counter[str]:
    """How often each label arises. A node starts as its kind, and takes in its neighbours' labels and sides each round.

    Style and material are counted beside the kind and not passed on, or no two rooms would share a later label.
    """
    traits = list(map(trait_reader(vocabulary or default_vocabulary()), room.objects))
    labels = [each.kind for each in traits]
    counts = Counter(labels)
    counts.update(f"{each.kind}|{look}" for each in traits for look in (each.style, each.material) if look)
    edges = [
        [(side, j) for j, other in enumerate(room.objects) if j != i and (side := _side(other, thing))]
        for i, thing in enumerate(room.objects)
    ]
    for _ in range(ROUNDS):
        subtrees = (
            (label, sorted((side, labels[j]) for side, j in its)) for label, its in zip(labels, edges, strict=True)
        )
        labels = [xxh3_64_hexdigest(ascii(subtree).encode()) for subtree in subtrees]
        counts.update(labels)
    return counts


def _side(thing: RoomObject, anchor: RoomObject) -> str | None:
    """The margins keep a room that is laid out on a grid from changing when it is turned."""
    if thing.position is None or anchor.position is None:
        return None
    dx, dz = thing.position[0] - anchor.position[0], thing.position[2] - anchor.position[2]
    if math.hypot(dx, dz) > REACH + _ROUNDING:
        return None
    right, front = (dx * x + dz * z for x, z in axes(anchor))
    if abs(right) > abs(front) + _ROUNDING:
        return "right" if right > 0 else "left"
    return "front" if front > -_ROUNDING else "behind"
