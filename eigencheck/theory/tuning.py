"""Choosing the ridge: for the least test error, or for a given fitting ratio."""

import math

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arguments import Floats, Indices, broadcast, features, floats, require, samples
from .prediction import Prediction
from .risk import Terms, noises, predict
from .roots import find_roots
from .solver import FAR, balance, highest_log_gamma, lowest_log_gamma, scan_start, solve, spare_share
from .sums import Scan, Sums, SumTable
from .task import Task

SCAN_BLOCK = 2**14
# An optimum this far below the first scanned ridge, in log δ, is reported as 0: a factor of 1e-100.
DEPTH = 230
# A fitting ratio this near the ridgeless one is taken to be it.
ROUNDING = 1e-12


def optimal_ridge(
    task: Task, n: ArrayLike, k: ArrayLike = math.inf, *, noise: ArrayLike | None = None
) -> Prediction:
    """The estimates at the ridge in [0, ∞] with the least test error.

    The sign of the error's exact slope is scanned along log γ, every local minimum is refined, and the best
    is kept. The ridge is `inf` where no finite one gains as much as a rounding error.

    >>> task = Task.powerlaw(alpha=1.5, beta=1.5, modes=10_000, noise=0.5)
    >>> best = optimal_ridge(task, n=256, k=256)
    >>> print(f"{best.ridge:.4f} {best.test:.4f}")
    0.9660 0.9180
    """
    grid = broadcast(n=samples(n), k=features(k), noise=noises(task, noise))
    n, k, noise = (values.ravel() for values in grid)
    ridge = np.zeros(n.size)
    if n.size and task.rank:
        with np.errstate(all="ignore"):
            point, log_ridge = _local_minima(task, n, k, noise)
        minima = predict(task, n[point], k[point], _ridge_from_log(log_ridge), noise=noise[point])
        order = np.lexsort((minima.ridge, minima.test, point))
        ridge = minima.ridge[order[np.searchsorted(point[order], np.arange(n.size))]]
    return predict(task, grid[0], grid[1], ridge.reshape(grid[0].shape), noise=grid[2])


def ridge_for_fitting_ratio(
    task: Task, fitting_ratio: ArrayLike, n: ArrayLike, k: ArrayLike = math.inf
) -> Floats:
    """The ridge at which train/test is `fitting_ratio`, which by equation 4 is (1 − z/n)².

    With more samples than features or modes even the ridgeless fit has a positive ratio; less is refused.
    """
    ratio, n, k = broadcast(fitting_ratio=floats("fitting_ratio", fitting_ratio), n=samples(n), k=features(k))
    require("fitting_ratio", ratio, (ratio >= 0) & (ratio <= 1), "between 0 and 1")
    ridgeless = (np.maximum(n - np.minimum(k, task.rank), 0) / n) ** 2
    reachable = ratio >= ridgeless * (1 - ROUNDING)
    if not reachable.all():
        least = ridgeless[~reachable][0]
        require("fitting_ratio", ratio, reachable, f"at least {least:.12g}, its ridgeless value")
    positive = (ratio > ridgeless * (1 + ROUNDING)) | ((ratio == 1) & (ridgeless < 1))
    log_ridge = np.where(positive, np.inf, -np.inf)
    if (finite := positive & (ratio < 1)).any():
        with np.errstate(all="ignore"):
            log_ridge[finite] = _log_ridge_at_ratio(task, ratio[finite], n[finite], k[finite])
    return _ridge_from_log(log_ridge)


def _log_ridge_at_ratio(task: Task, ratio: Floats, n: Floats, k: Floats) -> Floats:
    a, z = n * np.sqrt(ratio), n * (1 - ratio) / (1 + np.sqrt(ratio))
    # Whichever of a and z is the smaller must not come from a subtraction.
    size, slack = np.where(a < z, n, z), np.where(a < z, a, 0)
    low = lowest_log_gamma(task, size, slack).min()
    nodes = task.nodes(low)
    table = SumTable(nodes, low, highest_log_gamma(nodes, z))
    log_gamma = balance(table, size, lambda _: (slack, np.zeros(1))).log_gamma
    return log_gamma + np.log(a) + np.log(spare_share(k - size + slack, k))


