"""Building a 5,000-query benchmark and running every table, with vectors cached and no model."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import corpora
from benchmarks.harness import PAPER, SMALL, Row, scan_seconds, seconds
from cr_refiner.evaluation.benchmark import Benchmark
from cr_refiner.evaluation.building.builder import build_benchmark
from cr_refiner.evaluation.report.report import run_benchmark
from cr_refiner.retrievers.embeddings import WordEmbeddings

SIZES = (SMALL, PAPER)
QUERIES, SCANS = 5_000, 50_000


def run(size: int) -> Iterator[Row]:
    # Once they are cached, word vectors cost what MPNet's do: both have 768 dimensions.
    library, embeddings = corpora.library(size), WordEmbeddings()
    run_benchmark(build_benchmark(library, queries=QUERIES, embeddings=embeddings), limit=10)
    budget, baseline = SCANS * scan_seconds(size), f"{SCANS:,} flat FAISS scans"
    target = 1 if size == PAPER else None
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "benchmark")
        (building,) = seconds([lambda: build_benchmark(library, folder, queries=QUERIES, embeddings=embeddings)])
        yield Row(f"build a benchmark of {QUERIES:,} queries", building, baseline, budget, at_most=target)
        (running,) = seconds([lambda: run_benchmark(Benchmark.open(folder)).save(folder / "report")])
        yield Row("run every table and write the report", running, baseline, budget, at_most=target)
