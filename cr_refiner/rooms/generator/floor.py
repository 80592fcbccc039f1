"""A floor being furnished: it takes a piece only where there is room for it.

Lengths are whole centimetres. Walls are numbered round the room from the main one, and a place is given as seen from
a wall: so far along it, and so far out from it.
"""

from itertools import chain

from cr_refiner.rooms.generator.catalogue import Product, Scheme, between, one_of
from cr_refiner.rooms.room import Room, RoomObject

MAIN, SIDE, FAR, OTHER_SIDE = range(4)
ANY_WALL = (MAIN, SIDE, FAR, OTHER_SIDE)

_Box = tuple[int, int, int, int]
_CEILING = 270
_SILL = 90
_TRIES = 6


class Floor:
    def __init__(self, scheme: Scheme, room_type: str, length: int, reach: int) -> None:
        """`length` is that of the main wall, and `reach` the distance to the far one."""
        self.scheme, self.chance, self.type = scheme, scheme.chance, room_type
        self.length, self.reach = length, reach
        self._turns = int(self.chance() * 4)
        self._x, self._z = (reach, length) if self._turns % 2 else (length, reach)
        self._taken: list[_Box] = []
        self._tall: list[_Box] = []
        self._daylight: list[_Box] = []
        self._furniture: list[RoomObject] = []
        self._openings: list[RoomObject] = []
        self._corners = [(0, 0), (length, 0), (length, reach), (0, reach)]

    def room(self, room_id: str) -> Room:
        outline = tuple([(x / 100, z / 100) for x, z in [self._point(MAIN, *corner) for corner in self._corners]])
        return Room(room_id, self.type, outline, (*self._furniture, *self._openings))

    def wall_length(self, wall: int) -> int:
        return self.reach if wall % 2 else self.length

    def cut_corner(self, wide: int, deep: int) -> None:
        """Takes a corner off the far wall, as a chimney or the next room's cupboard does."""
        length, reach = self.length, self.reach
        self._corners[2:3] = [(length, reach - deep), (length - wide, reach - deep), (length - wide, reach)]
        self._take(self._box(MAIN, length - wide, length, reach - deep, reach), _CEILING)

    def put(self, product: Product, wall: int, along: int, out: int = 0, *, turns: int = 0, clear: int = 0) -> bool:
        """Stands a piece `out` from the wall, if it fits with `clear` free beyond it. Unturned, it faces the room."""
        wide, deep = (product.depth, product.width) if turns % 2 else (product.width, product.depth)
        box = self._box(wall, along - wide // 2, along + wide // 2, out, out + deep + clear)
        if not self._is_free(box, self._taken) or (product.height > _SILL and not self._is_free(box, self._daylight)):
            return False
        self._take(box, product.height)
        self._furniture.append(self._object(product, wall, along, out + deep // 2, product.height // 2, turns))
        return True

    def put_against(self, product: Product, walls: tuple[int, ...] = ANY_WALL, clear: int = 55) -> bool:
        """Tries the ends and the middles of some walls."""
        for _ in range(_TRIES):
            wall = one_of(walls, self.chance)
            if self.put(product, wall, self._spot(wall, product.width), clear=clear):
                return True
        return False

    def put_with_seat(self, table: Product, seat: Product) -> bool:
        """A desk or dressing table at a wall, with its chair drawn up."""
        for _ in range(_TRIES):
            wall = one_of(ANY_WALL, self.chance)
            along = self._spot(wall, table.width)
            if self.put(table, wall, along, clear=seat.depth + 20):
                self._furniture.append(
                    self._object(seat, wall, along, table.depth + 4 + seat.depth // 2, seat.height // 2, 2)
                )
                return True
        return False

    def put_in_corner(self, product: Product) -> bool:
        first = int(self.chance() * 4)
        return any(self.put(product, (first + n) % 4, product.width // 2 + 8, 8) for n in range(4))

    def lay(self, rug: Product, along: int, out: int) -> None:
        """A rug centred there, under whatever stands on it, if it clears the walls and the cut corner."""
        left, right, end = along - rug.width // 2, along + rug.width // 2, out + rug.depth // 2
        if left > 0 and right < self.length and out > rug.depth // 2 and end < self._corners[2][1]:
            self._furniture.append(self._object(rug, MAIN, along, out, 1, 0))

    def hang(self, lamp: Product, along: int, out: int) -> None:
        self._furniture.append(self._object(lamp, MAIN, along, out, _CEILING - lamp.height // 2, 0))

    def add_door(self) -> None:
        """Near a corner away from the main wall, or else wherever it can swing."""
        width, first = between(80, 90, self.chance, 10), int(self.chance() * 4)
        near, far = width // 2 + 12, -width // 2 - 12
        spots = ((FAR, near), (SIDE, self.reach + far), (FAR, self.length + far), (OTHER_SIDE, near))
        elsewhere = ((wall, along) for wall in ANY_WALL[::-1] for along in range(near, self.length, 20))
        for wall, along in chain(spots[first:], spots[:first], elsewhere):
            swing = self._box(wall, along - width // 2, along + width // 2, 0, width)
            if self._is_free(swing, self._taken):
                self._take(swing, _CEILING)
                self._open("door", wall, along, width, 204, 102)
                return

    def add_window(self, walls: tuple[int, ...]) -> None:
        """In the middle of a wall, or as near as it is clear of the door, the cut corner and tall furniture."""
        width, first = between(100, 180, self.chance, 20), int(self.chance() * len(walls))
        for wall in walls[first:] + walls[:first]:
            length = self.wall_length(wall)
            for along in (length // 2, width // 2 + 30, length - width // 2 - 30):
                bay = self._box(wall, along - width // 2, along + width // 2, 0, 20)
                if self._is_free(bay, self._tall):
                    self._daylight.append(bay)
                    self._open("window", wall, along, width, 130, _SILL + 65)
                    return

    def _take(self, box: _Box, height: int) -> None:
        self._taken.append(box)
        if height > _SILL:
            self._tall.append(box)

    def _open(self, kind: str, wall: int, along: int, width: int, height: int, middle: int) -> None:
        x, z = self._point(wall, along, 0)
        position, size = (x / 100, middle / 100, z / 100), (width / 100, height / 100, 0.1)
        self._openings.append(RoomObject(kind, position=position, size=size, yaw=self._yaw(wall)))

    def _spot(self, wall: int, width: int) -> int:
        length = self.wall_length(wall)
        return one_of((width // 2 + 4, length // 2, length - width // 2 - 4), self.chance)

    def _object(self, product: Product, wall: int, along: int, out: int, up: int, turns: int) -> RoomObject:
        x, z = self._point(wall, along, out)
        return RoomObject(
            product.category, product.style, product.material, product.color,
            (x / 100, up / 100, z / 100), product.size, self._yaw(wall + turns), product.description,
        )  # fmt: skip

    def _yaw(self, wall: int) -> float:
        return -(wall + self._turns) % 4 * 90.0

    def _point(self, wall: int, along: int, out: int) -> tuple[int, int]:
        match (wall + self._turns) % 4:
            case 0:
                return along, out
            case 1:
                return self._x - out, along
            case 2:
                return self._x - along, self._z - out
            case _:
                return out, self._z - along

    def _box(self, wall: int, start: int, end: int, near: int, far: int) -> _Box:
        match (wall + self._turns) % 4:
            case 0:
                return start, near, end, far
            case 1:
                return self._x - far, start, self._x - near, end
            case 2:
                return self._x - end, self._z - far, self._x - start, self._z - near
            case _:
                return near, self._z - end, far, self._z - start

    def _is_free(self, box: _Box, others: list[_Box]) -> bool:
        x0, z0, x1, z1 = box
        if x0 < 0 or z0 < 0 or x1 > self._x or z1 > self._z:
            return False
        for a0, b0, a1, b1 in others:  # noqa: SIM110 (a generator here doubles the time that a room takes)
            if x0 < a1 and a0 < x1 and z0 < b1 and b0 < z1:
                return False
        return True
