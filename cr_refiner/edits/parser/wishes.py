"""What each clause may be asking for, and the choice among them: a remedy outranks the complaint that led to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from cr_refiner.edits.operations import (
    Add,
    Avoid,
    Count,
    Keep,
    Limit,
    LimitArea,
    Looks,
    MatchLooks,
    Move,
    Operation,
    Remove,
    Replace,
    Resize,
    Seats,
    SetLooks,
)
from cr_refiner.edits.parser.scene import Scene

GROWING = ("larger", "wider", "taller", "deeper", "longer")
_OVERALL = ("larger", "smaller")
_FACETS = ("styles", "materials", "colors")
_CHANGED_BY = {"width": ("wider", "narrower"), "height": ("taller", "lower"), "depth": ("deeper", "shallower")}


class Strength(IntEnum):
    GUESSED = 0
    """Stands only if the text says nothing else: "I keep tripping over the stool"."""
    IMPLIED = 1
    """Stands if nothing else is said about that object: "I hate the stool"."""
    SUGGESTED = 2
    """A new value in a remark: "my heart says blue"."""
    ASKED = 3


@dataclass(slots=True, eq=False)
class Wish:
    operation: Operation | None
    """None for a request that no operation carries; then `words` is that request."""
    strength: Strength
    kind: str | None = None
    words: str = ""
    insistent: bool = False
    """It is not to be explained away: "far too narrow" by new looks, "everything" by one object."""
    corrects: bool = False
    """It follows "no, wait", and so outranks what came before."""
    setting: Sequence[str] = ()
    """The kinds that its clause names."""


def reconcile(wishes: list[Wish], scene: Scene) -> list[Wish]:
    """The wishes that stand."""
    changes = [wish for wish in wishes if not isinstance(wish.operation, Keep)]
    complained_of = {
        wish.kind for wish in wishes if isinstance(wish.operation, Avoid | Remove) and wish.strength == Strength.IMPLIED
    }
    for wish in changes:
        if wish.kind in complained_of and isinstance(wish.operation, SetLooks) and not wish.operation.looks.features:
            wish.strength = max(wish.strength, Strength.IMPLIED)  # "Why be grey when it could be red?"
    if any(wish.strength > Strength.GUESSED for wish in changes):
        wishes = [wish for wish in wishes if wish.strength > Strength.GUESSED]
    elif changes:
        best = min(changes, key=_doubt)
        wishes = [wish for wish in wishes if wish is best or wish not in changes]
    if len(wishes) < 2:
        return wishes
    by_root: dict[str | None, list[Wish]] = {}
    for wish in wishes:
        by_root.setdefault(wish.kind and scene.vocabulary.kinds.root(wish.kind), []).append(wish)
    dropped: set[Wish] = set()
    for group in by_root.values():
        for wish in group:
            rivals = (other for other in group if other is not wish and other not in dropped)
            if any(scene.is_related(wish.kind, other.kind) and _yields(wish, other) for other in rivals):
                dropped.add(wish)
    standing = [wish for wish in wishes if wish not in dropped]
    return _merged([wish for wish in standing if not _is_a_reason(wish, standing, scene)])


def _doubt(wish: Wish) -> int:
    order = (Limit, Move, Resize, Count, SetLooks, Add, Replace, Avoid, Remove)
    if (wish.kind is None and not isinstance(wish.operation, SetLooks)) or type(wish.operation) not in order:
        return len(order) + (not wish.operation)
    return order.index(type(wish.operation)) + (wish.kind is None) * 2


def _yields(wish: Wish, other: Wish) -> bool:
    """Whether `other`, which is about the same object, makes `wish` idle."""
    mine, theirs = wish.operation, other.operation
    if mine is None or theirs is None:
        return mine is None and theirs is not None and wish.strength <= other.strength and wish.kind is not None
    if isinstance(theirs, Keep):
        return isinstance(mine, Remove) and wish.strength < Strength.ASKED
    if theirs.soft and not mine.soft:
        return isinstance(mine, Remove) and wish.strength < other.strength
    if (
        isinstance(mine, SetLooks | Avoid | MatchLooks)
        and isinstance(theirs, Replace)
        and wish.strength < Strength.ASKED
    ):
        return True
    if isinstance(mine, Keep):
        return not (mine.exact and isinstance(theirs, Move | Count | Add))
    if isinstance(mine, Resize) and isinstance(theirs, Resize) and (mine.to in _OVERALL) != (theirs.to in _OVERALL):
        # "Too tall, so a smaller one" is about height.
        overall, exact = (wish, other) if mine.to in _OVERALL else (other, wish)
        is_same_way = (mine.to in GROWING) == (theirs.to in GROWING)
        if is_same_way and min(overall.strength, exact.strength) == Strength.IMPLIED:
            exact.strength = max(exact.strength, overall.strength)
            overall.strength = Strength.IMPLIED
            return wish is overall
    if isinstance(mine, Avoid) and isinstance(theirs, SetLooks) and _answers(theirs.looks, mine.looks):
        return other.strength >= min(wish.strength, Strength.SUGGESTED)
    if wish.strength < other.strength:
        return _is_cured_by(wish, theirs)
    if isinstance(mine, Remove):
        is_whole = mine.subject == type(mine.subject)(kind=mine.subject.kind)
        said_again = isinstance(theirs, SetLooks | Resize | Limit | Replace | Count | Move | Avoid)
        return (
            said_again
            and other.strength >= wish.strength
            and (is_whole or mine.subject == getattr(theirs, "subject", None))
        )
    if isinstance(mine, Resize) and isinstance(theirs, LimitArea):
        return True
    if isinstance(mine, Resize) and isinstance(theirs, Limit):
        return mine.to in ("larger", "smaller", *_CHANGED_BY[theirs.dimension])
    if isinstance(mine, Add | Count) and isinstance(theirs, Count):
        return theirs.at_least == theirs.at_most and not (isinstance(mine, Count) and mine.at_least == mine.at_most)
    return isinstance(mine, Resize) and isinstance(theirs, Replace | Count | Seats) and wish.strength < Strength.ASKED


def _answers(wanted: Looks, rejected: Looks) -> bool:
    return all(getattr(wanted, facet) for facet in (*_FACETS, "features") if getattr(rejected, facet))


def _is_cured_by(wish: Wish, remedy: Operation) -> bool:
    """New looks cure no size that is far out, and a new size is no answer to a wish for new looks."""
    if isinstance(wish.operation, Resize) and wish.insistent:
        return not isinstance(remedy, SetLooks | Avoid)
    if isinstance(wish.operation, SetLooks):
        is_unanswered = isinstance(remedy, Resize | Limit | Move | Count) and wish.strength == Strength.SUGGESTED
        return not is_unanswered and not isinstance(remedy, Avoid)
    return True


def _is_a_reason(wish: Wish, wishes: list[Wish], scene: Scene) -> bool:
    """Whether a wish only explains another, which is about something else."""
    operation = wish.operation
    others = [other for other in wishes if other is not wish and not isinstance(other.operation, Keep)]
    stronger = [other for other in others if other.strength > wish.strength]
    if wish.kind is None:
        if wish.strength < Strength.ASKED:
            return bool(stronger) or any(other.kind for other in others)
        # "I want the room to feel Nordic, starting with a Nordic bed."
        names = _names(operation) if isinstance(operation, SetLooks) and not wish.insistent else set()
        return any(other.kind and names & _names(other.operation) for other in others)
    if wish.strength != Strength.IMPLIED:
        return False
    if isinstance(operation, Add) and any(isinstance(other.operation, Add | Replace) for other in stronger):
        return True
    # "The bed dwarfs the nightstands" is cured by changing either.
    return len(wish.setting) > 1 and any(
        scene.is_related(other.kind, kind) for other in stronger for kind in wish.setting
    )


def _names(operation: Operation | None) -> set[str]:
    looks = getattr(operation, "looks", None)
    return {name for facet in _FACETS for name in getattr(looks, facet, ())}


def _merged(wishes: list[Wish]) -> list[Wish]:
    """Says each thing once: looks for one object are joined, and of two rival values the first or the corrected."""
    merged: list[Wish] = []
    firsts: dict[object, Wish] = {}
    for wish in wishes:
        operation = wish.operation
        key = _topic(operation) if operation else wish.words
        if (first := firsts.setdefault(key, wish)) is wish:
            merged.append(wish)
        elif isinstance(operation, SetLooks) and isinstance(first.operation, SetLooks):
            weak, strong = (first.operation, operation) if wish.corrects else (operation, first.operation)
            first.operation = operation.model_copy(update={"looks": overlaid(weak.looks, strong.looks)})
        elif isinstance(operation, Limit) and isinstance(first.operation, Limit):
            bounds = operation.model_dump(include={"at_least", "at_most"}, exclude_none=True)
            first.operation = first.operation.model_copy(update=bounds)
        elif not isinstance(operation, Add | Resize) or (isinstance(operation, Add) and operation.place):
            first.operation = operation
    return merged


def _topic(operation: Operation) -> object:
    if isinstance(operation, Add):
        return operation.op, operation.kind, operation.looks, operation.soft
    detail = getattr(operation, "dimension", None) or getattr(operation, "to", None) or getattr(operation, "mood", None)
    if isinstance(operation, Move):
        return operation.op, operation.subject, operation.place.anchor or operation.place.relation
    if isinstance(operation, Avoid):
        return operation
    return operation.op, getattr(operation, "subject", None), operation.soft, detail


def overlaid(under: Looks, over: Looks) -> Looks:
    return Looks(
        styles=over.styles or under.styles,
        materials=over.materials or under.materials,
        colors=over.colors or under.colors,
        features=tuple(dict.fromkeys(under.features + over.features)),
    )
