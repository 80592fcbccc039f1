"""The vocabulary's names that a sentence holds, by any synonym, with small misspellings forgiven."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of

# Shorter words are one slip away from too many ordinary ones: "would" and "wood", "stable" and "table".
_SHORTEST_MENDED = 8


class Mention(NamedTuple):
    facet: str
    name: str
    words: tuple[str, ...]


def trees_of(vocabulary: Vocabulary) -> dict[str, Tree]:
    return {
        "kind": vocabulary.kinds, "style": vocabulary.styles, "material": vocabulary.materials,
        "color": vocabulary.colors, "feature": vocabulary.features, "room type": vocabulary.room_types,
    }  # fmt: skip


def mentions(text: str, vocabulary: Vocabulary) -> list[Mention]:
    """In the order of the text. Where names overlap, the longest wins: "coffee table" is no mention of a table."""
    return list(_scan(words_of(text), vocabulary))


def _scan(written: tuple[str, ...], vocabulary: Vocabulary) -> Iterator[Mention]:
    phrases, known = _phrases(vocabulary)
    words = tuple(_mended(word, known) for word in written)
    longest, start = max(map(len, phrases)), 0
    while start < len(words):
        ends = range(min(len(words), start + longest), start, -1)
        end = next((end for end in ends if words[start:end] in phrases), start + 1)
        for facet, name in phrases.get(words[start:end], ()):
            yield Mention(facet, name, written[start:end])
        start = end


def _mended(word: str, known: tuple[str, ...]) -> str:
    if len(word) < _SHORTEST_MENDED:
        return word
    nearest = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=1)
    return nearest[0] if nearest and nearest[0][0] == word[0] else word


@cache
def _phrases(vocabulary: Vocabulary) -> tuple[dict[tuple[str, ...], list[tuple[str, str]]], tuple[str, ...]]:
    phrases: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for facet, tree in trees_of(vocabulary).items():
        for words, name in tree.phrases.items():
            phrases.setdefault(words, []).append((facet, name))
    for name, mood in vocabulary.moods.items():
        for words in {words_of(each) for each in (name, *mood.names)}:
            phrases.setdefault(words, []).append(("mood", name))
    return phrases, tuple(sorted({word for words in phrases for word in words}))
