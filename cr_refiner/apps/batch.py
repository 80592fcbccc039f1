"""A file of queries, answered in order on every core."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from cr_refiner.errors import CRRefinerError, InputError, LibraryError
from cr_refiner.library.answer import Answer
from cr_refiner.rooms.room import Room

_T = TypeVar("_T")
Search = Callable[[str, str | Room | None], Answer]
Outcome = tuple[Any, Answer | str]
"""A query's id, and its answer or what was wrong with it."""

_CHUNK = 32
_SHAPE = '{"id": ..., "room": ..., "edit": ...}'
_forked_work: Callable[[int], Any]


def read_queries(path: Path) -> list[tuple[int, bytes]]:
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    lines = data.removeprefix(b"\xef\xbb\xbf").splitlines()
    if not (queries := [(number, line) for number, line in enumerate(lines, 1) if line.strip()]):
        raise InputError(f"{path}: it holds no queries; each line is {_SHAPE}")
    return queries


def answer_line(search: Search, path: Path, number: int, line: bytes) -> Outcome:
    """A query with no id is known by its line number."""
    query_id: Any = number
    try:
        try:
            query = msgspec.json.decode(line, type=dict[str, Any])
        except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
            raise InputError(f"{error}; each line is {_SHAPE}") from None
        query = {key.strip().lower(): value for key, value in query.items()}
        query_id, room = query.get("id", number), query.get("room")
        if "edit" not in query:
            raise InputError(f'there is no "edit"; each line is {_SHAPE}')
        room = str(room) if type(room) is int else room
        return query_id, search(query["edit"], room if room is None or isinstance(room, str) else Room.from_dict(room))
    except LibraryError:
        raise
    except CRRefinerError as error:
        return query_id, f"{path}, line {number}: {error}"


def in_parallel(work: Callable[[int], _T], count: int, *, may_fork: bool) -> Iterator[_T]:
    """`work(0)`, `work(1)` and so on, in order.

    Much of a small search is Python, which threads cannot share out, so processes are forked where that is safe.
    The first few run here, so that the children inherit compiled kernels and a warm parser.
    """
    global _forked_work
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    alone = 1 if not may_fork else count if count < 4 * _CHUNK or cores == 1 else _CHUNK
    yield from map(work, range(min(alone, count)))
    if alone >= count:
        return
    if may_fork and sys.platform == "linux":
        _forked_work = work
        sys.stdout.flush()
        pool: Any = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"))
        results = pool.map(_run_forked, range(alone, count), chunksize=_CHUNK)
    else:
        pool = ThreadPoolExecutor(max(cores, 4))
        results = pool.map(work, range(alone, count))
    try:
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _run_forked(n: int) -> Any:
    return _forked_work(n)
