"""A room and its objects, as the native format states them.

Metres, y up, right-handed. These are msgspec structs because they decode several times faster than pydantic models,
and a search decodes its ten matches within a millisecond's budget.
"""

from collections.abc import Mapping
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from cr_refiner.errors import InputError

MAX_OBJECTS = 1_000
MAX_CORNERS = 10_000
MAX_LABEL = 1_000
MAX_DESCRIPTION = 10_000
MAX_SIZE = 100.0
"""Low enough that a file in centimetres is refused, not searched as rooms of giants."""
MAX_COORDINATE = 1e8

Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Length = Annotated[float, Meta(ge=0, le=MAX_SIZE)]
Label = Annotated[str, Meta(max_length=MAX_LABEL)]
Name = Annotated[str, Meta(min_length=1, max_length=MAX_LABEL)]

# In JSON the unknown keys stand beside the known ones, so the field that gathers them has a name that no file uses.
_EXTRA = "<extra>"
_EXTRA_KEY = f'"{_EXTRA}":'.encode()


class RoomObject(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A piece of furniture, a window or a door.

    `position` is the centre of its box, and `size` its width, height and depth, with 0 for a length that is not
    known. Its front faces (sin yaw, cos yaw) in (x, z), with `yaw` in degrees. `extra` holds keys that we don't know.
    """

    category: Name
    style: Label | None = None
    material: Label | None = None
    color: Label | None = None
    position: tuple[Coordinate, Coordinate, Coordinate] | None = None
    size: tuple[Length, Length, Length] | None = None
    yaw: Coordinate | None = None
    description: Annotated[str, Meta(max_length=MAX_DESCRIPTION)] | None = None
    extra: dict[str, Any] | None = msgspec.field(default=None, name=_EXTRA)


class Room(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A furnished room. `outline` is its (x, z) corners, and `extra` holds keys that we don't know."""

    id: Name
    type: Label | None = None
    outline: Annotated[tuple[tuple[Coordinate, Coordinate], ...], Meta(max_length=MAX_CORNERS)] | None = None
    objects: Annotated[tuple[RoomObject, ...], Meta(max_length=MAX_OBJECTS)] = ()
    extra: dict[str, Any] | None = msgspec.field(default=None, name=_EXTRA)

    @staticmethod
    def from_json(text: str | bytes | memoryview) -> "Room":
        """The room in one JSON object of the native format."""
        try:
            room = _decode(text)
        except (msgspec.MsgspecError, UnicodeError):
            pass  # It has keys of its own, or a fault that `from_dict` can put into words.
        else:
            _just_read[0] = room, text if type(text) is bytes else b""
            return room
        try:
            return Room.from_dict(msgspec.json.decode(text))
        except (msgspec.MsgspecError, UnicodeError) as error:
            raise InputError(_json_fault(text, error)) from None
        except RecursionError:
            raise InputError("the JSON is nested too deeply to be a room") from None

    @staticmethod
    def from_dict(data: Mapping[str, Any]) -> "Room":
        """The room that `data` states, checked. Keys may be in any letter case, and numbers may be quoted."""
        if not isinstance(data, Mapping):
            raise InputError(f'a room is an object such as {{"id": ..., "objects": [...]}}, not {type(data).__name__}')
        room = _sort_keys(data, _ROOM_KEYS)
        if type(room.get("id")) is int:
            room["id"] = str(room["id"])
        if isinstance(objects := room.get("objects"), list | tuple):
            room["objects"] = [_sort_keys(o, _OBJECT_KEYS) if isinstance(o, dict) else o for o in objects]
        try:
            return msgspec.convert(room, Room, strict=False)
        except msgspec.ValidationError as error:
            raise InputError(_field_fault(str(error))) from None

    def to_dict(self) -> dict[str, Any]:
        """The native form, with the unknown keys back in their places."""
        room: dict[str, Any] = msgspec.json.decode(_encode(self))
        for part in (room, *room.setdefault("objects", [])):
            part.update(part.pop(_EXTRA, ()))
        return room

    def to_json(self) -> str:
        """One line of the native format."""
        return self.to_bytes().decode()

    def to_bytes(self) -> bytes:
        line = _encode(self)
        return _encode(self.to_dict()) if not self.objects or _EXTRA_KEY in line else line


_decode = msgspec.json.Decoder(Room).decode
_encode = msgspec.json.Encoder().encode
_just_read: list[tuple[Room | None, bytes]] = [(None, b"")]
_ROOM_KEYS, _OBJECT_KEYS = (frozenset(each.__struct_fields__) - {"extra"} for each in (Room, RoomObject))
_SPELLINGS = {"colour": "color"}
_CURES = {
    "size": f"a size is [width, height, depth] in metres, each from 0 to {MAX_SIZE:,.0f}",
    "position": "a position is [x, y, z], finite numbers in metres",
    "outline": "an outline is a list of [x, z] corners, finite numbers in metres",
    "yaw": "a yaw is a finite number of degrees",
}


def checked_line(room: Room) -> bytes:
    """A line that is sure to read back as `room`; a `Room(...)` made in code has not been checked before.

    A room that was read a moment ago keeps its own line, which spares an import a third of its time.
    """
    latest, line = _just_read[0]
    if latest is room and (line := line.strip()) and b"\n" not in line:
        return line
    if not isinstance(room, Room):
        raise InputError(f"a library holds Room objects, not {type(room).__name__}; see Room.from_dict")
    try:
        Room.from_json(line := room.to_bytes())
    except (InputError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f'room "{room.id}": {error}') from None
    return line


def _sort_keys(data: Mapping[str, Any], fields: frozenset[str]) -> dict[str, Any]:
    known = dict(data)
    if not fields.issuperset(known):
        extra = {}
        for key in [key for key in known if key not in fields]:
            name = str(key).strip().lower()
            name = _SPELLINGS.get(name, name)
            if name in fields and name not in known:
                known[name] = known.pop(key)
            else:
                extra[key] = known.pop(key)
        if extra:
            known[_EXTRA] = extra
    return known


def _field_fault(message: str) -> str:
    cause, _, path = message.partition(" - at `$.")
    path = path.rstrip("`")
    cure = next((f"; {cure}" for field, cure in _CURES.items() if field in path), "")
    cause = cause[0].lower() + cause[1:].replace("`float`", "a number").replace("`str`", "text").replace("`", "")
    return f"{path}: {cause}{cure}" if path else cause


def _json_fault(text: str | bytes | memoryview, error: Exception) -> str:
    raw = text.encode(errors="replace") if isinstance(text, str) else bytes(text)
    at = str(error).rpartition("(byte ")[2].rstrip(")")
    if at.isdigit() and raw[int(at) :].lstrip(b"-").startswith((b"NaN", b"Infinity")):
        return f"NaN or Infinity at byte {at}; write a finite number, or leave the field out"
    return f"not valid JSON: {str(error).removeprefix('JSON is malformed: ')}"
