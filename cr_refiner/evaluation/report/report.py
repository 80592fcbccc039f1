"""Runs every experiment of the paper on a benchmark, and holds what came out."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.replies import Usage
from cr_refiner.errors import InputError
from cr_refiner.evaluation.asking import Progress, quietly
from cr_refiner.evaluation.benchmark import Benchmark, write_whole
from cr_refiner.evaluation.queries import FRAMES, Frame
from cr_refiner.evaluation.report.examples import Example, examples_of
from cr_refiner.evaluation.report.tables import Table, tables_of
from cr_refiner.evaluation.running.cases import Cases, chosen
from cr_refiner.evaluation.running.experiments import Results, run_experiments
from cr_refiner.retrievers.embeddings import MPNET, WORDS, embeddings_named, name_of

REPORT_VERSION = 1


@dataclass(frozen=True, repr=False)
class Report:
    benchmark: Benchmark
    embeddings: str
    model: str | None
    usage: Usage
    both_frames: Results
    results: dict[Frame, Results]
    tables: dict[Frame, dict[str, Table]]
    """By their numbers in the paper, "2" to "9"; "A" to "C" are ours."""
    examples: list[Example]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON values. Figures 3, 4 and 5 draw Tables 8, 9 and 5, and `examples` is Figure 2."""
        return {
            "version": REPORT_VERSION,
            "benchmark": self.benchmark.summary(),
            "embeddings": self.embeddings,
            "model": self.model,
            "usage": self.usage.to_dict(),
            "paper_settings": self.both_frames.settings.model_dump(),
            "tuning": msgspec.to_builtins(self.both_frames.trials),
            "tables": msgspec.to_builtins(self.tables),
            "examples": msgspec.to_builtins(self.examples),
            "methods": {
                frame: {f"{pool}.{key}": run.to_dict() for pool, key, run in results.runs()}
                for frame, results in self.results.items()
            },
        }

    def tuned(self) -> dict[str, Any]:
        """The paper's settings that tuning moved from the preset's own."""
        return self.both_frames.settings.model_dump(exclude_defaults=True)

    def to_html(self) -> str:
        """Needs the `reports` extra."""
        from cr_refiner.evaluation.report.page import report_page

        return report_page(self)

    def save(self, path: str | Path) -> None:
        """Writes `report.json`, the TREC runs and `report.html` into a folder."""
        folder = Path(path)
        write_whole(folder / "report.json", msgspec.json.format(msgspec.json.encode(self.to_dict())))
        for stale in (folder / "runs").glob("test.*.run"):
            stale.unlink()
        for pool, key, run in self.both_frames.runs():
            run.write_trec(folder / "runs" / f"test.{pool}.{key}.run", key)
        write_whole(folder / "report.html", self.to_html().encode())


def run_benchmark(
    benchmark: Benchmark,
    *,
    embeddings: Embeddings | None = None,
    llm: BaseChatModel | ModelCaller | None = None,
    prompts: str | Path | None = None,
    limit: int | None = None,
    tune: bool = True,
    on_progress: Progress = quietly,
) -> Report:
    """Every table, on the test split. `limit` takes a seeded sample of that many test and validation queries.

    Without `tune`, the paper's rows keep the settings that the preset ships with.
    """
    embeddings, caller = embeddings or _embeddings_of(benchmark), ModelCaller.of(llm) if llm else None
    queries = chosen(benchmark, "test", None, limit)
    if not any(query.positives and query.split == "test" for query in queries):
        raise InputError("none of these test queries has a positive; raise the limit, or build a larger benchmark")
    everything = run_experiments(Cases(benchmark.library, queries, on_progress), embeddings, caller, prompts, tune)
    results = {frame: everything.in_frame(frame) for frame in FRAMES}
    tables = {frame: {table.number: table for table in tables_of(each)} for frame, each in results.items()}
    examples = examples_of(results["anchor"], benchmark.library, benchmark.manifest.settings.seed)
    model, usage = (caller.name, caller.usage) if caller else (None, Usage())
    return Report(benchmark, name_of(embeddings), model, usage, everything, results, tables, examples)


def _embeddings_of(benchmark: Benchmark) -> Embeddings:
    # A benchmark may come from anyone, so it cannot choose what is downloaded.
    if (name := benchmark.manifest.embeddings) not in (MPNET, WORDS):
        raise InputError(f'this benchmark was built with the embeddings "{name}"; name them, or others, to run it')
    return embeddings_named(name)
