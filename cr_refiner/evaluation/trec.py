"""Ground truth and rankings as TREC files, for trec_eval, ir-measures or ranx."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from cr_refiner.evaluation.benchmark import Benchmark, write_whole
from cr_refiner.evaluation.queries import FRAMES, SPLITS

_SPLITS_A_COLUMN = re.compile(r"[\s%]")


def write_qrels(benchmark: Benchmark, folder: Path) -> None:
    """`SPLIT.FRAME.hard.qrels` and `SPLIT.FRAME.corpus.qrels`. TREC cannot state a zero-target query."""
    for split in SPLITS:
        for frame in FRAMES:
            queries = [(q, set(q.positives)) for q in benchmark.select(split, frame=frame) if q.positives]
            hard = ((q.id, 0, room, int(room in positives)) for q, positives in queries for room in q.hard_subset)
            corpus = ((q.id, 0, room, 1) for q, _ in queries for room in q.positives)
            _write(folder / f"{split}.{frame}.hard.qrels", hard)
            _write(folder / f"{split}.{frame}.corpus.qrels", corpus)


def write_run(rankings: Mapping[str, Sequence[str]], name: str, file: Path) -> None:
    """Scores are minus the ranks: TREC tools sort by score and break ties by id, which would undo our order."""
    rows = (
        (query, "Q0", room, rank, -rank, name)
        for query, rooms in rankings.items()
        for rank, room in enumerate(rooms, start=1)
    )
    _write(file, rows)


def _write(file: Path, rows: Iterable[Sequence[str | int]]) -> None:
    lines = (" ".join([_token(cell) if isinstance(cell, str) else str(cell) for cell in row]) + "\n" for row in rows)
    write_whole(file, "".join(lines).encode())


def _token(text: str) -> str:
    return _SPLITS_A_COLUMN.sub(lambda found: quote(found[0]), text)
