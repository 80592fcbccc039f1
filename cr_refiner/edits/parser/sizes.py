"""Larger and smaller, and measured sizes."""

from collections.abc import Iterator
from typing import cast

from cr_refiner.edits.operations import Change, Dimension, Limit, LimitArea, Resize, Subject
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import SIZES, Noun, Token, at
from cr_refiner.edits.parser.wishes import GROWING, Strength, Wish

_CHANGES = {
    "size": ("larger", "smaller"), "width": ("wider", "narrower"), "height": ("taller", "lower"),
    "depth": ("deeper", "shallower"), "length": ("longer", "shorter"),
}  # fmt: skip
_OPPOSITE = {one: other for pair in _CHANGES.values() for one, other in (pair, pair[::-1])}
_DIMENSION = {change: dimension for dimension, pair in _CHANGES.items() for change in pair}
_GROWS = frozenset(GROWING)
_DREAD = ("not", "too", "dislike", "no", "is", "gone", "cure", "would", "except", "without")
_ABOUT = 0.05
_LONGEST = 1e6
SIZE_TAGS = SIZES | {"cure", "up", "down", "factor", "length", "area", "dimension"}


def _counts(frame: Frame) -> bool:
    return any(noun.number and not noun.definite for noun in frame.clause.nouns) and not frame.has("dimension")


