"""How a learning curve may go on past its largest size.

On real data the log–log slope of the error wanders, so its latest value is a better guide than its average,
and it will wander further. The slope is modelled as a random walk in log n, whose step is estimated from the
curve by restricted maximum likelihood. On a true power law the step comes out near zero and changes nothing.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats
from .curve import Curve
from .exponents import FLATTEST, QUANTILE, ErrorFit, window

SPAN = 128
# Standard deviations of the slope's change as n grows by a factor e.
STEPS = np.append(0, np.geomspace(0.003, 1, 30))
# A walk must raise twice the log likelihood by this much (a 5% test).
WALK_EVIDENCE = 2.7
RATIOS = np.geomspace(1, 2**20, 81)


@dataclass(frozen=True)
class Continuation:
    """The tail's exponents, and how far off log error may be at `RATIOS` times the last size."""

    alpha: float
    beta: float
    noise: float
    below: Floats
    above: Floats


class Walks(NamedTuple):
    """For each of `STEPS`, the level and slope at the largest size, and their covariance."""

    ends: Floats
    uncertainty: Floats
    likeliest: int


def continue_curve(curve: Curve, alpha: float, fit: ErrorFit) -> Continuation:
    recent = replace(curve, test_covariance=fit.covariance).where(window(curve.n, SPAN))
    n = recent.n
    walks = _walks(n, np.log(recent.test) - fit.law.shape(n / n[-1]), recent.test_covariance)
    # κ is measured far more finely than the error, and a spectrum that bends takes the error with it.
    step = max(walks.likeliest, _walks(n, np.log(recent.kappa), recent.kappa_covariance).likeliest)

    ahead = np.log(RATIOS)
    powers = np.stack([np.ones_like(ahead), ahead], axis=1)
    variance = np.einsum("ri,ij,rj->r", powers, walks.uncertainty[step] - walks.uncertainty[0], powers)
    wander = QUANTILE * np.sqrt(np.maximum(variance - variance[0], 0) + STEPS[step] ** 2 * ahead**3 / 3)
    departures = fit.plausible.shape(RATIOS) - fit.law.shape(RATIOS)
    # The slope of the signal, above the floor, must make up the whole change.
    steeper = -walks.ends[step, 1] / max(1 - float(fit.law.share), 0.5) if step else 0.0
    return Continuation(
        alpha,
        float(np.clip(fit.beta.value + steeper, FLATTEST, 2 * alpha + 1)),
        fit.noise,
        np.hypot(departures.min(axis=0), wander),
        np.hypot(departures.max(axis=0), wander),
    )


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
    return Walks(
        ends, uncertainty, int(deviance.argmin()) if deviance.min() < deviance[0] - WALK_EVIDENCE else 0
    )
