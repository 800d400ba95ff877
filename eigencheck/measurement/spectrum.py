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
from .continuation import Continuation
from .curve import Curve
from .exponents import FLATTEST

LEVELS = 60
# The weight on the relative change from one level to the next, against one standard error of misfit.
SMOOTHING = 3.0
TOTAL_SPREAD = 0.01
STEEPEST = 20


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
    design, signal = _power_design(curve, modes, fitted, tail.noise)
    widths = np.diff(np.log(np.append(0, modes.multiplicities.cumsum()) + 0.5))
    guess = np.append(signal * np.expm1((tail.beta - 1) * widths), signal[-1])
    design = np.column_stack([design, np.append(fitted.test, 1)])
    power = _fit_power(curve, fitted, design, totals, tail.noise, guess)
    scaled = modes.tail and replace(modes.tail, power_scale=modes.tail.power_scale * power[-1])
    return Task(modes.eigenvalues, power[:-1], modes.multiplicities, tail.noise, scaled)


def fit_path_task(path: Curve, totals: Totals, noise: float | None, finite: bool) -> Task:
    """For a ridge path. Modes that the best ridge leaves unlearned hold no power, and count as noise."""
    edges = np.geomspace(totals.trace, path.kappa[-1], 2 * LEVELS + 1)
    if finite:
        eigenvalues, multiplicities = _whole_modes(edges, _fit_counts(path, edges, totals, None))
        modes = Task(eigenvalues, 0 * eigenvalues, multiplicities)
    else:
        slope = np.diff(np.log(path.kappa[-2:])) / np.diff(np.log(path.learned[-2:]))
        modes = _endless_modes(path, edges, totals, float(np.clip(-slope[0], FLATTEST, STEEPEST)), beta=2)
    fitted = predict(modes, path.n, ridge=path.ridge)
    design, signal = _power_design(path, modes, fitted, noise or 0)
    learned = modes.eigenvalues >= min(path.kappa[path.test.argmin()], modes.eigenvalues[0])
    design, guess = design[:, learned], signal[learned]
    if noise is None:
        design = np.column_stack([design, np.append(fitted.overfitting_coefficient, 1)])
        guess = np.append(guess, guess[-1])
    weights = _fit_power(path, fitted, design, totals, noise or 0, guess, smoothing=SMOOTHING / 30)
    power = np.zeros(len(learned))
    power[learned] = weights[: learned.sum()]
    tail = modes.tail and replace(modes.tail, power_scale=0)
    return Task(modes.eigenvalues, power, modes.multiplicities, weights[-1] if noise is None else noise, tail)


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
    return _smooth_fit(design, curve.learned, spread * curve.learned, totals and totals.trace, guess)


def _whole_modes(edges: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Regroup fractional counts into whole multiplicities, keeping the trace of each group."""
    index = np.append(0, np.cumsum(counts))
    bounds = np.unique(np.append(index.round(), 1))
    # Summing from the small end keeps the last eigenvalues' digits.
    trace = np.append(np.cumsum((counts * np.sqrt(edges[1:] * edges[:-1]))[::-1])[::-1], 0)
    return -np.diff(np.interp(bounds, index, trace)) / np.diff(bounds), np.diff(bounds)


def _power_design(curve: Curve, modes: Task, fitted: Prediction, noise: float) -> tuple[Floats, Floats]:
    """The error that unit power at each level would leave, and roughly the signal below each level."""
    gain, kappa = fitted.overfitting_coefficient, fitted.kappa[:, None]
    design = gain[:, None] * (kappa / (modes.eigenvalues + kappa)) ** 2
    signal = np.maximum(curve.test / gain - noise, 0.01 * curve.test / gain)
    return np.vstack([design, np.ones(design.shape[1])]), _at(modes.eigenvalues, fitted.kappa, signal)


def _fit_power(
    curve: Curve,
    fitted: Prediction,
    design: Floats,
    totals: Totals | None,
    noise: float,
    guess: Floats,
    smoothing: float = SMOOTHING,
) -> Floats:
    # About half of each error is shared with the neighbouring sizes, and cannot be smoothed away.
    error = curve.test * np.hypot(curve.test_spread / 2, 0.003 + 0.1 / curve.n)
    total = totals and max(totals.power - noise, TOTAL_SPREAD * totals.power)
    return _smooth_fit(
        design, curve.test - fitted.overfitting_coefficient * noise, error, total, guess, smoothing
    )


def _at(eigenvalues: Floats, kappa: Floats, values: Floats) -> Floats:
    """`values` where κ equals each eigenvalue."""
    rising = np.argsort(kappa)
    at = np.log(np.maximum(eigenvalues, kappa.min()))
    logarithms: Floats = np.interp(at, np.log(kappa[rising]), np.log(values[rising]))
    return np.exp(logarithms)


def _smooth_fit(
    design: Floats,
    data: Floats,
    error: Floats,
    total: float | None,
    guess: Floats,
    smoothing: float = SMOOTHING,
) -> Floats:
    """Non-negative weights that vary smoothly against `guess`. The design's last row is for `total`."""
    if total is None:
        design = design[:-1]
    else:
        data, error = np.append(data, total), np.append(error, TOTAL_SPREAD * total)
    guess = guess * np.median(abs(data) / (design @ guess))
    roughness = smoothing * np.diff(np.eye(len(guess)), axis=0)
    system = np.vstack([design * guess / error[:, None], roughness])
    lengths = np.linalg.norm(system, axis=0)
    solution: Floats = nnls(
        system / lengths, np.append(data / error, np.zeros(len(roughness))), maxiter=10_000
    )[0]
    solution *= guess / lengths
    return solution
