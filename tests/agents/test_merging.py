from hypothesis import given, settings
from hypothesis import strategies as st

from cr_refiner.agents.merging import merged
from cr_refiner.agents.subjects import Subjects
from cr_refiner.edits import operations as ops
from cr_refiner.edits.operations import Edit, Looks, Subject
from cr_refiner.edits.target import apply_edit
from cr_refiner.library.rerank import compare
from cr_refiner.rooms.room import Room, RoomObject
from cr_refiner.rooms.vocabulary import default_vocabulary

VOCABULARY = default_vocabulary()
ROOM = Room("mine", "Bedroom", objects=tuple(
    RoomObject(kind, "modern", "metal", "white", size=VOCABULARY.usual_size(kind))
    for kind in ("double bed", "nightstand", "nightstand", "wardrobe")
))  # fmt: skip
SUBJECTS = Subjects(ROOM, VOCABULARY)

kinds = st.sampled_from(["bed", "nightstand", "wardrobe", "desk"])
subjects = st.builds(Subject, kind=kinds)
looks = st.sampled_from([
    Looks(colors=("blue",)), Looks(colors=("navy",)), Looks(materials=("oak",)), Looks(materials=("wood",)),
    Looks(colors=("black",), materials=("leather",)),
])  # fmt: skip
operations = st.one_of(
    st.builds(ops.SetLooks, subject=subjects, looks=looks),
    st.builds(ops.Add, kind=kinds, looks=looks | st.just(Looks())),
    st.builds(ops.Remove, subject=subjects),
    st.builds(ops.Replace, subject=st.just(Subject(kind="bed")), kind=st.sampled_from(["single bed", "bunk bed"])),
    st.builds(ops.Replace, subject=st.just(Subject(kind="wardrobe")), kind=st.just("desk")),
    st.builds(ops.Resize, subject=subjects, to=st.sampled_from(["smaller", "larger", "wider"])),
    st.builds(lambda subject, n: ops.Count(subject=subject, at_least=n, at_most=n), subjects, st.integers(0, 3)),
)


def in_force_after(*turns):
    in_force = ()
    for operation in turns:
        in_force, _ = merged(in_force, [operation], SUBJECTS)
    return in_force


@settings(max_examples=300)
@given(st.lists(operations, min_size=2, max_size=6))
def test_the_edits_in_force_never_contradict_each_other(turns):
    edit = Edit(operations=in_force_after(*turns))
    made = apply_edit(edit, ROOM).room
    assert [check.requirement for check in compare(made, edit, ROOM, VOCABULARY).checks if not check.met] == []


@settings(max_examples=300)
@given(st.lists(operations, min_size=2, max_size=6))
def test_the_latest_request_always_holds(turns):
    last, in_force = turns[-1], in_force_after(*turns)
    if isinstance(last, ops.SetLooks):
        tags = {f"color:{name}" for name in last.looks.colors} | {f"material:{name}" for name in last.looks.materials}
        standing = SUBJECTS.standing(last.subject.kind, in_force)
        assert standing and all(tags <= traits.tags for traits in standing)
    elif isinstance(last, ops.Remove | ops.Count):
        assert len(SUBJECTS.standing(last.subject.kind, in_force)) == getattr(last, "at_least", 0)
    elif isinstance(last, ops.Add):
        before = in_force_after(*turns[:-1])
        assert len(SUBJECTS.standing(last.kind, in_force)) > len(SUBJECTS.standing(last.kind, before))
    else:
        assert SUBJECTS.standing(getattr(last, "kind", last.subject.kind), in_force)


def test_removing_a_swapped_in_object_ends_what_was_asked_of_its_family():
    bed = Subject(kind="bed")
    turns = ops.Replace(subject=bed, kind="bunk bed"), ops.Resize(subject=bed, to="wider"), ops.Remove(subject=bed)
    assert in_force_after(*turns) == turns[-1:]


def test_an_addition_is_not_summed_with_one_that_was_swapped_away():
    add, swap = ops.Add(kind="wardrobe"), ops.Replace(subject=Subject(kind="wardrobe"), kind="desk")
    assert len(SUBJECTS.standing("wardrobe", in_force_after(add, swap, add))) == 1


def test_a_count_passes_through_a_swap_and_can_be_changed_after_it():
    bed = Subject(kind="bed")
    three, one = (ops.Count(subject=bed, at_least=n, at_most=n) for n in (3, 1))
    swap = ops.Replace(subject=bed, kind="bunk bed")
    assert in_force_after(three, swap, one) == (ops.Replace(subject=bed, kind="bunk bed", count=1),)


def test_a_preference_for_a_finish_keeps_the_demand_for_its_family():
    wood, oak = (Looks(materials=(name,)) for name in ("wood", "oak"))
    turns = (
        ops.SetLooks(subject=Subject(kind="bed"), looks=wood),
        ops.SetLooks(subject=Subject(kind="bed"), looks=oak, soft=True),
    )
    assert in_force_after(*turns) == turns


def test_an_object_named_by_the_colour_that_an_edit_gave_it_is_still_that_object():
    blue, green = Looks(colors=("blue",)), Looks(colors=("green",))
    first = ops.SetLooks(subject=Subject(kind="bed"), looks=blue)
    second = ops.SetLooks(subject=Subject(kind="bed", looks=blue), looks=green)
    assert in_force_after(first, second) == (ops.SetLooks(subject=Subject(kind="bed"), looks=green),)


def test_a_limit_keeps_a_resize_that_can_hold_with_it_and_drops_one_that_cannot():
    bed, width = Subject(kind="bed"), ROOM.objects[0].size[0]
    wider = ops.Resize(subject=bed, to="wider")
    roomy, tight = (ops.Limit(subject=bed, dimension="width", at_most=width + spare) for spare in (0.6, -0.1))
    assert in_force_after(wider, roomy) == (wider, roomy)
    assert in_force_after(wider, tight) == (tight,)
