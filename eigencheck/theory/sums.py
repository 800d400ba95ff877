"""The sums of the theory as piecewise polynomials in t = log γ, so that a point costs the same on any task.

L = λ/(λ + γ) is a mode's learnability and U = 1 − L. A summand depends on log λ − t alone, and both are
sampled at the same points of unit bins, so one small matrix serves every pair of bins at a given distance.

z = Σ L itself is never tabulated, because n − z would cancel. Modes in bins above t's own count as whole
modes, less their U. What is left, `excess` = z − whole, has terms no larger than 4 L U; so its rounding
error is small beside dz/dt = −Σ L U, whatever gaps the spectrum has.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import chebyshev
from .arguments import Floats, Indices
from .nodes import Nodes


class Sums(NamedTuple):
    excess: Floats
    d: Floats
    """Σ L U"""
    q: Floats
    """Σ L²"""
    missed: Floats
    """Σ v² U²"""
    shared: Floats
    """Σ v² L U"""
    q_fall: Floats
    """Σ L² U, which is −½ dq/dt"""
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


OVER_MODES, OVER_POWER = [0, 1, 2, 5], [3, 4, 6]
# The sums, and so the slope of the error, are smooth on a scale of one unit of t.
SCAN_DENSITY = 16


class SumTable:
    """Covers low ≤ t ≤ high, in panels numbered from 0. A panel is filled when it is first used."""

    def __init__(self, nodes: Nodes, low: float, high: float) -> None:
        self.nodes = nodes
        self.edges = np.arange(int(np.floor(low)), int(np.floor(high)) + 2)
        self.whole = nodes.modes_from(self.edges + 1)
        excess = self._summands(self.edges, np.zeros(1))[0].ravel()
        windows = sliding_window_view(excess, nodes.counts.size)[:: chebyshev.ORDER]
        self.edge_excess: Floats = (windows @ nodes.counts.ravel())[::-1]
        self._polynomials = np.empty((len(Sums._fields), chebyshev.ORDER, self.edges.size))
        self._filled = np.zeros(self.edges.size, dtype=bool)

    def polynomials(self, panels: Indices) -> Floats:
        """Coefficients, with the shape (sum, power of x, point)."""
        if not (filled := self._filled[panels]).all():
            self._fill(np.flatnonzero(np.bincount(panels[~filled])))
        return self._polynomials.take(panels, axis=2)

    def scan(self, low: float) -> Scan:
        """The sums at evenly spaced t, from `low` to the table's end."""
        steps = np.arange(int(low - self.edges[0]) * SCAN_DENSITY, (self.edges.size - 1) * SCAN_DENSITY)
        panels, position = steps // SCAN_DENSITY, steps % SCAN_DENSITY / SCAN_DENSITY
        return Scan(
            self.edges[panels] + position, self.whole[panels], Sums.at(self.polynomials(panels), position)
        )

    def _fill(self, panels: Indices) -> None:
        edges, nodes = self.edges[panels], self.nodes
        excess, learnt, unlearnt = self._summands(edges, chebyshev.POINTS)
        both = learnt * unlearnt
        over_modes = np.concatenate([excess, both, learnt * learnt, both * learnt], axis=1)
        over_power = np.concatenate([unlearnt * unlearnt, both, both * unlearnt], axis=1)
        starts = ((edges[-1] - edges) * chebyshev.ORDER).tolist()
        for sums, weights, summands in (
            (OVER_MODES, nodes.counts, over_modes),
            (OVER_POWER, nodes.powers, over_power),
        ):
            values = np.array([weights.ravel() @ summands[start : start + weights.size] for start in starts])
            polynomials = chebyshev.coefficients(values.reshape(-1, chebyshev.ORDER))
            self._polynomials[np.array(sums), :, panels[:, None]] = polynomials.reshape(
                panels.size, len(sums), -1
            )
        self._polynomials[Sums._fields.index("missed"), 0, panels] += nodes.null_power
        self._filled[panels] = True

    def _summands(self, edges: Indices, positions: Floats) -> tuple[Floats, Floats, Floats]:
        """The terms of `excess`, L and U: a row for each node at each distance, a column for each position."""
        distances = np.arange(self.nodes.first - edges[-1], self.nodes.end - edges[0])[:, None, None]
        log_ratio = distances + (chebyshev.POINTS[:, None] - positions)
        above = log_ratio > 0
        ratio = np.exp(-np.abs(log_ratio))
        larger = 1 / (1 + ratio)
        smaller = ratio * larger
        learnt, unlearnt = np.where(above, larger, smaller), np.where(above, smaller, larger)
        excess = np.where(distances > 0, -unlearnt, learnt)
        shape = -1, positions.size
        return excess.reshape(shape), learnt.reshape(shape), unlearnt.reshape(shape)


def evaluate(polynomials: Floats, position: Floats) -> Floats:
    """The first few sums, one a row, at each point's position in its panel."""
    values: Floats = np.einsum("spn,pn->sn", polynomials, chebyshev.powers(position))
    return values
