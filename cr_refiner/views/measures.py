"""Lengths and areas as a plan states them."""

from cr_refiner.rooms.geometry import floor_area
from cr_refiner.rooms.units import METRES_PER_UNIT, to_imperial
from cr_refiner.views.layout import Layout, extent_of

_LONGEST_BAR = 96.0


def in_units(sentence: str, imperial: bool) -> str:
    return to_imperial(sentence) if imperial else sentence


def floor_size(layout: Layout, imperial: bool) -> str:
    """Such as "4.20 × 4.00 m"; empty for a room with no outline."""
    if not layout.outline:
        return ""
    left, top, right, bottom = extent_of(layout.outline)
    return in_units(f"{right - left:.2f}{' m' * imperial} × {bottom - top:.2f} m", imperial)


def area(layout: Layout, imperial: bool) -> str:
    return in_units(f"{floor_area(layout.room):.1f} m²", imperial) if layout.outline else ""


def scale_bar(points_per_metre: float, imperial: bool) -> tuple[float, str]:
    """The length in points of the longest round measure that fits, and its name."""
    unit = "ft" if imperial else "m"
    points = points_per_metre * METRES_PER_UNIT[unit]
    rounds = (step * 10.0**power for power in range(9, -3, -1) for step in (5, 2, 1))
    count = next(each for each in rounds if each * points <= _LONGEST_BAR)
    return count * points, f"{count:,.10g} {unit}"
