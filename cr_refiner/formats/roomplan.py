"""Apple RoomPlan scans: a CapturedRoom or a CapturedStructure, as JSON. Metres, y up and right-handed, as ours are."""

import cmath
import math
from collections.abc import Iterator
from typing import Any

import msgspec
import shapely
from msgspec import Struct
from msgspec.structs import replace

from cr_refiner.errors import InputError
from cr_refiner.formats.homes import (
    Piece,
    Space,
    check_finite,
    checked,
    finish,
    largest,
    place_furniture,
    place_openings,
    polygon,
    yaw_towards,
)
from cr_refiner.formats.naming import Size, namer
from cr_refiner.formats.source import Source
from cr_refiner.formats.walls import Wall, enclosed
from cr_refiner.rooms.geometry import Point, axes, moved
from cr_refiner.rooms.room import Room, RoomObject

_KINDS = {
    ("sofa", "lShaped"): "L-shaped sofa", ("sofa", "lShapedExtension"): "L-shaped sofa",
    ("sofa", "singleSeat"): "armchair", ("table", "coffee"): "coffee table", ("table", "dining"): "dining table",
    ("chair", "dining"): "dining chair", ("chair", "swivel"): "office chair", ("chair", "stool"): "stool",
    ("storage", "shelf"): "shelf",
}  # fmt: skip
_SHAPES = {"circularElliptic": "round", "rectangular": "rectangular", "lShaped": "L-shaped"}
_SMALLEST_BARE_ROOM = 3.0


class _Box(Struct, rename="camel"):
    dimensions: Size
    transform: list[float | list[float]]
    category: dict[str, Any] | str = ""
    attributes: Any = None
    polygon_corners: list[Size] | None = None
    story: int | None = 0

    def __post_init__(self) -> None:
        flat = [number for each in self.transform for number in (each if isinstance(each, list) else [each])]
        if len(flat) != 16:
            raise ValueError("A transform is 16 numbers")
        check_finite([*flat, *self.dimensions])
        self.transform = list(flat)

    def to_world(self, x: float, y: float, z: float) -> Size:
        t: Any = self.transform
        return tuple(t[i] * x + t[4 + i] * y + t[8 + i] * z + t[12 + i] for i in range(3))

    def placed(self, category: str, **fields: Any) -> RoomObject:
        centre, ahead = self.to_world(0, 0, 0), self.to_world(0, 0, 1)
        yaw = yaw_towards(ahead[0] - centre[0], ahead[2] - centre[2])
        return RoomObject(category, position=centre, size=self.dimensions, yaw=yaw, **fields)


class _Section(Struct):
    label: dict[str, Any] | str
    center: Size
    story: int | None = 0


class _Scan(Struct):
    walls: list[_Box] = []
    floors: list[_Box] = []
    objects: list[_Box] = []
    doors: list[_Box] = []
    windows: list[_Box] = []
    openings: list[_Box] = []
    sections: list[_Section] = []
    rooms: "list[_Scan]" = []


def read_record(text: bytes, source: Source, prefix: str) -> list[Room]:
    try:
        whole = msgspec.json.decode(text, type=_Scan)
    except msgspec.ValidationError as error:
        cause = str(error).replace("`", "")
        raise InputError(f"not RoomPlan's own JSON ({cause}); export the CapturedRoom with JSONEncoder") from None
    # A structure holds everything twice: room by room, and merged.
    scans = whole.rooms if any(room.objects for room in whole.rooms) or not whole.walls else []
    spaces = [space for scan in scans or [whole] for story in _stories(scan) for space in _spaces(story, source)]
    # The axes are wherever the phone first pointed, so each room is turned square with the page.
    turn = _turn_to_square([wall for scan in scans or [whole] for wall in scan.walls])
    return [_turned(room, turn) for room in finish(spaces, prefix, source)]


def _stories(scan: _Scan) -> Iterator[_Scan]:
    lists = {name: getattr(scan, name) for name in _Scan.__struct_fields__ if name != "rooms"}
    for story in sorted({box.story or 0 for box in (*scan.walls, *scan.floors, *scan.objects)}):
        yield _Scan(**{name: [each for each in items if (each.story or 0) == story] for name, items in lists.items()})


def _spaces(scan: _Scan, source: Source) -> list[Space]:
    bottoms = [box.to_world(0, -box.dimensions[1] / 2, 0)[1] for box in scan.walls or scan.objects]
    floor = min([box.to_world(0, 0, 0)[1] for box in scan.floors] or bottoms)
    things = _joined_sofas([_thing(box, source) for box in scan.objects])
    spaces = [space for area in _areas(scan) for space in _by_section(area, scan.sections)]
    if len(spaces) <= 1:
        spaces = spaces or [Space(_label(scan.sections[0]) if scan.sections else None, None)]
        spaces[0].things += things
    else:
        place_furniture([Piece(thing) for thing in things], spaces, source)
        spaces = [each for each in spaces if each.things or each.name or each.shape.area >= _SMALLEST_BARE_ROOM]  # type: ignore[union-attr]
    openings = [box.placed("door") for box in scan.doors + scan.openings] + [b.placed("window") for b in scan.windows]
    if len(spaces) == 1 and spaces[0].shape is None:
        spaces[0].things += openings
    place_openings([Piece(thing) for thing in openings], spaces)
    for space in spaces:
        space.floor = floor
    return spaces


