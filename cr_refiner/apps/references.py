"""The reference room that a command line names. It reads paths, so no server or tool may call it."""

import os
from pathlib import Path
from typing import Protocol

from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary

_MOST_IDS_LISTED = 12


class Rooms(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    def __getitem__(self, room_id: str, /) -> Room: ...


def find_reference(library: Rooms, id_or_file: str, unit: str | None = None) -> Room:
    """A room of the library, the one room in a file, or FILE#ID for one of several."""
    try:
        return library[id_or_file]
    except UnknownRoomError:
        # os.path, because pathlib raises for a name too long to be a file's.
        if os.path.isfile(id_or_file):  # noqa: PTH113
            return _room_in(Path(id_or_file), "", library.vocabulary, unit)
        for at in (n for n, letter in enumerate(id_or_file) if letter == "#"):
            if os.path.isfile(id_or_file[:at]):  # noqa: PTH113
                return _room_in(Path(id_or_file[:at]), id_or_file[at + 1 :], library.vocabulary, unit)
        raise


def _room_in(path: Path, name: str, vocabulary: Vocabulary, unit: str | None) -> Room:
    from cr_refiner.formats.reading import read_rooms

    reading = read_rooms([path], vocabulary=vocabulary, unit=unit)
    rooms = list(reading)
    if reading.account.failures or not rooms:
        raise InputError(next(iter(reading.account.failures), f"{path}: it holds no rooms"))
    named = [room for room in rooms if room.id == name] or [
        room for room in rooms if not name or f"/{room.id}".lower().endswith(f"/{name.lower()}")
    ]
    if len(named) == 1:
        return named[0]
    ids = ", ".join(room.id for room in (named or rooms)[:_MOST_IDS_LISTED])
    fault = f"it holds {len(named):,} rooms" if named else f'it has no room "{name}"'
    raise InputError(
        f"{path}: {fault}; name one as {path}#ID, from: {ids}{', …' * (len(named or rooms) > _MOST_IDS_LISTED)}"
    )
