import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from scipy.optimize import linear_sum_assignment

from cr_refiner.edits import operations as ops
from cr_refiner.edits.target import apply_edit
from cr_refiner.library.library import RoomLibrary
from cr_refiner.library.rerank import compare, rerank
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.scoring.assignment import assign
from tests.furniture import BED, LEFT, RIGHT, WARDROBE, bedroom, edit, random_edit, random_room, the, thing

seeds = st.integers(0, 2**32).map(random.Random)


def score(room, reference=None, *operations):
    return compare(room, edit(*operations), reference or bedroom()).score


def disguised(room, rng):
    room = moved(room, rng.uniform(0, 360), (rng.uniform(-1e5, 1e5), rng.uniform(-1e5, 1e5)))
    return replace(room, objects=tuple(rng.sample(room.objects, len(room.objects))))


@pytest.mark.parametrize(
    ("objects", "expected"),
    [
        ((BED, LEFT, RIGHT, WARDROBE), 1),
        ((BED, LEFT, RIGHT), 6 / 7),
        ((BED, LEFT, RIGHT, WARDROBE, thing("Desk", 4, 3)), 8 / 9),
        ((BED, LEFT, RIGHT, WARDROBE, thing("vase", 4, 3)), 8 / 8.125),
        # Another colour costs 0.12, and another product 0.09; one of the same family half of the 0.12.
        ((replace(BED, color="red"), LEFT, RIGHT, WARDROBE), 1 - 0.21 / 8),
        ((replace(BED, color="charcoal"), LEFT, RIGHT, WARDROBE), 1 - 0.15 / 8),
        # 0.7 m away costs half of 0.25, and facing the other way 0.05.
        ((BED, replace(LEFT, position=(1.2, 0.25, 0.9), yaw=180.0), RIGHT, WARDROBE), 1 - 0.175 / 8),
        # Three quarters as wide: 2 x 0.25 on one of three axes, of 0.2.
        ((BED, LEFT, RIGHT, replace(WARDROBE, size=(2.3 * 0.75, 2.2, 0.6))), 1 - 0.2 * 0.5 / 3 / 8),
    ],
)
def test_scores_equal_those_worked_out_by_hand(objects, expected):
    assert score(bedroom("other", *objects)) == pytest.approx(expected, abs=2e-7)


def test_an_object_left_over_costs_more_than_the_worst_pair_of_its_kind():
    worst = thing("Nightstand", 90, 90, (9, 9, 9), 180, style="Industrial", material="Metal", color="red")
    assert score(bedroom("a", BED, worst, RIGHT, WARDROBE)) > score(bedroom("b", BED, RIGHT, WARDROBE))


def test_a_mirror_image_is_not_the_same_room():
    mirrored = replace(WARDROBE, position=(4.7, 1.1, 2.8), yaw=270.0)
    assert score(bedroom("other", BED, LEFT, RIGHT, mirrored)) < 0.97


def test_places_are_skipped_where_a_room_has_none():
    unplaced = bedroom("list", *(replace(o, position=None, yaw=None) for o in bedroom().objects))
    assert score(unplaced) == score(bedroom("other"), unplaced) == 1


def test_keeping_the_bed_weighs_its_likeness_more():
    other_bed = bedroom("a", replace(BED, color="red"), LEFT, RIGHT, WARDROBE)
    other_rest = bedroom("b", BED, replace(LEFT, color="red", style="Nordic"), RIGHT, WARDROBE)
    keep = ops.Keep(subject=the("bed"))
    assert score(other_bed) > score(other_rest)
    assert score(other_bed, None, keep) < score(other_rest, None, keep)


@given(seeds)
def test_the_solver_agrees_with_scipy(rng):
    rows = rng.randint(0, 6)
    columns = rng.randint(max(rows, 1), 8)
    gains = np.array([[rng.choice([0, 1, rng.random()]) for _ in range(columns + 1)] for _ in range(rows + 1)], float)
    expected = gains[1:, 1:][linear_sum_assignment(gains[1:, 1:], maximize=True)].sum()
    assert assign(gains, rows, columns, np.empty((3, 9)), np.empty((3, 9), np.int64)) == pytest.approx(expected)


@given(seeds)
def test_turning_shifting_or_reordering_either_room_leaves_the_score_alone(rng):
    reference, room, change = random_room(rng, "a"), random_room(rng, "b"), random_edit(rng)
    before = compare(room, change, reference).score
    assert 0 <= before <= 1
    assert compare(disguised(room, rng), change, reference).score == pytest.approx(before, abs=9e-7)
    assert compare(room, change, disguised(reference, rng)).score == pytest.approx(before, abs=9e-7)


@given(seeds)
def test_the_edited_room_itself_scores_one(rng):
    reference, change = random_room(rng, "a"), random_edit(rng)
    if not any(operation.op == "mood" for operation in change.operations):
        target = replace(apply_edit(change, reference).room, id="b")
        assert compare(disguised(target, rng), change, reference).score == 1


@given(seeds)
def test_the_alignment_given_lines_the_room_up(rng):
    match = compare(disguised(bedroom("b"), rng), edit(), bedroom())
    lined_up = moved(match.room, match.turn, match.shift)
    for pair in match.pairs:
        assert math.dist(lined_up.objects[pair.match].position, bedroom().objects[pair.reference].position) < 1e-4


def brute_force(rooms, change, reference, k):
    """Every room solved in full, one at a time, with no bound."""
    scored = [rerank([room], change, reference) for room in rooms]
    return sorted((-found[0][1].score, found[0][1].room_id) for found in scored if found)[:k]


@pytest.fixture(scope="module")
def random_library():
    rng = random.Random(5)
    rooms = {tuple(sorted(o.category for o in r.objects)): r for r in (random_room(rng, f"r{n}") for n in range(90))}
    return RoomLibrary.from_rooms(rooms.values())


@given(seeds, st.integers(1, 12))
def test_pruned_search_equals_brute_force(random_library, rng, k):
    reference, change = rng.choice([None, *(random_room(rng, "mine") for _ in range(6))]), random_edit(rng)
    found = [(-match.score, match.room_id) for match in random_library.search(change, reference, k).matches]
    assert found == brute_force(random_library.rooms(), change, reference, k)


def test_pruned_search_equals_brute_force_on_real_rooms(real_library):
    rng, rooms = random.Random(0), list(real_library.rooms())
    for reference in rng.sample(rooms, 12):
        change = random_edit(rng)
        every = real_library.search(change, reference, len(rooms)).matches
        top = real_library.search(change, reference, 10).matches
        assert [(m.room_id, m.score) for m in top] == [(m.room_id, m.score) for m in every[:10]]
        assert [m.score for m in top] == [compare(m.room, change, reference).score for m in top]


def test_the_bound_holds_for_hundreds_of_one_kind_and_for_many_kinds():
    def hall(name, chairs):
        return Room(name, objects=(RoomObject("Dining Chair"),) * chairs)

    odd = [Room(f"odd{n}", objects=(RoomObject(f"{'x' * n}y"), RoomObject("Dining Chair"))) for n in range(1, 90)]
    library = RoomLibrary.from_rooms([hall("few", 250), hall("same", 300), hall("more", 400), *odd])
    assert [m.room_id for m in library.search(edit(), hall("mine", 300), 2).matches] == ["same", "few"]
    assert library.search(edit(), replace(odd[-1], id="mine"), 1).matches[0].room_id == "odd89"
