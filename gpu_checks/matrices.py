"""The spectra of a regression's random matrices: for their traces, and for features that are drawn once."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from eigencheck.language.evaluation import Unavailable
from eigencheck.theory.arguments import Floats

from .columns import NULL, require_accuracy
from .draws import Law, Matrix, over_draws
from .regressions import Regression, Spectrum
from .trials import Plan

# Relative to the largest, this stands for the zeros that features leave, since a formula may divide by λ.
ALMOST_ZERO = 1e-12

#: The covariance of the data's rows or of the features', or the kernel matrix.
Kind = Literal["data", "features", "kernel"]


class Decomposition(NamedTuple):
    """`eigenvalues` has the axes (trials, rows), rising, with exact zeros. For a covariance, `weights` holds
    each eigenvector's squared length within each level."""

    eigenvalues: Floats
    weights: Floats | None


def decomposed(kind: Kind, regression: Regression, plan: Plan) -> Decomposition:
    if regression.spectrum.endless:
        raise Unavailable("the spectra of random matrices need finitely many modes")
    if kind == "features" and regression.k == math.inf:
        raise Unavailable("this design draws no features in its trials")
    modes = int(regression.spectrum.counts.sum())
    matrices = [] if kind == "features" else [Matrix("data", regression.n, modes, regression.law)]
    if kind != "data" and regression.k < math.inf:
        matrices.append(Matrix("features", int(regression.k), modes, regression.feature_law))
    require_accuracy(regression._replace(n=min(each.rows for each in matrices), k=math.inf))
    return _decomposed(tuple(matrices), regression.spectrum, regression.trials, plan, kind == "kernel")


@lru_cache(maxsize=64)
def _decomposed(
    matrices: tuple[Matrix, ...], spectrum: Spectrum, trials: int, plan: Plan, kernel: bool
) -> Decomposition:
    roots = np.sqrt(spectrum.by_mode(spectrum.eigenvalues))
    eigenvalues, squares = over_draws(trial, matrices, [roots], trials, plan, kernel=kernel)
    return Decomposition(eigenvalues, None if kernel else spectrum.level_sums(squares))


def trial(matrices: Mapping[str, Array], roots: Array, *, kernel: bool) -> tuple[Array, Array | None]:
    rows = matrices.get("data", matrices.get("features")) * roots  # type: ignore[operator]
    if not kernel:
        rows /= math.sqrt(len(rows))
    elif (features := matrices.get("features")) is not None:
        rows = rows @ features.T / math.sqrt(len(features))
    spectrum, basis = jnp.linalg.eigh(rows @ rows.T, symmetrize_input=False)
    null = spectrum <= NULL * spectrum[-1]
    squares = None if kernel else (basis.T @ rows) ** 2 * jnp.where(null, 0, 1 / spectrum)[:, None]
    return jnp.where(null, 0, spectrum), squares


def with_features_drawn(regression: Regression, plan: Plan) -> Regression:
    """Gaussian data keep their law under rotations, so this is kernel regression in the features' basis."""
    spectrum = _left_by_features(regression._replace(trials=1, ridge=0.0, noise=0.0), plan)
    return regression._replace(spectrum=spectrum, k=math.inf, feature_law=Law())


@lru_cache(maxsize=64)
def _left_by_features(regression: Regression, plan: Plan) -> Spectrum:
    eigenvalues, weights = decomposed("features", regression, plan)
    assert weights is not None
    before, kept = regression.spectrum, np.flatnonzero(eigenvalues[0])[::-1]
    eigenvalues, power, counts = eigenvalues[0, kept], weights[0, kept] @ before.power, np.ones(kept.size)
    if lost := before.counts.sum() - kept.size:
        eigenvalues = np.r_[eigenvalues, ALMOST_ZERO * eigenvalues[0]]
        power = np.r_[power, max(before.power @ before.counts - power.sum(), 0) / lost]
        counts = np.r_[counts, lost]
    ones = np.ones(counts.size)
    return Spectrum(counts, eigenvalues, power, eigenvalues, ones, np.cumsum(ones))
