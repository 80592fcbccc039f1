"""Every phrase that the parser knows: its own word lists, and the vocabulary's names."""

import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from cr_refiner.edits.parser.spelling import Speller
from cr_refiner.rooms.units import METRES_PER_UNIT
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.rooms.words import singular, words_of

_FOLDER = Path(__file__).with_name("words")
_BELOW_THE_VOCABULARY = ("chatter", "things", "details", "grammar", "verbs", "sizes", "places")


class Lexicon:
    """Phrases, as singular words joined by spaces, and the tag and value of each."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.phrases: dict[str, tuple[str, str]] = {}
        for name in _BELOW_THE_VOCABULARY:
            self.phrases.update(_entries(name))
        # "In" is a unit only after a number, which `measures` sees to.
        self.phrases.update((unit, ("unit", str(size))) for unit, size in METRES_PER_UNIT.items() if unit != "in")
        for name, mood in vocabulary.moods.items():
            self.phrases.update((" ".join(words_of(each)), ("mood", name)) for each in (name, *mood.names))
        trees = {
            "feature": vocabulary.features, "room_type": vocabulary.room_types, "style": vocabulary.styles,
            "color": vocabulary.colors, "material": vocabulary.materials, "kind": vocabulary.kinds,
        }  # fmt: skip
        names = {" ".join(words): (tag, name) for tag, tree in trees.items() for words, name in tree.phrases.items()}
        self.phrases.update(names)
        self.phrases.update(_entries("overrides"))
        self.openings = {phrase[:i] for phrase in self.phrases if " " in phrase for i in _spaces(phrase)}
        """The first words of longer phrases."""
        self.speller = Speller(names, self.phrases, table("spellings"))


@cache
def lexicon_of(vocabulary: Vocabulary) -> Lexicon:
    return Lexicon(vocabulary)


@cache
def table(name: str) -> dict[str, Any]:
    """One of the files under words/."""
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _entries(name: str) -> Iterator[tuple[str, tuple[str, str]]]:
    for tag, lists in table(name).items():
        for value, listed in ({"": lists} if isinstance(lists, str) else lists).items():
            meaning = (tag, value)
            for pattern in listed.split(","):
                for phrase in expand(pattern):
                    yield phrase, meaning


def expand(pattern: str) -> list[str]:
    """The phrases that an entry stands for: `a/b` is either word, `a?` is optional, and `a*` adds -ed and -ing."""
    if (word := pattern.strip()).isalpha():
        return [singular(word)]
    choices = []
    for slot in pattern.split():
        words = [form for word in slot.removesuffix("?").split("/") for form in _forms(word)]
        choices.append([*words, ""] if slot.endswith("?") else words)
    return [" ".join(filter(None, words)) for words in product(*choices)] if choices else []


def _forms(word: str) -> tuple[str, ...]:
    if len(word) < 2 or not word.endswith("*"):
        return (singular(word),)
    word = word[:-1]
    if word[-1] == "y" and word[-2] not in "aeiou":
        return word, word[:-1] + "ied", word + "ing"
    vowels = [letter in "aeiou" for letter in word]
    short = vowels[-3:] == [False, True, False] and word[-1] not in "wxy" and (sum(vowels) == 1 or word[-3:] == "mit")
    stem = word + word[-1] if short else word.removesuffix("e")
    return word, stem + "ed", stem + "ing"


def _spaces(phrase: str) -> Iterator[int]:
    index = -1
    while (index := phrase.find(" ", index + 1)) > 0:
        yield index
