"""Eigenvalues and eigenvectors of blocks of a kernel matrix, with one policy for rounding.

An eigenvalue is zero if it is no larger than rounding can make it: by the entries' type, by the eigensolver's
own error, or as the negative eigenvalues reveal.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh, lapack, qr

from ..errors import InputError
from ..theory.arguments import Floats, Indices
from .held_out import NotPositiveDefinite, cholesky, lower_triangle
from .screening import COARSEST_ROUNDING, Sample

# LAPACK's eigenvalues are off by a few ε times the largest.
SOLVER_ERROR = 10 * float(np.finfo(float).eps)
# A spectrum that stops this far above rounding has ended, where another has faded into it.
CLIFF = 1000


@dataclass(frozen=True)
class Eigenbasis:
    """`values` rise, and are zero up to `rounding`. If `vectors` is not square, the other values are zero."""

    values: Floats
    vectors: Floats
    rounding: float

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.values))

    @property
    def smallest(self) -> float:
        return float(self.values[-self.rank])

    @property
    def resolved(self) -> bool:
        """Whether rounding leaves the limit of zero ridge alone."""
        return self.rank == len(self.vectors) or self.smallest > CLIFF * self.rounding


def diagonalise(sample: Sample, rows: Indices, factor: Floats | None = None) -> Eigenbasis:
    """`factor`, if given, is F in K = FFᵀ, and saves work where it has fewer columns than there are rows."""
    if factor is not None and factor.shape[1] < len(rows):
        basis, triangle = qr(factor[rows], mode="economic", overwrite_a=True, check_finite=False)
        values, vectors = eigh(triangle @ triangle.T, driver="evd", check_finite=False)
        vectors = basis @ vectors
    else:
        block = lower_triangle(sample.kernel, rows, offset=sample.offset)
        values, vectors = eigh(block, overwrite_a=True, driver="evd", check_finite=False)
    rounding = max(float(sample.rounding(len(rows))), SOLVER_ERROR * values[-1], -2 * values[0])
    return Eigenbasis(np.where(values > rounding, values, 0), vectors, rounding)


def low_rank_factor(sample: Sample, largest_rank: int) -> Floats | None:
    """F with K = FFᵀ up to rounding, by pivoted Cholesky, if that needs at most `largest_rank` columns."""
    points = len(sample.rows)
    triangle = lower_triangle(sample.kernel, sample.rows)
    tolerance = max(float(sample.rounding(points)), SOLVER_ERROR * triangle.diagonal().max())
    pivoted, places, rank, _ = lapack.dpstrf(triangle, tol=tolerance, lower=True, overwrite_a=True)
    if rank > largest_rank:
        return None
    factor = np.empty((points, rank))
    factor[sample.rows[places - 1]] = pivoted[:, :rank]
    return factor


def require_semidefinite(sample: Sample) -> None:
    points = len(sample.distinct)
    allowed = max(COARSEST_ROUNDING * sample.trace * points**0.5, float(sample.rounding(points)))
    try:
        cholesky(lower_triangle(sample.kernel, sample.distinct, ridge=allowed))
    except NotPositiveDefinite:
        raise InputError(
            f"the kernel is not positive semi-definite: it has an eigenvalue below {-allowed:.2g}, "
            "which rounding cannot explain"
        ) from None
