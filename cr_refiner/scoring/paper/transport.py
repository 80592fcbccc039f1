"""Eq. 2: the cost of moving the query's unit of mass onto a candidate's objects."""

import numpy as np

from cr_refiner.scoring.paper.columns import Floats, PaperColumns
from cr_refiner.scoring.paper.settings import PaperSettings

EMPTY_ROOM_COST = 1.0


def solve(costs: Floats, columns: PaperColumns, settings: PaperSettings) -> Floats:
    """<T, M> for each room, where `costs` holds the rooms' 1 x G matrices end to end."""
    if settings.solver == "additive" and settings.additive != "mean":
        solved = columns.min_per_room(costs) if settings.additive == "min" else columns.sum_per_room(costs)
    elif settings.engine == "pot" and settings.solver != "additive":
        rows = (costs[start : start + count] for start, count in zip(columns.starts, columns.counts, strict=True))
        solved = np.array([solve_with_pot(row, settings) if len(row) else 0.0 for row in rows])
    elif settings.solver == "unbalanced":
        solved = _unbalanced(costs, columns, settings.epsilon, settings.tau)
    else:
        # With one source and both marginals fixed, the only plan is the uniform one.
        solved = columns.sum_per_room(costs) / np.maximum(columns.counts, 1)
    return np.where(columns.counts > 0, solved, EMPTY_ROOM_COST)


def solve_with_pot(costs: Floats, settings: PaperSettings) -> float:
    """One room, by POT's Sinkhorn iterations."""
    import ot  # Seconds, where torch is installed.

    source, targets, matrix = np.ones(1), np.full(len(costs), 1 / len(costs)), costs[None, :]
    if settings.solver == "balanced":
        plan = ot.sinkhorn(source, targets, matrix, settings.epsilon)
    else:
        # POT's KL from a plan of ones is minus Shannon's entropy, less the mass; epsilon on each cost puts that back.
        epsilon, slack = settings.epsilon, (settings.tau, 0)
        plan = ot.sinkhorn_unbalanced(source, targets, matrix + epsilon, epsilon, slack, c=np.ones_like(matrix))
    return float((plan * matrix).sum())


def _unbalanced(costs: Floats, columns: PaperColumns, epsilon: float, tau: float) -> Floats:
    """With K = exp(-M / epsilon - 1), the plan is m K / sum K, and its mass m is (sum K) ^ (epsilon / (epsilon + tau)).

    Each room's least cost is taken out of the exponent, so nothing underflows.
    """
    least = columns.min_per_room(costs)
    kernel = np.exp((least[columns.room_of] - costs) / epsilon)
    totals = np.maximum(columns.sum_per_room(kernel), 1.0)
    mass = np.exp((epsilon * (np.log(totals) - 1) - least) / (epsilon + tau))
    solved: Floats = mass * columns.sum_per_room(kernel * costs) / totals
    return solved
