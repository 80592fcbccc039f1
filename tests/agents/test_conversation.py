import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.checkpoint.memory import InMemorySaver
from msgspec.structs import replace

from cr_refiner.agents.conversation import Conversations
from cr_refiner.errors import CRRefinerError, InputError, UnknownRoomError
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room, RoomObject
from tests.agents.scripts import BEDROOM, LIVING_ROOM, SCRIPTS, edits_of


def ids(turn):
    return [match.room_id for match in turn.results]


def room(name, *things):
    return Room(name, "Bedroom", objects=tuple(RoomObject(kind, material=material) for kind, material in things))


@pytest.fixture(scope="module")
def small_library():
    return RoomLibrary.from_rooms([
        room("mine", ("bed", "fabric"), ("wardrobe", "metal")),
        room("pine", ("bed", "fabric"), ("wardrobe", "pine")),
        room("leather", ("bed", "leather"), ("wardrobe", "glass")),
    ])  # fmt: skip


def test_two_turns_find_what_one_search_for_both_finds(begin, demo_library):
    conversation = begin(LIVING_ROOM)
    conversation.say("a leather sofa")
    turn = conversation.say("add a rug")
    assert turn.answer.matches
    assert turn.answer.matches == demo_library.search("a leather sofa, and add a rug", LIVING_ROOM).matches


def test_more_gives_the_next_rooms_and_places_count_in_them(begin, demo_library):
    expected = [match.room_id for match in demo_library.search("add a desk", BEDROOM, 6).matches]
    conversation = begin(k=3)
    assert ids(conversation.say("add a desk")) == expected[:3]
    assert ids(conversation.say("show me more")) == expected[3:]
    assert conversation.say("use the second one").reference.id == expected[4]
    assert ids(conversation.undo()) == expected[3:]


def test_more_stops_at_the_end(begin, small_library):
    conversation = begin("mine", small_library, k=1)
    assert conversation.current().has_more
    last = conversation.more()
    assert not last.has_more
    assert ids(again := conversation.more()) == ids(last)
    assert "no more" in again.reply


def test_unusable_words_make_near_misses_for_that_turn_alone(begin):
    conversation = begin()
    turn = conversation.say("add a desk and put a giraffe on a skateboard")
    assert (turn.answer.matches, edits_of(turn)) == ((), ["add a desk"])
    assert "giraffe" in turn.reply and turn.answer.near_misses
    turn = conversation.say("add a rug")
    assert turn.answer.matches and not turn.answer.edit.unsupported


def test_a_request_that_the_reference_cannot_resolve_does_not_stay_in_force(begin):
    conversation = begin()
    conversation.say("a white wardrobe")
    turn = conversation.say("make the wardrobe match the piano")
    assert turn.answer.edit.unsupported and edits_of(turn) == ["make the wardrobe white"]
    assert not conversation.say("add a desk").answer.edit.unsupported


def test_a_blocker_is_relaxed_in_one_click(begin, small_library):
    conversation = begin("mine", small_library)
    turn = conversation.say("an oak wardrobe")
    chip = turn.chips[turn.answer.blockers[0].operation]
    assert (turn.answer.matches, chip.relaxation) == ((), "Accept any wood")
    assert [match.room_id for match in conversation.relax(chip.id).answer.matches] == ["pine"]


def test_relaxing_an_addition_keeps_the_object_and_only_prefers_its_looks(begin):
    conversation = begin()
    turn = conversation.relax(conversation.say("add a glass desk").chips[0].id)
    assert edits_of(turn) == ["add a desk", "if possible, make the desk glass"]


def test_using_a_near_miss_keeps_the_edit_that_it_misses(begin, small_library):
    conversation = begin("mine", small_library)
    conversation.say("a leather bed and a pine wardrobe")
    turn = conversation.use("pine")
    assert (turn.reference.id, edits_of(turn)) == ("pine", ["make the bed leather"])
    assert conversation.start_over().reference.id == "mine"


def test_why_not_names_the_missed_requirement_and_changes_nothing(begin, small_library):
    conversation = begin("mine", small_library)
    before = conversation.say("a leather bed")
    turn = conversation.say("why not pine?")
    assert "leather" in turn.reply and "fabric" in turn.reply
    assert (turn.explained.room_id, turn.answer) == ("pine", before.answer)
    assert edits_of(conversation.undo()) == []


def test_dropping_an_addition_drops_what_was_asked_of_it(begin):
    conversation = begin()
    desk = conversation.say("add a desk").chips[0]
    assert len(conversation.say("make it wider").chips) == 2
    assert conversation.drop(desk.id).chips == ()


