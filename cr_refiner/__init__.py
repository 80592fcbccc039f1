"""Find the rooms of a library that look like yours with an edit made.

Names load on first use, so that importing the package, or searching, does not wait for LangChain.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cr_refiner.edits.operations import Edit as Edit
    from cr_refiner.edits.parser import parse_edit as parse_edit
    from cr_refiner.errors import CRRefinerError as CRRefinerError
    from cr_refiner.formats.reading import read_rooms as read_rooms
    from cr_refiner.library.answer import Answer as Answer
    from cr_refiner.library.answer import Match as Match
    from cr_refiner.library.library import RoomLibrary as RoomLibrary
    from cr_refiner.retrievers.documents import to_document as to_document
    from cr_refiner.retrievers.exact import EditRetriever as EditRetriever
    from cr_refiner.retrievers.refiner import CRRefiner as CRRefiner
    from cr_refiner.rooms.generator import generate_rooms as generate_rooms
    from cr_refiner.rooms.room import Room as Room
    from cr_refiner.rooms.room import RoomObject as RoomObject
    from cr_refiner.rooms.vocabulary import Vocabulary as Vocabulary

_MODULES = {
    "Answer": "library.answer",
    "CRRefiner": "retrievers.refiner",
    "CRRefinerError": "errors",
    "Edit": "edits.operations",
    "EditRetriever": "retrievers.exact",
    "Match": "library.answer",
    "Room": "rooms.room",
    "RoomLibrary": "library.library",
    "RoomObject": "rooms.room",
    "Vocabulary": "rooms.vocabulary",
    "generate_rooms": "rooms.generator",
    "parse_edit": "edits.parser",
    "read_rooms": "formats.reading",
    "to_document": "retrievers.documents",
}
__all__ = [*_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
