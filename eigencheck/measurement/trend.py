"""The error at the best ridge past the measured size, without the Gaussian model.

It follows  error(n) = error(M)·(1 − ρ + ρ (n/M)^−b),  which starts at what was measured with the slope ρb.
A fit of all three numbers to a noisy curve goes astray, so two of them lean on the posterior variance, which
is what a Gaussian process expects its error to be. That needs no labels and is measured far more finely:

- The slope is the geometric mean of the error's and the variance's, over the last doubling of n. Where the
  error falls faster than the variance it is finishing off an easy part of the target, and will slow down.
- The slope fades as n^−(b − ρb). If the variance's slope fades as n^−d, that exponent is taken to be d². It
  is 1 for a finite rank and 0 for a power law, as theory has it. In between, a ridge that is tuned again at
  each size keeps the error falling for longer than the variance at a fixed one.

These rules and the constants were chosen on the development tables of tests/support/real_tables.py.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..theory.arguments import Floats
from .outlook import BACKTEST_RATIO, RATIOS, Backtest, Outlook
from .surface import Surface

# The error is flat around its least, and a ridge that comes this close to it is as good.
FLAT = 0.002
LEAST_SLOPE, LEAST_FADING = 1e-6, 0.02
# The interval's ends: a slope this much steeper that never fades, and one that fades this much faster.
STEEPER, FASTER_FADING = 1.4, 0.5
# A slope that fell short in the backtest is corrected: not at all up to this factor, fully from its square.
TOLERATED_SHORTFALL = 1.5


@dataclass(frozen=True)
class Trend:
    """`error` is that at the measured size, and `slope` its log–log fall there."""

    error: float
    slope: float
    fading: float

    @property
    def exponent(self) -> float:
        return self.slope + self.fading

    @property
    def floor(self) -> float:
        return self.error * self.fading / self.exponent

    def at(self, ratio: Floats | float) -> Floats:
        """The error at `ratio` times the measured size."""
        return self.floor + (self.error - self.floor) * np.power(ratio, -self.exponent)

    def above(self, floor: float) -> "Trend":
        """The same start, but levelling off no lower than `floor`."""
        share = min(floor / self.error, 1 - FLAT)
        return replace(self, fading=max(self.fading, self.slope * share / (1 - share)))


def best_column(errors: Floats) -> int:
    """Of the ridges that are as good as the best, the largest."""
    return int(np.flatnonzero(errors <= (1 + FLAT) * errors.min())[-1])


def extrapolate(surface: Surface, floor: float) -> tuple[Trend, Outlook]:
    """`floor` is a known lower bound on the error."""
    groups = int(surface.groups[-1])
    trend, steepest = _fit(surface, groups)
    early = _fit(surface, BACKTEST_RATIO * groups)[0].above(floor)
    start, n = surface.n[surface.row(BACKTEST_RATIO * groups)], surface.n[-1]
    backtest = Backtest(round(start), round(n), float(early.at(n / start)), float(trend.error))

    expected = max(math.log(early.error / backtest.forecast), LEAST_SLOPE)
    shortfall = max(math.log(early.error / backtest.measured) / expected, 1)
    weight = np.clip(math.log(shortfall, TOLERATED_SHORTFALL) - 1, 0, 1)
    trend = replace(trend, slope=min(trend.slope * shortfall**weight, steepest)).above(floor)
    return trend, _outlook(trend, backtest)


def _fit(surface: Surface, groups: int) -> tuple[Trend, float]:
    """From the size that has so many `groups`, its half and its quarter. Also the steepest slope to allow."""
    rows = [surface.row(groups << halvings) for halvings in range(3)]
    steps, errors = -np.diff(np.log(surface.n[rows])), surface.test[rows].min(axis=1)
    variances = surface.variance[rows, best_column(surface.test[rows[0]])]
    error_slope = max(math.log(errors[1] / errors[0]) / steps[0], LEAST_SLOPE)
    latest, earlier = np.maximum(np.diff(np.log(variances)) / steps, LEAST_SLOPE)
    fading = 1 if surface.rank else np.clip(math.log(earlier / latest) / steps.mean(), 0, 1) ** 2
    slope = math.sqrt(error_slope * latest)
    return Trend(errors[0], slope, max(fading, LEAST_FADING)), max(slope, error_slope)


def _outlook(trend: Trend, backtest: Backtest) -> Outlook:
    central, drift = trend.at(RATIOS), backtest.drift
    # In logs, since the steep fall that exact duplicates give would underflow.
    log_best_case = math.log(trend.error) - STEEPER * trend.slope * np.log(RATIOS)
    worst_case = replace(trend, fading=trend.fading + FASTER_FADING).at(RATIOS)
    # At the best ridge more samples do no harm (Theorem 1).
    above = np.minimum(np.hypot(np.log(worst_case / central), drift), np.log(trend.error / central))
    return Outlook(np.hypot(np.log(central) - log_best_case, drift), above, backtest)
