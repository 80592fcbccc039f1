"""What a file leaves unsaid but its furniture shows: the type of an unnamed room, and what a bare "table" is for."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import RoomObject
from cr_refiner.rooms.vocabulary import Vocabulary

_TELLING_KINDS = (
    ("bed", "bedroom"), ("toilet", "bathroom"), ("bathtub", "bathroom"), ("shower", "bathroom"),
    ("sofa", "living room"), ("oven", "kitchen"), ("refrigerator", "kitchen"), ("dining table", "dining room"),
    ("desk", "study"),
)  # fmt: skip


def room_type(name: str | None, things: Sequence[RoomObject], vocabulary: Vocabulary) -> str | None:
    """The type that its name gives; failing that, the type that its furniture gives; failing that, its name."""
    stated = vocabulary.room_type(name)
    if stated in vocabulary.room_types:
        return stated
    kinds = vocabulary.kinds
    present = {each for thing in things for each in kinds.lineage(kinds.resolve(thing.category))}
    return next(
        (room for kind, room in _TELLING_KINDS if kind in present), name if stated not in (None, "room") else None
    )


def sharpened(things: Sequence[RoomObject], type_of_room: str | None, vocabulary: Vocabulary) -> list[RoomObject]:
    """Bare tables, storage, chairs and lamps as the kinds that their size and neighbours show them to be."""
    family = vocabulary.room_types.root(type_of_room) if type_of_room else None
    result = list(things)
    for i, thing in sorted(enumerate(things), key=lambda pair: pair[1].category == "chair"):  # Chairs follow tables.
        if (rule := _RULES.get(thing.category)) and thing.position and thing.size and all(thing.size):
            result[i] = replace(thing, category=rule(_Setting(thing, result, family, vocabulary)) or thing.category)
    return result


class _Setting:
    """An object that has a size and a place, among the others in its room."""

    def __init__(self, thing: RoomObject, others: list[RoomObject], family: str | None, vocabulary: Vocabulary) -> None:
        assert thing.size and thing.position
        self.width, self.height, self.depth = thing.size
        self.length = max(self.width, self.depth)
        self.bottom = thing.position[1] - self.height / 2
        self.family = family
        self._centre, self._others, self._kinds = thing.position, others, vocabulary.kinds

    def near(self, kind: str, within: float) -> int:
        """How many objects of this kind come within this distance of its centre."""
        return sum(self._gap(other) <= within for other in self._others if self._kinds.is_a(other.category, kind))

    def is_bedside(self) -> bool:
        return self.length <= 0.8 and self.height <= 0.85 and self.bottom < 0.5 and bool(self.near("bed", 0.6))

    def _gap(self, other: RoomObject) -> float:
        if not (other.position and other.size):
            return math.inf
        dx, dz = self._centre[0] - other.position[0], self._centre[2] - other.position[2]
        beyond = (abs(dx * x + dz * z) - side / 2 for (x, z), side in zip(axes(other), other.size[::2], strict=True))
        return math.hypot(*(max(0.0, each) for each in beyond))


def _table(it: _Setting) -> str | None:
    if it.is_bedside():
        return "nightstand"
    if it.length <= 0.68:
        return "side table"
    if it.height <= 0.58:
        return "coffee table"
    reach = it.length / 2 + 0.3
    if it.near("office chair", reach) or (it.family in ("bedroom", "study") and it.near("chair", reach) < 3):
        return "desk"
    return "dining table" if it.near("chair", reach) >= 2 or min(it.width, it.depth) >= 0.85 else None


def _small_table(it: _Setting) -> str | None:
    return "nightstand" if it.is_bedside() else None


def _storage(it: _Setting) -> str:
    if it.family in ("kitchen", "bathroom") or it.bottom > 0.8:
        return "kitchen cabinet" if it.family == "kitchen" else "cabinet"
    if it.is_bedside():
        return "nightstand"
    if it.height >= 1.6:
        return "wardrobe" if it.depth >= 0.45 and it.family in ("bedroom", "dressing room", "hallway") else "cabinet"
    if it.height <= 1.1 and it.width >= 0.8 and it.near("television", 0.45):
        return "TV stand"
    if it.family == "bedroom":
        return "chest of drawers"
    return "sideboard" if it.width >= 1.0 and it.height <= 1.2 else "cabinet"


def _cabinet(it: _Setting) -> str | None:
    if it.family in ("bedroom", "dressing room") and it.height >= 1.6 and it.depth >= 0.45:
        return "wardrobe"
    return "cabinet" if it.family == "bathroom" else None


def _chair(it: _Setting) -> str | None:
    return "dining chair" if it.near("dining table", 0.55) else "office chair" if it.near("desk", 0.6) else None


def _lamp(it: _Setting) -> str | None:
    if it.bottom >= 1.5:
        return None if it.length < 0.25 else "pendant lamp" if it.height > 0.35 else "ceiling lamp"
    return "floor lamp" if it.height >= 1.1 else "table lamp" if 0.3 <= it.bottom <= 1.1 else None


_RULES = {
    "table": _table, "storage": _storage, "chair": _chair, "lamp": _lamp,
    "side table": _small_table, "coffee table": _small_table, "cabinet": _cabinet, "kitchen cabinet": _cabinet,
}  # fmt: skip
