"""A tool call, an MCP call and a keyless turn, each beside one flat scan; and a late turn beside an early one."""

import asyncio
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
from mcp import Client, StdioServerParameters

from benchmarks import corpora
from benchmarks.harness import MILLION, PAPER, SMALL, Row, scan_seconds, seconds
from cr_refiner.agents.conversation import Conversation, Conversations
from cr_refiner.library.library import RoomLibrary
from cr_refiner.tools.toolkit import RoomToolkit

SIZES = (SMALL, PAPER, MILLION)
EDITS = ("a leather bed", "add a desk", "marble nightstands", "a smaller wardrobe", "swap the bed for a single bed")
TURNS = ("a leather bed", "make it brown", "add a desk", "a smaller wardrobe", "undo", "more", "start over")
_ROOMS = 20


def run(size: int) -> Iterator[Row]:
    library, scan = corpora.library(size), scan_seconds(size)
    rooms = [library.id_at(int(row)) for row in library.rows_of_type("bedroom")[:_ROOMS]]
    calls = [{"room_id": room, "edit": edit} for room in rooms for edit in EDITS]
    at_most = 15 if size >= PAPER else None
    yield Row("LangChain tool call, median", _tool_call(library, calls), "scan", scan)
    yield Row("MCP call over stdio, median", asyncio.run(_mcp_call(library, calls)), "scan", scan)
    with (
        tempfile.TemporaryDirectory() as home,
        patch.dict(os.environ, CR_REFINER_HOME=home),
        Conversations(library) as conversations,
    ):
        started = [conversations[conversations.start(room).conversation_id] for room in rooms]
        taken = seconds(partial(each.say, text) for each in started for text in TURNS)
        yield Row("keyless turn, stored in SQLite, median", float(np.median(taken)), "scan", scan, at_most)
        if size == PAPER:
            yield _late_against_early(conversations, rooms[:9])


def _tool_call(library: RoomLibrary, calls: list[dict[str, str]]) -> float:
    tool = next(each for each in RoomToolkit(library=library).get_tools() if each.name == "search_by_edit")
    tool.invoke(calls[0])
    return float(np.median(seconds(partial(tool.invoke, call) for call in calls)))


async def _mcp_call(library: RoomLibrary, calls: list[dict[str, str]]) -> float:
    command, taken = str(Path(sys.executable).with_name("cr-refiner")), []
    server = StdioServerParameters(command=command, args=["mcp", "--index", str(library.path)], env=dict(os.environ))
    async with Client(server) as client:
        for call in calls:
            start = time.perf_counter()
            result = await client.call_tool("search_by_edit", call)
            taken.append(time.perf_counter() - start)
            assert not result.is_error, result.content
    return float(np.median(taken))


def _late_against_early(conversations: Conversations, rooms: list[str]) -> Row:
    """The same words to the same edits in force, in pairs that alternate so that drift touches both alike."""

    def before_turn(room: str, number: int) -> Conversation:
        conversation = conversations[conversations.start(room).conversation_id]
        if number > 2:
            for text in (*islice(cycle(TURNS), number - 3), "start over"):
                conversation.say(text)
        assert conversation.say(TURNS[0]).number == number - 1
        return conversation

    ready = [before_turn(room, number) for room in rooms for number in (2, 200)]
    taken = seconds(partial(conversation.say, text) for text in TURNS[1:] for conversation in ready)
    late, early = float(np.median(taken[1::2])), float(np.median(taken[::2]))
    return Row("turns 200 to 205, median", late, "turns 2 to 7", early, 1.25)
