"""A furniture schedule: one row an item, with sizes and finishes but no positions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from cr_refiner.errors import InputError
from cr_refiner.formats import lengths
from cr_refiner.formats.account import shortened
from cr_refiner.formats.homes import checked
from cr_refiner.formats.inferring import room_type
from cr_refiner.formats.naming import Size, mentioned, namer
from cr_refiner.formats.schedule_columns import LENGTHS, NAMING, Columns, columns_of, roles_in
from cr_refiner.formats.schedule_export import unguarded
from cr_refiner.formats.source import PlacedError, Source
from cr_refiner.formats.tables import HEADER_WITHIN, Row, csv_rows, sheets
from cr_refiner.rooms.colours import colour_of_hex
from cr_refiner.rooms.room import MAX_OBJECTS, Room, RoomObject
from cr_refiner.rooms.units import METRES_PER_UNIT
from cr_refiner.rooms.words import words_of

_TOTAL = re.compile(r"(?:.* )?(?:sub-?)?(?:totals?|sum|summe|gesamt)\b[\s:\d.,]*|(?:sub-?)?totals?\b.*", re.IGNORECASE)
_UNIT_IN_TITLE = re.compile(r"(?:dimensions?|sizes?|measurements?|lengths?|units?)\b[^.]{0,20}?(?:\bin |[:(] ?)(\w+)")
_COUNTED_NAME = re.compile(r"(\d{1,3}) ?[x×] +(\D.*)|(.*\D) +\(?[x×] ?(\d{1,3})\)?")
_WHERE = ("flat", "level", "room number", "room")
_HEADINGS = frozenset({"furniture", "seating", "lighting", "accessories", "appliances", "soft furnishings", "notes"})
_DITTO = frozenset({"", '"', "〃", "ditto"})
_LONGER_THAN_WIDE = ("bed", "chaise longue")


@dataclass
class _Listed:
    """A room, as its rows come in."""

    name: str | None
    type: str | None = None
    things: list[RoomObject] = field(default_factory=list)


def read_csv(data: bytes, source: Source) -> list[Room]:
    return _read_tables([("", csv_rows(data))], source)


def read_workbook(data: bytes, source: Source) -> list[Room]:
    return _read_tables(list(sheets(data)), source)


def _read_tables(tables: list[tuple[str, list[Row]]], source: Source) -> list[Room]:
    headed = {name: (rows, at) for name, rows in tables if (at := _header_at(rows)) is not None}
    if not headed:
        raise InputError(
            "not a file of rooms in any format that we read; a schedule needs a header row with a column such as "
            "Item, Piece or Name"
        )
    for name in (name for name, rows in tables if rows and name not in headed):
        source.account.leave_out(name, "no schedule on the sheet")
    rooms = []
    for name, (rows, at) in headed.items():
        prefix = f"{source.prefix}/{name}" if len(headed) > 1 else source.prefix
        for room_id, listed in _Table(name, rows, at, prefix, source).rooms().items():
            kind = listed.type or room_type(listed.name or _room_name(name, source), listed.things, source.vocabulary)
            with source.part(f'room "{shortened(room_id)}"'):
                extra = {"name": listed.name} if listed.name else None
                rooms.append(checked(Room(room_id, kind, objects=tuple(listed.things), extra=extra)))
    return rooms


def _room_name(sheet: str, source: Source) -> str | None:
    return sheet if source.vocabulary.room_type(sheet) in source.vocabulary.room_types else None


def _header_at(rows: list[Row]) -> int | None:
    scores = [roles_in(cells) for _, cells in rows[:HEADER_WITHIN]]
    return scores.index(max(scores)) if any(scores) else None


class _Table:
    def __init__(self, sheet: str, rows: list[Row], header_at: int, prefix: str, source: Source) -> None:
        self._sheet = f'sheet "{shortened(sheet)}", ' if sheet else ""
        self._prefix, self._source, self._names = prefix, source, namer(source.vocabulary)
        self._rows = rows[header_at + 1 :]
        self._columns = self._header(rows[header_at][1])
        title = _UNIT_IN_TITLE.search(" ".join(cell[:200] for _, cells in rows[:header_at] for cell in cells).lower())
        titled = METRES_PER_UNIT.get(title[1]) if title else None
        stated = set(self._columns.units.values()) or ({titled} if titled else set())
        given = lengths.unit_named(source.options.unit) if source.options.unit else None
        self._unit = (stated.pop() if len(stated) == 1 else None) or given
        self._where = dict.fromkeys(("id", *_WHERE), "")
        self._rooms: dict[str, _Listed] = {}
        self._ids: dict[str, str] = {}

    def rooms(self) -> dict[str, _Listed]:
        for number, cells in self._rows:
            place = f"{self._sheet}row {number}"
            try:
                self._read_row(cells)
            except lengths.NoUnitError as error:
                cure = 'put one in the header, as in "Width (cm)", or pass --unit with mm, cm, m, in or ft'
                raise PlacedError(place, f"{error}; {cure}") from None
            except InputError as error:
                self._source.fail(error, place)
        return self._rooms

    def _header(self, cells: list[str]) -> Columns:
        """With its second row, if it has one: units, or W, D and H beneath "Dimensions (mm)"."""
        below = self._rows[0][1] if self._rows else []
        words = {word for cell in below for word in words_of(cell)}
        if not words or not words <= {"w", "d", "h", "l", "width", "depth", "height", "length", *METRES_PER_UNIT}:
            return columns_of(cells)
        self._rows, joined, above = self._rows[1:], [], ""
        for i, cell in enumerate(cells + [""] * (len(below) - len(cells))):
            under, above = below[i] if i < len(below) else "", cell or above
            is_unit = set(words_of(under)) <= METRES_PER_UNIT.keys()
            joined.append(f"{cell} {under}".strip() if is_unit else f"{under} ({re.sub('[][()]', ' ', above)})")
        return columns_of(joined)

    def _read_row(self, cells: list[str]) -> None:
        columns, filled = self._columns, [cell for cell in cells if cell]
        if not filled or filled[0].startswith("# ") or self._is_header(cells):
            return
        if any(cells[len(columns.headers) :]):
            raise InputError("it has more cells than the header; put quotes round any cell that holds the separator")
        cells = [unguarded(cell) for cell in cells] + [""] * (len(columns.headers) - len(cells))
        row = {role: cells[i] for role, i in columns.of.items()}
        if re.search(r"\d", row.get("unit", "")):  # Not of length, then: "Units" are counted, and a "Unit" is a flat.
            is_count = columns.headers[columns.of["unit"]].lower() == "units"
            row.setdefault("quantity" if is_count else "flat", row["unit"])
        names = [row[role] for role in NAMING if row.get(role)]
        if not columns.is_ours and self._is_no_item(filled, names):
            return
        self._move_to(row)
        if names:
            others = {unguarded(columns.headers[i]): cells[i] for i in columns.others if cells[i]}
            self._add(row, *self._item(row, names, others))
        elif columns.is_ours:
            self._room(row)
        elif any(row.get(role) for role in LENGTHS):
            raise InputError(f'it has a size but no item; fill in "{shortened(self._naming_header())}"')

    def _naming_header(self) -> str:
        return next(self._columns.headers[self._columns.of[role]] for role in NAMING if role in self._columns.of)

    def _is_header(self, cells: list[str]) -> bool:
        return all(cells[i : i + 1] == [self._columns.headers[i]] for i in self._columns.of.values())

    def _is_no_item(self, filled: list[str], names: list[str]) -> bool:
        """A total, a note, or a heading over the items that follow."""
        first, is_alone = filled[0][:200], len(filled) == 1
        if is_alone and self._is_a_room(first):
            self._where["room"] = first
            return True
        is_total = any(_TOTAL.fullmatch(cell[:200]) for cell in (first, *names[:1]))
        is_note = is_alone and bool(names) and len(self._columns.of) > 1 and len(words_of(first)) > 3
        is_heading = is_alone and first.lower().rstrip(":") in _HEADINGS
        if is_heading or ((is_total or is_note) and not any(map(self._names.kind, names))):
            self._source.account.leave_out(first, "a total, a heading or a note")
            return True
        return False

    def _is_a_room(self, name: str) -> bool:
        if self._names.sure_kind(name):  # "Kitchen" is a kind too, but not in a row that gives it no size or count.
            is_only_a_room = len(self._columns.of) > 1 and "room" not in self._columns.of
            return is_only_a_room and self._source.vocabulary.room_types.find(name) not in (None, "bathroom")
        return words_of(name)[-1:] == ("room",) or _room_name(name, self._source) is not None

    def _move_to(self, row: dict[str, str]) -> None:
        """An empty cell repeats the one above, as merged cells do."""
        for role in self._where:
            if role == "id" and row.get(role):
                self._where[role] = row[role]
            elif row.get(role, "").lower() not in _DITTO:
                self._where[role] = " ".join(row[role].split())

    def _room(self, row: dict[str, str]) -> _Listed:
        parts = (" ".join(self._where[role].replace("#", " ").split()) for role in _WHERE)
        spelt = "/".join(filter(None, (self._prefix, *parts)))
        room_id = self._where["id"] or self._ids.setdefault(spelt.casefold(), spelt)
        room = self._rooms.setdefault(room_id, _Listed(self._where["room"] or None))
        room.type = room.type or row.get("room type") or None
        return room

    def _add(self, row: dict[str, str], thing: RoomObject, quantity: int) -> None:
        if quantity == 0:
            self._source.account.leave_out(thing.category, "a quantity of 0")
            return
        room = self._room(row)
        if len(room.things) + quantity > MAX_OBJECTS:
            raise InputError(f"a room may hold at most {MAX_OBJECTS:,} objects, and this row adds {quantity:,}")
        room.things += [thing] * quantity

    def _item(self, row: dict[str, str], names: list[str], extra: dict[str, str]) -> tuple[RoomObject, int]:
        quantity = lengths.count(row.get("quantity", ""))
        if self._columns.is_ours:
            looks = {role: row.get(role) or None for role in ("style", "material", "color", "description")}
            return RoomObject(names[0], size=self._size(row, ""), extra=extra or None, **looks), quantity  # type: ignore[arg-type]
        if not row.get("quantity") and (counted := _COUNTED_NAME.fullmatch(names[0][:200])):
            names, quantity = [counted[2] or counted[3], *names[1:]], int(counted[1] or counted[4])
        names = [name for name in names if re.search(r"[^\W\d]{3}|tv|wc", name, re.IGNORECASE)] or names  # Not "CH-01".
        category = self._category(names, self._size(row, ""))
        said = [name for name in dict.fromkeys(names) if set(words_of(name)) - set(words_of(category))]
        material, colour = self._finishes(row)
        thing = RoomObject(
            category,
            style=_stated(row.get("style")),
            material=material,
            color=colour,
            size=self._size(row, category),
            description=". ".join(said) or None,
            extra=extra | {"name": names[0]} | ({"finish": row["finish"]} if row.get("finish") else {}),
        )
        return thing, quantity

    def _category(self, names: list[str], size: Size | None) -> str:
        """The first kind that its columns name, or a narrower one that another of them names."""
        kinds = [kind for name in names if (kind := self._names.kind(name, size))]
        tree = self._source.vocabulary.kinds
        narrower = (kind for kind in kinds if tree.is_a(kind, kinds[0]))
        return max(narrower, key=lambda kind: len(tree.lineage(kind)), default=self._names.category(names[0], size))

    def _finishes(self, row: dict[str, str]) -> tuple[str | None, str | None]:
        """Material and colour. A finish, such as "navy velvet", can give either or both."""
        vocabulary = self._source.vocabulary
        material, colour, finish = (_stated(row.get(role)) for role in ("material", "color", "finish"))
        main = re.split(r"(?i)\bwith\b|\bw/", f"{material or ''} , {finish or ''}")[0]
        phrases = re.split(r"[,;/+]", main)
        if colour and (colour.startswith("#") or not colour.isalpha()):
            colour = colour_of_hex(colour) or colour
        return (
            self._names.material(phrases, "") or material,
            colour or mentioned(vocabulary.colors, words_of(main)),
        )

    def _size(self, row: dict[str, str], category: str) -> Size | None:
        found = dict(self._lengths(row))
        if "l" in found and "d" not in found:
            # Length and width: a bed's length runs from its back to its front, and a table's runs across.
            lineage = self._source.vocabulary.kinds.lineage(category)
            is_lengthways = "daybed" not in lineage and any(kind in lineage for kind in _LONGER_THAN_WIDE)
            found |= {"d": found["l"]} if is_lengthways else {"w": found["l"], "d": found.get("w", 0.0)}
        across = found.get("diameter", 0.0)
        size = (found.get("w") or found.get("l", across), found.get("h", 0.0), found.get("d", across))
        return size if any(size) else None

    def _lengths(self, row: dict[str, str]) -> Iterator[tuple[str, float]]:
        of_row = METRES_PER_UNIT.get(row.get("unit", "").lower().rstrip("."))
        for role in (role for role in reversed(LENGTHS) if row.get(role)):
            cell, unit = row[role], self._columns.units.get(role) or of_row or self._unit
            try:
                if role != "size":
                    found = {role: lengths.metres(cell, unit)}
                else:  # A size with no number, such as "King", is no measure.
                    found = lengths.sides(cell, self._columns.order, unit) if re.search(r"\d", cell) else {}
            except InputError as error:
                raise type(error)(f"{shortened(self._columns.headers[self._columns.of[role]])} {error}") from None
            yield from ((side, length) for side, length in found.items() if length)


def _stated(cell: str | None) -> str | None:
    return cell if cell and not lengths.is_unknown(cell) else None
