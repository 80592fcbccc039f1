"""Operations and their parts in plain words."""

from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Looks, Operation, Placement, Subject
from cr_refiner.rooms.words import plural, with_article

_RELATIONS = {
    "left": "left of the {}", "right": "right of the {}", "front": "in front of the {}", "behind": "behind the {}",
    "near": "next to the {}", "far": "well away from the {}", "above": "above the {}", "on": "on the {}",
    "under": "under the {}", "facing": "facing the {}", "either_side": "either side of the {}",
    "against_wall": "against a wall", "corner": "in a corner", "centre": "in the middle of the room",
}  # fmt: skip
_MEASURED = {"width": "wide", "height": "high", "depth": "deep"}
FITTINGS = {
    "storage": "storage",
    **{
        word: plural(word)
        for word in ("drawer", "door", "shelf", "arm", "armrest", "leg", "wheel", "caster", "cushion")
    },
    **{word: with_article(word) for word in ("headboard", "footboard", "canopy", "mirror", "backrest")},
}
_ASPECTS = {"style": "style", "material": "material", "color": "colour"}


def looks_phrase(looks: Looks, joiner: str = " ", name: str = "") -> str:
    """Gives "round blue or green velvet", or with a name "white nightstand with drawers"."""
    either = (" or ".join(names) for names in (looks.colors, looks.styles, looks.materials) if names)
    adjectives = joiner.join((*(each for each in looks.features if each not in FITTINGS), *either))
    fittings = " and ".join(FITTINGS[each] for each in looks.features if each in FITTINGS)
    return " ".join(filter(None, (adjectives, name, fittings and f"with {fittings}")))


def being(state: str, several: bool = False) -> str:
    """Gives "is marble", "have drawers"."""
    if state.startswith("with "):
        return f"{'have' if several else 'has'} {state.removeprefix('with ')}"
    return f"{'are' if several else 'is'} {state}"


def place_phrase(place: Placement) -> str:
    return ("not " if place.negated else "") + _RELATIONS[place.relation].format(place.anchor or "rest")


def counted(count: float, name: str) -> str:
    """Gives "no desk", "1 desk", "2 desks"."""
    return f"no {name}" if count == 0 else f"{count:.0f} {name if count == 1 else plural(name)}"


def some(count: int | None, kind: str, looks: Looks) -> str:
    """Gives "a wooden desk", "2 desks"."""
    if count is None or count == 1:
        return with_article(looks_phrase(looks, name=kind))
    return f"{count} {looks_phrase(looks, name=plural(kind))}"


def between(at_least: float | None, at_most: float | None, unit: str) -> str:
    """Gives "at most 1.90 m"; `unit` is a format such as "{:.2f} m"."""
    if at_least and at_most is not None:
        low, high = map(unit.format, sorted((at_least, at_most)))
        return f"exactly {low}" if low == high else f"between {low} and {high}"
    return f"at least {unit.format(at_least or 0)}" if at_most is None else f"at most {unit.format(at_most)}"


def number_phrase(subject: Subject, at_least: int, at_most: int | None) -> str:
    """Gives "exactly 6 dining chairs"."""
    kind = subject.kind or "piece of furniture"
    one = (at_least if at_most is None else at_most) <= 1
    name = looks_phrase(subject.looks, name=kind if one else plural(kind))
    return f"no {name}" if at_most == 0 else f"{between(at_least, at_most, '{}')} {name}"


def limit_phrase(limit: ops.Limit) -> str:
    return f"{between(limit.at_least, limit.at_most, '{:.2f} m')} {_MEASURED[limit.dimension]}"


def resize_phrase(resize: ops.Resize) -> str:
    if resize.by:
        return f"{resize.by:.2f} m{'' if resize.subject.kind else '²'} {resize.to}"
    if resize.factor:
        return f"{abs(resize.ratio - 1):.0%} {resize.to}"
    return f"much {resize.to}" if resize.steps > 1 else resize.to


def subject_phrase(subject: Subject, several: bool = False) -> str:
    if subject.kind is None:
        return "the whole room"
    name = plural(subject.kind) if several or subject.count else subject.kind
    words = (subject.count and f"{subject.count} of", "the", subject.pick, looks_phrase(subject.looks, name=name))
    return " ".join(word for word in (*words, subject.place and place_phrase(subject.place)) if word)


def read_back(operation: Operation, several: bool = False) -> str:
    """The operation as a short instruction. `several` says that its subject is more than one object."""
    subject = getattr(operation, "subject", None)
    phrase = _instruction(operation, subject_phrase(subject, several) if subject else "")
    return f"if possible, {phrase}" if operation.soft and operation.op != "mood" else phrase


def _instruction(operation: Operation, it: str) -> str:
    match operation:
        case ops.SetLooks(looks=looks):
            state = looks_phrase(looks, ", ")
            return f"give {it} {state.removeprefix('with ')}" if state.startswith("with ") else f"make {it} {state}"
        case ops.Avoid(subject=subject, looks=looks):
            banned = looks_phrase(looks, " or ")
            if banned.startswith("with "):
                return f"have {it} without {banned.removeprefix('with ')}"
            return f"make {it} anything but {banned}" if subject.kind else f"nothing {banned} anywhere"
        case ops.MatchLooks(source=source, aspects=aspects):
            how = " and ".join(_ASPECTS[aspect] for aspect in aspects)
            return f"match {it} to the {source}" + (how and f" in {how}")
        case ops.Resize():
            return f"make {it} {resize_phrase(operation)}"
        case ops.Limit():
            return f"make {it} {limit_phrase(operation)}"
        case ops.Seats(people=people):
            return f"make {it} seat {people}"
        case ops.Replace(subject=subject, kind=kind, looks=looks, count=count):
            other = kind == subject.kind and not looks and count is None
            return f"swap {it} for {'a different one' if other else some(count, kind, looks)}"
        case ops.Add(kind=kind, looks=looks, count=count, place=place):
            return f"add {some(count, kind, looks)}" + (f" {place_phrase(place)}" if place else "")
        case ops.Remove():
            return f"remove {it}"
        case ops.Count(subject=subject, at_least=at_least, at_most=at_most):
            return f"have {number_phrase(subject, at_least, at_most)}"
        case ops.Move(place=place):
            return f"have {it} {place_phrase(place)}"
        case ops.Keep(exact=exact):
            return f"keep {it}" + (" exactly" if exact else "")
        case ops.SetMood(mood=mood):
            return f"make {it} feel {mood}"
        case ops.SetRoomType(room_type=room_type):
            return f"look among {plural(room_type) if room_type else 'rooms of any type'}"
        case ops.LimitArea(at_least=at_least, at_most=at_most):
            return f"a floor area of {between(at_least, at_most, '{:.1f} m²')}"
