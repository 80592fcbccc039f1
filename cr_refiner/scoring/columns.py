"""Many rooms as flat arrays. A *product* is a distinct set of labels, which many objects may share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.boxes import X, Z, boxes_of
from cr_refiner.rooms.geometry import floor_area
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Labels, Names, TraitReader, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.scoring.codes import KIND, ROOT, WEIGHT, codes_of
from cr_refiner.scoring.tags import PostingsBuilder, TagList, Tags

Rows = NDArray[np.int64]
"""Room numbers."""
Arrays = dict[str, NDArray[Any]]

TALLY_SLOTS = 64
_MOST_PRODUCTS_REMEMBERED = 500_000
_OWN_LABELS = attrgetter("category", "style", "material", "color", "description")
_NEEDS_SIZE = -1


@dataclass(frozen=True, eq=False)
class RoomColumns:
    vocabulary: Vocabulary
    # An entry for each room:
    starts: NDArray[np.int64]
    """Room r has objects starts[r] to starts[r + 1], in its own order."""
    corner_starts: NDArray[np.int64]
    origins: NDArray[np.float64]
    """The (x, z) that its boxes and corners are measured from, so that 32 bits suffice anywhere on Earth."""
    areas: NDArray[np.float32]
    weights: NDArray[np.float32]
    furnishings: NDArray[np.uint64]
    """A hash of which products it holds; copies agree in it."""
    type_numbers: NDArray[np.int32]
    """Into `type_names`, where 0 is no type."""
    tally: NDArray[np.uint8]
    """[slot, room]: how many objects have the root or kind `tally_codes[slot]`. The last slot counts all the rest."""
    tally_codes: NDArray[np.int32]
    # For each object, and each corner:
    products: NDArray[np.int32]
    boxes: NDArray[np.float32]
    corners: NDArray[np.float32]
    # For each product:
    codes: NDArray[np.int32]
    names: Sequence[Names]
    tags: Tags
    type_names: Sequence[str]
    # In a library, so that a rare product is found without a pass over every room:
    use_starts: NDArray[np.int64] | None = None
    uses: NDArray[np.int32] | None = None
    """Product p is used by the (object, room) pairs from use_starts[p] to use_starts[p + 1]."""

    def __len__(self) -> int:
        return len(self.areas)

    @staticmethod
    def of(rooms: Iterable[Room], vocabulary: Vocabulary | None = None) -> "RoomColumns":
        tags = TagList()
        builder = ColumnBuilder(vocabulary or default_vocabulary(), tags)
        builder.extend(list(rooms))
        arrays = builder.arrays()
        return RoomColumns(builder.vocabulary, **arrays, names=builder.names, tags=tags, type_names=builder.type_names)

    @cached_property
    def tally_slots(self) -> dict[int, int]:
        return {code: slot for slot, code in enumerate(self.tally_codes.tolist())}

    @cached_property
    def most_objects(self) -> int:
        return int(np.diff(self.starts).max(initial=0))


class ColumnBuilder:
    """Takes rooms a batch at a time, so that a library never has to fit in memory as objects."""

    def __init__(self, vocabulary: Vocabulary, tags: TagList | PostingsBuilder) -> None:
        self.vocabulary = vocabulary
        self.names: list[Names] = []
        self._products = _Products(trait_reader(vocabulary), self.names, tags)
        self._types: dict[str, int] = {"": 0}
        self._type_numbers: dict[str | None, int] = {}
        self._batches: dict[str, list[NDArray[Any]]] = {}

    @property
    def type_names(self) -> list[str]:
        return list(self._types)

    def extend(self, rooms: Sequence[Room]) -> None:
        things = [thing for room in rooms for thing in room.objects]
        counts = np.array([len(room.objects) for room in rooms], np.int64)
        corner_counts = np.array([len(room.outline or ()) for room in rooms], np.int64)
        outlines = chain.from_iterable(chain.from_iterable(room.outline or () for room in rooms))
        corners, boxes = np.fromiter(outlines, np.float64).reshape(-1, 2), boxes_of(things)

        floor = boxes[:, X : Z + 1 : 2]
        placed = ~np.isnan(boxes[:, X])
        owners = np.repeat(np.arange(len(rooms)), counts)[placed]
        origins = np.zeros((len(rooms), 2))
        np.add.at(origins, owners, floor[placed])
        origins /= np.maximum(1, np.bincount(owners, minlength=len(rooms)))[:, None]
        floor -= np.repeat(origins, counts, axis=0)
        corners -= np.repeat(origins, corner_counts, axis=0)

        batch: Arrays = {
            "starts": counts,
            "corner_starts": corner_counts,
            "origins": origins,
            "areas": np.array([floor_area(room) or np.nan for room in rooms], np.float32),
            "type_numbers": np.array([self._type_number(room.type) for room in rooms], np.int32),
            "products": self._products.numbers(things),
            "boxes": boxes.astype(np.float32),
            "corners": corners.astype(np.float32),
        }
        for name, part in batch.items():
            self._batches.setdefault(name, []).append(part)

    def arrays(self) -> Arrays:
        """Ends the building. They are read-only, as mapped ones are, so that one compiled kernel serves both."""
        if not self._batches:
            self.extend([])
        arrays: Arrays = {name: np.concatenate(self._batches.pop(name)) for name in list(self._batches)}
        counts, products = arrays["starts"], arrays["products"]
        for name in ("starts", "corner_starts"):
            arrays[name] = np.concatenate(([0], arrays[name].cumsum()))
        codes = arrays["codes"] = np.array(self._products.codes, np.int32).reshape(-1, WEIGHT + 1)
        owners = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
        arrays["weights"] = np.bincount(owners, codes[:, WEIGHT][products], len(counts)).astype(np.float32)
        arrays["furnishings"] = np.zeros(len(counts), np.uint64)
        np.add.at(arrays["furnishings"], owners, np.array(self._products.identities, np.uint64)[products])
        arrays["tally"], arrays["tally_codes"] = _tally(codes, products, owners, len(counts))
        for array in arrays.values():
            array.flags.writeable = False
        return arrays

    def _type_number(self, label: str | None) -> int:
        if label not in self._type_numbers:
            name = self.vocabulary.room_type(label) or ""
            self._type_numbers[label] = self._types.setdefault(name, len(self._types))
        return self._type_numbers[label]


class _Products(dict[Labels, int]):
    """Numbers each set of labels when it is first met."""

    def __init__(self, read: TraitReader, names: list[Names], tags: TagList | PostingsBuilder) -> None:
        self.read, self._names, self._tags = read, names, tags
        self.codes: list[int] = []
        self.identities: list[int] = []

    def numbers(self, things: Sequence[RoomObject]) -> NDArray[np.int32]:
        numbers = np.fromiter(map(self.__getitem__, map(_OWN_LABELS, things)), np.int32, len(things))
        for at in np.flatnonzero(numbers == _NEEDS_SIZE).tolist():
            numbers[at] = self[self.read.labels(things[at])]
        return numbers

    def __missing__(self, labels: Labels) -> int:
        if self.read.needs_size(labels[0]):
            return _NEEDS_SIZE
        if len(self) >= _MOST_PRODUCTS_REMEMBERED:
            self.clear()  # A product met again only gets a second number.
        traits = self.read.of_labels(labels)
        number = self[labels] = len(self._names)
        self._names.append(traits.names)
        self._tags.append(traits.tags)
        self.codes += codes_of(traits, self.read.vocabulary)
        self.identities.append(traits.identity)
        return number


def uses_by_product(arrays: Arrays) -> Arrays:
    products, counts = arrays["products"], np.diff(arrays["starts"])
    uses = np.empty((len(products), 2), np.int32)
    uses[:, 0] = products.astype(np.min_scalar_type(len(arrays["codes"]))).argsort(kind="stable")
    uses[:, 1] = np.repeat(np.arange(len(counts), dtype=np.int32), counts)[uses[:, 0]]
    ends = np.bincount(products, minlength=len(arrays["codes"])).cumsum()
    return {"uses": uses, "use_starts": np.concatenate(([0], ends))}


def _tally(
    codes: NDArray[np.int32], products: NDArray[np.int32], owners: NDArray[np.int32], rooms: int
) -> tuple[NDArray[np.uint8], NDArray[np.int32]]:
    distinct, which = np.unique(codes[:, ROOT : KIND + 1].ravel(), return_inverse=True)
    uses = np.bincount(which, np.repeat(np.bincount(products, minlength=len(codes)), 2), len(distinct))
    commonest = np.argsort(-uses, kind="stable")[: TALLY_SLOTS - 1]
    slots = np.full(len(distinct), len(commonest))
    slots[commonest] = np.arange(len(commonest))
    tally = np.zeros((len(commonest) + 1) * rooms, np.uint16)
    for level in (0, 1):
        np.add.at(tally, (slots[which[level::2]] * rooms)[products] + owners, np.uint16(1))
    return np.minimum(tally, 255, out=tally).astype(np.uint8).reshape(-1 if rooms else 1, rooms), distinct[commonest]
