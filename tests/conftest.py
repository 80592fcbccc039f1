"""Fixtures that every test folder shares."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cr_refiner.rooms.room import Room

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def test_data():
    """The folder of real rooms and files, which may not be redistributed."""
    if not (folder := os.environ.get("CR_REFINER_TEST_DATA")):
        pytest.skip("set CR_REFINER_TEST_DATA to the folder of real rooms and sample files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real_rooms(test_data):
    lines = (test_data / "rooms/3dfront-2937.jsonl").read_bytes().splitlines()
    return {room.id: room for room in map(Room.from_json, lines)}


@pytest.fixture(scope="session")
def real_library(real_rooms, tmp_path_factory):
    from cr_refiner.library.library import RoomLibrary

    return RoomLibrary.build(real_rooms.values(), tmp_path_factory.mktemp("real") / "index")


@pytest.fixture(scope="session")
def demo_library(tmp_path_factory):
    """600 generated rooms, stored. Tests that change a library build their own."""
    from cr_refiner.library.library import RoomLibrary
    from cr_refiner.rooms.generator import generate_rooms

    return RoomLibrary.build(generate_rooms(600, seed=0), tmp_path_factory.mktemp("demo") / "index")


@pytest.fixture(autouse=True)
def _no_settings_from_the_machine(monkeypatch, tmp_path):
    for name in ("MODEL", "BASE_URL", "API_KEY", "TIMEOUT", "DATABASE_URL"):
        monkeypatch.delenv(f"CR_REFINER_{name}", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.setenv("CR_REFINER_HOME", str(tmp_path / "cr-refiner-home"))
