"""Noiseless kernel regression on the spectra 1/(i logᵍ i), up to n = 10⁴⁰⁰⁰."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

import numpy as np
from scipy.optimize import brentq
from sympy import Expr

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL, Number, Unavailable, Undefined, short
from eigencheck.language.extras import log_power
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.summands import UnsupportedSummand, split
from eigencheck.plots import Axis, Curves, Series
from eigencheck.verification.evidence import Evidence, Table

from ..eigensum import Divergent
from ..points import Path, Point, powers_of_ten
from ..power_law import chain_rule
from .log_sums import LogTask, log_sum

# g near 1 and large; β near 1, at 3, where the cost stops growing, and above it.
TASKS = tuple(LogTask(*each) for each in ((2, 1.5), (2, 1.05), (1.1, 1.2), (5, 2), (1.5, 3), (3, 5)))
_SIZES = powers_of_ten(1, 2, 3, 4, 6, 9, 12, 16, 20, 30, 40, 500, 2000, 4000)
_RATIO_ROOTS = (0.3, 0.9)
_SCAN = 24
# Past this κ every mode is all but unlearned.
_LARGEST_LOG_KAPPA = 12
_METHOD = "These sums are taken in float64, to a relative 1e-10 or better. No interval encloses them."


@cache
def _log_kappa(task: LogTask, n: int, r: float) -> float:
    log_z = math.log(n) + math.log1p(-r)

    def excess(log_kappa: float) -> float:
        return log_sum(task, 1, 0, 1, log_kappa) - log_z

    # z > i/2 up to the mode i with λ = κ, and z < Σλ/κ.
    low, high = task.log_eigenvalue(np.array(max(log_z, 0) + 2)), log_sum(task, 1, 0, 0, 0) - log_z + 1
    return float(brentq(excess, low, high, xtol=1e-14))


def _log_risk(task: LogTask, n: int, log_kappa: float) -> float:
    load = math.exp(log_sum(task, 2, 0, 2, log_kappa) - math.log(n))
    return 2 * log_kappa + log_sum(task, 0, 1, 2, log_kappa) - math.log1p(-load)


def _risk_slope(task: LogTask, n: int, log_kappa: float) -> float:
    """Half of d log risk/d log κ."""
    total = partial(log_sum, task, log_kappa=log_kappa)
    spare = math.log(n) + math.log1p(-math.exp(total(2, 0, 2) - math.log(n)))
    return math.exp(total(1, 1, 3) - total(0, 1, 2)) - math.exp(log_kappa + total(2, 0, 3) - spare)


@cache
def _best_r(task: LogTask, n: int) -> float:
    """The global minimum: the least risk on a scan of all ridges, refined where the slope changes sign."""
    ridgeless = _log_kappa(task, n, 0)
    scan = ridgeless + np.r_[0, np.geomspace(0.05, _LARGEST_LOG_KAPPA - ridgeless, _SCAN)]
    best = int(np.argmin([_log_risk(task, n, each) for each in scan]))
    rises = _risk_slope(task, n, scan[best]) > 0
    if rises and best == 0:
        return 0.0
    if not rises and best == _SCAN:
        return 1.0
    log_kappa = brentq(partial(_risk_slope, task, n), *scan[best - rises :][:2])
    return -math.expm1(log_sum(task, 1, 0, 1, log_kappa) - math.log(n))


class LogPoint(Point):
    resolution = REAL.mpf(10) ** -10

    def __init__(self, task: LogTask, n: int, r: float) -> None:
        values = {s.n: n, s.r: r, s.beta: task.beta, log_power: task.power}
        super().__init__({symbol: REAL.mpf(value) for symbol, value in values.items()}, REAL)
        self._task, self._n, self._r = task, n, r

    @property
    def label(self) -> dict[str, str]:
        return {s.entry(each).typed: short(self.resolve(each)) for each in (log_power, s.beta, s.r, s.n)}

    def compute(self, node: Expr) -> Number:
        task, n = self._task, self._n
        if isinstance(node, Slope):
            return self.value(chain_rule(node))
        if node == s.best_r:
            return REAL.mpf(_best_r(task, n))
        if node == s.base_test:
            return REAL.exp(_log_risk(task, n, _log_kappa(task, n, 0)))
        if node == s.kappa:
            return REAL.exp(_log_kappa(task, n, self._r))
        return self._sum(node.operand) if isinstance(node, ModeSum) else super().compute(node)

    def _sum(self, summand: Expr) -> Number:
        log_kappa, total = _log_kappa(self._task, self._n, self._r), REAL.zero
        try:
            for coefficient, term in split(summand):
                a, b, m = map(float, (term.lam_power, term.v2_power, term.pole_order))
                total += self.value(coefficient) * REAL.exp(log_sum(self._task, a, b, m, log_kappa))
        except Divergent as error:
            raise Undefined(f"a sum diverges: {error}") from error
        except UnsupportedSummand as error:
            raise Unavailable(str(error)) from error
        return total


def paths(at_the_best_ridge: bool) -> Iterator[Path]:
    for task in TASKS:
        for r in (0.0,) if at_the_best_ridge else _RATIO_ROOTS:
            ridge = "best ridge" if at_the_best_ridge else f"r = {r}"
            yield Path(f"{_name(task)}, {ridge}", "n", _SIZES, partial(LogPoint, task, r=r))


def _name(task: LogTask) -> str:
    return f"g = {task.power:g}, β = {task.beta:g}"


def annotated(evidence: Evidence, with_the_optimum: bool) -> Evidence:
    """With the limits of this arithmetic and, if asked, the best fitting ratio at each size."""
    evidence = replace(evidence, trusted=[*evidence.trusted, _METHOD])
    if not with_the_optimum:
        return evidence
    shown = [n for n in _SIZES if n <= 10**40]
    series, rows = [], []
    for task in TASKS:
        series.append(
            Series(
                _name(task),
                list(map(math.log10, shown)),
                [round(_best_r(task, n), 5) for n in shown],
                "joined",
            )
        )
        positive = [at for at, n in enumerate(_SIZES) if _best_r(task, n) > 0]
        zero_from = _SIZES[max(positive, default=-1) + 1 :]
        rows.append([_name(task), short(REAL.mpf(zero_from[0])) if zero_from else "none"])
    table = Table(["task", "the best ridge is exactly 0 at every n tried from"], rows)
    plot = Curves("The best fitting ratio without noise", Axis("n", "log10"), Axis("best r"), series)
    return replace(evidence, tables=[table, *evidence.tables], plots=[plot, *evidence.plots])
