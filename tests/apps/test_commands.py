"""The command line, run as a user runs it."""

import json
import os
import subprocess
import sys

import pytest

from cr_refiner.library.library import RoomLibrary
from tests.furniture import BED, LEFT, RIGHT, bedroom


def run(*arguments, stdin=None, **environment):
    command = [sys.executable, "-m", "cr_refiner", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", env=os.environ | environment)
    assert "Traceback" not in done.stderr
    return done


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def write(path, *rooms):
    path.write_text("".join((room if isinstance(room, str) else room.to_json()) + "\n" for room in rooms))
    return path


@pytest.fixture
def index(tmp_path):
    return RoomLibrary.build([bedroom(), bedroom("[bold]\x1b[2Jbare", BED, LEFT, RIGHT)], tmp_path / "index").path


def test_index_then_search_gives_the_answer_as_json(tmp_path):
    rooms = write(tmp_path / "rooms.jsonl", bedroom(), bedroom("bare", BED, LEFT, RIGHT))
    assert lines(run("index", rooms, "--out", tmp_path / "new", "--json"))[0]["rooms"] == 2
    (answer,) = lines(run("search", "--index", tmp_path / "new", "--room", "mine", "lose the wardrobe", "--json"))
    assert answer["edit"]["operations"] == [{"op": "remove", "subject": {"kind": "wardrobe"}}]
    assert [(match["room_id"], match["score"]) for match in answer["matches"]] == [("bare", 1)]


def test_the_terminal_shows_reasons_and_keeps_a_rooms_name_as_text(index, tmp_path):
    reference = write(tmp_path / "two.jsonl", bedroom("a"), bedroom("b"))
    done = run(
        "search", "--index", index, "--room", f"{reference}#b", "lose the wardrobe", "--html", tmp_path / "p.html"
    )
    assert "[bold] [2Jbare" in done.stdout
    assert "✓ no wardrobe" in done.stdout
    assert "<svg" in (tmp_path / "p.html").read_text(encoding="utf-8")


def test_no_match_and_nothing_understood_are_answers_in_any_encoding(index):
    done = run("search", "--index", index, "--room", "mine", "add a piano", PYTHONIOENCODING="ascii")
    assert (done.returncode, "No match" in done.stdout) == (0, True)
    (answer,) = lines(run("search", "--index", index, "--room", "mine", "qwrtp zxcvb", "--json"))
    assert (answer["matches"], answer["edit"]["unsupported"]) == ([], ["qwrtp zxcvb"])


def test_a_batch_keeps_its_order_on_every_core_and_outlives_bad_lines(index):
    good = [json.dumps({"id": n, "room": "mine", "edit": "lose the wardrobe"}) for n in range(200)]
    bad = [
        "{oops",
        json.dumps({"id": "long", "room": "mine", "edit": "x" * 10**6}),
        '{"id": "who", "room": "mien", "edit": "x"}',
    ]
    done = run(
        "search", "--index", index, "--queries", "-", "--json", stdin="\n".join([*good[:150], *bad, "", *good[150:]])
    )
    answers = lines(done)
    assert done.returncode == 1
    assert [answer["id"] for answer in answers] == [*range(150), 151, "long", "who", *range(150, 200)]
    assert sum(len(answer.get("matches", ())) for answer in answers) == 200
    assert "line 152: the edit is 1,000,000 characters" in answers[151]["error"]
    assert "did you mean mine" in answers[152]["error"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("{broken", "not valid JSON"), (bedroom("ok").to_json(), "duplicate id"),
     ('{"id": "n", "objects": [{"category": "bed", "size": [NaN, 1, 1]}]}', "NaN")],
    ids=["broken", "duplicate", "nan"],
)  # fmt: skip
def test_a_bad_line_is_named_and_the_index_untouched(index, tmp_path, line, cause):
    done = run("index", write(tmp_path / "bad.jsonl", bedroom("ok"), line), "--out", index)
    assert done.returncode == 1
    assert "bad.jsonl, line 2" in done.stderr
    assert cause in done.stderr
    assert "mine" in RoomLibrary.open(index)


def test_a_bad_file_costs_neither_the_other_files_nor_the_old_index(index, tmp_path):
    sources = write(tmp_path / "good.jsonl", bedroom("new")), write(tmp_path / "bad.jsonl", '{"id": broken')
    for out in (tmp_path / "fresh", index):
        done = run("index", *sources, "--out", out)
        assert (done.returncode, "bad.jsonl" in done.stderr) == (1, True)
    assert list(RoomLibrary.open(tmp_path / "fresh")) == list(RoomLibrary.open(f"{index}.partial")) == ["new"]
    assert "mine" in RoomLibrary.open(index)


def test_a_library_is_kept_up_to_date_and_looked_into(index, tmp_path):
    more = write(tmp_path / "more.jsonl", bedroom("mine", BED), bedroom("lounge", BED, room_type="LivingRoom"))
    assert lines(run("add", more, "--index", index, "--json"))[0] | {"index": 0} == {
        "index": 0, "rooms": 3, "added": 1, "replaced": 1, "failures": []
    }  # fmt: skip
    assert [room["id"] for room in lines(run("list", "--index", index, "--type", "living room", "--json"))] == [
        "lounge"
    ]
    assert run("remove", "lounge", "--index", index).returncode == 0
    assert lines(run("info", "--index", index, "--json"))[0]["kinds"] == {"double bed": 2, "nightstand": 2}
    assert lines(run("show", "mine", "--index", index, "--json")) == [bedroom("mine", BED).to_dict()]
    assert lines(run("convert", more))[0] == bedroom("mine", BED).to_dict()


def test_the_demo_finds_a_match_and_spares_an_index_of_real_rooms(index):
    assert lines(run("demo", "--rooms", 600, "--json"))[0]["matches"]
    assert run("demo", "--out", index).returncode == 1
    assert "mine" in RoomLibrary.open(index)


def test_help_and_search_import_only_what_they_need(index):
    def imported(*arguments):
        return {
            line.split("|")[-1].strip() for line in run(*arguments, PYTHONPROFILEIMPORTTIME="1").stderr.splitlines()
        }

    assert not imported("--help") & {"numpy", "pydantic", "msgspec", "langchain_core"}
    searching = imported("search", "--index", index, "--room", "mine", "lose the wardrobe")
    assert "numba" in searching
    assert not searching & {"langchain_core", "faiss", "torch", "ot", "openai", "shapely"}
