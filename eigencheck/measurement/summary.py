"""A measurement in words, for the command and for notebooks."""

import html
import math

from .exponents import Exponent, Interval, window
from .interpolation import Interpolation
from .result import Measurement


def findings(result: Measurement) -> list[tuple[str, str]]:
    """Headings, each with a sentence or two."""
    lines = [
        ("Labels", result.labels),
        ("Columns", result.features),
        ("α", _exponent(result.alpha_fit, result.alpha_interval)),
        ("β", _exponent(result.error_fit.beta if result.error_fit else None, result.beta_interval)),
        ("Noise σ²", _noise(result)),
        ("Fit", _window(result)),
        ("Direct fit", _direct(result)),
        ("Corollary 1", (verdict := result.interpolation) and _condition(verdict)),
        ("Ridge", _advice(result)),
        ("scikit-learn", result.scikit_learn),
        (
            "Baseline",
            None if math.isnan(result.baseline) else f"predicting the mean gives {result.baseline:.3g}",
        ),
        ("Backtest", _backtest(result)),
        ("Features", _features(result)),
        *(("Note", note) for note in result.notes),
    ]
    return [(heading, text) for heading, text in lines if text]


def as_html(result: Measurement) -> str:
    cell = 'style="text-align: left; vertical-align: top"'
    rows = "".join(
        f"<tr><th {cell}>{heading}</th><td {cell}>{html.escape(text)}</td></tr>"
        for heading, text in findings(result)
    )
    forecast = result.optimal_ridge([result.samples * factor for factor in (1, 2, 4)])._repr_html_()
    return f"<table>{rows}</table><p>Held-out error at the best ridge, with 95% intervals</p>{forecast}"


def _exponent(fit: Exponent | None, interval: Interval) -> str:
    if fit is None:
        return "none: see the notes"
    return (
        f"{fit.value:.3f} ({interval.low:.3f} to {interval.high:.3f}); "
        f"standard error {fit.sampling_error:.4f}, choice of window ±{fit.window_error:.4f}"
    )


def _noise(result: Measurement) -> str:
    low, high = result.noise_interval
    if math.isnan(low):
        return "unknown: the curve does not show where it levels off"
    if low == high:
        return f"{result.noise:.3g}"
    text = f"{result.noise:.3g} ({low:.3g} to {high:.3g})"
    if result.noise == 0:
        return f"{text}; the curve needs no floor"
    return f"{text}, with whatever the kernel cannot learn" if result.forecaster.trend else text


def _window(result: Measurement) -> str | None:
    if result.alpha_fit is None:
        return None
    sizes = result.curve.n[window(result.curve.n)]
    return f"Appendix B's proxy method on n from {sizes[0]:,.0f} to {sizes[-1]:,.0f}, 95% intervals"


def _direct(result: Measurement) -> str | None:
    if result.alpha_fit is None or (direct := result.direct) is None:
        return None
    points = len(direct.eigenvalues)
    return f"α {direct.alpha:.2f}, β {direct.beta:.2f} from {points:,} points (biased; for comparison)"


def _condition(verdict: Interpolation) -> str:
    sign = "≤" if verdict.condition == "strictly met" else ">"
    text = f"{verdict.condition}: σ²_rel = {verdict.relative_noise:.2g} {sign} "
    text += f"(β − α)/(α(α − 1)) = {verdict.threshold:.2g}. "
    if verdict.condition == "strictly met":
        text += "Interpolation is optimal."
    else:
        text += (
            f"By the exponents, the best train/test ratio is {verdict.fitting_ratio:.2g}, "
            f"and interpolation costs {verdict.cost:.1%} more error."
        )
    return text if verdict.certain else f"{text} The inequality could go either way within the intervals."


def _advice(result: Measurement) -> str:
    best, ridgeless = result.optimal_ridge(), result.predict(result.samples)
    where = f"at n = {result.samples:,}"
    if best.ridge == 0:
        return f"use 0 {where}: the error is {best.test:.3g}"
    if best.ridge == math.inf:
        return f"no ridge {where} does better than learning nothing, whose error is {best.test:.3g}"
    advice = f"use {best.ridge:.2g} in K + δI {where}: the error is {best.test:.3g}"
    return (
        f"{advice}, against {ridgeless.test:.3g} with none" if math.isfinite(ridgeless.test_high) else advice
    )


def _backtest(result: Measurement) -> str | None:
    if (test := result.backtest) is None:
        return None
    what = "the trend forecasts a least" if result.forecaster.trend else "the power laws forecast a ridgeless"
    return (
        f"from {test.start:,} samples, {what} error of {test.forecast:.3g} at {test.n:,}, "
        f"where {test.measured:.3g} is measured ({test.miss:+.1%}). The intervals allow for that."
    )


def _features(result: Measurement) -> str:
    counts = [result.samples // 4, result.samples, 4 * result.samples]
    errors = result.optimal_ridge(k=counts).test
    pairs = ", ".join(f"{error:.3g} with {count:,}" for error, count in zip(errors, counts, strict=True))
    return f"with random features in place of the kernel, the best error is {pairs}"
