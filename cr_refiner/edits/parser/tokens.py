"""The pieces that a sentence is cut into: tagged phrases, and the noun phrases made of them."""

from dataclasses import dataclass, field
from typing import Literal

Polarity = Literal["wanted", "old", "banned"]
"""Of the values in "from grey to blue, never red": grey is old, blue is wanted and red is banned."""

MOST = 1_000_000
"""Larger numbers are read as this."""

LOOKS = frozenset({"style", "material", "color", "feature"})
SIZES = frozenset({"size", "bulk", "comparative"})
QUALITIES = LOOKS | SIZES | {"mood"}
DETERMINERS = frozenset({"the", "my", "a", "another", "no", "all"})
HEADS = frozenset({"kind", "one", "part", "room", "room_type", "being", "thing"})
COMMANDS = frozenset({"add", "put", "remove", "swap", "substitute", "make", "provide", "keep"})
SWAPS = ("swap", "substitute")
FOREIGN = ("being", "thing", "unknown")
"""Heads of nouns that name no kind of furniture."""
TO_THE_ROOM = ("against_wall", "corner", "centre")
WISHES = frozenset({"want", "should", "would"})
BREAKS = frozenset({"stop", "comma", "and", "but", "if", "because", "so"})


@dataclass(slots=True, eq=False)
class Token:
    """A phrase of the text. `tag` is a heading of the word lists, or a facet of the vocabulary."""

    tag: str
    value: str = ""
    """Its canonical name, or which of its tag's meanings it has."""
    start: int = 0
    end: int = 0
    words: str = ""
    """Its words as typed, in lower case and with spelling repaired."""
    amount: float = 0.0
    """Of a number; of a length, in metres; of an area, in square metres."""
    plural: bool = False
    is_a_name: bool = False
    """It has a capital that no sentence's start explains."""
    polarity: Polarity = "wanted"
    lead: str = ""
    """The tag of the function word that introduces it."""
    is_denied_outright: bool = False
    """Only small words stand between it and the "not" that bans it."""
    described: bool = False
    """It stands in a definite noun phrase ("the grey sofa"), so it more likely describes than asks."""
    target: "Noun | None" = None
    """Of a relation or a likeness: the object that it points at."""


@dataclass(slots=True, eq=False)
class Noun(Token):
    """A noun phrase. `head` is the tag of its main word, and `value` that word's name."""

    head: str = "kind"
    determiner: str = ""
    number: int | None = None
    partitive: bool = False
    """One of the chairs."""
    is_physical: bool = False
    """Of an unknown head: it names an object, as hammock does and change does not."""
    is_different: bool = False
    """A different sofa."""
    is_exact: bool = False
    """This exact sofa."""
    modifiers: list[Token] = field(default_factory=list)

    @property
    def definite(self) -> bool:
        return self.determiner in ("the", "my", "all") or self.head == "it"


NOTHING = Token("")


def at(tokens: list[Token], index: int) -> Token:
    """The token at `index`, or one with no tag beyond either end."""
    return tokens[index] if 0 <= index < len(tokens) else NOTHING
