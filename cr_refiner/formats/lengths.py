"""Lengths and counts as they are typed into a spreadsheet: 1,6 m, 1 600 mm, 5'3", 29 1/2 in, 160 x 200 cm."""

import re
import unicodedata

from cr_refiner.errors import InputError
from cr_refiner.formats.account import shortened
from cr_refiner.rooms.units import METRES_PER_UNIT

LONGEST = 30.0
"""Metres. A longer piece of furniture is a mistake of unit."""
_SHORTEST = 0.001
_LONGEST_CELL = 100

_UNIT = "|".join(map(re.escape, sorted(METRES_PER_UNIT, key=len, reverse=True)))
_NUMBER = r"(?:\d+[ -])?\d+/\d+|\d{1,3}(?: \d{3})+(?:[.,]\d+)?|[\d.,]*\d[.,]?(?:e[+-]?\d{1,2})?"
_LENGTH = re.compile(rf"\+?({_NUMBER}) ?(?:({_UNIT})\.?(?:[ -]*({_NUMBER}) ?({_UNIT})?\.?)?)?")
_UNIT_WORD = re.compile(rf"(?<![a-z])({_UNIT})(?![a-z])")
_UNKNOWN = re.compile(r"|[?_.–—-]+|#?n/?a|n\.a\.|tb[acd]|unknown|none|null|nan|varies|various")
_ABOUT = re.compile(r"^(?:~|≈|approx\.?|about|ca?\.) ?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,])\d{3}")
_SIDE = re.compile(r"^\(?(dia|[wdhlø])\)?[.:]? ?(?=\d)|(?<![a-z])\(?(dia|[wdhl])\)?\.?$")
_COUNT = re.compile(r"[x×+]? ?(\d{1,9})(?:[.,]0{1,2})? ?(?:[x×]|pcs?|pieces?|nos?|nr|ea|each|off|units?|stk)?\.?")
_COUNT_WORDS = {"pair": 2, "a pair": 2} | {
    word: count
    for count, word in enumerate("zero one two three four five six seven eight nine ten".split())  # noqa: SIM905
}


class NoUnitError(InputError):
    """A bare number, where nothing says what it counts."""


def metres(cell: str, unit: float | None) -> float:
    """The length in a cell, or 0 where it is not known. `unit` is the metres in one of a bare number."""
    text = _plain(cell)
    if _UNKNOWN.fullmatch(text):
        return 0.0
    match = _LENGTH.fullmatch(_ABOUT.sub("", text)) if len(text) <= _LONGEST_CELL else None
    try:
        length = _sum(match, unit) if match else None
    except InputError:
        raise
    except (ValueError, ZeroDivisionError):
        length = None
    if length is None:
        raise InputError(f'"{shortened(cell)}" is not a length; write 1.6 m, 160 cm or 5\'3"')
    if length and not _SHORTEST <= length <= LONGEST:
        raise InputError(f'"{shortened(cell)}" comes to {length:g} m, which no furniture measures; check its unit')
    return length


def sides(cell: str, order: str, unit: float | None) -> dict[str, float]:
    """The lengths in "160 x 200 x 45 cm" or "W160 D200", by the letters w, d, h and l; `order` is for bare ones."""
    text = _plain(cell)
    if _UNKNOWN.fullmatch(text):
        return {}
    parts = re.split(r" ?(?:[x×*;]|\bby\b) ?|(?<=[\d\"'mnt]),? (?=[wdhl]:? ?\d)", text[: 2 * _LONGEST_CELL])
    if len(parts) > 3 or (len(parts) == 1 and not _SIDE.search(text)):
        raise InputError(f'"{shortened(cell)}" is not a size; write width x depth x height, as 160 x 200 x 45 cm')
    unit = unit_in(_SIDE.sub("", parts[-1])) or unit
    found: dict[str, float] = {}
    for letter, part in zip(order, parts, strict=False):
        marked = _SIDE.search(part)
        mark = (marked[1] or marked[2]) if marked else letter
        found |= dict.fromkeys("wd" if mark in ("dia", "ø") else mark, metres(_SIDE.sub("", part), unit))
    return found


def count(cell: str) -> int:
    """A quantity. With none given, there is one."""
    text = _plain(cell)
    if _UNKNOWN.fullmatch(text):
        return 1
    if match := _COUNT.fullmatch(text):
        return int(match[1])
    if text not in _COUNT_WORDS:
        raise InputError(f'"{shortened(cell)}" is not a count; write a whole number, such as 2')
    return _COUNT_WORDS[text]


def is_unknown(cell: str) -> bool:
    """Whether it is empty, or says "?", "n/a", "TBC" or the like."""
    return _UNKNOWN.fullmatch(_plain(cell)) is not None


def unit_in(text: str) -> float | None:
    """The unit that a header names: "Width (mm)", "width_in", "Width in cm"."""
    units = _UNIT_WORD.findall(_plain(text))
    return METRES_PER_UNIT[units[-1]] if units else None


def unit_named(name: str) -> float:
    if (unit := METRES_PER_UNIT.get(_plain(name))) is None:
        raise InputError(f'"{shortened(name)}" is not a unit of length; use mm, cm, m, in or ft')
    return unit


def _plain(cell: str) -> str:
    spaced = re.sub(r"(?<=\d)(?=[¼-¾⅐-⅞])", " ", cell)
    text = unicodedata.normalize("NFKC", spaced).casefold().replace("⁄", "/")
    text = re.sub(r"(?<=\d)['’](?=\d{3}(?!\d))", "", text)  # Swiss thousands, as in 1'600.
    return " ".join(re.sub(r"['′’]{2}|“", '"', text).split())


def _sum(match: re.Match[str], unit: float | None) -> float:
    first, first_unit, second, second_unit = match.groups()
    scale = METRES_PER_UNIT[first_unit] if first_unit else unit
    if scale is None:
        if not _number(first, 1.0):
            return 0.0
        raise NoUnitError(f'"{first}" has no unit')
    if second is None:
        return _number(first, scale) * scale
    smaller = METRES_PER_UNIT[second_unit or ("in" if scale == METRES_PER_UNIT["ft"] else "cm")]
    if _number(second, smaller) * smaller >= scale:
        raise ValueError(second)
    return _number(first, scale) * scale + _number(second, smaller) * smaller


def _number(text: str, scale: float) -> float:
    if "/" in text:
        *whole, top, bottom = map(int, re.split("[ /-]", text))
        return sum(whole) + top / bottom
    text = text.replace(" ", "")
    if grouped := _GROUPED.fullmatch(text):
        # 1,600 is a thousand and more, or under two. Furniture settles it, unless both could be furniture.
        thousands = float(text.replace(grouped[1], ""))
        if thousands * scale <= LONGEST and scale > METRES_PER_UNIT["mm"] and grouped[1] == ",":
            raise InputError(f'"{text}" could be {thousands:g} or {thousands / 1000:g}; write one of those')
        if scale == METRES_PER_UNIT["mm"] and thousands * scale <= LONGEST:
            return thousands
    if re.fullmatch(r"\d{1,3}(,\d{3}\.|\.\d{3},)\d+", text):
        text = re.sub("[.,]", "", text, count=1)
    return float(text.replace(",", "."))
