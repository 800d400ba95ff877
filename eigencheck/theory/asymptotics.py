"""Section 5's results for kernel regression on a power law, at large n. All arguments broadcast."""

import numpy as np
from numpy.typing import ArrayLike

from .arguments import Floats, Indices, broadcast, floats, nonnegative, require, samples
from .roots import find_roots


def powerlaw_risk(
    alpha: ArrayLike,
    beta: ArrayLike,
    n: ArrayLike,
    fitting_ratio: ArrayLike = 0.0,
    relative_noise: ArrayLike = 0.0,
) -> Floats:
    """Lemma 10's test error, without its O(n^-β + n^-2α) term, which grows as the ratio nears 1.

    >>> print(round(powerlaw_risk(alpha=2, beta=3, n=100), 10))  # π²/(4 n²), at β = α + 1
    0.0002467401
    """
    alpha, beta, n, ratio, relative_noise = risk_arguments(alpha, beta, n, fitting_ratio, relative_noise)
    r = np.sqrt(ratio)
    # (α − β + 1)/sin(π(β − 1)/α) is α/(π sinc x) at x = (α − β + 1)/α, which has no 0/0.
    shape = 1 / sinc(np.abs(alpha - beta + 1) / alpha, np.minimum(beta - 1, 2 * alpha - beta + 1) / alpha)
    scale = n * sinc(1 / alpha, (alpha - 1) / alpha)
    missed: Floats = (scale * (1 - ratio) / (1 + r)) ** (1 - beta)
    bias = missed + alpha * relative_noise * scale ** (1 - beta)
    return shape * bias / (1 + (alpha - 1) * r)


def optimal_fitting_ratio(alpha: ArrayLike, beta: ArrayLike, relative_noise: ArrayLike = 0.0) -> Floats:
    """Theorem 2's r*², where α − β − (α − 1) β r* + α (α − 1)(1 − r*)^β σ²_rel = 0, or 0 if no r* ≥ 0 does.

    >>> print(round(optimal_fitting_ratio(alpha=3, beta=2), 12))
    0.0625
    """
    grid = _exponents_with(alpha, beta, relative_noise=nonnegative("relative_noise", relative_noise))
    alpha, beta, relative_noise = (values.ravel() for values in grid)

    def equation_9(r: Floats, at: Indices) -> Floats:
        a, b = alpha[at], beta[at]
        return a - b - (a - 1) * b * r + a * (a - 1) * (1 - r) ** b * relative_noise[at]

    r = np.zeros(alpha.size)
    inner = np.flatnonzero(equation_9(r, np.arange(r.size)) > 0)
    ends = np.zeros(inner.size), np.ones(inner.size)
    values = equation_9(ends[0], inner), (alpha * (1 - beta))[inner]
    r[inner] = find_roots(lambda r, which: equation_9(r, inner[which]), ends, values, 1e-18)
    return (r**2).reshape(grid[0].shape)[()]


def interpolation_threshold(alpha: ArrayLike, beta: ArrayLike) -> Floats:
    """Corollary 1's (β − α)/(α (α − 1)): zero ridge is best up to this relative noise, if any."""
    alpha, beta = _exponents_with(alpha, beta)
    return (beta - alpha) / (alpha * (alpha - 1))


def risk_arguments(
    alpha: ArrayLike, beta: ArrayLike, n: ArrayLike, fitting_ratio: ArrayLike, relative_noise: ArrayLike
) -> tuple[Floats, ...]:
    alpha, beta, n, ratio, relative_noise = _exponents_with(
        alpha,
        beta,
        n=samples(n),
        fitting_ratio=floats("fitting_ratio", fitting_ratio),
        relative_noise=nonnegative("relative_noise", relative_noise),
    )
    require("fitting_ratio", ratio, (ratio >= 0) & (ratio < 1), "at least 0 and below 1")
    return alpha, beta, n, ratio, relative_noise


def _exponents_with(alpha: ArrayLike, beta: ArrayLike, **others: Floats) -> tuple[Floats, ...]:
    """Broadcast the arguments, and hold the exponents to Definition 2."""
    alpha, beta, *rest = broadcast(alpha=floats("alpha", alpha), beta=floats("beta", beta), **others)
    require("alpha", alpha, (alpha > 1) & (alpha < np.inf), "finite and above 1")
    require("beta", beta, (beta > 1) & (beta < 2 * alpha + 1), "above 1 and below 2·alpha + 1")
    return alpha, beta, *rest


def sinc(x: Floats, complement: Floats) -> Floats:
    """sin(πx)/(πx) for 0 ≤ x < 1, given 1 − x too so that no digits are lost near 1."""
    nearer = np.minimum(x, complement)
    return np.sinc(nearer) * np.where(x > complement, complement / np.maximum(x, complement), 1)
