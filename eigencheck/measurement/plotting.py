"""A measurement as plots: the rows of the paper's Figure 5, forecasts, and Figure 2's ridge sweep."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..plots import Axis, Curves, Series
from ..theory.arguments import Floats
from .direct import DirectFit
from .exponents import window
from .interpolation import SweepFit
from .result import Forecast, Measurement

SAMPLES, ERROR = Axis("training samples n", "log"), Axis("test error", "log")


def all_plots(result: Measurement, fits: Sequence[SweepFit]) -> list[Curves]:
    plots = exponent_plots(result) + forecast_plots(result)
    if result.direct:
        plots += direct_plots(result, result.direct)
    return [*plots, sweep_plot(fits)] if fits else plots


def exponent_plots(result: Measurement) -> list[Curves]:
    """The learning curves with the fitted laws. A kernel of low rank has no learning curve."""
    curve = result.curve
    if curve.ridge.any():
        return []
    fitted = curve.where(window(curve.n))
    kappa = [_series("1/tr(K⁻¹)", curve.n, curve.kappa, "points")]
    if result.alpha_fit:
        kappa.append(_power_law(f"α = {result.alpha:.3f}", fitted.n, fitted.kappa, result.alpha))
    sem = (curve.test * curve.test_spread).tolist()
    error = [Series("held out", curve.n.tolist(), curve.test.tolist(), "points", sem)]
    if result.error_fit:
        law = result.error_fit.law
        label = f"β = {result.beta:.3f}, σ² = {result.noise:.2g}"
        error.append(_series(label, fitted.n, law.level * np.exp(law.shape(fitted.n / fitted.n[-1]))))
    return [
        Curves("Implicit regularisation", SAMPLES, Axis("κ", "log"), kappa),
        Curves("Ridgeless error", SAMPLES, ERROR, error),
    ]


def direct_plots(result: Measurement, direct: DirectFit) -> list[Curves]:
    """The kernel matrix's own spectrum, against the slopes that the proxy method found."""
    modes = np.unique(np.geomspace(1, len(direct.eigenvalues), 60).round())
    middle = (modes >= 10) & (modes <= modes[-1] / 4)
    plots = []
    for title, axis, values, name, exponent, slope in (
        ("Eigenvalues", "λᵢ", direct.eigenvalues, "α", result.alpha, result.alpha),
        ("Target power from mode i on", "Σ v²", direct.tail_power, "β", result.beta, result.beta - 1),
    ):
        values = values[modes.astype(int) - 1]
        series = [
            _series(
                f"{modes[-1]:,.0f} points, diagonalised",
                modes,
                np.where(values > 0, values, np.nan),
                "points",
            )
        ]
        if np.isfinite(exponent) and (values[middle] > 0).all():
            series.append(_power_law(f"{name} = {exponent:.3f}", modes[middle], values[middle], slope))
        plots.append(Curves(title, Axis("mode i", "log"), Axis(axis, "log"), series))
    return plots


def forecast_plots(result: Measurement) -> list[Curves]:
    """What another ridge, more samples or fewer features would give."""
    samples = result.samples
    scale = float(np.sum(result.task.eigenvalues * result.task.multiplicities))
    best = float(result.optimal_ridge().ridge)
    centre = best if 0 < best < np.inf else min(samples * result.curve.kappa[-1], scale)
    ridges = np.geomspace(centre / 100, centre * 100, 41)
    sizes = np.geomspace(samples / 16, samples * 16, 33)
    by_ridge = _with_interval("forecast", ridges, result.predict(samples, ridge=ridges))
    by_samples = [
        *_with_interval("ridgeless", sizes, result.predict(sizes)),
        *_with_interval("best ridge", sizes, result.optimal_ridge(sizes)),
    ]
    by_features = _with_interval("best ridge", sizes, result.optimal_ridge(samples, sizes))
    return [
        Curves(f"Choosing the ridge, n = {samples:,}", Axis("ridge δ", "log"), ERROR, by_ridge),
        Curves("More samples", SAMPLES, ERROR, by_samples),
        Curves(f"More features, n = {samples:,}", Axis("random features k", "log"), ERROR, by_features),
    ]


def sweep_plot(fits: Sequence[SweepFit]) -> Curves:
    series = []
    for fit in fits:
        label = f"added σ²_rel = {fit.added_noise:g}"
        series += [
            _series(label, fit.fitting_ratio, fit.test, "points"),
            _series(label, fit.fitting_ratio, fit.lemma),
        ]
    return Curves(
        "Ridge sweep (points) and Lemma 10 (lines)", Axis("train error / test error"), ERROR, series
    )


def _series(label: str, x: Floats, y: Floats, style: Literal["line", "dashed", "points"] = "line") -> Series:
    return Series(label, x.tolist(), y.tolist(), style)


def _power_law(label: str, x: Floats, y: Floats, slope: float) -> Series:
    return _series(label, x, np.exp(np.mean(np.log(y) + slope * np.log(x)) - slope * np.log(x)))


def _with_interval(label: str, x: Floats, forecast: Forecast) -> list[Series]:
    """The interval is lopsided, so its ends are dashed lines and not a band."""
    ends = [_series(label, x, end, "dashed") for end in (forecast.test_low, forecast.test_high)]
    return [_series(label, x, forecast.test), *ends]
