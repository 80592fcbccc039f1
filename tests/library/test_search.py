import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Edit, Looks, Placement
from cr_refiner.errors import InputError, UnknownRoomError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.geometry import moved
from cr_refiner.rooms.room import Room
from tests.furniture import BED, LEFT, RIGHT, WARDROBE, bedroom, edit, random_edit, the, thing

NARROW = replace(WARDROBE, size=(1.74, 2.2, 0.6))
MARBLE = replace(LEFT, material="Marble")
NARROWER = ops.Resize(subject=the("wardrobe"), to="narrower")


def ids(matches):
    return [match.room_id for match in matches]


def search(rooms, *operations, k=5):
    return RoomLibrary.from_rooms([bedroom(), *rooms]).search(edit(*operations), "mine", k)


def test_a_match_gives_its_evidence_its_pairs_and_what_else_differs():
    room = bedroom("other", thing("Desk", 4, 3), NARROW, replace(BED, material="Leather"), RIGHT)
    (match,) = search([room], NARROWER).matches
    (check,) = match.checks
    assert (check.met, check.evidence, check.objects) == (True, "wardrobe: 1.74 m wide, was 2.30 m", (1,))
    assert {(pair.reference, pair.match) for pair in match.pairs} == {(0, 2), (1, None), (2, 3), (3, 1), (None, 0)}
    assert match.differences == ("double bed: leather, not fabric", "missing: nightstand", "extra: desk")
    assert [pair.name for pair in match.pairs if pair.edited] == ["wardrobe"]


def test_the_reference_is_never_a_match_and_ties_break_by_id():
    rooms = [bedroom(name, replace(BED, description=name), LEFT, RIGHT, WARDROBE) for name in ("c", "a", "d", "b")]
    assert ids(search(rooms, k=3).matches) == ["a", "b", "c"]


def test_copies_take_one_place_and_leave_room_for_others():
    room = bedroom("copy-0", BED, LEFT, RIGHT, NARROW)
    copies = [
        replace(moved(room, 90 * n, (n, 0)), id=f"copy-{n}", objects=moved(room, 90 * n, (n, 0)).objects[::-1])
        for n in range(30)
    ]
    nudged = bedroom("nudged", BED, replace(LEFT, position=(1.15, 0.25, 0.2)), RIGHT, NARROW)
    within = bedroom("within", BED, replace(LEFT, position=(1.195, 0.25, 0.2)), RIGHT, NARROW)
    answer = search([*copies, nudged, within, bedroom("sparse", BED, NARROW)], NARROWER, k=3)
    assert ids(answer.matches) == ["copy-0", "nudged", "sparse"]
    assert (answer.total, len(answer.matches[0].copies)) == (33, 20)


def test_a_copy_that_fails_the_filter_does_not_hide_one_that_passes():
    rooms = [bedroom("a-lounge", BED, NARROW, room_type="LivingRoom"), bedroom("b-bedroom", BED, NARROW)]
    assert ids(search(rooms, NARROWER).matches) == ["b-bedroom"]


def test_with_no_match_the_blocking_condition_is_named_and_near_misses_stand_apart():
    glass = ops.SetLooks(subject=the("bed"), looks=Looks(materials=("glass",)))
    answer = search([bedroom("same"), bedroom("narrow", BED, NARROW)], NARROWER, glass)
    assert not answer.matches
    assert ids(answer.near_misses) == ["narrow", "same"]
    assert [(b.requirement, b.operation, b.rooms_meeting, b.rooms_without) for b in answer.blockers] == [
        ("the bed is glass", 1, 0, 1)
    ]
    assert [check.met for check in answer.near_misses[0].checks] == [True, False]


def test_conditions_that_block_only_together_are_both_named():
    marble = ops.SetLooks(subject=the("nightstand"), looks=Looks(materials=("marble",)))
    answer = search([bedroom("a", LEFT, NARROW), bedroom("b", MARBLE, WARDROBE)], NARROWER, marble)
    assert [(b.operation, b.rooms_meeting, b.rooms_without) for b in answer.blockers] == [(0, 1, 1), (1, 1, 1)]


