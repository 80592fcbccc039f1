"""Phase 6: models judge a sample of the ground truth. Their verdicts are reported, and change no label."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from cr_refiner.chains.audit import AuditJudge
from cr_refiner.evaluation.asking import Progress, ask_many
from cr_refiner.evaluation.benchmark import Audit
from cr_refiner.evaluation.intervals import Estimate, mean_interval
from cr_refiner.evaluation.queries import Query
from cr_refiner.library.library import RoomLibrary

_PROBES = 3
Probe = tuple[Query, str, bool]


def audit(
    queries: Sequence[Query],
    library: RoomLibrary,
    judges: Sequence[AuditJudge],
    size: int,
    seed: int,
    on_progress: Progress,
) -> Audit:
    """Three positives and three distractors for each of `size` queries. A second judge sees the same."""
    probes = list(_probes(queries, size, random.Random(f"{seed} audit")))
    first, *others = (_verdicts(judge, probes, library, on_progress) for judge in judges)
    judged = [(positive, said) for (_, _, positive), said in zip(probes, first, strict=True) if said is not None]
    both = [pair for second in others for pair in zip(first, second, strict=True) if None not in pair]
    return Audit(
        judge=judges[0].caller.name,
        positives_accepted=_rate(said for positive, said in judged if positive),
        distractors_rejected=_rate(not said for positive, said in judged if not positive),
        failed=sum(verdicts.count(None) for verdicts in (first, *others)),
        second_judge=judges[1].caller.name if others else None,
        agreement=_rate(one == two for one, two in both),
        confusion=dict(Counter("/".join("yes" if said else "no" for said in pair) for pair in both)),
    )


def _probes(queries: Sequence[Query], size: int, rng: random.Random) -> Iterator[Probe]:
    # A judge is shown places as seen from the anchor, so it cannot judge a direction in the world frame.
    able = [query for query in queries if query.positives and query.in_frame("anchor")]
    for query in rng.sample(able, min(size, len(able))):
        for positive in (True, False):
            rooms = [room for room in query.hard_subset if (room in query.positives) == positive]
            yield from ((query, room, positive) for room in rooms[:_PROBES])


def _verdicts(
    judge: AuditJudge, probes: Sequence[Probe], library: RoomLibrary, on_progress: Progress
) -> list[bool | None]:
    questions = [judge.question(q.text, library[q.room], library[room], library.vocabulary) for q, room, _ in probes]
    return ask_many(judge.caller, questions, f"Auditing with {judge.caller.name}", on_progress)


def _rate(answers: Iterable[bool]) -> Estimate | None:
    return mean_interval(values) if (values := list(answers)) else None
