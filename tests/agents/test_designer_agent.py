import itertools

import pytest
from msgspec.structs import replace

from cr_refiner.agents.designer_agent import MOST_MODEL_CALLS
from tests.agents.scripts import BEDROOM, edits_of
from tests.real_model import real_model  # noqa: F401
from tests.scripted_server import Call, Fail, Say, ScriptedServer

HARD = "somewhere to answer my correspondence"


def edit(request):
    return Call("edit_room", {"request": request})


@pytest.fixture
def server():
    with ScriptedServer() as server:
        yield server


@pytest.fixture
def conversation(begin, server):
    """It has one edit in force, which the built-in parser read."""
    conversation = begin(llm=server.model())
    conversation.say("a leather bed")
    return conversation


def assert_rolled_back(conversation, turn):
    assert turn.failed and "rolled back" in turn.reply
    assert edits_of(turn) == edits_of(conversation.current()) == ["make the bed leather"]
    assert edits_of(conversation.undo()) == []


def test_the_model_is_not_asked_what_the_parser_can_read(conversation, server):
    conversation.say("more")
    conversation.say("undo")
    assert server.requests == []


def test_the_model_can_be_given_every_turn(begin, server):
    server.add(edit("add a rug"), "Done.")
    assert edits_of(begin(llm=server.model(), parser="model").say("add a desk")) == ["add a rug"]


def test_the_reply_streams_and_the_rooms_come_from_the_search(conversation, server, demo_library):
    server.add(edit("add a desk"), "I suggest the room castle/1.")
    turn = conversation.say(HARD, (pieces := []).append)
    assert len(pieces) > 3 and "".join(pieces) == turn.reply
    assert turn.answer.matches == demo_library.search("a leather bed, and add a desk", BEDROOM).matches != ()


def test_parallel_calls_apply_in_order_and_undo_as_one_step(conversation, server):
    server.add(
        [edit("add a desk"), edit("make it oak"), edit("make it walnut"), edit("add a rug")], edit("add a plant"), "Ok."
    )
    assert edits_of(conversation.say(HARD)) == ["add a plant", "add a rug", "add a walnut desk", "make the bed leather"]
    assert [message["role"] for message in server.requests[1].messages[-4:]] == ["tool"] * 4
    assert edits_of(conversation.undo()) == ["make the bed leather"]


def test_parallel_drops_count_in_the_list_that_the_model_saw(conversation, server):
    conversation.say("add a desk and add a rug")
    server.add([Call("drop_edit", {"number": 1}), Call("drop_edit", {"number": 2})], "Ok.")
    assert edits_of(conversation.say(HARD)) == ["add a rug"]


BAD_CALLS = [
    Call("edit_room", "{request: add a rug"),
    Call("edit_room", '{"request": "remove the bed'),
    Call("edit_room", {"text": "add a rug"}),
    Call("edit_room", {"request": ""}),
    Call("use_result", {"result": 99}),
    Call("paint_walls", {}),
]


@pytest.mark.parametrize("bad", BAD_CALLS)
def test_a_bad_call_is_explained_so_that_the_model_can_mend_it(conversation, server, bad):
    server.add(bad, edit("add a desk"), "Ok.")
    assert edits_of(conversation.say(HARD)) == ["add a desk", "make the bed leather"]
    assert server.requests[1].messages[-1]["role"] == "tool"


def test_a_bad_call_left_unmended_rolls_back_the_good_one_beside_it(conversation, server):
    server.add([edit("add a desk"), BAD_CALLS[0]], "All done!")
    turn = conversation.say(HARD)
    assert "All done" not in turn.reply
    assert_rolled_back(conversation, turn)


def test_a_repeated_call_changes_nothing_and_ends_the_loop(conversation, server):
    server.default = edit("a smaller wardrobe")
    assert edits_of(conversation.say(HARD)) == ["make the bed leather", "make the wardrobe smaller"]
    assert len(server.requests) == 2


def test_the_same_edit_in_other_words_changes_nothing(conversation, server):
    server.add(edit("add a desk"), edit("put in a desk"), "Ok.")
    assert edits_of(conversation.say(HARD)) == ["add a desk", "make the bed leather"]


