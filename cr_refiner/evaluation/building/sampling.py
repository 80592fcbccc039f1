"""Draws operators until each axis has its share of queries, checking each and finding its positives."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from cr_refiner.evaluation.benchmark import Layer, Settings
from cr_refiner.evaluation.building.mining import Miner
from cr_refiner.evaluation.building.truth import GroundTruth
from cr_refiner.evaluation.building.validation import Checks, check_rooms
from cr_refiner.evaluation.intervals import Estimate, mean_interval
from cr_refiner.evaluation.queries import Frame, Operator, Query
from cr_refiner.library.library import RoomLibrary
from cr_refiner.rooms.room import Room

Group = tuple[str, Frame | None]
WEIGHTS: dict[Group, int] = {
    ("style", None): 6,
    ("material", None): 6,
    ("swap", None): 3,
    ("resize", None): 3,
    ("distance", None): 2,
    ("direction", "anchor"): 4,
    ("direction", "world"): 4,
    ("style + material", None): 3,
    ("style + direction", "anchor"): 3,
    ("style + direction", "world"): 3,
}
"""In either frame, each of the five axes weighs 6."""
ZERO_TARGET_SHARE = 0.21
_MOST_TRIES = 12
_SOURCES_A_QUERY = 4


class Sample(Struct, frozen=True):
    """Queries that have their positives and no words yet."""

    queries: list[Query]
    counts: dict[str, int]
    layers: list[Layer]
    frame_agreement: Estimate | None


def sample_queries(library: RoomLibrary, settings: Settings, on_query: Callable[[int], None]) -> Sample:
    rooms = list(library.rooms())
    truth, checks, counts = GroundTruth(library, rooms), Checks(), Counter[str]()
    operators = _mine(rooms, library, settings, counts)
    wanted: dict[Group | None, int] = {None: round(settings.queries * ZERO_TARGET_SHARE)}
    wanted |= _shares(settings.queries - wanted[None])
    queries: list[Query] = []
    for group, operator in _in_turn(operators, wanted):
        counts["synthetic targets"] += 1
        target = truth.target(operator)
        if not check_rooms(truth.reference(operator), target, library.vocabulary, checks):
            continue
        meeting = truth.meeting(operator)
        positives = meeting[truth.overlap(target.room, meeting) >= settings.comparable]
        if len(meeting) and not len(positives) and not settings.unlike_is_zero_target:
            counts["dropped, met only by unlike rooms"] += 1
        elif wanted[slot := group if len(positives) else None]:
            wanted[slot] -= 1
            room_type = library.vocabulary.room_type(rooms[library.row_of(operator.room)].type)
            ids = tuple(sorted(rooms[row].id for row in positives.tolist()))
            queries.append(Query(f"q{len(queries) + 1}", operator, room_type, ids))
            on_query(len(queries))
        else:
            counts["dropped, beyond their share"] += 1
    return Sample(queries, dict(counts), checks.layers(), _frame_agreement(queries, truth))


def _mine(
    rooms: Sequence[Room], library: RoomLibrary, settings: Settings, counts: Counter[str]
) -> dict[Group, list[Operator]]:
    rng = random.Random(f"{settings.seed} sampling")
    sources = rng.sample(sorted(rooms, key=lambda room: room.id), min(len(rooms), settings.queries * _SOURCES_A_QUERY))
    miner, groups = Miner(sources, library.vocabulary, settings.seed), defaultdict[Group, list[Operator]](list)
    for room in sources:
        operators = miner.operators(room)
        counts.update({"source rooms": int(bool(operators)), "operators": len(operators)})
        for operator in operators:
            groups[operator.variant, operator.frame].append(operator)
    for operators in groups.values():
        rng.shuffle(operators)
    return groups


def _shares(total: int) -> dict[Group | None, int]:
    edges = np.round(np.cumsum([0, *WEIGHTS.values()]) * total / sum(WEIGHTS.values())).astype(int)
    return dict(zip(WEIGHTS, np.diff(edges).tolist(), strict=True))


def _in_turn(
    operators: dict[Group, list[Operator]], wanted: dict[Group | None, int]
) -> Iterator[tuple[Group, Operator]]:
    """Takes from each group by its weight, for as long as it, or the zero-target share, is still short."""
    left = {group: operators[group][: (wanted[group] + 1) * _MOST_TRIES] for group in WEIGHTS}
    turns = [group for group, weight in WEIGHTS.items() for _ in range(weight)]
    while any(left.values()):
        for group in turns:
            if not (wanted[group] or wanted[None]):
                left[group].clear()
            elif left[group]:
                yield group, left[group].pop()


def _frame_agreement(queries: Sequence[Query], truth: GroundTruth) -> Estimate | None:
    directions = [q.operator for q in queries if (q.operator.variant, q.operator.frame) == ("direction", "anchor")]
    pairs = ((truth.meeting(each), truth.meeting(replace(each, frame="world"))) for each in directions)
    shares = [np.isin(ours, theirs).mean() for ours, theirs in pairs if len(ours)]
    return mean_interval(shares) if shares else None