def test_a_second_click_on_a_dropped_chip_drops_nothing_else(begin):
    conversation = begin()
    first = conversation.say("a leather bed and marble nightstands").chips[0]
    conversation.drop(first.id)
    with pytest.raises(InputError, match="no longer in force"):
        conversation.drop(first.id)
    assert edits_of(conversation.current()) == ["make the nightstand marble"]


def test_work_that_was_undone_and_left_behind_can_still_be_reached(begin):
    conversation = begin()
    left_behind = conversation.say("add a desk")
    conversation.undo()
    assert not conversation.say("a leather bed").can_redo
    assert edits_of(conversation.say(f"go back to turn {left_behind.number}")) == ["add a desk"]
    assert edits_of(conversation.undo()) == ["make the bed leather"]


def test_the_shortlist_outlasts_undo_and_starting_over(begin):
    conversation = begin()
    first, second = ids(conversation.say("add a desk"))[:2]
    conversation.say("shortlist the second one: calm, and good light")
    conversation.shortlist(1)
    conversation.shortlist(first, "her favourite")
    conversation.undo()
    saved = [(each.room.id, each.note, each.reading) for each in conversation.start_over().shortlist]
    assert saved == [(second, "calm, and good light", ("add a desk",)), (first, "her favourite", ("add a desk",))]
    assert [each.room.id for each in conversation.say("take the first off the shortlist").shortlist] == [first]


def test_a_conversation_outlives_its_rooms_leaving_the_library(small_library):
    saver = InMemorySaver()
    before = Conversations(small_library, checkpointer=saver)
    conversation = before[before.start("mine").conversation_id]
    conversation.shortlist("pine")
    turn = Conversations(small_library.remove(["mine", "pine"]), checkpointer=saver)[conversation.id].say(
        "a leather bed"
    )
    assert (turn.reference.id, ids(turn), turn.shortlist) == ("mine", ["leather"], ())
    assert "no longer holds 1" in turn.answer.notes[-1]


def test_an_uploaded_room_comes_back_with_its_own_keys(begin, demo_library):
    upload = replace(demo_library[BEDROOM], id="upload\x00é", extra={"client": "Flat 7"})
    conversation = begin(upload)
    conversation.say("add a desk")
    assert conversation.current().reference == upload


@pytest.mark.parametrize("said", ["", " ", "x" * 2001])
def test_bad_input_is_refused_and_stores_nothing(begin, said):
    conversation = begin()
    with pytest.raises(InputError):
        conversation.say(said)
    assert conversation.current().number == 0


@pytest.mark.parametrize("said", ["use result 9", "undo, then drop edit 4", "go back to turn 7", "relax 0"])
def test_a_command_that_cannot_be_done_is_answered_and_changes_nothing(begin, said):
    conversation = begin()
    before, turn = conversation.say("add a desk"), conversation.say(said)
    assert turn.failed and "there is no" in turn.reply and turn.answer == before.answer


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("a bigger wardrobe|a bit more", ["make the wardrobe much larger"]),
        ("a bigger wardrobe|even more|too big", ["make the wardrobe larger"]),
        ("a black wardrobe|and the nightstands", ["make the nightstand black", "make the wardrobe black"]),
        ("swap the king for a single bed|make it smaller|actually keep the king", []),
        ("add a desk|add a rug|drop that", ["add a desk"]),
        ("add a desk|add a rug|undo the last two", []),
        ("a blue bed|green instead|I meant the wardrobe", ["make the bed blue", "make the wardrobe green"]),
        ("add a desk|start over with a leather bed", ["make the bed leather"]),
        ("add a desk|let's start again from the original room", []),
        ("add a desk|the second one looks great, use it", []),
        ("marble nightstands|drop the marble nightstands", []),
        ("remove the nightstands|marble nightstands", ["make the nightstand marble"]),
        ("add a desk|I don't like the second one|not the first one|remove the first one", ["add a desk"]),
        ("add a desk|don't undo that|yes", ["add a desk"]),
        ("a blue bed then use the first one", []),
        ("add a desk|make the bed white and undo", ["add a desk"]),
        ("add a desk|2", []),
        ("a blue bed|no, the wardrobe", ["make the wardrobe blue"]),
        ("add a plant|add another|add another|remove one", ["add 2 plants"]),
        ("exactly 3 plants|only two of them", ["have exactly 2 plants"]),
        ("a wider oak wardrobe|back to the original size", ["make the wardrobe oak"]),
        ("a blue bed|the wardrobe too|make them red", ["make the bed red", "make the wardrobe red"]),
        ("add a desk|thanks!", ["add a desk"]),
        ("remove the nightstands|add a nightstand", ["have exactly 1 nightstand"]),
        ("remove the wardrobe|I want the wardrobe back but in oak", ["make the wardrobe oak"]),
        ("marble nightstands|forget the marble and add a rug", ["add a rug"]),
        ("marble nightstands|drop the wardrobe", ["make the nightstand marble", "remove the wardrobe"]),
    ],
)
def test_second_thoughts_are_read_against_the_edits_in_force(begin, said, expected):
    turn = list(map(begin().say, said.split("|")))[-1]
    assert (edits_of(turn), turn.answer.edit.unsupported) == (expected, ())


