"""A few rooms whose order, for "a marble nightstand", can be seen by eye."""

from cr_refiner.rooms.room import Room

EDIT = "make the nightstand marble"
UNCOVERED = f"{EDIT} and add a dog"
"""No requirement covers its second half."""
BEST_FIRST = ["same", "restyled", "no-wardrobe", "bare"]


def bedroom(name, nightstand="Marble", style="Modern", count=3, **keys):
    objects = [
        {"category": "Nightstand", "material": nightstand, "position": [1.3, 0.3, -0.8], "size": [0.5, 0.6, 0.4]},
        {"category": "King-size Bed", "material": "Cloth", "position": [0, 0.5, 0], "size": [1.9, 1, 2.1]},
        {"category": "Wardrobe", "material": "Wood", "position": [-2, 1.1, 1], "size": [1.8, 2.2, 0.6]},
    ]
    objects = [{**thing, "style": style, "yaw": 0, "price": "GBP-4711"} for thing in objects[:count]]
    return Room.from_dict({"id": name, "type": "Bedroom", "objects": objects, "client": "Mrs-Pemberton", **keys})


REFERENCE = bedroom("reference", "Wood")
ROOMS = [
    bedroom("metal", "Metal"),
    bedroom("bare", count=1),
    bedroom("restyled", style="Nordic"),
    bedroom("study", type="Study"),
    bedroom("same"),
    bedroom("no-wardrobe", style="Nordic", count=2),
]


def ids(documents):
    return [document.id for document in documents]
