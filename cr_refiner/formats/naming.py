"""Reads the names that files give their objects: "M_Sofa:1830mm", "Chair, dining", "shelf next to the piano".

A name's kind is its head noun. What follows "with" or "by" is something else, and in "door handle" only the last word
counts. Readers store the kind as the category, so that no later guess can mistake it.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Any

from cr_refiner.rooms.room import MAX_LABEL, RoomObject
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of

Size = tuple[float, float, float]
Words = tuple[str, ...]
UNNAMED = "unnamed object"

_BREAK = re.compile(r"[:;,()\[\]|]|\s[-–—]+\s?|[-–—]+\s")
_FRONTS = re.compile(r"(?i)\b(?:\d+|two|three|four|single|double|triple|sliding)[ -]?(?:door|drawer|shel)\w*")
_JOINTS = frozenset(
    "with w without for by near next beside behind between over above under in on at of from and covering".split()  # noqa: SIM905
)
_ASIDES = frozenset(
    """x m mm cm ft inch d h l a b c no nr v type model standard generic default copy new old existing etc set pair
    large small medium big tall low high long short wide narrow left right double single light dark unit piece depth
    width height seat seater altogether""".split()  # noqa: SIM905
)
_UPHOLSTERED = ("sofa", "armchair", "bean bag")
_SOFT = ("fabric", "leather", "suede")


class Namer:
    """Reads names against one vocabulary; get one from `namer`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._kinds = vocabulary.kinds
        self._head = lru_cache(maxsize=65_536)(self._find_head)

    def sure_kind(self, name: str) -> str | None:
        """The kind that `name` names beyond doubt."""
        kind, after = self._head(name)
        return None if after else kind

    def kind(self, name: str, size: Size | None = None) -> str | None:
        """In "Sofa Ektorp" and "sofa protector" an unknown word follows a kind. Size, or else a capital, decides."""
        kind, after = self._head(name)
        if kind is None or not after:
            return kind
        if size and any(size):
            return kind if self.fits(kind, size) else None
        return None if f" {after[0]}" in name else kind

    def category(self, name: str, size: Size | None = None) -> str:
        """Its kind. An unknown name is kept, less any part that would pass for another kind."""
        if kind := self.kind(name, size):
            return kind
        if not any(word.isalpha() for word in words_of(name)):
            return UNNAMED
        head = self._head_words(_BREAK.split(name.strip(":;,()[]| "))[0])
        for label in (name.strip(), *(" ".join(head[start:]) for start in range(len(head)))):
            if self._kinds.resolve(label) not in self._kinds:
                return label[:MAX_LABEL]
        return UNNAMED

    def fits(self, kind: str, size: Size) -> bool:
        """Whether something of this kind could be this large."""
        usual = self.vocabulary.usual_size(kind)
        if usual is None or self.vocabulary.role(kind) == "accessory" or kind == "shelf":  # A plank, or a whole wall.
            return True
        pairs = zip((size[1], *sorted(size[::2])), (usual[1], *sorted(usual[::2])), strict=True)
        return all(not length or typical / 3.5 - 0.05 <= length <= typical * 3 + 0.2 for length, typical in pairs)

    def material(self, names: Iterable[str], kind: str) -> str | None:
        """The main material among a model's: "Wood - Birch" gives birch, and a sofa's wooden legs give nothing."""
        materials = self.vocabulary.materials
        main = [words for words in map(words_of, names) if self.vocabulary.parts.isdisjoint(words)]
        found = [material for words in main if (material := mentioned(materials, words))]
        soft = [material for material in found if materials.root(material) in _SOFT]
        if any(self._kinds.is_a(kind, seat) for seat in _UPHOLSTERED):
            return next(iter(soft), None)
        return next(iter(soft if soft and self._kinds.is_a(kind, "chair") else found), None)

    def _find_head(self, name: str) -> tuple[str | None, Words]:
        """The kind, and any unknown words that follow it in its phrase."""
        if not _BREAK.search(name) and (kind := self._kinds.find(name)):
            return kind, ()
        phrases = [phrase for phrase in _BREAK.split(name[:MAX_LABEL]) if self._head_words(phrase)]
        doubtful: tuple[str | None, Words] = (None, ())
        for phrase, following in zip(phrases, [*phrases[1:], ""], strict=False):
            # Catalogues put the noun first: "Table, coffee", "Lamp - table", "Table-Coffee".
            noun, _, rest = phrase.partition("-")
            for first, second in ((phrase, following), (noun, rest)):
                qualifier, head = self._head_words(second), self._head_words(first)
                turned = qualifier and head and self._kinds.find(" ".join(qualifier + head))
                if turned and (first is phrase or not self._kinds.find(" ".join(head + qualifier))):
                    return turned, ()
            kind, after = self._last_kind(self._head_words(self._without_fronts(phrase)))
            if kind and not after:
                return kind, ()
            doubtful = doubtful if doubtful[0] else (kind, after)
            if doubtful[0]:
                break
        return doubtful

    def _without_fronts(self, phrase: str) -> str:
        """Gives "Wardrobe" for "Wardrobe 2 doors" and "Wardrobe-Sliding Door", whose last noun is not their head."""
        parts = _FRONTS.split(phrase)
        first, last = (self._last_kind(self._head_words(parts[i]))[0] for i in (0, -1))
        return parts[0] if first and not (last and self.vocabulary.role(last) == "furniture") else phrase

    def _head_words(self, phrase: str) -> Words:
        """The words before "with", "by" and the like, unless that is part of a name, as in "chest of drawers"."""
        words = words_of(phrase)
        words = words[1:] if words[:1] == ("m",) else words  # Revit marks metric families "M_".
        for i, word in enumerate(words):
            if i and word in _JOINTS and not self._is_inside_a_name(words, i):
                return self._head_words(" ".join(words[i + 1 :])) if words[i - 1] in ("set", "pair") else words[:i]
        return words

    def _is_inside_a_name(self, words: Words, at: int) -> bool:
        spans = (words[start:end] for start in range(max(0, at - 2), at) for end in range(at + 2, at + 4))
        return words[at - 1] in ("built", "walk") or any(self._kinds.find(" ".join(span)) for span in spans)

    def _last_kind(self, words: Words) -> tuple[str | None, Words]:
        for end in range(len(words), 0, -1):
            for start in range(max(0, end - self._kinds.longest), end):
                if kind := self._kinds.find(" ".join(words[start:end])):
                    if end - start == 1 and self._is_aside(words[start]) and words[end:]:
                        continue  # The "light" of "light oak".
                    return kind, tuple(word for word in words[end:] if not self._is_aside(word))
        return None, ()

    def _is_aside(self, word: str) -> bool:
        names = self.vocabulary
        looks = (names.colors, names.materials, names.styles, names.features)
        return word.isdigit() or word in _ASIDES or any((word,) in tree.phrases for tree in looks)


@cache
def namer(vocabulary: Vocabulary) -> Namer:
    return Namer(vocabulary)


def mentioned(tree: Tree, words: Words) -> str | None:
    """The first term that the words mention, or a more exact one of its family that they mention too."""
    spans = (words[start : start + length] for start in range(len(words)) for length in (3, 2, 1))
    found = [tree.phrases[span] for span in spans if span in tree.phrases]
    family = [name for name in found if tree.is_a(name, found[0])]
    return max(family, key=lambda name: len(tree.lineage(name)), default=None)


def named(category: str, name: str, **fields: Any) -> RoomObject:
    """An object that keeps its source's name. A name that says more than the kind describes it too."""
    name = name.strip()[:MAX_LABEL]
    says_more = {word for word in words_of(name) if word.isalpha()} - {*words_of(category), "m", "mm", "cm", "x"}
    fields.setdefault("description", name if says_more else None)
    return RoomObject(category, extra={"name": name} if name else None, **fields)
