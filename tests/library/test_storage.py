import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from cr_refiner.edits import operations as ops
from cr_refiner.errors import InputError, LibraryError, UnknownRoomError
from cr_refiner.library import storage
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from tests.furniture import BED, bedroom, edit, thing


@pytest.fixture
def folder(tmp_path):
    RoomLibrary.build([bedroom("a"), bedroom("b", BED)], tmp_path / "index")
    return tmp_path / "index"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_rooms_come_back_whole_with_the_keys_we_do_not_know(tmp_path):
    given = {"id": "é/1", "objects": [{"category": "Bed", "price": 12.5, "extra": [1]}], "client": {"name": "A\nB"}}
    RoomLibrary.build([Room.from_dict(given)], tmp_path)
    assert RoomLibrary.open(tmp_path)["é/1"].to_dict() == given


@pytest.mark.parametrize("text", [b' {"id": "a"}\r\n', b'{\n"id": "a"\n}'])
def test_a_room_is_stored_on_one_line_however_it_was_written(tmp_path, text):
    RoomLibrary.build(map(Room.from_json, [text, b'{"id": "b"}']), tmp_path)
    assert [json.loads(line)["id"] for line in next(tmp_path.rglob("rooms.jsonl")).read_bytes().splitlines()] == [
        "a",
        "b",
    ]


def test_a_folder_that_is_not_an_index_is_left_alone(tmp_path):
    (tmp_path / "library.json").write_text('{"books": []}')
    before = contents(tmp_path)
    with pytest.raises(LibraryError, match="not an index"):
        RoomLibrary.build([bedroom()], tmp_path)
    assert contents(tmp_path) == before


def test_files_that_a_user_put_in_an_index_survive_a_rebuild(folder):
    (folder / "generation-notes").mkdir()
    RoomLibrary.build([bedroom()], folder)
    assert (folder / "generation-notes").exists()


@pytest.mark.parametrize(
    ("rooms", "message"),
    [
        ([bedroom("x"), bedroom("y"), bedroom("x")], 'rooms 1 and 3 have the same id, "x"'),
        ([bedroom("x", replace(BED, size=(-1, 1, 1)))], r'room "x": objects\[0\].size\[0\]'),
        ([bedroom("x", replace(BED, position=(float("nan"), 1, 1)))], r'room "x": objects\[0\].position'),
        ([{"id": "x"}], "not dict"),
    ],
)
def test_bad_rooms_leave_an_index_untouched_and_make_no_new_one(folder, rooms, message):
    before = contents(folder)
    for path in (folder, folder.with_name("new")):
        with pytest.raises(InputError, match=message):
            RoomLibrary.build(rooms, path)
    assert contents(folder) == before
    assert not folder.with_name("new").exists()


