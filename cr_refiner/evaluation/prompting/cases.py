"""Cases for a prompt: JSON lines, each a case or a room that later cases name."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from cr_refiner.edits.operations import check_edit_text
from cr_refiner.errors import CRRefinerError, InputError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room

SHIPPED_CASES = Path(__file__).with_name("cases")
MAX_CASE_BYTES = 50_000_000

RoomOrId = str | dict[str, Any]


class _Line(msgspec.Struct, forbid_unknown_fields=True):
    edit: str
    id: str | int | None = None
    split: str | None = None
    axis: str | None = None
    room: RoomOrId | None = None
    expected: dict[str, Any] | None = None
    right: tuple[RoomOrId, ...] = ()
    wrong: tuple[RoomOrId, ...] = ()


@dataclass(frozen=True)
class Case:
    id: str
    place: str
    edit: str
    reference: Room | None
    axis: str | None
    expected: dict[str, Any] | None
    """For a parser: the right reply."""
    right: tuple[Room, ...]
    wrong: tuple[Room, ...]
    """For the verifier: rooms that show the edit, and rooms that do not."""


def read_cases(path: Path, library: RoomLibrary, split: str | None = None) -> list[Case]:
    """The cases of `split`, or all. A room's id is looked up in the lines above it, and then in `library`."""
    rooms: dict[str, Room] = {}
    cases: dict[str, Case] = {}
    for number, text in _lines(path):
        place = f"{path}, line {number}"
        try:
            data = msgspec.json.decode(text, type=dict[str, Any])
            if "objects" in data:
                room = Room.from_dict(data)
                rooms[room.id] = room
            elif (line := msgspec.convert(data, _Line)).split == split or split is None:
                case = _case(line, number, place, rooms, library)
                if cases.setdefault(case.id, case) is not case:
                    raise InputError(f'the id "{case.id}" is taken by an earlier case')
        except (msgspec.MsgspecError, CRRefinerError, UnicodeError, RecursionError) as error:
            raise InputError(f"{place}: {error}") from None
    if not cases:
        raise InputError(f"{path}: it has no cases" + (f' whose split is "{split}"' if split else ""))
    return list(cases.values())


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        if path.stat().st_size > MAX_CASE_BYTES:
            raise InputError(f"{path}: a file of cases may hold {MAX_CASE_BYTES:,} bytes at most")
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: cannot read these cases: {error}") from None
    return ((number, line) for number, line in enumerate(lines, 1) if line.strip())


def _case(line: _Line, number: int, place: str, rooms: dict[str, Room], library: RoomLibrary) -> Case:
    def room(given: RoomOrId) -> Room:
        return (rooms.get(given) or library[given]) if isinstance(given, str) else Room.from_dict(given)

    return Case(
        id=f"line {number}" if line.id is None else str(line.id),
        place=place,
        edit=check_edit_text(line.edit),
        reference=None if line.room is None else room(line.room),
        axis=line.axis,
        expected=line.expected,
        right=tuple(map(room, line.right)),
        wrong=tuple(map(room, line.wrong)),
    )
