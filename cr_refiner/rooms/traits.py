"""What an object is, once its labels and description are read against the vocabulary."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct
from xxhash import xxh3_64_intdigest

from cr_refiner.rooms.room import RoomObject
from cr_refiner.rooms.vocabulary import Role, Tree, Vocabulary
from cr_refiner.rooms.words import plain, singular, words_of

Labels = tuple[str, str | None, str | None, str | None, str | None]
"""Category, style, material, colour and description."""

Names = tuple[str, str | None, str | None, str | None]
"""Kind, style, material and colour, to show."""

KNOWN = "*"
"""`style:*` tags an object whose style is known, whatever it is; likewise `material:*`, `color:*` and `word:*`."""
STYLE_LABELLED = "labelled:style"

_TOKEN = re.compile(r"[^\W_]+|[,.;:]")
_PHRASE_ENDS = frozenset(",.;:") | {"with", "featuring", "feature", "on", "in", "for", "that", "of", "by", "to"}
_HEAD_ENDS = frozenset({"with", "featuring", "feature", "for", "that", "."})
_DENIALS = frozenset({"no", "without", "not"})
_CLASSED = "\x1f"
_MOST_CACHED = 50_000


class Traits(Struct, frozen=True, gc=False):
    """Canonical names, each the most exact one known, and every tag that a selector may ask for.

    A tag is `facet:name`, with facet kind, role, style, material, color or word. Ancestors are tagged too, so an oak
    loveseat has `material:wood` and `kind:sofa`. `identity` is a hash of all its labels, tagged as `is:<identity>`.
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
        self._starts: dict[str, list[tuple[list[str], str, str]]] = {}
        for facet, tree in self._trees.items():
            for phrase, name in sorted(tree.phrases.items(), key=lambda item: -len(item[0])):
                self._starts.setdefault(phrase[0], []).append((list(phrase), facet, name))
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
        size_class, _, category = category.rpartition(_CLASSED)
        kind = kinds.resolve(category)
        # A catalogue name such as "Round oak table" describes the object as well as naming it.
        named = () if kinds.find(category) else words_of(category)
        words = [*map(singular, _TOKEN.findall(plain(description or ""))), ".", *named]
        said: dict[str, list[str]] = {facet: [] for facet in self._trees}
        denied: set[str] = set()
        for facet, name, counts in self._mentions(words):
            if counts:
                said[facet].append(name)
            elif facet == "word":
                denied.add(name)
        if not _DENIALS.isdisjoint(words):
            denied.update(word for before, word in pairwise(words) if before in _DENIALS)

        kind = next((name for name in said["kind"] if name != kind and kinds.is_a(name, kind)), kind)
        if size_class and (kind in self._size_classes(category) or kind == kinds.resolve(category)):
            kind = size_class
        role = self.vocabulary.role(kind)
        identity = xxh3_64_intdigest(
            f"{size_class}|{category}|{style}|{material}|{color}|{description}".encode(errors="replace")
        )
        tags = {f"role:{role}", f"is:{identity}", *self._tags_of("kind", kind)}
        if named:
            tags.update(f"kind:{' '.join(named[i:])}" for i in range(len(named)))
        if description:
            tags.add(f"word:{KNOWN}")
        looks: list[str | None] = []
        shown: list[str | None] = []
        for facet, label in (("style", style), ("material", material), ("color", color)):
            names = self._look(self._trees[facet], label, said[facet])
            looks.append(names[0] if names else None)
            shown.append(" and ".join(dict.fromkeys(names)) if len(names) > 1 else looks[-1])
            for name in names:
                tags.update(self._tags_of(facet, name))
                if name not in self._trees[facet]:
                    words += name.split()
        if style and words_of(style) not in self.vocabulary.unlabelled:
            tags.add(STYLE_LABELLED)
        tags.update(["word:" + word for word in {*words, *words_of(category)} - denied - _PHRASE_ENDS])
        for name in said["word"]:
            tags.update(self._tags_of("word", name))
        return Traits(
            kind, role, looks[0], looks[1], looks[2], (kind, shown[0], shown[1], shown[2]), identity, frozenset(tags)
        )

    def _look(self, tree: Tree, label: str | None, said: list[str]) -> list[str]:
        """A label wins. The description may only sharpen it to a finish that no data set labels, as oak for wood."""
        if label is None or words_of(label) in self.vocabulary.unlabelled:
            return said[:1] if tree is self.vocabulary.colors else said
        name = tree.resolve(label)
        if not said:
            return [name]
        finishes = [
            each for each in said
            if each != name and not tree[each].labels and tree[each].parent in tree.lineage(name)
        ]  # fmt: skip
        return (
            [name, *finishes]
            if tree is self.vocabulary.styles
            else (finishes[:1] if finishes and tree.is_a(finishes[0], name) else [*finishes[:1], name])
        )

    def _mentions(self, words: list[str]) -> Iterator[tuple[str, str, bool]]:
        """Each vocabulary name in `words`, and whether it speaks of the object itself."""
        head_end = next(i for i, word in enumerate(words) if word in _HEAD_ENDS)
        taken = dict.fromkeys(self._trees, 0)
        starts = self._starts
        for i in [i for i, word in enumerate(words) if word in starts]:
            for phrase, facet, name in starts[words[i]]:
                end = i + len(phrase)
                if i >= taken[facet] and words[i:end] == phrase:
                    taken[facet] = end
                    if facet == "kind":
                        yield facet, name, i < head_end
                    elif words[i - 1] in _DENIALS:
                        yield facet, name, False
                    elif facet == "word" and name not in ("round", "square", "oval", "rectangular"):
                        yield facet, name, True
                    else:
                        yield facet, name, not self._is_of_a_part(words, end, head_end)

    def _is_of_a_part(self, words: list[str], after: int, head_end: int) -> bool:
        for word in words[after : after + 4]:
            if word in _PHRASE_ENDS:
                return False
            if after <= head_end and self.vocabulary.kinds.phrases.get((word,)):
                return False  # "A leather arm chair", "a brass floor lamp": still naming the object.
            if word in self.vocabulary.parts or word == "frame":
                return after > head_end
            if word in ("top", "tabletop", "seat", "upholstery", "headboard", "shade", "body", "finish", "door"):
                return False
        return False

    def _lineage_tags(self, facet: str, name: str) -> tuple[str, ...]:
        return tuple(f"{facet}:{each}" for each in (KNOWN, *self._trees[facet].lineage(name)))


@cache
def trait_reader(vocabulary: Vocabulary) -> TraitReader:
    """`trait_reader(vocabulary)(thing)` gives an object's traits."""
    return TraitReader(vocabulary)
