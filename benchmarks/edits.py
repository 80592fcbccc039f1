"""Edits to time, of every kind, each on a reference room that it fits."""

import random

from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.traits import trait_reader

# The kinds that the reference must have, and the edit.
EVERYDAY = [
    ("bed", "make the bed Japanese"),
    ("sofa", "I'd love the sofa in leather"),
    ("nightstand", "white nightstands please"),
    ("dining table", "make the dining table round"),
    ("wardrobe", "the wardrobe is too wide"),
    ("bed", "the bed must be no wider than 1.8 m"),
    ("double bed", "swap the king for a single bed"),
    ("bed", "add a wooden desk"),
    ("coffee table", "lose the coffee table"),
    ("dining chair", "six dining chairs"),
    ("armchair,sofa", "put the armchair to the left of the sofa"),
    ("sofa", "the sofa in anything but grey"),
    ("bed", "make the whole room minimalist"),
    ("nightstand,wardrobe", "make the nightstands marble and lose the wardrobe"),
    ("sofa", "make the room warmer"),
    ("nightstand,wardrobe", "nightstands to match the wardrobe"),
    ("sofa,TV stand", "keep the sofa but make the tv stand black and add a plant"),
    ("bed", "under 12 square metres"),
]
HARDEST = {
    "nearly all rooms pass": ("plant", "remove the plant"),
    "a spatial edit": ("dining chair", "put the dining chairs next to the dining table"),
    "a description word": ("bed", "make the bed tufted"),
    "no match at all": ("sofa", "make the sofa purple glass and add three pianos"),
}


def cases(library: RoomLibrary, edits: list[tuple[str, str]], count: int, seed: int = 0) -> list[tuple[str, str]]:
    """(text, reference id), going round `edits`."""
    rng, read, found = random.Random(seed), trait_reader(library.vocabulary), []
    for n in range(count):
        kinds, text = edits[n % len(edits)]
        for _ in range(2_000):
            room = library.room_at(rng.randrange(len(library)))
            tags = {tag for thing in room.objects for tag in read(thing).tags}
            if all(f"kind:{kind}" in tags for kind in kinds.split(",")):
                found.append((text, room.id))
                break
    return found
