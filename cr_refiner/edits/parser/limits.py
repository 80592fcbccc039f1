"""Measured sizes: "no taller than 6'8"", "140 to 160 cm wide", "under 12 m²"."""

from collections.abc import Iterator
from typing import cast

from cr_refiner.edits.operations import Dimension, Limit, LimitArea, Subject
from cr_refiner.edits.parser.dimensions import DIMENSION, LONGEST, dimension_meant
from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.frames import Frame
from cr_refiner.edits.parser.lexicon import table
from cr_refiner.edits.parser.tokens import Token, at
from cr_refiner.edits.parser.wishes import GROWING, Strength, Wish

_ABOUT = 0.05
_DREAD = ("not", "too", "dislike", "no", "is", "gone", "cure", "would", "except", "without")
_OF_A_BOX: tuple[Dimension, ...] = ("width", "depth", "height")
_COMPARING = ("comparative", "more", "less")


def is_an_amount(tokens: list[Token], index: int) -> bool:
    """Whether a length says by how much: "20 cm narrower", "lower it by 20 cm", "take 20 cm off"."""
    token, following = tokens[index], at(tokens, index + 1)
    if (
        following.tag in ("comparative", "too")
        or following.words == "off"
        or (token.lead == "by" and at(tokens, index - 2).tag != "length")
    ):
        return True
    return token.lead in ("add", "remove", "up", "down") and at(tokens, index - 1).tag != "to"


