"""How many samples it takes to reach a test error."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .arguments import LARGEST_SIZE, Floats, broadcast, features, nonnegative, ridges
from .risk import predict
from .solver import highest_log_gamma, scan_start
from .sums import SumTable
from .task import Task
from .tuning import optimal_ridge

# Sizes are searched four decades at a time, since most answers are small.
STAGES = np.geomspace(1e4, LARGEST_SIZE, 10)
SIZES_A_STAGE = 160
PARTS = 16


def samples_for_error(
    task: Task, error: ArrayLike, k: ArrayLike = math.inf, ridge: ArrayLike | Literal["optimal"] = 0.0
) -> Floats:
    """The least whole n whose test error is at most `error`, or `inf` if no n up to 1e40 reaches it.

    At a fixed ridge the error can rise again at larger n. At `ridge="optimal"` it cannot (Theorem 1).

    >>> print(samples_for_error(Task.powerlaw(alpha=1.5, beta=1.5), error=0.1))
    1413.0
    """
    tuned = isinstance(ridge, str) and ridge == "optimal"
    grid = broadcast(error=nonnegative("error", error), k=features(k), ridge=ridges(0 if tuned else ridge))
    sizes = [
        _least_samples(task, error, k, None if tuned else ridge) for error, k, ridge in np.broadcast(*grid)
    ]
    return np.reshape(sizes, grid[0].shape)[()]


def _least_samples(task: Task, error: float, k: float, ridge: float | None) -> float:
    def test(n: Floats) -> Floats:
        return (optimal_ridge(task, n, k) if ridge is None else predict(task, n, k, ridge)).test

    for start, stop in zip([1, *STAGES[:-1] / 2], STAGES, strict=True):
        sizes = np.geomspace(start, stop, SIZES_A_STAGE)
        if ridge is not None and ridge < np.inf and task.rank:
            sizes = np.append(sizes, _sizes_along_log_gamma(task, start, stop, k, ridge))
        if (least := _first_crossing(test, error, np.unique(sizes.round()))) < np.inf:
            return least
    return np.inf


def _sizes_along_log_gamma(task: Task, start: float, stop: float, k: float, ridge: float) -> Floats:
    """A dip of the learning curve can be narrow in n, just before a level fills up, but never in log γ."""
    size = np.minimum([start, stop], k)
    low = scan_start(task, size)
    nodes = task.nodes(low)
    scan = SumTable(nodes, low, max(low, highest_log_gamma(nodes, size))).scan(low)
    z = scan.whole + scan.sums.excess
    with np.errstate(all="ignore"):
        n = z + np.exp(np.log(ridge) - scan.log_gamma) / (1 - z / k)
    n = n[(z < k) & (n > start) & (n < stop)]
    return np.append(np.floor(n), np.ceil(n))


def _first_crossing(test: Callable[[Floats], Floats], error: float, sizes: Floats) -> float:
    """Subdivide the first crossing, and each earlier dip that might hide one, down to single samples."""
    values = test(sizes)
    while True:
        reached = np.flatnonzero(values <= error)
        if reached.size:
            sizes, values = sizes[: reached[0] + 1], values[: reached[0] + 1]
        middle, neighbours = values[1:-1], np.array([values[:-2], values[2:]])
        with np.errstate(invalid="ignore"):
            deep_enough = middle - error <= PARTS * (neighbours.max(axis=0) - middle)
        dips = np.flatnonzero((middle < neighbours[0]) & (middle <= neighbours[1]) & deep_enough)
        gaps = np.concatenate([dips, dips + 1, reached[:1][reached[:1] > 0] - 1])
        more = np.setdiff1d(np.linspace(sizes[gaps], sizes[gaps + 1], PARTS + 1).round(), sizes)
        if not more.size:
            return float(sizes[-1]) if reached.size else np.inf
        sizes, order = np.unique(np.append(sizes, more), return_index=True)
        values = np.append(values, test(more))[order]
