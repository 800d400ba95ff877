"""Forecasts and their intervals, for any number of samples, random features and ridge."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import Floats, broadcast, features, samples
from ..theory.prediction import Prediction
from ..theory.risk import predict
from ..theory.task import Task
from ..theory.tuning import optimal_ridge
from .curve import Curve
from .exponents import QUANTILE, SMALLEST_SIZE
from .forecast import Forecast, SamplesNeeded
from .outlook import RATIOS, Outlook
from .surface import Surface
from .table import Table, tabulate
from .trend import Trend

Ridge = ArrayLike | Literal["optimal"]

# The Gaussian model carries a curve over to other ridges and to random features. These allow for its error
# where few modes are learned or the points are uneven. They were set on Fashion-MNIST and on smooth kernels.
FEW_MODES, UNEVEN_RIDGE, UNEVEN_FEATURES = 0.6, 0.15, 0.8
# Past this the unevenness comes from a few nearly repeated points, which a ridge or a projection blurs.
MOST_UNEVEN = 1.0
# A mean that a few points rule is more often too low than too high. The upper half of an interval is wider
# by this times the relative standard error, as set on the development tables.
SKEW = 3.0
# Leave-one-out cannot tell ridges apart whose errors are this close, so 0 or ∞ is preferred.
TIE = 0.002
SIZES_PER_OCTAVE = 4
TUNED_AT_ONCE = 256


@dataclass(frozen=True)
class Forecaster:
    """With a `surface` the forecasts pass through it, and without one they are the task's.

    Past the measured size they follow the `trend`, or else the task, which was then fitted to `curve`.
    No amount of data takes the error below `floor`.
    """

    task: Task
    curve: Curve
    outlook: Outlook
    floor: float
    surface: Surface | None = None
    trend: Trend | None = None

    @cached_property
    def table(self) -> Table | None:
        return tabulate(self.task, self.surface, self.trend) if self.surface else None

    @cached_property
    def _with_small_sizes(self) -> "Forecaster":
        return replace(self, surface=self.surface and self.surface.whole())

    def predict(self, n: ArrayLike, k: ArrayLike, ridge: Ridge) -> Forecast:
        if isinstance(ridge, str):
            if ridge != "optimal":
                raise InputError(f"ridge is {ridge!r}, but must be a number or 'optimal'")
            ridge = self.best_ridge(n, k)
        model = predict(self.task, n, k, ridge)
        test, train, below, above = self._errors(model)
        beyond = self._beyond(model)
        below = self._together(below, np.interp(beyond, RATIOS, self.outlook.below, right=math.nan))
        above = self._together(above, np.interp(beyond, RATIOS, self.outlook.above, right=math.nan))
        low, high = np.maximum(test * np.exp(-below), np.minimum(self.floor, test)), test * np.exp(above)
        return Forecast(model.n, model.k, model.ridge, test[()], low[()], high[()], train[()])

    def best_ridge(self, n: ArrayLike, k: ArrayLike) -> Floats:
        if self.table is None or self.surface is None:
            return optimal_ridge(self.task, n, k).ridge
        n, k = broadcast(n=samples(n), k=features(k))
        ridges = np.hstack(
            [0 if self.surface.invertible else self.table.ridges[0], self.table.ridges, np.inf]
        )
        best = np.empty(n.size)
        for start in range(0, n.size, TUNED_AT_ONCE):
            block = slice(start, start + TUNED_AT_ONCE)
            test = self._errors(predict(self.task, n.flat[block][:, None], k.flat[block][:, None], ridges))[0]
            tied = test <= (1 + TIE) * test.min(axis=1, keepdims=True)
            ends = [tied[:, -1], tied[:, 0] & self.surface.invertible]
            best[block] = np.select(ends, [np.inf, 0], ridges[test.argmin(axis=1)])
        return best.reshape(n.shape)

    def samples_for_error(self, error: float, k: float, ridge: Ridge) -> SamplesNeeded:
        if error < self.floor:
            return SamplesNeeded(error, math.inf, math.inf, math.inf)
        largest = self.curve.n[-1] * RATIOS[-1]
        sizes = np.geomspace(1, largest, round(SIZES_PER_OCTAVE * math.log2(largest)))
        forecast = self.predict(sizes, k, ridge)
        curves = forecast.test, forecast.test_low, forecast.test_high
        return SamplesNeeded(error, *(_first_crossing(sizes, curve, error) for curve in curves))

    def _errors(self, model: Prediction) -> tuple[Floats, Floats, Floats, Floats]:
        """Test and train error, and how far below and above the log of the first the truth may lie."""
        if self.surface and self.surface.smaller and np.any(model.n < self.surface.n[0]):
            return self._with_small_sizes._errors(model)
        learned, uneven = _learned(model), min(self.curve.unevenness, MOST_UNEVEN) ** 2
        to_ridge = np.hypot(FEW_MODES * np.sqrt(learned), UNEVEN_RIDGE * uneven * learned) / (learned + 3)
        to_features = UNEVEN_FEATURES * uneven * learned / model.k
        carried = np.hypot(np.sqrt(model.fitting_ratio) * to_ridge, to_features)
        if self.table is None or self.surface is None:
            width = np.hypot(self._curve_width(learned), carried)
            return np.asarray(model.test), np.asarray(model.train), width, width

        # Random features act as kernel regression with the ridge that learns the same modes (equation 2).
        kernel = (model.k == math.inf) | (model.ridge == math.inf)
        with np.errstate(invalid="ignore"):
            ridge = np.where(kernel, model.ridge, model.gamma * model.n * np.sqrt(model.fitting_ratio))
        entry, equivalent = (
            self.table.at(np.asarray(model.n), ridge),
            predict(self.task, model.n, ridge=ridge),
        )
        test = np.where(
            ridge == math.inf, self.surface.power, entry.test * _ratio(model.test, equivalent.test)
        )
        train = np.where(ridge == math.inf, test, entry.train * _ratio(model.train, equivalent.train))

        ahead = np.clip(np.log(model.n / self.surface.n[-1]) / math.log(4), 0, 1)
        model_error = np.hypot(np.where(kernel, 0, carried), ahead * entry.doubt)
        below, above = QUANTILE * entry.spread, QUANTILE * entry.spread * (1 + SKEW * entry.spread)
        if self.trend is None:
            below, above = np.fmax([below, above], self._curve_width(learned))
        if not self.surface.resolved:
            above = np.where(ridge < self.surface.ridges[0], math.inf, above)
        return test, train, np.hypot(below, model_error), np.hypot(above, model_error)

    def _curve_width(self, learned: Floats) -> Floats:
        """Any model that learns z modes is as uncertain as the measured curve is where it learns z modes."""
        curve = self.curve
        width = np.hypot(QUANTILE * curve.test_spread, np.log(predict(self.task, curve.n).test / curve.test))
        # A curve that the user brings may start late, and says nothing of the modes before that.
        before = width[0] if curve.n[0] <= SMALLEST_SIZE else math.nan
        return np.interp(np.log(learned), np.log(curve.n), width, left=before)

    def _beyond(self, model: Prediction) -> Floats:
        """How far past the data a forecast is: in samples for a trend, in learned modes for a power law."""
        if self.surface and self.trend:
            return model.n / float(self.surface.n[-1])
        return _learned(model) / float(self.curve.n[-1])

    def _together(self, level: Floats, slope: Floats) -> Floats:
        """A fitted law that ends too high also looks too flat: the errors have a correlation of about ½."""
        shared = 0.0 if self.trend else 0.5
        together: Floats = np.hypot(level + shared * slope, math.sqrt(1 - shared**2) * slope)
        return together


def _learned(model: Prediction) -> Floats:
    """z, by equation 4, kept positive for its logarithm."""
    learned: Floats = np.maximum(model.n * (1 - np.sqrt(model.fitting_ratio)), 1e-9)
    return learned


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """A quotient in which 0/0 and ∞/∞ are 1."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(top == bottom, 1, np.divide(top, bottom))


def _first_crossing(sizes: Floats, curve: Floats, error: float) -> float:
    reached = np.flatnonzero(curve <= error)
    if not reached.size or np.isnan(curve[max(reached[0] - 1, 0)]):
        return math.nan
    around = [reached[0], max(reached[0] - 1, 0)]
    return float(np.ceil(np.exp(np.interp(error, curve[around], np.log(sizes[around])))))
