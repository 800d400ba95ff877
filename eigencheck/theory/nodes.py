"""A whole spectrum collapsed onto 14 weighted nodes for each unit of log λ.

>>> import numpy as np
>>> from eigencheck import Task
>>> nodes = Task.powerlaw(alpha=2, beta=2).nodes(log_floor=0)
>>> round(nodes.sum(lambda lam: lam / (lam + 1)), 12)  # (π coth π − 1)/2
1.076674047469
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from . import chebyshev
from .arguments import Floats, Indices
from .tail import PowerLawTail

# Small enough that a block's powers of x stay in cache.
BLOCK = 2**14


@dataclass(frozen=True)
class Nodes:
    """Row j of `counts` and `powers` stands for the modes with first + j ≤ log λ < first + j + 1.

    A sum is good to about 1e-14 of each bin's largest term, if the summand is analytic off the negative
    real λ axis and changes no faster than λ^±3. Weights can be negative.
    """

    first: int
    counts: Floats
    powers: Floats
    running_modes: Floats
    """The number of modes in each bin and those above it, with a last 0. Whole counts stay exact."""
    null_modes: float = 0.0
    null_power: float = 0.0

    @property
    def end(self) -> int:
        return self.first + len(self.counts)

    @property
    def log_eigenvalues(self) -> Floats:
        return np.arange(self.first, self.end)[:, None] + chebyshev.POINTS

    @property
    def total_power(self) -> float:
        return float(self.powers.sum()) + self.null_power

    @property
    def log_trace_bound(self) -> float:
        """At least log Σ λ, and at most one more."""
        with np.errstate(divide="ignore"):
            per_bin = np.log(np.abs(self.counts.sum(axis=1))) + np.arange(self.first, self.end) + 1
        return float(np.logaddexp.reduce(per_bin))

    def modes_from(self, bins: Indices) -> Floats:
        return self.running_modes.take(bins - self.first, mode="clip")

    def sum(self, summand: Callable[[Floats], Floats], *, with_power: bool = False) -> float:
        """Σ summand(λ) over all modes, or Σ v² summand(λ). Zero eigenvalues count, if they have weight."""
        weights, null = (self.powers, self.null_power) if with_power else (self.counts, self.null_modes)
        total = np.sum(weights * summand(np.exp(self.log_eigenvalues)))
        return float(total + null * summand(np.zeros(1))[0] if null else total)


def level_nodes(eigenvalues: Floats, counts: Floats, powers: Floats) -> Nodes:
    """One pass over explicit levels, in any order."""
    null = eigenvalues == 0
    if not null.any():
        return _collapse(np.log(eigenvalues), counts, powers)
    nodes = _collapse(np.log(eigenvalues[~null]), counts[~null], powers[~null])
    return Nodes(**vars(nodes) | {"null_modes": counts[null].sum(), "null_power": powers[null].sum()})


def tail_nodes(tail: PowerLawTail, log_floor: float) -> Nodes:
    last = tail.last_resolved(log_floor)
    nodes = _collapse(*tail.levels(last))
    if last == tail.stop:
        # The quadrature counts the modes only to rounding, and n − rank must be exact.
        nodes.running_modes[0] = tail.modes
    return nodes


def merge(parts: Sequence[Nodes]) -> Nodes:
    filled = [part for part in parts if part.counts.size]
    first, end = min(part.first for part in filled), max(part.end for part in filled)
    counts, powers = np.zeros((2, end - first, chebyshev.ORDER))
    running_modes = np.zeros(end - first + 1)
    for part in filled:
        counts[part.first - first : part.end - first] += part.counts
        powers[part.first - first : part.end - first] += part.powers
        running_modes += part.modes_from(np.arange(first, end + 1))
    null_modes, null_power = sum(part.null_modes for part in parts), sum(part.null_power for part in parts)
    return Nodes(first, counts, powers, running_modes, null_modes, null_power)


def _collapse(log_eigenvalues: Floats, counts: Floats, powers: Floats) -> Nodes:
    edges = np.floor(log_eigenvalues)
    first, end = (int(edges.min()), int(edges.max()) + 1) if edges.size else (0, 0)
    moments = np.zeros((2, end - first, chebyshev.ORDER))
    for start in range(0, edges.size, BLOCK):
        block = slice(start, start + BLOCK)
        for edge, run_moments in _runs(
            edges[block], log_eigenvalues[block], np.array([counts[block], powers[block]])
        ):
            moments[:, edge - first] += run_moments
    running_modes = np.zeros(end - first + 1)
    running_modes[:-1] = moments[0, ::-1, 0].cumsum()[::-1]
    node_counts, node_powers = chebyshev.weights(moments)
    return Nodes(first, node_counts, node_powers, running_modes)


def _runs(edges: Floats, log_eigenvalues: Floats, weights: Floats) -> Iterator[tuple[int, Floats]]:
    """Each occupied bin, with the sums of each row of weights times the powers of x."""
    position = log_eigenvalues - edges
    if (edges[1:] > edges[:-1]).any():
        order = np.argsort(edges.astype(np.int16), kind="stable")
        edges, position, weights = edges[order], position[order], weights.take(order, axis=1)
    basis = chebyshev.powers(position)
    breaks = (edges[1:] != edges[:-1]).nonzero()[0] + 1
    for low, high in pairwise([0, *breaks.tolist(), edges.size]):
        # Two products with a vector are twice as fast as one with a two-row matrix.
        yield int(edges[low]), (weights[:, None, low:high] @ basis[:, low:high].T)[:, 0]
