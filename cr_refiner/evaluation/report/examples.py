"""Figure 2: what each method puts first, for a few queries that are drawn by lot and not picked."""

import random

from msgspec import Struct

from cr_refiner.evaluation.queries import AXES, Query
from cr_refiner.evaluation.running.evaluation import Evaluation
from cr_refiner.evaluation.running.experiments import Results
from cr_refiner.library.library import RoomLibrary


class Pick(Struct, frozen=True):
    method: str
    room: str
    right: bool
    evidence: str
    """What it has where the edit asks for something, since a plan shows no style."""


class Example(Struct, frozen=True):
    query: str
    axis: str
    room: str
    text: str
    kinds: tuple[str, ...]
    """The kinds that the edit is about."""
    picks: list[Pick]


def examples_of(results: Results, library: RoomLibrary, seed: int) -> list[Example]:
    """One for each axis."""
    paper = "full" if isinstance(results.hard["full"], Evaluation) else "preset"
    runs = [run for key in ("ours", paper, "caption", "pic2word") if isinstance(run := results.hard[key], Evaluation)]
    rng, examples = random.Random(seed), []
    for axis in AXES:
        if able := [q for q in results.queries if q.split == "test" and q.axis == axis and q.positives]:
            query = rng.choice(able)
            firsts = [(run.name, run.outcomes[query.id].ranking[0]) for run in runs]
            picks = [
                Pick(name, room, room in query.positives, _evidence(query, room, library)) for name, room in firsts
            ]
            changes = query.operator.changes
            kinds = {each.kind for each in changes} | {each.new for each in changes if each.aspect == "swap"}
            examples.append(Example(query.id, axis, query.room, query.text, tuple(sorted(kinds)), picks))
    return examples


def _evidence(query: Query, room: str, library: RoomLibrary) -> str:
    match = library.compare(room, query.operator.edit(), query.room)
    evidence = [check.evidence for check in match.checks]
    if match.meets_requirements and room not in query.positives:
        evidence.append("but its furniture is too unlike the reference's")
    return "; ".join(dict.fromkeys(evidence))
