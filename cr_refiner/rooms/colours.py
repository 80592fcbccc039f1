"""The everyday name of a colour given in numbers."""

import colorsys
import re

_HEX = re.compile(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", re.IGNORECASE)
_HUES = ((14, "red"), (44, "orange"), (68, "yellow"), (165, "green"), (195, "teal"), (255, "blue"), (315, "purple"),
         (342, "pink"), (361, "red"))  # fmt: skip


def colour_of_hex(text: str) -> str | None:
    """Takes RRGGBB or AARRGGBB."""
    match = _HEX.fullmatch(text.strip())
    return colour_name(*(channel / 255 for channel in bytes.fromhex(match[1]))) if match else None


def colour_name(red: float, green: float, blue: float) -> str:
    """Each channel is from 0 to 1."""
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    if value < 0.15 or saturation < 0.08 or saturation * value < 0.07:
        return "white" if value > 0.88 else "grey" if value > 0.24 else "black"
    name = next(name for end, name in _HUES if hue * 360 < end)
    if name in ("orange", "yellow") and saturation < 0.33 and value > 0.6:
        return "beige"
    if name == "orange" and (value < 0.7 or (saturation < 0.6 and value < 0.85)):
        return "brown"
    if name in ("red", "pink") and value < 0.55:
        return "burgundy" if saturation > 0.5 else "brown" if name == "red" else "purple"
    if name == "red" and saturation < 0.5:
        return "pink"
    if name == "yellow" and value < 0.6:
        return "olive"
    if name == "pink" and value < 0.7:
        return "purple"
    return "navy" if name == "blue" and value < 0.52 and saturation > 0.5 else name
