"""The task on which Theorem 2's inequality is tightest, found by search and valued with the exact sums.

The large-n formulas only say where to look.
"""

from dataclasses import replace
from functools import cache

import numpy as np
from flint import arb, ctx
from scipy.optimize import minimize
from sympy import Expr, Rational

from eigencheck.language import symbols as s
from eigencheck.language.extras import best_multiple
from eigencheck.language.settings import Setting
from eigencheck.language.statements import Statement
from eigencheck.theory.arguments import Floats
from eigencheck.theory.asymptotics import optimal_fitting_ratio, powerlaw_risk
from eigencheck.verification.evidence import Evidence, Outcome, Table

from .. import pointwise
from ..eigensum import SUM_BITS
from ..points import Point
from ..power_law import Regressions, Ridge, point
from ..power_laws import spectrum
from ..wording import short

_MULTIPLE = (s.test / s.best_test - 1) / ((1 - 1 / s.alpha) * (s.r - s.best_r)) ** 2
_SIZE = 10**32
# The multiple is stationary at the point found, so it is right to about the square of the place.
_ACCURACY = 1e-9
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
def _tightest_place() -> list[str]:
    """The least multiple on a grid over all four parameters, then a descent from there."""
    axes = [_GRID[1:], _GRID[1:], _GRID, _GRID]
    values = _multiple(np.ix_(*axes))  # type: ignore[arg-type]
    start = [axis[at] for axis, at in zip(axes, np.unravel_index(values.argmin(), values.shape), strict=True)]
    bounds = [(low, 1 - _INSIDE) for low in (_INSIDE, _INSIDE, 0, 0)]
    found = minimize(_multiple, start, method="L-BFGS-B", jac="3-point", bounds=bounds, tol=1e-13)
    return [f"{each:.6f}" for each in _parameters(found.x)]


def tightest(setting: Setting) -> Regressions:
    alpha, beta, noise, r = _tightest_place()
    ridge = Ridge("ratio", Rational(r))
    return Regressions(
        spectrum(alpha, beta), setting.unfold(s.test), ridge, (s.relative_noise, Rational(noise))
    )


class _TightestPoint(Point):
    def __init__(self, setting: Setting) -> None:
        self._last = point(tightest(setting), _SIZE)
        with ctx.workprec(SUM_BITS):
            super().__init__({best_multiple: self._last.value(setting.unfold(_MULTIPLE)) + arb(0, _ACCURACY)})

    @property
    def label(self) -> dict[str, str]:
        return self._last.label

    def certifies(self, expr: Expr) -> bool:
        return False


def judge(statement: Statement) -> Evidence:
    found = _TightestPoint(statement.setting)
    evidence = pointwise.judge(pointwise.Check(statement), [found])
    if evidence.outcome is not Outcome.AGREES:
        return evidence
    summary = (
        "A search over α, β, the noise and r finds no smaller multiple than "
        f"{short(found.resolve(best_multiple), 9)}, which the exact sums give at this point."
    )
    return replace(evidence, summary=summary, tables=[Table(list(found.label), [list(found.label.values())])])
