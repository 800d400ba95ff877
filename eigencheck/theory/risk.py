"""Equations 3 and 4 and the splits of Appendix E.5, rearranged so that no term is subtracted.

With a = n − z, b = k − z, d = Σ L U, θ = d/(b + d) and φ = 1 − θ:

    bias_df = Σ v² U² + σ²        bias_d = bias_df + θ Σ v² L U
    test = n bias_d/(a + φ d)     variance_d = (q + θ d) bias_d/(a + φ d)     train = (a/n)² test
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Floats, Indices, broadcast, features, nonnegative, require, ridges, samples
from .one_point import solve_one
from .prediction import INPUTS, RESULTS, Prediction
from .solver import Solution, solve, spare_share, table_for
from .sums import Sums
from .task import Task

# Points are solved in blocks whose polynomials stay in cache.
BLOCK = 4096
# Further below the spectrum, even the square root of δ/λ would near underflow.
DEEPEST_RIDGE = 450 * math.log(10)


class Terms(NamedTuple):
    """The pieces of the module's formulas."""

    a: Floats
    b: Floats
    theta: Floats
    phi: Floats
    bias_d: Floats
    denominator: Floats

    @classmethod
    def at(cls, n: Floats, k: Floats, noise: Floats, slack: Floats, sums: Sums) -> "Terms":
        a, b = slack + np.maximum(n - k, 0), slack + np.maximum(k - n, 0)
        # b and d vanish together only as γ → 0, where both products with θ and φ vanish too.
        odds = _over(sums.d, b)
        theta, phi = 1 / (1 + 1 / odds), 1 / (1 + odds)
        return cls(a, b, theta, phi, sums.missed + noise + theta * sums.shared, a + phi * sums.d)


def predict(
    task: Task,
    n: ArrayLike,
    k: ArrayLike = math.inf,
    ridge: ArrayLike = 0.0,
    *,
    noise: ArrayLike | None = None,
) -> Prediction:
    """Estimate the errors of ridge regression with n samples and k random features (equations 2 to 4).

    `k=inf` is kernel regression. `ridge` is δ in K + δI, and 0 means its limit from above. `noise` replaces
    the task's σ². All four broadcast.

    >>> task = Task.powerlaw(alpha=1.5, beta=1.5, modes=10_000, noise=0.5)
    >>> predict(task, n=256, k=[64, 256, 1024]).test.round(3)
    array([1.246,   inf, 1.225])
    """
    point = samples(n)[()], features(k)[()], ridges(ridge)[()], noises(task, noise)[()]
    with np.errstate(all="ignore"):
        if not any(value.ndim for value in point) and (solution := solve_one(task, *point[:3])):
            results = {name: value[()] for name, value in _results(*point, solution).items()}
            return Prediction(*point, **results, _task=task)
        grid = broadcast(**dict(zip(INPUTS, map(np.asarray, point), strict=True)))
        flat = dict(zip(INPUTS, map(np.ravel, grid), strict=True))
        columns = flat | _estimates(task, **flat)
    return Prediction(
        **{name: column.reshape(grid[0].shape)[()] for name, column in columns.items()}, _task=task
    )


def noise_from_relative(task: Task, n: ArrayLike, relative_noise: ArrayLike) -> Floats:
    """Equation 7: σ² as `relative_noise` times the noiseless, ridgeless error of kernel regression at n."""
    n, relative_noise = broadcast(n=samples(n), relative_noise=nonnegative("relative_noise", relative_noise))
    noise = times(relative_noise, predict(task, n, noise=0).test)
    require("n", n, noise < np.inf, "other than the rank, where the error that scales the noise is infinite")
    return noise[()]


def noises(task: Task, noise: ArrayLike | None) -> Floats:
    return nonnegative("noise", task.noise if noise is None else noise)


def _estimates(task: Task, n: Floats, k: Floats, ridge: Floats, noise: Floats) -> dict[str, Floats]:
    columns = {name: np.empty(n.size) for name in RESULTS}

    def record(points: Indices, solution: Solution) -> None:
        for name, values in _results(n[points], k[points], ridge[points], noise[points], solution).items():
            columns[name][points] = values

    size, log_ridge = np.minimum(n, k), np.log(ridge)
    resolved = (ridge == 0) | (log_ridge > task.log_smallest - DEEPEST_RIDGE)
    require("ridge", ridge, resolved, "0, or above 1e-450 times the smallest eigenvalue")
    all_learnt, none_learnt = (ridge == 0) & (size >= task.rank), ridge == np.inf

    if (ordinary := (~(all_learnt | none_learnt)).nonzero()[0]).size:
        table = table_for(task, n[ordinary], k[ordinary], log_ridge[ordinary])
        for start in range(0, ordinary.size, BLOCK):
            # A lone point is solved in scalars, whose arithmetic is several times faster than arrays'.
            points = ordinary[start : start + BLOCK].squeeze()[()]
            record(points, solve(table, n[points], k[points], log_ridge[points]))
    if (points := none_learnt.nonzero()[0]).size:
        record(points, _limit(np.inf, size[points], 0, task.nodes(np.inf).total_power))
    if (points := all_learnt.nonzero()[0]).size:
        null_power = task.nodes(np.inf).null_power
        record(points, _limit(-np.inf, size[points], task.rank, null_power))
        if (corner := all_learnt & (n == task.rank) & (k == n) & (noise + null_power == 0)).any():
            error = _corner_error(task)
            for name in "test", "variance_d", "variance_df":
                columns[name][corner] = error
    return columns


def _limit(log_gamma: float, size: Floats, learnt: float, missed: float) -> Solution:
    """γ → 0 or ∞, where every mode is either learnt or missed whole."""
    zero = np.zeros(size.shape)
    return Solution(
        zero + log_gamma, size - learnt, Sums(zero, zero, zero + learnt, zero, zero + missed, zero, zero)
    )


def _corner_error(task: Task) -> float:
    """n = k = rank with nothing unlearnable: a, b and d all tend to γ Σ 1/λ, and Σ v² L U to γ Σ v²/λ."""
    nodes = task.nodes(-np.inf)
    inverse = np.exp(nodes.first - nodes.log_eigenvalues)
    return float(task.rank * np.sum(nodes.powers * inverse) / np.sum(nodes.counts * inverse) / 3)


def _results(n: Floats, k: Floats, ridge: Floats, noise: Floats, solution: Solution) -> dict[str, Floats]:
    log_gamma, slack, sums = solution
    a, b, theta, _, bias_d, denominator = Terms.at(n, k, noise, slack, sums)
    gamma = np.exp(log_gamma)
    variance_d = times((sums.q + theta * sums.d) / denominator, bias_d)
    return {
        "test": n * _over(bias_d, denominator),
        "train": a / n * _over(a, denominator) * bias_d,
        "kappa": np.where(n > k, ridge / a, gamma * spare_share(b, k)),
        "gamma": gamma,
        "fitting_ratio": (a / n) ** 2,
        "overfitting_coefficient": n / denominator,
        "bias_d": bias_d,
        "variance_d": variance_d,
        "bias_df": sums.missed + noise,
        "variance_df": variance_d + theta * sums.shared,
        "_log_gamma": log_gamma,
    }


def _over(top: Floats, bottom: Floats) -> Floats:
    """A quotient in which 0/0 is 0."""
    return np.where(top == 0, 0, top / bottom)


def times(first: Floats, second: Floats) -> Floats:
    """A product in which 0·∞ is 0."""
    return np.where((first == 0) | (second == 0), 0, first * second)
