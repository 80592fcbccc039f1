"""Plane geometry of rooms, in (x, z)."""

import math

from msgspec.structs import replace

from cr_refiner.rooms.room import Room, RoomObject

Point = tuple[float, float]


def axes(thing: RoomObject) -> tuple[Point, Point]:
    """The directions of `right` and `front`, as seen by someone facing the object's front."""
    yaw = math.radians(thing.yaw or 0.0)
    return (math.cos(yaw), -math.sin(yaw)), (math.sin(yaw), math.cos(yaw))


def floor_area(room: Room) -> float | None:
    if not room.outline or len(room.outline) < 3:
        return None
    (x0, z0), twice = room.outline[0], 0.0
    last_x = last_z = 0.0
    for x, z in room.outline[1:]:
        twice += last_x * (z - z0) - (x - x0) * last_z
        last_x, last_z = x - x0, z - z0
    return abs(twice) / 2


def moved(room: Room, turn: float = 0.0, shift: Point = (0.0, 0.0)) -> Room:
    """The same room turned about the origin by `turn` degrees, which is added to every yaw, and then shifted."""
    cos, sin = math.cos(math.radians(turn)), math.sin(math.radians(turn))

    def point(x: float, z: float) -> Point:
        return x * cos + z * sin + shift[0], z * cos - x * sin + shift[1]

    def placed(thing: RoomObject) -> RoomObject:
        if thing.position is None:
            return thing
        x, z = point(thing.position[0], thing.position[2])
        yaw = None if thing.yaw is None and not turn else ((thing.yaw or 0.0) + turn) % 360
        return replace(thing, position=(x, thing.position[1], z), yaw=yaw)

    outline = room.outline and tuple(point(x, z) for x, z in room.outline)
    return replace(room, outline=outline, objects=tuple(map(placed, room.objects)))
