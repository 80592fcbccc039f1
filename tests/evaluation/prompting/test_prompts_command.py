import json

import pytest
from typer.testing import CliRunner

from cr_refiner.apps.commands.prompts import app
from cr_refiner.errors import CRRefinerError, InputError
from tests.scripted_server import Fail, ScriptedServer

MATERIALS = ["oak", "marble", "glass", "metal"]


def entity(material):
    return {"category": "wardrobe", "material": material, "axis": "MAT"}


def by_prompt(request):
    """The prompt "careful" is wrong only for metal, and any other is right only for metal."""
    material = next(each for each in MATERIALS if each in request.last)
    return entity(material if ("careful" in request.text) != (material == "metal") else "wool")


@pytest.fixture
def server():
    with ScriptedServer(default=by_prompt) as server:
        yield server


@pytest.fixture
def run(server, demo_library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cases = [
        {"id": each, "room": "demo/bedroom-1", "edit": f"[red] wardrobe in {each}", "expected": entity(each)}
        for each in MATERIALS
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, cases)))
    for name in ("careful", "hasty"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "entity.toml").write_text(f'system = "{name}"\nuser = "$edit"')

    def run(words):
        options = [
            "--cases",
            "cases.jsonl",
            "--index",
            str(demo_library.path),
            "--model",
            "m",
            "--base-url",
            server.url,
        ]
        return CliRunner().invoke(app, words.split() + options, catch_exceptions=False)

    return run


def test_a_comparison_gives_figures_worked_out_by_hand(run):
    summary = json.loads(run("compare entity hasty careful --json").stdout)
    builtin, hasty, careful = summary["rows"]
    assert (builtin["label"], hasty["accuracy"]["value"], careful["accuracy"]["value"]) == ("built-in", 0.25, 0.75)
    assert (careful["accuracy"]["low"], careful["accuracy"]["high"]) == pytest.approx((0.3006, 0.9544), abs=1e-4)
    assert careful["fields"] == {"category": 1, "style": 1, "material": 0.75, "spatial": 1, "axis": 1}
    assert (careful["axes"]["MAT"]["n"], careful["cost"]["input_tokens"]) == (4, 400)
    (comparison,) = summary["comparisons"]
    assert (comparison["accuracy"]["value"], comparison["p_value"]) == (0.5, 0.625)
    assert [flip["id"] for flip in comparison["fixed"]] == ["oak", "marble", "glass"]
    assert [(flip["before"], flip["after"]) for flip in comparison["broken"]] == [
        ("wardrobe, metal, MAT", "wardrobe, wool, MAT")
    ]


def test_the_report_shows_flips_with_a_cases_words_as_text(run):
    output = run("compare entity hasty careful").stdout
    assert "broken metal: [red] wardrobe in metal" in output and "3 fixed, 1 broken" in " ".join(output.split())


def test_only_a_changed_prompt_is_paid_for_again(run, server, tmp_path):
    run("compare entity hasty careful")
    (tmp_path / "hasty/entity.toml").write_text('system = "hasty!"\nuser = "$edit"')
    forecast = json.loads(run("compare entity hasty careful --estimate --json").stdout)
    assert (forecast["calls"], forecast["cached"], len(server.requests)) == (4, 4, 8)
    _, hasty, careful = json.loads(run("compare entity hasty careful --json").stdout)["rows"]
    assert (hasty["spent"]["calls"], careful["spent"]["calls"], careful["cost"]["calls"]) == (4, 0, 4)


def test_a_run_over_the_cap_sends_nothing_and_repairs_cannot_pass_it(run, server):
    with pytest.raises(InputError, match="needs 8 calls"):
        run("compare entity hasty careful --max-calls 7")
    assert server.requests == []
    server.default = "invalid"
    with pytest.raises(CRRefinerError, match="cap of"):
        run("compare entity hasty careful --max-calls 9")
    assert len(server.requests) == 9


def test_a_servers_failure_is_no_score_and_the_run_resumes(run, server):
    server.add(by_prompt, Fail(401))
    with pytest.raises(CRRefinerError, match="HTTP 401"):
        run("eval entity --prompts careful")
    assert run("eval entity --prompts careful").exit_code == 0
    assert len(server.requests) == 5


def test_an_invalid_reply_is_wrong_and_gets_no_help_from_the_built_in_parser(run, server):
    server.default = "invalid"
    for _ in range(2):
        row = json.loads(run("eval entity --json").stdout)["rows"][1]
        assert (row["accuracy"]["value"], row["cost"]["invalid"], len(server.requests)) == (0, 8, 8)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("eval entity --prompts careful --min-accuracy 0.75", 0),
        ("eval entity --prompts careful --min-accuracy 0.76", 3),
        ("compare entity hasty careful --max-drop 0", 0),
        ("compare entity careful hasty --max-drop 0.4", 3),
    ],
)
def test_a_threshold_sets_the_exit_status(run, words, status):
    assert run(words).exit_code == status


def test_models_are_compared_like_prompts(run, server):
    rows = json.loads(run("compare entity --model other --limit 2 --json").stdout)["rows"]
    assert [row["label"] for row in rows] == ["built-in", "shipped (other)", "shipped (m)"]
    assert [case["id"] for case in rows[0]["cases"]] == ["oak", "glass"]
    assert [request.body["model"] for request in server.requests] == ["other", "other", "m", "m"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("{", "line 2"),
        ('{"edit": "x"}', 'line 2.*needs "expected"'),
        ('{"edit": "x", "expected": {"category": "bed", "axis": "ODD"}}', "line 2.*axis"),
        ('{"edit": "x", "room": "nowhere"}', "line 2.*nowhere"),
        ('{"edit": "x", "exepcted": {}}', "line 2.*exepcted"),
        ('{"edit": "x", "id": 1}\n{"edit": "y", "id": 1}', "line 3.*taken"),
        ("", "no cases"),
    ],
)
def test_a_bad_case_is_named_before_any_call(run, server, tmp_path, line, words):
    (tmp_path / "cases.jsonl").write_text(f"\n{line}")
    with pytest.raises(InputError, match=words):
        run("eval entity")
    assert server.requests == []
