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
    SetMood,
    Subject,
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
    is_withdrawn: bool = False
    """It became part of a later wish."""
    setting: Sequence[str] = ()
    """The kinds that its clause names."""


def reconcile(wishes: list[Wish], scene: Scene) -> list[Wish]:
    """The wishes that stand."""
    wishes = [wish for wish in wishes if not wish.is_withdrawn]
    if len(wishes) < 2:
        return wishes
    distinct = {(wish.operation, wish.words, wish.strength): wish for wish in wishes}
    wishes = _without_idle_guesses(list(distinct.values()))
    dropped: set[Wish] = set()
    for wish in wishes:
        rivals = (other for other in wishes if other is not wish and other not in dropped)
        if any(scene.is_related(wish.kind, other.kind) and _yields(wish, other) for other in rivals):
            dropped.add(wish)
    standing = [wish for wish in wishes if wish not in dropped]
    return _merged([wish for wish in standing if not _is_a_reason(wish, standing, scene)])


def _without_idle_guesses(wishes: list[Wish]) -> list[Wish]:
    """Guesses go, unless there is nothing else; then the likeliest stays."""
    changes = [wish for wish in wishes if not isinstance(wish.operation, Keep)]
    complaints = (wish for wish in changes if wish.strength == Strength.IMPLIED)
    complained_of = {wish.kind for wish in complaints if isinstance(wish.operation, Avoid | Remove)}
    for wish in changes:
        if wish.kind in complained_of and isinstance(wish.operation, SetLooks) and not wish.operation.looks.features:
            wish.strength = max(wish.strength, Strength.IMPLIED)  # "Why be grey when it could be red?"
    is_all_guesswork = all(wish.strength == Strength.GUESSED for wish in changes)
    best = min(changes, key=_doubt, default=None) if is_all_guesswork else None
    return [wish for wish in wishes if wish.strength > Strength.GUESSED or wish is best]


def _doubt(wish: Wish) -> int:
    order = (Limit, Move, Resize, Count, SetLooks, Add, Replace, Avoid, Remove)
    if (wish.kind is None and not isinstance(wish.operation, SetLooks)) or type(wish.operation) not in order:
        return len(order) + (not wish.operation)
    return order.index(type(wish.operation)) + (wish.kind is None) * 2


def _yields(wish: Wish, other: Wish) -> bool:
    """Whether `other`, which is about the same object, makes `wish` idle."""
    mine, theirs = wish.operation, other.operation
    if mine is None or theirs is None:
        return theirs is not None and wish.strength <= other.strength and wish.kind is not None
    if _pick_of(mine) and _pick_of(theirs) not in (None, _pick_of(mine)):
        return False
    if isinstance(theirs, Keep) or (theirs.soft and not mine.soft):
        return isinstance(mine, Remove) and wish.strength < Strength.ASKED
    if isinstance(mine, Keep):
        return not (mine.exact and isinstance(theirs, Move | Count | Add))
    if isinstance(mine, Resize) and isinstance(theirs, Resize) and _one_sharpens_the_other(wish, mine, other, theirs):
        return mine.to in _OVERALL
    if isinstance(mine, Avoid) and isinstance(theirs, SetLooks) and _answers(theirs.looks, mine.looks):
        return other.strength >= min(wish.strength, Strength.SUGGESTED)
    if wish.strength < Strength.ASKED and isinstance(theirs, Replace):
        return isinstance(mine, SetLooks | Avoid | MatchLooks | Resize | Remove) or wish.strength < other.strength
    if wish.strength < other.strength:
        return _is_cured_by(wish, theirs)
    return _says_less(mine, theirs) and (wish.strength == other.strength or not isinstance(mine, Remove))


def _pick_of(operation: Operation) -> str | None:
    subject: Subject = getattr(operation, "subject", Subject())
    return subject.pick


