"""Which dimension a word of size is about. "Short" and "long" depend on the object, and on what else is said."""

from cr_refiner.edits.parser.discourse import Discourse
from cr_refiner.edits.parser.lexicon import table

CHANGES = {
    "size": ("larger", "smaller"), "width": ("wider", "narrower"), "height": ("taller", "lower"),
    "depth": ("deeper", "shallower"), "length": ("longer", "shorter"),
}  # fmt: skip
OPPOSITE = {one: other for pair in CHANGES.values() for one, other in (pair, pair[::-1])}
DIMENSION = {name: dimension for dimension, pair in CHANGES.items() for name in (dimension, *pair)}
LONGEST = 1e6
"""Longer lengths are read as this."""

_LENGTHWISE = frozenset({"longer", "length", "wider", "narrower", "width"})
_UPRIGHT = frozenset({"taller", "lower", "height"})


def dimension_meant(talk: Discourse, kind: str | None, word: str) -> str:
    """Width, height, depth or size, for the meaning `word` of a word of size."""
    if DIMENSION[word] != "length":
        return DIMENSION[word]
    lineage, said = talk.scene.vocabulary.kinds.lineage(kind or ""), talk.sizes_said
    is_long_and_low = any(each in table("kin")["long_and_low"] for each in lineage)
    if said.isdisjoint(_LENGTHWISE) and (not said.isdisjoint(_UPRIGHT) or not is_long_and_low):
        return "height"
    return "depth" if any(each in table("kin")["long_from_front_to_back"] for each in lineage) else "width"
