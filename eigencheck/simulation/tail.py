"""Replacing the many small eigenvalues of a spectrum with a few levels of high multiplicity.

The levels are the nodes and weights of a Gauss quadrature for the small eigenvalues, and the target's
power is shared out among them by non-negative least squares. This is the simulation's one approximation.
A replacement is accepted only if it keeps the spectrum's resolvent sums, Σ Lᵖ and Σ v²(1 − L)ᵖ with
L = λ/(λ + t) and p = 1, 2, at every scale t that a regression of the given size can resolve.
"""

import math
from functools import cache, lru_cache, partial

import numpy as np

from ..theory.arguments import Floats
from ..theory.task import Task
from .host import one_blas_thread
from .levels import Levels, levels_of

TOLERANCE = 1e-4
TINY = float(np.finfo(np.float64).tiny)
# How many nodes, values of t and lengths of the head are tried.
MOST_NODES, SCALES, HEADS = 24, 24, 32
# A shorter head would save nothing, and a few samples already see the shape of a short one.
LEAST_HEAD = 32
# Sizes are rounded up to these steps, so that a sweep shares its levels and its compiled shapes.
LEAST_SIZE, SIZE_STEP = 16, 4


def rounded_size(size: float) -> float:
    return LEAST_SIZE * float(SIZE_STEP) ** math.ceil(
        math.log2(max(size / LEAST_SIZE, 1)) / math.log2(SIZE_STEP)
    )


@lru_cache(maxsize=64)
def shortened(task: Task, size: float, kept: float = LEAST_HEAD) -> Levels:
    """The cheapest levels that stand in for `task` in a regression that fits up to `size` modes.

    At least the first `kept` modes stay as they are.
    """
    levels = levels_of(task, size)
    least_head = 1 + int(np.searchsorted(np.cumsum(levels.counts), kept))
    if least_head >= len(levels.counts):
        return levels
    with one_blas_thread(), np.errstate(all="ignore"):
        sums = _Sums(levels, _scales(levels, size), size / SIZE_STEP if size > LEAST_SIZE else 1)
        rule = cache(partial(_Quadrature, levels, sums.scales[0]))
        for head, nodes in _candidates(levels, size, least_head):
            if replacement := sums.replace(head, *rule(head).levels(nodes)):
                return replacement
    return levels


def _scales(levels: Levels, size: float) -> Floats:
    """Values of t, from where Σ L is safely above `size` to past the largest eigenvalue."""
    low, high = (
        math.log(max(levels.eigenvalues[-1] / 1000, TINY)),
        math.log(levels.eigenvalues @ levels.counts),
    )
    top = high + 1
    while high - low > 0.01:
        middle = (low + high) / 2
        fitted = levels.counts @ (levels.eigenvalues / (levels.eigenvalues + math.exp(middle)))
        low, high = (middle, high) if fitted > size + 2 * math.sqrt(size) else (low, middle)
    return np.exp(np.interp(np.linspace(0, 1, SCALES) ** 2, [0, 1], [low, top]))


def _candidates(levels: Levels, size: float, least_head: int) -> list[tuple[int, int]]:
    """Pairs of a head's length and a number of nodes, cheapest first."""
    # A level takes one row for each vector drawn, and a typical regression draws about this many.
    vectors = 2 * min(size, 8 * size**0.4)
    rows = np.cumsum(np.minimum(levels.counts, vectors))
    heads = np.unique(np.geomspace(least_head, len(rows), HEADS).round().astype(int))
    costs = [
        (rows[head - 1] + nodes * vectors, int(head), nodes)
        for head in heads
        for nodes in range(1, min(MOST_NODES, len(rows) - head - 1) + 1)
    ]
    return [(head, nodes) for cost, head, nodes in sorted(costs) if cost < rows[-1]]


