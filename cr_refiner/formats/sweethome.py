"""Sweet Home 3D's Home.xml. Centimetres; the plan's y runs down the page, so it is our z as it stands."""

import math
from collections import Counter
from collections.abc import Iterator
from io import BytesIO
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from cr_refiner.errors import InputError
from cr_refiner.formats.account import shortened
from cr_refiner.formats.homes import Piece, Space, finish, place_furniture, place_openings, polygon
from cr_refiner.formats.limits import MAX_DEPTH, MAX_ELEMENTS
from cr_refiner.formats.naming import Namer, Size, named, namer
from cr_refiner.formats.source import PlacedError, Source
from cr_refiner.formats.walls import enclosed
from cr_refiner.rooms.colours import colour_of_hex
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.words import words_of

_PIECES = frozenset({"pieceOfFurniture", "light", "shelfUnit", "doorOrWindow"})
_SHAPES = ("box", "building part")


def read_home(xml: bytes, source: Source) -> list[Room]:
    home = _parse(xml)
    levels = {level.get("id"): level for level in home.findall("level")}
    heights = {key: _metres(level, "elevation", 0.0) for key, level in levels.items()}
    hidden = {key for key, level in levels.items() if level.get("viewable") == "false"}
    furniture: list[Piece] = []
    openings: list[Piece] = []
    for element, level, is_visible in _leaves(home, None, True):
        name = element.get("name", "")
        if not is_visible or level in hidden:
            source.account.leave_out(name, "hidden in the plan")
        elif element.tag == "light" and words_of(element.get("catalogId") or name)[-2:] == ("light", "source"):
            source.account.leave_out(name, "an invisible source of light")
        else:
            with source.part(f'piece "{shortened(name)}"'):
                piece = _piece(element, heights.get(level, 0.0), level, namer(source.vocabulary))
                (openings if _is_opening(element) else furniture).append(piece)
    furnished = {piece.height for piece in furniture if source.vocabulary.role(piece.thing.category) == "furniture"}
    spaces = [space for space in _spaces(home, heights, furnished) if space.level not in hidden]
    if spaces:
        place_furniture(furniture, spaces, source)
        place_openings(openings, spaces)
    elif furniture:
        spaces = [Space(None, None, things=[piece.thing for piece in furniture + openings])]
    for space in spaces:
        space.level = levels[space.level].get("name") if space.level in levels else None
    return finish(spaces, source.prefix, source)


def _parse(xml: bytes) -> Element:
    depth = 0
    try:
        for count, (event, element) in enumerate(iterparse(BytesIO(xml), ("start", "end"))):
            if count == 0 and element.tag != "home":
                raise InputError(f"this XML holds <{shortened(element.tag)}>, not Sweet Home 3D's <home>")
            depth += 1 if event == "start" else -1
            if depth > MAX_DEPTH or count > 2 * MAX_ELEMENTS:
                raise InputError(f"XML may hold at most {MAX_ELEMENTS:,} elements, nested at most {MAX_DEPTH} deep")
    except DefusedXmlException:
        raise InputError("it declares XML entities, which are refused; Sweet Home 3D writes none") from None
    except ParseError as error:
        cause = str(error).rpartition(": line")[0]
        raise PlacedError(f"line {error.position[0]}", f"not valid XML: {cause}; save the home again") from None
    except LookupError as error:
        raise InputError(f"{error}; save it as UTF-8") from None
    home: Element = element
    return home


def _leaves(parent: Element, level: str | None, is_visible: bool) -> Iterator[tuple[Element, str | None, bool]]:
    """The pieces, with their levels. Those in groups are in the home's own coordinates already."""
    for element in parent:
        state = element.get("level", level), is_visible and element.get("visible") != "false"
        if element.tag == "furnitureGroup":
            yield from _leaves(element, *state)
        elif element.tag in _PIECES:
            yield element, *state


