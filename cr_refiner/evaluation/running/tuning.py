"""Chooses the paper's scalars, and the points that it leaves open, on the validation split alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from msgspec import Struct

from cr_refiner.chains.verifier import Verifier
from cr_refiner.evaluation.intervals import Estimate
from cr_refiner.evaluation.running.baselines import BaseScores
from cr_refiner.evaluation.running.evaluation import Evaluation
from cr_refiner.evaluation.running.paper_method import PaperMethod
from cr_refiner.scoring.paper.settings import PaperSettings

METRIC = "mAP@10"
GRID: dict[str, Sequence[float | str]] = {
    "size_words": ("most_then_last", "most_then_first", "most_or_none", "last"),
    "size_from": ("label", "label_or_box"),
    "unlabelled_style": (0.5, 1.0),
    "size_bonus": (0.25, 0.5, 1.0, 2.0, 4.0),
    "size_penalty": (0.0, 0.1, 0.25, 0.5, 1.0),
    "direction_bonus": (0.5, 1.0, 2.0, 4.0),
    "epsilon": (0.001, 0.01, 0.1, 1.0),
    "tau": (0.1, 1.0, 10.0),
    "prior_weight": (0.1, 0.3, 1.0),
    "additive": ("min", "sum"),  # The mean is the balanced solver, which has its own row.
    "verifier_weight": (0.1, 0.5, 1.0),
}
_TRIED_WITH: dict[str, dict[str, Any]] = {"additive": {"solver": "additive", "router": "none"}}


class Trial(Struct, frozen=True):
    setting: str
    value: float | str
    score: float
    gain: Estimate
    """Over the value that the setting had before."""
    chosen: bool


def tune(method: PaperMethod, base: BaseScores, verifier: Verifier | None) -> tuple[PaperSettings, list[Trial]]:
    """One setting at a time, in the paper's frame. A default gives way only to a gain whose interval excludes zero."""
    cases = [
        c for c in method.cases if c.query.split == "validation" and c.query.in_frame("world") and c.query.positives
    ]
    settings, trials = PaperSettings(), list[Trial]()

    def tried(setting: str, value: float | str) -> Evaluation:
        variant = settings.model_copy(update={setting: value, **_TRIED_WITH.get(setting, {})})
        judge = verifier if setting == "verifier_weight" else None
        return replace(method.on_hard_subsets("Tuning", variant, base, judge, cases), split="validation")

    for setting, values in GRID.items() if cases else ():
        if setting == "verifier_weight" and verifier is None:
            continue
        held = getattr(settings, setting)
        runs = {value: tried(setting, value) for value in dict.fromkeys((*values, held))}
        gains = {value: gain for value, run in runs.items() if (gain := run.minus(runs[held], METRIC))}
        best = max((value for value, gain in gains.items() if gain.low > 0), key=lambda v: gains[v].value, default=held)
        settings = settings.model_copy(update={setting: best})
        for value, gain in gains.items():
            trials.append(Trial(setting, value, sum(runs[value].values(METRIC)) / len(cases), gain, value == best))
    return settings, trials
