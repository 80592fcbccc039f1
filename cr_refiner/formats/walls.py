"""Finds rooms in a plan that has only walls."""

from collections.abc import Sequence

import shapely

from cr_refiner.errors import InputError
from cr_refiner.formats.homes import check_finite, largest
from cr_refiner.formats.limits import MAX_WALLS
from cr_refiner.rooms.geometry import Point

Wall = Sequence[Point]
_GAP = 0.12
"""Walls that come within twice this of each other are taken to meet."""


def enclosed(walls: Sequence[Wall], floor: shapely.Polygon | None = None) -> list[shapely.Polygon]:
    """The areas that the walls cut a floor into, or with no floor, those that they close in. Largest first."""
    if len(walls) > MAX_WALLS:
        raise InputError(f"a plan may hold at most {MAX_WALLS:,} walls; split it")
    check_finite(each for wall in walls for point in wall for each in point)
    lines = [shapely.LineString(wall) for wall in walls]
    solid = shapely.union_all([line.buffer(_GAP, cap_style="square", join_style="mitre") for line in lines])
    if floor:
        areas = list(shapely.get_parts(floor.difference(solid)))
    else:
        areas = [shapely.Polygon(hole) for part in shapely.get_parts(solid) for hole in part.interiors]
    grown = [area.buffer(_GAP, join_style="mitre") for area in areas if area.area > 0.1]
    rooms = [largest((area.intersection(floor) if floor else area).simplify(0.03)) for area in grown]
    return sorted(filter(None, rooms), key=lambda room: -room.area)
