"""What is left of an earlier request for looks, size or place, once a later one has had its way."""

from collections.abc import Callable
from typing import TypeVar

from cr_refiner.agents.subjects import Subjects, changed, subject_of
from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Aspect, Looks, Operation, Placement
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

Bounded = TypeVar("Bounded", ops.Limit, ops.LimitArea, ops.Count)

FIELDS: dict[Aspect, str] = {"style": "styles", "material": "materials", "color": "colors"}
_SHAPES = frozenset({"round", "square", "oval", "rectangular"})
_OPPOSITE_MOODS = ({"warmer", "cooler"}, {"lighter", "darker"}, {"bolder", "calmer"})
_ROOM_SPOTS = frozenset({"against_wall", "corner", "centre"})
_DIMENSIONS = ("width", "height", "depth")
_GROWTH: dict[str, dict[str, int]] = {
    "larger": {"width": 1, "depth": 1}, "smaller": {"width": -1, "depth": -1},
    "wider": {"width": 1}, "narrower": {"width": -1}, "taller": {"height": 1}, "lower": {"height": -1},
    "deeper": {"depth": 1}, "shallower": {"depth": -1},
}  # fmt: skip


def looks_without(looks: Looks, goes: Callable[[str, str], bool]) -> Looks:
    """`goes` is given each field and name."""
    return Looks(**{field: tuple(name for name in names if not goes(field, name)) for field, names in looks})


def overlaid(earlier: Looks, later: Looks) -> Looks:
    """A colour replaces a colour and keeps the material."""
    kept = _uncontradicted(earlier, later)
    return Looks(**{field: names + getattr(later, field) for field, names in kept})


def is_among(field: str, name: str, looks: Looks, vocabulary: Vocabulary) -> bool:
    """Oak is among looks that name wood."""
    return any(each in getattr(looks, field) for each in getattr(vocabulary, field).lineage(name))


def describes(said: Looks, given: Looks, vocabulary: Vocabulary) -> bool:
    """Whether "the wooden desk" can mean one that an edit made oak."""
    return any(is_among(field, name, said, vocabulary) for field, names in given for name in names)


def places_clash(earlier: Placement, later: Placement) -> bool:
    if earlier.anchor and earlier.anchor == later.anchor:
        return (earlier.relation == "facing") == (later.relation == "facing")
    if earlier.negated or later.negated:
        return earlier.relation == later.relation and earlier.anchor == later.anchor
    return _sort_of_place(earlier) == _sort_of_place(later) != "far"


def narrowed(earlier: Bounded, later: Bounded) -> Bounded:
    """`later`, with the bound that only `earlier` gives where both can hold."""
    low = later.at_least or earlier.at_least
    high = earlier.at_most if later.at_most is None else later.at_most
    if earlier.at_least == earlier.at_most or (low and high is not None and low > high):
        return later
    return changed(later, at_least=low, at_most=high)


def left_of(earlier: Operation, later: Operation, subjects: Subjects) -> Operation | None:
    """`earlier` less what `later` contradicts, or None when that is all of it."""
    if isinstance(earlier, ops.SetRoomType | ops.LimitArea):
        resizes_room = isinstance(later, ops.Resize) and later.subject.kind is None and earlier.op == "area"
        return None if earlier.op == later.op or resizes_room else earlier
    if isinstance(later, ops.LimitArea):
        return None if isinstance(earlier, ops.Resize) and earlier.subject.kind is None else earlier
    if (subject := subject_of(later)) is None:
        return _ban_left(earlier, later, subjects)
    if isinstance(earlier, ops.Avoid):
        return _ban_left(earlier, later, subjects)
    about = ops.Subject(kind=earlier.kind) if isinstance(earlier, ops.Add | ops.Replace) else earlier.subject
    if not subjects.covers(subject, about):
        return earlier
    if isinstance(earlier, ops.SetLooks | ops.Add | ops.Replace):
        looks = _looks_left(earlier, later, subjects.vocabulary)
        return changed(earlier, looks=looks) if looks or earlier.op != "set" else None
    if isinstance(earlier, ops.MatchLooks):
        aspects = earlier.aspects or ("material", "color")
        left = tuple(aspect for aspect in aspects if aspect not in _aspects_given(later))
        return earlier if left == aspects else changed(earlier, aspects=left) if left else None
    if subject.kind is None and about.kind is not None:
        return earlier
    return None if _is_overruled(earlier, later, subjects) else earlier


