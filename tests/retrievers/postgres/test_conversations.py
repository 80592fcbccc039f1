import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx
import psycopg
import pytest

from cr_refiner.agents.conversation import Conversations, UnknownConversationError
from cr_refiner.errors import LibraryError
from cr_refiner.retrievers.postgres import ConversationSaver, PostgresLibrary
from tests.web.conftest import serving  # noqa: F401

MINE = "demo/bedroom-1"


@pytest.fixture
def worker():
    """Opens what one process of a server does."""
    with ExitStack() as opened:

        def open_one(url):
            library, saver = (opened.enter_context(each.open(url)) for each in (PostgresLibrary, ConversationSaver))
            return Conversations(library, checkpointer=saver, lock=saver.lock)

        yield open_one


def test_workers_may_all_be_the_first_and_leave_other_checkpoints_alone(url):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: ConversationSaver.open(url).close(), range(4)))
    with psycopg.connect(url) as connection:
        schemas = connection.execute("SELECT schemaname FROM pg_tables WHERE tablename = 'checkpoints'").fetchall()
    assert schemas == [("cr_refiner_conversations",)]


def test_turns_taken_at_once_by_two_workers_are_all_kept(worker, demo_url):
    workers = [worker(demo_url), worker(demo_url)]
    key, texts = workers[0].start(MINE).conversation_id, [f"a bed under {150 + n} cm wide" for n in range(8)]
    with ThreadPoolExecutor(8) as threads:
        turns = list(threads.map(lambda n: workers[n % 2][key].say(texts[n]), range(8)))
    assert sorted(turn.number for turn in turns) == list(range(1, 9))
    assert sorted(exchange.said for exchange in workers[1][key].history()[1:]) == texts


def test_a_conversation_keeps_any_note_and_can_be_deleted(worker, demo_url):
    conversations, note = worker(demo_url), "'; -- %s \\u0000 🛏"
    conversation = conversations[conversations.start(MINE, "a single bed instead").conversation_id]
    conversation.shortlist(1, note)
    assert conversation.current().shortlist[0].note == note
    conversation.delete()
    with pytest.raises(UnknownConversationError):
        conversation.current()


def test_a_turn_that_lost_its_lock_in_a_crash_cannot_overwrite_a_later_one(worker, own_server):
    slow, quick = worker(own_server.url), worker(own_server.url)
    key, respond = slow.start(MINE, "a single bed instead").conversation_id, slow.respond

    def respond_through_a_crash(*arguments):
        own_server.crash()
        own_server.start()
        quick[key].say("add a desk")
        return respond(*arguments)

    slow.respond = respond_through_a_crash
    with pytest.raises(LibraryError, match="try again: nothing stored is lost"):
        slow[key].say("lose the wardrobe")
    del slow.respond
    slow[key].say("lose the wardrobe")
    said = [exchange.said for exchange in quick[key].history()[1:]]
    assert said == ["a single bed instead", "add a desk", "lose the wardrobe"]


def test_served_workers_give_a_clear_error_while_the_database_is_away_and_then_go_on(serving, own_server):  # noqa: F811
    with (
        serving("--database", own_server.url, "--workers", 2) as address,
        # With no connection kept, each turn goes to whichever worker takes it.
        httpx.Client(
            base_url=f"{address}api/", headers={"connection": "close"}, timeout=120, trust_env=False
        ) as client,
    ):

        def say(text):
            return client.post(f"conversations/{key}/turns", json={"action": "say", "text": text})

        gallery = client.get("rooms", params={"type": "bedroom"}).json()
        assert (gallery["total"], len(gallery["rooms"])) == (600, 24)
        key = client.post("conversations", json={"room": MINE}).json()["conversation"]
        before = [say(f"a {color} bed").json() for color in ("blue", "green", "white")][-1]

        own_server.crash()
        try:
            refused = say("lose the wardrobe")
        finally:
            own_server.start()
        assert refused.status_code == 503
        assert "the server is running, then try again" in refused.json()["error"]
        assert own_server.password not in refused.text

        assert [client.get(f"conversations/{key}").json() for _ in range(4)] == [before] * 4
        after = say("lose the wardrobe").json()
        assert (after["turn"], len(after["edit"]["operations"])) == (4, 2)


def test_a_worker_that_starts_while_the_database_is_away_waits_for_it(own_server):
    command = [sys.executable, "-c", "from cr_refiner.apps.web.server import worker_app; worker_app()"]
    settings = {"CR_REFINER_WORKER_SETTINGS": json.dumps({"database": own_server.url})}
    own_server.crash()
    with subprocess.Popen(command, env=os.environ | settings, stderr=subprocess.PIPE, text=True) as starting:
        try:
            said = starting.stderr.readline()
        finally:
            own_server.start()
        try:
            assert starting.wait(120) == 0
        finally:
            starting.kill()
    assert "waiting to start" in said
    assert own_server.password not in said
