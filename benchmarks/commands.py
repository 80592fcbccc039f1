"""Whole commands, start-up included: time and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora, edits
from benchmarks.harness import MILLION, PAPER, SMALL, Row, median_seconds, scan_seconds

SIZES = (SMALL, PAPER, MILLION)
_PROGRAM = Path(sys.executable).with_name("cr-refiner")
_BATCH = 4_000
# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_MEASURE = "import resource, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL, stderr=s.DEVNULL)"
_MEASURE += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"


def run(size: int) -> Iterator[Row]:
    library = corpora.library(size)
    cases = edits.cases(library, edits.EVERYDAY, _BATCH if size < MILLION else _BATCH // 10)
    search = (_PROGRAM, "search", "--index", library.path, "-k", 10)
    one = (*search, "--room", cases[0][1], cases[0][0])
    name, baseline = "import langchain_openai", _seconds(sys.executable, "-c", "import langchain_openai")
    yield Row("`search` command", _seconds(*one), name, baseline, 1.5 if size == PAPER else None)
    with tempfile.TemporaryDirectory() as folder:
        if size == PAPER:
            yield Row("`--help`", _seconds(_PROGRAM, "--help"), name, baseline, 0.25)
            first, _ = _measured(*one, NUMBA_CACHE_DIR=folder)
            yield Row("first `search` after install, compiling", first, name, baseline)

        queries = Path(folder, "queries.jsonl")
        queries.write_text("".join(json.dumps({"room": room, "edit": text}) + "\n" for text, room in cases))
        batch = (*search, "--queries", queries, "--json")
        every, memory = _measured(*batch)
        yield Row("`search --queries`, a query, start-up shared", every / len(cases), "scan", scan_seconds(size))
        if hasattr(os, "sched_setaffinity"):
            alone, _ = _measured("taskset", "-c", min(os.sched_getaffinity(0)), *batch)
            yield Row(f"`search --queries` on {len(os.sched_getaffinity(0))} cores", every, "on one core", alone)
        if size == MILLION:
            yield Row("peak memory, searching", memory, "limit", 1_000, 1, "MB")
            _, memory = _measured(_PROGRAM, "index", corpora.rooms_file(size), "--out", Path(folder, "index"))
            yield Row("peak memory, `index`", memory, "limit", 2_000, 1, "MB")


def _seconds(*command: object) -> float:
    return median_seconds(lambda: subprocess.run(list(map(str, command)), check=True, capture_output=True), 5)


def _measured(*command: object, **settings: str) -> tuple[float, float]:
    """Seconds, and megabytes resident at the peak, mapped files included."""
    start = time.perf_counter()
    peak = subprocess.check_output([sys.executable, "-c", _MEASURE, *map(str, command)], env=os.environ | settings)
    return time.perf_counter() - start, int(peak) / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
