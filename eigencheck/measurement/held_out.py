"""How well ridgeless regression predicts each point, at every training size, from Cholesky factors.

With K = LLᵀ, W = L⁻¹ and e = Wy, the leading blocks of L and W are those of the first n points. So one
factorisation predicts each later point from the first n, and each of the first n + 1 from the other n.
Each halving of n splits the points into twice as many disjoint groups, so that small sizes are averaged
over many training sets. That adds a sixth to the work.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_triangular

from ..theory.arguments import Floats

Indices = NDArray[np.intp]

SIZES_PER_OCTAVE = 4
SMALLEST_GROUP = 12
MOST_HALVINGS = 8


@dataclass(frozen=True)
class HeldOut:
    """Point j, when held out of a training set of `n[i]` points from its group, has the squared error
    `errors[i, j]` and the inverse posterior variance `precisions[i, j]`, a diagonal entry of K⁻¹.

    At that size the points are split into 2^`halvings[i]` groups, whose edges `group_edges` gives.
    """

    n: Indices
    halvings: Indices
    errors: Floats
    precisions: Floats


def group_edges(points: int, halvings: int) -> Indices:
    return (np.arange(2**halvings + 1) * points) >> halvings


def hold_out(kernel: NDArray[Any], targets: Floats, order: Indices, ridge: float) -> HeldOut:
    """Work on the rows `order` of K + ridge·I. Raises `LinAlgError` if that is not positive definite."""
    points = len(order)
    steps = np.arange(int(SIZES_PER_OCTAVE * np.log2(points / 3)) + 1)
    n, first = np.unique((points / 2 ** (steps / SIZES_PER_OCTAVE)).astype(np.intp) - 1, return_index=True)
    deepest = int(np.clip(np.log2(points / SMALLEST_GROUP), 0, MOST_HALVINGS))
    halvings = np.minimum(steps[first] // SIZES_PER_OCTAVE, deepest)

    # Groups that start at one point are leading blocks of the largest of them, and share its factor.
    groups: dict[int, list[tuple[int, int]]] = {}
    for size, depth in enumerate(halvings):
        edges = group_edges(points, depth)
        for start, length in zip(edges, np.diff(edges), strict=False):
            groups.setdefault(start, []).append((size, length))

    errors, precisions = np.empty((2, len(n), points))
    for start, members in groups.items():
        rows = order[start : start + members[-1][1]]
        factor = _cholesky(kernel, rows, ridge)
        innovations = solve_triangular(factor, targets[rows], lower=True, check_finite=False)
        for size, length in members:
            later = factor[n[size] + 1 : length, n[size] : length]
            place = size, slice(start + n[size] + 1, start + length)
            errors[place] = _squared_rows(later @ innovations[n[size] : length])
            precisions[place] = 1 / _squared_rows(later)
        inverse, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
        for size, _ in members:
            leading = inverse[: n[size] + 1, : n[size] + 1].T
            place = size, slice(start, start + n[size] + 1)
            precisions[place] = _squared_rows(leading)
            errors[place] = _squared_rows(leading @ innovations[: n[size] + 1] / precisions[place][:, None])
    return HeldOut(n, halvings, errors, precisions)


def _cholesky(kernel: NDArray[Any], rows: Indices, ridge: float) -> Floats:
    """Factor in place, so that the only large array besides the caller's is one float64 copy."""
    block = np.zeros((len(rows), len(rows)))
    for place, row in enumerate(rows):
        block[place, place:] = kernel[row].take(rows[place:])
    block[np.diag_indices_from(block)] += ridge
    factor: Floats
    factor, failed_at = lapack.dpotrf(block.T, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise np.linalg.LinAlgError
    return factor


def _squared_rows(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return squares
