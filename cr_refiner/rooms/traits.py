"""What an object is, once its labels and description are read against the vocabulary."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from cr_refiner.rooms.colours import colour_of_hex
from cr_refiner.rooms.descriptions import DescriptionReader
from cr_refiner.rooms.room import RoomObject
from cr_refiner.rooms.vocabulary import Role, Vocabulary
from cr_refiner.rooms.words import words_of

Labels = tuple[str, str | None, str | None, str | None, str | None]
"""Category, style, material, colour and description."""

Names = tuple[str, str | None, str | None, str | None]
"""Kind, style, material and colour, to show."""

KNOWN = "*"
"""`style:*` tags an object whose style is known, whatever it is; likewise `material:*`, `color:*` and `word:*`."""
STYLE_LABELLED = "labelled:style"

_LABEL_JOINTS = re.compile(r"[,/&+;]| and ", re.IGNORECASE)
_CLASSED = "\x1f"
_MOST_CACHED = 50_000


class Traits(Struct, frozen=True, gc=False):
    """Canonical names, each the most exact one known, and every tag that a selector may ask for.

    A tag is `facet:name`, with facet kind, role, style, material, color, word or lacks. Ancestors are tagged too,
    so an oak loveseat has `material:wood` and `kind:sofa`.
    `identity` is a hash of all its labels, tagged as `is:<identity>`.
    """

    kind: str
    role: Role
    style: str | None
    material: str | None
    color: str | None
    names: Names
    """As above, but with all that a description gives: "leather and marble"."""
    identity: int
    tags: frozenset[str]


class TraitReader:
    """Reads objects against one vocabulary. Libraries reuse the same products, so each is read once."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._trees = {
            "kind": vocabulary.kinds, "style": vocabulary.styles, "material": vocabulary.materials,
            "color": vocabulary.colors, "word": vocabulary.features,
        }  # fmt: skip
        self._describe = DescriptionReader(vocabulary, self._trees)
        self._named_by = lru_cache(maxsize=_MOST_CACHED)(self._read_label)
        self._read: dict[Labels, Traits] = {}
        self._tags_of = cache(self._lineage_tags)
        self._size_classes = lru_cache(maxsize=_MOST_CACHED)(self._find_size_classes)

    def __call__(self, thing: RoomObject) -> Traits:
        return self.of_labels(self.labels(thing))

    def labels(self, thing: RoomObject) -> Labels:
        """All that its traits depend on. A bare `bed` is given its size class here."""
        category = thing.category
        if classes := self._size_classes(category):
            width = thing.size[0] if thing.size else 0
            size_class = max(classes, key=lambda name: (classes[name] <= width, classes[name])) if width else ""
            category = size_class + _CLASSED + category
        return category, thing.style, thing.material, thing.color, thing.description

    def needs_size(self, category: str) -> bool:
        """Whether `labels` would add to this category."""
        return _CLASSED not in category and bool(self._size_classes(category))

    def _find_size_classes(self, category: str) -> dict[str, float]:
        term = self.vocabulary.kinds.get(self.vocabulary.kinds.resolve(category))
        return term.widths if term else {}

    def of_labels(self, labels: Labels) -> Traits:
        if (traits := self._read.get(labels)) is None:
            if len(self._read) >= _MOST_CACHED:
                self._read.clear()
            traits = self._read[labels] = self._work_out(*labels)
        return traits

    def _work_out(
        self, category: str, style: str | None, material: str | None, color: str | None, description: str | None
    ) -> Traits:
        kinds = self.vocabulary.kinds
        identity = xxh3_64_intdigest(f"{category}|{style}|{material}|{color}|{description}".encode(errors="replace"))
        size_class, _, category = category.rpartition(_CLASSED)
        named = () if kinds.find(category) else words_of(category)
        said, labelled = self._describe(description or "", named), kinds.resolve(category)
        kind = next((name for name in said.names["kind"] if name != labelled and kinds.is_a(name, labelled)), labelled)
        if size_class and (kind == labelled or kind in self._size_classes(category)):
            kind = size_class

        role, words = self.vocabulary.role(kind), said.words.union(words_of(category))
        tags = {f"role:{role}", f"is:{identity}", *self._tags_of("kind", kind)}
        tags.update([f"kind:{' '.join(named[i:])}" for i in range(len(named))], [f"lacks:{w}" for w in said.lacks])
        looks: list[str | None] = []
        shown: list[str | None] = []
        for facet, label in (("style", style), ("material", material), ("color", color)):
            names = self._look(facet, label, said.names[facet])
            looks.append(names[0] if names else None)
            shown.append(" and ".join(dict.fromkeys(names)) if len(names) > 1 else looks[-1])
            for name in names:
                tags.update(self._tags_of(facet, name))
                if name not in self._trees[facet]:
                    words.update(name.split())
        if self._named_by("style", style):
            tags.add(STYLE_LABELLED)
        if description:
            words.add(KNOWN)
        tags.update(["word:" + word for word in words], *(self._tags_of("word", name) for name in said.names["word"]))
        names_shown = (kind, shown[0], shown[1], shown[2])
        return Traits(kind, role, looks[0], looks[1], looks[2], names_shown, identity, frozenset(tags))

    def _look(self, facet: str, label: str | None, said: list[str]) -> Sequence[str]:
        """A label wins. The description may only sharpen it to a finish that no data set labels, as oak for wood."""
        tree, labelled = self._trees[facet], self._named_by(facet, label)
        if not labelled:
            return said[:1] if facet == "color" else said
        name = labelled[0]
        for finish in said:
            if finish not in labelled and not tree[finish].labels and tree[finish].parent in tree.lineage(name):
                if facet == "style":
                    return (*labelled, finish)
                return (finish, *labelled[tree.is_a(finish, name) :])
        return labelled

    def _read_label(self, facet: str, label: str | None) -> tuple[str, ...]:
        """Several names for "black and white", and none for a label that says nothing."""
        if label is None or words_of(label) in self.vocabulary.unlabelled:
            return ()
        tree = self._trees[facet]
        if facet == "color" and label.startswith("#"):
            label = colour_of_hex(label) or label
        if name := tree.find(label):
            return (name,)
        return tuple(dict.fromkeys(tree.resolve(part) for part in _LABEL_JOINTS.split(label) if words_of(part)))

    def _lineage_tags(self, facet: str, name: str) -> tuple[str, ...]:
        tree = self._trees[facet]
        # A colour that we cannot name may be any of ours, in another language or a maker's code.
        known = (KNOWN,) if name in tree or facet != "color" else ()
        return tuple(f"{facet}:{each}" for each in (*known, *tree.lineage(name)))


@cache
def trait_reader(vocabulary: Vocabulary) -> TraitReader:
    """`trait_reader(vocabulary)(thing)` gives an object's traits."""
    return TraitReader(vocabulary)