class LimitReader:
    """Reads one frame. Afterwards, `used` holds the indices of the words that its lengths account for."""

    def __init__(self, talk: Discourse, frame: Frame, subject: Subject) -> None:
        self._talk, self._frame, self._tokens, self._subject = talk, frame, frame.tokens, subject
        self.used: set[int] = set()

    def wishes(self) -> Iterator[Wish]:
        for index, token in enumerate(self._tokens):
            if token.tag not in ("length", "area") or index in self.used or is_an_amount(self._tokens, index):
                continue
            if at(self._tokens, index + 1).tag in ("times", "by") and at(self._tokens, index + 2).tag == "length":
                yield from self._box(index)
            elif token.polarity == "old" and token.lead in ("from", "old", "was") and not self._opens_a_range(index):
                self._dimension(index, index)
            elif wish := self._limit(index):
                yield wish

    def _box(self, first: int) -> Iterator[Wish]:
        """Reads "120 x 60 x 75 cm" as width, depth and height."""
        side = self._side_before(first)
        for index, dimension in zip(range(first, len(self._tokens), 2), _OF_A_BOX, strict=False):
            self.used.add(index)
            if self._tokens[index].tag == "length" and self._subject.kind:
                low, high = bounds(min(self._tokens[index].amount, LONGEST), side)
                limit = Limit(subject=self._subject, dimension=dimension, at_least=low, at_most=high)
                yield Wish(limit, Strength.GUESSED if self._frame.only_tells else Strength.ASKED, self._subject.kind)

    def _limit(self, index: int) -> Wish | None:
        tokens, amount = self._tokens, min(self._tokens[index].amount, LONGEST)
        last = index + 1 + (at(tokens, index + 1).tag in ("to", "or"))
        low: float | None
        high: float | None
        if at(tokens, last).tag == tokens[index].tag:
            self.used.add(last)
            side, ends = "range", (round(amount, 4), round(min(tokens[last].amount, LONGEST), 4))
            low, high = min(ends), max(ends)
        else:
            side, last = self._side(index), index
            low, high = bounds(amount, side)
        dimension = self._dimension(index, last)
        if tokens[index].tag == "area":
            return Wish(LimitArea(at_least=low, at_most=high), Strength.ASKED)
        if self._subject.kind is None:
            return None
        frame = self._frame
        now = self._talk.scene.lengths(self._subject.kind, dimension)
        if now and all((low or 0) <= each <= (high or LONGEST) for each in now):
            # A bound that holds already is the dreaded one: "I'd be heartbroken if it were over 2 m".
            if side in ("most", "least") and (frame.clause.link == "if" or not frame.clause.tags.isdisjoint(_DREAD)):
                low, high = high, low
            elif frame.only_tells:
                return None
        elif not side and frame.only_tells:
            low, high = None, amount  # "My alcove is 1.5 m wide."
        strength = Strength.ASKED if not frame.only_tells else Strength.SUGGESTED if side else Strength.GUESSED
        return Wish(
            Limit(subject=self._subject, dimension=dimension, at_least=low, at_most=high), strength, self._subject.kind
        )

    def _opens_a_range(self, index: int) -> bool:
        """Tells "anywhere from 1.2 to 1.5 m" from "narrowed from 2.2 to 1.5 m"."""
        token, scene = self._tokens[index], self._talk.scene
        now = [length for side in ("width", "height", "depth") for length in scene.lengths(self._subject.kind, side)]
        is_its_own = any(abs(length - token.amount) < 0.03 * length for length in now)
        is_a_change = is_its_own or self._frame.has("up", "down", "swap", "comparative", "put")
        return token.lead == "from" and at(self._tokens, index + 2).tag == token.tag and not is_a_change

    def _side(self, index: int) -> str:
        """Whether a length is the "most" or the "least" allowed, or neither."""
        if side := self._side_before(index) or self._side_after(index):
            return side
        is_the_most = any(t.tag == "fit" or (t.tag == "dimension" and t.words.endswith("est")) for t in self._tokens)
        return "most" if is_the_most else ""

    def _side_before(self, index: int) -> str:
        tokens, side, is_denied = self._tokens, "", False
        for i in range(max((i + 1 for i in range(index) if tokens[i].tag == "length"), default=0), index):
            token = tokens[i]
            if token.tag == "bound" and token.value in ("most", "least"):
                side = token.value
                is_denied = is_denied and token.words not in table("kin")["firm_bounds"]
            elif token.tag in _COMPARING and "than" in (at(tokens, i + 1).tag, at(tokens, i + 2).tag):
                side = _side_of(token)
            elif token.tag in ("not", "no", "dislike", "without"):
                is_denied = True
        return {"most": "least", "least": "most"}[side] if side and is_denied else side

    def _side_after(self, index: int) -> str:
        tokens = self._tokens
        for i in range(index + 1, min(index + 6, len(tokens))):
            token = tokens[i]
            if token.tag == "length":
                break
            if token.tag == "bound" and token.value in ("most", "least") and at(tokens, i + 1).tag != "length":
                return token.value
            if tokens[i - 1].tag == "or" and token.tag in (*_COMPARING, "relation"):
                self.used.add(i)
                return _side_of(token)
        return ""

    def _dimension(self, first: int, last: int) -> Dimension:
        """The one named nearest to the length, else one named anywhere, else the width."""
        tokens = self._tokens
        order = [last + 1, last + 2, *range(first - 1, -1, -1), *range(last + 3, len(tokens))]
        named = [i for i in order if at(tokens, i).tag in ("size", "comparative", "dimension") and i not in self.used]
        exact = [i for i in named if DIMENSION[tokens[i].value] != "size"]
        self.used.update({*named} - {*exact[1:]})
        self.used.update(i for i, token in enumerate(tokens) if token.tag in ("up", "down", "more", "less"))
        words = [tokens[i].value for i in exact] or sorted(self._talk.sizes_said, reverse=True)
        dimensions = (dimension_meant(self._talk, self._subject.kind, word) for word in words)
        return cast(Dimension, next((each for each in dimensions if each != "size"), "width"))


def bounds(length: float, side: str) -> tuple[float | None, float | None]:
    if not side:
        return round(length * (1 - _ABOUT), 4), round(length * (1 + _ABOUT), 4)
    return (None, round(length, 4)) if side == "most" else (round(length, 4), None)


def _side_of(comparison: Token) -> str:
    return "least" if comparison.tag == "more" or comparison.value in (*GROWING, "above") else "most"
