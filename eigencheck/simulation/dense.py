"""Ridge regression on an explicit matrix, which may be padded with rows and columns of zeros."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

Method = Literal["cholesky", "eigh", "svd"]
Inverse = Callable[[Array], Array]

# A Gram matrix squares the condition number, so its solution is refined against the matrix itself. It is
# accepted if the last correction is this small, and no pivot is so near to rounding that it could stall.
SOLVES, LAST_CORRECTION, LEAST_PIVOT = 3, 1e-8, 1e-13


class Solution(NamedTuple):
    """Each has a row, or an entry, for each ridge."""

    weights: Array
    residual: Array
    accurate: Array


def solve(matrix: Array, labels: Array, ridges: Array, rank: Array, wide: bool, method: Method) -> Solution:
    """`wide` says that the first `rank` rows are independent and the rest are padding.

    "cholesky" needs that, or the same of the columns. "svd" is the slowest, and is always accurate.
    """
    if method == "svd":
        return _by_svd(matrix, labels, ridges, rank, wide)
    gram = matrix @ matrix.T if wide else matrix.T @ matrix
    inverse, least = (_by_cholesky if method == "cholesky" else _by_eigh)(gram, ridges, rank)

    def refine(carry: tuple[Array, Array], _: None) -> tuple[tuple[Array, Array], Array]:
        weights, dual = carry
        misfit = labels - weights @ matrix.T
        if wide:
            dual_change = inverse(misfit - ridges[:, None] * dual)
            dual, change = dual + dual_change, dual_change @ matrix
        else:
            change = inverse(misfit @ matrix - ridges[:, None] * weights)
        return (weights + change, dual), jnp.linalg.norm(change, axis=1)

    start = jnp.zeros((ridges.size, matrix.shape[1])), jnp.zeros((ridges.size, len(matrix)))
    (weights, dual), changes = lax.scan(refine, start, length=SOLVES)
    settled = changes[-1] <= LAST_CORRECTION * jnp.linalg.norm(weights, axis=1)
    residual = ridges[:, None] * dual if wide else labels - weights @ matrix.T
    return Solution(weights, residual, settled & (least > LEAST_PIVOT * gram.max()))


def _by_cholesky(gram: Array, ridges: Array, rank: Array) -> tuple[Inverse, Array]:
    # The ridges go in turn. On a CPU, JAX shares a stack of matrices among the threads that run the programs,
    # and waits for ever if each of those is doing the same.
    real, diagonal = jnp.arange(len(gram)) < rank, jnp.eye(len(gram), dtype=bool)

    def factor(ridge: Array) -> Array:
        return jnp.linalg.cholesky(gram + jnp.where(real, ridge, 1) * diagonal, symmetrize_input=False)  # type: ignore[no-any-return]

    def inverse(rows: Array) -> Array:
        return lax.map(lambda pair: jax.scipy.linalg.cho_solve((pair[0], True), pair[1]), (factors, rows))  # type: ignore[no-any-return]

    factors = lax.map(factor, ridges)
    return inverse, jnp.min(factors, axis=(1, 2), where=real & diagonal, initial=jnp.inf) ** 2


def _by_eigh(gram: Array, ridges: Array, rank: Array) -> tuple[Inverse, Array]:
    values, vectors = jnp.linalg.eigh(gram, symmetrize_input=False)
    shifted = jnp.where(jnp.arange(len(gram)) >= len(gram) - rank, values + ridges[:, None], jnp.inf)
    return lambda rows: rows @ vectors / shifted @ vectors.T, shifted.min(axis=1)


def _by_svd(matrix: Array, labels: Array, ridges: Array, rank: Array, wide: bool) -> Solution:
    left, values, right = jnp.linalg.svd(matrix, full_matrices=False)
    dual = jnp.where(jnp.arange(values.size) < rank, labels @ left / (values**2 + ridges[:, None]), 0)
    weights = dual * values @ right
    residual = ridges[:, None] * dual @ left.T if wide else labels - weights @ matrix.T
    return Solution(weights, residual, jnp.ones(ridges.size, bool))
