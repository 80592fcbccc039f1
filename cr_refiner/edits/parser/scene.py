"""The reference room as evidence: which object "the chair" is, and which looks it has already."""

import math
from collections.abc import Callable
from functools import cached_property

from cr_refiner.edits.parser.lexicon import table
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import KNOWN, Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import words_of

_AXES = {"width": 0, "height": 1, "depth": 2}
_ROUGHLY: dict[str, Callable[[float, float, float], bool]] = {
    "near": lambda right, front, gap: gap < 1,
    "far": lambda right, front, gap: gap >= 1,
    "left": lambda right, front, gap: right < 0,
    "right": lambda right, front, gap: right > 0,
    "front": lambda right, front, gap: front > abs(right) and gap < 1,
    "behind": lambda right, front, gap: -front > abs(right) and gap < 1,
    "above": lambda right, front, gap: gap == 0,
}


def _offset(thing: RoomObject, anchor: RoomObject) -> tuple[float, float, float] | None:
    """How far to the anchor's right and front the thing is, and about how wide the gap between them."""
    if not (thing.position and anchor.position and thing.size and anchor.size):
        return None
    x, z = thing.position[0] - anchor.position[0], thing.position[2] - anchor.position[2]
    right, front = (x * axis[0] + z * axis[1] for axis in axes(anchor))
    reach = (thing.size[0] + thing.size[2]) / 4
    beyond = (abs(right) - anchor.size[0] / 2 - reach, abs(front) - anchor.size[2] / 2 - reach)
    return right, front, math.hypot(*(max(0, each) for each in beyond))


