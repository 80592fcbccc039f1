"""How many of 20 turns a real model ends with the expected edits: `python -m tests.agents.real_turns MODEL BASE_URL`.

The model gets the second turn of each of the first 20 scripts; the built-in parser reads the turn before.
"""

import sys
from collections import Counter

from langgraph.checkpoint.memory import InMemorySaver

from cr_refiner.agents.conversation import Conversations
from cr_refiner.agents.designer_agent import FELL_BACK
from cr_refiner.chains.models import chat_model
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.generator import generate_rooms
from tests.agents.scripts import SCRIPTS, edits_of


def outcome(turn, expected):
    if turn.failed:
        return "rolled back"
    if FELL_BACK in turn.reply:
        return "left to the built-in parser"
    return "expected edits" if edits_of(turn) == sorted(expected) else "other edits"


def main(name, base_url):
    library, saver, counts = RoomLibrary.from_rooms(generate_rooms(600, seed=0)), InMemorySaver(), Counter()
    keyless = Conversations(library, checkpointer=saver)
    agent = Conversations(library, checkpointer=saver, llm=chat_model(name, base_url), parser="model")
    for room, ((first, *_), (said, *expected), *_) in list(SCRIPTS.values())[:20]:
        turn = agent[keyless.start(room, first).conversation_id].say(said)
        counts[outcome(turn, expected)] += 1
        print(f"{outcome(turn, expected)}: {said!r} -> {edits_of(turn)} {turn.reply[:200]!r}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
