"""Interpolation in one bin of log λ or log γ, which is one unit wide and mapped to −1 ≤ x ≤ 1.

Every summand of the theory is analytic within π of the real log λ axis, so the error falls by a factor of
12 with each point, and 14 points reach rounding. Polynomials are held as powers of x, which are cheap. The
change of basis is badly conditioned only in the high Chebyshev terms, which are tiny; so the two matrices
below are always applied in turn and never multiplied together.
"""

import numpy as np

from .arguments import Floats

ORDER = 14

_ANGLES = np.pi * (np.arange(ORDER)[::-1] + 0.5) / ORDER
POINTS: Floats = (1 + np.cos(_ANGLES)) / 2
"""Where a bin is sampled, measured from its lower edge."""


def _chebyshev_polynomials() -> Floats:
    rows = np.eye(ORDER)
    for degree in range(2, ORDER):
        rows[degree] = 2 * np.roll(rows[degree - 1], 1) - rows[degree - 2]
    return rows


_VALUES_TO_SERIES: Floats = np.cos(np.outer(_ANGLES, range(ORDER))) * np.r_[1, np.full(ORDER - 1, 2)] / ORDER
_SERIES_TO_POWERS = _chebyshev_polynomials()


def powers(position: Floats) -> Floats:
    """x⁰, x¹, … as rows, for positions measured from the bin's lower edge."""
    rows = np.empty((ORDER, position.size))
    rows[0], rows[1] = 1, 2 * position - 1
    known = 1
    while known < ORDER - 1:
        more = min(known, ORDER - 1 - known)
        np.multiply(rows[1 : more + 1], rows[known], out=rows[known + 1 : known + more + 1])
        known += more
    return rows


def coefficients(values: Floats) -> Floats:
    """The interpolating polynomial's coefficients, from its values at POINTS along the last axis."""
    return values @ _VALUES_TO_SERIES @ _SERIES_TO_POWERS


def weights(moments: Floats) -> Floats:
    """Weights at POINTS that have the given sums of x⁰, x¹, … along the last axis."""
    return moments @ _SERIES_TO_POWERS.T @ _VALUES_TO_SERIES.T