@pytest.mark.parametrize("name", ["undo", "start_over"])
def test_the_model_cannot_take_back_its_own_edit(conversation, server, name):
    server.add(edit("add a desk"), Call(name))
    assert edits_of(conversation.say(HARD)) == ["add a desk", "make the bed leather"]


def test_the_model_cannot_page_past_results_that_nobody_has_seen(conversation, server):
    server.add(edit("make the bed fabric"), Call("show_more"))
    turn = conversation.say(HARD)
    assert (turn.skipped, len(server.requests)) == (0, 2)


def test_the_model_can_put_an_object_back(conversation, server):
    conversation.say("remove the wardrobe")
    server.add(edit("put the wardrobe back"), "Ok.")
    assert edits_of(conversation.say(HARD)) == ["make the bed leather"]


def test_a_model_that_never_stops_is_cut_off_and_rolled_back(conversation, server):
    counts = itertools.count(2)
    server.default = lambda _: edit(f"add {next(counts)} plants")
    assert_rolled_back(conversation, conversation.say(HARD))
    assert len(server.requests) == MOST_MODEL_CALLS


@pytest.mark.parametrize("ending", [Fail(400), Fail(500), Say("I have", finish="length"), Say("on and " * 1500)])
def test_a_failure_after_an_edit_rolls_it_back(conversation, server, ending):
    server.add([edit("add a desk"), Call("shortlist_result", {"result": 1})])
    server.default = ending
    turn = conversation.say(HARD)
    assert turn.shortlist == ()
    assert_rolled_back(conversation, turn)


def test_a_time_out_rolls_the_turn_back(begin, server, monkeypatch):
    monkeypatch.setenv("CR_REFINER_TIMEOUT", "1")
    monkeypatch.setattr("cr_refiner.chains.models.RETRIES", 0)
    conversation = begin(llm=server.model())
    conversation.say("a leather bed")
    server.add(edit("add a desk"), Say("Too late.", delay=30))
    assert_rolled_back(conversation, conversation.say(HARD))


def test_words_that_the_model_merely_leaves_out_are_still_reported(conversation, server):
    server.add(edit("add a desk"), "Done.")
    turn = conversation.say("add a desk and put a giraffe on a skateboard")
    assert "giraffe" in turn.answer.edit.unsupported[0] and not turn.answer.matches


@pytest.mark.parametrize("beside_the_point", [[], [Call("show_more")], [Call("undo")], [edit("a giraffe")]])
def test_a_model_that_makes_no_edit_loses_nothing_that_the_parser_read(conversation, server, beside_the_point):
    server.add(*beside_the_point, "What a lovely idea.")
    assert "add a desk" in edits_of(conversation.say("add a desk and put a giraffe on a skateboard"))


def test_a_call_that_changes_nothing_does_not_pass_for_an_answer(conversation, server):
    server.add(edit("a leather bed"), "Done.")
    assert "giraffe" in conversation.say("put a giraffe on a skateboard").answer.edit.unsupported[0]


def test_a_restated_request_is_no_longer_reported_as_unused(conversation, server):
    server.add(edit(HARD), edit("add a desk"), "Ok.")
    assert conversation.say(HARD).answer.edit.unsupported == ()
    assert "Could not use" in server.requests[1].last


def test_ids_and_unknown_keys_never_reach_the_model(begin, server, demo_library):
    room = demo_library[BEDROOM]
    things = tuple(replace(thing, extra={"price": "secret"}) for thing in room.objects)
    conversation = begin(replace(room, id="secret", objects=things, extra={"client": "secret"}), llm=server.model())
    server.add([edit("add a desk"), Call("explain_result", {"result": 2}), Call("use_result", {"result": 2})], "Ok.")
    assert not conversation.say(HARD).failed
    assert not any(word in server.requests[-1].text for word in ("secret", "demo/", conversation.id))


def test_a_real_server_accepts_the_tools_and_leaves_a_sound_state(begin, real_model):  # noqa: F811
    conversation = begin(llm=real_model.model_copy(update={"max_tokens": 40}), parser="model")
    turn = conversation.say("add a desk")
    assert "HTTP" not in turn.reply
    assert conversation.current().chips == turn.chips
    assert conversation.undo().chips == ()
