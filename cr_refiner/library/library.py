"""A library of rooms: look one up, search by edit, keep it up to date."""

import io
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cached_property
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from cr_refiner.edits.operations import Edit
from cr_refiner.edits.parser import parse_edit
from cr_refiner.edits.requirements import canonical
from cr_refiner.edits.target import apply_edit
from cr_refiner.errors import InputError, LibraryError, UnknownRoomError
from cr_refiner.library import storage
from cr_refiner.library.answer import Answer, Match
from cr_refiner.library.building import build_arrays
from cr_refiner.library.rerank import compare
from cr_refiner.library.searching import Searcher
from cr_refiner.library.summary import Summary, count_types, summarise
from cr_refiner.library.texts import Packed
from cr_refiner.rooms.room import MAX_LABEL, Room
from cr_refiner.rooms.traits import Names
from cr_refiner.rooms.vocabulary import Vocabulary, default_vocabulary
from cr_refiner.scoring.columns import Arrays, RoomColumns, Rows
from cr_refiner.scoring.tags import Postings

_MOST_IDS_COMPARED = 50_000


class RoomLibrary(Mapping[str, Room]):
    """Rooms by id. It is a snapshot, safe across threads: `add` and `remove` give a new one and leave it as it is."""

    def __init__(self, source: storage.Generation | tuple[Arrays, bytes], vocabulary: Vocabulary) -> None:
        """Use `open`, `build` or `from_rooms`."""
        self._source, self.vocabulary = source, vocabulary
        self.path = source.folder if isinstance(source, storage.Generation) else None

    @staticmethod
    def open(path: str | Path) -> "RoomLibrary":
        """Takes the same time whatever the library's size; its checksum is tested on first use."""
        stored = storage.Generation(Path(path).absolute())
        library = RoomLibrary(stored, stored.vocabulary)
        return library if stored.is_current else library._rebuilt(stored)

    @staticmethod
    def build(
        rooms: Iterable[Room],
        path: str | Path,
        vocabulary: Vocabulary | None = None,
        *,
        divert: Callable[[], Path] | None = None,
    ) -> "RoomLibrary":
        """Stores the rooms. If it fails or is killed, an index already at `path` stays as it was.

        `divert` is asked, once every room has been read, where the library should go after all.
        """
        vocabulary, folder = vocabulary or default_vocabulary(), Path(path).absolute()
        with storage.writing(folder):
            staged = storage.stage(folder, rooms, vocabulary)
            if divert is None or (elsewhere := divert().absolute()) == folder:
                return RoomLibrary(storage.publish(staged, folder), vocabulary)
            with storage.writing(elsewhere):
                return RoomLibrary(storage.publish(staged, elsewhere), vocabulary)

    @staticmethod
    def from_rooms(rooms: Iterable[Room], vocabulary: Vocabulary | None = None) -> "RoomLibrary":
        """A library in memory."""
        vocabulary, lines = vocabulary or default_vocabulary(), io.BytesIO()
        return RoomLibrary((build_arrays(rooms, vocabulary, lines), lines.getvalue()), vocabulary)

    def search(
        self, edit: str | Edit, room: str | Room | None = None, k: int = 5, *, among: Iterable[str] | None = None
    ) -> Answer:
        """The k rooms most like `room` with `edit` made, exactly. With no room, `edit` is a brief.

        `among` keeps the search to those ids.
        """
        if isinstance(k, bool) or not isinstance(k, int) or k < 1:
            raise InputError(f"k is how many rooms to give, a whole number from 1; not {k!r}")
        reference, row = self._reference(room)
        rows = None if among is None else np.unique(np.fromiter(map(self.row_of, among), np.int64))
        return self._searcher.answer(
            apply_edit(self._parsed(edit, reference), reference, self.vocabulary), k, row, rows
        )

    def matching(self, edit: str | Edit, room: str | Room | None = None) -> Rows:
        """The rows of every room that meets the edit's requirements."""
        reference, row = self._reference(room)
        return self._searcher.matching(apply_edit(self._parsed(edit, reference), reference, self.vocabulary), row)

    def compare(self, candidate: str | Room, edit: str | Edit | None = None, room: str | Room | None = None) -> Match:
        """One room held against `room` with `edit` made, whether or not it matches."""
        reference, _ = self._reference(room)
        candidate = self[candidate] if isinstance(candidate, str) else candidate
        return compare(candidate, Edit() if edit is None else self._parsed(edit, reference), reference, self.vocabulary)

    def add(self, rooms: Iterable[Room]) -> "RoomLibrary":
        """The library with these rooms too; one with a known id takes the old one's place."""
        return self._changed(list(rooms), [])

    def remove(self, ids: Iterable[str]) -> "RoomLibrary":
        """The library without these rooms. An unknown id is an error, and then nothing is removed."""
        return self._changed([], [ids] if isinstance(ids, str) else list(ids))

    def __getitem__(self, room_id: str) -> Room:
        return self.room_at(self.row_of(room_id))

    def __contains__(self, room_id: object) -> bool:
        return isinstance(room_id, str) and self._find(room_id) is not None

    def __iter__(self) -> Iterator[str]:
        return map(self.id_at, range(len(self)))

    def __len__(self) -> int:
        return self._source.manifest.rooms if isinstance(self._source, storage.Generation) else len(self.digests)

    def __repr__(self) -> str:
        return f"<RoomLibrary of {len(self):,} rooms {f'at {self.path}' if self.path else 'in memory'}>"

    def __deepcopy__(self, memo: object) -> "RoomLibrary":
        return self  # It never changes, and its files cannot be copied.

    __eq__, __hash__ = object.__eq__, object.__hash__  # A Mapping would compare every room.

    def rooms(self) -> Iterator[Room]:
        return map(self.room_at, range(len(self)))

    def room_at(self, row: int) -> Room:
        starts = self._arrays["line_starts"].data
        if not isinstance(self._source, storage.Generation):
            return Room.from_json(self._source[1][starts[row] : starts[row + 1] - 1])
        line = self._source.text(starts[row], starts[row + 1] - 1)
        if xxh3_64_intdigest(line) != self.digests.data[row]:
            raise self._source.damaged(f"line {row + 1:,} of rooms.jsonl has changed")
        return Room.from_json(line)

    def id_at(self, row: int) -> str:
        return self._ids.at(row)

    def row_of(self, room_id: str) -> int:
        if (row := self._find(room_id) if isinstance(room_id, str) else None) is None:
            raise UnknownRoomError(self._unknown(str(room_id)[:MAX_LABEL]))
        return row

    def room_types(self) -> dict[str, int]:
        """How many rooms there are of each type, commonest first; "" counts those with none."""
        return count_types(self.columns)

    def info(self) -> Summary:
        return summarise(self.columns)

    def rows_of_type(self, room_type: str) -> Rows:
        """The rooms of a type or of a whole family."""
        return self._searcher.rows_of_type(canonical(self.vocabulary.room_types, room_type), False).copy()

    @property
    def digests(self) -> NDArray[np.uint64]:
        """A hash of each room's content."""
        return self._arrays["digests"]

    @cached_property
    def columns(self) -> RoomColumns:
        arrays = self._arrays
        return RoomColumns(
            self.vocabulary,
            **{field.name: arrays[field.name] for field in fields(RoomColumns) if field.name in arrays},
            names=Packed(arrays["name_text"], arrays["name_starts"], msgspec.json.Decoder(Names).decode),
            tags=Postings(arrays["tag_hashes"], arrays["tag_starts"], arrays["tag_products"], len(arrays["codes"])),
            type_names=Packed(arrays["type_text"], arrays["type_starts"], bytes.decode)[:],
        )

    @cached_property
    def _arrays(self) -> Arrays:
        return self._source.arrays() if isinstance(self._source, storage.Generation) else self._source[0]

    @cached_property
    def _ids(self) -> Packed[str]:
        return Packed(self._arrays["id_text"], self._arrays["id_starts"], bytes.decode)

    @cached_property
    def _searcher(self) -> Searcher:
        return Searcher(self.columns, self._arrays["id_ranks"], self.room_at, self.id_at)

    def _find(self, room_id: str) -> int | None:
        order = self._arrays["id_order"].data
        at = bisect_left(order, room_id, key=self._ids.at)
        return order[at] if at < len(order) and self.id_at(order[at]) == room_id else None

    def _reference(self, room: str | Room | None) -> tuple[Room | None, int | None]:
        if room is None:
            return None, None
        if isinstance(room, str):
            return self.room_at(row := self.row_of(room)), row
        reference = room if isinstance(room, Room) else Room.from_dict(room)
        return reference, self._find(reference.id)

    def _parsed(self, edit: str | Edit, reference: Room | None) -> Edit:
        return edit if isinstance(edit, Edit) else parse_edit(edit, reference, self.vocabulary)

    def _unknown(self, room_id: str) -> str:
        from rapidfuzz import fuzz, process

        order = self._arrays["id_order"]
        first = max(0, bisect_left(order.data, room_id, key=self._ids.at) - _MOST_IDS_COMPARED // 2)
        ids_near = list(map(self.id_at, order[first : first + _MOST_IDS_COMPARED].tolist()))
        close = [each for each in ids_near if room_id.lower() in each.lower()][:3] if len(room_id) > 2 else []
        close = close or [
            hit[0] for hit in process.extract(room_id, ids_near, scorer=fuzz.ratio, limit=3, score_cutoff=70)
        ]
        hint = f"did you mean {' or '.join(close)}?" if close else f'its ids look like "{"".join(ids_near[:1])}"'
        return f'there is no room "{room_id}" in this library; {hint if ids_near else "it is empty"}'

    def _changed(self, added: list[Room], removed: list[str]) -> "RoomLibrary":
        def rooms_of(latest: RoomLibrary) -> Iterator[Room]:
            gone = {latest.row_of(room_id) for room_id in removed} | {latest._find(room.id) for room in added}
            return chain((latest.room_at(row) for row in range(len(latest)) if row not in gone), added)

        if self.path is None:
            return RoomLibrary.from_rooms(rooms_of(self), self.vocabulary)
        with storage.writing(self.path):
            stored = storage.Generation(self.path)  # Another writer may have been here since this snapshot.
            rooms = rooms_of(RoomLibrary(stored, stored.vocabulary))
            return RoomLibrary(storage.write(self.path, rooms, stored.vocabulary), stored.vocabulary)

    def _rebuilt(self, stored: storage.Generation) -> "RoomLibrary":
        """Another release worked out its arrays. The rooms are whole, so the arrays are worked out again."""
        try:
            with storage.writing(stored.folder):
                if not (stored := storage.Generation(stored.folder)).is_current:
                    stored = storage.write(
                        stored.folder, RoomLibrary(stored, stored.vocabulary).rooms(), stored.vocabulary
                    )
            return RoomLibrary(stored, stored.vocabulary)
        except LibraryError as error:
            if not isinstance(error.__cause__, OSError):
                raise
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # The index is read-only.
            library = RoomLibrary.build(self.rooms(), folder, self.vocabulary)
        library.path = self.path
        return library
