"""Libraries of any size to time: generated rooms, or real ones tiled and perturbed. They are kept between runs."""

import os
import random
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.generator import generate_rooms
from cr_refiner.rooms.room import Room, RoomObject

FOLDER = Path(os.environ.get("CR_REFINER_BENCHMARK_FOLDER") or Path(tempfile.gettempdir(), "cr-refiner-benchmarks"))
DATA = Path(folder) if (folder := os.environ.get("CR_REFINER_TEST_DATA")) else None
SOURCES = ("real", "generated") if DATA else ("generated",)


@lru_cache
def real_rooms() -> list[Room]:
    return [Room.from_json(line) for line in (DATA / "rooms/3dfront-2937.jsonl").read_bytes().splitlines()]


def perturbed_rooms(size: int) -> Iterator[Room]:
    """The real rooms, then variants: objects moved and resized, three in ten exchanged, one in twenty dropped."""
    rng, rooms, stock = random.Random(0), real_rooms(), defaultdict(list)
    for room in rooms:
        for thing in room.objects:
            stock[thing.category].append(thing)

    def variant(thing: RoomObject) -> RoomObject:
        product = rng.choice(stock[thing.category]) if rng.random() < 0.3 else thing
        (x, _, z), scale = thing.position, rng.uniform(0.92, 1.08)
        position = (round(x + rng.uniform(-0.2, 0.2), 2), product.position[1], round(z + rng.uniform(-0.2, 0.2), 2))
        size = tuple(round(length * scale, 2) for length in product.size)
        return replace(product, position=position, size=size, yaw=thing.yaw)

    yield from rooms[:size]
    for n in range(len(rooms), size):
        room = rooms[n % len(rooms)]
        objects = tuple(variant(thing) for thing in room.objects if rng.random() > 0.05)
        yield replace(room, id=f"{room.id}~{n // len(rooms)}", objects=objects)


def rooms_file(size: int, source: str = SOURCES[0]) -> Path:
    """A native JSON Lines file of `size` rooms."""
    path = FOLDER / f"{source}-{size}.jsonl"
    if not path.exists():
        FOLDER.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=FOLDER, delete=False) as file:
            for room in perturbed_rooms(size) if source == "real" else generate_rooms(size, seed=1):
                file.write(room.to_json() + "\n")
        Path(file.name).replace(path)
    return path


def library(size: int, source: str = SOURCES[0]) -> RoomLibrary:
    path = FOLDER / f"{source}-{size}"
    if path.exists():
        return RoomLibrary.open(path)
    with rooms_file(size, source).open("rb") as lines:
        return RoomLibrary.build(map(Room.from_json, lines), path)
