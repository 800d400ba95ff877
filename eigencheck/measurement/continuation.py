"""How a learning curve may go on past its largest size.

On real data the log–log slope of the error wanders, so its latest value is a better guide than its average,
and it will wander further. The slope is modelled as a random walk in log n, whose step is estimated from the
curve by restricted maximum likelihood. On a true power law the step comes out near zero and changes nothing.
"""

from dataclasses import dataclass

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
    """The tail's exponents, and how far log error may lie from its forecast at `RATIOS` times the last size."""

    alpha: float
    beta: float
    noise: float
    below: Floats
    above: Floats


def continue_curve(curve: Curve, alpha: float, fit: ErrorFit) -> Continuation:
    inside = window(curve.n, SPAN)
    ratio = curve.n[inside] / curve.n[-1]
    x, residuals = np.log(ratio), np.log(curve.test[inside]) - fit.law.shape(ratio)
    # Small sizes are off by O(1/n) even on a true power law.
    covariance = fit.covariance[np.ix_(inside, inside)] + np.outer(*2 * [1 / curve.n[inside]])

    # A walk that starts at the largest size, run backwards; the line then holds the level and slope there.
    near, far = np.minimum.outer(-x, -x), np.maximum.outer(-x, -x)
    walk, line = near**2 * (3 * far - near) / 6, np.stack([np.ones_like(x), x], axis=1)
    covariances = covariance + STEPS[:, None, None] ** 2 * walk + 1e-12 * np.eye(len(x))
    weights = np.linalg.inv(covariances)
    uncertainty = np.linalg.inv(line.T @ weights @ line)
    lines = (uncertainty @ line.T @ weights) @ residuals
    left = residuals - lines @ line.T
    deviance = np.einsum("si,sij,sj->s", left, weights, left)
    deviance += np.linalg.slogdet(covariances)[1] - np.linalg.slogdet(uncertainty)[1]
    best = deviance.argmin() if deviance.min() < deviance[0] - WALK_EVIDENCE else 0

    ahead = np.log(RATIOS)
    powers = np.stack([np.ones_like(ahead), ahead], axis=1)
    variance = np.einsum("ri,ij,rj->r", powers, uncertainty[best] - uncertainty[0], powers)
    wander = QUANTILE * np.sqrt(np.maximum(variance - variance[0], 0) + STEPS[best] ** 2 * ahead**3 / 3)
    departures = fit.plausible.shape(RATIOS) - fit.law.shape(RATIOS)
    # The slope of the signal, above the floor, must make up the whole change.
    steeper = -lines[best, 1] / max(1 - float(fit.law.share), 0.5) if best else 0.0
    return Continuation(
        alpha,
        max(fit.beta.value + steeper, FLATTEST),
        fit.noise,
        np.hypot(departures.min(axis=0), wander),
        np.hypot(departures.max(axis=0), wander),
    )
