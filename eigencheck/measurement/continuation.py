"""How a learning curve may go on past its largest size.

On real data the log–log slope of the error wanders, so its latest value is a better guide than its average.
The slope is modelled as a random walk in log n, whose step is estimated from the curve by restricted maximum
likelihood. On a true power law the step comes out near zero and changes nothing. How far the slope may yet
wander is read from a backtest: the same fit to the sizes up to a quarter of the largest.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats
from .curve import Curve
from .exponents import FLATTEST, ErrorFit, ErrorLaws, fit_error, long_enough, window
from .outlook import BACKTEST_RATIO, RATIOS, Backtest, Outlook

SPAN = 128
# Standard deviations of the slope's change as n grows by a factor e.
STEPS = np.append(0, np.geomspace(0.003, 1, 30))
# A walk must raise twice the log likelihood by this much (a 5% test).
WALK_EVIDENCE = 2.7
# A backtest can come out right by luck, so a slope that wanders is taken to be off by this share at least.
LEAST_WANDER = 0.2


@dataclass(frozen=True)
class Continuation:
    """The tail's exponents and floor. `wanders` says that β follows the latest slope, not the fitted one."""

    alpha: float
    beta: float
    noise: float
    wanders: bool


class Walks(NamedTuple):
    """For each of `STEPS`, the level and slope at the largest size."""

    ends: Floats
    likeliest: int


def continue_curve(curve: Curve, alpha: float, fit: ErrorFit) -> Continuation:
    recent = replace(curve, test_covariance=fit.covariance).where(window(curve.n, SPAN))
    n = recent.n
    walks = _walks(n, np.log(recent.test) - fit.law.shape(n / n[-1]), recent.test_covariance)
    # κ is measured far more finely than the error, and a spectrum that bends takes the error with it.
    step = max(walks.likeliest, _walks(n, np.log(recent.kappa), recent.kappa_covariance).likeliest)
    # The slope of the signal, above the floor, must make up the whole change.
    steeper = -walks.ends[step, 1] / max(1 - float(fit.law.share), 0.5) if step else 0.0
    beta = float(np.clip(fit.beta.value + steeper, FLATTEST, 2 * alpha + 1))
    return Continuation(alpha, beta, fit.noise, step > 0)


def power_law_outlook(curve: Curve, fit: ErrorFit, tail: Continuation, noise: float | None) -> Outlook:
    """`noise` is σ² where the user gave it."""
    fall, backtest = -_law(fit, tail).shape(RATIOS), _backtest(curve, tail.alpha, noise)
    wander = LEAST_WANDER * fall if tail.wanders else 0 * fall
    if backtest:
        wander = np.maximum(wander, backtest.drift)
    departures = fit.plausible.shape(RATIOS) - fit.law.shape(RATIOS)
    below, above = np.hypot([departures.min(axis=0), departures.max(axis=0)], wander)
    return Outlook(below, np.minimum(above, fall), backtest)


def _law(fit: ErrorFit, tail: Continuation) -> ErrorLaws:
    return replace(fit.law, slope=np.asarray(tail.beta - 1))


def _backtest(curve: Curve, alpha: float, noise: float | None) -> Backtest | None:
    early = curve.where(curve.n <= 1.01 * curve.n[-1] / BACKTEST_RATIO)
    if not long_enough(early.n):
        return None
    fit = fit_error(early, alpha, noise)
    shape = _law(fit, continue_curve(early, alpha, fit)).shape(curve.n[-1:] / early.n[-1])
    forecast = float(early.test[-1] * np.exp(shape[0]))
    return Backtest(round(early.n[-1]), round(curve.n[-1]), forecast, float(curve.test[-1]))


def _walks(n: Floats, values: Floats, covariance: Floats) -> Walks:
    """Generalised least squares for a line, plus a walk that runs backwards from the largest size."""
    back = np.log(n[-1] / n)
    near, far = np.minimum.outer(back, back), np.maximum.outer(back, back)
    walk, line = near**2 * (3 * far - near) / 6, np.stack([np.ones_like(back), -back], axis=1)
    # Small sizes are off by O(1/n) even on a true power law.
    finite_size = 9 * np.outer(1 / n, 1 / n) + 1e-12 * np.eye(len(n))
    covariances = covariance + finite_size + STEPS[:, None, None] ** 2 * walk
    weights = np.linalg.inv(covariances)
    uncertainty = np.linalg.inv(line.T @ weights @ line)
    ends = (uncertainty @ line.T @ weights) @ values
    residuals = values - ends @ line.T
    deviance = np.einsum("si,sij,sj->s", residuals, weights, residuals)
    deviance += np.linalg.slogdet(covariances)[1] - np.linalg.slogdet(uncertainty)[1]
    return Walks(ends, int(deviance.argmin()) if deviance.min() < deviance[0] - WALK_EVIDENCE else 0)
