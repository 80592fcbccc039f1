"""Twenty conversations at once on loopback, for a set time, against a server that this starts and stops.

    python -m benchmarks.soak --seconds 600

It prints turns, errors, latency and the server's memory as it goes. It fails on any error or crossed state, and if
memory grows by more than a tenth over the second half.
"""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from threading import Event
from typing import Annotated

import numpy as np
import typer

from benchmarks import corpora
from benchmarks.harness import PAPER
from benchmarks.web import AT_ONCE, Designer, bedrooms, serving

_REPORTS = 10
_TURNS_EACH = 60
_MOST_GROWTH = 1.1


def resident_megabytes(pid: int) -> float:
    """Of a process and its children."""
    table = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,rss="], capture_output=True, text=True, check=True).stdout
    rows = (map(int, line.split()) for line in table.splitlines())
    return sum(kilobytes for own, parent, kilobytes in rows if pid in (own, parent)) / 1024


def keep_talking(port: int, rooms: list[str], first: int, stop: Event, taken: list[float], errors: list[str]) -> None:
    for number in count(first, AT_ONCE):
        try:
            with closing(Designer(port, rooms[number % len(rooms)], number)) as designer:
                for _ in range(_TURNS_EACH):
                    if stop.is_set():
                        return
                    taken.append(designer.take_turn())
        except Exception as error:
            errors.append(repr(error))
            if stop.wait(0.5):
                return


def soak(
    seconds: Annotated[int, typer.Option(min=1, max=86_400)] = 600,
    size: Annotated[int, typer.Option(min=600, help="Rooms in the library.")] = PAPER,
    workers: Annotated[int, typer.Option(min=1, max=os.cpu_count())] = 1,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="Serve this; it must hold the same rooms.")
    ] = None,
) -> None:
    library = corpora.library(size)
    rooms, source = bedrooms(library, 500), ("--database", database) if database else ("--index", str(library.path))
    stop, taken, errors, memory = Event(), [], [], []
    with serving(*source, "--workers", str(workers)) as (port, pid), ThreadPoolExecutor(AT_ONCE) as pool:
        try:
            for first in range(AT_ONCE):
                pool.submit(keep_talking, port, rooms, first, stop, taken, errors)
            print("seconds    turns  errors  median ms  p99 ms  server MB")
            for report in range(1, _REPORTS + 1):
                before = len(taken)
                time.sleep(seconds / _REPORTS)
                memory.append(resident_megabytes(pid))
                median, slow = 1000 * np.percentile(taken[before:] or [np.nan], [50, 99])
                figures = f"{len(taken):8,} {len(errors):7} {median:10.0f} {slow:7.0f} {memory[-1]:10.0f}"
                print(f"{report * seconds / _REPORTS:7.0f} {figures}", flush=True)
        finally:
            stop.set()
    growth = memory[-1] / memory[_REPORTS // 2 - 1]
    print(f"{len(taken):,} turns, {len(errors)} errors; memory changed by {growth - 1:+.1%} over the second half")
    print(*list(dict.fromkeys(errors))[:5], sep="\n", end="\n" * bool(errors))
    raise typer.Exit(int(bool(errors) or not taken or growth > _MOST_GROWTH))


if __name__ == "__main__":
    typer.run(soak)
