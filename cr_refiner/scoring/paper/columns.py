"""Candidates as flat arrays. Made once, they serve every query and every variant."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, count

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cr_refiner.rooms.room import Room, RoomObject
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
        numbers: defaultdict[str | None, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, labels), np.intp, len(labels))
        return Labels(list(numbers), codes)

    def where(self, test: Callable[[str], object]) -> Mask:
        """Which objects have a label that passes `test`, which is run once for each distinct label."""
        return np.array([bool(label and test(label)) for label in self.distinct], dtype=bool)[self.codes]

    def take(self, objects: Indices) -> "Labels":
        return Labels(self.distinct, self.codes[objects])


@dataclass(frozen=True, eq=False)
class PaperColumns:
    """The objects of many rooms, end to end. A column is made when a query first needs it; most need two."""

    counts: Indices
    vocabulary: Vocabulary
    things: Sequence[RoomObject] = ()
    whole: "PaperColumns | None" = None
    """In place of `things`: the columns that these were taken from, at the objects `taken`."""
    taken: Indices = field(default_factory=lambda: np.empty(0, np.intp))

    @staticmethod
    def of(rooms: Iterable[Room], vocabulary: Vocabulary | None = None) -> "PaperColumns":
        groups = [room.objects for room in rooms]
        counts = np.fromiter(map(len, groups), np.intp, len(groups))
        return PaperColumns(counts, vocabulary or default_vocabulary(), list(chain.from_iterable(groups)))

    def __len__(self) -> int:
        return len(self.counts)

    def take(self, rows: ArrayLike) -> "PaperColumns":
        """The rooms at `rows`, in that order."""
        rows = np.asarray(rows, dtype=np.intp)
        counts = self.counts[rows]
        objects = np.arange(counts.sum()) + np.repeat(self.starts[rows] - (counts.cumsum() - counts), counts)
        return PaperColumns(counts, self.vocabulary, whole=self, taken=objects)

    @cached_property
    def categories(self) -> Labels:
        return self.whole.categories.take(self.taken) if self.whole else Labels.of([o.category for o in self.things])

    @cached_property
    def styles(self) -> Labels:
        return self.whole.styles.take(self.taken) if self.whole else Labels.of([o.style for o in self.things])

    @cached_property
    def materials(self) -> Labels:
        return self.whole.materials.take(self.taken) if self.whole else Labels.of([o.material for o in self.things])

    @cached_property
    def positions(self) -> Floats:
        """NaN where there is none."""
        if self.whole:
            return self.whole.positions[self.taken]
        coordinates = chain.from_iterable([thing.position or _NOWHERE for thing in self.things])
        return np.fromiter(coordinates, np.float64, 3 * len(self.things)).reshape(-1, 3)

    @cached_property
    def footprints(self) -> Floats:
        """Width times depth; 0 where that is not known."""
        if self.whole:
            return self.whole.footprints[self.taken]
        return np.array([size[0] * size[2] if (size := thing.size) else 0.0 for thing in self.things])

    @cached_property
    def starts(self) -> Indices:
        starts: Indices = self.counts.cumsum() - self.counts
        return starts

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