def _one_sharpens_the_other(wish: Wish, mine: Resize, other: Wish, theirs: Resize) -> bool:
    """Whether they are as in "too tall, so a smaller one", which is about height. If so, that wish is made firm."""
    is_a_pair = (mine.to in _OVERALL) != (theirs.to in _OVERALL) and (mine.to in GROWING) == (theirs.to in GROWING)
    if not is_a_pair or min(wish.strength, other.strength) != Strength.IMPLIED:
        return False
    overall, exact = (wish, other) if mine.to in _OVERALL else (other, wish)
    overall.strength, exact.strength = Strength.IMPLIED, max(wish.strength, other.strength)
    return True


def _says_less(mine: Operation, theirs: Operation) -> bool:
    """As "narrower" does beside "under 2 m wide", and "lose the sofa" beside "make it blue"."""
    if isinstance(mine, Remove):
        is_about_the_same = mine.subject in (Subject(kind=mine.subject.kind), getattr(theirs, "subject", None))
        return is_about_the_same and isinstance(theirs, SetLooks | Resize | Limit | Replace | Count | Move | Avoid)
    if isinstance(mine, Resize) and isinstance(theirs, Resize):
        # Of two opposite changes the earlier goes, being looked at first.
        is_one_dimension = any(mine.to in pair and theirs.to in pair for pair in (_OVERALL, *_CHANGED_BY.values()))
        return is_one_dimension and mine.to != theirs.to and mine.subject == theirs.subject
    if isinstance(mine, Resize):
        is_measured = isinstance(theirs, Limit) and mine.to in (*_OVERALL, *_CHANGED_BY[theirs.dimension])
        return is_measured or isinstance(theirs, LimitArea)
    is_vague = isinstance(mine, Add) or (isinstance(mine, Count) and mine.at_least != mine.at_most)
    return is_vague and isinstance(theirs, Count) and theirs.at_least == theirs.at_most


def _answers(wanted: Looks, rejected: Looks) -> bool:
    return all(getattr(wanted, facet) for facet in (*_FACETS, "features") if getattr(rejected, facet))


def _is_cured_by(wish: Wish, remedy: Operation) -> bool:
    """New looks cure no size that is far out, and a new size is no answer to a wish for new looks."""
    if isinstance(wish.operation, Resize) and wish.insistent:
        return not isinstance(remedy, SetLooks | Avoid)
    if isinstance(wish.operation, MatchLooks) and wish.insistent:
        facets = [f"{aspect}s" for aspect in wish.operation.aspects] or _FACETS
        return isinstance(remedy, SetLooks) and any(getattr(remedy.looks, facet) for facet in facets)
    if isinstance(wish.operation, SetMood) and wish.strength == Strength.SUGGESTED:
        return not isinstance(remedy, Avoid)
    if isinstance(wish.operation, Seats):
        return not isinstance(remedy, Add | SetLooks | Avoid | Move)
    if isinstance(wish.operation, SetLooks):
        is_unanswered = isinstance(remedy, Resize | Limit | Move | Count) and wish.strength == Strength.SUGGESTED
        return not is_unanswered and not isinstance(remedy, Avoid)
    return True


def _is_a_reason(wish: Wish, wishes: list[Wish], scene: Scene) -> bool:
    """Whether a wish only explains another, which is about something else."""
    operation = wish.operation
    if wish.kind is not None and wish.strength != Strength.IMPLIED:
        return False
    others = [other for other in wishes if other is not wish and not isinstance(other.operation, Keep)]
    if isinstance(operation, SetMood) and wish.strength >= Strength.SUGGESTED:
        others = [other for other in others if other.kind or not isinstance(other.operation, Avoid)]
    stronger = [other for other in others if other.strength > wish.strength]
    if wish.kind is None:
        if wish.strength < Strength.ASKED:
            return bool(stronger) or any(other.kind for other in others)
        # "I want the room to feel Nordic, starting with a Nordic bed."
        names = _names(operation) if isinstance(operation, SetLooks) and not wish.insistent else set()
        return any(other.kind and names & _names(other.operation) for other in others)
    if (
        isinstance(operation, Add)
        and not wish.insistent
        and any(isinstance(other.operation, Add | Replace) for other in stronger)
    ):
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
        elif isinstance(operation, Count):
            first.operation = operation if wish.corrects else first.operation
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
