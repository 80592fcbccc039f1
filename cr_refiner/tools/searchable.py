"""All that tools and conversations ask of a library, so that one kept in a database can serve them too."""

from typing import Protocol, runtime_checkable

from cr_refiner.edits.operations import Edit
from cr_refiner.library.answer import Answer, Match
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary


@runtime_checkable
class SearchableLibrary(Protocol):
    @property
    def vocabulary(self) -> Vocabulary: ...

    def __getitem__(self, room_id: str, /) -> Room:
        """Raises UnknownRoomError for an id that it does not hold."""

    def __contains__(self, room_id: object, /) -> bool: ...

    def search(self, edit: Edit, room: Room | None, k: int, /) -> Answer: ...

    def compare(self, candidate: Room, edit: Edit, room: Room | None, /) -> Match: ...