def test_a_remark_about_a_result_is_never_read_as_an_edit(begin):
    conversation = begin()
    conversation.say("add a desk")
    turn = conversation.say("a blue bed, and get rid of the second option")
    assert edits_of(turn) == ["add a desk", "make the bed blue"]
    assert turn.answer.edit.unsupported == ("get rid of the second option",)


def test_the_reply_words_an_edit_as_its_chip_does(begin):
    turn = begin().say("marble nightstands")
    assert f"Now: {turn.chips[0].text}." in turn.reply and "nightstands" in turn.reply


def test_no_takes_back_a_guess_that_was_asked_about(begin):
    conversation = begin()
    assert conversation.say("the wardrobe is walnut").answer.edit.questions
    assert conversation.say("no").chips == ()


def test_a_match_follows_its_source(begin):
    conversation = begin()
    conversation.say("nightstands to match the wardrobe")
    checks = conversation.say("make the wardrobe black").results[0].checks
    assert any("nightstand" in check.requirement and "black" in check.requirement for check in checks)


def test_several_results_are_shortlisted_at_once(begin):
    turn = begin().say("save the first and the third")
    assert [each.room.id for each in turn.shortlist] == ids(turn)[0:3:2]


def test_a_near_miss_that_has_the_added_object_is_asked_only_for_its_looks(begin, small_library):
    conversation = begin(None, small_library)
    conversation.say("a bedroom with a marble wardrobe")
    assert edits_of(conversation.use("pine")) == ["make the wardrobe marble"]


def test_a_room_is_never_read_from_a_path(begin, demo_library, tmp_path):
    (path := tmp_path / "room.json").write_text(demo_library[BEDROOM].to_json())
    for attempt in (begin, begin().use, begin().why_not, begin().shortlist):
        with pytest.raises(UnknownRoomError):
            attempt(str(path))


SENTENCES = sorted({said for _, turns in SCRIPTS.values() for said, *_ in turns})
EDITS = [said for said in SENTENCES if not any(word in said for word in ("undo", "redo", "scratch"))]


@settings(max_examples=40)
@given(st.sampled_from([BEDROOM, LIVING_ROOM, None]), st.lists(st.sampled_from(EDITS), min_size=2, max_size=8))
def test_undo_walks_back_through_every_state_and_redo_forward_again(demo_library, start, sentences):
    conversations = Conversations(demo_library, checkpointer=InMemorySaver(), k=3)
    turn = conversations.start(start)
    conversation, states = conversations[turn.conversation_id], [(turn.reference, turn.chips)]
    for said in sentences:
        try:
            turn = conversation.say(said)
        except InputError:
            continue
        if (turn.reference, turn.chips) != states[-1]:
            states.append((turn.reference, turn.chips))
    for move, expected in ((conversation.undo, states[-2::-1]), (conversation.redo, states[1:])):
        assert [(turn.reference, turn.chips) for turn in (move() for _ in expected)] == expected
    assert not conversation.current().can_redo


WORDS = sorted(
    {word for said in SENTENCES for word in said.split()} | {"shortlist", "#0", "ſecond", "٣", "999999", ":"}
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(WORDS), max_size=6).map(" ".join) | st.text(st.characters(), max_size=30))
def test_any_text_gets_a_reply_or_a_clear_error(demo_library, said):
    conversations = Conversations(demo_library, checkpointer=InMemorySaver(), k=1)
    conversation = conversations[conversations.start(BEDROOM, "add an oak desk").conversation_id]
    try:
        assert conversation.say(said).reply
    except CRRefinerError:
        assert conversation.current().number == 1
