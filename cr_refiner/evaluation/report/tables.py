"""The paper's Tables 2 to 9, and three of our own, from the results in one frame."""

import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

import numpy as np
from msgspec import Struct

from cr_refiner.evaluation.intervals import Estimate, mean_interval
from cr_refiner.evaluation.queries import AXES, REGISTERS, Query
from cr_refiner.evaluation.running.evaluation import ABSTENTION, METRICS, Evaluation
from cr_refiner.evaluation.running.experiments import BASES, NAMES, PAPER_BASES, POOLS, NotRun, Results

T = TypeVar("T")
Cells = Mapping[str, Estimate | None]
DEPTHS = (1, 5, 10, 50, 100, 500, 1000)
_BY_AXIS = ("Overall", *AXES)
_HEADLINE = ("R@1", "R@10", "mAP@10")
_GAINS = ("R@1", "mAP@10")


class Row(Struct, frozen=True):
    method: str
    label: str
    cells: dict[str, Estimate]
    paper: dict[str, float]
    """What the paper reports for the same cells, on its own benchmark."""
    not_run: str | None = None
    difference: bool = False


class Table(Struct, frozen=True):
    number: str
    title: str
    columns: tuple[str, ...]
    rows: list[Row]


def tables_of(results: Results) -> list[Table]:
    makers = (_main, _by_axis, _plug_in, _ablation, _intervals, _gain_intervals, _recall, _pipeline, _whole_library)
    variants = sorted({query.operator.variant for query in results.queries}, key=lambda name: ("+" in name, name))
    return [
        *(make(results) for make in makers),
        _sliced(results, "B", "R@1 by kind of edit", variants, attrgetter("operator.variant")),
        _sliced(results, "C", "R@1 by register", REGISTERS, attrgetter("register")),
    ]


def _main(results: Results) -> Table:
    methods = ("random", *BASES, "additive", "balanced", "unbalanced", "bbox", "preset", "full", "untuned", "ours")
    columns = (*METRICS, ABSTENTION)
    return Table("2", "Hard subsets", columns, _rows("2", methods, results.hard, _metrics(columns)))


def _by_axis(results: Results) -> Table:
    rows = _rows("3", ("random", "caption", "pic2word", "wl", "preset", "full", "ours"), results.hard, _axes)
    for method in ("preset", "full", "ours"):
        rows.append(_difference("3", method, "caption", results, _axis_gains))
    return Table("3", "R@1 by axis", _BY_AXIS, rows)


def _plug_in(results: Results) -> Table:
    def cells(alone: Evaluation, reranked: Evaluation) -> Cells:
        return {
            column: figure
            for m in _GAINS
            for column, figure in (
                (f"{m} alone", alone.estimate(m)),
                (f"{m} reranked", reranked.estimate(m)),
                (f"Δ {m}", reranked.minus(alone, m)),
            )
        }

    rows = [_row("4", base, cells, results.hard[base], results.hard[f"preset-over-{base}"]) for base in BASES]
    rows.append(_average_gain(results))
    ours = results.hard["caption"], results.hard["ours"]
    rows.append(_row("4", "ours", cells, *ours, label="Caption, reranked by our default"))
    return Table("4", "The paper preset over each base retriever, with no verifier", tuple(rows[0].cells), rows)


def _average_gain(results: Results) -> Row:
    pairs = [(results.hard[base], results.hard[f"preset-over-{base}"]) for base in PAPER_BASES]
    run = [(a, b) for a, b in pairs if isinstance(a, Evaluation) and isinstance(b, Evaluation)]
    gains = {f"Δ {m}": np.mean([np.subtract(b.values(m), a.values(m)) for a, b in run], axis=0) for m in _GAINS}
    cells = {column: mean_interval(gain) for column, gain in gains.items() if len(gain)}
    return Row("average", f"Mean of {', '.join(a.name for a, _ in run)}", cells, _paper("4", "average"))


def _ablation(results: Results) -> Table:
    verified = ("full", "full-balanced", "full-no-prior", "full-bbox", "full-oracle")
    methods = (*verified, "preset", "preset-balanced", "unbalanced", "bbox", "oracle", "ours")
    rows = _rows("5", methods, results.hard, lambda run: {**_axes(run), "mAP@10": run.estimate("mAP@10")})
    return Table("5", "Ablations and routers: R@1, with the verifier and without", (*_BY_AXIS, "mAP@10"), rows)


