"""The rooms to start from: a page of the library, or those of an uploaded file."""

from typing import Any, Protocol

from cr_refiner.formats.reading import rooms_from_bytes
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.traits import trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary
from cr_refiner.tools.searchable import SearchableLibrary
from cr_refiner.views.cards import gallery_card

PAGE = 24
MOST_UPLOADED = 60
_MOST_TYPES = 10


class BrowsableLibrary(SearchableLibrary, Protocol):
    """A library kept elsewhere, such as in a database."""

    def __len__(self) -> int: ...

    def room_types(self) -> dict[str, int]: ...

    def browse(self, room_type: str | None, offset: int, limit: int, /) -> list[Room]: ...


ServedLibrary = RoomLibrary | BrowsableLibrary


def library_page(library: ServedLibrary, room_type: str | None, offset: int, imperial: bool) -> dict[str, Any]:
    rooms = browse(library, room_type, offset, PAGE + 1)
    commonest = [name for name in library.room_types() if name][:_MOST_TYPES]
    return {
        "total": len(library),
        "types": sorted(commonest, key=library.vocabulary.room_types.lineage),
        "rooms": [gallery_card(room, library.vocabulary, imperial) for room in rooms[:PAGE]],
        "has_more": len(rooms) > PAGE,
    }


def browse(library: ServedLibrary, room_type: str | None, offset: int, limit: int) -> list[Room]:
    if not isinstance(library, RoomLibrary):
        return library.browse(room_type, offset, limit)
    rows = library.rows_of_type(room_type) if room_type else range(len(library))
    return [library.room_at(int(row)) for row in rows[offset : offset + limit]]


def uploaded_page(name: str, data: bytes, unit: str | None, vocabulary: Vocabulary, imperial: bool) -> dict[str, Any]:
    """The server keeps none of it: the caller sends the room that it picks back, to start a conversation."""
    rooms = rooms_from_bytes(name, data, vocabulary=vocabulary, unit=unit, most=MOST_UPLOADED + 1)
    offered = sorted(rooms[:MOST_UPLOADED], key=lambda room: not _is_furnished(room, vocabulary))
    return {
        "rooms": [gallery_card(room, vocabulary, imperial) for room in offered],
        "native": [room.to_dict() for room in offered],
        "has_more": len(rooms) > MOST_UPLOADED,
    }


def _is_furnished(room: Room, vocabulary: Vocabulary) -> bool:
    return any(trait_reader(vocabulary)(thing).role == "furniture" for thing in room.objects)
