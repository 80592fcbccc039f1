"""Plausible furnished rooms, made from a seed, for the demo, the tests and the benchmarks."""

from collections.abc import Iterator
from random import Random

from cr_refiner.rooms.generator import layouts
from cr_refiner.rooms.generator.catalogue import Scheme, one_of
from cr_refiner.rooms.room import Room

_LAYOUTS = (
    *[("bedroom", layouts.bedroom)] * 9,
    *[("living-room", layouts.living_room)] * 6,
    *[("dining-room", layouts.dining_room)] * 3,
    *[("study", layouts.study)] * 2,
)
_EXAMPLES = (("bedroom", layouts.example_bedroom), ("living-room", layouts.example_living_room))


def generate_rooms(count: int, seed: int = 0) -> Iterator[Room]:
    """`count` rooms; a smaller count gives the first of them.

    Whatever the seed, `demo/bedroom-1` has a double bed, two wooden nightstands and a wardrobe, and
    `demo/living-room-2` has a fabric sofa, a coffee table, an armchair and a TV stand.
    """
    chance = Random(seed).random  # Python keeps this one method's stream the same from version to version.
    for row in range(count):
        name, furnish = _EXAMPLES[row] if row < len(_EXAMPLES) else one_of(_LAYOUTS, chance)
        yield furnish(Scheme(chance)).room(f"demo/{name}-{row + 1}")
