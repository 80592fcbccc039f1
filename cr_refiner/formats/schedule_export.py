"""Rooms as a furniture schedule in CSV, which a spreadsheet opens safely and which reads back."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from io import StringIO

from cr_refiner.formats.schedule_columns import OUR_ID
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.units import feet_and_inches
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary

# Where the list separator is a semicolon, a spreadsheet starts a new cell after one, even inside quotes.
_CELL_START = r"(^|[;\t\n])"
_FORMULA = r"""(?=[ "']*+[=+\-@＝＋－＠])"""
_TO_GUARD = re.compile(_CELL_START + _FORMULA)
_GUARDED = re.compile(f"{_CELL_START}'{_FORMULA}")

Line = tuple[tuple[str, ...], tuple[tuple[str, str], ...]]


def schedule_csv(rooms: Iterable[Room], *, imperial: bool = False, vocabulary: Vocabulary | None = None) -> str:
    """A row for each kind of item in each room, with its quantity. Write it as UTF-8, with `newline=""`.

    It starts with a byte-order mark, without which Excel misreads accents. Keys such as a price get columns too.
    """
    listed = [(room, Counter(_lines(room, imperial, vocabulary or default_vocabulary()))) for room in rooms]
    keys = list(dict.fromkeys(key for _, lines in listed for _, extra in lines for key, _ in extra))
    sides = [side if imperial else f"{side} (m)" for side in ("Width", "Depth", "Height")]
    rows = [[OUR_ID, "Room type", "Item", "Quantity", *sides, "Style", "Material", "Colour", "Description", *keys]]
    for room, lines in listed:
        rows += [
            [room.id, room.type or "", item, str(quantity), *rest, *(dict(extra).get(key, "") for key in keys)]
            for ((item, *rest), extra), quantity in lines.items()
        ] or [[room.id, room.type or ""]]
    text = StringIO()
    csv.writer(text).writerows(map(_guarded, row) for row in rows)
    return "\ufeff" + text.getvalue()


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that kept it from being a formula."""
    return _GUARDED.sub(r"\1", cell)


def _guarded(cell: str) -> str:
    return _TO_GUARD.sub(r"\1'", re.sub(r"\r\n?", "\n", cell.strip()))


def _lines(room: Room, imperial: bool, vocabulary: Vocabulary) -> Iterator[Line]:
    for thing in room.objects:
        if vocabulary.role(vocabulary.kinds.resolve(thing.category)) != "opening":
            labels = (label or "" for label in (thing.style, thing.material, thing.color, thing.description))
            extra = (thing.extra or {}).items()
            plain = tuple((key, str(value)) for key, value in extra if isinstance(value, str | int | float))
            yield (thing.category, *_sides(thing, imperial), *labels), plain


def _sides(thing: RoomObject, imperial: bool) -> list[str]:
    width, height, depth = thing.size or (0.0, 0.0, 0.0)
    written = feet_and_inches if imperial else lambda length: f"{round(length, 3):g}"
    return [written(length) if length else "" for length in (width, depth, height)]
