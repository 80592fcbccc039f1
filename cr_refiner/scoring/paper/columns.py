"""Candidates as flat arrays. Made once, they serve every query and every variant."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_NOWHERE = (np.nan, np.nan, np.nan)


@dataclass(frozen=True)
class Labels:
    """One field of every object, as codes into its distinct labels."""

    distinct: Sequence[str | None]
    codes: Indices

    @staticmethod
    def of(labels: list[str | None] | list[str]) -> "Labels":
        numbers = {label: code for code, label in enumerate(dict.fromkeys(labels))}
        return Labels(list(numbers), np.fromiter(map(numbers.__getitem__, labels), np.intp, len(labels)))

    def where(self, test: Callable[[str], object]) -> Mask:
        """Which objects have a label that passes `test`, which is run once for each distinct label."""
        return np.array([bool(label and test(label)) for label in self.distinct], dtype=bool)[self.codes]

    def take(self, objects: Indices) -> "Labels":
        return Labels(self.distinct, self.codes[objects])


@dataclass(frozen=True)
class PaperColumns:
    """The objects of many rooms, end to end. Only labels count: the paper reads no descriptions."""

    counts: Indices
    categories: Labels
    styles: Labels
    materials: Labels
    positions: Floats
    """NaN where there is none."""
    footprints: Floats
    """Width times depth; 0 where that is not known."""
    vocabulary: Vocabulary

    @staticmethod
    def of(rooms: Iterable[Room], vocabulary: Vocabulary | None = None) -> "PaperColumns":
        groups = [room.objects for room in rooms]
        things = list(chain.from_iterable(groups))
        coordinates = chain.from_iterable([thing.position or _NOWHERE for thing in things])
        return PaperColumns(
            counts=np.fromiter(map(len, groups), np.intp, len(groups)),
            categories=Labels.of([thing.category for thing in things]),
            styles=Labels.of([thing.style for thing in things]),
            materials=Labels.of([thing.material for thing in things]),
            positions=np.fromiter(coordinates, np.float64, 3 * len(things)).reshape(-1, 3),
            footprints=np.array([thing.size[0] * thing.size[2] if thing.size else 0.0 for thing in things]),
            vocabulary=vocabulary or default_vocabulary(),
        )

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: ArrayLike) -> "PaperColumns":
        """The rooms at `rows`, in that order."""
        rows = np.asarray(rows, dtype=np.intp)
        counts = self.counts[rows]
        objects = np.arange(counts.sum()) + np.repeat(self.starts[rows] - (counts.cumsum() - counts), counts)
        labels = (each.take(objects) for each in (self.categories, self.styles, self.materials))
        categories, styles, materials = labels
        return PaperColumns(
            counts, categories, styles, materials, self.positions[objects], self.footprints[objects], self.vocabulary
        )

    @cached_property
    def starts(self) -> Indices:
        return self.counts.cumsum() - self.counts

    @cached_property
    def room_of(self) -> Indices:
        return np.repeat(np.arange(len(self)), self.counts)

    def sum_per_room(self, values: Floats | Mask) -> Floats:
        return np.bincount(self.room_of, values, len(self)).astype(np.float64, copy=False)

    def any_per_room(self, mask: Mask) -> Mask:
        found = np.zeros(len(self), dtype=bool)
        found[self.room_of[mask]] = True
        return found

    def min_per_room(self, values: Floats) -> Floats:
        least = np.full(len(self), np.inf)
        np.minimum.at(least, self.room_of, values)
        return least

    def first_per_room(self, mask: Mask) -> Indices:
        """Each room's first object in `mask`, or -1."""
        objects = np.flatnonzero(mask)
        rooms, at = np.unique(self.room_of[objects], return_index=True)
        first = np.full(len(self), -1, dtype=np.intp)
        first[rooms] = objects[at]
        return first
