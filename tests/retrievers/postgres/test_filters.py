import math
import random

import numpy as np
import psycopg
import pytest
from msgspec.structs import replace

from cr_refiner.edits.requirements import Requirement, Selector
from cr_refiner.library.library import RoomLibrary
from cr_refiner.retrievers.postgres import PostgresLibrary
from cr_refiner.retrievers.postgres.filters import Filters
from cr_refiner.rooms.boxes import RELATIONS
from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.scoring.meeting import rooms_meeting
from tests.furniture import random_room

KINDS = ["kind:bed", "kind:nightstand", "kind:chair", "kind:table", "kind:lamp", "kind:window", "role:furniture"]
LOOKS = ["material:wood", "color:white", "style:*", "word:unheard"]
COUNTS = [(0, 0), (1, math.inf), (2, 2), (0, 1), (2, math.inf)]
SHARES = [(1, 1), (0.6, math.inf), (1 / 3, 2 / 3), (0, 0.5)]


@pytest.fixture(scope="module")
def passing(new_database):
    """For a requirement, the rooms that SQL passes and those that the evaluator does."""
    rng = random.Random(0)
    rooms = [random_room(rng, f"r{n}") for n in range(200)]
    rooms = [replace(room, outline=None) if rng.random() < 0.2 else room for room in rooms]
    library = RoomLibrary.from_rooms([*rooms, *generate_rooms(100)])
    with new_database() as url, PostgresLibrary.load(library, url), psycopg.connect(url) as connection:

        def both(requirement):
            filters = Filters(None, None)
            found = connection.execute(filters.select("r.room", [filters.meets(requirement)]), filters.values)
            expected = rooms_meeting(requirement, library.columns, np.arange(len(library)))
            return sorted(room for (room,) in found), np.flatnonzero(expected).tolist()

        yield both


def random_requirement(rng):
    kind = Selector((frozenset(rng.sample(KINDS, rng.choice([1, 1, 2]))),))
    needs = kind.needs + (frozenset(rng.sample(LOOKS, 2)),) * (rng.random() < 0.3)
    selector = Selector(needs, frozenset(rng.sample(LOOKS, rng.choice([0, 0, 1]))))
    if rng.random() < 0.4:
        low, high = rng.choice([(0, 0.5), (1.0, 1.0), (1.6, math.inf), (0.45, 2.0)])
        measure = rng.choice(["width", "height", "depth", "footprint"])
        selector = replace(selector, measure=measure, at_least=low, at_most=high)
    if rng.random() < 0.4:
        relation, anchor = rng.choice(list(RELATIONS)), rng.choice([*KINDS, None])
        selector = replace(selector, relation=relation, anchor=anchor, negated=rng.random() < 0.4)
    if rng.random() < 0.5:
        return Requirement("", 0, selector, *rng.choice(SHARES), among=rng.choice([kind, Selector()]))
    return Requirement("", 0, selector, *rng.choice(COUNTS))


def test_a_filter_passes_just_the_rooms_that_the_evaluator_does(passing):
    rng, telling = random.Random(1), 0
    for _ in range(300):
        found, expected = passing(requirement := random_requirement(rng))
        assert found == expected, requirement
        telling += 0 < len(expected) < 300
    assert telling > 150


@pytest.mark.parametrize("relation", RELATIONS)
@pytest.mark.parametrize("negated", [False, True])
def test_every_relation_is_judged_alike(passing, relation, negated):
    selector = Selector(relation=relation, anchor="role:furniture", negated=negated)
    found, expected = passing(Requirement("", 0, selector, 1))
    assert found == expected != []


@pytest.mark.parametrize("bounds", [(20, 20), (0, 19.99), (14, math.inf)])
def test_a_room_with_no_outline_meets_no_bound_on_its_area(passing, bounds):
    found, expected = passing(Requirement("", 0, None, *bounds))
    assert found == expected != []
