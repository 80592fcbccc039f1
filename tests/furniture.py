"""Small rooms written out by hand, and random ones."""

import random

from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Edit, Looks, Placement, Subject
from cr_refiner.rooms.room import Room, RoomObject

OUTLINE = ((0.0, 0.0), (5.0, 0.0), (5.0, 4.0), (0.0, 4.0))


def thing(category, x=None, z=None, size=(0.5, 0.5, 0.4), yaw=0.0, y=None, **labels):
    position = None if x is None else (x, size[1] / 2 if y is None else y, z)
    return RoomObject(category, position=position, size=size, yaw=None if x is None else yaw, **labels)


BED = thing("King-size Bed", 2.5, 1.1, (1.9, 1.0, 2.2), style="Modern", material="Cloth", color="gray")
LEFT = thing("Nightstand", 1.2, 0.2, style="Modern", material="Wood", color="white")
RIGHT = thing("Nightstand", 3.8, 0.2, style="Modern", material="Wood", color="white")
WARDROBE = thing("Wardrobe", 0.3, 2.8, (2.3, 2.2, 0.6), 90.0, style="Nordic", material="Plywood", color="brown")


def bedroom(room_id="mine", *objects, room_type="MasterBedroom", outline=OUTLINE):
    return Room(room_id, room_type, outline, objects or (BED, LEFT, RIGHT, WARDROBE))


def edit(*operations):
    return Edit(operations=operations)


def the(kind, **picks):
    return Subject(kind=kind, **picks)


KINDS = ["bed", "King-size Bed", "Single bed", "Nightstand", "Wardrobe", "storage", "chair", "armchair", "Dining Chair",
         "Desk", "vase", "window", "kayak"]  # fmt: skip


def random_room(rng: random.Random, room_id: str) -> Room:
    """Few labels, so that ties, copies and gaps in the data all turn up."""
    placed, sized = rng.random() < 0.85, rng.random() < 0.9
    objects = tuple(
        RoomObject(
            rng.choice(KINDS),
            rng.choice([None, "Modern", "Nordic", "Ming Qing", "New Chinese"]),
            rng.choice([None, "Wood", "Solid Wood", "Marble"]),
            rng.choice([None, "white", "ivory", "black"]),
            (rng.uniform(0, 5), 0.5, rng.uniform(0, 4)) if placed and rng.random() < 0.95 else None,
            tuple(rng.choice([0.5, 1.0, 2.0, rng.uniform(0.3, 2)]) for _ in range(3)) if sized else None,
            rng.choice([0.0, 90.0, rng.uniform(0, 360)]),
        )
        for _ in range(rng.randint(0, 9))
    )
    return Room(room_id, "Bedroom", OUTLINE, objects)


def random_edit(rng: random.Random) -> Edit:
    def operation():
        kind, other = rng.sample(["bed", "nightstand", "wardrobe", "chair", "armchair", "desk"], 2)
        subject = the(kind, count=rng.choice([None, None, 1]))
        looks = rng.choice([Looks(materials=("wood",)), Looks(colors=("white", "black")), Looks(styles=("Nordic",))])
        place = Placement(relation=rng.choice(["near", "left", "far", "facing", "corner"]), anchor=other)
        return rng.choice([
            ops.SetLooks(subject=subject, looks=looks, soft=rng.random() < 0.3), ops.SetLooks(looks=looks),
            ops.Avoid(subject=subject, looks=looks), ops.Resize(subject=subject, to=rng.choice(["larger", "lower"])),
            ops.Limit(subject=subject, dimension="width", at_most=1.0), ops.Replace(subject=subject, kind=other),
            ops.Add(kind=kind, looks=rng.choice([looks, Looks()])), ops.Remove(subject=subject),
            ops.Count(subject=the(kind), at_least=2, at_most=2), ops.Move(subject=subject, place=place),
            ops.Keep(subject=subject), ops.SetMood(mood="lighter"), ops.MatchLooks(subject=subject, source=other),
        ])  # fmt: skip

    return edit(*(operation() for _ in range(rng.choice([0, 1, 1, 1, 2]))))