def test_the_near_miss_for_a_finish_is_its_family():
    oak = ops.SetLooks(subject=the("bed"), looks=Looks(materials=("oak",)))
    assert ids(search([bedroom("same"), bedroom("wood", replace(BED, material="Wood"))], oak).near_misses) == [
        "wood",
        "same",
    ]


def test_unused_words_turn_matches_into_near_misses():
    library = RoomLibrary.from_rooms([bedroom("narrow", BED, NARROW)])
    answer = library.search(Edit(operations=(NARROWER,), unsupported=("a cat",)), bedroom())
    assert (ids(answer.matches), ids(answer.near_misses)) == ([], ["narrow"])
    nothing = library.search(Edit(unsupported=("a cat",)), bedroom())
    assert not nothing.matches
    assert not nothing.near_misses


def test_a_request_that_the_library_has_no_data_for_says_so():
    by_window = ops.Move(subject=the("bed"), place=Placement(relation="under", anchor="window"))
    assert "No room in this library has any window recorded." in search([bedroom("a")], by_window).notes
    answer = search([bedroom("a")], ops.Remove(subject=the("curtain")))
    assert (answer.matches, answer.edit.unsupported) == ((), ("remove the curtain",))


def test_a_type_that_the_library_lacks_gives_near_misses_of_other_types():
    answer = search([bedroom("a")], ops.SetRoomType(room_type="kitchen"))
    assert (ids(answer.near_misses), answer.notes) == (["a"], ("There are no other kitchens to search.",))
    assert not answer.near_misses[0].meets_requirements


def test_a_room_whose_type_is_only_a_name_searches_every_type():
    library = RoomLibrary.from_rooms([bedroom("a")])
    assert ids(library.search(edit(), bedroom("mine", room_type="Room 12")).matches) == ["a"]


def test_a_brief_prefers_a_furnished_room():
    desk = thing("Desk", 4, 3)
    library = RoomLibrary.from_rooms(
        [bedroom("a-bare", desk), bedroom("b-full", BED, LEFT, RIGHT, WARDROBE, desk), bedroom("c")]
    )
    assert ids(library.search(edit(ops.SetRoomType(room_type="bedroom"), ops.Add(kind="desk"))).matches) == [
        "b-full",
        "a-bare",
    ]


def test_empty_rooms_and_empty_libraries_are_searched_like_any_other():
    assert not RoomLibrary.from_rooms([]).search(edit(NARROWER), bedroom()).matches
    library = RoomLibrary.from_rooms([Room("bare")])
    assert [match.score for match in library.search(edit(), Room("mine")).matches] == [1]
    assert [match.score for match in library.search(edit(), bedroom()).matches] == [0]


def test_bad_arguments_get_a_clear_error(demo_library):
    with pytest.raises(UnknownRoomError, match="did you mean demo/bedroom-1"):
        demo_library.search(edit(), "demo/bedrom-1")
    with pytest.raises(InputError, match="whole number from 1"):
        demo_library.search(edit(), "demo/bedroom-1", 0)


@given(st.integers(0, 2**32).map(random.Random))
def test_every_match_meets_its_requirements_and_every_near_miss_fails(demo_library, rng):
    answer = demo_library.search(random_edit(rng), demo_library.id_at(rng.randrange(600)), 8)
    assert all(match.meets_requirements for match in answer.matches)
    assert answer.edit.unsupported or not any(match.meets_requirements for match in answer.near_misses)
    assert [match.score for match in answer.matches] == sorted((match.score for match in answer.matches), reverse=True)
    assert json.loads(json.dumps(answer.to_dict(), allow_nan=False))["total"] == answer.total


def test_threads_share_a_library(demo_library):
    def run(seed):
        return demo_library.search(random_edit(random.Random(seed)), demo_library.id_at(seed)).to_dict()

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(100))) == list(map(run, range(100)))


def test_copies_of_every_result_are_listed_when_scores_tie():
    rooms = [bedroom(name, replace(BED, description=look)) for name, look in zip("abcz", "xyzx", strict=True)]
    assert [(match.room_id, match.copies) for match in search(rooms, k=2).matches] == [("a", ("z",)), ("b", ())]
