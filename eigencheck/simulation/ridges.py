"""Ridge regression on a lower-bidiagonal matrix B, for many trials and ridges at once.

With only the first columns of B, this is an iterate of conjugate gradients on the normal equations, and
comes with bounds on its error. The signs of the weights and of the residual alternate, so their sizes
follow from recurrences that never subtract: a train error is accurate however small it is.
"""

from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats

EPSILON = float(np.finfo(np.float64).eps)


class Bidiagonal(NamedTuple):
    """What the steps j = 0, 1, … have revealed, with the trials on the first axis."""

    alpha: Floats  # B[j, j]
    beta: Floats  # B[j, j − 1]; at j = 0, the norm of the labels.
    predictors: Floats  # Row j is the function that weight j − 1 stands for; row 0 is the target.


class Fit(NamedTuple):
    """Each has the shape (trials, ridges). The last two are relative errors in the roots of the first two."""

    test: Floats
    train: Floats
    rounding: Floats
    truncation: Floats


def fit(matrix: Bidiagonal, ridges: Floats, samples: float, floor: float, interpolates: bool) -> Fit:
    """`floor` bounds the whole matrix's nonzero squared singular values from below.

    `interpolates` says that the whole matrix has a rank of `samples`.
    """
    alpha, beta = matrix.alpha.T[:, :, None], matrix.beta.T[:, :, None]
    parts = _parts(alpha**2, beta**2, ridges)
    pivots = parts[:-1] + beta[1:] ** 2
    ratios = (alpha * beta)[1:] / pivots
    gradients = alpha[0] * beta[0] * _products(ratios)

    # The weights, and the latest direction of search, scaled to move the objective by one unit.
    sources = np.zeros((len(pivots), 2, *pivots.shape[1:]))
    sources[:, 0], sources[-1, 1] = gradients[:-1] / pivots, pivots[-1] ** -0.5
    weights, direction = _back_substitute(sources, ratios[:-1]).transpose(1, 2, 0, 3)
    signed = matrix.predictors[:, 1:].swapaxes(1, 2) * (-1) ** np.arange(len(pivots))
    test = np.sum((signed @ weights - matrix.predictors[:, 0, :, None]) ** 2, axis=1)

    # Meurant and Tichý's (2019) form of the Gauss–Radau bound on the objective's distance from its minimum,
    # times the test error that one unit of the objective is worth.
    excess = 1 / ((ridges + floor) * np.sum(gradients**-2.0, axis=0))
    gain = np.maximum(np.sum((signed @ direction) ** 2, axis=1), 1 / samples)
    most, least = _squared_residuals(alpha, beta, parts, ridges, floor, interpolates)
    return Fit(
        test=test,
        train=least / samples,
        rounding=EPSILON * (1 + np.linalg.norm(weights, axis=1)) / np.sqrt(test),
        truncation=np.fmax(np.sqrt(excess * gain / test), np.abs(np.sqrt(most / least) - 1)),
    )


def _parts(alpha2: Floats, beta2: Floats, ridges: Floats) -> Floats:
    """s, where BᵀB + δ = L D Lᵀ has D[j] = s[j] + β[j + 1]²: the differential qd recurrence."""
    parts = np.empty((*alpha2.shape[:2], ridges.size))
    parts[0] = alpha2[0] + ridges
    for part, following, next_alpha2, next_beta2 in zip(
        parts, parts[1:], alpha2[1:], beta2[1:], strict=False
    ):
        np.add(ridges, next_alpha2 * (part / (part + next_beta2)), out=following)
    return parts


def _squared_residuals(
    alpha: Floats, beta: Floats, parts: Floats, ridges: Floats, floor: float, interpolates: bool
) -> Floats:
    """|δ(BBᵀ + δ)⁻¹y|², if the columns to come fit the least and the most that they can of its last entry."""
    # The pivots of BBᵀ + δ are τs.
    tau = np.r_[np.ones_like(parts[:1]), 1 + beta[1:] ** 2 / parts[:-1]]
    ratios = alpha[:-1] * beta[1:] / (tau * parts)[:-1]
    unfitted = np.repeat(np.where(ridges > 0, ridges / parts, 0)[:, None], 2, axis=1)
    if interpolates:
        unfitted[-1, 0] = np.where(ridges > 0, ridges / (ridges + floor), 0)
    else:
        unfitted[-1] = 1
    residuals = _back_substitute((beta[0] * _products(ratios) / tau)[:, None] * unfitted, ratios)
    return np.sum(residuals**2, axis=0)  # type: ignore[no-any-return]


def _products(ratios: Floats) -> Floats:
    return np.concatenate([np.ones_like(ratios[:1]), ratios]).cumprod(axis=0)


def _back_substitute(sources: Floats, ratios: Floats) -> Floats:
    """Overwrite `sources` with x, where x[i] = sources[i] + ratios[i]·x[i + 1]."""
    for current, following, ratio in zip(sources[-2::-1], sources[:0:-1], ratios[::-1], strict=True):
        current += ratio * following
    return sources
