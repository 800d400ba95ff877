"""The task whose risk estimates reproduce a measured curve.

The eigenvalues of an M-point kernel matrix describe those M points, and predict the error on them, training
points included. The population's spectrum is found here by running equations 2 and 3 backwards:

    n − δ/κ = Σ λ/(λ + κ)          error = E₀ (Σ v² κ²/(λ + κ)² + σ²)

Both are linear in the count of modes and the power at each level of a grid of λ, so each is a non-negative
least-squares fit. Below the grid the fitted power law carries on. Spectra that fit equally well give the same
predictions, so the task is an equivalent one: its single eigenvalues are not measurements.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.special import hyp2f1

from ..theory.arguments import Floats
from ..theory.prediction import Prediction
from ..theory.risk import predict
from ..theory.task import PowerLawTail, Task
from ..theory.tuning import optimal_ridge
from .continuation import Continuation
from .curve import Curve
from .exponents import FLATTEST
from .surface import Surface
from .trend import Trend

LEVELS = 60
# The weight on the relative change from one level to the next, against one standard error of misfit.
SMOOTHING = 3.0
TOTAL_SPREAD = 0.01
STEEPEST = 20
# Even exact data is off the model by these relative errors: a constant, and one that falls as 1/n.
MODEL_ERROR, SMALL_SIZE_ERROR = 0.003, 0.1
# The first guess at the power below a level is at least this share of the error.
LEAST_SIGNAL = 0.01
# A ridge path is smooth and exact, and real targets are lumpy, so its fit is close and hardly smoothed.
PATH_ERROR, POWER_ERROR, PATH_SMOOTHING = 0.02, 0.001, 0.1
WORST_EXCESS, TRUSTED_MODES = 1.3, 0.8
# Multiples of the measured size at which the task is held to the trend.
FUTURE, ROUNDS = np.array([1.0, 2, 4, 16, 64]), 3


class Totals(NamedTuple):
    """Σ λ and Σ v² + σ²."""

    trace: float
    power: float


def fit_task(curve: Curve, totals: Totals | None, tail: Continuation) -> Task:
    """For a ridgeless learning curve, continued by `tail`."""
    top = totals.trace if totals else 2 * curve.kappa[0] * curve.n[0] ** tail.alpha
    edges = np.geomspace(top, curve.kappa.min() * 2**tail.alpha, LEVELS + 1)
    modes = _endless_modes(curve, edges, totals, tail.alpha, tail.beta)
    fitted = predict(modes, curve.n)
    gain = fitted.overfitting_coefficient
    signal = _at(
        modes.eigenvalues,
        fitted.kappa,
        np.maximum(curve.test / gain - tail.noise, LEAST_SIGNAL * curve.test / gain),
    )
    widths = np.diff(np.log(np.append(0, modes.multiplicities.cumsum()) + 0.5))
    guess = np.append(signal * np.expm1((tail.beta - 1) * widths), signal[-1])
    design = np.column_stack([_power_design(modes, fitted), np.append(fitted.test, 1)])
    # About half of each error is shared with the neighbouring sizes, and cannot be smoothed away.
    error = curve.test * np.hypot(curve.test_spread / 2, MODEL_ERROR + SMALL_SIZE_ERROR / curve.n)
    total = totals and max(totals.power - tail.noise, TOTAL_SPREAD * totals.power)
    power = _smooth_fit(*_with_total(design, curve.test - gain * tail.noise, error, total), guess)
    return _with_power(modes, power, tail.noise)


def fit_surface_task(surface: Surface, totals: Totals, trend: Trend, noise: float | None) -> Task:
    """For the errors at every ridge on the most points, and the `trend` of the least error past them.

    The trend's floor is the noise. If `noise` is given, the rest of the floor is power that is never learnt.
    """
    path, floor = surface.path(), max(trend.floor, noise or 0)
    modes = _path_modes(path, totals, surface.rank, trend)
    # Far below the best ridge a few outlying points make up the whole error, which no spectrum can describe.
    overfitted = (np.arange(len(path.n)) > path.test.argmin()) & (path.test > WORST_EXCESS * path.test.min())
    path = path.where(~np.logical_or.accumulate(overfitted))
    signal = np.maximum(path.test - floor, LEAST_SIGNAL * path.test)
    guess = _at(np.append(modes.eigenvalues, 0) if modes.tail else modes.eigenvalues, path.kappa, signal)

    # The fit is linear once the best ridges of the future sizes are known. Each round adds those it finds.
    n, ridges, test = path.n, path.ridge, path.test
    future, best = n[-1] * FUTURE, np.full(len(FUTURE), ridges[test.argmin()])
    for _ in range(ROUNDS):
        n, ridges, test = np.append(n, future), np.append(ridges, best), np.append(test, trend.at(FUTURE))
        fitted = predict(modes, n, ridge=ridges)
        design = _power_design(modes, fitted)
        if modes.tail:
            design = np.column_stack([design, np.append(fitted.test, 1)])
        data = np.append(test - fitted.overfitting_coefficient * floor, totals.power - floor)
        error = np.append(PATH_ERROR * test, POWER_ERROR * totals.power)
        task = _with_power(modes, _smooth_fit(design, data, error, guess, PATH_SMOOTHING), floor)
        best = optimal_ridge(task, future).ridge
    if noise is None:
        return task
    columns = zip(
        (task.eigenvalues, task.target_power, task.multiplicities), (0, floor - noise, 1), strict=True
    )
    eigenvalues, power, multiplicities = (np.append(*column) for column in columns)
    return Task(eigenvalues, power, multiplicities, noise, task.tail)


def _path_modes(path: Curve, totals: Totals, rank: int | None, trend: Trend) -> Task:
    # Near its end a path shows the sample's last eigenvalues, or its duplicates, and not the population's.
    path = path if rank else path.where(path.learned <= max(TRUSTED_MODES * path.learned[-1], 1))
    edges = np.geomspace(totals.trace, path.kappa[-1], 2 * LEVELS + 1)
    if rank:
        eigenvalues, multiplicities = _whole_modes(edges, _fit_counts(path, edges, totals, None))
        return Task(eigenvalues, 0 * eigenvalues, multiplicities)
    start = min(int(np.searchsorted(path.learned, path.learned[-1] / 2)), len(path.n) - 2)
    slope = np.log(path.kappa[start] / path.kappa[-1]) / np.log(path.learned[-1] / path.learned[start])
    alpha = float(np.clip(slope, FLATTEST, STEEPEST))
    return _endless_modes(path, edges, totals, alpha, float(np.clip(1 + trend.exponent, FLATTEST, 2 * alpha)))


def _with_power(modes: Task, power: Floats, noise: float) -> Task:
    """The last of `power` scales the tail, if there is one."""
    tail = modes.tail and replace(modes.tail, power_scale=modes.tail.power_scale * power[-1])
    return Task(modes.eigenvalues, power[: len(modes.eigenvalues)], modes.multiplicities, noise, tail)


def _endless_modes(curve: Curve, edges: Floats, totals: Totals | None, alpha: float, beta: float) -> Task:
    """The eigenvalues alone, but for a power of about 1 in the tail."""
    counts = _fit_counts(curve, edges, totals, alpha)
    eigenvalues, multiplicities = _whole_modes(edges, counts[:-1])
    start, scale = np.floor(counts[-1]) + 1, edges[-1] * max(counts[-1], 0.5) ** alpha
    tail = PowerLawTail(alpha, beta, start, np.inf, scale, (beta - 1) * start ** (beta - 1))
    return Task(eigenvalues, 0 * eigenvalues, multiplicities, tail=tail)


def _fit_counts(curve: Curve, edges: Floats, totals: Totals | None, alpha: float | None) -> Floats:
    """The count of modes between each pair of edges; then, given α, the index at which the tail starts."""
    levels, kappa = np.sqrt(edges[1:] * edges[:-1]), curve.kappa[:, None]
    design = np.vstack([levels / (levels + kappa), levels])
    learned = _at(edges, curve.kappa, curve.learned)
    if alpha is None:
        # A spectrum with gaps is no smoother than its ridge path says.
        guess = np.maximum(np.diff(learned), 1e-6)
    else:
        guess = np.append(learned[1:] * ((edges[0] / edges[1]) ** (1 / alpha) - 1), learned[-1])
        fraction = 1 - 1 / alpha
        tail_learned = hyp2f1(1, fraction, 1 + fraction, -edges[-1] / curve.kappa) / curve.kappa
        design = np.column_stack([design, np.append(tail_learned, 1) * edges[-1] / (alpha - 1)])
    spread = 2e-4 if alpha is None else 0.01 + 1 / curve.n + np.sqrt(curve.kappa_covariance.diagonal())
    return _smooth_fit(
        *_with_total(design, curve.learned, spread * curve.learned, totals and totals.trace), guess
    )


def _whole_modes(edges: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Regroup fractional counts into whole multiplicities, keeping the trace of each group."""
    index = np.append(0, np.cumsum(counts))
    bounds = np.unique(np.append(index.round(), 1))
    # Summing from the small end keeps the last eigenvalues' digits.
    trace = np.append(np.cumsum((counts * np.sqrt(edges[1:] * edges[:-1]))[::-1])[::-1], 0)
    return -np.diff(np.interp(bounds, index, trace)) / np.diff(bounds), np.diff(bounds)


