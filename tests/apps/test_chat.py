import json
import subprocess
import sys
from pathlib import Path

import pytest
from typer import Typer
from typer.testing import CliRunner

from cr_refiner.apps.commands.chat import chat
from cr_refiner.errors import CRRefinerError
from tests.scripted_server import Call, ScriptedServer

ROOM = ("--room", "demo/bedroom-1")


@pytest.fixture
def run(demo_library):
    app = Typer()
    app.command()(chat)
    return lambda lines, *options: CliRunner().invoke(app, ["--index", str(demo_library.path), *options], input=lines)


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_line_gets_one_answer_with_the_edits_in_force(run):
    result = run('add a desk\n\n{"id": "b", "edit": "a leather bed"}\r\n{"text": "undo"}\n"more"', *ROOM, "--json")
    assert result.exit_code == 0
    assert [(each["id"], [op["op"] for op in each["edit"]["operations"]]) for each in answers(result)] == [
        (1, ["add"]), ("b", ["add", "set"]), (4, ["add"]), (5, ["add"]),
    ]  # fmt: skip
    first = answers(result)[0]
    assert {"room_id", "score"} <= first["matches"][0].keys()
    assert first["near_misses"] == first["edit"]["unsupported"] == []


def test_a_bad_line_gets_an_error_and_the_others_still_run(run):
    lines = ['{"edit": ', '{"id": 7}', '{"edit": 3}', "x" * 200_000, '{"a":' * 5_000, "add a desk"]
    result = run("\n".join(lines), *ROOM, "--json")
    assert result.exit_code == 1
    assert [(each["id"], "error" in each) for each in answers(result)] == [
        (1, True), (7, True), (3, True), (4, True), (5, True), (6, False),
    ]  # fmt: skip


def test_answers_come_line_by_line_and_survive_a_kill(run, demo_library):
    command = [Path(sys.executable).with_name("cr-refiner"), "chat", "--index", demo_library.path, *ROOM, "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"add a desk\n")
        conversation_id = json.loads(process.stdout.readline())["conversation"]
        process.kill()
    assert answers(run("make it oak", "--resume", conversation_id, "--json"))[0]["reading"] == ["add an oak desk"]
    assert answers(run("undo", "--resume", "last", "--json"))[0]["reading"] == ["add a desk"]


def test_a_person_sees_numbered_edits_and_how_to_carry_on(run):
    result = run("add a desk\nuse result 99\nquit\nadd a rug\n", *ROOM, "--imperial")
    assert result.exit_code == 0
    assert "[1] add a desk" in result.stdout and "add a rug" not in result.stdout
    assert "there is no result 99" in result.stdout and "--resume" in result.stderr


def test_a_named_model_drives_the_turn_and_cannot_send_control_codes(run):
    with ScriptedServer(Call("edit_room", {"request": "add a desk"}), "\x1b[2JDone.") as server:
        result = run("somewhere for my correspondence", *ROOM, "--model", "scripted", "--base-url", server.url)
    assert "[1] add a desk" in result.stdout and "Done." in result.stdout and "\x1b" not in result.stdout


@pytest.mark.parametrize("options", [("--resume", "last"), ("--resume", "nothing"), (*ROOM, "--resume", "last")])
def test_a_conversation_that_cannot_be_resumed_is_a_clear_error(run, options):
    assert isinstance(run("", *options).exception, CRRefinerError)


def test_a_keyless_chat_loads_no_agent_and_no_model_client(demo_library):
    script = (
        "import sys; from cr_refiner.apps.commands.chat import chat;"
        "chat(sys.argv[1], 'demo/bedroom-1', as_json=True);"
        "print({'langchain', 'openai', 'langgraph.graph'} & set(sys.modules))"
    )
    done = subprocess.run([sys.executable, "-c", script, demo_library.path], input=b"add a desk", capture_output=True)
    assert done.stdout.endswith(b"set()\n")
