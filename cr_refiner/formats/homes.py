"""Shares a home's furniture, doors and windows out among its rooms, for the formats that store them apart."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec
import numpy as np
import shapely
from msgspec.structs import replace

from cr_refiner.errors import InputError
from cr_refiner.formats.account import shortened
from cr_refiner.formats.inferring import room_type, sharpened
from cr_refiner.formats.limits import MAX_PIECES, MAX_SPACES
from cr_refiner.formats.source import Source
from cr_refiner.rooms.geometry import Point, axes
from cr_refiner.rooms.room import MAX_COORDINATE, Room, RoomObject

_STEPS_INTO_A_ROOM = np.array([0.08, 0.2, 0.35, 0.5])
_LONGEST_NAME = 200


@dataclass
class Space:
    """A room before it is finished. Heights in it are the home's own, not yet from its floor."""

    name: str | None
    shape: shapely.Polygon | None
    floor: float = 0.0
    top: float = math.inf
    level: str | None = None
    things: list[RoomObject] = field(default_factory=list)
    key: str | None = None
    """The last part of its id, where that is not its name."""


@dataclass
class Piece:
    thing: RoomObject
    height: float = 0.0
    """It can belong only to a space whose floor and top lie either side of this."""
    level: str | None = None


def polygon(corners: Sequence[Point]) -> shapely.Polygon | None:
    check_finite(each for corner in corners for each in corner)
    return largest(shapely.make_valid(shapely.Polygon(corners))) if len(set(corners)) >= 3 else None


def largest(shape: Any) -> shapely.Polygon | None:
    """The largest part of a shape, with no holes and no corners on a straight line."""
    parts = [shape] if isinstance(shape, shapely.Polygon) else shapely.get_parts(shapely.get_parts(shape))
    part = max(parts, key=shapely.area, default=None)
    if part is None or part.area < 1e-4:
        return None
    plain: shapely.Polygon = shapely.simplify(shapely.polygons(part.exterior), 0.002)
    return plain


def covered_by(triangles: np.ndarray) -> shapely.Polygon | None:
    """The outline of triangles in the plan, given as an array of shape (n, 3, 2).

    A tiled floor has thousands, too many to unite. With all wound one way, an edge that two share cancels out.
    """
    check_finite([np.abs(triangles).max(initial=0.0)])
    points = triangles.round(4) @ (1, 1j)
    turn = ((points[:, 1] - points[:, 0]).conj() * (points[:, 2] - points[:, 0])).imag
    corners, starts = np.unique(points.ravel(), return_inverse=True)
    ends = starts.reshape(-1, 3)[:, (1, 2, 0)].ravel()
    edges, which = np.unique(np.minimum(starts, ends) * len(corners) + np.maximum(starts, ends), return_inverse=True)
    winding = np.bincount(which, np.sign(ends - starts) * np.sign(turn).repeat(3))
    rim = corners[np.column_stack(np.divmod(edges[winding != 0], max(len(corners), 1)))]
    if not len(rim):
        return None
    lines = shapely.union_all(shapely.multilinestrings(shapely.linestrings(rim.real, rim.imag)), grid_size=1e-4)
    faces = shapely.get_parts(shapely.polygonize([lines]))
    return largest(faces[0] if len(faces) == 1 else shapely.union_all(faces))


def check_finite(numbers: Iterable[float]) -> None:
    if not all(abs(number) <= MAX_COORDINATE for number in numbers):
        raise InputError(f"a coordinate is not a finite number of at most {MAX_COORDINATE:,.0f} m")


def yaw_towards(x: float, z: float) -> float:
    return math.degrees(math.atan2(x, z)) % 360


def place_furniture(pieces: Sequence[Piece], spaces: Sequence[Space], source: Source) -> None:
    """Each piece goes to the room that holds its centre, or that it reaches into.

    Where rooms overlap, a room of its own level comes first, then a named room, then the smaller.
    """
    _check_counts(pieces, spaces)
    drawn = [space for space in spaces if space.shape]
    shapes = np.array([space.shape for space in drawn], dtype=object)
    areas = shapely.area(shapes)
    for piece in pieces:
        thing = piece.thing
        assert thing.position
        check_finite(thing.position)
        reach = max(0.15, min(thing.size[::2]) / 2) if thing.size else 0.15
        gaps = shapely.distance(shapes, shapely.Point(thing.position[::2]))
        choices = [
            (gaps[i], drawn[i].level != piece.level, not drawn[i].name, areas[i], i)
            for i in np.flatnonzero(gaps <= min(reach, 0.4)).tolist()
            if _is_level_with(piece, drawn[i])
        ]
        if choices:
            drawn[min(choices)[-1]].things.append(thing)
        else:
            source.account.leave_out((thing.extra or {}).get("name", thing.category), "outside every room")


