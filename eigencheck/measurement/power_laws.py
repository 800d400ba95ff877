"""The ridgeless learning curve of a sample, and the power laws that it follows, if any."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..simulation.host import one_blas_thread
from .continuation import Continuation, continue_curve
from .curve import Curve, learning_curve
from .eigenbasis import require_semidefinite
from .exponents import (
    FLATTEST,
    NARROWEST_WINDOW,
    QUANTILE,
    SMALLEST_SIZE,
    WINDOWS,
    ErrorFit,
    Exponent,
    Interval,
    fit_alpha,
    fit_error,
    long_enough,
    window,
)
from .held_out import HeldOut, NotPositiveDefinite, hold_out
from .screening import Sample

UNKNOWN = Interval(math.nan, math.nan)
# A size is used while nκ, a typical small eigenvalue, is this far above rounding: κ is then right to 1%.
RESOLVED = 16
# The error cannot fall faster than n^-2α, and nears that slope only slowly.
SATURATED = 0.85
CONFOUNDED_WIDTH = 0.2
LEAST_FALL = 0.01
# Noise that is given may put the floor this far above a measured log error, plus four standard errors.
NOISE_SLACK = 0.25


@dataclass(frozen=True)
class Laws:
    """`alpha` and `error` are None where there is no power law, and `notes` says why.

    Given α, `fit` and `tail` continue the curve as well as can be, whether or not β has settled.
    """

    notes: tuple[str, ...]
    alpha: Exponent | None = None
    error: ErrorFit | None = None
    beta_interval: Interval = UNKNOWN
    noise_interval: Interval = UNKNOWN
    confounded: bool = False
    fit: ErrorFit | None = None
    tail: Continuation | None = None


def ridgeless_curve(sample: Sample) -> tuple[Curve | None, HeldOut | None]:
    """Of the distinct points: the sizes that rounding leaves alone, if enough for a fit.

    The held-out errors come too, if those sizes reach all of the sample's rows.
    """
    points, groups = len(sample.distinct), 1
    curve = held = None
    while held is None and points // groups > SMALLEST_SIZE * NARROWEST_WINDOW:
        try:
            held = hold_out(sample.kernel, sample.targets, sample.distinct, groups)
        except NotPositiveDefinite as failure:
            groups = math.ceil(2 * points / failure.size)
    if groups > 1 or held is None:
        require_semidefinite(sample)
    if held is None or not held.errors.any(axis=1).all():
        return None, None
    with one_blas_thread():
        curve = learning_curve(held)
    resolved = curve.n * curve.kappa >= RESOLVED * sample.rounding(curve.n)
    # A singular matrix can factorise by luck. Then κ collapses at the last size alone.
    resolved[-1] &= curve.kappa[-1] > curve.kappa[-2] / 100
    curve = curve.where(np.logical_and.accumulate(resolved))
    if not long_enough(curve.n):
        return None, None
    return curve, held if curve.n[-1] == len(sample.rows) - 1 else None


def require_possible(noise: float | None, gain: float, error: float, spread: float, where: str) -> None:
    """Refuse a noise that, times `gain`, would put the floor clearly above an error that was measured."""
    if noise is not None and gain * noise > error * math.exp(NOISE_SLACK + 4 * spread):
        raise InputError(
            f"noise is {noise:g}, but an error of {error:.3g} {where} allows at most about {error / gain:.3g}"
        )


def fit_laws(curve: Curve, noise: float | None) -> Laws:
    alpha = fit_alpha(curve)
    if alpha.settled and alpha.interval.low >= FLATTEST:
        where = f"with no ridge at n = {curve.n[-1]:,.0f}"
        require_possible(noise, alpha.value, curve.test[-1], curve.test_spread[-1], where)
        return _with_power_law(curve, noise, alpha)
    if alpha.settled:
        doubt = "κ falls no faster than 1/n, as for a kernel that is nearly diagonal"
    else:
        doubt = f"α drifts between {alpha.drift.low:.2f} and {alpha.drift.high:.2f}"
    return Laws((f"Not a power law: {doubt}.",))


def last_slopes(curve: Curve, noise: float | None) -> tuple[ErrorFit, Continuation]:
    """With no one law to continue, the end of the curve is the best guide, and a poor one."""
    end = curve.where(window(curve.n, WINDOWS[-1]))
    slope = max(fit_alpha(end).value, FLATTEST)
    require_possible(
        noise, slope, end.test[-1], end.test_spread[-1], f"with no ridge at n = {end.n[-1]:,.0f}"
    )
    fit = fit_error(end, slope, noise)
    return fit, replace(continue_curve(end, slope, fit), wanders=True)


def _with_power_law(curve: Curve, noise: float | None, alpha: Exponent) -> Laws:
    """The eigenvalues follow a power law. The target may not."""
    error = fit_error(curve, alpha.value, noise)
    beta, tail = error.beta, continue_curve(curve, alpha.value, error)
    low, high = beta.interval
    at_fixed_noise = 2 * math.hypot(QUANTILE * beta.sampling_error, beta.window_error)
    least_fall = error.plausible.shape(np.array([1 / WINDOWS[0]])).min()
    falls = beta.value >= FLATTEST and least_fall > LEAST_FALL
    confounded = noise is None and (not falls or high - low > max(CONFOUNDED_WIDTH, 1.5 * at_fixed_noise))

    notes = []
    interval, noise_interval = beta.interval, error.noise_interval
    if not falls:
        interval = Interval(1, math.inf)
        notes.append("No β can be measured: the error does not clearly fall with n.")
    elif not beta.settled:
        interval, noise_interval = UNKNOWN, UNKNOWN if noise is None else noise_interval
        notes.append(
            f"The error is not a power law: β drifts between {beta.drift.low:.2f} and {beta.drift.high:.2f}."
        )
    elif high - 1 > SATURATED * 2 * alpha.value:
        interval = Interval(low, math.inf)
        notes.append(
            "β has no upper bound: the error cannot show a β above 2α + 1, and may have reached that."
        )
    if confounded:
        notes.append(
            "β and the noise cannot be told apart: a steeper fall to a higher floor fits about as well. "
            "Give the noise if you know it."
        )
    settled = error if falls and beta.settled else None
    return Laws(tuple(notes), alpha, settled, interval, noise_interval, confounded, error, tail)