class _Sums:
    """The resolvent sums over every tail of a spectrum, and the error that each may have."""

    def __init__(self, levels: Levels, scales: Floats, least_size: float) -> None:
        self.levels, self.scales = levels, scales
        learned, missed = self._shares(levels.eigenvalues)
        self.count_sums = np.cumsum((levels.counts[:, None] * learned)[::-1], axis=0)[::-1]
        self.power_sums = np.cumsum((levels.power[:, None] * missed)[::-1], axis=0)[::-1]
        # The sums of L and L² are counts of modes, to be set against the samples that they leave unused.
        fitted, squares = np.split(self.count_sums[0], 2)
        self.count_slack = TOLERANCE * np.tile(np.maximum(fitted, least_size) - squares, 2)
        self.power_slack = TOLERANCE * (self.power_sums[0] + levels.unlearnable) + TINY

    def _shares(self, eigenvalues: Floats) -> tuple[Floats, Floats]:
        total = eigenvalues[:, None] + self.scales
        learned, missed = eigenvalues[:, None] / total, self.scales / total
        return np.hstack([learned, learned**2]), np.hstack([missed, missed**2])

    def replace(self, head: int, eigenvalues: Floats, counts: Floats) -> Levels | None:
        """The first `head` levels and these new ones, or None if they are not accurate enough."""
        old = self.levels
        # Rounding the multiplicities has moved the sums. Gauss–Newton steps in log λ move them back.
        for _ in range(2):
            learned = self._shares(eigenvalues)[0]
            slopes = counts[:, None] * learned * np.kron([1, 2], 1 - learned[:, :SCALES]) / self.count_slack
            error = (counts @ learned - self.count_sums[head]) / self.count_slack
            if not np.isfinite(slopes + error).all():
                return None
            eigenvalues = eigenvalues * np.exp(-np.linalg.lstsq(slopes.T, error)[0])
        error = counts @ self._shares(eigenvalues)[0] - self.count_sums[head]
        falling = np.all(np.diff(np.r_[old.eigenvalues[head - 1], eigenvalues, 0]) < 0)
        if not (falling and np.all(np.abs(error) <= self.count_slack)):
            return None

        # The last level of the head and an eigenvalue of zero can carry the target too.
        missed = self._shares(np.r_[old.eigenvalues[head - 1], eigenvalues, 0])[1]
        shares = _nonnegative_fit((missed / self.power_slack).T, self.power_sums[head] / self.power_slack)
        if not np.all(np.abs(shares @ missed - self.power_sums[head]) <= self.power_slack):
            return None
        return Levels(
            np.r_[old.eigenvalues[:head], eigenvalues],
            np.r_[old.counts[:head], counts],
            np.r_[old.power[: head - 1], old.power[head - 1] + shares[0], shares[1:-1]],
            old.unlearnable + shares[-1],
        )


def _nonnegative_fit(matrix: Floats, values: Floats) -> Floats:
    """Least squares, dropping columns until no weight is negative.

    SciPy's `nnls` is exact, but importing it would add a fifth to a cold start.
    """
    weights, kept = np.zeros(matrix.shape[1]), np.arange(matrix.shape[1])
    while (found := np.linalg.lstsq(matrix[:, kept], values)[0]).min(initial=0) < 0:
        kept = np.delete(kept, found.argmin())
    weights[kept] = found
    return weights


class _Quadrature:
    """Gauss quadrature in log(1 + λ/scale) for the weight λ/(λ + scale), by Golub and Welsch's method.

    The weight is finite even on an endless spectrum, and in this variable every resolvent with t ≥ scale
    is analytic in a strip of width π, so a few nodes cover many decades. A degenerate tail gives NaN.
    """

    def __init__(self, levels: Levels, scale: float, head: int) -> None:
        eigenvalues, counts = levels.eigenvalues[head:], levels.counts[head:]
        position, weight = np.log1p(eigenvalues / scale), counts * eigenvalues / (eigenvalues + scale)
        self.scale, self.weight = scale, weight.sum()
        diagonal, beside = np.zeros(MOST_NODES), np.zeros(MOST_NODES + 1)
        previous, current = np.zeros_like(weight), np.sqrt(weight / self.weight)
        for index in range(MOST_NODES):
            diagonal[index] = current @ (position * current)
            following = (position - diagonal[index]) * current - beside[index] * previous
            beside[index + 1] = np.linalg.norm(following)
            previous, current = current, following / beside[index + 1]
        self.jacobi = np.nan_to_num(np.diag(diagonal) + np.diag(beside[1:-1], -1))

    def levels(self, nodes: int) -> tuple[Floats, Floats]:
        """Falling eigenvalues, and their whole multiplicities."""
        positions, vectors = np.linalg.eigh(self.jacobi[:nodes, :nodes])
        counts = self.weight * vectors[0] ** 2 / -np.expm1(-positions)
        return self.scale * np.expm1(positions)[::-1], np.maximum(np.round(counts), 1)[::-1]
