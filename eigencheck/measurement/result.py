"""What `measure` finds, and forecasts from it with intervals."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import features, nonnegative, number, ridges
from ..theory.task import Task
from .curve import Curve
from .direct import DirectFit
from .exponents import ErrorFit, Exponent, Interval
from .forecast import Forecast, SamplesNeeded
from .forecaster import Forecaster, Ridge
from .inputs import Reading
from .interpolation import Interpolation, SweepFit, compare_sweep, judge_interpolation
from .outlook import Backtest
from .power_laws import UNKNOWN, Laws

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Corollary 1 is not quoted in favour of zero ridge where leave-one-out finds that it costs this much.
CONTRADICTED = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    """Intervals are at 95%. An exponent is NaN where the data follows no power law.

    `notes` says, in sentences, all that qualifies the numbers. `baseline` is the error of predicting the
    labels' mean.
    """

    samples: int
    curve: Curve
    laws: Laws
    noise_interval: Interval
    notes: tuple[str, ...]
    forecaster: Forecaster
    baseline: float = math.nan
    reading: Reading | None = None
    _direct: Callable[[], DirectFit] | None = None

    def __repr__(self) -> str:
        numbers = f"alpha={self.alpha:.3f}, beta={self.beta:.3f}, noise={self.noise:.3g}"
        labels = f", labels={self.labels!r}" if self.labels else ""
        return f"Measurement({numbers}{labels}, notes={self.notes})"

    def _repr_html_(self) -> str:
        from .summary import as_html

        return as_html(self)

    @property
    def task(self) -> Task:
        """The Gaussian model that comes closest to the data, for `predict` and `simulate`."""
        return self.forecaster.task

    @property
    def backtest(self) -> Backtest | None:
        """How the extrapolation fared from a quarter of the samples to all of them."""
        return self.forecaster.outlook.backtest

    @property
    def preprocessor(self) -> Any:
        """For a table, the fitted scikit-learn transformer that turns its other columns into points."""
        return self.reading.preprocessor if self.reading else None

    @property
    def bandwidth(self) -> float | None:
        return self.reading.bandwidth if self.reading else None

    @property
    def scikit_learn(self) -> str | None:
        """The regression at the best ridge, as scikit-learn takes it."""
        ridge = float(self.optimal_ridge().ridge)
        return self.reading.scikit_learn(ridge) if self.reading and ridge < math.inf else None

    @property
    def alpha_fit(self) -> Exponent | None:
        """The fit of α, with the parts of its uncertainty."""
        return self.laws.alpha

    @property
    def error_fit(self) -> ErrorFit | None:
        """The same for β and the noise."""
        return self.laws.error

    @property
    def beta_interval(self) -> Interval:
        return self.laws.beta_interval

    @property
    def noise_confounded(self) -> bool:
        return self.laws.confounded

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
        verdict, surface = judge_interpolation(self.alpha_fit, self.error_fit), self.forecaster.surface
        contradicted = surface and surface.test[-1, 0] > (1 + CONTRADICTED) * surface.test[-1].min()
        return None if contradicted and verdict.condition != "not met" else verdict

    @cached_property
    def direct(self) -> DirectFit | None:
        """Appendix C's estimates, for comparison. They need a kernel matrix."""
        return self._direct() if self._direct else None

    def predict(self, n: ArrayLike, k: ArrayLike = math.inf, ridge: Ridge = 0.0) -> Forecast:
        """The held-out error with n samples and k random features, at a ridge or at the "optimal" one."""
        return self.forecaster.predict(n, k, ridge)

    def optimal_ridge(self, n: ArrayLike | None = None, k: ArrayLike = math.inf) -> Forecast:
        """The same at the best ridge, by default for as many samples as were measured."""
        return self.predict(self.samples if n is None else n, k, "optimal")

    def samples_for_error(self, error: float, k: float = math.inf, ridge: Ridge = "optimal") -> SamplesNeeded:
        """How many samples bring the held-out error down to `error`, with an interval."""
        ridge = ridge if isinstance(ridge, str) else number("ridge", ridges(ridge))
        error = number("error", nonnegative("error", error))
        return self.forecaster.samples_for_error(error, number("k", features(k)), ridge)

    def plot(self, path: str | os.PathLike[str] | None = None) -> "Figure":
        """A Matplotlib figure of the forecasts, the measured points and the fits. A path saves it."""
        from ..report.figures import draw
        from .plotting import all_plots

        figure = draw(all_plots(self, ()))
        if path is not None:
            figure.savefig(path)
        return figure

    def compare_sweep(
        self, test: ArrayLike, train: ArrayLike, added_noise: ArrayLike = 0.0
    ) -> list[SweepFit]:
        """Lemma 10 against errors measured at several ridges, for each level of added noise."""
        if self.alpha_fit is None or self.error_fit is None:
            raise InputError("Lemma 10 needs both exponents, and the curve follows no power law")
        verdict = judge_interpolation(self.alpha_fit, self.error_fit)
        return compare_sweep(self.alpha, self.beta, verdict.relative_noise, test, train, added_noise)