KILLED_AT_EACH_STEP = """
import os, signal, sys
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room

folder, seen = sys.argv[1], set()
for step in range(1, 200):
    RoomLibrary.build([Room("old")], folder)
    if (child := os.fork()) == 0:
        left = [step]
        def count_down(frame, event, argument):
            code = frame.f_code
            if event == "line" and code.co_filename.endswith("storage.py") and code.co_name != "_write_arrays":
                left[0] -= 1
                if not left[0]:
                    os.kill(os.getpid(), signal.SIGKILL)
            return count_down
        sys.settrace(count_down)
        RoomLibrary.build([Room("new")], folder)
        os._exit(0)
    killed = os.waitpid(child, 0)[1] != 0
    (room,) = RoomLibrary.open(folder).rooms()
    seen.add((room.id, killed))
    if not killed:
        break
print(sorted(seen))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="kills forked writers")
def test_a_kill_at_any_line_leaves_the_old_index_or_the_new_one(tmp_path):
    run = subprocess.run([sys.executable, "-c", KILLED_AT_EACH_STEP, tmp_path], capture_output=True, text=True)
    assert run.stdout.strip() == "[('new', False), ('new', True), ('old', True)]", run.stderr
    assert len(list(tmp_path.glob("generation-*"))) == 1


@pytest.mark.parametrize("name", ["library.json", "rooms.jsonl", "columns.bin"])
@pytest.mark.parametrize("harm", ["flip", "cut", "delete"])
def test_damage_is_reported_and_can_be_mended(folder, name, harm):
    (path,) = folder.rglob(name)
    data = bytearray(path.read_bytes())
    data[random.Random(name).randrange(60, len(data) - 1)] ^= 1
    path.unlink() if harm == "delete" else path.write_bytes(data if harm == "flip" else data[:-9])
    with pytest.raises(LibraryError, match=r"damaged|no index here"):
        list(RoomLibrary.open(folder).rooms())
    assert list(RoomLibrary.build([bedroom("c")], folder)) == ["c"]


def test_a_newer_index_is_neither_read_nor_overwritten(folder):
    (folder / "library.json").write_text(json.dumps({"format": storage.FORMAT, "version": storage.VERSION + 1}))
    for attempt in (lambda: RoomLibrary.open(folder), lambda: RoomLibrary.build([], folder)):
        with pytest.raises(LibraryError, match="upgrade cr-refiner"):
            attempt()


@pytest.mark.parametrize("writable", [True, False])
def test_an_index_from_another_release_opens_whole(folder, monkeypatch, writable):
    monkeypatch.setattr(storage, "COLUMNS_VERSION", storage.COLUMNS_VERSION + 1)
    if not writable:
        (folder / ".cr-refiner.lock").unlink(missing_ok=True)
        (folder / ".cr-refiner.lock").mkdir()  # Permissions would not stop root.
    library = RoomLibrary.open(folder)
    assert list(library.rooms()) == [bedroom("a"), bedroom("b", BED)]
    assert library.search(edit(), "a").matches[0].room_id == "b"
    assert storage.Generation(folder).is_current == writable


def test_adding_and_removing_do_not_disturb_a_reader(folder):
    reader = RoomLibrary.open(folder)
    changed = RoomLibrary.open(folder).add([bedroom("c"), bedroom("b")]).remove(["a"])
    assert dict(changed) == dict(RoomLibrary.open(folder)) == {"c": bedroom("c"), "b": bedroom("b")}
    assert dict(reader) == {"a": bedroom("a"), "b": bedroom("b", BED)}
    with pytest.raises(UnknownRoomError):
        changed.remove(["b", "nobody"])
    assert len(RoomLibrary.open(folder)) == 2


def test_writers_at_once_lose_nothing_while_readers_keep_opening(folder):
    stale = RoomLibrary.open(folder)

    def work(n):
        return len(stale.add([bedroom(f"new-{n}")]) if n % 3 == 0 else list(RoomLibrary.open(folder).rooms()))

    with ThreadPoolExecutor(6) as pool:
        assert min(pool.map(work, range(36))) >= 2
    assert set(RoomLibrary.open(folder)) == {"a", "b", *(f"new-{n}" for n in range(0, 36, 3))}


def test_a_users_vocabulary_is_stored_with_the_index(tmp_path):
    (names := tmp_path / "names.toml").write_text('[kinds]\n"sofa" = { labels = ["Divano"] }')
    RoomLibrary.build([bedroom("a", thing("Divano"))], tmp_path / "index", Vocabulary.load(names))
    names.unlink()
    assert RoomLibrary.open(tmp_path / "index").search(edit(ops.Add(kind="sofa")), bedroom()).total == 1


def test_an_index_stored_in_format_1_opens_whole(tmp_path):
    stored = shutil.copytree(Path(__file__).parents[1] / "data/index-format-1", tmp_path / "index")
    library = RoomLibrary.open(stored)
    assert library["a"] == bedroom("a")
    assert library["b"].to_dict() == {"id": "b", "objects": [{"category": "Divano", "price": 450}]}
    assert [match.room_id for match in library.search("add a sofa", "a").matches] == ["b"]
