"""The built-in parser: one sentence against one vector scan, and long text against short."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.corpora import DATA, real_rooms
from benchmarks.harness import PAPER, Row, median_seconds, scan_seconds, seconds
from cr_refiner.edits.operations import MAX_EDIT_LENGTH
from cr_refiner.edits.parser import parse_edit
from cr_refiner.rooms.generator import generate_rooms

SIZES = (PAPER,)
_ROUNDS = Path(__file__).parents[1] / "tests/data/rounds"


def run(size: int) -> Iterator[Row]:
    lines = [json.loads(line) for path in sorted(_ROUNDS.glob("*.jsonl")) for line in path.read_bytes().splitlines()]
    stand_in = next(generate_rooms(1))
    rooms = {room.id: room for room in real_rooms()} if DATA else {}
    parse_edit("a smaler bed, please", stand_in)  # Loads the word lists, which a command pays for once.
    taken = seconds(partial(parse_edit, line["text"], rooms.get(line["room"], stand_in)) for line in lines)
    scan = scan_seconds(size)
    yield Row("median parse of a sentence not seen before", float(np.median(taken)), "one scan", scan, at_most=0.3)
    yield Row("99th percentile of the same", float(np.percentile(taken, 99)), "one scan", scan)

    text = " ".join(line["text"] for line in lines)
    longest, quarter = (
        median_seconds(partial(parse_edit, text[:length], stand_in))
        for length in (MAX_EDIT_LENGTH, MAX_EDIT_LENGTH // 4)
    )
    yield Row(f"parse of {MAX_EDIT_LENGTH:,} characters", longest, "a quarter of them", quarter, at_most=6)