class SizeReader:
    """Reads one frame."""

    def __init__(self, talk: Discourse, frame: Frame, subject: Subject) -> None:
        self._frame, self._tokens, self._subject, self._scene = frame, frame.tokens, subject, talk.scene
        self._said = talk.sizes_said
        self._used: set[int] = set()

    def wishes(self) -> Iterator[Wish]:
        measures = [i for i, token in enumerate(self._tokens) if token.tag in ("length", "area")]
        for index in measures:
            if index not in self._used and not self._is_an_amount(index):
                yield from self._limit(index)
        for index, token in enumerate(self._tokens):
            if index not in self._used and (found := self._change(index, token)):
                yield self._resize(index, *found)

    def _is_an_amount(self, index: int) -> bool:
        """Whether a length says by how much: "20 cm narrower", "lower it by 20 cm", "take 20 cm off"."""
        token, following = self._tokens[index], at(self._tokens, index + 1)
        if following.tag == "comparative" or token.lead == "by" or following.tag == "too":
            return True
        if following.words == "off":
            return True
        return token.lead in ("add", "remove", "up", "down") and at(self._tokens, index - 1).tag != "to"

    def _change(self, index: int, token: Token) -> tuple[str, Strength] | None:
        frame = self._frame
        if token.tag == "cure":
            return token.value, Strength.IMPLIED
        if token.tag in ("up", "down", "factor") or (token.tag in ("more", "less") and self._near(index, "dimension")):
            return self._change_of_dimension(index, token)
        if token.tag == "dimension" and not frame.has("up", "down", "more", "less", "factor", *SIZES):
            loses = token.lead == "remove" or any(each.words == "off" for each in self._tokens[:index])
            gains = token.lead in ("add", "lack") or (token.lead == "want" and not frame.has("length"))
            return (_CHANGES[token.value][loses], Strength.ASKED) if loses or gains else None
        if token.tag not in SIZES:
            return None
        following = at(self._tokens, index + 1)
        is_of_another = (
            following.tag in ("unknown", "abstract", "swap", "mood", "noun") and following.start == token.end + 1
        )
        if token.tag != "comparative" and is_of_another and not (frame.noun and token in frame.noun.modifiers):
            return (
                None if token.lead not in ("is", "too") or following.tag != "unknown" else self._as_meant(index, token)
            )
        return self._as_meant(index, token)

    def _as_meant(self, index: int, token: Token) -> tuple[str, Strength] | None:
        """The change that a word of size asks for: its own, or the opposite where it is a complaint."""
        frame = self._frame
        is_remark = frame.stance in ("remark", "reason")
        if (owner := self._owner(index)) and self._subject.kind:
            # "It makes the room feel tiny" calls the object too large.
            is_crowded = owner.head in ("room", "room_type") and token.value in ("smaller", "larger")
            return ("smaller", Strength.GUESSED) if is_crowded else None
        if at(self._tokens, index + 1).tag == "enough":
            suffices = is_remark and token.lead == "is" and token.polarity == "wanted"
            return None if suffices else (token.value, Strength.IMPLIED if is_remark else Strength.ASKED)
        if token.lead == "less":
            return _OPPOSITE[token.value], Strength.ASKED
        if token.tag == "comparative":
            if frame.stance == "reason" or (token.described and frame.has_content):
                return token.value, Strength.GUESSED
            if is_remark and at(self._tokens, index + 1).tag == "than" and not frame.has("length"):
                return _OPPOSITE[token.value], Strength.IMPLIED
            if token.polarity == "banned":
                return (token.value, Strength.IMPLIED) if is_remark else (_OPPOSITE[token.value], Strength.GUESSED)
            return token.value, Strength.SUGGESTED if is_remark else Strength.ASKED
        if token.described:
            return _OPPOSITE[token.value], Strength.GUESSED if frame.verb != "dislike" else Strength.IMPLIED
        if token.polarity != "wanted":
            if is_remark and token.polarity == "banned" and token.lead != "too":
                return token.value, Strength.GUESSED
            asked = token.polarity == "banned" and not is_remark
            return _OPPOSITE[token.value], Strength.ASKED if asked else Strength.IMPLIED
        if is_remark:
            return _OPPOSITE[token.value], Strength.GUESSED if frame.stance == "reason" else Strength.IMPLIED
        return token.value, Strength.ASKED if token.tag == "size" else Strength.IMPLIED

    def _change_of_dimension(self, index: int, token: Token) -> tuple[str, Strength] | None:
        frame = self._frame
        is_unsized = not frame.has("size", "dimension") and frame.stance != "request"
        if token.tag == "factor" and (is_unsized or token.polarity != "wanted" or frame.stance in ("remark", "reason")):
            return None
        if frame.has("many") or (token.tag != "factor" and frame.has("number", "comparative")) or _counts(frame):
            return None
        named = next((each for each in self._tokens[index:] + self._tokens if each.tag in ("dimension", "size")), None)
        if token.tag == "factor" and named and named.tag == "size":
            self._used.add(self._tokens.index(named))
        elif named and named.tag == "size":
            named = None
        if self._subject.kind is None and not (frame.noun and frame.noun.head in ("room", "room_type")):
            return None
        dimension = _DIMENSION.get(named.value, named.value) if named else "size"
        shrinks = float(token.value) < 1 if token.tag == "factor" else token.tag in ("down", "less")
        if frame.stance in ("remark", "reason"):
            return _CHANGES[dimension][not shrinks], Strength.GUESSED
        return _CHANGES[dimension][shrinks], Strength.ASKED if named else Strength.SUGGESTED

    def _owner(self, index: int) -> Noun | None:
        """The noun, other than the subject, that a word of size is said of."""
        token, noun = self._tokens[index], self._frame.noun
        if noun and token in noun.modifiers:
            return None
        for earlier in reversed(self._tokens[max(0, index - 4) : index]):
            if isinstance(earlier, Noun) and (noun is None or earlier.start > noun.start):
                is_linked = token.lead in ("is", "be") and earlier.lead in ("is", "make", "", "want", "if")
                return earlier if is_linked and earlier.head != "it" else None
        return None

    def _near(self, index: int, tag: str) -> bool:
        return any(token.tag == tag for token in self._tokens[index + 1 : index + 3])

    def _resize(self, index: int, change: str, strength: Strength) -> Wish:
        token = self._tokens[index]
        named = next((each.value for each in self._tokens if each.tag == "dimension" and each.value != "size"), None)
        if named and token.tag != "cure" and change in ("larger", "smaller", "taller", "lower", "longer", "shorter"):
            change = _CHANGES[named][change not in _GROWS]
        else:
            change = self._plain_change(change)
        if change in ("longer", "shorter"):
            change = _CHANGES[self._long_side()][change == "shorter"]
        amounts = [each for i, each in enumerate(self._tokens) if each.tag == "length" and self._is_an_amount(i)]
        shares = [each.amount for each in self._tokens if each.tag == "percent"]
        factor = float(token.value) if token.tag == "factor" else None
        if shares:
            factor = 1 + shares[0] if change in _GROWS else max(0.01, 1 - shares[0])
        operation = Resize(
            subject=self._subject,
            to=cast(Change, change),
            by=min(amounts[0].amount, _LONGEST) if amounts else None,
            factor=factor and min(factor, _LONGEST),
            steps=2 if token.tag == "comparative" and at(self._tokens, index - 1).tag == "much" else 1,
        )
        is_literal = token.tag == "cure" and at(self._tokens, index + 1).tag != "like"
        stressed = is_literal or (token.tag == "size" and not token.described)
        return Wish(operation, strength, self._subject.kind, insistent=stressed and strength == Strength.IMPLIED)

    def _plain_change(self, change: str) -> str:
        """Short is low, unless the text speaks of length or the object is long and low."""
        is_lengthwise = self._said & {"longer", "length", "wider", "narrower", "width"}
        is_upright = self._said & {"taller", "lower", "height"}
        if change == "shorter" and not is_lengthwise and (is_upright or not self._is_one_of("long_and_low")):
            return "lower"
        if change == "longer" and is_upright and not self._said & {"length"} and "shorter" in self._said:
            return "taller"
        return "taller" if change == "longer" and not self._spoke_of_length() else change

    def _spoke_of_length(self) -> bool:
        return bool(self._said & {"longer", "length", "wider", "narrower", "width"}) or self._is_one_of("long_and_low")

    def _is_one_of(self, group: str) -> bool:
        kind = self._subject.kind
        return kind is not None and any(
            each in table("kin")[group] for each in self._scene.vocabulary.kinds.lineage(kind)
        )

    def _long_side(self) -> Dimension:
        return "depth" if self._is_one_of("long_from_front_to_back") else "width"

    def _limit(self, index: int) -> Iterator[Wish]:
        tokens, frame = self._tokens, self._frame
        token, last = tokens[index], index
        if token.polarity == "old" and token.lead in ("from", "old", "was") and not self._opens_a_range(index):
            self._dimension(index, index)
            return
        low: float | None
        high: float | None
        if at(tokens, index + 1).tag == token.tag or (
            at(tokens, index + 1).tag in ("to", "or") and at(tokens, index + 2).tag == token.tag
        ):
            last = index + 1 + (tokens[index + 1].tag != token.tag)
            self._used.add(last)
            low, high = sorted((token.amount, tokens[last].amount))
            side = "range"
        else:
            side = self._side(index)
            low = None if side == "most" else token.amount * (1 if side else 1 - _ABOUT)
            high = None if side == "least" else token.amount * (1 if side else 1 + _ABOUT)
        low, high = (None if each is None else round(min(each, _LONGEST), 4) for each in (low, high))
        if token.tag == "area":
            yield Wish(LimitArea(at_least=low, at_most=high), Strength.ASKED)
            return
        dimension = self._dimension(index, last)
        if self._subject.kind is None:
            return
        strength = Strength.ASKED
        if frame.stance in ("remark", "reason"):
            strength = Strength.SUGGESTED if side else Strength.GUESSED
        now = self._scene.lengths(self._subject.kind, dimension)
        if now and all((low or 0) <= each <= (high or _LONGEST) for each in now):
            # A bound that holds already is the dreaded one: "I'd be heartbroken if it were over 2 m".
            is_dreaded = frame.clause.link == "if" or not frame.clause.tags.isdisjoint(_DREAD)
            if side in ("most", "least") and is_dreaded:
                low, high = high, low
            elif frame.stance in ("remark", "reason"):
                return
        elif not side and frame.stance in ("remark", "reason"):
            low, high = None, min(token.amount, _LONGEST)
        operation = Limit(subject=self._subject, dimension=dimension, at_least=low, at_most=high)
        yield Wish(operation, strength, self._subject.kind)

    def _opens_a_range(self, index: int) -> bool:
        """Tells "anywhere from 1.2 to 1.5 m" from "narrowed from 2.2 to 1.5 m"."""
        token, frame = self._tokens[index], self._frame
        lengths = (
            each for side in ("width", "height", "depth") for each in self._scene.lengths(self._subject.kind, side)
        )
        is_a_change = frame.has("up", "down", "swap", "comparative", "put") or any(
            abs(each / token.amount - 1) < 0.03 for each in lengths if token.amount
        )
        return token.lead == "from" and at(self._tokens, index + 2).tag == token.tag and not is_a_change

    def _side(self, index: int) -> str:
        """Whether a length is the "most" or the "least" allowed, or neither."""
        tokens = self._tokens
        start = max((i + 1 for i in range(index) if tokens[i].tag == "length"), default=0)
        side, negations = "", 0
        for i in range(start, index):
            token = tokens[i]
            if token.tag == "bound" and token.value in ("most", "least"):
                side = token.value
                negations *= token.words not in table("kin")["firm_bounds"]
            elif token.tag in ("comparative", "more", "less") and self._near(i, "than"):
                side = "least" if token.tag == "more" or token.value in _GROWS else "most"
            elif token.tag in ("not", "no", "dislike", "without"):
                negations += 1
        for i in range(index + 1, min(index + 6, len(tokens))):
            token = tokens[i]
            if side or token.tag == "length":
                break
            if token.tag == "bound" and token.value in ("most", "least") and at(tokens, i + 1).tag != "length":
                return token.value
            if tokens[i - 1].tag == "or" and token.tag in ("comparative", "more", "less", "relation"):
                self._used.add(i)
                return "least" if token.tag == "more" or token.value in _GROWS | {"above"} else "most"
        if not side and any(
            each.tag == "fit" or (each.tag == "dimension" and each.words.endswith("est")) for each in tokens
        ):
            return "most"
        return {"most": "least", "least": "most"}[side] if side and negations else side

    def _dimension(self, first: int, last: int) -> Dimension:
        tokens = self._tokens
        order = [last + 1, last + 2, *range(first - 1, -1, -1), *range(last + 3, len(tokens))]
        named = [i for i in order if at(tokens, i).tag in ("size", "comparative", "dimension") and i not in self._used]
        names = [_DIMENSION.get(tokens[i].value, tokens[i].value) for i in named]
        index, name = next(((i, n) for i, n in zip(named, names, strict=True) if n != "size"), (None, ""))
        if index is not None:
            self._used.add(index)
            name = "height" if self._plain_change(tokens[index].value) == "lower" else name
        else:
            said = {_DIMENSION.get(each, each) for each in self._said}
            name = next((each for each in ("width", "height", "depth", "length") if each in said), "width")
        self._used.update(i for i, each in zip(named, names, strict=True) if each == "size")
        self._used.update(i for i, each in enumerate(tokens) if each.tag in ("up", "down", "more", "less"))
        return self._long_side() if name == "length" else cast(Dimension, name)
