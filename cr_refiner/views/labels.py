"""Where each name goes on a plan, in points: on its piece if it fits, else beside it, and never over another name."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec import Struct

from cr_refiner.views.layout import Box

FONT_SIZE = 12.0
LINE = 13.0
_LONGEST = 26
_BOLDER = 1.09
_GAPS = (3.0, 12.0, 20.0, 34.0)
_NARROW, _WIDE = frozenset("iljtfrI .,'-"), frozenset("mwMW")


class Wanted(Struct, gc=False):
    text: str
    box: Box
    """Its piece's."""
    bold: bool
    may_be_on_piece: bool
    essential: bool
    """Better over other furniture than left out."""


class Label(Struct, frozen=True, gc=False):
    lines: tuple[str, ...]
    box: Box
    upright: bool
    on_piece: bool
    leader: Box | None = None
    """The ends of a line from its piece, where it stands some way off."""


class Lettering:
    """Places labels one at a time, so the ones that matter most go first."""

    def __init__(self, page: Box, obstacles: list[Box], walls: list[Box]) -> None:
        self._page, self._obstacles, self._walls = page, obstacles, walls
        self._taken: list[Box] = []

    def place_on(self, wanted: Wanted, clear_of: list[Box]) -> Label | None:
        """On its piece, clear of whatever stands on that or hangs over it."""
        if wanted.may_be_on_piece:
            return self._first(_on_piece(wanted), clear_of)
        return None

    def place_beside(self, wanted: Wanted) -> Label | None:
        label = self._first(_beside(wanted), self._obstacles + self._walls)
        if label is None and wanted.essential:
            label = self._first(_beside(wanted), self._walls)
        return label

    def _first(self, labels: Iterable[Label], obstacles: list[Box]) -> Label | None:
        page_left, page_top, page_right, page_bottom = self._page
        obstacles = self._taken + obstacles
        for label in labels:
            left, top, right, bottom = label.box
            if left < page_left or top < page_top or right > page_right or bottom > page_bottom:
                continue
            for a, b, c, d in obstacles:
                if left < c and a < right and top < d and b < bottom:
                    break
            else:
                self._taken.append((left - 3, top, right + 3, bottom))
                return label
        return None


def _on_piece(wanted: Wanted) -> Iterator[Label]:
    left, top, right, bottom = wanted.box
    x, y, across, down = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
    for upright in (True, False) if down > 1.25 * across else (True,):
        for lines, long, high in _settings(wanted.text, wanted.bold):
            w, h = (long, high) if upright else (high, long)
            if w + 5 <= across and h + 3 <= down:
                spare_x, spare_y = (across - w) / 2 - 4, (down - h) / 2 - 3
                for dx, dy in ((0, 0), (0, 0.55), (0, -0.55), (0, 1), (0, -1), (1, 0), (-1, 0)):
                    yield Label(lines, _centred(x + dx * spare_x, y + dy * spare_y, w, h), upright, True)


def _beside(wanted: Wanted) -> Iterator[Label]:
    left, top, right, bottom = wanted.box
    x, y = (left + right) / 2, (top + bottom) / 2
    for gap in _GAPS:
        far = gap > _GAPS[0]
        for lines, w, h in _settings(wanted.text, wanted.bold):
            slide = max(0.0, (w - (right - left)) / 2)
            for dx in (0.0, slide, -slide) if slide else (0.0,):
                below, above = (x, bottom, x, bottom + gap), (x, top, x, top - gap)
                yield Label(lines, _centred(x + dx, bottom + gap + h / 2, w, h), True, False, below if far else None)
                yield Label(lines, _centred(x + dx, top - gap - h / 2, w, h), True, False, above if far else None)
            for edge, side in ((right, 1), (left, -1)):
                leader = (edge, y, edge + side * (gap - 1), y) if far else None
                yield Label(lines, _centred(edge + side * (gap + 1 + w / 2), y, w, h), True, False, leader)
        lines, w, h = _settings(wanted.text, wanted.bold)[0]
        for edge, side in ((right, 1), (left, -1)) if far else ():
            leader = (edge, y, edge + side * gap, y)
            yield Label(lines, _centred(edge + side * (gap + h / 2), y, h, w), False, False, leader)


def _centred(x: float, y: float, w: float, h: float) -> Box:
    return x - w / 2, y - h / 2, x + w / 2, y + h / 2


@lru_cache(maxsize=4_096)
def _settings(text: str, bold: bool) -> list[tuple[tuple[str, ...], float, float]]:
    """The text on one line and, if it can be broken, on two; each with its width and height."""
    words = (text if len(text) <= _LONGEST else text[: _LONGEST - 1] + "…").split()
    breaks = [(" ".join(words[:n]), " ".join(words[n:])) for n in range(1, len(words))]
    ways = [(" ".join(words),), *sorted(breaks, key=lambda lines: max(map(_width, lines)))[:1]]
    return [(lines, max(map(_width, lines)) * (_BOLDER if bold else 1), LINE * len(lines)) for lines in ways]


def _width(text: str) -> float:
    """A little over its width in Helvetica."""

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF" or letter == "…":
            return 1.0
        return 0.3 if letter in _NARROW else 0.92 if letter in _WIDE else 0.72 if letter.isupper() else 0.56

    return FONT_SIZE * sum(map(ems, text))
