"""Native files, folders, ids, the account and the limits."""

import gzip
import json
import re
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cr_refiner.errors import InputError
from cr_refiner.formats import reading as reading_module
from cr_refiner.formats.reading import read_rooms, rooms_from_bytes
from cr_refiner.rooms.room import Room
from cr_refiner.rooms.vocabulary import Vocabulary
from tests.formats import writers

ROOMS = [writers.native("café"), writers.native("b")]
LINES = "".join(json.dumps(room, ensure_ascii=False) + "\n" for room in ROOMS)
SAVED_AS = {
    "lines": LINES,
    "a byte-order mark, CRLF and blank lines": "\ufeff\r\n" + LINES.replace("\n", "\r\n \r\n"),
    "CR alone": LINES.replace("\n", "\r"),
    "no last newline": LINES.strip(),
    "UTF-16": LINES.encode("utf-16"),
    "gzip": gzip.compress(LINES.encode("utf-8-sig")),
    "an array on one line": json.dumps(ROOMS),
    "an array with a room a line": "[\n" + LINES.replace("\n", ",\n", 1) + "]",
    "a pretty array": json.dumps(ROOMS, indent=2),
    "pretty rooms one after another": "\n".join(json.dumps(room, indent=2) for room in ROOMS),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_native_rooms_read_alike_however_they_were_saved(read, form):
    rooms, account = read(SAVED_AS[form])
    assert (rooms, account.failures) == (list(map(Room.from_dict, ROOMS)), [])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x", "objects": [', "not valid JSON"),
        ("rooms of flat 7", "not valid JSON"),
        ('{"id": "x", "objects": [{"category": "bed", "yaw": NaN}]}', "NaN"),
        ('{"id": "x", "objects": [{"category": "bed", "size": [-1, 1, 1]}]}', "objects[0].size"),
        ('{"objects": []}', "id"),
        ("[1, 2]", "a room is an object"),
        ('{"id": "x", "a": ' + "[" * 50_000 + "]" * 50_000 + "}", "nested too deeply"),
    ],
    ids=lambda value: value[:30],
)
@pytest.mark.parametrize("at", [0, 1, 2])
def test_a_bad_line_is_named_and_the_others_are_read(read, line, cause, at):
    lines = LINES.splitlines()
    lines.insert(at, line)
    rooms, account = read("\n".join(lines), "rooms.jsonl")
    assert [room.id for room in rooms] == ["café", "b"]
    [failure] = account.failures
    assert f"rooms.jsonl, line {at + 1}: " in failure and cause in failure


def test_a_fault_in_a_pretty_file_is_named_by_its_line(read):
    assert ", line 4: not valid JSON" in read('\n{\n "id": "a",\n "type": bedroom\n}')[1].failures[0]
    rooms, account = read('[\n {\n  "id": "a"\n },\n {\n  "id": ""\n }\n]')
    assert len(rooms) == 1 and ", line 5: id" in account.failures[0]


def test_a_duplicate_id_names_both_places(tmp_path):
    (tmp_path / "a.jsonl").write_text(LINES)
    (tmp_path / "b.jsonl").write_text('{"id": "c"}\n\n{"id": "b"}\n')
    reading = read_rooms([tmp_path])
    assert [room.id for room in reading] == ["café", "b", "c"]
    assert re.search(r'b.jsonl, line 3: duplicate id "b", first seen in .*a.jsonl, line 2', reading.account.failures[0])


def test_failures_are_all_counted_but_only_a_hundred_kept(read):
    rooms, account = read(LINES + "{\n" * 2_000 + '{"id": "last"}')
    assert (len(rooms), account.failed, len(account.failures)) == (3, 2_000, 100)


