"""Kernel matrices that are singular to working precision: a finite rank, or a very steep spectrum.

Ridgeless regression stops at the rank, but ridge regression on all the points does not. Its leave-one-out
errors come from a pivoted Cholesky factor K = FFᵀ, and stand in for the learning curve.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, lapack

from ..errors import InputError
from ..theory.arguments import Floats
from .curve import Curve, log_mean_covariance
from .held_out import NotPositiveDefinite, cholesky, lower_triangle
from .screening import COARSEST_ROUNDING, Sample

# Pivots that fall by this factor in one step, to the level of rounding, mark an exact rank.
CLIFF = 100
RIDGES = 60
# Far below the best ridge a few outlying points make up the whole error, and no spectrum can describe it.
WORST_EXCESS = 1.3


@dataclass(frozen=True)
class LowRank:
    """`exact` says that the spectrum ends at the rank, where another fades into rounding."""

    features: Floats
    targets: Floats
    smallest_ridge: float
    exact: bool

    @property
    def rank(self) -> int:
        return len(self.features.T)


def require_semidefinite(sample: Sample) -> None:
    points = len(sample.order)
    allowed = max(COARSEST_ROUNDING * sample.trace * np.sqrt(points), sample.rounding(points))
    triangle = lower_triangle(sample.kernel, sample.order)
    triangle[np.diag_indices(points)] += allowed
    try:
        cholesky(triangle)
    except NotPositiveDefinite:
        raise InputError(
            f"the kernel is not positive semi-definite: it has an eigenvalue below {-allowed:.2g}, "
            "which rounding cannot explain"
        ) from None


def factorise(sample: Sample) -> LowRank:
    points = len(sample.order)
    rounding = float(sample.rounding(points))
    triangle = lower_triangle(sample.kernel, sample.order)
    factor, places, rank, _ = lapack.dpstrf(triangle, tol=rounding, lower=True, overwrite_a=True)
    rows = sample.order[places - 1]
    leftover = sample.kernel.diagonal()[rows] - np.einsum("ij,ij->i", factor[:, :rank], factor[:, :rank])
    pivots = np.append(factor.diagonal()[:rank] ** 2, max(abs(leftover).max(), rounding))

    negligible = max(CLIFF * COARSEST_ROUNDING * sample.trace, rounding)
    cliffs = np.flatnonzero((pivots[:-1] > CLIFF * pivots[1:]) & (pivots[1:] <= negligible))
    exact = bool(cliffs.size and pivots[cliffs[-1] + 1] <= CLIFF * pivots[-1] * np.sqrt(points))
    if exact:
        rank = cliffs[-1] + 1
    smallest_ridge = pivots[rank - 1] / CLIFF if exact else CLIFF * pivots[-1]
    return LowRank(factor[:, :rank].copy(order="F"), sample.targets[rows], smallest_ridge, exact)


def ridge_path(low_rank: LowRank) -> Curve:
    """κ and the leave-one-out error of all the points, as the ridge falls."""
    values, vectors = eigh((low_rank.features.T @ low_rank.features).T, overwrite_a=True, driver="evr")
    rotated, targets = low_rank.features @ vectors, low_rank.targets
    ridges = np.geomspace(values[-1] * 3, low_rank.smallest_ridge, RIDGES)
    inverses = 1 / (np.maximum(values, 0) + ridges[:, None])

    projections = rotated.T @ targets
    errors = np.array(
        [np.sum((targets - rotated @ (row[:, None] * projections)) ** 2, 1) for row in inverses]
    )
    leverages = inverses @ np.square(rotated, out=rotated).T
    # Where a leverage rounds to 1, this bound on what is left stands in.
    unexplained = np.maximum(1 - leverages, (ridges / (values[-1] + ridges))[:, None])
    # The added floor keeps a target that is fitted exactly from turning rounding errors into data.
    errors = errors / unexplained**2 + 1e-12 * np.mean(targets**2)
    best = errors.mean(axis=1).argmin()
    path = Curve(
        np.full(RIDGES, len(targets), dtype=float),
        ridges,
        ridges / unexplained.sum(axis=1),
        errors.mean(axis=1),
        log_mean_covariance(unexplained),
        log_mean_covariance(errors),
        float(np.log(leverages[best] / unexplained[best] + 1e-12).std()),
    )
    overfitted = (np.arange(RIDGES) > best) & (path.test > WORST_EXCESS * path.test.min())
    return path if low_rank.exact else path.where(~np.logical_or.accumulate(overfitted))
