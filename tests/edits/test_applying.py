"""Each operation, on rooms where the right verdict is plain to see."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Looks, Placement
from cr_refiner.edits.phrasing import read_back
from cr_refiner.edits.target import apply_edit
from cr_refiner.library.rerank import compare, rerank
from tests.furniture import BED, LEFT, RIGHT, WARDROBE, bedroom, edit, random_edit, random_room, the, thing

MARBLE, GREY = Looks(materials=("marble",)), Looks(colors=("grey",))
SINGLE = thing("Single bed", 2.5, 1.1, (1.0, 0.9, 2.0))
WINDOW = thing("window", 4.95, 2.5, (1.4, 1.2, 0.1), 270, y=1.5)


def meets(objects, *operations, reference=None, **room):
    return bool(rerank([bedroom("other", *objects, **room)], edit(*operations), reference or bedroom()))


def bed(**changes):
    return [replace(BED, **changes), LEFT, RIGHT, WARDROBE]


def test_looks_hold_on_every_object_of_the_kind_unless_one_is_picked():
    one, both = [replace(LEFT, material="Marble"), RIGHT], [replace(o, material="Marble") for o in (LEFT, RIGHT)]
    every, any_one = (ops.SetLooks(subject=the("nightstand", count=n), looks=MARBLE) for n in (None, 1))
    assert (meets(both, every), meets(one, every), meets([BED], every)) == (True, False, False)
    assert (meets(one, any_one), meets([LEFT, RIGHT], any_one)) == (True, False)


def test_looks_hold_on_the_same_object():
    white_marble = ops.SetLooks(
        subject=the("nightstand", count=1), looks=Looks(materials=("marble",), colors=("white",))
    )
    assert not meets([LEFT, replace(RIGHT, material="Marble", color="black")], white_marble)


@pytest.mark.parametrize(
    ("labels", "looks", "expected"),
    [
        ({"material": "Rough Cloth"}, Looks(materials=("fabric",)), True),
        ({"material": "Wood", "description": "A leather bed."}, Looks(materials=("leather",)), False),
        ({"material": "Others", "description": "A leather bed."}, Looks(materials=("leather",)), True),
        ({"material": None, "description": "A bed with slim brass legs."}, Looks(materials=("metal",)), False),
        ({"material": "Wood", "description": "An oak bed."}, Looks(materials=("oak",)), True),
        ({"material": "Wood"}, Looks(materials=("oak",)), False),
        ({"material": "Metal", "description": "An oak bed."}, Looks(materials=("oak",)), False),
        ({"material": "Corian"}, Looks(materials=("corian",)), True),
        ({"color": "navy"}, Looks(colors=("blue", "green")), True),
        ({"color": "blue"}, Looks(colors=("navy",)), False),
        ({"description": "A circular bed."}, Looks(features=("round",)), True),
        ({"description": "A bed with round legs."}, Looks(features=("round",)), False),
        ({"description": "A bed with two drawers."}, Looks(features=("drawers",)), True),
        ({"description": "A bed without drawers."}, Looks(features=("drawers",)), False),
    ],
)
def test_labels_and_descriptions_are_read_as_trees(labels, looks, expected):
    assert meets(bed(**labels), ops.SetLooks(subject=the("bed"), looks=looks)) is expected


def test_unknown_never_satisfies_a_requirement():
    not_grey = ops.Avoid(subject=the("bed"), looks=GREY)
    assert [meets(bed(color=color), not_grey) for color in ("red", "grey", "charcoal", None)] == [
        True,
        False,
        False,
        False,
    ]
    narrow = ops.Limit(subject=the("bed"), dimension="width", at_most=1.9)
    assert [meets(bed(size=size), narrow) for size in ((1.9, 1, 2), (1.91, 1, 2), (0, 1, 2), None)] == [
        True,
        *[False] * 3,
    ]
    apart = ops.Move(subject=the("wardrobe"), place=Placement(relation="near", anchor="bed", negated=True))
    assert meets([BED, WARDROBE], apart)
    assert not meets([BED, replace(WARDROBE, position=None)], apart)
    assert not meets([WARDROBE], apart)


def test_a_whole_room_has_a_style_when_three_quarters_of_its_labelled_objects_do():
    modern = ops.SetLooks(looks=Looks(styles=("modern",)))
    assert meets([BED, LEFT, RIGHT, WARDROBE, thing("plant")], modern)
    assert not meets([BED, LEFT, WARDROBE], modern)
    assert not meets([thing("plant")], modern)


def test_nothing_grey_anywhere_looks_at_every_object():
    assert [meets(objects, ops.Avoid(looks=GREY)) for objects in ([LEFT, WARDROBE], [LEFT, BED])] == [True, False]


@pytest.mark.parametrize(
    ("change", "width", "expected"),
    [({}, 2.2, False), ({}, 2.0, True), ({"steps": 2}, 2.0, False), ({"by": 0.4}, 2.0, False), ({"by": 0.4}, 1.9, True),
     ({"factor": 0.5}, 1.2, False), ({"factor": 0.5}, 1.15, True)],
)  # fmt: skip
def test_narrower_means_clearly_narrower_than_the_reference(change, width, expected):
    narrower = ops.Resize(subject=the("wardrobe"), to="narrower", **change)
    assert meets([replace(WARDROBE, size=(width, 2.2, 0.6))], narrower) is expected


def test_with_no_reference_smaller_means_small_for_its_kind():
    rooms = [bedroom(f"w{width}", replace(WARDROBE, size=(width, 2, 0.6))) for width in (1.0, 2.0)]
    assert [i for i, _, _ in rerank(rooms, edit(ops.Resize(subject=the("wardrobe"), to="smaller")), None)] == [0]


def test_a_bare_bed_gets_its_size_class_from_its_width():
    single = ops.Replace(subject=the("bed"), kind="single bed")
    assert [meets([thing("bed", size=(width, 1, 2))], single) for width in (1.0, 1.7, 0)] == [True, False, False]
    assert not meets([SINGLE, BED], single)


def test_add_remove_and_count_go_by_the_reference():
    assert not meets([LEFT, RIGHT], ops.Add(kind="nightstand"))
    assert meets([LEFT, RIGHT, LEFT], ops.Add(kind="nightstand"))
    lose_one = ops.Remove(subject=the("nightstand", count=1))
    assert [meets([BED, *[LEFT] * n], lose_one) for n in range(3)] == [False, True, False]
    three = ops.Count(subject=the("nightstand"), at_least=3, at_most=3)
    assert [meets([LEFT] * n, three) for n in (2, 3, 4)] == [False, True, False]


def test_a_later_operation_amends_an_earlier_one():
    bunk_instead = (ops.Remove(subject=the("bed")), ops.Add(kind="bunk bed"))
    assert meets([thing("Bunk Bed")], *bunk_instead)
    assert not meets([thing("Bunk Bed"), BED], *bunk_instead)
    assert meets([BED], ops.SetLooks(subject=the("wardrobe"), looks=MARBLE), ops.Remove(subject=the("wardrobe")))


def test_matching_is_resolved_against_the_reference():
    match = ops.MatchLooks(subject=the("nightstand"), source="wardrobe")
    assert meets([replace(LEFT, material="Plywood", color="brown")], match)
    assert not meets([LEFT, replace(WARDROBE, material="Wood", color="white")], match)
    lost = apply_edit(edit(ops.MatchLooks(subject=the("bed"), source="piano")), bedroom())
    assert lost.edit.unsupported == ("to match the piano",)


def test_keep_demands_the_same_piece_only_when_exact():
    assert meets(bed(color="red"), ops.Keep(subject=the("bed")))
    assert not meets([LEFT], ops.Keep(subject=the("bed")))
    assert [meets(bed(color=c), ops.Keep(subject=the("bed"), exact=True)) for c in ("gray", "red")] == [True, False]
    assert [meets(bed(color=c), ops.Replace(subject=the("bed"), kind="bed")) for c in ("gray", "red")] == [False, True]


def test_a_preference_or_a_mood_orders_rooms_and_drops_none():
    rooms = [bedroom("grey"), bedroom("brown", *bed(color="brown", material="Leather"))]
    leather = ops.SetLooks(subject=the("bed"), looks=Looks(materials=("leather",)), soft=True)
    for change in (leather, ops.SetMood(subject=the("bed"), mood="warmer")):
        assert [match.room_id for _, match, _ in rerank(rooms, edit(change), bedroom())] == ["brown", "grey"]


@pytest.mark.parametrize(
    ("relation", "anchor", "there", "elsewhere"),
    [
        ("left", "bed", (1.2, 0.3, 0), (3.8, 0.3, 0)),
        ("right", "bed", (3.8, 0.3, 0), (2.5, 2.6, 0)),
        ("front", "bed", (2.5, 2.6, 0), (3.8, 0.3, 0)),
        ("behind", "bed", (2.5, -0.4, 0), (2.5, 2.6, 0)),
        ("near", "bed", (2.5, 2.8, 0), (2.5, 3.2, 0)),
        ("far", "bed", (4.8, 3.8, 0), (2.5, 3.2, 0)),
        ("facing", "bed", (2.5, 3.2, 180), (2.5, 3.2, 90)),
        ("under", "window", (4.7, 2.5, 270), (3.8, 2.5, 270)),
        ("against_wall", None, (2.5, 3.75, 0), (2.5, 3.2, 0)),
        ("corner", None, (4.7, 3.75, 0), (2.5, 3.75, 0)),
        ("centre", None, (2.5, 2.6, 0), (4.0, 3.2, 0)),
    ],
)
def test_places_are_as_seen_facing_the_anchor(relation, anchor, there, elsewhere):
    from cr_refiner.rooms.geometry import moved

    move = edit(ops.Move(subject=the("desk"), place=Placement(relation=relation, anchor=anchor)))
    rooms = [
        bedroom(f"at{n}", BED, WINDOW, thing("Desk", x, z, yaw=yaw)) for n, (x, z, yaw) in enumerate((there, elsewhere))
    ]
    for turn in (0, 37, 180):
        assert [i for i, _, _ in rerank([moved(room, turn, (7, -3)) for room in rooms], move, bedroom())] == [0]


def test_on_above_and_either_side():
    def lamp(relation, anchor):
        return ops.Add(kind="lamp", place=Placement(relation=relation, anchor=anchor))

    assert [meets([LEFT, thing("lamp", 1.2, 0.2, y=y)], lamp("on", "nightstand")) for y in (0.75, 2.2)] == [True, False]
    assert [meets([BED, thing("lamp", x, 1, y=2.2)], lamp("above", "bed")) for x in (2.5, 4.5)] == [True, False]
    flank = ops.Move(subject=the("nightstand"), place=Placement(relation="either_side", anchor="bed"))
    assert [meets([BED, LEFT, other], flank) for other in (RIGHT, LEFT)] == [True, False]


@pytest.mark.parametrize(
    ("picks", "kept"),
    [
        ({"pick": "left"}, RIGHT),
        ({"pick": "right"}, LEFT),
        ({"place": Placement(relation="near", anchor="wardrobe")}, RIGHT),
    ],
)
def test_one_of_several_is_picked_by_where_it_stands(picks, kept):
    assert apply_edit(edit(ops.Remove(subject=the("nightstand", **picks))), bedroom()).room.objects == (
        BED,
        kept,
        WARDROBE,
    )


def test_room_type_and_floor_area_filter_the_room_itself():
    assert [meets([BED], room_type=t) for t in ("KidsRoom", None, "LivingRoom")] == [True, True, False]
    study = ops.SetRoomType(room_type="study")
    assert [meets([BED], study, room_type=t) for t in ("Library", None, "Bedroom")] == [True, False, False]
    small = ((0, 0), (3, 0), (3, 3), (0, 3))
    for change in (ops.LimitArea(at_most=12), ops.Resize(to="smaller")):
        assert (meets([BED], change, outline=small), meets([BED], change), meets([BED], change, outline=None)) == (
            1,
            0,
            0,
        )


def test_seating_is_a_width():
    six = ops.Seats(subject=the("dining table"), people=6)
    assert [meets([thing("Dining Table", size=(width, 0.7, 0.9))], six) for width in (1.2, 1.8, 3)] == [0, 1, 0]


def test_operations_read_back_in_plain_words():
    target = apply_edit(
        edit(ops.SetLooks(subject=the("nightstand"), looks=MARBLE), ops.Remove(subject=the("wardrobe"))), bedroom()
    )
    assert target.reading == ("make the nightstands marble", "remove the wardrobe")
    assert read_back(ops.Add(kind="armchair", soft=True)) == "if possible, add an armchair"


@given(st.integers(0, 2**32).map(random.Random))
def test_the_edited_room_meets_a_change_of_looks_or_furniture(rng):
    reference, change = random_room(rng, "a"), random_edit(rng)
    if len(change.operations) == 1 and (only := change.operations[0]).op in (
        "set",
        "add",
        "remove",
        "count",
        "replace",
    ):
        target = apply_edit(change, reference)
        if only.op != "set" or only.subject.kind:
            assert compare(replace(target.room, id="b"), change, reference).meets_requirements


def test_a_newcomer_is_not_bound_by_what_was_said_before_it_came():
    both = ops.SetLooks(subject=the("bed"), looks=Looks(colors=("red",))), ops.Add(kind="bed", looks=GREY)
    assert [meets([replace(BED, color=color), BED], *both) for color in ("red", "blue")] == [True, False]


def test_a_feature_outlasts_a_later_change_of_material():
    changes = (ops.SetLooks(subject=the("bed"), looks=looks) for looks in (Looks(features=("tufted",)), MARBLE))
    assert "tufted" in apply_edit(edit(*changes), bedroom()).room.objects[0].description


def test_of_the_beds_labelled_single_a_narrow_one_comes_first():
    rooms = [bedroom("wide", replace(SINGLE, size=(1.9, 0.9, 2.0))), bedroom("narrow", SINGLE)]
    swap = edit(ops.Replace(subject=the("bed"), kind="single bed"))
    assert [match.room_id for _, match, _ in rerank(rooms, swap, bedroom())] == ["narrow", "wide"]


def test_removing_what_no_room_could_hold_matches_nothing():
    assert [meets([BED], ops.Remove(subject=the(kind))) for kind in ("piano", "dog")] == [True, False]


def test_a_fitting_is_read_back_as_something_that_a_piece_has():
    target = apply_edit(edit(ops.SetLooks(subject=the("nightstand"), looks=Looks(features=("drawer",)))), bedroom())
    assert (target.reading[0], target.requirements[0].text) == (
        "give the nightstands drawers",
        "every nightstand has drawers",
    )


def test_with_no_reference_a_small_room_is_small_for_its_type():
    rooms = [bedroom("20 m²"), bedroom("9 m²", outline=((0, 0), (3, 0), (3, 3), (0, 3)))]
    assert [
        i for i, _, _ in rerank(rooms, edit(ops.Resize(to="smaller"), ops.SetRoomType(room_type="bedroom")), None)
    ] == [1]


@pytest.mark.parametrize(
    ("description", "expected"),
    [("An armless bed.", True), ("A bed without any arms.", True), ("A bed.", False), ("A bed with armrests.", False)],
)
def test_a_fitting_is_absent_only_where_the_description_says_so(description, expected):
    assert (
        meets(bed(description=description), ops.Avoid(subject=the("bed"), looks=Looks(features=("arm",)))) is expected
    )


@pytest.mark.parametrize("looks", [Looks(features=("tufted",)), Looks(materials=("glass",)), MARBLE, GREY])
def test_what_a_description_denies_or_says_of_the_room_is_not_the_objects(looks):
    described = bed(material=None, color=None, description="Non-tufted, glass-free faux marble bed for grey walls.")
    assert not meets(described, ops.SetLooks(subject=the("bed"), looks=looks))


@pytest.mark.parametrize("color", ["grey and white", "White/Gray", "#808080", "grau"])
def test_a_ban_is_not_passed_by_another_way_of_writing_the_colour(color):
    assert not meets(bed(color=color), ops.Avoid(subject=the("bed"), looks=GREY))


def test_the_evidence_for_a_place_gives_side_and_distance():
    move = edit(ops.Move(subject=the("nightstand"), place=Placement(relation="right", anchor="bed")))
    (check,) = compare(bedroom("other", BED, LEFT), move, bedroom()).checks
    assert check.evidence == "nightstand: 0.10 m left of the bed; 0 of 1 placed as asked"


@pytest.mark.parametrize("first", [the("nightstand"), the(None)])
def test_a_piece_changed_later_is_excused_from_an_earlier_look(first):
    black, red = Looks(colors=("black",)), Looks(colors=("red",))
    later = the("nightstand", pick="left") if first.kind else the("nightstand")
    changes = ops.SetLooks(subject=first, looks=black), ops.SetLooks(subject=later, looks=red)
    assert meets(apply_edit(edit(*changes), bedroom()).room.objects, *changes)
    assert not meets([BED, replace(LEFT, color="red"), replace(RIGHT, color="red"), WARDROBE], *changes)
