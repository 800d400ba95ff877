"""How far a forecast past the measured size may be off, and the test of it on the data at hand."""

import math
from dataclasses import dataclass

import numpy as np

from ..theory.arguments import Floats

# Multiples of the measured size. Further out a forecast has no interval.
RATIOS = np.geomspace(1, 2**20, 81)
BACKTEST_RATIO = 4
# The share of a backtest's miss that counts: at M/4 a curve bends more than at M, and is less well measured.
BACKTEST_WEIGHT = 0.5


@dataclass(frozen=True)
class Backtest:
    """The method's `forecast` for `n` samples from only `start` of them, and what was `measured` at n."""

    start: int
    n: int
    forecast: float
    measured: float

    @property
    def miss(self) -> float:
        """The forecast's relative error."""
        return self.forecast / self.measured - 1

    @property
    def drift(self) -> Floats:
        """The log error to allow for at each of `RATIOS`, given how far off the slope was in this test."""
        return BACKTEST_WEIGHT * abs(math.log1p(self.miss)) * np.log(RATIOS) / math.log(self.n / self.start)


@dataclass(frozen=True)
class Outlook:
    """By how much the log error may lie `below` and `above` the forecast at `RATIOS`, given its start."""

    below: Floats
    above: Floats
    backtest: Backtest | None
