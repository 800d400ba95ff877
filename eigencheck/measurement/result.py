"""What `measure` finds, and forecasts from it with intervals."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import Floats
from ..theory.prediction import Prediction
from ..theory.risk import predict
from ..theory.task import Task
from ..theory.tuning import optimal_ridge
from .continuation import RATIOS, Continuation
from .curve import Curve
from .direct import DirectFit
from .exponents import QUANTILE, SMALLEST_SIZE, ErrorFit, Exponent, Interval
from .inputs import Reading
from .interpolation import Interpolation, SweepFit, compare_sweep, judge_interpolation

UNKNOWN = Interval(math.nan, math.nan)
# The Gaussian model carries the task over to other ridges and to random features. These allow for its error
# where few modes are learned or the points are uneven. They were set on Fashion-MNIST and on smooth kernels.
FEW_MODES, UNEVEN_RIDGE, UNEVEN_FEATURES = 0.6, 0.15, 0.8


@dataclass(frozen=True)
class Forecast:
    """Held-out error with its 95% interval, which is NaN where the data cannot back one."""

    n: Floats
    k: Floats
    ridge: Floats
    test: Floats
    test_low: Floats
    test_high: Floats
    train: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """Intervals are at 95%. An exponent is NaN where the data follows no power law.

    `notes` says, in sentences, all that qualifies the numbers. `alpha_fit` and `error_fit` hold the fits of
    the exponents that were found, with the parts of their uncertainty.
    """

    task: Task
    beta_interval: Interval
    noise_interval: Interval
    curve: Curve
    notes: tuple[str, ...]
    samples: int
    alpha_fit: Exponent | None = None
    error_fit: ErrorFit | None = None
    continuation: Continuation | None = None
    noise_confounded: bool = False
    reading: Reading | None = None
    _direct: Callable[[], DirectFit] | None = None

    def __repr__(self) -> str:
        numbers = f"alpha={self.alpha:.3f}, beta={self.beta:.3f}, noise={self.noise:.3g}"
        return f"Measurement({numbers}, notes={self.notes})"

    @property
    def labels(self) -> str | None:
        """How the labels were read."""
        return self.reading.labels if self.reading else None

    @property
    def features(self) -> str | None:
        """How a table's other columns were read."""
        return self.reading.features if self.reading else None

    @property
    def alpha(self) -> float:
        return self.alpha_fit.value if self.alpha_fit else math.nan

    @property
    def alpha_interval(self) -> Interval:
        return self.alpha_fit.interval if self.alpha_fit else UNKNOWN

    @property
    def beta(self) -> float:
        return self.error_fit.beta.value if self.error_fit else math.nan

    @property
    def noise(self) -> float:
        return self.task.noise

    @property
    def interpolation(self) -> Interpolation | None:
        """Corollary 1's verdict, which needs both exponents. `optimal_ridge` does not."""
        if self.alpha_fit is None or self.error_fit is None:
            return None
        return judge_interpolation(self.alpha_fit, self.error_fit)

    @cached_property
    def direct(self) -> DirectFit | None:
        """Appendix C's estimates, for comparison. They need a kernel matrix."""
        return self._direct() if self._direct else None

    def predict(self, n: ArrayLike, k: ArrayLike = math.inf, ridge: ArrayLike = 0.0) -> Forecast:
        """`eigencheck.predict` on the task, with an interval."""
        return self._forecast(predict(self.task, n, k, ridge))

    def optimal_ridge(self, n: ArrayLike | None = None, k: ArrayLike = math.inf) -> Forecast:
        """The same at the best ridge, by default for as many samples as were measured."""
        return self._forecast(optimal_ridge(self.task, self.samples if n is None else n, k))

    def compare_sweep(
        self, test: ArrayLike, train: ArrayLike, added_noise: ArrayLike = 0.0
    ) -> list[SweepFit]:
        """Lemma 10 against errors measured at several ridges, for each level of added noise."""
        if (verdict := self.interpolation) is None:
            raise InputError("Lemma 10 needs both exponents, and the curve follows no power law")
        return compare_sweep(self.alpha, self.beta, verdict.relative_noise, test, train, added_noise)

    def _forecast(self, prediction: Prediction) -> Forecast:
        """Any model that learns z modes is as uncertain as the measured curve is where it learns z modes."""
        curve, test = self.curve, prediction.test
        learned = np.maximum(prediction.n * (1 - np.sqrt(prediction.fitting_ratio)), 1e-9)
        misfit = np.log(predict(self.task, curve.n, ridge=curve.ridge).test / curve.test)
        width = np.hypot(QUANTILE * curve.test_spread, misfit)
        # A curve that the user brings may start late, and says nothing of the modes before that.
        before = width[0] if curve.learned[0] <= SMALLEST_SIZE else math.nan
        width = np.interp(np.log(learned), np.log(curve.learned), width, left=before)
        uneven = curve.unevenness**2
        to_ridge = np.hypot(FEW_MODES * np.sqrt(learned), UNEVEN_RIDGE * uneven * learned) / (learned + 3)
        to_features = UNEVEN_FEATURES * uneven * learned / prediction.k
        below = above = np.sqrt(width**2 + prediction.fitting_ratio * to_ridge**2 + to_features**2)

        beyond = learned / curve.learned[-1]
        if tail := self.continuation:
            below = _together(below, np.interp(beyond, RATIOS, tail.below, right=math.nan))
            above = _together(above, np.interp(beyond, RATIOS, tail.above, right=math.nan))
        elif self.task.tail:
            below = above = np.where(beyond > 1.05, math.nan, below)
        low, high = test * np.exp(-below), test * np.exp(above)
        return Forecast(prediction.n, prediction.k, prediction.ridge, test, low, high, prediction.train)


def _together(level: Floats, slope: Floats) -> Floats:
    """A curve that ends too high also looks too flat, so these two errors have a correlation of about ½."""
    return np.sqrt(level**2 + level * slope + slope**2)
