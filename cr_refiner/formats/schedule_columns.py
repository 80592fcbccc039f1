"""Finds a schedule's header row, and what each of its columns holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from cr_refiner.errors import InputError
from cr_refiner.formats.account import shortened
from cr_refiner.formats.lengths import unit_in
from cr_refiner.rooms.units import METRES_PER_UNIT
from cr_refiner.rooms.words import words_of

OUR_ID = "Library id"
"""The header of our own export's first column, under which ids and labels are taken as they stand."""
NAMING = ("item", "name", "category", "description")
LENGTHS = ("w", "d", "h", "l", "diameter", "size")

# Where two columns could serve, the one named earlier here does.
_HEADERS = {
    "id": OUR_ID,
    "room": "room name, room, location, space, space name, room area, area, zone, raum, zimmer, stanza, habitación",
    "room number": "room number, room no, room id, room code, space number",
    "room type": "room type, type of room, space type",
    "level": "level, floor, storey, story",
    "flat": "flat, apartment, house, home, property",
    "item": "item name, furniture, furniture item, piece, object, item, product name, product, article, "
    "family and type, family, artikel, meuble",
    "name": "name, title, nom, nome, nombre, bezeichnung",
    "category": "category, furniture type, item type, product type, kind, type",
    "description": "description, item description, product description, detail, specification, spec",
    "quantity": "quantity, qty, qnty, count, number of, no of, no off, number of item, pcs, anzahl, menge, quantité",
    "w": "width, w, wide, largeur, breite, larghezza, ancho, anchura",
    "d": "depth, d, deep, profondeur, tiefe, profondità, profundidad",
    "h": "height, h, ht, high, hauteur, höhe, altezza, alto, altura",
    "l": "length, l, len, long, longueur, länge",
    "diameter": "diameter, dia",
    "size": "dimensions, dims, size, measurements",
    "unit": "unit, uom, unit of measure, length unit",
    "material": "material, upholstery, fabric",
    "finish": "finish, material finish, finish material, colour finish, finish colour, color finish, finish color",
    "color": "color, colour, colourway, couleur, farbe",
    "style": "style",
}
_ROLES = {
    words_of(name): (role, rank) for role, names in _HEADERS.items() for rank, name in enumerate(names.split(", "))
}
_SIDE_WORDS = {words[0]: role for words, (role, _) in _ROLES.items() if role in ("w", "d", "h", "l")}
_PADDING = frozenset({"overall", "approx", "total", "item", "product", "x", "s", *METRES_PER_UNIT})
_BRACKETED = re.compile(r"[(\[][^()\[\]]*[)\]]")


@dataclass
class Columns:
    headers: Sequence[str]
    of: dict[str, int] = field(default_factory=dict)
    """For each role, its column."""
    units: dict[str, float] = field(default_factory=dict)
    order: str = "wdh"
    """Of the lengths in a size column."""

    @property
    def is_ours(self) -> bool:
        return "id" in self.of

    @property
    def others(self) -> list[int]:
        return [i for i, header in enumerate(self.headers) if header and i not in self.of.values()]


def roles_in(cells: Sequence[str]) -> int:
    """How many roles this row names, if it could be a header."""
    roles = {found[0] for cell in cells if cell and (found := _role(cell[:100]))}
    return len(roles) if roles.intersection(NAMING) else 0


def columns_of(headers: Sequence[str]) -> Columns:
    columns = Columns(headers)
    found = [(held, i) for i, header in enumerate(headers) if header and (held := _role(header[:100]))]
    if any(role == "id" for (role, _), _ in found):
        last = next((i for (role, _), i in found if role == "description"), len(headers))
        found = [each for each in found if each[1] <= last]  # What follows are the objects' own keys.
    for (role, _), i in sorted(found):
        if role not in columns.of:
            columns.of[role] = i
        elif words_of(headers[i]) == words_of(headers[columns.of[role]]):
            raise InputError(f'two columns are headed "{shortened(headers[i])}"; rename or delete one')
    for role in LENGTHS:
        if role in columns.of and (
            unit := unit_in(" ".join(re.split("(?<=[a-z])(?=[A-Z])", headers[columns.of[role]])))
        ):
            columns.units[role] = unit
    if "size" in columns.of and (order := _order(headers[columns.of["size"]])):
        columns.order = order + "".join(letter for letter in "dh" if letter not in order)
    return columns


@lru_cache(maxsize=4_096)
def _role(header: str) -> tuple[str, int] | None:
    words = words_of(_BRACKETED.sub(" ", header).replace("#", " number "))
    if words in _ROLES:
        return _ROLES[words]
    bare = tuple(word for word in words if word not in _PADDING)
    if (found := _ROLES.get(bare)) and found[0] not in ("room", "id"):
        return found[0], found[1] + 50
    if "qty" in words or "quantity" in words:
        return "quantity", 100
    return ("size", 50) if _order(header) else None


def _order(header: str) -> str:
    """Gives "hwd" for "Size (H x W x D)"."""
    words = re.findall(r"[a-z]+", re.sub(r"(?<=[wdhl])x(?=[wdhl])", " x ", header.lower()))
    letters = "".join(_SIDE_WORDS.get(word, "") for word in words)
    return letters if 2 <= len(letters) == len(set(letters)) <= 3 else ""
