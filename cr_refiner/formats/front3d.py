"""3D-FRONT houses, with 3D-FUTURE's labels. Metres, y up and right-handed, as ours are."""

import math
import re
from typing import Annotated

import msgspec
import numpy as np
import shapely
from msgspec import Raw, Struct

from cr_refiner.errors import InputError
from cr_refiner.formats.account import shortened
from cr_refiner.formats.companions import companion
from cr_refiner.formats.homes import Piece, Space, check_finite, checked, covered_by, place_openings, yaw_towards
from cr_refiner.formats.limits import MAX_WALLS
from cr_refiner.formats.naming import UNNAMED, Namer, Size, namer
from cr_refiner.formats.source import Source
from cr_refiner.rooms.room import Room, RoomObject

_MODEL_INFO = ("model_info.json", "3D-FUTURE-model/model_info.json")
_OPENINGS = {"Door": "door", "Hole": "door", "Window": "window", "BayWindow": "bay window"}
_MOUNTING = re.compile(r" - .*|\b(?:floor|wall|ceiling)[- ](?:based|attached)\b")
_RENAMED = {"Wine Cooler": "Wine Cabinet"}  # Early releases mistranslate it.
_FURTHEST = 10_000.0
_LARGEST = (15.0, 6.0, 15.0)


class _Model(Struct, gc=False):
    model_id: str
    category: str | None = None
    style: str | None = None
    material: str | None = None


class _Furniture(Struct, gc=False):
    uid: str | int
    jid: str | None = None
    title: str | None = None
    category: str | None = None
    size: list[float | None] | None = None
    bbox: list[float | list[float | None] | None] | None = None


class _Mesh(Struct, gc=False):
    """Nearly all of a house is the numbers of meshes that we never use, so they stay undecoded."""

    uid: str | int
    type: str | None = None
    xyz: Raw = Raw(b"[]")
    faces: Raw = Raw(b"[]")


class _Child(Struct, gc=False):
    ref: str | int
    pos: Raw = Raw(b"[0,0,0]")
    rot: Raw = Raw(b"[0,0,0,1]")
    scale: Raw = Raw(b"[1,1,1]")


class _Room(Struct, gc=False):
    instanceid: str
    type: str | None = None
    children: list[_Child] = []


class _Scene(Struct, gc=False):
    room: list[_Room]


class _House(Struct, gc=False):
    furniture: list[_Furniture]
    scene: _Scene
    mesh: list[_Mesh] = []
    uid: str | None = None


class _Opening(Struct, gc=False):
    kind: str
    centre: Size
    size: Size
    yaw: float

    def includes(self, part: "_Opening") -> bool:
        is_near = math.dist(self.centre[::2], part.centre[::2]) < 0.3 + self.size[2] / 2
        return is_near and (self.kind == "door") == (part.kind == "door")


_decode_house = msgspec.json.Decoder(_House, strict=False).decode
_decode_numbers = msgspec.json.Decoder(list[float], strict=False).decode
_decode_or_null = msgspec.json.Decoder(list[float | None], strict=False).decode
_decode_indexes = msgspec.json.Decoder(list[Annotated[int, msgspec.Meta(ge=0)]], strict=False).decode


def read_record(text: bytes, source: Source, prefix: str) -> list[Room]:
    house = _decode_house(text)
    models = companion(source, source.options.model_info, _MODEL_INFO, _parse_models)
    furniture = {entry.uid: entry for entry in house.furniture}
    meshes = {mesh.uid: mesh for mesh in house.mesh if mesh.type == "Floor" and _is_sound(mesh, source)}
    openings = [mesh for mesh in house.mesh if mesh.type in _OPENINGS and _is_sound(mesh, source)]
    if models is None:
        _do_without_labels(house, source)
    spaces = []
    for room in house.scene.room:
        with source.part(f'room "{shortened(room.instanceid)}"'):
            placed = [(child, furniture[child.ref]) for child in room.children if child.ref in furniture]
            things = [thing for pair in placed if (thing := _thing(*pair, models or {}, source))]
            if things:
                floors = [meshes[child.ref] for child in room.children if child.ref in meshes]
                spaces.append(Space(room.type, _outline(floors), things=things, key=room.instanceid))
            else:
                source.account.leave_out(room.type or "room", "no furniture in the room")
    place_openings(_openings(openings), spaces)
    # Published lists of these rooms name a house by the start of its uid.
    prefix = house.uid[:8] if house.uid and re.fullmatch(r"[0-9a-f-]{36}", house.uid) else house.uid or prefix
    rooms = []
    for space in spaces:
        with source.part(f'room "{shortened(space.key or "")}"'):
            rooms.append(checked(Room(f"{prefix}/{space.key}", space.name, objects=tuple(space.things)), space.shape))
    return rooms


