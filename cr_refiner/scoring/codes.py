"""An object's traits as a row of integers that the kernels compare. Codes are hashes, so they need no library."""

from functools import lru_cache
from zlib import crc32

from cr_refiner.rooms.traits import Traits
from cr_refiner.rooms.vocabulary import Vocabulary

ROOT, KIND, STYLE, STYLE_FAMILY, MATERIAL, MATERIAL_FAMILY, COLOR, COLOR_FAMILY, PRODUCT, WEIGHT = range(10)
OPEN, UNKNOWN = 0, 1
"""The code of what an edit leaves to the library, and of what no label says."""

_WEIGHTS = {"furniture": 8, "opening": 2, "accessory": 1}
"""In eighths of a piece of furniture."""


def codes_of(traits: Traits, vocabulary: Vocabulary) -> tuple[int, ...]:
    """KIND is the second level of its tree. For a bare root ("chair", sort unknown) it is minus the ROOT."""
    looks = _label_codes(traits.kind, traits.style, traits.material, traits.color, vocabulary)
    return (*looks, traits.identity >> 34 | 2, _WEIGHTS[traits.role])


@lru_cache(maxsize=65_536)
def _label_codes(
    kind: str, style: str | None, material: str | None, color: str | None, vocabulary: Vocabulary
) -> tuple[int, ...]:
    root, *below = vocabulary.kinds.lineage(kind)
    codes = [_code(root), _code(below[0]) if below else -_code(root)]
    for tree, name in ((vocabulary.styles, style), (vocabulary.materials, material), (vocabulary.colors, color)):
        codes += (_code(name), _code(tree.root(name))) if name else (UNKNOWN, UNKNOWN)
    return tuple(codes)


def _code(name: str) -> int:
    return crc32(name.encode(errors="replace")) >> 1 | 2
