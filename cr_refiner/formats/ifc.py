"""IFC models, through ifcopenshell. IFC has z up, so its (x, y, z) is our (x, -z, y)."""

import math
import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from msgspec.structs import replace

from cr_refiner.errors import InputError, needs_extra
from cr_refiner.formats.homes import Piece, Space, covered_by, finish, place_furniture, place_openings, yaw_towards
from cr_refiner.formats.naming import Namer, Size, named, namer
from cr_refiner.formats.source import Source
from cr_refiner.rooms.geometry import axes
from cr_refiner.rooms.room import MAX_LABEL, Room, RoomObject

with needs_extra("ifc", "Reading IFC"):
    import ifcopenshell
    import ifcopenshell.geom
    import ifcopenshell.util.element as elements
    from ifcopenshell.util.unit import calculate_unit_scale

_CLASSES = ("IfcFurnishingElement", "IfcFlowTerminal", "IfcBuildingElementProxy", "IfcDoor", "IfcWindow")
_KINDS_OF_CLASS = {"IfcLightFixture": "lamp", "IfcElectricAppliance": "appliance", "IfcSpaceHeater": "radiator"}
_HAVE_A_BACKREST = ("bed", "sofa", "chair", "toilet")
_STAND_AGAINST_WALLS = ("storage", "counter", "appliance", "sink", "television", "dressing table", "piano")


def read_ifc(data: bytes, source: Source) -> list[Room]:
    try:
        model = ifcopenshell.file.from_string(data.decode("utf-8-sig", errors="replace"))
        spaces = _spaces(model, source)
    except (ifcopenshell.Error, RuntimeError, AttributeError, TypeError, LookupError) as error:
        raise InputError(f"not valid IFC ({error}); export it again as IFC2x3 or IFC4") from None
    return finish(spaces, source.prefix, source)


def _spaces(model: Any, source: Source) -> list[Space]:
    settings = ifcopenshell.geom.settings()
    settings.set("disable-opening-subtractions", True)
    spaces = {space.id(): _space(space, settings) for space in model.by_type("IfcSpace")}
    has_rooms = bool(spaces)
    loose: list[Piece] = []
    openings: list[Piece] = []
    for element in _elements(model):
        if (thing := _thing(element, settings, source)) is None:
            continue
        container = elements.get_container(element)
        if not has_rooms and container and container.id() not in spaces:
            spaces[container.id()] = _storey(container, model)
        home = spaces.get(container.id()) if container else None
        piece = Piece(thing, thing.position[1] if thing.position else 0.0)
        if element.is_a("IfcDoor") or element.is_a("IfcWindow"):
            openings += [piece] if thing.position else []
        elif home:
            home.things.append(thing)
        elif thing.position:
            loose.append(piece)
        else:
            source.account.leave_out(element.Name or "", "neither a shape nor a room")
    if not spaces:
        raise InputError("this IFC model has no rooms (IfcSpace); export it again with rooms or spaces included")
    rooms = [space for space in spaces.values() if has_rooms or space.things]
    place_furniture(loose, rooms, source)
    place_openings(openings, rooms)
    for space in rooms:
        space.things = [_facing_the_room(thing, space, source) for thing in space.things]
    return rooms


def _elements(model: Any) -> Iterator[Any]:
    """Whole pieces: the parts of an assembly are measured with it."""
    for name in _CLASSES:
        for element in model.by_type(name):
            whole = elements.get_aggregate(element)
            if not (whole and any(map(whole.is_a, _CLASSES))):
                yield element


