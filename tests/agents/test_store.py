import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver

from cr_refiner.agents import store
from cr_refiner.agents.conversation import ConversationError, Conversations, UnknownConversationError
from cr_refiner.home import home_folder
from tests.agents.scripts import BEDROOM, edits_of


@pytest.fixture
def conversations(demo_library):
    with Conversations(demo_library, k=2) as conversations:
        yield conversations


def stored_values(conversation_id):
    with closing(sqlite3.connect(home_folder() / "conversations.sqlite")) as connection:
        found = list(SqliteSaver(connection).list({"configurable": {"thread_id": conversation_id}}))
    return [each.checkpoint["channel_values"] for each in reversed(found)]


def test_another_worker_carries_on_with_undo_and_history(conversations, demo_library):
    conversation_id = conversations.start(BEDROOM, "add a desk").conversation_id
    with Conversations(demo_library) as other:
        assert edits_of(other[conversation_id].say("make it oak")) == ["add an oak desk"]
    assert edits_of(conversations[conversation_id].undo()) == ["add a desk"]
    assert [each.said for each in conversations[conversation_id].history(3)] == ["add a desk", "make it oak", "undo"]


def test_a_late_turn_stores_and_reads_no_more_than_an_early_one(conversations, monkeypatch):
    conversation, reads, read = conversations[conversations.start(BEDROOM).conversation_id], [], SqliteSaver.get_tuple
    monkeypatch.setattr(SqliteSaver, "get_tuple", lambda *given: reads.append(number) or read(*given))
    for number in range(1, 61):
        conversation.say("a blue bed" if number % 2 else "a green bed")
    values = stored_values(conversation.id)
    assert len(values[60]["record"]) <= len(values[2]["record"]) + 10
    assert reads.count(60) == reads.count(2)
    assert values[60]["format"] == 1 and json.loads(values[60]["record"])["said"] == "a green bed"


def test_twenty_conversations_at_once_keep_to_themselves(conversations):
    def converse(count):
        conversation = conversations[conversations.start(BEDROOM, f"exactly {count} plants").conversation_id]
        conversation.say("a leather bed")
        conversation.shortlist("demo/living-room-2", f"note {count}")
        turn = conversation.undo()
        return edits_of(turn), [each.note for each in turn.shortlist]

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(converse, range(2, 22))) == [
            ([f"have exactly {n} plants"], [f"note {n}"]) for n in range(2, 22)
        ]


@pytest.mark.parametrize("make_saver", [lambda: None, InMemorySaver])
def test_turns_sent_at_once_to_one_conversation_all_count(demo_library, make_saver):
    with Conversations(demo_library, checkpointer=make_saver(), k=1) as conversations:
        conversation = conversations[conversations.start(BEDROOM).conversation_id]
        with ThreadPoolExecutor(8) as pool:
            numbers = [turn.number for turn in pool.map(conversation.say, ["add a plant"] * 8)]
        assert (sorted(numbers), edits_of(conversation.current())) == (list(range(1, 9)), ["add 8 plants"])


def test_a_supplied_lock_is_held_around_a_turn(demo_library):
    seen = []

    @contextmanager
    def lock(conversation_id):
        seen.append(conversations[conversation_id].current().number)
        yield
        seen.append(conversations[conversation_id].current().number)

    conversations = Conversations(demo_library, checkpointer=InMemorySaver(), lock=lock)
    conversations.start(BEDROOM, "add a desk")
    assert seen == [0, 1]


@pytest.mark.parametrize("wrong", ["", "0" * 32, "../locks", "%", None])
def test_only_its_own_id_opens_a_conversation(conversations, wrong):
    conversations.start(BEDROOM)
    with pytest.raises(UnknownConversationError):
        conversations[wrong]


def test_a_deleted_conversation_is_gone(conversations):
    conversation = conversations[conversations.start(BEDROOM, "add a desk").conversation_id]
    conversation.delete()
    assert stored_values(conversation.id) == []
    with pytest.raises(UnknownConversationError):
        conversation.say("add a rug")


def test_a_newer_format_is_refused(conversations, monkeypatch):
    with monkeypatch.context() as later_release:
        later_release.setattr(store, "FORMAT", 2)
        conversation_id = conversations.start(BEDROOM).conversation_id
    with pytest.raises(ConversationError, match="upgrade"):
        conversations[conversation_id]


def test_a_damaged_file_is_reported(demo_library):
    (home_folder() / "conversations.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(ConversationError, match="CR_REFINER_HOME"):
        Conversations(demo_library)


def test_a_finished_turn_leaves_no_lock_file(conversations):
    conversations.start(BEDROOM, "add a desk")
    assert list((home_folder() / "locks").iterdir()) == []
