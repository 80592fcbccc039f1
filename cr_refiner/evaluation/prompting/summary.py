"""The figures of a trial, as plain data."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from msgspec import Struct
from scipy.stats import binomtest

from cr_refiner.chains.replies import FREE, Usage
from cr_refiner.evaluation.intervals import Estimate, mean_interval, paired_difference
from cr_refiner.evaluation.prompting.trial import Row, Trial

BINS = 5


class Bin(Struct, frozen=True):
    """Verdicts of about one confidence, and the share of their rooms that do show the edit."""

    verdicts: int
    confidence: float
    share_right: float


class Calibration(Struct, frozen=True):
    brier: float
    expected_error: float
    bins: list[Bin]


class Answered(Struct, frozen=True):
    id: str
    edit: str
    right: bool
    got: str


class Score(Struct, frozen=True):
    label: str
    accuracy: Estimate
    """The share of cases that are wholly right, with Wilson's interval, which holds for few cases too."""
    fields: dict[str, float]
    axes: dict[str, Estimate]
    retrieval: Estimate
    calibration: Calibration | None
    cost: Usage
    """Of these replies when they were first asked for, so that a cached variant does not look free."""
    spent: Usage
    median_seconds: float | None
    unanswered: list[str]
    cases: list[Answered]


class Flip(Struct, frozen=True):
    id: str
    edit: str
    before: str
    after: str


class Comparison(Struct, frozen=True):
    label: str
    baseline: str
    accuracy: Estimate
    retrieval: Estimate
    p_value: float
    """McNemar's exact test."""
    fixed: list[Flip]
    broken: list[Flip]


class Summary(Struct, frozen=True):
    task: str
    retrieval: str
    rows: list[Score]
    comparisons: list[Comparison]


def summarise(trial: Trial, rows: Sequence[Row]) -> Summary:
    """Several variants are each held against the first; a lone one, against the built-in parser."""
    baseline, *others = rows[1:] if len(rows) > 2 else rows
    comparisons = [_compare(trial, row, baseline) for row in others]
    return Summary(trial.task.name, trial.task.retrieval, [_score(trial, row) for row in rows], comparisons)


def calibration_of(forecasts: Sequence[tuple[float, bool]]) -> Calibration | None:
    if not forecasts:
        return None
    groups = ([each for each in forecasts if min(int(each[0] * BINS), BINS - 1) == index] for index in range(BINS))
    bins = [Bin(len(group), *map(fmean, zip(*group, strict=True))) for group in groups if group]
    error = sum(each.verdicts * abs(each.confidence - each.share_right) for each in bins) / len(forecasts)
    return Calibration(fmean((confidence - truth) ** 2 for confidence, truth in forecasts), error, bins)


def _score(trial: Trial, row: Row) -> Score:
    by_axis: dict[str, list[bool]] = {}
    for axis, mark in zip(trial.axes, row.marks, strict=True):
        by_axis.setdefault(axis, []).append(mark.right)
    return Score(
        label=row.label,
        accuracy=_share([mark.right for mark in row.marks]),
        fields={name: fmean(mark.fields[name] for mark in row.marks) for name in trial.task.fields},
        axes={axis: _share(rights) for axis, rights in by_axis.items()},
        retrieval=mean_interval(_column(row, "retrieval")),
        calibration=calibration_of([each for mark in row.marks for each in mark.forecasts]),
        cost=sum((reply.first_usage for reply in row.replies), FREE),
        spent=row.spent,
        median_seconds=median(reply.first_usage.seconds for reply in row.replies) if row.replies else None,
        unanswered=row.unanswered,
        cases=[Answered(c.id, c.edit, mark.right, mark.got) for c, mark in zip(trial.cases, row.marks, strict=True)],
    )


def _compare(trial: Trial, row: Row, baseline: Row) -> Comparison:
    flips: dict[bool, list[Flip]] = {True: [], False: []}
    for case, before, after in zip(trial.cases, baseline.marks, row.marks, strict=True):
        if before.right != after.right:
            flips[after.right].append(Flip(case.id, case.edit, before.got, after.got))
    fixed, broken = flips[True], flips[False]
    p_value = float(binomtest(len(fixed), len(fixed + broken)).pvalue) if fixed or broken else 1.0
    accuracy, retrieval = (paired_difference(_column(row, n), _column(baseline, n)) for n in ("right", "retrieval"))
    return Comparison(row.label, baseline.label, accuracy, retrieval, p_value, fixed, broken)


def _column(row: Row, name: str) -> list[Any]:
    return [getattr(mark, name) for mark in row.marks]


def _share(rights: Sequence[bool]) -> Estimate:
    low, high = binomtest(sum(rights), len(rights)).proportion_ci(method="wilson")
    return Estimate(fmean(rights), float(low), float(high), len(rights))
