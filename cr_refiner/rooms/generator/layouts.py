"""How each type of room is furnished: its main group first, then the door and windows, then what still fits."""

from cr_refiner.rooms.generator.catalogue import Product, Scheme, between, one_of
from cr_refiner.rooms.generator.floor import FAR, MAIN, OTHER_SIDE, SIDE, Floor

_SIDES = (SIDE, OTHER_SIDE)
_BEDROOMS = (
    *[("MasterBedroom", "double bed")] * 6,
    *[("Bedroom", "double bed")] * 4,
    *[("SecondBedroom", "double bed")] * 3,
    *[("SecondBedroom", "single bed")] * 3,
    *[("Bedroom", "single bed")] * 2,
    ("KidsRoom", "kids bed"),
    ("KidsRoom", "bunk bed"),
)
_SOFAS = (*["three-seat sofa"] * 5, *["loveseat"] * 2, *["L-shaped sofa"] * 2)


def bedroom(scheme: Scheme) -> Floor:
    chance = scheme.chance
    room_type, bed_kind = one_of(_BEDROOMS, chance)
    bed, nightstand = scheme.choose(bed_kind), scheme.choose("nightstand")
    floor = _shell(scheme, room_type, bed.width + 200, 330, spare=110)
    along = floor.length // 2 + between(-30, 30, chance)
    _bed_group(floor, bed, along, nightstand, one_of((2, 2, 2, 2, 2, 1, 1, 0), chance))
    if chance() < 0.72:
        floor.put_against(scheme.choose("wardrobe"), (FAR, FAR, *_SIDES))
    if bed_kind == "double bed" and chance() < 0.2:
        floor.put(scheme.choose("bench"), MAIN, along, bed.depth + 6)
    if (roll := chance()) < 0.3:
        floor.put_with_seat(scheme.choose("desk"), scheme.choose("lounge chair"))
    elif roll < 0.5:
        floor.put_with_seat(scheme.choose("dressing table"), scheme.choose("dressing chair"))
    _at_walls(floor, ("chest of drawers", 0.35), ("TV stand", 0.12), ("bookcase", 0.1))
    _finish(floor, along, bed.depth - 40, ("armchair", 0.22), ("plant", 0.25), ("floor lamp", 0.12), rug=0.3)
    return floor


def example_bedroom(scheme: Scheme) -> Floor:
    scheme = Scheme(scheme.chance, "Nordic")
    floor = Floor(scheme, "MasterBedroom", 420, 400)
    bed = scheme.choose_in("double bed", "Cloth")
    floor.put(scheme.choose_in("wardrobe", "Wood"), FAR, 290, clear=55)
    _bed_group(floor, bed, 210, scheme.choose_in("nightstand", "Wood"), 2)
    floor.hang(scheme.choose("pendant lamp"), 210, 200)
    return floor