def _intervals(results: Results) -> Table:
    columns = (*_HEADLINE, ABSTENTION)
    rows = _rows("2", ("caption", "pic2word", "preset", "full", "ours"), results.hard, _metrics(columns))
    for method, baseline in (("preset", "pic2word"), ("full", "preset"), ("ours", "preset")):
        rows.append(_difference("6", method, baseline, results, lambda a, b: {m: a.minus(b, m) for m in columns}))
    return Table("6", "95% intervals, and paired differences", columns, rows)


def _gain_intervals(results: Results) -> Table:
    columns = tuple(f"Δ {metric}" for metric in _GAINS)
    rows = [
        Row(row.method, row.label, _only(row.cells, columns), _only(row.paper, columns), row.not_run)
        for row in _plug_in(results).rows
    ]
    return Table("7", "95% intervals of the gains in Table 4", columns, rows)


def _recall(results: Results) -> Table:
    columns = tuple(f"R@{k}" for k in DEPTHS)
    rows = _rows("8", BASES, results.corpus, _metrics(columns))
    rows += _rows("8", ("ours",), results.corpus, _metrics(columns[:3]))
    return Table("8", "Recall over the whole library", columns, rows)


def _pipeline(results: Results) -> Table:
    columns = ("Alone", *(f"K={k}" for k in POOLS))

    def cells(*runs: Evaluation) -> Cells:
        return {column: run.estimate("R@1") for column, run in zip(columns, runs, strict=False)}

    rows = [
        _row("9", base, cells, results.corpus[base], *(results.corpus[f"preset-over-{base}-{k}"] for k in POOLS))
        for base in BASES
    ]
    rows.append(_row("9", "ours", cells, results.corpus["ours"]))
    return Table("9", "R@1 over the whole library, when the paper preset reranks a retriever's best K", columns, rows)


def _whole_library(results: Results) -> Table:
    columns = (*_BY_AXIS, "mAP@10", ABSTENTION)
    rows = _rows("A", (*BASES, "ours"), results.corpus, lambda run: {**_axes(run), **_metrics(columns[-2:])(run)})
    return Table("A", "The whole library: R@1 by axis, and abstention", columns, rows)


def _sliced(
    results: Results, number: str, title: str, slices: Sequence[str], slice_of: Callable[[Query], str]
) -> Table:
    def cells(run: Evaluation) -> Cells:
        return {name: run.where(lambda query, n=name: slice_of(query) == n).estimate("R@1") for name in slices}  # type: ignore[misc]

    rows = _rows(number, ("random", "caption", "pic2word", "preset", "full", "ours"), results.hard, cells)
    rows.append(_row(number, "ours", cells, results.corpus["ours"], label=f"{NAMES['ours']}, whole library"))
    return Table(number, title, tuple(slices), rows)


def _metrics(columns: Sequence[str]) -> Callable[[Evaluation], Cells]:
    return lambda run: {column: run.estimate(column) for column in columns}


def _axes(run: Evaluation) -> Cells:
    return {"Overall": run.estimate("R@1"), **{axis: run.on_axis(axis).estimate("R@1") for axis in AXES}}


def _axis_gains(run: Evaluation, baseline: Evaluation) -> Cells:
    return {"Overall": run.minus(baseline), **{axis: run.on_axis(axis).minus(baseline.on_axis(axis)) for axis in AXES}}


def _rows(
    table: str, methods: Iterable[str], runs: Mapping[str, Evaluation | NotRun], cells: Callable[[Evaluation], Cells]
) -> list[Row]:
    return [_row(table, method, cells, runs[method]) for method in methods]


def _difference(table: str, method: str, baseline: str, results: Results, cells: Callable[..., Cells]) -> Row:
    label = f"{NAMES[method]} − {NAMES[baseline]}"
    row = _row(table, f"{method} - {baseline}", cells, results.hard[method], results.hard[baseline], label=label)
    return Row(row.method, row.label, row.cells, row.paper, row.not_run, difference=True)


def _row(table: str, method: str, cells: Callable[..., Cells], *runs: Evaluation | NotRun, label: str = "") -> Row:
    missing = next((run.reason for run in runs if isinstance(run, NotRun)), None)
    figures = {} if missing else {column: figure for column, figure in cells(*runs).items() if figure}
    return Row(method, label or NAMES[method], figures, _paper(table, method), missing)


def _only(values: Mapping[str, T], columns: Sequence[str]) -> dict[str, T]:
    return {column: value for column, value in values.items() if column in columns}


def _paper(table: str, method: str) -> dict[str, float]:
    return _paper_figures().get(table, {}).get(method, {})


@cache
def _paper_figures() -> dict[str, dict[str, dict[str, float]]]:
    return tomllib.loads(Path(__file__).with_name("paper_figures.toml").read_text(encoding="utf-8"))
