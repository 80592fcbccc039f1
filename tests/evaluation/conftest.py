import pytest

from cr_refiner.evaluation.building.builder import build_benchmark
from cr_refiner.evaluation.report.report import run_benchmark
from cr_refiner.retrievers.embeddings import WordEmbeddings


@pytest.fixture(scope="session")
def stored_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stored") / "benchmark"


@pytest.fixture(scope="session")
def stored(demo_library, stored_folder):
    """A benchmark of the demo rooms."""
    return build_benchmark(demo_library, stored_folder, queries=300, embeddings=WordEmbeddings())


@pytest.fixture(scope="session")
def report(stored):
    return run_benchmark(stored)
