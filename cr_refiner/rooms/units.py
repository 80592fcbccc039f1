"""Lengths as people write them."""

import re

METRES_PER_UNIT = {
    name: metres
    for metres, names in (
        (0.001, "mm millimetre millimetres millimeter millimeters"),
        (0.01, "cm cms centimetre centimetres centimeter centimeters"),
        (1.0, "m metre metres meter meters"),
        (0.0254, 'in ins inch inches " ″ ”'),
        (0.3048, "ft foot feet ' ′ ’"),
        (0.9144, "yd yard yards"),
    )
    for name in names.split()
}
_METRIC = re.compile(r"(?<![\w.])(\d+\.\d+) m(²?)(?!\w)")


def feet_and_inches(metres: float) -> str:
    """To the nearest inch: 1.74 gives 5′9″."""
    feet, inches = divmod(round(metres / METRES_PER_UNIT["in"]), 12)
    return f"{feet}′{inches}″" if feet else f"{inches}″"


def to_imperial(sentence: str) -> str:
    """One of our sentences, with each "1.74 m" in feet and inches and each "12.0 m²" in square feet."""

    def converted(found: re.Match[str]) -> str:
        number = float(found[1])
        return f"{number / METRES_PER_UNIT['ft'] ** 2:.0f} sq ft" if found[2] else feet_and_inches(number)

    return _METRIC.sub(converted, sentence)
