"""The sums of the theory as piecewise polynomials in t = log γ, so that a point costs the same on any task.

L = λ/(λ + γ) is a mode's learnability and U = 1 − L. A summand depends on log λ − t alone, and both are
sampled at the same points of unit bins, so one small matrix serves every pair of bins at a given distance.

z = Σ L itself is never tabulated, because n − z would cancel. Modes in bins above t's own count as whole
modes, less their U. What is left, `excess` = z − whole, has terms no larger than 4 L U; so its rounding
error is small beside dz/dt = −Σ L U, whatever gaps the spectrum has.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arguments import Floats, Indices
from .chebyshev import ORDER, POINTS, coefficients, powers
from .nodes import Nodes

# The sums, and so the slope of the error, are smooth on a scale of one unit of t.
SCAN_DENSITY = 16
DEGREES = np.arange(float(ORDER))


class Sums(NamedTuple):
    excess: Floats
    d: Floats
    """Σ L U"""
    q: Floats
    """Σ L²"""
    q_fall: Floats
    """Σ L² U, which is −½ dq/dt"""
    missed: Floats
    """Σ v² U²"""
    shared: Floats
    """Σ v² L U"""
    missed_rise: Floats
    """Σ v² L U², which is ½ d(missed)/dt"""

    @classmethod
    def at(cls, polynomials: Floats, position: Floats) -> "Sums":
        values = evaluate(polynomials, position)
        # A sum that has underflowed can interpolate to just below zero.
        return cls(values[0], *np.maximum(values[1:], 0))


class Scan(NamedTuple):
    log_gamma: Floats
    whole: Floats
    sums: Sums


class SumTable:
    """Covers low ≤ t ≤ high, in unit panels numbered from 0. A panel is filled when it is first used."""

    def __init__(self, nodes: Nodes, low: float, high: float) -> None:
        first, last = math.floor(low), math.floor(high) + 1
        self.edges = np.arange(first, last + 1.0)
        self.whole = nodes.modes_from(np.arange(first + 1, last + 2))
        self._counts, self._powers, self._null_power = (
            nodes.counts.ravel(),
            nodes.powers.ravel(),
            nodes.null_power,
        )

        reach = 1 << max(last - nodes.first, nodes.end - first, 31).bit_length()
        self._kernels = _kernels(reach)
        self._first_row = (reach + nodes.first - first) * ORDER
        rows = slice(self._first_row - (last - first) * ORDER, self._first_row + self._counts.size)
        windows = sliding_window_view(self._kernels.edge_excess[rows], self._counts.size)
        self.edge_excess: Floats = windows[::-ORDER] @ self._counts
        self._polynomials = np.empty((len(Sums._fields) * ORDER, self.edges.size))
        self._filled = np.zeros(self.edges.size, dtype=bool)

    def polynomials(self, panels: Indices) -> Floats:
        """Coefficients, with the shape (sum, power of x, point)."""
        wanted = np.zeros(self.edges.size, dtype=bool)
        wanted[panels] = True
        for panel in (wanted > self._filled).nonzero()[0].tolist():
            self._fill(panel)
        return self._polynomials.reshape(-1, ORDER, self.edges.size).take(panels, axis=2)

    def scan(self, low: float) -> Scan:
        """The sums at evenly spaced t, from `low` to the table's end."""
        steps = np.arange(int(low - self.edges[0]) * SCAN_DENSITY, (self.edges.size - 1) * SCAN_DENSITY)
        panels, position = steps // SCAN_DENSITY, steps % SCAN_DENSITY / SCAN_DENSITY
        return Scan(
            self.edges[panels] + position, self.whole[panels], Sums.at(self.polynomials(panels), position)
        )

    def _fill(self, panel: int) -> None:
        start = self._first_row - panel * ORDER
        rows = slice(start, start + self._counts.size)
        over_modes = self._counts @ self._kernels.over_modes[rows]
        over_power = self._powers @ self._kernels.over_power[rows]
        over_power[0] += self._null_power
        self._polynomials[:, panel] = np.concatenate([over_modes, over_power])
        self._filled[panel] = True


class _Kernels(NamedTuple):
    """What a unit weight adds to each sum: a row for each node of the bins within `reach` of t's."""

    edge_excess: Floats
    over_modes: Floats
    over_power: Floats


@lru_cache(maxsize=4)
def _kernels(reach: int) -> _Kernels:
    distance = np.arange(-reach, reach)[:, None, None]
    log_ratio = distance + (POINTS[:, None] - np.append(0, POINTS))
    with np.errstate(under="ignore"):
        L, U = np.exp(-np.logaddexp(0, -log_ratio)), np.exp(-np.logaddexp(0, log_ratio))
        excess = np.where(distance > 0, -U, L)
        over_modes, over_power = (
            np.hstack([coefficients(summand[..., 1:].reshape(-1, ORDER)) for summand in summands])
            for summands in [(excess, L * U, L * L, L * L * U), (U * U, L * U, L * U * U)]
        )
    return _Kernels(excess[..., 0].flatten(), over_modes, over_power)


def evaluate(polynomials: Floats, position: Floats) -> Floats:
    """The first few sums, one a row, at each point's position in its panel."""
    if polynomials.ndim == 2:
        return polynomials @ (2 * position - 1) ** DEGREES
    values: Floats = np.einsum("spn,pn->sn", polynomials, powers(position))
    return values
