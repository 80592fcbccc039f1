"""How many: "six chairs", "from four to six", "half as many", "seats eight"."""

from collections.abc import Iterator

from cr_refiner.edits.operations import Add, Count, Seats, Subject
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.scene import Scene
from cr_refiner.edits.parser.tokens import COMMANDS, MOST, WISHES, Noun, Token, at
from cr_refiner.edits.parser.wishes import Strength, Wish

COUNT_TAGS = frozenset({"number", "many", "factor", "less", "up", "down", "seats"})
_INTRODUCES_A_COUNT = COMMANDS | WISHES | {
    "", "to", "only", "bound", "be", "is", "have", "with", "there_is", "lack", "up", "down",
}  # fmt: skip
_BEFORE_A_LABEL = ("unknown", "abstract", "noun", "the", "speaker")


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
        elif isinstance(token, Noun) and token.head == "being" and token.number and token.lead in ("seats", "for"):
            yield from _seats(frame, token.number, whole, scene)
        elif token.tag == "factor" and have and (frame.has("many") or _counts_them(frame)):
            yield _exactly(whole, max(1, round(have * float(token.value))), Strength.ASKED)
    if have and (direction := _direction(frame)):
        strength = Strength.IMPLIED if frame.stance == "remark" else Strength.SUGGESTED
        fewer = Count(subject=whole, at_least=min(1, have - 1), at_most=have - 1)
        yield Wish(fewer if direction == "fewer" else Add(kind=kind), strength, kind)


def says_how_many_sit(frame: Frame) -> bool:
    """As "for six", "for six people" and "that seats six" do."""
    for index, token in enumerate(frame.tokens):
        is_a_number = token.tag == "number" and not _is_a_label(frame, index)
        is_people = isinstance(token, Noun) and token.head == "being" and bool(token.number)
        is_seated = token.lead in ("seats", "for") or at(frame.tokens, index + 1).tag == "seats"
        if (is_a_number or is_people) and is_seated and token.polarity == "wanted":
            return True
    return False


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
    """A number with no noun of its own: "from four to six", "one is plenty", "two more"."""
    before, token, following = (at(frame.tokens, index + offset) for offset in (-1, 0, 1))
    number = int(min(token.amount, MOST))
    counts_people = following.tag == "of" and at(frame.tokens, index + 2).tag == "speaker"
    is_a_step = token.lead == "by" or following.tag in ("more", "less", "another")
    if following.words == "off" or token.lead == "remove" or (following.tag == "many" and following.value == "fewer"):
        yield from [_exactly(subject, have - number, Strength.ASKED)] * (have > number)
    elif before.tag == "number" or _is_a_label(frame, index):
        return
    elif counts_people or token.lead in ("seats", "for") or following.tag == "seats":
        yield from _seats(frame, number, subject, scene)
    elif is_a_step or (token.lead == "add" and "there" not in before.words):
        is_fewer = following.tag == "less" or frame.has("down")
        yield _exactly(subject, have - number if is_fewer else have + number, Strength.ASKED)
    elif before.value == "between" and following.tag == "number":
        low, high = sorted((number, int(min(following.amount, MOST))))
        yield Wish(Count(subject=subject, at_least=low, at_most=high), Strength.ASKED, subject.kind)
    elif token.lead in _INTRODUCES_A_COUNT and following.tag not in ("of", "all", "for"):
        is_an_age = before.words in ("is", "are", "am", "was", "were") and not frame.has(
            "only", "bound", "many", "enough"
        )
        yield from () if is_an_age else _stated(frame, token, number, subject, have, scene)


def _is_a_label(frame: Frame, index: int) -> bool:
    """Whether a number names or counts something else: "flat 12", "the 3rd", "two more mouths"."""
    before, token, following, further = (at(frame.tokens, index + offset) for offset in (-1, 0, 1, 2))
    return (
        (before.tag in _BEFORE_A_LABEL and before.words != "me" and token.start - before.end <= 2)
        or (before.words == "number" and frame.noun is None and not frame.has("should"))
        or (following.start == token.end and following.words.isalpha() and following.tag != "times")
        or following.tag in ("aspect", "abstract")
        or (following.tag == "more" and further.plural)
        or token.amount % 1 > 0
    )


def _seats(frame: Frame, people: int, subject: Subject, scene: Scene) -> Iterator[Wish]:
    strength = Strength.ASKED if frame.has("seats") and frame.stance != "reason" else Strength.IMPLIED
    if frame.only_tells:
        strength = Strength.GUESSED
    root = scene.vocabulary.kinds.root(subject.kind or "")
    if root in table("kin")["shared_seats"]:
        yield Wish(Seats(subject=subject, people=people), strength, subject.kind)
    elif root in table("kin")["single_seats"] and people != scene.count(subject.kind):
        yield _exactly(subject, people, max(strength, Strength.SUGGESTED) if frame.stance != "reason" else strength)
