"""What an edit demands of a room, in one shape: the number or share of objects that fit a selector."""

import math
from typing import Literal

from msgspec import Struct

from cr_refiner.edits.operations import Looks
from cr_refiner.rooms.traits import KNOWN
from cr_refiner.rooms.vocabulary import Tree, Vocabulary
from cr_refiner.rooms.words import words_of

Clause = frozenset[str]
Length = Literal["width", "height", "depth", "footprint"]
Shown = Literal["style", "material", "color", "word", "place"] | Length


class Selector(Struct, frozen=True):
    """Objects that have some tag of each clause in `needs` and none of `bans`, with this size and place."""

    needs: tuple[Clause, ...] = ()
    bans: Clause = frozenset()
    measure: Length | None = None
    at_least: float = 0.0
    at_most: float = math.inf
    relation: str | None = None
    anchor: str | None = None
    """The tag of the objects that `relation` is to; none for a relation to the walls."""
    negated: bool = False

    def fits_tags(self, tags: frozenset[str]) -> bool:
        return tags.isdisjoint(self.bans) and not any(map(tags.isdisjoint, self.needs))


class Requirement(Struct, frozen=True):
    """The number of objects that fit `selector` is between the bounds; with `among`, their share of those that fit it.

    A share of no objects meets nothing. With no selector, the bounds are on the room's floor area.
    """

    text: str
    operation: int
    selector: Selector | None
    at_least: float = 0.0
    at_most: float = math.inf
    among: Selector | None = None
    kind: str | None = None
    """What it is about; None for the whole room."""
    shown: tuple[Shown, ...] = ()
    """What its evidence shows of each such object; with nothing, their number."""
    was: str = ""
    """The same in the reference."""
    fallback: "Requirement | None" = None
    """A looser one that the best near misses meet: wood, for oak."""


def canonical(tree: Tree, name: str) -> str:
    """The vocabulary's name for it, or its plain words."""
    return name if name in tree else tree.find(name) or " ".join(words_of(name)) or name


def kind_selector(kind: str | None) -> Selector:
    return Selector((frozenset({f"kind:{kind}" if kind else "role:furniture"}),))


def look_clauses(looks: Looks, vocabulary: Vocabulary, *, families: bool = False) -> dict[Shown, list[Clause]]:
    """For each facet that `looks` names, the clauses that an object with those looks satisfies."""
    clauses: dict[Shown, list[Clause]] = {}
    facets: tuple[tuple[Shown, Tree, tuple[str, ...]], ...] = (
        ("style", vocabulary.styles, looks.styles),
        ("material", vocabulary.materials, looks.materials),
        ("color", vocabulary.colors, looks.colors),
    )
    for facet, tree, given in facets:
        if given:
            names = [canonical(tree, name) for name in given]
            tags = {f"{facet}:{tree.root(name) if families else name}" for name in names}
            clauses[facet] = [frozenset(tags | {f"word:{name}" for name in names if name not in tree})]
    for feature in () if families else looks.features:
        name = canonical(vocabulary.features, feature)
        words = [name] if name in vocabulary.features else name.split()
        clauses.setdefault("word", []).extend(frozenset({f"word:{word}"}) for word in words)
    return clauses


def having(selector: Selector, clauses: dict[Shown, list[Clause]]) -> Selector:
    return Selector((*selector.needs, *(clause for each in clauses.values() for clause in each)), selector.bans)


def lacking(selector: Selector, clauses: dict[Shown, list[Clause]]) -> Selector:
    """Known not to have these looks: an object of unknown colour is not "anything but grey"."""
    known = (frozenset({f"{facet}:{KNOWN}"}) for facet in clauses)
    return Selector((*selector.needs, *known), selector.bans | any_of(clauses))


def any_of(clauses: dict[Shown, list[Clause]]) -> Clause:
    return frozenset(tag for each in clauses.values() for clause in each for tag in clause)
