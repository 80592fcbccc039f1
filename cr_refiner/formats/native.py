"""Our own format: one JSON object for each room."""

from collections.abc import Iterable

from cr_refiner.errors import InputError
from cr_refiner.formats.source import Found, Source
from cr_refiner.rooms.room import Room


def read_native(records: Iterable[tuple[int, bytes]], source: Source) -> Found:
    from_json = Room.from_json
    for line, text in records:
        try:
            room = from_json(text)
        except InputError as error:
            source.fail(error, f"line {line}")
        else:
            yield room, line