def _power_design(modes: Task, fitted: Prediction) -> Floats:
    """The error that unit power at each level would leave, with a last row for the total power."""
    with np.errstate(divide="ignore"):
        missed = (1 + modes.eigenvalues / fitted.kappa[:, None]) ** -2
    return np.vstack([fitted.overfitting_coefficient[:, None] * missed, np.ones(len(modes.eigenvalues))])


def _with_total(
    design: Floats, data: Floats, error: Floats, total: float | None
) -> tuple[Floats, Floats, Floats]:
    """The design's last row is for `total`."""
    if total is None:
        return design[:-1], data, error
    return design, np.append(data, total), np.append(error, TOTAL_SPREAD * total)


def _at(eigenvalues: Floats, kappa: Floats, values: Floats) -> Floats:
    """`values` where κ equals each eigenvalue."""
    rising = np.argsort(kappa)
    at = np.log(np.maximum(eigenvalues, kappa.min()))
    logarithms: Floats = np.interp(at, np.log(kappa[rising]), np.log(values[rising]))
    return np.exp(logarithms)


def _smooth_fit(
    design: Floats, data: Floats, error: Floats, guess: Floats, smoothing: float = SMOOTHING
) -> Floats:
    """Non-negative weights that vary smoothly against `guess`."""
    guess = guess * np.median(abs(data) / (design @ guess))
    roughness = smoothing * np.diff(np.eye(len(guess)), axis=0)
    system = np.vstack([design * guess / error[:, None], roughness])
    lengths = np.linalg.norm(system, axis=0)
    solution: Floats = nnls(
        system / lengths, np.append(data / error, np.zeros(len(roughness))), maxiter=10_000
    )[0]
    solution *= guess / lengths
    return solution
