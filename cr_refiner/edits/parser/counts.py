"""How many: "six chairs", "from four to six", "half as many", "seats eight"."""

from collections.abc import Iterator

from cr_refiner.edits.operations import Add, Count, Seats, Subject
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import MOST, NOTHING, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish

COUNT_TAGS = frozenset({"number", "many", "factor", "less", "up", "down", "seats"})
_INTRODUCES_A_COUNT = frozenset(
    {
        "",
        "to",
        "only",
        "bound",
        "want",
        "make",
        "provide",
        "be",
        "have",
        "with",
        "keep",
        "swap",
        "there_is",
        "up",
        "down",
    }
    | {"should", "would", "add", "remove", "is", "put", "lack"}
)


def count_wishes(frame: Frame, subject: Subject, scene: Scene) -> Iterator[Wish]:
    kind, noun = subject.kind, frame.noun
    if subject.count and frame.verb in ("keep", "fine"):
        yield _exactly(Subject(kind=kind), subject.count, Strength.ASKED)
    if kind is None or (subject.count and noun and noun.head == "kind"):
        return
    have = scene.count(kind)
    whole = Subject(kind=kind)
    is_open = noun is not None and (not noun.definite or noun.lead == "only") and not noun.partitive
    if noun and is_open and noun.number is not None and noun.polarity == "wanted":
        is_fewer = at(noun.modifiers, 0).tag == "less"  # "Two fewer chairs."
        yield from _stated(frame, noun, max(0, have - noun.number) if is_fewer else noun.number, whole, have, scene)
    for index, token in enumerate(frame.tokens):
        if token.tag == "number" and token.polarity == "wanted":
            yield from _lone_number(frame, index, whole, have, scene)
        elif token.tag == "noun" and isinstance(token, Noun) and token.number and token.lead in ("seats", "for"):
            yield from _seats(frame, token, token.number, whole, scene) if token.head == "being" else ()
        elif token.tag == "factor" and have and (frame.has("many") or _counts_them(frame)):
            yield _exactly(whole, round(have * float(token.value)), Strength.ASKED)
    if have and (direction := _direction(frame)):
        strength = Strength.IMPLIED if frame.stance == "remark" else Strength.SUGGESTED
        fewer = Count(subject=whole, at_least=min(1, have - 1), at_most=have - 1)
        yield Wish(fewer if direction == "fewer" else Add(kind=kind), strength, kind)


def _counts_them(frame: Frame) -> bool:
    return frame.noun is not None and frame.noun.plural and not frame.has("dimension", "size")


def _direction(frame: Frame) -> str:
    for token in frame.tokens:
        if token.tag == "many" and token.value:
            return token.value
        if token.tag == "less" and frame.noun and frame.noun.modifiers[-1:] == [token]:
            return "fewer"
        if token.tag in ("up", "down") and frame.has("many"):
            return "fewer" if token.tag == "down" else "more"
    return ""


def _exactly(subject: Subject, number: int, strength: Strength) -> Wish:
    number = min(max(number, 0), MOST)
    return Wish(Count(subject=subject, at_least=number, at_most=number), strength, subject.kind)


def _stated(frame: Frame, token: Token, number: int, subject: Subject, have: int, scene: Scene) -> Iterator[Wish]:
    strength = Strength.ASKED if not frame.only_tells else Strength.SUGGESTED
    near = [each for each in frame.tokens if each.tag in ("bound", "more", "less") and each.value != "between"]
    bound = next((each for each in near if each.value in ("most", "least") or frame.has("than", "or")), None)
    if bound and not (bound.words == "up to" and number > have > 0):
        at_least = bound.value == "least" or bound.tag == "more"
        strict = frame.has("than") or bound.words in ("over", "under")
        if bound.polarity == "banned" and strict:
            at_least, strict = not at_least, False
        low, high = (number + strict, None) if at_least else (0, max(0, number - strict))
        yield Wish(Count(subject=subject, at_least=min(low, MOST), at_most=high), strength, subject.kind)
    elif number != have or not scene.is_known:
        yield _exactly(subject, number, strength if have or token.tag == "noun" else Strength.GUESSED)
    elif not frame.only_tells and not frame.has("only", "not"):
        yield _exactly(subject, number, Strength.GUESSED)


def _lone_number(frame: Frame, index: int, subject: Subject, have: int, scene: Scene) -> Iterator[Wish]:
    token, following = frame.tokens[index], at(frame.tokens, index + 1)
    before = at(frame.tokens, index - 1)
    number = int(min(token.amount, MOST))
    if _is_a_label(frame, index) and before.tag != "number":
        return
    if token.lead in ("seats", "for") or following.tag == "seats":
        yield from _seats(frame, token, number, subject, scene)
    elif token.lead == "remove" or following.words == "off":
        yield _exactly(subject, have - number, Strength.ASKED)
    elif (
        token.lead == "by"
        or following.tag in ("more", "less", "another")
        or (token.lead == "add" and "there" not in before.words)
    ):
        fewer = following.tag == "less" or frame.has("down")
        yield _exactly(subject, have - number if fewer else have + number, Strength.ASKED)
    elif before.value == "between" and following.tag == "number":
        yield Wish(
            Count(subject=subject, at_least=number, at_most=int(min(following.amount, MOST))),
            Strength.ASKED,
            subject.kind,
        )
    elif following.tag == "many" and following.value:
        if following.value == "fewer" and have > number:  # "One too many."
            yield _exactly(subject, have - number, Strength.SUGGESTED)
    elif following.tag == "of" and at(frame.tokens, index + 2).tag == "speaker":
        yield from _seats(frame, token, number, subject, scene)
    elif _is_a_label(frame, index) or token.lead not in _INTRODUCES_A_COUNT or following.tag in ("of", "all", "for"):
        return
    elif before.words not in ("is", "are", "am", "was", "were") or frame.has("only", "bound", "many", "enough"):
        yield from _stated(frame, token, number, subject, have, scene)


def _is_a_label(frame: Frame, index: int) -> bool:
    """Whether a number names something, as in "item 4", "flat 12" and "ready by the 3rd"."""
    token, before = frame.tokens[index], at(frame.tokens, index - 1)
    is_named = (
        before.words != "me"
        and before.tag in ("number", "unknown", "abstract", "noun", "the", "speaker")
        and token.start - before.end <= 2
    )
    following = at(frame.tokens, index + 1)
    is_named = is_named or (before.words == "number" and frame.noun is None and not frame.has("should"))
    has_an_ending = following.start == token.end and following.words.isalpha() and following.tag != "times"
    counted = at(frame.tokens, index + 2) if following.tag == "more" else NOTHING
    is_named = is_named or following.tag in ("aspect", "abstract") or counted.plural
    return is_named or has_an_ending or token.amount % 1 > 0


def _seats(frame: Frame, token: Token, people: int, subject: Subject, scene: Scene) -> Iterator[Wish]:
    assert subject.kind is not None
    strength = Strength.ASKED if frame.has("seats") and frame.stance != "reason" else Strength.IMPLIED
    if frame.only_tells:
        strength = Strength.GUESSED
    root = scene.vocabulary.kinds.root(subject.kind)
    if root in table("kin")["shared_seats"]:
        yield Wish(Seats(subject=subject, people=people), strength, subject.kind)
    elif root in table("kin")["single_seats"] and people != scene.count(subject.kind):
        yield _exactly(subject, people, max(strength, Strength.SUGGESTED) if frame.stance != "reason" else strength)
