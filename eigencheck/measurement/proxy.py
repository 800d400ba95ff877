"""Appendix B's proxy method as printed: log–log lines through κ(n) and the ridgeless error."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..theory.arguments import Floats
from .held_out import hold_out

WINDOW = 16


@dataclass(frozen=True)
class ProxyFit:
    """`kappa` is 1/tr(Kₙ⁻¹) and `test` the held-out ridgeless error, at each of the sizes `n`."""

    alpha: float
    beta: float
    n: Floats
    kappa: Floats
    test: Floats


def proxy_exponents(kernel: ArrayLike, targets: ArrayLike) -> ProxyFit:
    """Fit κ ∝ n^-α and error ∝ n^-(β-1) over the largest sizes, for noiseless rows in random order.

    `measure` adds checks of the input, a noise floor and intervals.
    """
    matrix = np.asarray(kernel)
    points = len(matrix)
    held = hold_out(matrix, np.reshape(targets, (points, -1)).astype(float), np.arange(points))
    n = held.n.astype(float)
    kappa, test = 1 / (n * held.precisions.mean(axis=1)), held.errors.mean(axis=1)
    inside = n >= n[-1] / WINDOW
    slopes = np.polyfit(np.log(n[inside]), np.log([kappa[inside], test[inside]]).T, 1)[0]
    return ProxyFit(float(-slopes[0]), float(1 - slopes[1]), n, kappa, test)
