"""Seeded 95% bootstrap intervals over cases, for one method or for the difference between two."""

from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from cr_refiner.errors import InputError

RESAMPLES = 1_000
_SEED = 42
_CELLS_AT_ONCE = 2_000_000


class Estimate(Struct, frozen=True):
    """A figure, its 95% percentile-bootstrap interval, and the number of cases behind it."""

    value: float
    low: float
    high: float
    n: int

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0

    def __format__(self, spec: str) -> str:
        """`f"{estimate:+.2f}"` gives "+0.12 [+0.08, +0.17]"."""
        spec = spec or ".3f"
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def interval(statistic: Callable[..., Any], *columns: ArrayLike) -> Estimate:
    """`statistic(*columns, axis=-1)` with its interval. The columns hold a value a case, and are resampled together."""
    arrays = [np.asarray(column, dtype=np.float64) for column in columns]
    sizes = [len(array) for array in arrays]
    if len(set(sizes)) != 1 or not sizes[0]:
        raise InputError(f"an interval needs the same cases in each column, and at least one; these have {sizes}")
    cases, random = sizes[0], np.random.default_rng(_SEED)
    step = max(1, _CELLS_AT_ONCE // cases)
    draws = (random.integers(cases, size=(min(step, RESAMPLES - done), cases)) for done in range(0, RESAMPLES, step))
    resampled = np.concatenate([statistic(*(array[draw] for array in arrays), axis=-1) for draw in draws])
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(float(statistic(*arrays, axis=-1)), float(low), float(high), cases)


def mean_interval(values: ArrayLike) -> Estimate:
    """The mean of a value a case, such as right or wrong."""
    return interval(np.mean, values)


def paired_difference(values: ArrayLike, baseline: ArrayLike) -> Estimate:
    """The mean of `values` less that of `baseline`, which holds the same cases in the same order."""
    return interval(lambda ours, theirs, axis: np.mean(ours - theirs, axis=axis), values, baseline)
