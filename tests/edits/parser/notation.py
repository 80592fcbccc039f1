"""A one-line notation for edits, two rooms to read sentences against, and the lists of sentences."""

from pathlib import Path

from cr_refiner.rooms.room import Room, RoomObject

SENTENCES = Path(__file__).with_name("sentences")


def _room(room_type, *rows):
    objects = (
        RoomObject(category, style, material, color, (x, size[1] / 2, z), size, 0, description)
        for category, style, material, color, (x, z), size, description in rows
    )
    return Room(room_type, room_type, ((0, 0), (6, 0), (6, 5), (0, 5)), tuple(objects))


ROOMS = {
    "bedroom": _room(
        "MasterBedroom",
        ("King-size Bed", "Modern", "Leather", "gray", (3, 1.1), (2.0, 1.0, 2.2), "A padded bed."),
        ("Nightstand", "Modern", "Wood", "brown", (1.7, 0.3), (0.5, 0.5, 0.4), "A square nightstand."),
        ("Nightstand", "Modern", "Wood", "brown", (4.3, 0.3), (0.5, 0.5, 0.4), "A square nightstand."),
        ("Wardrobe", "Industrial", "Wood", "black", (1, 4.6), (2.2, 2.3, 0.6), "A wardrobe with mirrored doors."),
        ("Pendant Lamp", "Modern", "Metal", "gold", (3, 2.5), (0.6, 0.8, 0.6), "A globe pendant."),
        ("Dressing Table", "Korean", "Wood", "white", (5, 4.6), (1.1, 1.3, 0.5), "A dressing table."),
        ("Lounge Chair / Cafe Chair / Office Chair", "Nordic", "Cloth", "beige", (5, 3), (0.6, 0.8, 0.6), "A chair."),
        ("window", None, None, None, (3, 5), (1.4, 1.3, 0.1), None),
    ),
    "living": _room(
        "LivingDiningRoom",
        ("Three-Seat / Multi-seat Sofa", "Modern", "Cloth", "gray", (2, 0.5), (2.3, 0.8, 0.9), "A boxy sofa."),
        ("Coffee Table", "Modern", "Marble", "white", (2, 1.6), (1.1, 0.4, 0.7), "A round coffee table."),
        ("Dining Table", "Minimalist", "Wood", "brown", (4.8, 3.5), (1.7, 0.75, 0.9), "A rectangular table."),
        *(("Dining Chair", "Japanese", "Wood", "black", (4.2 + i / 3, 2.8), (0.5, 0.8, 0.5), "") for i in range(4)),
        ("armchair", "Modern", "Leather", "blue", (0.4, 1.6), (0.8, 0.8, 0.8), "An armchair."),
        ("armchair", "Modern", "Leather", "beige", (3.6, 1.6), (0.8, 0.8, 0.8), "An armchair."),
        ("TV Stand", "Industrial", "Composite Board", "black", (2, 4.7), (2.0, 0.5, 0.4), "A TV stand."),
        ("Sideboard / Side Cabinet / Console Table", "Korean", "Wood", "brown", (5.7, 1), (1.5, 0.8, 0.4), "Plain."),
        ("Ceiling Lamp", "Modern", "Metal", "white", (3, 2.5), (0.5, 0.2, 0.5), "A flat lamp."),
        ("Footstool", "Modern", "Cloth", "green", (0.5, 3), (0.5, 0.4, 0.5), "A pouf."),
        ("plant", None, None, "green", (3.6, 0.4), (0.5, 1.2, 0.5), "A potted plant."),
    ),
    "nothing": None,
}  # fmt: skip


def cases(path):
    """The room, sentence and meaning of each line "sentence => meaning"; a line "[room]" changes the room."""
    room = None
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            room = line.strip("[]")
        elif line and not line.startswith("#"):
            yield room, *line.rsplit(" => ", 1)


def written(edit):
    """Each operation in a few words, in alphabetical order. `~` marks a preference, and `?` what was not used."""
    phrases = ["~" * operation.soft + " ".join(_words(operation)) for operation in edit.operations]
    return "; ".join(sorted(phrases + ["?"] * bool(edit.unsupported)))


def _words(operation):
    yield operation.op
    for field, value in operation:
        if field in ("op", "soft") or value is None or value is False or value == ():
            continue
        if field == "subject":
            picks = [*_looks(value.looks), *_place(value.place), value.pick, value.count]
            picked = " ".join(str(each) for each in picks if each)
            yield (value.kind or "room") + (f"({picked})" if picked else "")
        elif field in ("looks", "place"):
            yield from _looks(value) if field == "looks" else _place(value)
        elif operation.op == "count":
            is_exact = operation.at_least == operation.at_most
            yield from [str(value)] * (field == "at_most") if is_exact else [_bound(field, value)] * bool(value)
        elif field in ("at_least", "at_most"):
            yield _bound(field, value)
        elif field == "kind" and operation.op == "replace":
            yield f"> {value}"
        elif field in ("by", "factor", "steps", "count"):
            yield from [f"{field} {round(value, 2):g}"] * (value != 1 or field == "by")
        else:
            yield field if value is True else " ".join(value) if isinstance(value, tuple) else str(value)


def _bound(field, value):
    return f"{'>=' if field == 'at_least' else '<='}{round(value, 2):g}"


def _looks(looks):
    return ["|".join(names) for names in (looks.styles, looks.materials, looks.colors) if names] + list(looks.features)


def _place(place):
    return [each for each in ("not" * place.negated, place.relation, place.anchor) if each] if place else []