def _spaces(home: Element, heights: dict[str | None, float], furnished: set[float]) -> Iterator[Space]:
    """The rooms that were drawn; and on a furnished storey with none, those that its walls close in."""
    drawn = set()
    for room in home.findall("room"):
        floor = heights.get(room.get("level"), 0.0)
        shape = polygon([(_metres(point, "x"), _metres(point, "y")) for point in room.findall("point")])
        drawn.add(floor)
        yield Space(room.get("name"), shape, floor, floor + 0.05, room.get("level"))
    for floor in sorted(furnished - drawn):
        walls = [wall for wall in home.findall("wall") if heights.get(wall.get("level"), 0.0) == floor]
        lines = [[(_metres(wall, f"x{end}"), _metres(wall, f"y{end}")) for end in ("Start", "End")] for wall in walls]
        yield from (Space(None, shape, floor, floor + 0.05, walls[0].get("level")) for shape in enclosed(lines))


def _piece(element: Element, floor: float, level: str | None, names: Namer) -> Piece:
    width, height, depth = (
        _metres(element, f"{side}InPlan", _metres(element, side)) for side in ("width", "height", "depth")
    )
    size, elevation = (width, height, depth), _metres(element, "elevation", 0.0)
    category = _opening_kind(element, elevation, height) if _is_opening(element) else _category(element, size, names)
    textures = [texture.get("name", "") for texture in element.iter("texture")]
    thing = named(
        category,
        element.get("name", ""),
        material=names.material(textures, category),
        color=_colour(element),
        position=(_metres(element, "x"), floor + elevation + height / 2, _metres(element, "y")),
        size=size,
        yaw=-math.degrees(_number(element, "angle", 0.0)) % 360,  # Its angle runs clockwise.
    )
    return Piece(thing, floor, level)


def _is_opening(element: Element) -> bool:
    return element.tag == "doorOrWindow" or element.get("doorOrWindow") == "true"


def _opening_kind(element: Element, elevation: float, height: float) -> str:
    for label in (element.get("name", "").lower(), element.get("catalogId", "").lower()):
        if ("window" in label) != ("door" in label):
            return "window" if "window" in label else "door"
    return "door" if elevation < 0.3 and height > 1.6 else "window"


def _category(element: Element, size: Size, names: Namer) -> str:
    """The catalogue's id, since names are translated; but people rename what they bend to another use."""
    name, catalogue = element.get("name", ""), element.get("catalogId", "")
    kinds = names.vocabulary.kinds
    listed = kinds.find(catalogue) or names.kind(catalogue.rpartition("#")[2].removeprefix("texturable"), size)
    called = names.sure_kind(name)
    if listed and listed not in _SHAPES:
        # One word may be a false friend: a French "Bureau" is a desk.
        is_english = sum(word.isalpha() for word in words_of(name)) > 1 or not names.fits(listed, size)
        renamed = (
            called and is_english and not kinds.is_a(listed, called) and names.vocabulary.role(called) != "opening"
        )
        return called if called and renamed else listed
    category = names.kind(name, size) or listed or ("lamp" if element.tag == "light" else names.category(name, size))
    if category in ("box", "door", "window") and listed in _SHAPES and catalogue.startswith("eTeks#"):
        return "building part"  # A plain shape, from which people build plinths, beams and boxing.
    return category


def _colour(element: Element) -> str | None:
    """The piece's own colour, or the one that most of its repainted parts have. A part with no alpha is hidden."""
    parts = [material.get("color", "") for material in element.findall("material")]
    colours = Counter(colour_of_hex(part) for part in parts if part and not part.startswith("00"))
    return colour_of_hex(element.get("color", "")) or next((name for name, _ in colours.most_common(1)), None)


def _metres(element: Element, attribute: str, default: float | None = None) -> float:
    return _number(element, attribute, None if default is None else default * 100) / 100


def _number(element: Element, attribute: str, default: float | None) -> float:
    text = element.get(attribute)
    try:
        number = default if text is None else float(text)
    except ValueError:
        number = None
    if number is None or not math.isfinite(number):
        stated = "missing" if text is None else f'"{shortened(text)}", not a number'
        raise InputError(f"the {attribute} of <{element.tag}> is {stated}; save the home again in Sweet Home 3D")
    return number