class Scene:
    def __init__(self, reference: Room | None, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.reference = reference
        self.is_known = reference is not None
        read = trait_reader(vocabulary)
        self._things = [(thing, read(thing)) for thing in (reference.objects if reference else ())]
        self._by_kind: dict[str | None, list[tuple[RoomObject, Traits]]] = {None: self._things}

    @cached_property
    def own_names(self) -> dict[tuple[str, ...], str]:
        """The words of its categories that are no everyday name, such as kotatsu or Bett, and their kinds."""
        named = {words_of(thing.category): traits.kind for thing, traits in self._things if "/" not in thing.category}
        return {words: kind for words, kind in named.items() if words and words not in self.vocabulary.kinds.phrases}

    def things(self, kind: str | None) -> list[tuple[RoomObject, Traits]]:
        if kind not in self._by_kind:
            tag = f"kind:{kind}"
            self._by_kind[kind] = [each for each in self._things if tag in each[1].tags]
        return self._by_kind[kind]

    def count(self, kind: str | None) -> int:
        return len(self.things(kind))

    def furniture(self) -> list[str]:
        """Its kinds, each once."""
        kinds = (traits.kind for _, traits in self._things if traits.role == "furniture")
        return list(
            dict.fromkeys(self.meanings(kind)[0] if kind not in table("kin")["vague"] else kind for kind in kinds)
        )

    def count_with(self, kind: str | None, facet: str, name: str) -> int:
        """How many of that kind have this style, material, colour or feature."""
        tag = f"{'word' if facet == 'feature' else facet}:{name}"
        return sum(tag in traits.tags for _, traits in self.things(kind))

    def lengths(self, kind: str | None, dimension: str) -> list[float]:
        return [length for thing, _ in self.things(kind) if thing.size and (length := thing.size[_AXES[dimension]])]

    def meanings(self, kind: str, plural: bool = False) -> list[str]:
        """The kinds in the room that "the `kind`" could be, likeliest first; failing any, `kind` itself."""
        if self.count(kind) and kind not in table("kin")["vague"]:
            # The room's one chandelier is simply its pendant lamp, whatever the description calls it.
            lineage = self.vocabulary.kinds.lineage(kind)
            categories = (self.vocabulary.kinds.resolve(thing.category) for thing, _ in self.things(kind))
            is_only_described = len(lineage) > 2 and kind not in categories
            return [lineage[-2] if is_only_described and self.count(lineage[-2]) == self.count(kind) else kind]
        kin = table("kin")["kin"]
        lineage = self.vocabulary.kinds.lineage(kind)
        for tier in kin.get(kind, ()):
            if found := [each for each in tier if self.count(each)]:
                return sorted(found, key=lambda each: (self.count(each) > 1) != plural)
        if len(lineage) < 2 or self.count(kind) or not self.count(parent := lineage[-2]):
            return [kind]
        # "The double bed" may be any bed, but "the armchair" is no dining chair, unless the room calls it only a chair.
        is_loose = len(lineage) > 2 or self.is_one_to_a_room(kind) or any(t.kind == parent for _, t in self._things)
        return [parent if is_loose else kind]

    def sibling(self, kind: str) -> str | None:
        """The room's own bed or sofa, where `kind` is another sort of it."""
        root = self.vocabulary.kinds.root(kind)
        if root == kind or not self.is_one_to_a_room(kind) or not self.count(root):
            return None
        kinds = {traits.kind for _, traits in self.things(root)}
        return kinds.pop() if len(kinds) == 1 else root

    def is_related(self, kind: str | None, other: str | None) -> bool:
        """Whether one is a sort of the other."""
        if kind is None or other is None:
            return kind == other
        return self.vocabulary.kinds.is_a(kind, other) or self.vocabulary.kinds.is_a(other, kind)

    def stands(self, kind: str, relation: str, anchor: str) -> bool | None:
        """Whether an object of the kind stands roughly so to the anchor now; None where that is not known."""
        pairs = [(a, b) for a, _ in self.things(kind) for b, _ in self.things(anchor) if a is not b]
        offsets = [offset for thing, other in pairs if (offset := _offset(thing, other))]
        if not offsets or relation not in _ROUGHLY:
            return None
        return any(_ROUGHLY[relation](*offset) for offset in offsets)

    def is_main_furniture(self, kind: str) -> bool:
        """False for what people name in passing: books, the television, the fridge."""
        root = self.vocabulary.kinds.root(kind)
        return self.vocabulary.role(kind) == "furniture" and root not in table("kin")["named_in_passing"]

    def as_labelled(self, kind: str) -> str:
        """The parent, where the room's data set files both under one label, as "Sideboard / Console Table"."""
        kinds = self.vocabulary.kinds
        parent = kinds[kind].parent if kind in kinds else None
        if parent and any(kind in label.lower().split(" / ") for label in kinds[parent].labels[:1]):
            uses_its_labels = any(
                thing.category in kinds[t.kind].labels[:1] for thing, t in self._things if t.kind in kinds
            )
            return parent if uses_its_labels else kind
        return kind

    def is_one_to_a_room(self, kind: str) -> bool:
        return self.vocabulary.kinds.root(kind) in table("kin")["one_to_a_room"]

    def alike(self, kind: str) -> list[str]:
        """The kinds whose job this one could do, as a bar stool a dining chair's."""
        lineage = self.vocabulary.kinds.lineage(kind)
        groups = [group for group in table("kin")["alike"] if any(each in group for each in lineage)]
        return [each for group in groups for each in group if each not in lineage]

    def is_alike(self, old: str | None, new: str) -> bool:
        return old is not None and any(self.is_related(old, each) for each in self.alike(new))

    def has_something_like(self, kind: str, facet: str, name: str) -> bool:
        """Whether a look could be a loose name for what the kind has: "wooden" for chipboard, "cream" for beige."""
        groups = (group for group in table("kin")["loosely_the_same"] if name in group)
        tree = getattr(self.vocabulary, f"{facet}s")
        likes = {*tree.lineage(name), *(each for group in groups for each in group)}
        is_unknown = facet == "feature" or not self.count_with(kind, facet, KNOWN)
        return is_unknown or any(self.count_with(kind, facet, each) for each in likes)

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
