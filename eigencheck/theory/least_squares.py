"""Minimum-norm least squares in the terms of Hastie, Montanari, Rosset and Tibshirani (2022)."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arguments import Floats, broadcast, floats, nonnegative, positive, require
from .risk import predict, times
from .task import ROUNDING, Task

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, eq=False)
class LeastSquaresRisk:
    """`risk` is `bias` + `variance`, the error against noiseless labels. `c0` is infinite for p/n ≤ 1."""

    bias: Floats
    variance: Floats
    risk: Floats
    c0: Floats

    def to_frame(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame({name: np.ravel(values) for name, values in vars(self).items()})


def least_squares_risk(
    covariance: ArrayLike, coefficients: ArrayLike, p_over_n: ArrayLike, noise: ArrayLike = 0.0
) -> LeastSquaresRisk:
    """The predicted bias and variance for y = ⟨x, β⟩ + ε, from Σ (or its diagonal), β, γ = p/n and σ².

    This is the ridgeless kernel estimate at v² = λ β² and n = p/γ, where κ = 1/(γ c₀). The variance has the
    factor c₀ that Clayton Sanford's summary restores.

    >>> isotropic = least_squares_risk(np.ones(100), np.full(100, 0.1), p_over_n=2, noise=0.3)
    >>> print(f"{isotropic.bias:.6f} {isotropic.variance:.6f} {isotropic.c0:.6f}")
    0.500000 0.300000 0.500000
    """
    task = _task(floats("covariance", covariance), floats("coefficients", coefficients))
    ratio, noise = broadcast(p_over_n=positive("p_over_n", p_over_n), noise=nonnegative("noise", noise))
    n = task.eigenvalues.size / ratio
    noiseless, noisy = predict(task, n), predict(task, n, noise=1)
    with np.errstate(all="ignore"):
        variance = times(noise, noisy.variance_d / noisy.bias_d)[()]
        return LeastSquaresRisk(
            noiseless.test, variance, noiseless.test + variance, 1 / (ratio * noiseless.kappa)
        )


def _task(covariance: Floats, coefficients: Floats) -> Task:
    p = coefficients.size
    if coefficients.ndim != 1 or not p or covariance.shape not in [(p,), (p, p)]:
        raise InputError(
            f"covariance has shape {covariance.shape} and coefficients {coefficients.shape}, "
            "but they must be (p,) or (p, p), and (p,)"
        )
    require("covariance", covariance, np.isfinite(covariance), "finite")
    require("coefficients", coefficients, np.isfinite(coefficients), "finite")
    eigenvalues = covariance
    if covariance.ndim == 2:
        symmetric = np.abs(covariance - covariance.T) <= ROUNDING * np.abs(covariance).max()
        require("covariance", covariance, symmetric, "equal to its mirror entry")
        eigenvalues, coefficients = _diagonalised(covariance, coefficients)
    if eigenvalues.min() < -ROUNDING * eigenvalues.max():
        raise InputError(f"covariance has the eigenvalue {eigenvalues.min():.6g}, but none may be negative")
    return Task(eigenvalues, np.maximum(eigenvalues, 0) * coefficients**2)


def _diagonalised(covariance: Floats, coefficients: Floats) -> tuple[Floats, Floats]:
    if np.count_nonzero(covariance) == np.count_nonzero(covariance.diagonal()):
        return covariance.diagonal(), coefficients
    eigenvalues, vectors = np.linalg.eigh(covariance)
    # Rounding would otherwise give a singular Σ extra modes, which the ridgeless fit would use.
    eigenvalues[np.abs(eigenvalues) <= len(covariance) * np.finfo(float).eps * eigenvalues[-1]] = 0
    return eigenvalues, coefficients @ vectors
