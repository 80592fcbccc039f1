"""Phase 1: the edits that could be asked of each room."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cr_refiner.evaluation.queries import FRAMES, Aspect, Change, Operator
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of

FURNITURE = range(3, 13)
"""How many pieces a source room has, as in the paper."""
DIRECTIONS = ("left", "right", "front", "behind")
_RESIZES = ("larger", "smaller") * 4 + ("wider", "narrower", "taller", "lower")
_SWAP_WIDTHS = (1.2, 2.2)
_OFF_THE_FLOOR = 0.5
_EACH = 3
"""Draws of each of the ten variants, which makes the paper's 30 operators a room."""


class _Slot(NamedTuple):
    kind: str
    things: list[RoomObject]


class Miner:
    """Draws new styles, materials and kinds evenly from those that `rooms` use, so rare ones are asked for too."""

    def __init__(self, rooms: Sequence[Room], vocabulary: Vocabulary, seed: int) -> None:
        self._vocabulary, self._random = vocabulary, random.Random(f"{seed} mining")
        self._reader = trait_reader(vocabulary)
        things = [thing for room in rooms for thing in room.objects]
        self._trees = {"style": vocabulary.styles, "material": vocabulary.materials}
        self._looks = {
            aspect: sorted(
                {name for label in {getattr(t, aspect) for t in things} if (name := self._name(tree, label))}
            )
            for aspect, tree in self._trees.items()
        }
        kinds = sorted(set(map(self._kind, things)))
        self._swaps = {kind: [other for other in kinds if self._differ_in_size(kind, other)] for kind in kinds}

    def operators(self, room: Room) -> list[Operator]:
        """Up to 30 of them; none for a room with too little or too much furniture."""
        slots = self._slots(room)
        return list(dict.fromkeys(each for _ in range(_EACH) for each in self._draw(room, slots))) if slots else []

    def _draw(self, room: Room, slots: list[_Slot]) -> Iterator[Operator]:
        pick = self._random.choice
        both, moves = pick(slots), self._movable(slots)
        drawn: list[tuple[Change | None, ...]] = [
            (self._look("style", pick(slots)),),
            (self._look("material", pick(slots)),),
            (self._swap(slots),),
            (self._resize(pick(slots)),),
            (self._look("style", both), self._look("material", both)),
        ]
        if moves:
            slot, anchor = pick(moves)
            drawn.append((Change("distance", slot.kind, pick(("near", "far")), anchor=anchor),))
        for changes in drawn:
            if all(changes):
                yield Operator(room.id, tuple(filter(None, changes)))
        for frame in FRAMES if moves else ():
            for restyled in (False, True):
                slot, anchor = pick(moves)
                move = Change("direction", slot.kind, pick(DIRECTIONS), anchor=anchor)
                if not restyled:
                    yield Operator(room.id, (move,), frame)
                elif style := self._look("style", slot):
                    yield Operator(room.id, (style, move), frame)

    def _slots(self, room: Room) -> list[_Slot]:
        by_kind: dict[str, list[RoomObject]] = defaultdict(list)
        for thing in room.objects:
            if self._vocabulary.role(kind := self._kind(thing)) == "furniture":
                by_kind[kind].append(thing)
        if sum(map(len, by_kind.values())) not in FURNITURE:
            return []
        # "The table" is no clear subject in a room that also has a coffee table.
        named = Counter(name for kind in by_kind for name in self._vocabulary.kinds.lineage(kind))
        return [_Slot(kind, things) for kind, things in by_kind.items() if named[kind] == 1]

    def _look(self, aspect: Aspect, slot: _Slot) -> Change | None:
        tree = self._trees[aspect]
        olds = {self._name(tree, getattr(thing, aspect)) for thing in slot.things}
        if len(olds) > 1 or (old := olds.pop()) is None:
            return None
        new = self._random.choice(self._looks[aspect])
        return None if tree.root(new) == tree.root(old) else Change(aspect, slot.kind, new, old, None, _several(slot))

    def _swap(self, slots: Iterable[_Slot]) -> Change | None:
        if not (able := [slot for slot in slots if self._swaps[slot.kind]]):
            return None
        slot = self._random.choice(able)
        return Change("swap", slot.kind, self._random.choice(self._swaps[slot.kind]), several=_several(slot))

    def _resize(self, slot: _Slot) -> Change | None:
        measured = all(thing.size and all(thing.size) for thing in slot.things)
        return Change("resize", slot.kind, self._random.choice(_RESIZES), several=_several(slot)) if measured else None

    def _movable(self, slots: Iterable[_Slot]) -> list[tuple[_Slot, str]]:
        """Lone pieces that stand on the floor, each with an anchor: one of the two largest such, and larger than it."""
        placed = [
            (position[1] - size[1] / 2, size[0] * size[2], slot)
            for slot in slots
            if not _several(slot) and (position := slot.things[0].position) and (size := slot.things[0].size)
        ]
        floor = min((bottom for bottom, _, _ in placed), default=0.0)
        standing = [s for bottom, _, s in sorted(placed, key=lambda each: -each[1]) if bottom < floor + _OFF_THE_FLOOR]
        return [(slot, anchor.kind) for i, anchor in enumerate(standing[:2]) for slot in standing[i + 1 :]]

    def _differ_in_size(self, kind: str, other: str) -> bool:
        """Whether they are siblings of clearly, but not absurdly, different widths, as a double and a single bed."""
        one, two = self._vocabulary.kinds.get(kind), self._vocabulary.kinds.get(other)
        if not (one and two and one.parent and one.parent == two.parent):
            return False
        narrow, wide = sorted((usual_width(kind, self._vocabulary), usual_width(other, self._vocabulary)))
        return narrow > 0 and _SWAP_WIDTHS[0] <= wide / narrow <= _SWAP_WIDTHS[1]

    def _kind(self, thing: RoomObject) -> str:
        return self._vocabulary.kinds.resolve(self._reader.labels(thing)[0])

    def _name(self, tree: Tree, label: str | None) -> str | None:
        return tree.resolve(label) if label and words_of(label) not in self._vocabulary.unlabelled else None


def usual_width(kind: str, vocabulary: Vocabulary) -> float:
    return (vocabulary.usual_size(kind) or (0.0,))[0]


def _several(slot: _Slot) -> bool:
    return len(slot.things) > 1
