"""A spectrum as the columns of an explicit matrix, and when such a matrix can be trusted."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import zeta

from eigencheck.language.evaluation import Unavailable
from eigencheck.theory.arguments import Floats

from .regressions import Regression, Spectrum

# Relative to the largest, smaller eigenvalues of a Gram matrix are zeros that rounding has moved.
NULL = 1e-13
# So a fit may rest only on eigenvalues, or on a ridge, well above that.
STEEPEST = 1e-9
# Past this, λ/(λ + κ) is below 0.04 for every α, so only the first two moments of the rest can show.
HEAD_PER_SAMPLE = 4
APPROXIMATION = (
    "Modes past 4n are replaced by one level with the same Σλ, Σλ², Σv² and Σv²λ. "
    "This moves the errors by less than 0.1%."
)


class Columns(NamedTuple):
    """One entry for each column. The last n stand for a level of `tail` modes, if there is one.

    `missed` is the target's power that has no column. Of that, `outside` lies outside every mode and acts
    as label noise does. It makes up the sums, and may be negative.
    """

    eigenvalues: Floats
    power: Floats
    weights: Floats
    tail: float = 0.0
    missed: float = 0.0
    outside: float = 0.0


@lru_cache(maxsize=256)
def columns_of(spectrum: Spectrum, n: int) -> Columns:
    if not (spectrum.endless and (law := spectrum.task.tail)):
        by_mode = spectrum.by_mode
        return Columns(by_mode(spectrum.eigenvalues), by_mode(spectrum.power), by_mode(spectrum.weights))
    alpha, beta, index = law.alpha, law.beta, np.arange(1.0, HEAD_PER_SAMPLE * n + 1)
    trace, squares, power, overlap = zeta([alpha, 2 * alpha, beta, alpha + beta], index.size + 1)
    count, power_per_mode = float(trace**2 / squares), overlap / trace
    if not count >= n:
        raise Unavailable(f"explicit matrices cannot stand for endless modes as steep as α = {alpha:g}")
    return Columns(
        law.eigenvalue_scale * np.r_[index**-alpha, np.full(n, squares / trace)],
        law.power_scale * np.r_[index**-beta, np.full(n, power_per_mode)],
        np.ones(index.size + n),
        tail=count,
        missed=law.power_scale * (power - n * power_per_mode),
        outside=law.power_scale * (power - count * power_per_mode),
    )


def require_accuracy(regression: Regression, ridge: float = 0.0) -> None:
    """A Gram matrix squares the condition number. Its eigenvalues follow those of the modes that it fits."""
    eigenvalues = columns_of(regression.spectrum, regression.n).eigenvalues
    fitted = np.sort(eigenvalues[eigenvalues > 0])[::-1][: int(min(regression.n, regression.k))]
    if fitted[-1] + max(ridge, 0) / regression.n < STEEPEST * fitted[0]:
        raise Unavailable(f"at n = {regression.n} the spectrum is too steep for explicit matrices in float64")
