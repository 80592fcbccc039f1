"""What every benchmark shares. A benchmark is a module with `run(size: int) -> Iterable[Row]` and `SIZES`."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

SMALL, PAPER, MILLION = 3_000, 23_381, 1_000_000


@dataclass(frozen=True)
class Row:
    """One of our figures beside its baseline, both in `unit`."""

    what: str
    ours: float
    baseline_name: str
    baseline: float
    at_most: float | None = None
    """The target for ours / baseline; 1/20 for "20 times faster"."""
    unit: str = "s"

    @property
    def ratio(self) -> float:
        return self.ours / self.baseline


def seconds(calls: Iterable[Callable[[], object]]) -> np.ndarray:
    """How long each call took."""
    taken = []
    for call in calls:
        start = time.perf_counter()
        call()
        taken.append(time.perf_counter() - start)
    return np.array(taken)


def median_seconds(call: Callable[[], object], repeats: int = 7) -> float:
    """The median of `repeats` calls, after one to warm up."""
    call()
    return float(np.median(seconds([call] * repeats)))


@lru_cache
def scan_seconds(size: int) -> float:
    """One "scan": a top-10 search of a flat 768-d FAISS index of `size` vectors."""
    import faiss

    block = np.random.default_rng(0).standard_normal((min(size, 50_000), 768), dtype=np.float32)
    index = faiss.IndexFlatIP(768)
    while index.ntotal < size:
        index.add(block[: size - index.ntotal])
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)  # One query is one thread's work on both sides, and FAISS is fastest so.
    try:
        return median_seconds(lambda: index.search(block[:1], 10), repeats=9 if size > 100_000 else 99)
    finally:
        faiss.omp_set_num_threads(threads)
