import json
import re

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from cr_refiner.apps.commands.benchmark import app
from cr_refiner.errors import InputError
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.report.report import run_benchmark
from cr_refiner.retrievers.embeddings import WordEmbeddings


def rows(report, number, frame="anchor"):
    return {row.method: row for row in report.tables[frame][number].rows}


def test_every_table_has_our_default_and_rows_that_need_a_model_are_not_run(report):
    for frame, tables in report.tables.items():
        assert set(tables) >= set("23456789")
        for number in tables:
            assert rows(report, number, frame)["ours"].cells
            for method, row in rows(report, number, frame).items():
                needs_model = method.startswith(("full", "cirevl"))
                assert (row.not_run, bool(row.cells)) == (("needs a model", False) if needs_model else (None, True))


def test_the_tables_agree_with_each_other(report):
    main, axes, plug_in = (rows(report, number) for number in "234")
    preset = axes["preset"].cells
    by_axis = [cell for column, cell in preset.items() if column != "Overall"]
    assert sum(cell.value * cell.n for cell in by_axis) / preset["Overall"].n == pytest.approx(preset["Overall"].value)
    gain = main["preset"].cells["R@1"].value - main["caption"].cells["R@1"].value
    assert plug_in["caption"].cells["Δ R@1"].value == pytest.approx(gain)


def test_reranking_cannot_beat_the_recall_of_its_pool(report):
    for method, row in rows(report, "9").items():
        for k in (10, 50, 100) if "K=10" in row.cells else ():
            assert row.cells[f"K={k}"].value <= rows(report, "8")[method].cells[f"R@{k}"].value


def test_a_sentence_stays_text_in_a_page_that_loads_nothing(stored):
    queries = (replace(q, sentences={q.register: f"{q.text} <script>alert(1)</script>"}) for q in stored.queries)
    page = run_benchmark(Benchmark(stored.manifest, tuple(queries), stored.library), limit=6, tune=False).to_html()
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert set(re.findall(r'(?:src|href)="(.{10})', page)) == {"data:image"}
    assert set(re.findall(r"Figure (\d)\.", page)) == set("2345")


def test_a_stored_benchmark_cannot_choose_a_download(stored):
    foreign = Benchmark(replace(stored.manifest, embeddings="someone/model"), stored.queries, stored.library)
    with pytest.raises(InputError, match="name them"):
        run_benchmark(foreign)
    assert run_benchmark(foreign, embeddings=WordEmbeddings(), limit=3, tune=False).embeddings == "words"


def test_two_commands_take_an_index_to_a_report(demo_library, tmp_path):
    folder, runner = tmp_path / "benchmark", CliRunner()
    options = ["--index", str(demo_library.path), "--out", str(folder), "--queries", "40", "--embeddings", "words"]
    built = runner.invoke(app, ["build", *options], catch_exceptions=False)
    assert re.findall(r"^L(\d) .* \d+\.\d% of \d+$", built.stdout, re.MULTILINE) == list("12345")
    assert re.search("Judge audit +not run", built.stdout)

    ran = runner.invoke(app, ["run", str(folder), "--json"], catch_exceptions=False)
    assert json.loads(ran.stdout) == json.loads((folder / "report/report.json").read_text())
    assert json.loads(ran.stdout)["tables"]["world"]["2"]["rows"][1]["paper"]["R@1"] == 0.192
    assert "not run: needs a model" in (folder / "report/report.html").read_text()
    assert (folder / "report/runs/test.corpus.ours.run").read_text().split()[1] == "Q0"