def _uncontradicted(earlier: Looks, later: Looks) -> Looks:
    def goes(field: str, name: str) -> bool:
        if field != "features":
            return bool(getattr(later, field))
        return name in later.features or (name in _SHAPES and not _SHAPES.isdisjoint(later.features))

    return looks_without(earlier, goes)


def _aspects_given(operation: Operation) -> tuple[Aspect, ...]:
    if isinstance(operation, ops.MatchLooks):
        return operation.aspects or ("material", "color")
    if isinstance(operation, ops.SetLooks):
        return tuple(aspect for aspect, field in FIELDS.items() if getattr(operation.looks, field))
    return ()


def _looks_left(earlier: ops.SetLooks | ops.Add | ops.Replace, later: Operation, vocabulary: Vocabulary) -> Looks:
    looks = earlier.looks
    match later:
        case ops.SetLooks(soft=True) if not earlier.soft:
            # "Ideally oak" refines a demand for wood, and does not lift it.
            refining = looks_without(later.looks, lambda field, name: is_among(field, name, looks, vocabulary))
            return _uncontradicted(looks, refining) if later.looks != looks else Looks()
        case ops.SetLooks():
            return _uncontradicted(looks, later.looks)
        case ops.Avoid(looks=banned):
            return looks_without(looks, lambda field, name: is_among(field, name, banned, vocabulary))
        case ops.MatchLooks():
            matched = {FIELDS[aspect] for aspect in _aspects_given(later)}
            return looks_without(looks, lambda field, _: field in matched)
    return looks


def _ban_left(earlier: Operation, later: Operation, subjects: Subjects) -> Operation | None:
    if not isinstance(earlier, ops.Avoid) or not isinstance(later, ops.SetLooks | ops.Add | ops.Replace):
        return earlier
    about = later.subject if isinstance(later, ops.SetLooks) else ops.Subject(kind=later.kind)
    if not subjects.overlap(earlier.subject, about):
        return earlier
    wanted = {
        (field, ancestor)
        for field, names in later.looks
        for name in names
        for ancestor in getattr(subjects.vocabulary, field).lineage(name)
    }
    looks = looks_without(earlier.looks, lambda field, name: (field, name) in wanted)
    return changed(earlier, looks=looks) if looks else None


def _is_overruled(earlier: Operation, later: Operation, subjects: Subjects) -> bool:
    match earlier, later:
        case ops.Resize(), ops.Resize():
            return any(_GROWTH[later.to].get(axis) == -sign for axis, sign in _GROWTH[earlier.to].items())
        case ops.Resize(), ops.Limit():
            return _rules_out(later, earlier, subjects)
        case ops.Limit(), ops.Resize():
            return _rules_out(earlier, later, subjects)
        case ops.Limit(), ops.Limit():
            return earlier.dimension == later.dimension
        case (ops.Seats(), ops.Resize(to=to)) | (ops.Resize(to=to), ops.Seats()):
            return _GROWTH[to].get("width") == -1
        case ops.Move(), ops.Move():
            return places_clash(earlier.place, later.place)
        case ops.SetMood(), ops.SetMood():
            return earlier.mood == later.mood or {earlier.mood, later.mood} in _OPPOSITE_MOODS
        case (ops.Seats(), ops.Seats()) | (ops.Keep(), ops.Keep()):
            return True
        case ops.Count(), ops.Count():
            return subjects.same(earlier.subject, later.subject)
        case ops.Keep(exact=True), _:
            return later.op not in ("move", "count")
        case _, ops.Keep(exact=True):
            return earlier.op not in ("move", "count")
    return False


def _rules_out(limit: ops.Limit, resize: ops.Resize, subjects: Subjects) -> bool:
    """ "Wider" and "under 2 m wide" both hold, unless the piece is 2 m wide already."""
    if not (sign := _GROWTH[resize.to].get(limit.dimension)):
        return False
    if limit.at_least == limit.at_most:
        return True
    read, axis = trait_reader(subjects.vocabulary), _DIMENSIONS.index(limit.dimension)
    things = subjects.reference.objects if subjects.reference else ()
    lengths = [each.size[axis] for each in things if each.size and f"kind:{limit.subject.kind}" in read(each).tags]
    if sign > 0:
        return limit.at_most is not None and max(lengths, default=limit.at_most) >= limit.at_most
    return limit.at_least is not None and min(lengths, default=limit.at_least) <= limit.at_least


def _sort_of_place(place: Placement) -> str:
    if place.relation in ("facing", "far"):
        return place.relation
    return "in the room" if place.relation in _ROOM_SPOTS else "by an object"
