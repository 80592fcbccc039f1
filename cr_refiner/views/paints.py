"""The colours that a piece is drawn in: its own, or else its material's."""

import re
from functools import lru_cache

from msgspec import Struct

from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.views.layout import Piece

INK, PAPER, FLOOR = "#33302b", "#ffffff", "#f5f0e5"
_HEX = re.compile(r"#[0-9a-fA-F]{6}")
_PLAIN, _LEAF = "#e4dfd5", "#7d9c6c"


class Paint(Struct, frozen=True, gc=False):
    body: str
    light: str
    dark: str
    edge: str
    faint: str
    lettering: str
    halo: str


def paint_of(piece: Piece, vocabulary: Vocabulary) -> Paint:
    if "kind:plant" in piece.traits.tags:
        return _paint(_LEAF)
    terms = (
        *vocabulary.colors.nearest(piece.traits.color or ""),
        *vocabulary.materials.nearest(piece.traits.material or ""),
    )
    stated = (piece.thing.color, *(term.hex for term in terms))
    return _paint(next((color for color in stated if color and _HEX.fullmatch(color)), _PLAIN))


@lru_cache(maxsize=1_024)
def _paint(color: str) -> Paint:
    body = _mixed(color, PAPER, 0.12)
    red, green, blue = bytes.fromhex(body[1:])
    is_dark = 0.299 * red + 0.587 * green + 0.114 * blue < 135
    light, dark, edge = _mixed(body, PAPER, 0.22), _mixed(body, INK, 0.25), _mixed(body, INK, 0.72)
    lettering, halo = (PAPER, body) if is_dark else (INK, light)
    return Paint(body, light, dark, edge, _mixed(body, lettering, 0.3), lettering, halo)


def _mixed(color: str, other: str, share: float) -> str:
    channels = zip(bytes.fromhex(color[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()
