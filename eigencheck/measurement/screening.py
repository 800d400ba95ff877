"""Checking a kernel matrix, and choosing which of its rows to use and in what order.

The matrix may be most of the machine's memory, so it is read a few rows at a time and never changed.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..simulation.host import free_memory, require_memory
from ..theory.arguments import Floats, Indices, Mask, floats, require

FEWEST_SAMPLES, MOST_SAMPLES = 100, 100_000
STRIP = 64
# Entries are trusted to five digits even in float64, since they may have been text.
COARSEST_ROUNDING = 1e-5


@dataclass(frozen=True)
class Sample:
    """`order` lists the distinct points. It depends on the seed, and not on the order that they came in."""

    kernel: NDArray[Any]
    targets: Floats
    order: Indices
    precision: np.finfo[Any]

    @property
    def trace(self) -> float:
        """The mean of K(x, x), which estimates Σ λ."""
        return float(self.kernel.diagonal()[self.order].mean(dtype=float))

    @property
    def power(self) -> float:
        """The mean of |y|², which estimates Σ v² + σ²."""
        return float(np.sum(self.targets[self.order] ** 2) / len(self.order))

    def rounding(self, n: Floats | int) -> Floats:
        """About the largest change that rounding makes to an eigenvalue of an n × n block."""
        return float(self.precision.eps) * self.trace * np.sqrt(n)


def screen(kernel: ArrayLike, targets: Floats, seed: int) -> Sample:
    matrix = _square(kernel)
    if len(targets) != len(matrix):
        raise InputError(f"the kernel has {len(matrix):,} rows, but there are {len(targets):,} labels")
    _require_enough(len(matrix), "samples")
    order = _shuffled(matrix, targets, np.ones(len(matrix), dtype=bool), seed)
    precision = _precision(matrix, order[:STRIP])
    if (redundant := _redundant(matrix, order, float(precision.eps))).any():
        _require_enough(int(np.sum(~redundant)), "distinct samples, to the kernel's precision")
        order = _shuffled(matrix, targets, ~redundant, seed)
    if not np.ptp(targets[order], axis=0).any():
        raise InputError("the labels are all the same, so there is nothing to learn")
    require_memory(8 * len(order) ** 2, free_memory(), f"measuring {len(order):,} points")
    return Sample(matrix, targets, order, precision)


def _square(kernel: ArrayLike) -> NDArray[Any]:
    is_array = getattr(kernel, "dtype", None) in (np.float16, np.float32, np.float64)
    matrix = np.asarray(kernel) if is_array else floats("kernel", kernel)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"the kernel has shape {matrix.shape}, but must be square")
    if len(matrix) > MOST_SAMPLES:
        raise InputError(f"the kernel has {len(matrix):,} rows, but the limit is {MOST_SAMPLES:,}")
    # The transpose of a symmetric matrix is the same matrix, and rows are read fastest where contiguous.
    return matrix.T if matrix.flags.f_contiguous else matrix


def _require_enough(count: int, what: str) -> None:
    if count < FEWEST_SAMPLES:
        raise InputError(
            f"too few samples: there are {count} {what}, and at least {FEWEST_SAMPLES} are needed"
        )


def _strips(points: int) -> Iterator[slice]:
    return (slice(start, start + STRIP) for start in range(0, points, STRIP))


def _shuffled(matrix: NDArray[Any], targets: Floats, kept: Mask, seed: int) -> Indices:
    """Sort by what no reordering changes, the row sums and the labels, and only then shuffle."""
    with np.errstate(invalid="ignore"):
        sums = np.concatenate([matrix[rows].compress(kept, 1).sum(1, float) for rows in _strips(len(matrix))])
    if not np.isfinite(sums).all():
        require("kernel", matrix, np.isfinite(matrix), "finite")
    ranked = np.lexsort([*targets.T, sums])
    return np.random.default_rng(seed).permutation(ranked[kept[ranked]])


def _precision(matrix: NDArray[Any], rows: Indices) -> np.finfo[Any]:
    """A float32 kernel is still float32 after a cast to float64. Whole numbers are exact."""
    strip = matrix[rows]
    with np.errstate(over="ignore"):
        widened = strip.dtype == np.float64 and np.array_equal(strip, strip.astype(np.float32))
    return np.finfo(np.float32 if widened and (strip != strip.round()).any() else strip.dtype)


def _redundant(matrix: NDArray[Any], order: Indices, eps: float) -> Mask:
    """Rows that are zero, or a multiple of one earlier in `order`. Also refuses what no kernel can be."""
    diagonal = matrix.diagonal().astype(float)
    negligible = eps * diagonal.max()
    if diagonal.min() < -negligible:
        raise InputError(f"the kernel is not positive semi-definite: its diagonal holds {diagonal.min():.3g}")
    redundant = diagonal <= 0
    inverse_lengths = np.maximum(diagonal, negligible * eps + np.finfo(float).tiny) ** -0.5

    # Kernels such as the NTK turn a rounding error ε in a duplicate's cosine into √ε. The allowance for that
    # must stay far below the gap between ordinary neighbours.
    root_eps, probes = 4 * np.sqrt(eps), order[:STRIP]
    with np.errstate(over="ignore"):
        gaps = 1 - abs(matrix[probes] * inverse_lengths[probes, None] * inverse_lengths)
    neighbour_gap = np.median(gaps.min(axis=1, where=gaps > root_eps, initial=1))
    same, slack = 1 - np.clip(neighbour_gap / 100, 8 * eps, root_eps), max(root_eps, COARSEST_ROUNDING)

    rank = np.argsort(order)
    for rows in _strips(len(matrix)):
        columns = slice(rows.start, None)
        scale = np.outer(inverse_lengths[rows], inverse_lengths[columns])
        with np.errstate(over="ignore"):
            cosines = abs(matrix[rows, columns] * scale)
            skew = abs((matrix[rows, columns] - matrix[columns, rows].T) * scale)
        if skew.max() > slack:
            i, j = np.add(np.unravel_index(skew.argmax(), skew.shape), rows.start)
            raise InputError(
                f"the kernel is not symmetric: entries [{i}, {j}] and [{j}, {i}] differ by "
                f"{abs(matrix[i, j] - matrix[j, i]):.3g}"
            )
        if cosines.max() > 1 + slack:
            i, j = np.add(np.unravel_index(cosines.argmax(), cosines.shape), rows.start)
            raise InputError(
                f"the kernel is not positive semi-definite: entry [{i}, {j}] is {matrix[i, j]:.6g}, but the "
                f"diagonal entries are only {diagonal[i]:.6g} and {diagonal[j]:.6g}"
            )
        i, j = np.add(np.nonzero(cosines >= same), rows.start)
        redundant[np.where(rank[i] > rank[j], i, j)[i != j]] = True
    return redundant
