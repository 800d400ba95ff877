"""Theorem 1's two sides: the least risk over all ridges, on spectra drawn at random, low ranks too."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from sympy import Expr

from eigencheck.claims.estimates import random_features
from eigencheck.language import symbols as s
from eigencheck.language.evaluation import INTERVAL, REAL, Context, Number, Unavailable
from eigencheck.language.operators import ModeSum
from eigencheck.language.settings import MoreOfBoth

from .eigensum import exact
from .points import Point
from .spectra import problem, random_problem
from .spectrum import Problem, SpectrumPoint, solve

_DRAWS = 150
_NEGLIGIBLE = 1e-25
_GRID, _ZOOMS = 400, 4
_RISK = random_features().unfold(s.test)


class PairPoint(Point):
    # Each minimum is located in float64 and valued exactly there, so it is right to about the square of that.
    resolution = REAL.mpf(10) ** -13

    def __init__(self, smaller: Problem, larger: Problem, ctx: Context = REAL) -> None:
        self.smaller = smaller
        self._problems = {s.best_test: smaller, s.best_test_with_more: larger}
        assert smaller.k is not None
        sizes = {s.n: smaller.n, s.k: smaller.k, s.noise: smaller.noise}
        super().__init__({symbol: exact(value, ctx) for symbol, value in sizes.items()}, ctx)

    @property
    def label(self) -> dict[str, str]:
        smaller, larger = (each.label for each in self._problems.values())
        del smaller["δ"]
        return smaller | {"n′": larger["n"], "k′": larger["k"]}

    def enclosed(self) -> Point:
        return PairPoint(self.smaller, self._problems[s.best_test_with_more], INTERVAL)

    def compute(self, node: Expr) -> Number:
        return least_risk(self._problems[node], self.ctx) if node in self._problems else super().compute(node)


@cache
def least_risk(task: Problem, ctx: Context = REAL) -> Number:
    """The infimum of equation 3 over δ > 0. It is searched in γ, which fixes δ with no root-finding."""
    assert task.k is not None
    if task.rank < min(task.n, task.k) and all(level.eigenvalue for level in task.levels):
        ridgeless = {s.n: exact(task.n, ctx), s.k: exact(task.k, ctx), s.gamma: ctx.zero, s.kappa: ctx.zero}
        risk = SpectrumPoint(task, ridgeless, ctx).value(_RISK)
        # No risk is negative, so this one is the least.
        if risk == 0:
            return risk
    if ctx is INTERVAL:
        raise Unavailable("a minimum found by search has no enclosure")
    eigenvalues = [float(level.eigenvalue) for level in task.levels if level.eigenvalue]
    least_gamma = solve(replace(task, ridge=Fraction(min(eigenvalues)) / 10**40)).resolve(s.gamma)
    low, high = np.log(min(eigenvalues)) - 45, np.log(max(eigenvalues)) + 60
    for _ in range(_ZOOMS):
        grid = np.linspace(low, high, _GRID)
        best = int(np.nanargmin(_float_risks(task, float(least_gamma) + np.exp(grid))))
        low, high = grid[max(best - 1, 0)], grid[min(best + 1, _GRID - 1)]
    least = min(_risk_at(task, least_gamma + excess) for excess in (0, REAL.exp(grid[best])))
    # The search stops at a tiny ridge, which leaves a tiny risk where the infimum is 0.
    return least if least > _NEGLIGIBLE else REAL.zero


def _float_risks(task: Problem, gamma: np.ndarray) -> np.ndarray:
    """Equation 3 as a ratio of positive sums, which float64 can be trusted with."""
    lam, power, count = (np.array(column, dtype=float)[:, None] for column in zip(*task.levels, strict=True))
    learned, missed = lam / (lam + gamma), gamma / (lam + gamma)
    z, d = (count * learned).sum(0), (count * learned * missed).sum(0)
    a, b = (np.maximum(float(size or 0) - z, 0) for size in (task.n, task.k))
    signal = (power * missed * (missed * b + d)).sum(0)
    return np.asarray((signal + float(task.noise) * (b + d)) / (a * b + d * (a + b) + 1e-300))


def _risk_at(task: Problem, gamma: Number) -> Number:
    assert task.k is not None
    k = exact(task.k, REAL)
    z = SpectrumPoint(task, {s.gamma: gamma}).resolve(ModeSum(s.lam / (s.lam + s.gamma)))
    state = {s.n: exact(task.n, REAL), s.k: k, s.gamma: gamma, s.kappa: gamma * (k - z) / k}
    return SpectrumPoint(task, state).value(_RISK)


@cache
def _pairs(seed: int) -> list[PairPoint]:
    solved_exactly = problem("1", "1", "1", "0", 2, 2, "0")
    pairs = [PairPoint(solved_exactly, replace(solved_exactly, n=Fraction(3)))]
    rng = random.Random(seed)
    for draw in range(_DRAWS):
        task = random_problem(rng)
        if draw % 3 == 0:
            task = replace(task, n=task.rank + rng.randint(0, 3), k=task.rank + rng.randint(0, 3))
        if draw % 5 == 0:
            blind = task.levels[0]._replace(eigenvalue=Fraction(0))
            others = tuple(level._replace(power=level.power * (draw % 2)) for level in task.levels[1:])
            task = replace(task, levels=(blind, *others))
        assert task.k is not None
        more_samples, more_features = rng.choice(
            [(1, 0), (0, 1), (1, 1), (rng.randint(1, 50), rng.randint(1, 50))]
        )
        pairs.append(PairPoint(task, replace(task, n=task.n + more_samples, k=task.k + more_features)))
    return pairs


def points(setting: MoreOfBoth, seed: int) -> Iterator[Point]:
    for pair in _pairs(seed):
        task = pair.smaller
        learnable = any(level.eigenvalue * level.power for level in task.levels)
        if (setting.any_rank or task.rank > min(task.n, task.k or task.n)) and (
            learnable or not setting.learnable
        ):
            yield pair