def _mesh(element: Any, settings: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Its corners in its own frame and in metres, its triangles, and the matrix that places it."""
    try:
        shape = ifcopenshell.geom.create_shape(settings, element) if element.Representation else None
    except RuntimeError:
        return None
    if shape is None or not shape.geometry.verts:
        return None
    corners, faces = np.reshape(shape.geometry.verts, (-1, 3)), np.array(shape.geometry.faces, dtype=int)
    return corners, faces.reshape(-1, 3), np.reshape(shape.transformation.matrix, (4, 4)).T


def _space(space: Any, settings: Any) -> Space:
    name, number, storey = space.LongName or space.Name, space.Name, elements.get_aggregate(space)
    key = f"{number} {name}" if number and number != name else name
    level = storey.Name if storey else None
    if (mesh := _mesh(space, settings)) is None:
        return Space(name, None, level=level, key=key)
    corners, faces, matrix = mesh
    x, y, z = (corners @ matrix[:3, :3].T + matrix[:3, 3]).T
    top = max(float(z.max()), float(z.min()) + 2.0)  # Some exporters give a space only its floor.
    return Space(name, covered_by(np.column_stack((x, -y))[faces]), float(z.min()), top, level, key=key)


def _storey(storey: Any, model: Any) -> Space:
    """With no rooms in the model, a storey's furniture stands for one."""
    floor = (getattr(storey, "Elevation", None) or 0.0) * calculate_unit_scale(model)
    return Space(storey.Name, None, floor)


def _thing(element: Any, settings: Any, source: Source) -> RoomObject | None:
    names, kind_of = namer(source.vocabulary), elements.get_type(element)
    labels = [element.Name, element.ObjectType, kind_of and kind_of.Name, elements.get_predefined_type(element)]
    labels = [_tidied(label) for label in labels if label and label not in ("NOTDEFINED", "USERDEFINED")] or [""]
    if not (element.is_a("IfcFurnishingElement") or _is_fitting(element, labels, names)):
        source.account.leave_out(labels[0].partition(":")[0], "part of the building")
        return None
    parts = [mesh for each in (element, *elements.get_parts(element)) if (mesh := _mesh(each, settings))]
    corners, matrix = _squared(_in_one_frame(parts), parts[0][2]) if parts else (None, np.eye(4))
    size = None if corners is None else tuple(np.ptp(corners, axis=0)[[0, 2, 1]].tolist())
    category = _category(element, labels, size, names)
    materials = [each.Name or "" for each in elements.get_materials(element) if each]
    thing = named(category, labels[0], material=names.material(materials, category))
    thing = replace(thing, extra={"name": (element.Name or labels[0])[:MAX_LABEL], "guid": element.GlobalId})
    if corners is None:
        if element.Representation:
            source.account.leave_out(labels[0], "only the shape, which is damaged")
        return thing
    lineage = source.vocabulary.kinds.lineage(category)
    across, along, _ = np.ptp(corners, axis=0)
    if category in ("door", "window"):
        front = (0.0, -1.0) if across >= 0.5 * along else (1.0, 0.0)
        thing = replace(thing, description=None, material=None)
    elif set(lineage) & set(_HAVE_A_BACKREST):
        front = _away_from_backrest(corners)
    else:  # No cupboard is a metre deep, and much deeper than it is wide.
        front = (1.0, 0.0) if lineage[0] == "storage" and along > max(1.0, 1.5 * across) else (0.0, -1.0)
    return _placed(thing, corners, front, matrix)


def _tidied(name: str) -> str:
    """Revit writes family:type:type:number."""
    return ":".join(dict.fromkeys(re.sub(r":\d+$", "", name).split(":")))


def _is_fitting(element: Any, labels: list[str], names: Namer) -> bool:
    """Basins and lamps are "terminals", as are vents and sockets; and some exporters make everything a proxy."""
    if element.is_a("IfcDoor") or element.is_a("IfcWindow") or element.is_a() in _KINDS_OF_CLASS:
        return True
    kind = next(filter(None, map(names.kind, labels)), None)
    if kind in (None, "building part", "fitting", "soft furnishing"):  # "Sand bedding" is no bedding.
        return False
    return names.vocabulary.role(kind or "") != "opening"


def _category(element: Any, labels: list[str], size: Size | None, names: Namer) -> str:
    if element.is_a("IfcDoor") or element.is_a("IfcWindow"):
        return "door" if element.is_a("IfcDoor") else "window"
    kind = next((kind for label in labels if (kind := names.kind(label, size))), None)
    return kind or _KINDS_OF_CLASS.get(element.is_a()) or names.category(labels[0].partition(":")[0], size)


def _in_one_frame(parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]]) -> np.ndarray:
    into_first = np.linalg.inv(parts[0][2])
    moves = [(corners, into_first @ matrix) for corners, _, matrix in parts]
    return np.concatenate([corners @ move[:3, :3].T + move[:3, 3] for corners, move in moves])


def _squared(corners: np.ndarray, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some exporters turn the mesh and not its placement. Its box is then far too large, until it is turned back."""
    plan = shapely.multipoints(corners[:, :2])
    tightest = shapely.oriented_envelope(plan)
    if not 0 < shapely.area(tightest) < 0.8 * shapely.area(shapely.envelope(plan)):
        return corners, matrix
    start, end = shapely.get_coordinates(tightest)[:2]
    angle = (math.atan2(*(end - start)[::-1]) + math.pi / 4) % (math.pi / 2) - math.pi / 4
    turn = np.eye(4)
    turn[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
    return corners @ turn[:3, :3], matrix @ turn


def _away_from_backrest(corners: np.ndarray) -> tuple[float, float]:
    """IFC defines no front. Most furniture faces -y, but a backrest or headboard, being highest, tells for sure."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    highest = corners[corners[:, 2] >= high[2] - 0.1 * (high[2] - low[2])]
    x, y, _ = ((highest.min(axis=0) + highest.max(axis=0)) - (low + high)) / np.maximum(high - low, 1e-6)
    if abs(y) >= 0.4 or abs(x) < 0.4:
        return 0.0, 1.0 if y <= -0.4 else -1.0
    return -math.copysign(1.0, x), 0.0


def _placed(thing: RoomObject, corners: np.ndarray, front: tuple[float, float], matrix: np.ndarray) -> RoomObject:
    low, high = corners.min(axis=0), corners.max(axis=0)
    x, y, z = (matrix[:3, :3] @ (low + high) / 2 + matrix[:3, 3]).tolist()
    ahead = matrix[:3, :2] @ front
    across, along, height = ((high - low) * np.linalg.norm(matrix[:3, :3], axis=0)).tolist()
    size = (across, height, along) if front[1] else (along, height, across)
    return replace(thing, position=(x, z, -y), size=size, yaw=yaw_towards(ahead[0], -ahead[1]))


def _facing_the_room(thing: RoomObject, space: Space, source: Source) -> RoomObject:
    """A cupboard that seems to face the wall was modelled the other way round."""
    if not (space.shape and thing.position and thing.size):
        return thing
    if source.vocabulary.kinds.root(thing.category) not in _STAND_AGAINST_WALLS:
        return thing
    step = np.multiply(axes(thing)[1], thing.size[2] / 2 + 0.25)
    before, behind = (shapely.contains_xy(space.shape, *(thing.position[::2] + way * step)) for way in (1, -1))
    return replace(thing, yaw=((thing.yaw or 0.0) + 180) % 360) if behind and not before else thing