def test_a_cut_gzip_gives_its_first_rooms_and_says_so(read):
    packed = gzip.compress("".join(json.dumps(writers.native(str(n))) + "\n" for n in range(2_000)).encode())
    rooms, account = read(packed[: len(packed) // 2])
    assert 500 < len(rooms) < 2_000 and "cut short" in account.failures[-1]


def test_rooms_come_before_the_file_is_read_to_its_end(tmp_path):
    path, progress = tmp_path / "rooms.jsonl", []
    path.write_text("".join(json.dumps(writers.native(str(n))) + "\n" for n in range(3_000)))
    rooms, size = iter(read_rooms([path], on_progress=lambda *done: progress.append(done))), path.stat().st_size
    next(rooms)
    assert progress[-1][0] < size / 4
    list(rooms)
    assert progress == sorted(progress) and progress[-1] == (size, size)


@pytest.mark.parametrize("in_parallel", [False, True])
def test_one_bad_file_in_a_folder_costs_the_others_nothing(tmp_path, monkeypatch, in_parallel):
    if in_parallel:
        monkeypatch.setattr(reading_module, "LEAST_BYTES_TO_SHARE", 0)
    for name in "ac":
        house, models = writers.front3d(uid=name)
        writers.write_json(tmp_path / f"houses/{name}.json", house)
    writers.write_json(tmp_path / "model_info.json", models)
    (tmp_path / "houses/b.json").write_text(json.dumps(house)[:500])
    (tmp_path / "notes.txt").write_text(f"Item, Type\nBed, King\n{LINES}")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\0\0\0\r")
    (tmp_path / "plan.gltf").write_text('{"asset": {}}')
    writers.write_json(tmp_path / "index/library.json", {})
    reading = read_rooms([tmp_path, tmp_path / "houses/a.json", tmp_path / "missing.json"])
    assert [(room.id, room.objects[0].style) for room in reading] == [
        ("a/Bedroom-7", "Nordic"),
        ("c/Bedroom-7", "Nordic"),
    ]
    missing, broken = reading.account.failures
    assert "missing.json: no such file" in missing and "b.json, line 1: not valid JSON" in broken
    assert "notes.txt, photo.png, plan.gltf" in " ".join(reading.account.lines())


def test_ids_differ_between_files_and_do_not_depend_on_how_a_file_was_reached(tmp_path, monkeypatch):
    for name in ("a/Home.xml", "b/Home.xml", "a/flat.xml", "b/flat.xml", "a/loft.xml", "a/loft.sh3d", "a/barn.xml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(writers.sweethome())
    prefixes = {room.id.removesuffix("/Chambre") for room in read_rooms([tmp_path])}
    assert prefixes == {"a/Home", "b/Home", "a/flat", "b/flat", "loft.xml", "loft.sh3d", "barn"}
    monkeypatch.chdir(tmp_path / "a")
    assert [room.id for room in read_rooms(["barn.xml", "Home.xml"])] == ["barn/Chambre", "a/Home/Chambre"]


def test_unknown_names_are_kept_and_the_accounts_advice_maps_them(read):
    schedule = "Item,Qty\nKallax,3\nZorb,1\nSofa,1\n"
    [room], account = read(schedule)
    assert room.objects[0].category == "Kallax"
    assert "Kallax (3), Zorb" in account.lines()[-1]
    advice = re.search(r'"cabinet" = {.*}', account.lines()[-1])[0].replace("NAME", "Kallax")
    [room], account = read(schedule, vocabulary=Vocabulary([f"[kinds]\n{advice}"]))
    assert room.objects[0].category == "cabinet" and account.unknown == {"Zorb": 1}


ENTITIES = b'<?xml version="1.0"?><!DOCTYPE home [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><home name="&b;"/>'
REFUSED = {
    "an empty file": (lambda: b"", "empty"),
    "a gzip bomb": (lambda: gzip.compress(b" " * 20_000_000), "bomb"),
    "a zip bomb": (lambda: writers.zipped({"Home.xml": b"<home>" + b" " * 20_000_000}), "bomb"),
    "a workbook bomb": (lambda: writers.zipped({"xl/workbook.xml": b" " * 20_000_000}), "bomb"),
    "a far-off cell": (
        lambda: writers.zipped({"xl/workbook.xml": "", "s.xml": '<sheetData><c r="XFD1048576"><v/></c></sheetData>'}),
        "at most 5,000,000 cells",
    ),
    "XML entities": (lambda: ENTITIES, "entities"),
    "deep XML": (lambda: b"<home>" + b"<furnitureGroup>" * 100_000, "nested at most 64"),
    "deep JSON": (lambda: b"[" * 100_000, "nested too deeply"),
    "other XML": (lambda: b"<svg/>", "<svg>"),
    "other JSON": (lambda: b'{"name": "package"}', "not a room"),
    "an app's own scan": (lambda: b'{"walls": [{"transform": [1]}], "objects": []}', "not RoomPlan's own"),
    "an app's own plan": (lambda: b'{"id": "a", "walls": [], "objects": [{"type": "bed"}]}', "category"),
    "a Java-only home": (lambda: writers.zipped({"Home": b"\xac\xed\x00\x05"}), "5.3 or later"),
    "a cut zip": (lambda: writers.zipped({"Home.xml": writers.sweethome()})[:200], "cut short"),
    "a cut IFC file": (lambda: writers.ifc()[:2_000], "cut short"),
    "IFC that crashes its parser": (lambda: writers.ifc().replace(b"(('IFC4'))", b"((1.))"), "export it again"),
    "an LFS pointer": (lambda: b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
}


@pytest.mark.parametrize("what", REFUSED)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(read, what):
    make, cause = REFUSED[what]
    rooms, account = read(make(), "input.json")
    [failure] = account.failures
    assert rooms == [] and "input.json" in failure and cause in failure
    with pytest.raises(InputError, match=re.escape(cause)):
        rooms_from_bytes("input.json", make())


def test_a_huge_file_is_refused_by_its_size(tmp_path):
    with (tmp_path / "huge.xml").open("wb") as file:
        file.write(b"<home>")
        file.truncate(5 * 2**30)
    reading = read_rooms([tmp_path])
    assert list(reading) == [] and "at most 64 MB" in reading.account.failures[0]


def test_an_upload_reads_no_file_beside_it_and_can_stop_early(tmp_path):
    house, models = writers.front3d()
    writers.write_json(tmp_path / "model_info.json", models)
    with pytest.raises(InputError, match="--model-info"):
        rooms_from_bytes(str(tmp_path / "house.json"), json.dumps(house).encode())
    assert len(rooms_from_bytes("rooms", LINES.encode() + b"{", most=2)) == 2


def paths_in(value, path=()):
    yield path
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from paths_in(value[key], (*path, key))


def reads_or_refuses(data):
    try:
        rooms = rooms_from_bytes("fuzzed", data, unit="cm")
    except InputError as error:
        return str(error).startswith("fuzzed") and "\n" not in str(error)
    return all(Room.from_json(room.to_json()) == room for room in rooms)


def titled_front3d():
    house, _ = writers.front3d()
    return house | {"furniture": [entry | {"title": "bed/king-size bed"} for entry in house["furniture"]]}


ODD_VALUES = [None, 0, -1, 1e300, 10**30, "", "x", [], {}, [[]], [0], [None] * 3, [0] * 16, True]


@pytest.mark.parametrize("record", [writers.native(), titled_front3d(), writers.procthor()[0], writers.roomplan()])
@given(data=st.data())
def test_a_house_with_any_value_replaced_is_read_or_refused(record, data):
    part = record = json.loads(json.dumps(record))
    *path, last = data.draw(st.sampled_from(list(paths_in(record))[1:]))
    for key in path:
        part = part[key]
    part[last] = data.draw(st.sampled_from(ODD_VALUES))
    assert reads_or_refuses(json.dumps(record).encode())


def stored_zip():
    return writers.zipped({"Home.xml": writers.sweethome()}, zipfile.ZIP_STORED)


@pytest.mark.parametrize(
    "original",
    [
        LINES.encode(),
        writers.sweethome(),
        stored_zip(),
        b'Room;Item;Qty;W (mm);Size\nHall;"Bench";2;1 200;5\'3" x 2 ft\n',
    ],
    ids=["native", "xml", "zip", "csv"],
)
@given(data=st.data())
def test_a_file_with_any_bytes_replaced_is_read_or_refused(original, data):
    start = data.draw(st.integers(0, len(original)))
    end = start + data.draw(st.integers(0, 12))
    assert reads_or_refuses(original[:start] + data.draw(st.binary(max_size=4)) + original[end:])