def _areas(scan: _Scan) -> list[shapely.Polygon]:
    """The floor, cut up by the walls. Scans from iOS 16 have no floor."""
    walls = [_ends(wall) for wall in scan.walls]
    floors = [shape for box in scan.floors if (shape := polygon([box.to_world(*at)[::2] for at in _corners(box)]))]
    if not floors:
        hull = largest(shapely.MultiPoint([end for wall in walls for end in wall]).convex_hull)
        return enclosed(walls) or ([hull] if hull and len(walls) > 2 else [])
    if len(scan.sections) <= 1 and len(floors) == 1 and len(enclosed(walls)) <= 1:
        return floors
    return [area for floor in floors for area in enclosed(walls, floor) or [floor]]


def _corners(floor: _Box) -> list[Size]:
    x, y = floor.dimensions[0] / 2, floor.dimensions[1] / 2
    return floor.polygon_corners or [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)]


def _ends(wall: _Box) -> Wall:
    return [wall.to_world(side * wall.dimensions[0] / 2, 0, 0)[::2] for side in (-1, 1)]


def _by_section(area: shapely.Polygon, sections: list[_Section]) -> list[Space]:
    """An open plan has no wall between its sections, so each takes the floor nearest to it."""
    within = {each.center[::2]: _label(each) for each in sections if shapely.contains_xy(area, *each.center[::2])}
    named = {centre: label for centre, label in within.items() if label}
    if {"livingRoom", "diningRoom"} <= set(named.values()):
        named = {
            at: "livingDiningRoom" if label in ("livingRoom", "diningRoom") else label for at, label in named.items()
        }
    groups: dict[tuple[str, Point | None], list[Point]] = {}
    for centre, label in named.items():
        groups.setdefault((label, None if label == "livingDiningRoom" else centre), []).append(centre)
    if len(groups) <= 1:
        return [Space(next(iter(named.values()), None), area)]
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.MultiPoint(list(named)), extend_to=area))
    spaces = []
    for (label, _), centres in groups.items():
        nearest = shapely.union_all([cell for cell in cells if cell.intersects(shapely.MultiPoint(centres))])
        spaces.append(Space(label, largest(area.intersection(nearest))))
    return [space for space in spaces if space.shape]


def _label(section: _Section) -> str | None:
    return label if (label := _case(section.label)) != "unidentified" else None


def _case(value: dict[str, Any] | str) -> str:
    """Swift writes an enum as an object with one key."""
    return value if isinstance(value, str) else next(iter(value), "")


def _thing(box: _Box, source: Source) -> RoomObject:
    name = _case(box.category)
    stated = box.attributes if isinstance(box.attributes, dict) else {}
    variant, shape = (
        next(
            (_case(value) for key, value in stated.items() if key.lower() == wanted and isinstance(value, str | dict)),
            "",
        )
        for wanted in (f"{name.lower()}type", "tableshapetype")
    )
    kind = _KINDS.get((name, variant)) or namer(source.vocabulary).category(name)
    description = f"{_SHAPES[shape]} {name}" if shape in _SHAPES else None
    return box.placed(kind, description=description, extra={"name": name})


def _joined_sofas(things: list[RoomObject]) -> list[RoomObject]:
    """An L-shaped sofa is scanned as two boxes, and is one piece of furniture."""
    result: list[RoomObject] = []
    for thing in sorted(things, key=lambda each: -each.size[0] if each.category == "L-shaped sofa" else 0):  # type: ignore[index]
        mains = (i for i, main in enumerate(result) if main.category == thing.category == "L-shaped sofa")
        touching = next((i for i in mains if _footprint(result[i]).distance(_footprint(thing)) < 0.25), None)
        if touching is None:
            result.append(thing)
        else:
            result[touching] = _around_both(result[touching], thing)
    return result


def _footprint(thing: RoomObject) -> shapely.Polygon:
    assert thing.position and thing.size
    (x, _, z), (width, _, depth), ((rx, rz), (fx, fz)) = thing.position, thing.size, axes(thing)
    halves = [(a * width / 2, b * depth / 2) for a, b in ((-1, -1), (1, -1), (1, 1), (-1, 1))]
    return shapely.Polygon([(x + a * rx + b * fx, z + a * rz + b * fz) for a, b in halves])


def _around_both(main: RoomObject, wing: RoomObject) -> RoomObject:
    assert main.position and main.size
    corners, (right, front) = shapely.get_coordinates([_footprint(main), _footprint(wing)]), axes(main)
    across, along = (sorted((corners @ axis).tolist()) for axis in (right, front))
    a, b = (across[0] + across[-1]) / 2, (along[0] + along[-1]) / 2
    position = (a * right[0] + b * front[0], main.position[1], a * right[1] + b * front[1])
    return replace(main, position=position, size=(across[-1] - across[0], main.size[1], along[-1] - along[0]))


def _turn_to_square(walls: list[_Box]) -> float:
    """Minus the walls' mean direction. Times four, directions a right angle apart agree."""
    pull = sum(cmath.rect(wall.dimensions[0], 4 * math.radians(wall.placed("wall").yaw or 0)) for wall in walls)
    return round(-math.degrees(cmath.phase(pull)) / 4, 2)


def _turned(room: Room, turn: float) -> Room:
    turned = moved(room, turn)
    extra = (room.extra or {}) | ({"turned": turn} if turn else {})
    return checked(replace(turned, extra=extra or None), shapely.Polygon(turned.outline) if turned.outline else None)
