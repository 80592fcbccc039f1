"""A keyless conversation over HTTP on loopback, against the real `serve` command. Every turn draws seven plans."""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread

import numpy as np

from benchmarks import corpora
from benchmarks.harness import MILLION, PAPER, SMALL, Row, scan_seconds
from cr_refiner.library.library import RoomLibrary

SIZES = (SMALL, PAPER, MILLION)
AT_ONCE = 20
_COLORS = ("blue", "green", "grey", "white", "black", "brown", "beige", "pink", "red", "yellow")


class WrongAnswerError(Exception):
    """The server refused a turn, or answered with a state that is not this conversation's."""


class Designer:
    """One conversation, which knows what the server must answer at each turn."""

    def __init__(self, port: int, room: str, number: int) -> None:
        self._connection = HTTPConnection("127.0.0.1", port, timeout=120)
        self._room, self._color, self._turn = room, _COLORS[number % len(_COLORS)], 0
        self._key = self._post("/api/conversations", {"room": room})[0]["conversation"]

    def take_turn(self) -> float:
        """The next of six turns that go round; gives its seconds, from request to last byte."""
        action, expected = (
            ({"action": "say", "text": f"make the bed {self._color}"}, ["set"]),
            ({"action": "say", "text": "lose the wardrobe"}, ["set", "remove"]),
            ({"action": "say", "text": "add a desk"}, ["set", "remove", "add"]),
            ({"action": "undo"}, ["set", "remove"]),
            ({"action": "say", "text": "make the nightstands marble"}, ["set", "remove", "set"]),
            ({"action": "start_over"}, []),
        )[self._turn % 6]
        self._turn += 1
        turn, taken = self._post(f"/api/conversations/{self._key}/turns", action)
        operations = turn["edit"]["operations"]
        state = turn["conversation"], turn["room"], turn["turn"], [each["op"] for each in operations]
        if state != (self._key, self._room, self._turn, expected) or not turn["view"]["results"]:
            raise WrongAnswerError(f"turn {self._turn} of {self._room} came back as {state}")
        if operations and operations[0]["looks"]["colors"] != [self._color]:
            raise WrongAnswerError(f"{self._room} asked for {self._color} and got {operations[0]}")
        return taken

    def close(self) -> None:
        self._connection.close()

    def _post(self, path: str, body: dict) -> tuple[dict, float]:
        start = time.perf_counter()
        self._connection.request("POST", path, json.dumps(body).encode(), {"content-type": "application/json"})
        response = self._connection.getresponse()
        content, taken = response.read(), time.perf_counter() - start
        if response.status >= 300:
            raise WrongAnswerError(f"{response.status}: {content[:200]!r}")
        return json.loads(content), taken


@contextmanager
def serving(*options: str) -> Iterator[tuple[int, int]]:
    """Runs `cr-refiner serve` with no model and a scratch home; gives its port and process id."""
    command = [sys.executable, "-m", "cr_refiner", "serve", "--port", "0", *options]
    settings = {
        name: value for name, value in os.environ.items() if name not in ("CR_REFINER_MODEL", "CR_REFINER_TOKEN")
    }
    with (
        tempfile.TemporaryDirectory() as home,
        subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=settings | {"CR_REFINER_HOME": home}
        ) as server,
    ):
        try:
            if not (port := re.search(r"127\.0\.0\.1:(\d+)", line := server.stderr.readline())):
                raise RuntimeError(f"the server did not start: {line}{server.stderr.read()}")
            server.stderr.readline()
            Thread(target=sys.stderr.writelines, args=(server.stderr,), daemon=True).start()
            yield int(port[1]), server.pid
        finally:
            server.terminate()
            server.wait(60)


def bedrooms(library: RoomLibrary, count: int) -> list[str]:
    """Rooms with a bed, nightstands and a wardrobe, spread over the library."""
    rows = library.matching("a bedroom with a bed, two nightstands and a wardrobe")
    return [library.id_at(int(row)) for row in rows[:: max(1, len(rows) // count)][:count]]


def converse(port: int, room: str, number: int, turns: int) -> list[float]:
    with closing(Designer(port, room, number)) as designer:
        return [designer.take_turn() for _ in range(turns)]


def run(size: int) -> Iterable[Row]:
    library, scan = corpora.library(size), scan_seconds(size)
    rooms = bedrooms(library, AT_ONCE)
    with serving("--index", str(library.path)) as (port, _):
        alone = [taken for number, room in enumerate(rooms) for taken in converse(port, room, number, 6)]
        target = 15 if size >= PAPER else None
        yield Row(
            "A keyless turn over HTTP with seven plans, median", float(np.median(alone)), "FAISS scan", scan, target
        )
        yield _late_against_early(port, rooms[0])
        yield from _at_once(port, rooms, sum(alone) / len(alone))


def _late_against_early(port: int, room: str) -> Row:
    """Turns 2 and 200 say the same. Old and new conversations take turns, so that both meet the same machine."""
    early, late = [], []
    for _ in range(5):
        with closing(Designer(port, room, 0)) as old:
            for _ in range(199):
                old.take_turn()
            late.append(old.take_turn())
        early.append(converse(port, room, 0, 2)[1])
    return Row("Turn 200 of a conversation, median", float(np.median(late)), "turn 2", float(np.median(early)), 1.25)


def _at_once(port: int, rooms: list[str], alone: float) -> Iterator[Row]:
    start, turns = time.perf_counter(), 12
    with ThreadPoolExecutor(len(rooms)) as pool:
        talks = [pool.submit(converse, port, room, number, turns) for number, room in enumerate(rooms)]
    each = (time.perf_counter() - start) / (turns * len(rooms))
    failed = sum(talk.exception() is not None for talk in talks)
    yield Row("Conversations at once with an error or a crossed state", failed, "all", len(rooms), 0, "conversations")
    yield Row(f"Time per turn with {len(rooms)} conversations at once", each, "one at a time", alone)
