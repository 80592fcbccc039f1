"""Every method that the paper's tables hold, run once on the validation and test queries of both frames."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from langchain_core.embeddings import Embeddings

from cr_refiner.chains.calling import ModelCaller
from cr_refiner.chains.edit_reader import EditReader
from cr_refiner.chains.verifier import Verifier
from cr_refiner.evaluation.asking import read_entities, tracked
from cr_refiner.evaluation.queries import Frame, Query
from cr_refiner.evaluation.running import baselines
from cr_refiner.evaluation.running.baselines import BaseScores
from cr_refiner.evaluation.running.cases import Cases
from cr_refiner.evaluation.running.evaluation import Evaluation, Pool
from cr_refiner.evaluation.running.paper_method import PaperMethod
from cr_refiner.evaluation.running.tuning import Trial, tune
from cr_refiner.scoring.paper.settings import PaperSettings

PAPER_BASES = ("caption", "cirevl", "pic2word")
BASES = (*PAPER_BASES, "edited-caption")
POOLS = (10, 50, 100, 500, 1000)
_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "additive": ("Additive cost, no prior", {"solver": "additive", "router": "none"}),
    "balanced": ("Balanced OT, no prior", {"solver": "balanced", "router": "none"}),
    "unbalanced": ("Unbalanced OT, no prior", {"router": "none"}),
    "bbox": ("Unbalanced OT, bbox prior", {"router": "bbox"}),
    "oracle": ("Unbalanced OT, oracle router", {"router": "oracle"}),
    "preset": ("Paper preset, no verifier", {}),
    "preset-balanced": ("Balanced OT, axis prior", {"solver": "balanced"}),
}
_VERIFIED_VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "full": ("Paper preset with verifier", {}),
    "full-balanced": ("With verifier: balanced OT", {"solver": "balanced"}),
    "full-no-prior": ("With verifier: no prior", {"router": "none"}),
    "full-bbox": ("With verifier: bbox prior", {"router": "bbox"}),
    "full-oracle": ("With verifier: oracle router", {"router": "oracle"}),
}
NAMES = {
    **baselines.NAMES,
    "untuned": "Paper preset, untuned",
    **{key: name for key, (name, _) in (_VARIANTS | _VERIFIED_VARIANTS).items()},
}


class NotRun(NamedTuple):
    reason: str = "needs a model"


@dataclass(frozen=True)
class Results:
    """By method, on hard subsets and on the whole library."""

    queries: Sequence[Query]
    hard: dict[str, Evaluation | NotRun]
    corpus: dict[str, Evaluation | NotRun]
    settings: PaperSettings
    trials: list[Trial]

    def runs(self) -> list[tuple[Pool, str, Evaluation]]:
        pools: dict[Pool, dict[str, Evaluation | NotRun]] = {"hard": self.hard, "corpus": self.corpus}
        return [(pool, key, run) for pool in pools for key, run in pools[pool].items() if isinstance(run, Evaluation)]

    def in_frame(self, frame: Frame) -> "Results":
        def keep(query: Query) -> bool:
            return query.in_frame(frame)

        hard, corpus = (
            {key: run.where(keep) if isinstance(run, Evaluation) else run for key, run in runs.items()}
            for runs in (self.hard, self.corpus)
        )
        return replace(self, queries=list(filter(keep, self.queries)), hard=hard, corpus=corpus)


def run_experiments(
    cases: Cases, embeddings: Embeddings, caller: ModelCaller | None, prompts: str | Path | None, tuned: bool
) -> Results:
    vocabulary, verifier = cases.library.vocabulary, Verifier(caller, prompts=prompts) if caller else None
    paper = PaperMethod(cases, read_entities(cases.asked, vocabulary, caller, prompts, cases.on_progress))
    texts = baselines.TextScores(cases, embeddings)
    caption = texts.of("caption")
    settings, trials = tune(paper, caption, verifier) if tuned else (PaperSettings(), [])
    results = Results(cases.queries, {"random": baselines.random_order(cases)}, {}, settings, trials)
    results.hard["untuned"] = paper.on_hard_subsets(NAMES["untuned"], PaperSettings(), caption)

    _add_base(results, "caption", caption, paper)
    _add_base(results, "cirevl", texts.of_cirevl(caller, prompts) if caller else None, paper)
    for key in ("pic2word", "edited-caption"):
        _add_base(results, key, texts.of(key), paper)
    results.hard["wl"] = baselines.wl_scores(cases).on_hard_subsets()
    for key, (name, changes) in _VARIANTS.items():
        results.hard[key] = paper.on_hard_subsets(name, settings.model_copy(update=changes), caption)
    for key, (name, changes) in _VERIFIED_VARIANTS.items():
        variant = settings.model_copy(update=changes)
        results.hard[key] = paper.on_hard_subsets(name, variant, caption, verifier) if verifier else NotRun()

    reader = EditReader(caller, prompts=prompts)
    readings = (reader.read(text, room, vocabulary).edit for text, room in cases.asked)
    edits = tracked(readings, "Parsing", len(cases), cases.on_progress)
    results.hard["ours"] = baselines.ours_on_hard_subsets(cases, edits)
    results.corpus["ours"] = baselines.ours_on_corpus(cases, edits)
    return results


def _add_base(results: Results, key: str, base: BaseScores | None, paper: PaperMethod) -> None:
    """The retriever alone, and with the paper preset over it."""
    over = f"preset-over-{key}"
    if base is None:
        results.hard.update(dict.fromkeys((key, over), NotRun()))
        results.corpus.update(dict.fromkeys((key, *(f"{over}-{k}" for k in POOLS)), NotRun()))
        return
    name, nearest = f"{base.name} + paper preset", base.nearest()
    results.hard[key] = base.on_hard_subsets()
    results.hard[over] = paper.on_hard_subsets(name, results.settings, base)
    results.corpus[key] = base.on_corpus(nearest)
    reranked = paper.on_nearest(name, results.settings, nearest, POOLS)
    results.corpus.update({f"{over}-{k}": run for k, run in reranked.items()})
