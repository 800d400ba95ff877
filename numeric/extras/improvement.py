"""The check that one formula is closer to the exact estimate than another, over a grid of power laws.

The exact estimates are `predict`'s, in float64, which is ten digits more than the comparison needs.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product

import numpy as np
from sympy import Rational

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL, Undefined, short
from eigencheck.language.extras import Improvement, PowerLawGrid
from eigencheck.plots import Axis, HeatMap
from eigencheck.theory.arguments import Floats
from eigencheck.theory.asymptotics import powerlaw_risk
from eigencheck.theory.finite_n import closed_form
from eigencheck.theory.risk import noise_from_relative, predict
from eigencheck.theory.task import Task
from eigencheck.theory.tuning import ridge_for_fitting_ratio
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from ..explicit import RegionPoint
from ..pointwise import undefined

_ACCURACY = 0.01
_MAP_ALPHAS, _MAP_SHARES = np.linspace(1.05, 5, 12), (np.arange(12) + 0.5) / 12
_MAP_SIZES = np.unique(np.round(np.r_[np.logspace(0, 4, 33), np.logspace(4, 16, 25)]))


def judge(statement: Improvement, brief: bool) -> Evidence:
    grid = statement.setting
    assert isinstance(grid, PowerLawGrid)
    formula, rival = map(grid.unfold, (statement.rhs, statement.rival))
    errors = []
    for point, exact in _exact_risks(grid):
        try:
            errors.append([abs(each / exact - 1) for each in (point.value(formula), point.remembered(rival))])
        except Undefined as error:
            return undefined(point, error)
    own, other = np.array(errors, dtype=float).T
    closer = statement.factor * own <= other
    summary = (
        f"It is at least {statement.factor} times closer at {closer.sum()} of {closer.size} points, or "
        f"{closer.mean():.1%}. Its median relative error is {np.median(own):.1e}, and the other's "
        f"{np.median(other):.1e}."
    )
    if Rational(int(closer.sum()), closer.size) < statement.share:
        example = Counterexample(summary, _exact_risks(grid)[int(np.argmax(own / other))][0].label)
        return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=example)
    by_alpha = (each.reshape(len(grid.alphas), -1) for each in (closer, own, other))
    rows = [
        [short(REAL.mpf(float(alpha))), f"{won.mean():.0%}", f"{ours.max():.1e}", f"{theirs.max():.1e}"]
        for alpha, won, ours, theirs in zip(grid.alphas, *by_alpha, strict=True)
    ]
    table = Table(["α", f"{statement.factor} times closer", "largest error", "the other's largest"], rows)
    return Evidence(
        Kind.NUMERIC, Outcome.SUPPORTS, summary, tables=[table], plots=[] if brief else _maps(grid)
    )


def _exact(task: Task, n: Floats, grid: PowerLawGrid) -> Floats:
    """With the axes n, r and relative noise."""
    ratios, noises = _ratios_and_noises(grid)
    ridge = ridge_for_fitting_ratio(task, ratios, n)
    return predict(task, n, ridge=ridge, noise=noise_from_relative(task, n, noises)).test


def _ratios_and_noises(grid: PowerLawGrid) -> tuple[Floats, Floats]:
    return np.array(grid.roots, dtype=float)[:, None] ** 2, np.array(grid.relative_noises, dtype=float)


@cache
def _exact_risks(grid: PowerLawGrid) -> list[tuple[RegionPoint, float]]:
    def of_task(alpha: Rational, beta: Rational) -> Iterator[tuple[RegionPoint, float]]:
        risks = _exact(Task.powerlaw(float(alpha), float(beta)), np.array(float(grid.n)), grid).flat
        for (r, noise), risk in zip(product(grid.roots, grid.relative_noises), risks, strict=True):
            values = {s.alpha: alpha, s.beta: beta, s.n: grid.n, s.r: r, s.relative_noise: noise}
            yield RegionPoint({symbol: Rational(value) for symbol, value in values.items()}), float(risk)

    shares = [Rational(2 * step + 1, 2 * grid.betas_each) for step in range(grid.betas_each)]
    return [
        each for alpha in grid.alphas for share in shares for each in of_task(alpha, 1 + 2 * alpha * share)
    ]


def _maps(grid: PowerLawGrid) -> list[HeatMap]:
    """The library's two formulas, each from the n past which it stays within 1% at every r and noise."""
    formulas: dict[str, Callable[..., Floats]] = {"Lemma 10": powerlaw_risk, "the closed form": closed_form}
    needed = np.empty((len(formulas), _MAP_SHARES.size, _MAP_ALPHAS.size))
    n = _MAP_SIZES.astype(np.float64)[:, None, None]
    for (row, share), (column, alpha) in product(enumerate(_MAP_SHARES), enumerate(_MAP_ALPHAS)):
        beta = 1 + 2 * alpha * share
        exact = _exact(Task.powerlaw(alpha, beta), n, grid)
        for at, formula in enumerate(formulas.values()):
            errors = np.abs(formula(alpha, beta, n, *_ratios_and_noises(grid)) / exact - 1).max(axis=(1, 2))
            stays = np.logical_and.accumulate(errors[::-1] <= _ACCURACY)[::-1]
            needed[at, row, column] = _MAP_SIZES[stays.argmax()] if stays.any() else np.nan
    return [
        HeatMap(
            f"The n that {name} needs for {_ACCURACY:.0%}"
            + " (blank: over 10¹⁶)" * bool(np.isnan(values).any()),
            Axis("α"),
            Axis("(β − 1)/2α"),
            Axis("n", "log"),
            _MAP_ALPHAS.round(3).tolist(),
            _MAP_SHARES.round(3).tolist(),
            values.tolist(),
        )
        for name, values in zip(formulas, needed, strict=True)
    ]
