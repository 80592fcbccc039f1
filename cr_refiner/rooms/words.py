"""Labels and descriptions as plain words, so that "TV_Stands" and "tv stand" meet."""

import re
import unicodedata
from functools import lru_cache

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_ACCENT_OR_POSSESSIVE = re.compile(r"[\u0300-\u036f]|['’]s\b")
_IRREGULAR = {"shelves": "shelf", "bookshelves": "bookshelf", "feet": "foot", "knives": "knife", "leaves": "leaf"}
_NOT_PLURAL = frozenset({"canvas", "christmas", "always", "series", "does", "perhaps"})


@lru_cache(maxsize=65_536)
def singular(word: str) -> str:
    """A lower-case word without its plural ending."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) < 3 or word[-1] != "s" or word in _NOT_PLURAL or word.endswith(("ss", "us", "is")):
        return word
    if len(word) == 3 and word[1] in "aeiou":
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("ches", "shes", "sses", "xes")) else word[:-1]


def plain(text: str) -> str:
    """Lower case, with no accents and no possessives."""
    if text.isascii() and "'" not in text:
        return text.lower()
    return _ACCENT_OR_POSSESSIVE.sub("", unicodedata.normalize("NFKD", text.casefold()))


@lru_cache(maxsize=65_536)
def words_of(label: str) -> tuple[str, ...]:
    """The singular, lower-case words of a label, however it is joined: "KingSize_Beds" gives king, size, bed."""
    return tuple(map(singular, _WORD.findall(plain(_CAMEL_HUMP.sub(" ", label)))))


def plural(name: str) -> str:
    """The plural of a kind's name: "chest of drawers" gives "chests of drawers"."""
    head, of, rest = name.partition(" of ")
    if head.endswith("shelf"):
        head = head[:-1] + "ves"
    elif head.endswith(("ch", "sh", "ss", "x")):
        head += "es"
    elif head.endswith("y") and head[-2:-1] not in "aeiou":
        head = head[:-1] + "ies"
    elif not head.endswith("s"):
        head += "s"
    return head + of + rest


def with_article(phrase: str) -> str:
    """Gives "a sofa", "an armchair"."""
    vowel_sound = phrase[:1].lower() in "aeiou" and not phrase.lower().startswith(("eu", "u-", "uni"))
    return f"{'an' if vowel_sound or phrase.lower().startswith('l-') else 'a'} {phrase}"
