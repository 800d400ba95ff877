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
from ..theory.risk import predict
from ..theory.task import PowerLawTail, Task
from .continuation import Continuation
from .curve import Curve

LEVELS = 60
# The weight on the relative change from one level to the next, against one standard error of misfit.
SMOOTHING = 3.0
TOTAL_SPREAD = 0.01


class Totals(NamedTuple):
    """Σ λ and Σ v² + σ²."""

    trace: float
    power: float


def fit_task(curve: Curve, totals: Totals | None, tail: Continuation) -> Task:
    """For a ridgeless learning curve, continued by `tail`."""
    top = totals.trace if totals else 2 * curve.kappa[0] * curve.n[0] ** tail.alpha
    edges = np.geomspace(top, curve.kappa.min() * 2**tail.alpha, LEVELS + 1)
    counts = _fit_counts(curve, edges, totals, tail.alpha)
    eigenvalues, multiplicities = _whole_modes(edges, counts[:-1])
    start = np.floor(counts[-1]) + 1
    scale = edges[-1] * max(counts[-1], 0.5) ** tail.alpha
    # The tail's power is about 1 until it is fitted.
    modes = PowerLawTail(
        tail.alpha, tail.beta, start, np.inf, scale, (tail.beta - 1) * start ** (tail.beta - 1)
    )
    return _fit_power(
        curve, Task(eigenvalues, 0 * eigenvalues, multiplicities, tail=modes), totals, tail.noise
    )


def fit_finite_task(curve: Curve, totals: Totals, noise: float | None) -> Task:
    """For a ridge path that reaches the end of the spectrum. `noise=None` estimates the noise."""
    edges = np.geomspace(totals.trace, curve.kappa[-1], 2 * LEVELS + 1)
    eigenvalues, multiplicities = _whole_modes(edges, _fit_counts(curve, edges, totals, None))
    return _fit_power(curve, Task(eigenvalues, 0 * eigenvalues, multiplicities), totals, noise)


def _fit_counts(curve: Curve, edges: Floats, totals: Totals | None, alpha: float | None) -> Floats:
    """The count of modes between each pair of edges; then, given α, the index at which the tail starts."""
    levels, kappa = np.sqrt(edges[1:] * edges[:-1]), curve.kappa[:, None]
    design = np.vstack([levels / (levels + kappa), levels])
    learned = np.exp(_at(edges, curve.kappa, np.log(curve.learned)))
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


def _fit_power(curve: Curve, modes: Task, totals: Totals | None, noise: float | None) -> Task:
    """Give `modes` the target power at each level and in the tail, and the noise unless it is known."""
    eigenvalues, counts, tail = modes.eigenvalues, modes.multiplicities, modes.tail
    fitted = predict(modes, curve.n, ridge=curve.ridge)
    gain, kappa = fitted.overfitting_coefficient, fitted.kappa[:, None]
    design = np.vstack([gain[:, None] * (kappa / (eigenvalues + kappa)) ** 2, np.ones_like(eigenvalues)])

    signal = np.maximum(curve.test / gain - (noise or 0), 0.01 * curve.test / gain)
    guess = np.exp(_at(eigenvalues, fitted.kappa, np.log(signal)))
    if tail:
        widths = np.diff(np.log(np.append(0.5, counts.cumsum() + 0.5)))
        guess = np.append(guess * np.expm1((tail.beta - 1) * widths), guess[-1])
        design = np.column_stack([design, np.append(fitted.test, 1)])
    elif noise is None:
        guess = np.append(guess, signal[-1])
        design = np.column_stack([design, np.append(gain, 1)])

    known = noise or 0.0
    error = curve.test * np.hypot(curve.test_spread / 2, 0.003 + 0.1 / curve.n)
    total = totals and max(totals.power - known, TOTAL_SPREAD * totals.power)
    power = _smooth_fit(design, curve.test - gain * known, error, total, guess)
    head, last = power[: len(eigenvalues)], float(power[-1])
    tail = tail and replace(tail, power_scale=tail.power_scale * last)
    return Task(eigenvalues, head, counts, last if noise is None else noise, tail)


def _at(eigenvalues: Floats, kappa: Floats, values: Floats) -> Floats:
    """`values` where κ equals each eigenvalue."""
    rising = np.argsort(kappa)
    return np.interp(np.log(np.maximum(eigenvalues, kappa.min())), np.log(kappa[rising]), values[rising])


def _smooth_fit(design: Floats, data: Floats, error: Floats, total: float | None, guess: Floats) -> Floats:
    """Non-negative weights that vary smoothly against `guess`. The design's last row is for `total`."""
    if total is None:
        design = design[:-1]
    else:
        data, error = np.append(data, total), np.append(error, TOTAL_SPREAD * total)
    guess = guess * np.median(abs(data) / (design @ guess))
    roughness = SMOOTHING * np.diff(np.eye(len(guess)), axis=0)
    system = np.vstack([design * guess / error[:, None], roughness])
    lengths = np.linalg.norm(system, axis=0)
    solution: Floats = nnls(
        system / lengths, np.append(data / error, np.zeros(len(roughness))), maxiter=10_000
    )[0]
    return solution / lengths * guess
