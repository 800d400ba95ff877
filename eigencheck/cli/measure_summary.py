"""Printing a measurement, for people and as JSON."""

import json
import textwrap
from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ..measurement.forecast import Forecast, SamplesNeeded
from ..measurement.interpolation import LARGEST_RATIO, SweepFit
from ..measurement.result import Measurement
from ..measurement.summary import findings
from .rows import print_rows

VERSION = 1
WIDTH, INDENT = 100, 13


def print_text(
    source: str,
    result: Measurement,
    forecast: Forecast,
    fits: Sequence[SweepFit],
    needs: Sequence[SamplesNeeded] = (),
) -> None:
    for heading, text in [("Source", source), *findings(result)]:
        _line(heading, text)
    for need in needs:
        _line("Samples", f"for an error of {need.error:g} at the best ridge, {need}")

    print("\nHeld-out error, with 95% intervals")
    rows = _forecast_rows(forecast)
    _table([row for place, row in enumerate(rows) if not place or str(row) != str(rows[place - 1])])
    if fits:
        print(
            f"\nThe sweep against Lemma 10, for train/test up to {LARGEST_RATIO}, scaled to the first ridge"
        )
        _table([_sweep_row(fit) for fit in fits])


def print_json(
    source: str,
    result: Measurement,
    forecast: Forecast,
    fits: Sequence[SweepFit],
    needs: Sequence[SamplesNeeded] = (),
) -> None:
    names = (
        "samples labels features alpha alpha_interval beta beta_interval noise noise_interval "
        "noise_confounded baseline bandwidth scikit_learn notes"
    )
    record = {
        "schema": VERSION,
        "source": source,
        **{name: getattr(result, name) for name in names.split()},
        "backtest": (backtest := result.backtest) and asdict(backtest),
        "samples_for_error": [asdict(need) | {"status": need.status} for need in needs],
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
