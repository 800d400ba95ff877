"""How well ridgeless regression predicts each point, at every training size, from Cholesky factors.

With K = LLᵀ, W = L⁻¹ and e = Wy, the leading blocks of L and W are those of the first n points. So one
factorisation predicts each later point from the first n, and each of the first n + 1 from the other n.
Each halving of n splits the points into twice as many disjoint groups, so that small sizes are averaged
over many training sets. That adds a sixth to the work.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack, solve_triangular

from ..simulation.host import one_blas_thread
from ..theory.arguments import Floats, Indices
from .threads import threads_for

SIZES_PER_OCTAVE = 4
SMALLEST_GROUP = 12
MOST_GROUPS = 256


class NotPositiveDefinite(ArithmeticError):
    """Some `size` of the points have a kernel matrix that is singular or worse, to working precision."""

    def __init__(self, size: int) -> None:
        super().__init__(f"the kernel matrix of {size} of the points is not positive definite")
        self.size = size


@dataclass(frozen=True)
class HeldOut:
    """Point j, when held out of a training set of `n[i]` points from its group, has the squared error
    `errors[i, j]` and the inverse posterior variance `precisions[i, j]`, a diagonal entry of K⁻¹.

    At that size the points are split into `groups[i]` groups.
    """

    n: Indices
    groups: Indices
    errors: Floats
    precisions: Floats

    def edges(self, size: int) -> Indices:
        groups = int(self.groups[size])
        return np.arange(groups + 1) * len(self.errors.T) // groups


def hold_out(
    kernel: NDArray[Any],
    targets: Floats,
    order: Indices,
    fewest_groups: int = 1,
    *,
    ridge: float = 0.0,
    offset: float = 0.0,
) -> HeldOut:
    """Work on the rows `order` of K + offset + ridge·I, in `fewest_groups` groups at the largest size."""
    largest = len(order) // fewest_groups
    steps = np.arange(int(SIZES_PER_OCTAVE * np.log2(largest / 2)) + 1)
    n, first = np.unique((largest / 2 ** (steps / SIZES_PER_OCTAVE)).astype(np.intp) - 1, return_index=True)
    deepest = max(int(np.log2(min(largest / SMALLEST_GROUP, MOST_GROUPS / fewest_groups))), 0)
    groups = fewest_groups << np.minimum(steps[first] // SIZES_PER_OCTAVE, deepest)
    errors, precisions = np.empty((2, len(n), len(order)))
    held = HeldOut(n, groups, errors, precisions)

    # Groups that start at one point are leading blocks of the largest of them, and share its factor.
    starting_at: dict[int, list[tuple[int, int]]] = {}
    for size in range(len(n)):
        for start, stop in pairwise(held.edges(size)):
            starting_at.setdefault(start, []).append((size, stop - start))

    for start, members in starting_at.items():
        rows = order[start : start + members[-1][1]]
        with threads_for(len(rows)):
            factor = cholesky(lower_triangle(kernel, rows, ridge, offset))
            _fill_group(held, start, members, factor, targets[rows])
            del factor
    return held


def _fill_group(
    held: HeldOut, start: int, members: list[tuple[int, int]], factor: Floats, targets: Floats
) -> None:
    """`members` pairs the index of a size with the length of its group that begins at `start`."""
    with one_blas_thread():
        innovations = solve_triangular(factor, targets, lower=True, check_finite=False)
        for size, length in members:
            n = held.n[size]
            later, place = factor[n + 1 : length, n:length], (size, slice(start + n + 1, start + length))
            held.errors[place] = _squared_rows(later @ innovations[n:length])
            held.precisions[place] = 1 / _squared_rows(later)
    inverse, _ = lapack.dtrtri(factor, lower=True, overwrite_c=True)
    with one_blas_thread():
        for size, _ in members:
            n = held.n[size]
            leading, place = inverse[: n + 1, : n + 1].T, (size, slice(start, start + n + 1))
            held.precisions[place] = precisions = _squared_rows(leading)
            held.errors[place] = _squared_rows(leading @ innovations[: n + 1] / precisions[:, None])


def lower_triangle(kernel: NDArray[Any], rows: Indices, ridge: float = 0.0, offset: float = 0.0) -> Floats:
    """A float64 copy, laid out for LAPACK to work on in place. It is the only large array that is made."""
    block = np.zeros((len(rows), len(rows)))
    for place, row in enumerate(rows):
        block[place, place:] = kernel[row].take(rows[place:])
        block[place, place:] += offset
    block[np.diag_indices(len(rows))] += ridge
    return block.T


def cholesky(triangle: Floats) -> Floats:
    factor: Floats
    factor, failed_at = lapack.dpotrf(triangle, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise NotPositiveDefinite(failed_at)
    return factor


def _squared_rows(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", matrix, matrix)
    return squares
