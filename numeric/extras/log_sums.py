"""Infinite eigensums for λᵢ = 1/(i logᵍ i) and vᵢ² = i^−β, i ≥ 2, at any κ however small.

Everything is a logarithm in float64, so κ may be 10⁻⁴⁰⁰⁰. A sum is an explicit head, the midpoint form of the
Euler–Maclaurin formula, and Gauss–Legendre panels in x = log i. The relative error is about 1e-15 · |log κ|.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import logsumexp

from eigencheck.theory.arguments import Floats

from ..eigensum import Divergent

_HEAD = 2000
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
# e^−45 is below float64's rounding.
_NEGLIGIBLE = 45
_START = math.log(_HEAD + 0.5)
_HEAD_LOGS = np.log(np.arange(2.0, _HEAD + 2))
# The last two make the correction f′(N + 1/2)/24 from a difference.
_HEAD_WEIGHTS = np.r_[np.ones(_HEAD - 2), 23 / 24, 1 / 24]


@dataclass(frozen=True)
class LogTask:
    power: float
    beta: float

    def log_eigenvalue(self, x: Floats) -> Floats:
        return -x - self.power * np.log(x)


@lru_cache(maxsize=2**14)
def log_sum(task: LogTask, a: float, b: float, m: float, log_kappa: float) -> float:
    """log Σ λ^a (v²)^b/(λ + κ)^m."""
    rate, power = a + task.beta * b - 1, task.power * a
    if rate < 0 or (rate == 0 and power <= 1):
        raise Divergent("the summand falls no faster than 1/(i log i)")
    turn = max(_START, _turn(task, log_kappa))
    end = turn + _NEGLIGIBLE + (2 * _NEGLIGIBLE / rate if rate else 0)
    # The integrand changes quickly only near the start and near the turn, where λ = κ.
    half = _graded((turn - _START) / 2)
    edges = np.unique(np.r_[_START + half, turn - half, turn + _graded(end - turn)])
    radii = np.diff(edges)[:, None] / 2
    nodes = (edges[:-1, None] + radii * (1 + _NODES)).ravel()

    x = np.r_[_HEAD_LOGS, nodes]
    log_lam = task.log_eigenvalue(x)
    terms = a * log_lam - b * task.beta * x - m * np.logaddexp(log_lam, log_kappa)
    terms += np.r_[np.log(_HEAD_WEIGHTS), nodes + np.log(radii * _WEIGHTS).ravel()]
    if rate == 0:
        # Past the end the integrand is κ^−m x^−power.
        terms = np.append(terms, (1 - power) * math.log(end) - math.log(power - 1) - m * log_kappa)
    return float(logsumexp(terms))


def _turn(task: LogTask, log_kappa: float) -> float:
    if task.log_eigenvalue(np.array(1.0)) <= log_kappa:
        return 1.0
    return float(brentq(lambda x: task.log_eigenvalue(x) - log_kappa, 1, -log_kappa))


def _graded(length: float) -> Floats:
    """Edges from 0 to `length`, whose panels start at most 1/2 wide and grow by a quarter."""
    count = math.ceil(math.log1p(length / 2) / math.log(1.25))
    return np.geomspace(2, length + 2, count + 1) - 2
