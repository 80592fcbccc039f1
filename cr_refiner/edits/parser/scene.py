"""The reference room as evidence: which object "the chair" is, and which looks it has already."""

import math
from functools import cached_property

from cr_refiner.edits.parser.lexicon import table
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

_AXES = {"width": 0, "height": 1, "depth": 2}


class Scene:
    def __init__(self, reference: Room | None, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reference = reference
        self.is_known = reference is not None
        read = trait_reader(vocabulary)
        self._things = [(thing, read(thing)) for thing in (reference.objects if reference else ())]
        self._by_kind: dict[str | None, list[tuple[RoomObject, Traits]]] = {None: self._things}

    @cached_property
    def own_kinds(self) -> list[str]:
        """Its categories that the vocabulary lacks."""
        known = self.vocabulary.kinds
        return sorted(kind for kind in {traits.kind for _, traits in self._things} if kind not in known)

    def things(self, kind: str | None) -> list[tuple[RoomObject, Traits]]:
        if kind not in self._by_kind:
            tag = f"kind:{kind}"
            self._by_kind[kind] = [each for each in self._things if tag in each[1].tags]
        return self._by_kind[kind]

    def count(self, kind: str | None) -> int:
        return len(self.things(kind))

    def count_with(self, kind: str | None, facet: str, name: str) -> int:
        """How many of that kind have this style, material, colour or feature."""
        tag = f"{'word' if facet == 'feature' else facet}:{name}"
        return sum(tag in traits.tags for _, traits in self.things(kind))

    def lengths(self, kind: str | None, dimension: str) -> list[float]:
        return [length for thing, _ in self.things(kind) if thing.size and (length := thing.size[_AXES[dimension]])]

    def meanings(self, kind: str, plural: bool = False) -> list[str]:
        """The kinds in the room that "the `kind`" could be, likeliest first; failing any, `kind` itself."""
        if self.count(kind) and kind not in table("kin")["vague"]:
            return [kind]
        kin = table("kin")["kin"]
        lineage = self.vocabulary.kinds.lineage(kind)
        for tier in kin.get(kind, ()):
            if found := [each for each in tier if self.count(each)]:
                return sorted(found, key=lambda each: (self.count(each) > 1) != plural)
        if not self.count(kind) and len(lineage) > 1 and self.count(lineage[-2]) and lineage[-2] != "storage":
            return self.meanings(lineage[-2], plural)
        return [kind]

    def sibling(self, kind: str) -> str | None:
        """The room's own bed or sofa, where `kind` is another sort of it."""
        root = self.vocabulary.kinds.root(kind)
        if root == kind or root not in table("kin")["one_to_a_room"] or not self.count(root):
            return None
        kinds = {traits.kind for _, traits in self.things(root)}
        return kinds.pop() if len(kinds) == 1 else root

    def is_related(self, kind: str | None, other: str | None) -> bool:
        """Whether one is a sort of the other."""
        if kind is None or other is None:
            return kind == other
        return self.vocabulary.kinds.is_a(kind, other) or self.vocabulary.kinds.is_a(other, kind)

    def side_of(self, kind: str | None, anchor: str) -> str | None:
        """Whether the first of a kind stands left or right of the anchor."""
        for thing, _ in self.things(kind)[:1]:
            for other, _ in self.things(anchor):
                if thing.position and other.position:
                    (x, z), _ = axes(other)
                    along = (thing.position[0] - other.position[0]) * x + (thing.position[2] - other.position[2]) * z
                    return "right" if along > 0 else "left"
        return None

    def nearest_main(self, kind: str | None) -> str | None:
        """The bed, sofa, table or desk that an object of this kind stands nearest to."""
        own = [thing.position for thing, _ in self.things(kind) if thing.position]
        distances = [
            (math.dist(own[0], thing.position), main)
            for main in table("kin")["main"]
            for thing, _ in self.things(main)
            if own and thing.position and not self.is_related(main, kind)
        ]
        return min(distances)[1] if distances else None
