"""From a kernel matrix and labels, or from a learning curve, to exponents and a task."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import nonnegative, number, require
from .continuation import continue_curve
from .curve import Curve, learning_curve
from .direct import direct_exponents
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
from .given import given_curve
from .held_out import NotPositiveDefinite, hold_out
from .labels import LabelKind, targets_from
from .low_rank import LowRank, factorise, require_semidefinite, ridge_path
from .result import UNKNOWN, Measurement
from .screening import Sample, screen
from .spectrum import Totals, fit_finite_task, fit_task

# A size is used while nκ, a typical small eigenvalue, is this far above rounding: κ is then right to 1%.
RESOLVED = 16
# A rank this close to the size comes from a few constraints on the sample, such as centring.
NEARLY_FULL = 0.95
# The error cannot fall faster than n^-2α, and nears that slope only slowly.
SATURATED = 0.85
CONFOUNDED_WIDTH = 0.2
DIRECT_POINTS = 2000


def measure(
    kernel: ArrayLike,
    labels: ArrayLike,
    noise: float | None = None,
    *,
    labels_as: LabelKind = "auto",
    seed: int = 0,
) -> Measurement:
    """Measure α, β and the noise of kernel regression on these points, and find a task that predicts its error.

    `kernel` is the square matrix K(xᵢ, xⱼ), not divided by its size. `labels` are classes, one-hot rows or
    real values; `labels_as` settles which, for whole numbers. `noise` is σ², summed over columns, and is
    estimated unless it is given. `seed` chooses the training subsets. The order of the rows does not matter.
    """
    noise = _noise(noise)
    require("seed", seed, seed >= 0 and float(seed).is_integer(), "a whole number, at least 0")
    targets, reading = targets_from(labels, labels_as)
    sample = screen(kernel, targets, int(seed))
    if noise is not None and noise > 2 * sample.power:
        raise InputError(f"noise is {noise:g}, but the labels' whole mean square is {sample.power:.3g}")
    result = _measure_sample(sample, noise)

    points, notes = len(sample.order), result.notes
    if dropped := len(targets) - points:
        notes = (f"Left out {dropped:,} duplicate or zero rows: errors are for new, distinct points.", *notes)
    rows = sample.order[:DIRECT_POINTS]
    direct = partial(direct_exponents, sample.kernel[np.ix_(rows, rows)], targets[rows])
    return replace(result, samples=points, labels=reading, notes=notes, _direct=direct)


def measure_curve(
    n: ArrayLike,
    kappa: ArrayLike,
    test: ArrayLike,
    test_sem: ArrayLike | None = None,
    noise: float | None = None,
) -> Measurement:
    """The same from results at hand: 1/tr(Kₙ⁻¹) and the ridgeless test error at several training sizes."""
    return _from_learning_curve(given_curve(n, kappa, test, test_sem), None, _noise(noise))


def _noise(noise: float | None) -> float | None:
    return None if noise is None else number("noise", nonnegative("noise", noise))


def _measure_sample(sample: Sample, noise: float | None) -> Measurement:
    points, totals = len(sample.order), Totals(sample.trace, sample.power)
    curve, singular = _resolved_curve(sample)
    if curve is not None and curve.n[-1] == points - 1:
        return _from_learning_curve(curve, totals, noise)

    if singular:
        require_semidefinite(sample)
    low_rank = factorise(sample)
    if low_rank.exact and low_rank.rank < NEARLY_FULL * points:
        reason = f"the kernel has rank {low_rank.rank:,}"
        return _from_ridge_path(low_rank, totals, noise, reason)
    if curve is None or (low_rank.rank < NEARLY_FULL * points and not fit_alpha(curve).settled):
        reason = f"the eigenvalues sink into {sample.precision.dtype} rounding within {low_rank.rank:,} modes"
        return _from_ridge_path(low_rank, totals, noise, reason)
    result = _from_learning_curve(curve, totals, noise)
    note = (
        f"Only sizes up to {curve.n[-1]:,.0f} of {points:,} are used: beyond that the kernel's smallest "
        f"eigenvalues are lost in rounding ({sample.precision.dtype} precision or less)."
    )
    return replace(result, notes=(note, *result.notes))


def _resolved_curve(sample: Sample) -> tuple[Curve | None, bool]:
    """The sizes that rounding leaves alone, if enough for a fit, and whether a factorisation broke down."""
    points, groups = len(sample.order), 1
    while points // groups > SMALLEST_SIZE * NARROWEST_WINDOW:
        try:
            curve = learning_curve(hold_out(sample.kernel, sample.targets, sample.order, groups))
        except NotPositiveDefinite as failure:
            groups = math.ceil(2 * points / failure.size)
            continue
        resolved = curve.n * curve.kappa >= RESOLVED * sample.rounding(curve.n)
        # A singular matrix can factorise by luck. Then κ collapses at the last size alone.
        resolved[-1] &= curve.kappa[-1] > curve.kappa[-2] / 100
        curve = curve.where(np.logical_and.accumulate(resolved))
        return curve if long_enough(curve.n) else None, groups > 1
    return None, True


def _from_ridge_path(low_rank: LowRank, totals: Totals, noise: float | None, reason: str) -> Measurement:
    curve = ridge_path(low_rank)
    task = fit_finite_task(curve, totals, noise)
    spread = 0.0 if noise is not None else QUANTILE * curve.test_spread[-1]
    interval = Interval(task.noise * math.exp(-spread), task.noise * math.exp(spread))
    note = f"Not a power law: {reason}. The noise includes whatever the kernel cannot express."
    return Measurement(task, interval, curve, None, None, None, False, (note,), len(low_rank.targets))


def _from_learning_curve(curve: Curve, totals: Totals | None, noise: float | None) -> Measurement:
    alpha = fit_alpha(curve)
    error = fit_error(curve, max(alpha.value, FLATTEST), noise)
    if noise is not None and alpha.value * noise > curve.test[-1] * math.exp(0.1 + 4 * curve.test_spread[-1]):
        raise InputError(
            f"noise is {noise:g}, but a ridgeless error of {curve.test[-1]:.3g} at n = {curve.n[-1]:,.0f} "
            f"allows at most about {curve.test[-1] / alpha.value:.3g}"
        )
    alpha_doubt = _alpha_doubt(alpha)
    doubt = alpha_doubt or _beta_doubt(curve, error)
    notes = [doubt] if doubt else []

    if alpha_doubt:
        # With no one law to continue, the end of the curve is the best guide, and a poor one.
        end = curve.where(window(curve.n, WINDOWS[-1]))
        slope = max(fit_alpha(end).value, FLATTEST)
        tail = continue_curve(end, slope, fit_error(end, slope, noise))
        notes.append(f"Forecasts past n = {curve.n[-1]:,.0f} are guesses, and have no interval.")
    else:
        tail = continue_curve(curve, alpha.value, error)
    if not doubt and error.beta.interval.high - 1 > SATURATED * 2 * alpha.value:
        error = replace(error, beta=replace(error.beta, interval=Interval(error.beta.interval.low, math.inf)))
        notes.append(
            "β has no upper bound: the error may fall as fast as this kernel allows, as for β ≥ 2α + 1."
        )

    low, high = error.beta.interval
    at_fixed_noise = 2 * math.hypot(QUANTILE * error.beta.sampling_error, error.beta.window_error)
    confounded = (
        noise is None and not alpha_doubt and high - low > max(CONFOUNDED_WIDTH, 1.5 * at_fixed_noise)
    )
    if confounded:
        notes.append(
            "β and the noise cannot be told apart: a steeper fall to a higher floor fits about as well. "
            "Give the noise if you know it."
        )
    return Measurement(
        fit_task(curve, totals, tail),
        UNKNOWN if doubt and noise is None else error.noise_interval,
        curve,
        None if alpha_doubt else alpha,
        None if doubt else error,
        None if alpha_doubt else tail,
        confounded,
        tuple(notes),
        round(curve.n[-1]),
    )


def _alpha_doubt(alpha: Exponent) -> str | None:
    if alpha.interval.low < FLATTEST:
        return "Not a power law: κ falls no faster than 1/n, as for a kernel that is nearly diagonal."
    if not alpha.settled:
        return f"Not a power law: α drifts between {alpha.drift.low:.2f} and {alpha.drift.high:.2f}."
    return None


def _beta_doubt(curve: Curve, error: ErrorFit) -> str | None:
    beta, inside = error.beta, window(curve.n)
    fall = error.plausible.shape(curve.n[inside][:1] / curve.n[-1])
    if beta.value < FLATTEST or fall.min() < 0.01:
        return "No β can be measured: the error does not clearly fall with n."
    if not beta.settled:
        return (
            f"The error is not a power law: β drifts between {beta.drift.low:.2f} and {beta.drift.high:.2f}."
        )
    return None
