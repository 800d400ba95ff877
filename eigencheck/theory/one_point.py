"""Equation 2 at one point of a short list of levels, where a few passes cost less than building a table.

Newton's method runs on log(z + slack), which is nearly straight in t = log γ wherever the spectrum is near a
power law. It has no safeguard: where it does not settle, or n − z cancels, the table takes over.
"""

import numpy as np

from .arguments import Floats
from .solver import Solution, ridge_demand, slack_at
from .sums import Sums
from .task import Task

# Past this many levels, the passes for one point cost more than a point of the table.
MOST_LEVELS, MOST_STEPS = 30_000, 10
# Since |F″| ≤ F′, a step this small leaves an error of about its square.
LAST_STEP = 1e-7
# z is rounded by ε times the size, and t moves by that over the slope: so by 1e-13 at most.
LEAST_SLOPE = 1e-3
# Within this range of t, no square of a term that counts can underflow.
LARGEST_LOG = 100


def solve_one(task: Task, n: Floats, k: Floats, ridge: Floats) -> Solution | None:
    """`Sums` that only a search for the best ridge needs are NaN."""
    levels, size = task.eigenvalues, np.minimum(n, k)
    if task.tail or levels.size > MOST_LEVELS or (ridge == 0 and size >= task.rank):
        return None
    # Without multiplicities, the counts are one 1 in memory.
    counts = (
        None if task.multiplicities.strides == (0,) and task.multiplicities[0] == 1 else task.multiplicities
    )
    demand = ridge_demand(n, k, np.log(ridge))
    # Where the levels are sorted, γ is near the last one that is learnt.
    t = np.log(levels[min(int(size), levels.size - 1)] + ridge / n)
    for _ in range(MOST_STEPS):
        if not abs(t) < LARGEST_LOG:
            return None
        L = levels / (levels + np.exp(t))
        counted = L if counts is None else counts * L
        z, (slack, fall) = counted.sum(), demand(t)
        slope = z - counted @ L + fall
        step = np.log((z + slack) / size) * (z + slack) / slope
        t += step
        if abs(step) < LAST_STEP:
            break
    if not (abs(step) < LAST_STEP and slope > LEAST_SLOPE * size):
        return None

    gamma = np.exp(t)
    inverse = 1 / (levels + gamma)
    L, U = levels * inverse, gamma * inverse
    counted, unlearnt, unused = L if counts is None else counts * L, task.target_power * U, t * np.nan
    sums = Sums(unused, counted @ U, counted @ L, unused, unlearnt @ U, unlearnt @ L, unused)
    return Solution(t, slack_at(t, size, sums, demand), sums)
