"""A measurement as plots: the rows of the paper's Figure 5, forecasts, and Figure 2's ridge sweep."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ..plots import Axis, Curves, Series
from ..theory.arguments import Floats
from .direct import DirectFit
from .exponents import window
from .forecast import Forecast
from .interpolation import SweepFit
from .result import Measurement

Style = Literal["line", "dashed", "points", "joined"]

SAMPLES, ERROR = Axis("training samples n", "log"), Axis("test error", "log")
# Ridgeless errors this many times the best would flatten the rest of a plot.
SHOWN_EXCESS = 10
POINTS = 20


def all_plots(result: Measurement, fits: Sequence[SweepFit]) -> list[Curves]:
    plots = forecast_plots(result) + exponent_plots(result)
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
    """What another ridge, more samples or fewer features would give, beside what was measured."""
    samples, curve, surface = result.samples, result.curve, result.forecaster.surface
    surface = surface and surface.whole()
    best = result.optimal_ridge()
    ridges, sizes = _ridges(result, float(best.ridge)), np.geomspace(samples / 16, samples * 16, 33)
    by_ridge = _with_interval("kernel regression", ridges, result.predict(samples, ridge=ridges))
    by_samples = _with_interval("best ridge", sizes, result.optimal_ridge(sizes))
    by_features = _with_interval("best ridge", sizes, result.optimal_ridge(samples, sizes))
    ridgeless = result.predict(sizes)
    if np.median(ridgeless.test) < SHOWN_EXCESS * best.test:
        by_samples += _with_interval("ridgeless", sizes, ridgeless)
        n, test = (surface.n, surface.test[:, 0]) if surface else (curve.n, curve.test)
        by_samples.append(_measured("ridgeless", n, test, sizes))
    if surface:
        stride = max(np.count_nonzero(surface.ridges.clip(*ridges[[0, -1]]) == surface.ridges) // POINTS, 1)
        by_ridge.append(
            _measured("kernel regression", surface.ridges[::stride], surface.test[-1, ::stride], ridges)
        )
        by_ridge.append(_level("predicting the mean", ridges, result.baseline))
        by_samples.append(_measured("best ridge", surface.n, surface.test.min(axis=1), sizes))
        by_features.append(_level("the kernel, measured", sizes, surface.test[-1].min()))
    return [
        Curves(
            f"Choosing the ridge, n = {samples:,} (points are measured)",
            Axis("ridge δ", "log"),
            ERROR,
            by_ridge,
        ),
        Curves("More samples (points are measured)", SAMPLES, ERROR, by_samples),
        Curves(f"More features, n = {samples:,}", Axis("random features k", "log"), ERROR, by_features),
    ]


def _ridges(result: Measurement, best: float) -> Floats:
    """From well below the best ridge, or the one that starts to matter, to where little is learnt."""
    trace = float(np.sum(result.task.eigenvalues * result.task.multiplicities))
    centre = best if 0 < best < np.inf else min(result.samples * result.curve.kappa[-1], trace)
    return np.geomspace(centre / 100, max(result.samples * trace, centre * 100), 81)


def _measured(label: str, x: Floats, y: Floats, shown: Floats) -> Series:
    inside = (x >= 0.9 * shown[0]) & (x <= shown[-1])
    return _series(label, x[inside], y[inside], "points")


def _level(label: str, x: Floats, y: float) -> Series:
    return _series(label, x[[0, -1]], np.full(2, y), "joined")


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


def _series(label: str, x: Floats, y: Floats, style: Style = "line") -> Series:
    return Series(label, x.tolist(), y.tolist(), style)


def _power_law(label: str, x: Floats, y: Floats, slope: float) -> Series:
    return _series(label, x, np.exp(np.mean(np.log(y) + slope * np.log(x)) - slope * np.log(x)))


def _with_interval(label: str, x: Floats, forecast: Forecast) -> list[Series]:
    """The interval is lopsided, so its ends are dashed lines and not a band."""
    ends = [_series(label, x, end, "dashed") for end in (forecast.test_low, forecast.test_high)]
    return [_series(label, x, forecast.test), *ends]
