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
from scipy.linalg import lapack

from ..simulation.host import one_blas_thread
from ..theory.arguments import Floats, Indices
from .threads import threads_for

SIZES_PER_OCTAVE = 4
SMALLEST_GROUP = 12
MOST_GROUPS = 256
# Up to this size a block is gathered faster in one step than a row at a time.
SMALL_BLOCK = 200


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

    # Groups that start at one point are leading blocks of the largest of them, and share its factor. So each
    # halving adds only every second group, and those are worked on together.
    for count in np.unique(groups):
        sizes: list[int] = np.flatnonzero(groups >= count).tolist()
        places = np.arange(count) if count == fewest_groups else np.arange(1, count, 2)
        starts = held.edges(sizes[-1])[places]
        lengths = [np.ediff1d(held.edges(size))[places * (groups[size] // count)] for size in sizes]
        length = lengths[-1].max()
        # A group that is a point short gets a last one that is unrelated to the others.
        factors = np.zeros((len(places), length, length))
        factors[:, -1, -1] = 1
        innovations = np.zeros((len(places), length, targets.shape[1]))
        with threads_for(length):
            for factor, innovation, start, own in zip(factors, innovations, starts, lengths[-1], strict=True):
                rows = order[start : start + own]
                _gather(factor[:own, :own], kernel, rows, ridge, offset)
                innovation[:own] = targets[rows]
                innovation[:] = lapack.dtrtrs(cholesky(factor.T), innovation, lower=True)[0]
            _fill(held, dict(zip(sizes, lengths, strict=True)), starts, factors, innovations)
        del factors, factor
    return held


def _fill(
    held: HeldOut, lengths: dict[int, Indices], starts: Indices, factors: Floats, innovations: Floats
) -> None:
    """`factors` holds Lᵀ for each of `starts`. At each size, the groups that begin there have `lengths`."""
    with one_blas_thread():
        for size, length in lengths.items():
            n, stop = held.n[size], length.max()
            later, steps = factors[:, n:stop, n + 1 : stop].mT, np.arange(n + 1, stop)
            inside = steps < length[:, None]
            place = size, (starts[:, None] + steps)[inside]
            held.errors[place] = _squared_rows(later @ innovations[:, n:stop])[inside]
            held.precisions[place] = 1 / _squared_rows(later)[inside]
    for factor in factors:
        lapack.dtrtri(factor.T, lower=True, overwrite_c=True)

    # K⁻¹ = WᵀW is a sum over the rows of W, so each size only adds those since the last.
    precisions, weights, done = np.zeros(innovations.shape[:2]), np.zeros_like(innovations), 0
    with one_blas_thread():
        for size in lengths:
            stop = held.n[size] + 1
            rows = factors[:, :stop, done:stop]
            precisions[:, :stop] += _squared_rows(rows)
            weights[:, :stop] += rows @ innovations[:, done:stop]
            place, done = (size, starts[:, None] + np.arange(stop)), stop
            held.precisions[place] = precisions[:, :stop]
            held.errors[place] = _squared_rows(weights[:, :stop] / precisions[:, :stop, None])


def lower_triangle(kernel: NDArray[Any], rows: Indices, ridge: float = 0.0, offset: float = 0.0) -> Floats:
    """A float64 copy, laid out for LAPACK to work on in place. It is the only large array that is made."""
    block = np.zeros((len(rows), len(rows)))
    _gather(block, kernel, rows, ridge, offset)
    return block.T


def _gather(block: Floats, kernel: NDArray[Any], rows: Indices, ridge: float, offset: float) -> None:
    """Fill the upper triangle of `block`."""
    if len(rows) <= SMALL_BLOCK:
        block[:] = np.triu(kernel[rows[:, None], rows])
    else:
        for place, row in enumerate(rows.tolist()):
            block[place, place:] = kernel[row].take(rows[place:])
    for place in range(len(rows)) if offset else ():
        block[place, place:] += offset
    np.fill_diagonal(block, block.diagonal() + ridge)


def cholesky(triangle: Floats) -> Floats:
    factor: Floats
    factor, failed_at = lapack.dpotrf(triangle, lower=True, overwrite_a=True, clean=False)
    if failed_at:
        raise NotPositiveDefinite(failed_at)
    return factor


def _squared_rows(matrix: Floats) -> Floats:
    squares: Floats = np.einsum("...j,...j->...", matrix, matrix)
    return squares
