"""Typos, shorthand and contractions, turned into the words of the lexicon."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property, lru_cache
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from cr_refiner.rooms.words import plain, singular

_CONTRACTION = re.compile(r"(n't|'d|'ll|'m|'re|'ve|'s)$")
_IN_FULL = {"n't": "not", "'d": "would", "'ll": "will", "'m": "am", "'re": "are", "'ve": "have", "'s": "'s"}
_DRAWN_OUT = re.compile(r"(.)\1{2,}")
_VOWEL_OR_DOUBLE = re.compile(r"[aeiou]|(.)(?=\1)")
_LONGEST_WORD = 24


class Speller:
    """Repairs only what is no English word, so "bead" never becomes a bed. In a tie, `names` win."""

    def __init__(self, names: Iterable[str], phrases: Collection[str], shorthand: Mapping[str, str]) -> None:
        self._names = dict.fromkeys(" ".join(names).split())
        self._phrases = phrases
        self._known = self._names | dict.fromkeys(reversed(" ".join(phrases).split()))
        self._shorthand = {
            short: tuple(full.split()) for full, listed in shorthand.items() for short in listed.split()
        }  # fmt: skip
        self._by_initial: dict[str, list[str]] = {}
        for word in self._known:
            self._by_initial.setdefault(word[0], []).append(word)
        self.read = lru_cache(maxsize=16_384)(self._read)

    @cached_property
    def _by_skeleton(self) -> dict[str, str]:
        """For words typed without their vowels: "shlf", "ovr"."""
        return {_skeleton(word): word for word in reversed(self._known) if len(word) > 3}

    def _read(self, typed: str, is_a_name: bool = False) -> tuple[tuple[str, str], ...]:
        """Each word that `typed` stands for, and its singular."""
        word = typed.lower().replace("’", "'")
        if word in self._shorthand:
            words = self._shorthand[word]
        elif word.startswith("t'"):
            words = ("the", *self._repair(word[2:], typed))
        elif (ending := _CONTRACTION.search(word)) and ending.start():
            words = (*self._repair(word[: ending.start()], typed), _IN_FULL[ending[0]])
        else:
            words = self._repair(word, typed)
        if is_a_name and len(words) == 1 and word not in self._shorthand and singular(words[0]) not in self._names:
            words = (plain(word),)  # Dutch is no slip for ditch.
        return tuple((each, each if each == "'s" else singular(each)) for each in words)

    def _repair(self, word: str, typed: str) -> tuple[str, ...]:
        word = plain(word) or word
        if word in self._shorthand:
            return self._shorthand[word]
        if singular(word) in self._known or not word.isalpha() or len(word) > _LONGEST_WORD or is_english(word):
            return (word,)
        for shorter in (_DRAWN_OUT.sub(r"\1\1", word), _DRAWN_OUT.sub(r"\1", word)):
            if singular(shorter) in self._known:
                return (shorter,)
        if word.endswith("ish") and word[:-3] in self._known:
            return (word[:-3],)
        if _skeleton(word) == word and (full := self._by_skeleton.get(singular(word))):
            return (full + "s" * (word != singular(word)),)
        # A capital marks a name (Kyoto, Picasso), which is less likely a slip of two letters.
        slips = 2 if len(word) >= 8 or (len(word) == 7 and typed.islower()) else 1
        return self._halves(word) or self._nearest(word, 1) or self._nearest(word, slips) or (word,)

    def _nearest(self, word: str, slips: int) -> tuple[str, ...]:
        stem = singular(word)
        candidates = self._by_initial.get(word[0], [])
        if len(word) <= 3:
            candidates = [each for each in candidates if sorted(each) == sorted(word)]
        elif len(word) >= 6 and slips == 1:
            candidates = list(self._known)
        for form in dict.fromkeys((stem, word)):
            found = process.extract(form, candidates, scorer=OSA.distance, score_cutoff=slips, limit=None)
            if found := [each for each in found if each[1] < 2 or len(set(form) ^ set(each[0])) < 3]:
                # Fingers drop and swap letters more often than they add or change them.
                best = min(found, key=lambda each: (each[1], not set(form) <= set(each[0]), each[2]))[0]
                return (best + "s" if form != word and singular(best + "s") == best else best,)
        return ()

    def _halves(self, word: str) -> tuple[str, ...]:
        for cut in range(2, len(word) - 1):
            first, second = word[:cut], singular(word[cut:])
            if (
                len(word) > 7 and min(cut, len(second)) > 2 and first in self._names and second in self._names
            ) or f"{first} {second}" in self._phrases:
                return word[:cut], word[cut:]
        return ()


def _skeleton(word: str) -> str:
    return word[:1] + _VOWEL_OR_DOUBLE.sub("", word[1:])


def is_english(word: str) -> bool:
    return len(word) < 3 or class_of(word) is not None


def class_of(word: str) -> str | None:
    """Whether an English word most often names a "being" or a "thing", is an "adjective", or is "other"."""
    stem = singular(word)
    for name, words in _english().items():
        if words[min(bisect_left(words, stem), len(words) - 1)] == stem:
            return name
    return None


@cache
def _english() -> dict[str, list[str]]:
    # The lists are sorted, and searching them as they are saves building sets at start-up.
    text = (Path(__file__).with_name("words") / "english.toml").read_text(encoding="utf-8")
    return {name: listed.split() for name, listed in tomllib.loads(text).items()}