def _ridge_from_log(log_ridge: Floats) -> Floats:
    if (beyond := np.isfinite(log_ridge) & (np.abs(log_ridge) > 708)).any():
        exponent = log_ridge[beyond][0] / math.log(10)
        raise InputError(f"the ridge is near 1e{exponent:.0f}, outside float64: rescale the eigenvalues")
    return np.exp(log_ridge)


def _local_minima(task: Task, n: Floats, k: Floats, noise: Floats) -> tuple[Indices, Floats]:
    """Each minimum's point and log ridge, with 0 and ∞ where the error rises away from them."""
    size, points = np.minimum(n, k), np.arange(n.size)
    low = scan_start(task, size)
    nodes = task.nodes(low)
    # The ridge grows at least as fast as γ, so DEPTH in log δ is at most DEPTH in log γ.
    table = SumTable(
        nodes, low - DEPTH * (size.max() >= task.rank), highest_log_gamma(nodes, np.minimum(size, 1)) + FAR
    )
    scan = table.scan(low)

    def scanned(point: Indices, step: Indices) -> tuple[Floats, Floats]:
        sums = Sums(*(values[step] for values in scan.sums))
        terms = Terms.at(n[point], k[point], noise[point], size[point] - scan.whole[step] - sums.excess, sums)
        share = spare_share(terms.b, k[point])
        return scan.log_gamma[step] + np.log(terms.a) + np.log(share), _slope(terms, sums)

    def slope(point: Indices, log_ridge: Floats) -> Floats:
        _, slack, sums = solve(table, n[point], k[point], log_ridge)
        return _slope(Terms.at(n[point], k[point], noise[point], slack, sums), sums)

    first, turning, step, falls_to_the_end = _scan_slopes(scan, n, k, noise)
    first_ridge, first_slope = scanned(points, first)
    least_ridge = first_ridge - DEPTH
    least_slope = slope(points, least_ridge)
    rises = ~(least_slope < 0)
    early = np.flatnonzero(~rises & ~(first_slope < 0))

    bracketed = np.append(early, turning)
    before = np.hstack([(least_ridge[early], least_slope[early]), scanned(turning, step)])
    after = np.hstack([(first_ridge[early], first_slope[early]), scanned(turning, step + 1)])
    inner = find_roots(
        lambda log_ridge, which: slope(bracketed[which], log_ridge),
        (before[0], after[0]),
        (before[1], after[1]),
        1e-13,
    )
    # At n = rank the least noise makes the ridgeless error infinite, so 0 cannot stand in for a tiny ridge.
    lowest = np.where((n == task.rank) & (noise + nodes.null_power > 0), least_ridge, -np.inf)
    return (
        np.concatenate([points[rises], bracketed, falls_to_the_end]),
        np.concatenate([lowest[rises], inner, np.full(falls_to_the_end.size, np.inf)]),
    )


def _scan_slopes(scan: Scan, n: Floats, k: Floats, noise: Floats) -> list[Indices]:
    """Each point's first step with a positive ridge; the points and steps of every turn from falling to
    rising; and the points whose error is still falling at the end."""
    found = []
    rows = max(SCAN_BLOCK // scan.log_gamma.size, 1)
    for start in range(0, n.size, rows):
        block = np.s_[start : start + rows, None]
        slack = np.minimum(n[block], k[block]) - scan.whole - scan.sums.excess
        rise, fall = _log_slopes(Terms.at(n[block], k[block], noise[block], slack, scan.sums), scan.sums)
        falling = (slack > 0) & (rise < fall)
        point, step = np.nonzero(falling[:, :-1] & ~falling[:, 1:])
        found.append(
            (np.argmax(slack > 0, axis=1), start + point, step, start + np.flatnonzero(falling[:, -1]))
        )
    return [np.concatenate(column) for column in zip(*found, strict=True)]


def _log_slopes(terms: Terms, sums: Sums) -> tuple[Floats, Floats]:
    """Half the derivatives in log γ of log bias_d and of log(a + φ d). Both are sums of positive terms."""
    rise = terms.phi * (sums.missed_rise + sums.shared * (sums.q_fall / (terms.b + sums.d)))
    return rise / terms.bias_d, (terms.phi**2 * sums.q_fall + terms.theta * sums.d) / terms.denominator


def _slope(terms: Terms, sums: Sums) -> Floats:
    """Has the sign of the test error's slope, and is close to linear in log δ."""
    rise, fall = _log_slopes(terms, sums)
    return np.log(rise / fall)
