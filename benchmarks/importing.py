"""Reading and indexing files, beside the standard library's JSON parser on the same bytes."""

import json
import tempfile
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.corpora import DATA, rooms_file
from benchmarks.harness import MILLION, PAPER, SMALL, Row, median_seconds, seconds
from cr_refiner.formats.reading import read_rooms
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.traits import trait_reader

SIZES = (SMALL, PAPER, MILLION)
ROOMS_PER_HOUSE_FILE = 40
"""So 3,000 rooms stand for 75 house files, which one process reads, and 23,381 for 584, which several do."""


def run(size: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from _native(size, Path(scratch))
        if DATA and size < MILLION:
            yield from _front3d(size // ROOMS_PER_HOUSE_FILE, Path(scratch))


def _native(size: int, scratch: Path) -> Iterator[Row]:
    path, tenth = rooms_file(size), scratch / "tenth.jsonl"
    with path.open("rb") as lines:
        tenth.write_bytes(b"".join(islice(lines, size // 10)))

    def parse() -> None:
        with path.open("rb") as lines:
            deque(map(json.loads, lines), maxlen=0)

    def index(source: Path) -> float:
        def build() -> None:
            trait_reader.cache_clear()  # A user's import has read no description before.
            RoomLibrary.build(read_rooms([source]), scratch / "index")

        return timed(build)

    def timed(call: Callable[[], None]) -> float:
        return median_seconds(call, repeats=3) if size < MILLION else float(seconds([call])[0])

    parsing, indexing = timed(parse), index(path)
    yield Row("index native rooms", indexing, "json.loads of their lines", parsing, at_most=2)
    yield Row("index native rooms", indexing, "index a tenth of them", index(tenth), at_most=11)
    if size < MILLION:
        yield Row("read native rooms", _reading(path), "json.loads of their lines", parsing)
        yield Row("memory to read them", _peak_megabytes(path), "the file", path.stat().st_size / 2**20, unit="MB")


def _front3d(count: int, scratch: Path) -> Iterator[Row]:
    houses = _copies_of_houses(count, scratch / "houses")
    tenth = houses[: count // 10]

    def parse() -> None:
        for house in houses:
            with house.open("rb") as file:
                json.load(file)

    reading = _reading(*houses)
    yield Row(
        f"read {count} 3D-FRONT houses", reading, "json.load of them", median_seconds(parse, repeats=1), at_most=1
    )
    yield Row(f"read {count} 3D-FRONT houses", reading, "read a tenth of them", _reading(*tenth), at_most=11)


def _copies_of_houses(count: int, folder: Path) -> list[Path]:
    """The real houses over and over, each copy with a uid of its own."""
    folder.mkdir()
    (folder / "model_info.json").symlink_to((DATA / "3dfront/model_info.json").resolve())
    real = [(path.stem.encode(), path.read_bytes()) for path in sorted(DATA.glob("3dfront/houses/*.json"))]
    paths = [folder / f"{number}.json" for number in range(count)]
    for number, (path, (uid, text)) in enumerate(zip(paths, cycle(real))):
        path.write_bytes(text.replace(uid, b"%08x" % number + uid[8:]))
    return paths


def _reading(*paths: Path) -> float:
    def read() -> None:
        reading = read_rooms(paths)
        deque(reading, maxlen=0)
        assert reading.account.rooms and not reading.account.failed, reading.account.failures

    return median_seconds(read, repeats=3 if len(paths) < 100 else 1)


def _peak_megabytes(path: Path) -> float:
    tracemalloc.start()
    deque(read_rooms([path]), maxlen=0)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20
