"""Phases 2 and 5: the synthetic target, and the rooms of the library that answer an operator."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from cr_refiner.edits.target import Target, apply_edit
from cr_refiner.evaluation.queries import Frame, Operator
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

Rows = NDArray[np.intp]


class GroundTruth:
    """Every predicate is the search's own evaluator; only "broadly comparable" is defined here."""

    def __init__(self, library: RoomLibrary, rooms: Sequence[Room]) -> None:
        self._library, self._rooms, self._vocabulary = library, rooms, library.vocabulary
        inventories = [furniture(room, self._vocabulary) for room in rooms]
        self._totals = np.array([inventory.total() for inventory in inventories])
        self._counts: dict[str, NDArray[np.int16]] = {}
        for row, inventory in enumerate(inventories):
            for kind, count in inventory.items():
                if kind not in self._counts:
                    self._counts[kind] = np.zeros(len(rooms), dtype=np.int16)
                self._counts[kind][row] = count

    def reference(self, operator: Operator) -> Room:
        room = self._rooms[self._library.row_of(operator.room)]
        return facing_one_way(room, self._vocabulary) if operator.frame == "world" else room

    def target(self, operator: Operator) -> Target:
        return apply_edit(operator.edit(), self.reference(operator), self._vocabulary)

    def meeting(self, operator: Operator) -> Rows:
        """The other rooms of the reference's family that meet the edit."""
        return np.asarray(self._in_frame(operator.frame).matching(operator.edit(), operator.room), dtype=np.intp)

    def overlap(self, room: Room, rows: Rows) -> NDArray[np.float64]:
        """Dice's coefficient: the share of the two rooms' furniture that pairs up by kind."""
        inventory, shared = furniture(room, self._vocabulary), np.zeros(len(rows))
        for kind in inventory.keys() & self._counts.keys():
            shared += np.minimum(self._counts[kind][rows], inventory[kind])
        return np.asarray(2 * shared / (self._totals[rows] + inventory.total()), dtype=np.float64)

    def _in_frame(self, frame: Frame | None) -> RoomLibrary:
        return self._world if frame == "world" else self._library

    @cached_property
    def _world(self) -> RoomLibrary:
        rooms = (facing_one_way(room, self._vocabulary) for room in self._rooms)
        return RoomLibrary.from_rooms(rooms, self._vocabulary)


def furniture(room: Room, vocabulary: Vocabulary) -> Counter[str]:
    """How many pieces there are of each kind, where a recliner counts as an armchair."""
    traits = map(trait_reader(vocabulary), room.objects)
    return Counter(vocabulary.kinds.lineage(each.kind)[:2][-1] for each in traits if each.role == "furniture")


def facing_one_way(room: Room, vocabulary: Vocabulary) -> Room:
    """Every object as its axis-aligned box, facing +z. The anchor's frame is then the world's: right is +x."""

    def boxed(thing: RoomObject) -> RoomObject:
        if not thing.yaw or thing.size is None:
            return replace(thing, yaw=0.0)
        cos, sin = abs(math.cos(math.radians(thing.yaw))), abs(math.sin(math.radians(thing.yaw)))
        width, height, depth = thing.size
        size = (width * cos + depth * sin, height, width * sin + depth * cos)
        # A bare bed takes its size class from its width, which is about to change.
        return replace(thing, category=trait_reader(vocabulary).labels(thing)[0], size=size, yaw=0.0)

    return replace(room, objects=tuple(map(boxed, room.objects)))
