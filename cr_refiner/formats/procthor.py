"""ProcTHOR houses, with the kinds and sizes in their asset database.

Unity is left-handed: every x and every yaw is negated here, or rooms would come out mirrored.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct

from cr_refiner.errors import InputError
from cr_refiner.formats.companions import companion
from cr_refiner.formats.homes import Piece, Space, finish, place_furniture, place_openings, polygon, yaw_towards
from cr_refiner.formats.limits import MAX_DEPTH
from cr_refiner.formats.naming import Namer, namer
from cr_refiner.formats.source import MissingLabelsError, Source
from cr_refiner.rooms.room import Room, RoomObject

_DATABASES = ("asset-database.json", "databases/asset-database.json")
_OTHER_SENSES = {"Desktop": "computer", "Pot": "cookware", "Cloth": "clutter", "Safe": "cabinet"}


class _Vector(Struct, frozen=True, gc=False):
    x: float = 0.0
    y: float = 0.0
    z: float = 0.0


class _Asset(Struct, rename="camel", frozen=True, gc=False):
    asset_id: str
    object_type: str
    bounding_box: _Vector
    materials: tuple[tuple[str | None, ...], ...] | None = None


class _Object(Struct, rename="camel"):
    asset_id: str
    position: _Vector
    rotation: _Vector = _Vector()
    children: "list[_Object] | None" = None


class _Room(Struct, rename="camel"):
    id: str | int
    floor_polygon: list[_Vector]
    room_type: str | None = None


class _Wall(Struct):
    id: str
    polygon: list[_Vector]


class _Box(Struct):
    min: _Vector
    max: _Vector


class _Opening(Struct, rename="camel"):
    wall0: str
    asset_id: str = ""
    hole_polygon: list[_Vector] | None = None
    bounding_box: _Box | None = None
    """In place of `hole_polygon` in schema 0.0.1."""


class _House(Struct):
    rooms: list[_Room]
    objects: list[_Object] | None = None
    walls: list[_Wall] | None = None
    doors: list[_Opening] | None = None
    windows: list[_Opening] | None = None


_decode_house = msgspec.json.Decoder(_House).decode


def read_record(text: bytes, source: Source, prefix: str) -> list[Room]:
    house = _decode_house(text)
    assets = companion(source, source.options.asset_database, _DATABASES, _parse_assets)
    if assets is None and source.path:
        raise MissingLabelsError(
            "ProcTHOR houses hold no kinds or sizes; put asset-database.json (from github.com/allenai/procthor, "
            "in procthor/databases) beside them, or name it with --asset-database"
        )
    spaces = [
        Space(room.room_type, polygon([(-at.x, at.z) for at in room.floor_polygon]), key=_key(room))
        for room in house.rooms
    ]
    place_furniture(list(_pieces(house.objects or [], assets or {}, source)), spaces, source)
    walls = {wall.id: wall for wall in house.walls or []}
    openings = [("door", each) for each in house.doors or []] + [("window", each) for each in house.windows or []]
    place_openings([piece for kind, each in openings if (piece := _opening(kind, each, walls))], spaces)
    return finish(spaces, prefix, source)


def _parse_assets(text: bytes) -> dict[str, _Asset]:
    by_type = msgspec.json.decode(text, type=dict[str, list[_Asset]])
    return {asset.asset_id: asset for assets in by_type.values() for asset in assets}


def _key(room: _Room) -> str:
    return f"{room.room_type or 'room'}-{str(room.id).rpartition('|')[2]}"


def _pieces(objects: list[_Object], assets: dict[str, _Asset], source: Source, depth: int = 0) -> Iterator[Piece]:
    if depth > MAX_DEPTH:
        raise InputError(f"objects may be nested at most {MAX_DEPTH} deep")
    names = namer(source.vocabulary)
    for each in objects:
        if asset := assets.get(each.asset_id):
            name, box = asset.object_type, asset.bounding_box
            (category, material), size = _labels(asset, names), (box.x, box.y, box.z)
        else:
            name, category, material, size = each.asset_id, names.category(each.asset_id), None, None
            source.account.note("Some ProcTHOR assets are not in the asset database, and have no size.")
        if depth and source.vocabulary.kinds.is_a(category, "clutter"):
            source.account.leave_out(name, "small clutter on or in furniture")
        else:
            at, extra = each.position, {"name": name, "model_id": each.asset_id}
            position, yaw = (-at.x, at.y, at.z), -each.rotation.y % 360
            yield Piece(RoomObject(category, material=material, position=position, size=size, yaw=yaw, extra=extra))
        yield from _pieces(each.children or [], assets, source, depth + 1)


@lru_cache(maxsize=8_192)
def _labels(asset: _Asset, names: Namer) -> tuple[str, str | None]:
    category = names.category(_OTHER_SENSES.get(asset.object_type, asset.object_type))
    materials = [" ".join(filter(None, pair)) for pair in asset.materials or ()]
    return category, names.material(materials, category)


def _opening(kind: str, opening: _Opening, walls: dict[str, _Wall]) -> Piece | None:
    """Its hole is measured along its wall, from the first corner of the wall's polygon."""
    box, wall = opening.bounding_box, walls.get(opening.wall0)
    hole = opening.hole_polygon or ([box.min, box.max] if box else None)
    if not (hole and wall and wall.polygon):
        return None
    start = wall.polygon[0]
    end = max(wall.polygon, key=lambda at: math.hypot(at.x - start.x, at.z - start.z))
    if not (length := math.hypot(end.x - start.x, end.z - start.z)):
        return None
    along_x, along_z = (end.x - start.x) / length, (end.z - start.z) / length
    (left, *_, right), (bottom, *_, top) = sorted([at.x for at in hole] * 2), sorted([at.y for at in hole] * 2)
    middle = (left + right) / 2
    position = (-(start.x + along_x * middle), (bottom + top) / 2, start.z + along_z * middle)
    size, extra = (right - left, top - bottom, 0.1), {"model_id": opening.asset_id}
    return Piece(RoomObject(kind, position=position, size=size, yaw=yaw_towards(along_z, along_x), extra=extra))
