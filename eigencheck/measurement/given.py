"""A learning curve that the user has already measured."""

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import Floats, nonnegative, positive
from .curve import Curve
from .exponents import FEWEST_SIZES, NARROWEST_WINDOW, SMALLEST_SIZE, long_enough, window

MOST_SIZES = 100
# Even a curve with no scatter at all follows its power law only so closely.
LEAST_SCATTER = 1e-3


def given_curve(n: ArrayLike, kappa: ArrayLike, test: ArrayLike, test_sem: ArrayLike | None) -> Curve:
    """Repeated or very close sizes are averaged, and errors of measurement are taken as independent."""
    n, kappa, test = positive("n", n), positive("kappa", kappa), positive("test", test)
    sem = np.zeros_like(test) if test_sem is None else nonnegative("test_sem", test_sem)
    if n.ndim != 1 or not n.size or not n.shape == kappa.shape == test.shape == sem.shape:
        raise InputError("n, kappa, test and test_sem must be lists of one length")

    sizes, place = np.unique(n, return_inverse=True)
    if len(sizes) > MOST_SIZES:
        place = np.unique(
            (np.log(n / sizes[0]) / np.log(sizes[-1] / sizes[0]) * MOST_SIZES).round(), return_inverse=True
        )[1]
    n, kappa, test, relative_sem = (
        np.bincount(place, column) / np.bincount(place) for column in (n, kappa, test, sem / test)
    )
    if not long_enough(n):
        raise InputError(
            f"too few samples: the curve needs {FEWEST_SIZES} sizes from n = {SMALLEST_SIZE} up, "
            f"the largest at least {NARROWEST_WINDOW} times the smallest"
        )
    if kappa[-1] >= kappa[0]:
        raise InputError("kappa does not fall with n, so it cannot be 1/tr(K⁻¹)")
    test_scatter = max(_scatter(n, test), float(np.median(relative_sem[window(n)])))
    identity = np.eye(len(n))
    return Curve(
        n, np.zeros_like(n), kappa, test, _scatter(n, kappa) ** 2 * identity, test_scatter**2 * identity
    )


def _scatter(n: Floats, values: Floats) -> float:
    """The relative scatter about a smooth curve, which may bend: a bend is no error of measurement."""
    inside = window(n)
    x, y = np.log(n[inside]), np.log(values[inside])
    residuals = y - np.polynomial.Polynomial.fit(x, y, 2)(x)
    return max(float(np.sqrt(residuals @ residuals / (len(x) - 3))), LEAST_SCATTER)
