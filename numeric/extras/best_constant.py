"""The task on which Theorem 2's inequality is tightest, found by search and valued with the exact sums."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
from scipy.optimize import minimize

from eigencheck.claims.estimates import power_law
from eigencheck.claims.section_5 import C_ALPHA
from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL, short
from eigencheck.language.extras import best_multiple
from eigencheck.language.statements import Statement
from eigencheck.theory.arguments import Floats
from eigencheck.theory.asymptotics import optimal_fitting_ratio, powerlaw_risk
from eigencheck.verification.evidence import Evidence, Outcome, Table

from .. import pointwise
from ..eigensum import PowerLawTask
from ..points import Path, Point
from ..power_law import Noise, Ridge, path

_MULTIPLE = power_law().unfold((s.test / s.best_test - 1) / (C_ALPHA * (s.r - s.best_r) ** 2))
_GRID = np.linspace(0, 1, 21)[:-1]
# Nearer to r∗, float64 would divide one rounding error by another.
_LEAST_DISTANCE = 1e-3
_INSIDE = 1e-3


def _parameters(box: Floats) -> tuple[Floats, ...]:
    """α, β, the relative noise and r, as the unit box's four coordinates sweep their whole ranges."""
    alpha = 1 / (1 - box[0])
    return alpha, 1 + 2 * alpha * box[1], box[2] / (1 - box[2]), box[3]


def _multiple(box: Floats) -> Floats:
    alpha, beta, noise, r = _parameters(box)
    best = optimal_fitting_ratio(alpha, beta, noise)
    excess = powerlaw_risk(alpha, beta, 1, r**2, noise) / powerlaw_risk(alpha, beta, 1, best, noise) - 1
    distance = np.abs(r - np.sqrt(best))
    return np.where(
        distance > _LEAST_DISTANCE,
        excess / (np.maximum(distance, _LEAST_DISTANCE) * (1 - 1 / alpha)) ** 2,
        np.inf,
    )


@cache
def tightest_path() -> Path:
    """The least multiple on a grid over all four parameters, then a descent from there."""
    axes = [_GRID[1:], _GRID[1:], _GRID, _GRID]
    values = _multiple(np.ix_(*axes))  # type: ignore[arg-type]
    start = [axis[at] for axis, at in zip(axes, np.unravel_index(values.argmin(), values.shape), strict=True)]
    bounds = [(low, 1 - _INSIDE) for low in (_INSIDE, _INSIDE, 0, 0)]
    found = minimize(_multiple, start, method="L-BFGS-B", jac="3-point", bounds=bounds, tol=1e-13)
    alpha, beta, noise, r = (Fraction(f"{each:.6f}") for each in _parameters(found.x))
    return path(PowerLawTask(alpha, beta), Ridge("ratio", r), Noise("relative", noise), far=False)


class TightestPoint(Point):
    # The multiple is stationary there, so it is right to about the square of the place.
    resolution = REAL.mpf(10) ** -9

    def __init__(self) -> None:
        tightest = tightest_path()
        self._last = tightest.point(tightest.sizes[-1])
        super().__init__({best_multiple: self._last.value(_MULTIPLE)}, REAL)

    @property
    def label(self) -> dict[str, str]:
        return self._last.label


def judge(statement: Statement) -> Evidence:
    point = TightestPoint()
    evidence = pointwise.judge(statement, [point])
    if evidence.outcome is not Outcome.SUPPORTS:
        return evidence
    summary = (
        "A search over α, β, the noise and r finds no smaller multiple than "
        f"{short(point.resolve(best_multiple), 9)}, which the exact sums give at this point."
    )
    return replace(evidence, summary=summary, tables=[Table(list(point.label), [list(point.label.values())])])