def place_openings(pieces: Sequence[Piece], spaces: Sequence[Space]) -> None:
    """A door or window goes to the room on each side of it, turned to face into that room."""
    _check_counts(pieces, spaces)
    drawn = sorted((space for space in spaces if space.shape), key=lambda space: (not space.name, space.shape.area))  # type: ignore[union-attr]
    if not drawn:
        return
    shapes = np.array([space.shape for space in drawn], dtype=object)[:, None, None]
    steps = np.array([[1.0], [-1.0]]) * _STEPS_INTO_A_ROOM
    for piece in pieces:
        thing = piece.thing
        assert thing.position and thing.size
        (x, _, z), (_, (front_x, front_z)) = thing.position, axes(thing)
        along = steps * max(1.0, thing.size[2] + 0.6)  # A bay, or a door drawn open, stands further out.
        inside = shapely.contains_xy(shapes, x + front_x * along, z + front_z * along)
        hits = sorted(zip(*(axis.tolist() for axis in np.nonzero(inside.T)), strict=True))
        hits = [(side, i) for _, side, i in hits if _is_level_with(piece, drawn[i])]
        depth_in = Counter(hits)
        taken: dict[int, int] = {}
        for side, i in hits:
            if side not in taken and i not in taken.values() and depth_in[side, i] >= depth_in[1 - side, i]:
                taken[side] = i
                drawn[i].things.append(replace(thing, yaw=((thing.yaw or 0.0) + 180 * side) % 360))


def finish(spaces: Sequence[Space], prefix: str, source: Source) -> list[Room]:
    """The spaces as rooms, each with a type and an id of its own. A faulty one is recorded, and left out."""
    rooms, used = [], Counter[str]()
    for space in spaces:
        name = " ".join((space.name or "").split())[:_LONGEST_NAME] or None
        things = [_from_the_floor(thing, space.floor) for thing in space.things]
        things = sharpened(things, room_type(name, things, source.vocabulary), source.vocabulary)
        # "#" parts a file from an id in `--room FILE#ID`.
        key = " ".join((space.key or name or "room").replace("#", " ").split())[:_LONGEST_NAME]
        used[key] += 1
        stated = {"name": name, "level": space.level, "elevation": round(space.floor, 3)}
        room = Room(
            id=f"{prefix}/{key}" if used[key] == 1 else f"{prefix}/{key} ({used[key]})",
            type=room_type(name, things, source.vocabulary),
            objects=tuple(things),
            extra={label: value for label, value in stated.items() if value} or None,
        )
        with source.part(f'room "{shortened(key)}"'):
            rooms.append(checked(room, space.shape))
    return rooms


def checked(room: Room, shape: shapely.Polygon | None = None) -> Room:
    """The room with its outline, to a tenth of a millimetre, held to the limits of the native format."""
    corners = (shapely.get_coordinates(shape)[:-1].round(4) + 0.0).tolist() if shape else None
    objects = tuple(map(_rounded, room.objects))
    return Room.from_json(msgspec.json.encode(replace(room, outline=corners, objects=objects)))


def _rounded(thing: RoomObject) -> RoomObject:
    position, size = (
        three and (round(three[0], 4) + 0.0, round(three[1], 4) + 0.0, round(three[2], 4) + 0.0)
        for three in (thing.position, thing.size)
    )
    return replace(thing, position=position, size=size, yaw=thing.yaw and round(thing.yaw, 2) % 360)


def _from_the_floor(thing: RoomObject, floor: float) -> RoomObject:
    if thing.position is None:
        return thing
    x, y, z = thing.position
    return replace(thing, position=(x, y - floor, z))


def _is_level_with(piece: Piece, space: Space) -> bool:
    return space.floor - 0.05 <= piece.height <= space.top


def _check_counts(pieces: Sequence[Piece], spaces: Sequence[Space]) -> None:
    if len(pieces) > MAX_PIECES or len(spaces) > MAX_SPACES:
        raise InputError(f"a building may hold at most {MAX_SPACES:,} rooms and {MAX_PIECES:,} objects; split it")
