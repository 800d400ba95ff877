"""From a kernel matrix and labels, or from a learning curve, to exponents and a task."""

import math
from collections.abc import Hashable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..simulation.host import one_blas_thread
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
    Exponent,
    Interval,
    fit_alpha,
    fit_error,
    long_enough,
    window,
)
from .given import given_curve
from .held_out import NotPositiveDefinite, hold_out
from .inputs import read_problem
from .labels import LabelKind
from .low_rank import LowRank, factorise, require_semidefinite, ridge_path
from .result import UNKNOWN, Measurement
from .screening import Sample, screen
from .spectrum import Totals, fit_path_task, fit_task
from .threads import threads_for

# A size is used while nκ, a typical small eigenvalue, is this far above rounding: κ is then right to 1%.
RESOLVED = 16
# A rank this close to the size comes from a few constraints on the sample, such as centring.
NEARLY_FULL = 0.95
# The error cannot fall faster than n^-2α, and nears that slope only slowly.
SATURATED = 0.85
CONFOUNDED_WIDTH = 0.2
LEAST_FALL = 0.01
UNEVEN = 0.8
# Where α drifts past this, ridgeless errors are ruled by a few points and say little about other ridges.
STEEP = 3
PATH_POINTS, DIRECT_POINTS = 6000, 2000