def living_room(scheme: Scheme) -> Floor:
    chance = scheme.chance
    sofa = scheme.choose(one_of(_SOFAS, chance))
    dines = chance() < 0.25
    length = sofa.width + 230 + 260 * dines
    floor = _shell(scheme, "LivingDiningRoom" if dines else "LivingRoom", length, sofa.depth + 260, spare=110)
    along = sofa.width // 2 + 115 if dines else floor.length // 2
    table_out = _sofa_group(floor, sofa, along, chance() < 0.92, one_of((0, 1, 1, 2), chance), chance() < 0.8)
    if dines:
        _dining_group(floor, floor.length - 135, floor.reach // 2 - 20, across=True)
    floor.add_door()
    floor.add_window((*_SIDES, FAR))
    _at_walls(floor, ("bookcase", 0.3), ("sideboard", 0.3), ("shelf", 0.1))
    _finish(floor, along, table_out, ("plant", 0.45), ("floor lamp", 0.35), ("stool", 0.2), rug=0.55)
    return floor


def example_living_room(scheme: Scheme) -> Floor:
    scheme = Scheme(scheme.chance, "modern")
    floor = Floor(scheme, "LivingRoom", 500, 400)
    table_out = _sofa_group(floor, scheme.choose_in("three-seat sofa", "Cloth"), 250, True, 1, True)
    floor.add_door()
    floor.add_window(_SIDES)
    floor.hang(scheme.choose("pendant lamp"), 250, table_out)
    return floor


def dining_room(scheme: Scheme) -> Floor:
    floor = _shell(scheme, "DiningRoom", 410, 350, spare=100)
    _dining_group(floor, floor.length // 2, floor.reach // 2, across=False)
    floor.add_door()
    floor.add_window((MAIN, *_SIDES))
    _at_walls(floor, ("sideboard", 0.7), ("wine cabinet", 0.3), ("shelf", 0.15), clear=20)
    _finish(floor, floor.length // 2, floor.reach // 2, ("plant", 0.4), ("floor lamp", 0.12), rug=0.15)
    return floor


def study(scheme: Scheme) -> Floor:
    floor = _shell(scheme, "Study", 280, 290, spare=120)
    desk, chair, along = scheme.choose("desk"), scheme.choose("lounge chair"), floor.length // 2
    floor.add_window((MAIN,) if scheme.chance() < 0.6 else _SIDES)
    floor.put(desk, MAIN, along)
    floor.put(chair, MAIN, along, desk.depth + 4, turns=2, clear=20)
    floor.add_door()
    _at_walls(floor, ("bookcase", 0.85), ("loveseat", 0.2), ("shelf", 0.3), ("chest of drawers", 0.2))
    _finish(floor, along, floor.reach // 2, ("armchair", 0.4), ("plant", 0.4), ("floor lamp", 0.35), rug=0.25)
    return floor


def _shell(scheme: Scheme, room_type: str, length: int, reach: int, spare: int) -> Floor:
    """An empty room at least `length` by `reach`."""
    chance = scheme.chance
    length, reach = (-(-least // 10) * 10 + between(0, spare, chance, 10) for least in (length, reach))
    floor = Floor(scheme, room_type, length, reach)
    if chance() < 0.3:
        floor.cut_corner(between(50, 90, chance, 10), between(30, 70, chance, 10))
    return floor


def _bed_group(floor: Floor, bed: Product, along: int, nightstand: Product, nightstands: int) -> None:
    floor.put(bed, MAIN, along)
    for side in _some_sides(floor, nightstands):
        floor.put(nightstand, MAIN, along + side * ((bed.width + nightstand.width) // 2 + 4))
    floor.add_door()
    floor.add_window((*_SIDES, FAR))


def _sofa_group(floor: Floor, sofa: Product, along: int, has_table: bool, armchairs: int, has_tv: bool) -> int:
    """Gives how far from the wall the middle of the group is."""
    scheme = floor.scheme
    table, armchair, side_table = (scheme.choose(kind) for kind in ("coffee table", "armchair", "side table"))
    gap = 10 if sofa.depth > 140 else 40  # The box of an L-shaped sofa already holds the leg room.
    middle = sofa.depth + gap + table.depth // 2
    floor.put(sofa, MAIN, along)
    if has_table:
        floor.put(table, MAIN, along, sofa.depth + gap)
    for side in _some_sides(floor, armchairs):
        aside = side * (table.width // 2 + 45 + armchair.depth // 2)
        floor.put(armchair, MAIN, along + aside, max(middle - armchair.width // 2, sofa.depth + 6), turns=side)
    for side in _some_sides(floor, one_of((0, 0, 1, 1, 2), floor.chance)):
        floor.put(side_table, MAIN, along + side * ((sofa.width + side_table.width) // 2 + 6), 10)
    if has_tv:
        floor.put(scheme.choose("TV stand"), FAR, floor.length - along, clear=30)
    return middle


def _dining_group(floor: Floor, along: int, out: int, across: bool) -> None:
    """A table centred there, along the main wall or across it, with chairs at its sides and maybe its ends."""
    table, chair = floor.scheme.choose("dining table"), floor.scheme.choose("dining chair")
    wall, along, out = (SIDE, out, floor.length - along) if across else (MAIN, along, out)
    near, far = out - table.depth // 2, out + table.depth // 2
    if not floor.put(table, wall, along, near):
        return
    a_side = max(1, min(3, table.width // 62))
    for seat in range(a_side):
        at = along + (2 * seat + 1 - a_side) * 30
        floor.put(chair, wall, at, near - chair.depth - 2)
        floor.put(chair, wall, at, far + 2, turns=2)
    if a_side == 1 or floor.chance() < 0.3:
        for side in (-1, 1):
            aside = side * ((table.width + chair.depth) // 2 + 2)
            floor.put(chair, wall, along + aside, out - chair.width // 2, turns=side)


def _some_sides(floor: Floor, count: int) -> tuple[int, ...]:
    return ((-1, 1) if floor.chance() < 0.5 else (1, -1))[:count]


def _at_walls(floor: Floor, *odds: tuple[str, float], clear: int = 55) -> None:
    for kind, likelihood in odds:
        if floor.chance() < likelihood:
            floor.put_against(floor.scheme.choose(kind), clear=clear)


def _finish(floor: Floor, along: int, out: int, *in_corners: tuple[str, float], rug: float) -> None:
    """What stands in the corners, then a rug and a light at the heart of the room."""
    chance, choose = floor.chance, floor.scheme.choose
    for kind, likelihood in in_corners:
        if chance() < likelihood:
            floor.put_in_corner(choose(kind))
    if chance() < rug:
        floor.lay(choose("rug"), along, out)
    if (roll := chance()) < 0.9:
        floor.hang(choose("pendant lamp" if roll < 0.55 else "ceiling lamp"), along, out)
