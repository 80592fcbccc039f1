"""The best one-to-one pairing of two small sets. SciPy's solver cannot be called from compiled code."""

import math

import numpy as np
from numpy.typing import NDArray

from cr_refiner.rooms.compiling import step

_ROW_PRICE, _COLUMN_PRICE, _SLACK = range(3)
OWNER, _CAME_FROM, _VISITED = range(3)


@step
def assign(
    gains: NDArray[np.float64], rows: int, columns: int, prices: NDArray[np.float64], links: NDArray[np.int64]
) -> float:
    """The greatest sum of `gains[row, column]` with a column for each row, by shortest augmenting paths.

    Rows and columns count from 1, and there are no fewer columns than rows. `prices` and `links` are scratch space;
    afterwards `links[OWNER, column]` is the column's row, or 0.
    """
    for column in range(columns + 1):
        prices[_ROW_PRICE, column] = prices[_COLUMN_PRICE, column] = 0.0
        links[OWNER, column] = 0
    for row in range(1, rows + 1):
        for column in range(columns + 1):
            prices[_SLACK, column] = math.inf
            links[_VISITED, column] = 0
        links[OWNER, 0] = row
        at = 0
        while links[OWNER, at]:
            links[_VISITED, at] = 1
            owner, least, nearest = links[OWNER, at], math.inf, 0
            for column in range(1, columns + 1):
                if not links[_VISITED, column]:
                    slack = -gains[owner, column] - prices[_ROW_PRICE, owner] - prices[_COLUMN_PRICE, column]
                    if slack < prices[_SLACK, column]:
                        prices[_SLACK, column] = slack
                        links[_CAME_FROM, column] = at
                    if prices[_SLACK, column] < least:
                        least, nearest = prices[_SLACK, column], column
            for column in range(columns + 1):
                if links[_VISITED, column]:
                    prices[_ROW_PRICE, links[OWNER, column]] += least
                    prices[_COLUMN_PRICE, column] -= least
                else:
                    prices[_SLACK, column] -= least
            at = nearest
        while at:
            links[OWNER, at] = links[OWNER, links[_CAME_FROM, at]]
            at = links[_CAME_FROM, at]
    return float(prices[_COLUMN_PRICE, 0])