def _parse_models(text: bytes) -> dict[str, _Model]:
    return {model.model_id: model for model in msgspec.json.decode(text, type=list[_Model])}


def _do_without_labels(house: _House, source: Source) -> None:
    cure = "put 3D-FUTURE's model_info.json beside the houses, or name it with --model-info"
    sized = [entry for entry in house.furniture if entry.size or entry.bbox]
    if 2 * sum(bool(entry.title or entry.category) for entry in sized) < len(sized):
        raise InputError(f"this 3D-FRONT house does not name its furniture; {cure}")
    source.account.note(f"3D-FRONT furniture was read with no styles or materials; for those, {cure}.")


def _thing(child: _Child, entry: _Furniture, models: dict[str, _Model], source: Source) -> RoomObject | None:
    if (entry.title or "").startswith(("door/", "window/")):
        return None  # Its mesh gives it, with a size.
    (x, y, z), (i, j, k, w), scale = (_numbers(*each) for each in ((child.pos, 3), (child.rot, 4), (child.scale, 3)))
    size, model = _size(entry, scale), models.get(entry.jid or "")
    if not abs(x) + abs(y) + abs(z) + abs(i) + abs(j) + abs(k) + abs(w) <= _FURTHEST:
        source.account.leave_out(entry.title or entry.category or "model", "placed nowhere near the house")
        return None
    if size and not (all(map(float.__le__, size, _LARGEST)) and max(size) > 0.005):
        source.account.leave_out(entry.title or entry.category or "model", "only the size, which is wildly wrong")
        size = None
    category = _category(entry, model, size, namer(source.vocabulary))
    if category == UNNAMED and size is None:
        source.account.leave_out("3D-FRONT model", "neither a name nor a size")
        return None
    forwards = math.copysign(1.0, scale[2])  # A mirror through its depth turns it round.
    return RoomObject(
        category,
        style=model.style if model else None,
        material=model.material if model else None,
        position=(x, y + size[1] / 2 if size else y, z),
        size=size,
        yaw=yaw_towards(forwards * 2 * (i * k + w * j), forwards * (w * w - i * i - j * j + k * k)),
        extra={key: value for key, value in (("name", entry.title), ("model_id", entry.jid)) if value} or None,
    )


def _numbers(text: Raw, count: int) -> list[float]:
    if len(numbers := [math.nan if each is None else each for each in _decode_or_null(text)]) != count:
        raise InputError(f"a piece's pos, rot or scale has {len(numbers)} numbers where {count} belong")
    return numbers


def _size(entry: _Furniture, scale: list[float]) -> Size | None:
    """`size` is width, depth, height. A `bbox` that is nested, or stands alone, is width, height, depth."""
    box = entry.bbox or []
    if box and isinstance(box[0], list):
        lengths = list(box[0])
    elif entry.size and len(entry.size) == 3:
        lengths = [entry.size[0], entry.size[2], entry.size[1]]
    else:
        lengths = [length for length in box if isinstance(length, float)]
    if len(lengths) != 3:
        return None
    width, height, depth = (abs((length or 0.0) * factor) for length, factor in zip(lengths, scale, strict=True))
    return (width, height, depth) if width or height or depth else None


