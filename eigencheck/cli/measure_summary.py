"""Printing a measurement, for people and as JSON."""

import json
import math
import textwrap
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ..measurement.exponents import Exponent, Interval, window
from ..measurement.interpolation import LARGEST_RATIO, Interpolation, SweepFit
from ..measurement.result import Forecast, Measurement
from .rows import print_rows

VERSION = 1
WIDTH, INDENT = 100, 13


def print_text(source: str, result: Measurement, forecast: Forecast, fits: Sequence[SweepFit]) -> None:
    _line("Source", source)
    if result.labels:
        _line("Labels", result.labels)
    if result.features:
        _line("Columns", result.features)
    _line("α", _exponent(result.alpha_fit, result.alpha_interval))
    _line("β", _exponent(result.error_fit.beta if result.error_fit else None, result.beta_interval))
    _line("Noise σ²", _noise(result))
    if result.alpha_fit:
        sizes = result.curve.n[window(result.curve.n)]
        _line(
            "Fit", f"Appendix B's proxy method on n from {sizes[0]:,.0f} to {sizes[-1]:,.0f}, 95% intervals"
        )
    if result.alpha_fit and (direct := result.direct):
        points = len(direct.eigenvalues)
        _line(
            "Direct fit",
            f"α {direct.alpha:.2f}, β {direct.beta:.2f} from {points:,} points (biased; for comparison)",
        )
    if verdict := result.interpolation:
        _line("Corollary 1", _condition(verdict))
    _line("Ridge", _advice(result))
    _line("Features", _features(result))
    for note in result.notes:
        _line("Note", note)

    print("\nHeld-out error, with 95% intervals")
    rows = _forecast_rows(forecast)
    _table([row for place, row in enumerate(rows) if not place or str(row) != str(rows[place - 1])])
    if fits:
        print(
            f"\nThe sweep against Lemma 10, for train/test up to {LARGEST_RATIO}, scaled to the first ridge"
        )
        _table([_sweep_row(fit) for fit in fits])


def print_json(source: str, result: Measurement, forecast: Forecast, fits: Sequence[SweepFit]) -> None:
    names = (
        "samples labels alpha alpha_interval beta beta_interval noise noise_interval noise_confounded notes"
    )
    record = {
        "schema": VERSION,
        "source": source,
        **{name: getattr(result, name) for name in names.split()},
        "direct": (direct := result.direct) and {"alpha": direct.alpha, "beta": direct.beta},
        "interpolation": (verdict := result.interpolation) and asdict(verdict),
        "optimal_ridge": float(result.optimal_ridge().ridge),
        "forecast": _forecast_rows(forecast),
        "sweep": [_sweep_row(fit) for fit in fits],
    }
    # JSON has no NaN or infinity. They become null and "Infinity", as in the other commands.
    strict = json.loads(json.dumps(record), parse_constant=lambda word: None if word == "NaN" else word)
    print(json.dumps(strict, indent=2))


def _line(heading: str, text: str) -> None:
    print(textwrap.fill(text, WIDTH, initial_indent=heading.ljust(INDENT), subsequent_indent=" " * INDENT))


def _table(rows: Sequence[dict[str, float]]) -> None:
    """Measured values get three digits."""
    digits = {name: 15 if name in ("n", "k") else 3 for name in rows[0]}
    print_rows({name: [float(f"{row[name]:.{digits[name]}g}") for row in rows] for name in digits}, "table")


def _forecast_rows(forecast: Forecast) -> list[dict[str, float]]:
    columns = {name: np.ravel(values) for name, values in vars(forecast).items()}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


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
        return "unknown: a floor can be found only under a power law"
    if low == high:
        return f"{result.noise:.3g}"
    return f"{result.noise:.3g} ({low:.3g} to {high:.3g})" + "; the curve needs no floor" * (
        result.noise == 0
    )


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
    return text + " The inequality could go either way within the intervals." * (not verdict.certain)


def _advice(result: Measurement) -> str:
    best, ridgeless = result.optimal_ridge(), result.predict(result.samples)
    where = f"at n = {result.samples:,}"
    if best.ridge == 0:
        return f"use 0 {where}: the error is {best.test:.3g}"
    if best.ridge == math.inf:
        return f"no ridge {where} does better than predicting 0, whose error is {best.test:.3g}"
    advice = f"use {best.ridge:.2g} in K + δI {where}: the error is {best.test:.3g}"
    return advice + f", against {ridgeless.test:.3g} with none" * math.isfinite(ridgeless.test_high)


def _features(result: Measurement) -> str:
    counts = [result.samples // 4, result.samples, 4 * result.samples]
    errors = result.optimal_ridge(k=counts).test
    pairs = ", ".join(f"{error:.3g} with {count:,}" for error, count in zip(errors, counts, strict=True))
    return f"with random features in place of the kernel, the best error is {pairs}"


def _sweep_row(fit: SweepFit) -> dict[str, float]:
    return {
        "relative_noise": fit.added_noise,
        "ridges": len(fit.test),
        "left_out": fit.left_out,
        "median_gap": float(np.median(fit.gaps)),
        "worst_gap": float(fit.gaps.max()),
        "best_ratio": fit.best_ratio,
        "predicted_best_ratio": fit.predicted_best_ratio,
    }