def measure(
    data: Any = None,
    labels: Any = None,
    noise: float | None = None,
    *,
    target: Hashable | list[Hashable] | None = None,
    kernel: Any = None,
    labels_as: LabelKind = "auto",
    intercept: bool | None = None,
    samples: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> Measurement:
    """Measure α, β and the noise, and forecast the held-out error of kernel regression.

        measure(matrix, labels)                  the square matrix K(xᵢ, xⱼ), not divided by its size
        measure(points, labels, kernel="rbf")    an array or sparse matrix, used as it is
        measure(frame, target="price")           a data frame, scaled and encoded; the kernel defaults to rbf

    `labels` are classes, one-hot rows or real values; `labels_as` settles which, for whole numbers. `noise`
    is σ², summed over columns, and is estimated unless it is given. With an `intercept`, the default for a
    data frame, the labels' mean is subtracted before the fit. Of points or rows at most `samples` are used,
    4,000 by default, and `settings` go to `kernel_matrix`. `seed` chooses the subsets.
    """
    noise = _noise(noise)
    require("seed", seed, seed >= 0 and float(seed).is_integer(), "a whole number, at least 0")
    matrix, targets, reading = read_problem(
        data,
        labels,
        target=target,
        kernel=kernel,
        labels_as=labels_as,
        intercept=intercept,
        samples=samples,
        seed=int(seed),
        settings=settings,
    )
    sample = screen(matrix, targets, int(seed))
    if noise is not None and noise > 2 * sample.power:
        raise InputError(f"noise is {noise:g}, but the labels' whole mean square is {sample.power:.3g}")
    with threads_for(len(sample.order)):
        result = _measure_sample(sample, noise)

    points, notes = len(sample.order), result.notes
    if dropped := len(targets) - points:
        notes = (f"Left out {dropped:,} duplicate or zero rows: errors are for new, distinct points.", *notes)
    if result.curve.unevenness > UNEVEN:
        notes += (
            "Some points are far closer to the rest than others, as in few dimensions. The Gaussian model is "
            "rough here, and so are the noise and the forecasts.",
        )
    rows = sample.order[:DIRECT_POINTS]
    direct = partial(direct_exponents, sample.kernel[np.ix_(rows, rows)], targets[rows])
    return replace(result, samples=points, reading=reading, notes=notes, _direct=direct)


def measure_curve(
    n: ArrayLike,
    kappa: ArrayLike,
    test: ArrayLike,
    test_sem: ArrayLike | None = None,
    noise: float | None = None,
) -> Measurement:
    """The same from results at hand: 1/tr(Kₙ⁻¹) and the ridgeless test error at several training sizes."""
    with one_blas_thread():
        return _from_learning_curve(given_curve(n, kappa, test, test_sem), None, _noise(noise))


def _noise(noise: float | None) -> float | None:
    return None if noise is None else number("noise", nonnegative("noise", noise))


def _measure_sample(sample: Sample, noise: float | None) -> Measurement:
    points, totals = len(sample.order), Totals(sample.trace, sample.power)
    curve, singular = _resolved_curve(sample)
    if singular:
        require_semidefinite(sample)
    whole = curve is not None and curve.n[-1] == points - 1
    low_rank = None if whole else factorise(sample)
    if low_rank and low_rank.exact and low_rank.rank < NEARLY_FULL * points:
        return _from_ridge_path(low_rank, totals, noise, f"the kernel has rank {low_rank.rank:,}")

    if curve is None or (not (alpha := fit_alpha(curve)).settled and alpha.drift.high > STEEP):
        if low_rank is None or low_rank.rank > PATH_POINTS:
            low_rank = factorise(replace(sample, order=sample.order[:PATH_POINTS]))
        too_steep = f"the eigenvalues fall too fast for {sample.precision.dtype} to show one"
        reason = too_steep if curve is None else "the eigenvalues fall ever faster"
        return _from_ridge_path(replace(low_rank, exact=False), totals, noise, reason)
    with one_blas_thread():
        result = _from_learning_curve(curve, totals, noise)
    note = (
        f"Only sizes up to {curve.n[-1]:,.0f} of {points:,} are used: beyond that the kernel is singular, or "
        f"its smallest eigenvalues are lost in rounding (its type is {sample.precision.dtype})."
    )
    return result if whole else replace(result, notes=(note, *result.notes))


def _resolved_curve(sample: Sample) -> tuple[Curve | None, bool]:
    """The sizes that rounding leaves alone, if enough for a fit, and whether a factorisation broke down."""
    points, groups = len(sample.order), 1
    while points // groups > SMALLEST_SIZE * NARROWEST_WINDOW:
        try:
            held = hold_out(sample.kernel, sample.targets, sample.order, groups)
        except NotPositiveDefinite as failure:
            groups = math.ceil(2 * points / failure.size)
            continue
        with one_blas_thread():
            curve = learning_curve(held)
        resolved = curve.n * curve.kappa >= RESOLVED * sample.rounding(curve.n)
        # A singular matrix can factorise by luck. Then κ collapses at the last size alone.
        resolved[-1] &= curve.kappa[-1] > curve.kappa[-2] / 100
        curve = curve.where(np.logical_and.accumulate(resolved))
        return curve if long_enough(curve.n) else None, groups > 1
    return None, True


def _from_ridge_path(low_rank: LowRank, totals: Totals, noise: float | None, reason: str) -> Measurement:
    path = ridge_path(low_rank)
    task = fit_path_task(path, totals, noise, low_rank.exact)
    spread = 0.0 if noise is not None else QUANTILE * path.test_spread[path.test.argmin()]
    least = task.noise if low_rank.exact or noise is not None else 0.0
    note = (
        f"Not a power law: {reason}. The task is fitted to leave-one-out errors at many ridges, "
        "and its noise includes whatever the kernel does not learn."
    )
    return Measurement(
        task=task,
        beta_interval=UNKNOWN,
        noise_interval=Interval(least * math.exp(-spread), task.noise * math.exp(spread)),
        curve=path,
        notes=(note,),
        samples=len(low_rank.targets),
    )


def _from_learning_curve(curve: Curve, totals: Totals | None, noise: float | None) -> Measurement:
    alpha, samples = fit_alpha(curve), round(curve.n[-1])
    highest_floor = curve.test[-1] * math.exp(0.25 + 4 * curve.test_spread[-1])
    if noise is not None and alpha.value * noise > highest_floor:
        raise InputError(
            f"noise is {noise:g}, but a ridgeless error of {curve.test[-1]:.3g} at n = {samples:,} "
            f"allows at most about {curve.test[-1] / alpha.value:.3g}"
        )
    if alpha.settled and alpha.interval.low >= FLATTEST:
        return _with_power_law(curve, totals, noise, alpha)

    if alpha.settled:
        doubt = "κ falls no faster than 1/n, as for a kernel that is nearly diagonal"
    else:
        doubt = f"α drifts between {alpha.drift.low:.2f} and {alpha.drift.high:.2f}"
    # With no one law to continue, the end of the curve is the best guide, and a poor one.
    end = curve.where(window(curve.n, WINDOWS[-1]))
    slope = max(fit_alpha(end).value, FLATTEST)
    return Measurement(
        task=fit_task(curve, totals, continue_curve(end, slope, fit_error(end, slope, noise))),
        beta_interval=UNKNOWN,
        noise_interval=UNKNOWN if noise is None else Interval(noise, noise),
        curve=curve,
        notes=(f"Not a power law: {doubt}. Forecasts past n = {samples:,} have no interval.",),
        samples=samples,
    )


def _with_power_law(curve: Curve, totals: Totals | None, noise: float | None, alpha: Exponent) -> Measurement:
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
    return Measurement(
        task=fit_task(curve, totals, tail),
        beta_interval=interval,
        noise_interval=noise_interval,
        curve=curve,
        notes=tuple(notes),
        samples=round(curve.n[-1]),
        alpha_fit=alpha,
        error_fit=error if falls and beta.settled else None,
        continuation=tail,
        noise_confounded=confounded,
    )
