"""What a description says of the object itself, apart from its minor parts and from what it denies."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import Struct

from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import plain, singular

_TOKEN = re.compile(r"[^\W_]+|[,.;:]")
_PHRASE_ENDS = frozenset(",.;:") | {"with", "featuring", "feature", "on", "in", "for", "that", "of", "by", "to"}
_HEAD_ENDS = frozenset({"with", "featuring", "feature", "for", "that", "."})
_DENIED_BY = frozenset({"no", "without", "not", "non", "faux", "imitation", "fake"})
_DENIED_AFTER = frozenset({"free", "effect"})
_SHAPES = frozenset({"round", "square", "oval", "rectangular"})
_MAIN_PARTS = frozenset({"top", "tabletop", "seat", "upholstery", "headboard", "shade", "body", "finish", "door"})
_NOT_THE_OBJECT = frozenset({"frame", "wall", "floor", "cutout"})


class Description(Struct, frozen=True, gc=False):
    names: dict[str, list[str]]
    """For each facet, the vocabulary's names that it gives the object."""
    words: set[str]
    lacks: set[str]
    """Arm, from "armless" or "no arms"."""


class DescriptionReader:
    def __init__(self, vocabulary: Vocabulary, trees: Mapping[str, Tree]) -> None:
        self._facets = tuple(trees)
        self._parts = vocabulary.parts | _NOT_THE_OBJECT
        self._starts: dict[str, list[tuple[list[str], str, str]]] = {}
        for facet, tree in trees.items():
            for phrase, name in sorted(tree.phrases.items(), key=lambda item: -len(item[0])):
                self._starts.setdefault(phrase[0], []).append((list(phrase), facet, name))

    def __call__(self, text: str, name_words: tuple[str, ...] = ()) -> Description:
        """`name_words` are those of a catalogue name, which describes too: "Round oak table"."""
        text = plain(text)
        words = [*map(singular, _TOKEN.findall(text)), ".", *name_words]
        distinct, lacks = set(words), set[str]()
        if "less" in text:
            lacks.update(word.removesuffix("less") for word in words if word.endswith("less"))
        if not _DENIED_BY.isdisjoint(distinct) or not _DENIED_AFTER.isdisjoint(distinct):
            bare = [word for word in words if word not in ("a", "an", "any")]
            lacks.update(b for a, b in pairwise(bare) if a in _DENIED_BY)
            lacks.update(a for a, b in pairwise(bare) if b in _DENIED_AFTER)
        names: dict[str, list[str]] = {facet: [] for facet in self._facets}
        for facet, name, counts in self._mentions(words, lacks):
            if counts:
                names[facet].append(name)
            elif facet == "word":
                distinct.discard(name)
        return Description(names, distinct - lacks - _PHRASE_ENDS, lacks)

    def _mentions(self, words: list[str], lacks: set[str]) -> Iterator[tuple[str, str, bool]]:
        """Each vocabulary name in `words`, and whether it speaks of the object itself."""
        head_end = next(i for i, word in enumerate(words) if word in _HEAD_ENDS)
        taken, starts = dict.fromkeys(self._facets, 0), self._starts
        for i in [i for i, word in enumerate(words) if word in starts]:
            for phrase, facet, name in starts[words[i]]:
                end = i + len(phrase)
                if i >= taken[facet] and words[i:end] == phrase:
                    taken[facet] = end
                    if facet == "kind":
                        yield facet, name, i < head_end
                    elif words[i] in lacks:
                        yield facet, name, False
                    else:
                        anywhere = end <= head_end or (facet == "word" and name not in _SHAPES)
                        yield facet, name, anywhere or not self._is_of_a_part(words[end : end + 4])

    def _is_of_a_part(self, following: list[str]) -> bool:
        for word in following:
            if word in _PHRASE_ENDS or word in _MAIN_PARTS:
                return False
            if word in self._parts:
                return True
        return False
