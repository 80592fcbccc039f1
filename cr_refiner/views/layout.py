"""A room as a plan sees it: turned square to the page, with a place and a size for every piece."""

import math

from msgspec import Struct

from cr_refiner.rooms.geometry import Point, floor_area, moved
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.traits import Traits, trait_reader
from cr_refiner.rooms.vocabulary import Vocabulary

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""
Wall = tuple[Point, Point]

_ANY_SIZE = (0.6, 0.8, 0.6)
_LONG_ROOM = 1.3
_MOST_OVERHANG = 1.0
_MOST_VOTES, _MOST_WALLS = 16, 100
_LAMP_OVERHEAD, _OVERHEAD = 1.5, 1.8
_ROW_GAP = 0.65


class Piece(Struct, gc=False):
    """Metres, seen from above: x runs right and z down the page."""

    index: int
    thing: RoomObject
    traits: Traits
    x: float
    z: float
    width: float
    depth: float
    yaw: float
    guessed_size: bool
    overhead: bool
    underside: float

    @property
    def box(self) -> Box:
        sin, cos = abs(math.sin(math.radians(self.yaw))), abs(math.cos(math.radians(self.yaw)))
        across, down = (self.width * cos + self.depth * sin) / 2, (self.width * sin + self.depth * cos) / 2
        return self.x - across, self.z - down, self.x + across, self.z + down


class Layout(Struct):
    room: Room
    turn: float
    outline: tuple[Point, ...]
    pieces: list[Piece]
    bounds: Box
    unplaced: int
    """How many pieces have no position, and stand in rows below the rest."""


def lay_out(room: Room, vocabulary: Vocabulary, turn: float | None = None) -> Layout:
    """Turned by about `turn` degrees, as near as keeps its walls square; with none, the way that reads best."""
    skew = _skew(room)
    turn = _upright(room, skew, vocabulary) if turn is None else round((turn + skew) / 90) * 90 - skew
    turned = moved(room, turn)
    outline = turned.outline if turned.outline and (floor_area(turned) or 0) > 0.01 else ()
    floor = min((_underside(thing) for thing in room.objects if thing.position and thing.size), default=0.0)
    pieces = [_piece(index, thing, max(floor, 0.0), vocabulary) for index, thing in enumerate(turned.objects)]
    placed = [piece for piece in pieces if piece.thing.position and not (outline and piece.traits.role == "opening")]
    loose = [piece for piece in pieces if not piece.thing.position]
    bounds = _bounds(outline, [piece.box for piece in placed])
    if loose:
        _stand_in_rows(loose, bounds)
        bounds = _around([*([bounds] if bounds else []), *(piece.box for piece in loose)])
    return Layout(room, turn, outline, pieces, bounds or (0.0, 0.0, 3.0, 2.0), len(loose))


def off_square(angle: float) -> float:
    """Degrees from the nearest right angle."""
    return (angle + 45) % 90 - 45


def walls_of(outline: tuple[Point, ...]) -> list[Wall]:
    """Each runs clockwise on the page. Of a scan's thousands, only the longest matter to doors and labels."""
    walls = list(zip(outline, outline[1:] + outline[:1], strict=True))
    if sum(ax * bz - bx * az for (ax, az), (bx, bz) in walls) < 0:
        walls = [(end, start) for start, end in walls]
    return sorted(walls, key=lambda wall: -math.dist(*wall))[:_MOST_WALLS]


def extent_of(outline: tuple[Point, ...]) -> Box:
    xs, zs = zip(*outline, strict=True)
    return min(xs), min(zs), max(xs), max(zs)


def _piece(index: int, thing: RoomObject, floor: float, vocabulary: Vocabulary) -> Piece:
    traits = trait_reader(vocabulary)(thing)
    width, _, depth = thing.size or (0.0, 0.0, 0.0)
    if guessed := not (width and depth):
        usual = vocabulary.usual_size(traits.kind) or _ANY_SIZE
        width, depth = width or usual[0], depth or usual[2]
    x, _, z = thing.position or (0.0, 0.0, 0.0)
    hangs = "kind:pendant lamp" in traits.tags or "kind:ceiling lamp" in traits.tags
    overhead = hangs or _underside(thing) - floor > (_LAMP_OVERHEAD if "kind:lamp" in traits.tags else _OVERHEAD)
    yaw = (thing.yaw or 0.0) if thing.position else 0.0
    return Piece(index, thing, traits, x, z, width, depth, yaw, guessed, overhead, _underside(thing))


def _underside(thing: RoomObject) -> float:
    return thing.position[1] - thing.size[1] / 2 if thing.position and thing.size else 0.0


def _skew(room: Room) -> float:
    """How far most of the walls, or failing them the furniture, stand off the axes: from -45 to 45 degrees."""
    walls = [(bx - ax, bz - az) for (ax, az), (bx, bz) in walls_of(room.outline or ())]
    votes = [(math.hypot(x, z), math.degrees(math.atan2(x, z))) for x, z in walls if x or z]
    votes = votes or [(each.size[0] if each.size else 1.0, each.yaw) for each in room.objects if each.yaw is not None]
    votes = sorted(votes, reverse=True)[:_MOST_VOTES]

    # A mean would let one slanting wall tilt all the others.
    def support(angle: float) -> float:
        return sum(length for length, other in votes if abs(off_square(other - angle)) < 0.5)

    return off_square(max((angle for _, angle in votes), key=support, default=0.0))


def _upright(room: Room, skew: float, vocabulary: Vocabulary) -> float:
    """The largest piece has its back to the top of the page, unless that would stand a long room on end."""
    read = trait_reader(vocabulary)
    main = max(
        (thing for thing in room.objects if thing.position and read(thing).role == "furniture"),
        key=lambda thing: thing.size[0] * thing.size[2] if thing.size else 0.0,
        default=None,
    )
    turn = round((skew - (main.yaw or 0.0)) / 90) * 90 - skew if main else -skew
    if outline := moved(Room(room.id, outline=room.outline), turn).outline:
        left, top, right, bottom = extent_of(outline)
        if bottom - top > _LONG_ROOM * (right - left):
            return turn + 90
    return turn


def _bounds(outline: tuple[Point, ...], boxes: list[Box]) -> Box | None:
    if not outline:
        return _around(boxes) if boxes else None
    # Real files hold the odd piece of a wild size or place, which must not shrink the room to a dot.
    left, top, right, bottom = walls = extent_of(outline)
    all_of_it = _around([walls, *boxes])
    return (
        max(all_of_it[0], left - _MOST_OVERHANG),
        max(all_of_it[1], top - _MOST_OVERHANG),
        min(all_of_it[2], right + _MOST_OVERHANG),
        min(all_of_it[3], bottom + _MOST_OVERHANG),
    )


def _around(boxes: list[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _stand_in_rows(pieces: list[Piece], above: Box | None) -> None:
    left, _, right, top = above or (0.0, 0.0, 0.0, 0.0)
    floor = sum((piece.width + _ROW_GAP) * (piece.depth + _ROW_GAP) for piece in pieces)
    right = max(right, left + 1.25 * math.sqrt(floor))
    x, top, deepest = left, top + _ROW_GAP, 0.0
    for piece in sorted(pieces, key=lambda piece: (-round(piece.depth, 1), piece.traits.kind)):
        cell = max(piece.width, _ROW_GAP)  # A small piece's name is wider than it is.
        if x > left and x + cell > right:
            x, top, deepest = left, top + deepest + _ROW_GAP, 0.0
        piece.x, piece.z = x + cell / 2, top + piece.depth / 2
        x, deepest = x + cell + _ROW_GAP, max(deepest, piece.depth)