def _category(entry: _Furniture, model: _Model | None, size: Size | None, names: Namer) -> str:
    """3D-FUTURE's label, unless the title says otherwise and the size bears the title out."""
    kinds = names.vocabulary.kinds
    group, _, title = (entry.title or "").rpartition("/")
    title = _MOUNTING.sub("", title).strip()
    titled = kinds.find(entry.title or "") or names.sure_kind(title) or names.sure_kind(group.partition("/")[0])
    label = (model.category if model else None) or entry.category or ""
    label = _RENAMED.get(label, label)
    if (kind := kinds.find(label)) is None or kind == UNNAMED:
        return titled or names.category(title or label)
    if titled and size and not names.fits(kind, size) and names.fits(titled, size):
        return titled if kinds.root(titled) != kinds.root(kind) else label
    is_broad = model is None and kinds.root(kind) == kind  # The house's own categories can be as wide as "Lighting".
    return titled if titled and is_broad else label


def _is_sound(mesh: _Mesh, source: Source) -> bool:
    if has_gaps := b"null" in bytes(mesh.xyz):
        source.account.leave_out(mesh.type or "", "a mesh with missing numbers")
    return not has_gaps


def _points(mesh: _Mesh) -> list[float]:
    numbers = _decode_numbers(mesh.xyz)
    if len(numbers) % 3:
        raise InputError(f"the corners of mesh {shortened(str(mesh.uid))} are not in threes")
    return numbers


def _outline(meshes: list[_Mesh]) -> shapely.Polygon | None:
    triangles = []
    for mesh in meshes:
        corners, faces = np.reshape(_points(mesh), (-1, 3)), _decode_indexes(mesh.faces)
        if len(faces) % 3 or max(faces, default=-1) >= len(corners):
            raise InputError(f"the faces of floor {shortened(str(mesh.uid))} do not fit its corners")
        triangles.append(corners[np.array(faces, dtype=int), ::2].reshape(-1, 3, 2))
    return covered_by(np.concatenate(triangles)) if triangles else None


def _openings(meshes: list[_Mesh]) -> list[Piece]:
    """One for each door and window, though each is several meshes: lining, sill, frame and glass."""
    found = [opening for mesh in meshes if (opening := _opening(mesh))]
    if len(found) > MAX_WALLS:
        raise InputError(f"a house may hold at most {MAX_WALLS:,} meshes of doors and windows")
    kept: list[_Opening] = []
    for each in sorted(found, key=lambda opening: -opening.size[0] * (opening.size[2] + 1)):
        if not any(other.includes(each) for other in kept):
            kept.append(each)
    return [Piece(RoomObject(each.kind, position=each.centre, size=each.size, yaw=each.yaw)) for each in kept]


def _opening(mesh: _Mesh) -> _Opening | None:
    numbers = _points(mesh)
    xs, ys, zs = numbers[0::3], numbers[1::3], numbers[2::3]
    if not ys or (height := max(ys) - min(ys)) < 0.2 or (mesh.type == "Hole" and min(ys) > 0.3):
        return None
    check_finite((min(numbers), max(numbers)))
    x, z, across, along = (max(xs) + min(xs)) / 2, (max(zs) + min(zs)) / 2, max(xs) - min(xs), max(zs) - min(zs)
    width, depth, yaw = (across, along, 0.0) if across >= along else (along, across, 90.0)
    if depth > 0.32:  # Thicker than a wall, so it may stand at a slant.
        corners = shapely.get_coordinates(shapely.oriented_envelope(shapely.multipoints(np.column_stack((xs, zs)))))
        sides = sorted(np.diff(corners[:3], axis=0).tolist(), key=lambda side: -math.hypot(*side))
        width, depth = math.hypot(*sides[0]), math.hypot(*sides[1]) if sides[1:] else 0.0
        (x, z), yaw = corners[:4].mean(axis=0).tolist(), yaw_towards(-sides[0][1], sides[0][0])
    return _Opening(_OPENINGS[mesh.type or ""], (x, min(ys) + height / 2, z), (width, height, depth), yaw)
