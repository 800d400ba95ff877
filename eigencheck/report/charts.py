"""Plots as small SVG drawings, for the pages.

Matplotlib takes over 0.1 s and 20 kB a plot, which a report of hundreds cannot afford. Both follow `style`.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from ..plots import Axis, Curves, HeatMap, Plot, Series
from .style import Look, cell_edges, looks, marker_stride, power_of_ten

WIDTH, HEIGHT = 440, 290
LEFT, RIGHT, TOP, BOTTOM = 62, 424, 10, 244
LEGEND_ROW, LETTER_WIDTH = 18, 6.6
SHAPES = {
    "o": "M3 0A3 3 0 1 0-3 0 3 3 0 1 0 3 0",
    "s": "M-2.7-2.7h5.4v5.4h-5.4z",
    "^": "M0-3.8L3.6 2.6h-7.2z",
    "D": "M0-3.7L3.7 0 0 3.7-3.7 0z",
    "v": "M0 3.8L3.6-2.6h-7.2z",
    "P": "M-1.1-3.6h2.2v2.5h2.5v2.2h-2.5v2.5h-2.2v-2.5h-2.5v-2.2h2.5z",
    "X": "M0-1.6l1.9-1.9 1.6 1.6L1.6 0l1.9 1.9-1.6 1.6L0 1.6l-1.9 1.9-1.6-1.6L-1.6 0l-1.9-1.9 1.6-1.6z",
}


@dataclass(frozen=True)
class Scale:
    """Maps the range `low` to `high`, in decades on a logarithmic axis, to the pixels `start` to `end`."""

    axis: Axis
    low: float
    high: float
    start: float
    end: float

    def pixels(self, positions: Any) -> Any:
        share = (np.clip(positions, self.low, self.high) - self.low) / (self.high - self.low)
        return (self.start + share * (self.end - self.start)).round(1)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self.pixels(at), label) for at, label in self._marks() if self.low <= at <= self.high]

    def _marks(self) -> list[tuple[float, str]]:
        if self.axis.scale == "linear":
            return [(at, _number(at)) for at in _round_values(self.low, self.high)]
        if self.high - self.low >= 2 or max(-self.low, self.high) > 300:
            return [(at, power_of_ten(at)) for at in _round_values(self.low, self.high, integer=True)]
        if self.high - self.low >= 0.9:
            values = np.outer(10.0 ** np.arange(math.floor(self.low), self.high), [1, 2, 5]).ravel()
        else:
            values = _round_values(10**self.low, 10**self.high)
        return [(math.log10(value), _number(value)) for value in values if value > 0]


def _round_values(low: float, high: float, integer: bool = False) -> Any:
    return MaxNLocator(6, steps=[1, 2, 5, 10], integer=integer).tick_values(low, high)


def _number(value: float) -> str:
    mantissa, _, exponent = f"{abs(value):.6g}".partition("e")
    size = f"{mantissa}·{power_of_ten(int(exponent))}".removeprefix("1·") if exponent else mantissa
    return f"−{size}" if value < 0 else size


def _positions(values: Any, axis: Axis) -> Any:
    """Values along an axis. Those that it cannot show are NaN."""
    array = np.array(values, float)
    with np.errstate(all="ignore"):
        positions = np.log10(array) if axis.scale == "log" else array
    return np.where(np.abs(positions) < 1e300, positions, np.nan)


def _fit(axis: Axis, positions: Sequence[Any], start: float, end: float, margin: float = 0.04) -> Scale:
    shown = [value for array in positions for value in array[~np.isnan(array)].tolist()] or [0.0]
    low, high = min(shown), max(shown)
    flat = high - low <= max(1e-5 * abs(high), 1e-280 if axis.scale == "linear" else 1e-5)
    room = (0.1 * abs(high) if abs(high) > 1e-5 else 1.0) if flat else margin * (high - low)
    return Scale(axis, low - room, high + room, start, end)


def path(*coordinates: Any) -> str:
    """A polyline in pixels, broken wherever a point is missing."""
    points = zip(*(array.tolist() for array in coordinates), strict=True)
    runs = groupby(points, lambda point: math.isnan(point[0] + point[1]))
    return "".join("M" + " ".join(f"{x:g} {y:g}" for x, y in run) for missing, run in runs if not missing)


def chart(plot: Plot) -> dict[str, Any]:
    """What the template needs to draw a plot."""
    return _heat_map(plot) if isinstance(plot, HeatMap) else _curves(plot)


def _curves(plot: Curves) -> dict[str, Any]:
    series = plot.series
    xs = [_positions(one.x, plot.x) for one in series]
    ys = [_levels(one, plot.y) for one in series]
    x, y = _fit(plot.x, xs, LEFT, RIGHT), _fit(plot.y, ys, BOTTOM, TOP)
    look_of = looks(series)
    traces = [
        _trace(one, look_of[one.label], marker_stride(one, series), x.pixels(across), y.pixels(levels))
        for one, across, levels in zip(series, xs, ys, strict=True)
    ]
    legend = list(_legend(traces))
    height = legend[-1]["y"] + LEGEND_ROW / 2 if legend else HEIGHT
    markers = {look: SHAPES[look.marker] for look in look_of.values()}
    return {"x": x, "y": y, "height": height, "traces": traces, "legend": legend, "markers": markers}


def _levels(series: Series, axis: Axis) -> Any:
    """Rows: the values, then the lower and upper ends of their error bars."""
    values = np.array(series.y, float)
    error = np.nan if series.error is None else np.array(series.error, float)
    with np.errstate(all="ignore"):
        return _positions([values, values - error, values + error], axis)


def _trace(series: Series, look: Look, stride: int | None, x: Any, levels: Any) -> dict[str, Any]:
    y, lower, upper = levels
    shown = ~np.isnan(x + y)
    ranged = shown & ~np.isnan(upper)
    # A bar that reaches zero runs off the foot of a logarithmic axis.
    at, lower, upper = x[ranged], np.nan_to_num(lower[ranged], nan=BOTTOM), upper[ranged]
    barred = series.style in ("points", "joined")
    return {
        "label": series.label,
        "look": look,
        "dashed": series.style == "dashed",
        "line": "" if series.style == "points" else path(x, y),
        "points": path(x[shown][::stride], y[shown][::stride]) if stride else "",
        "bars": "".join(map("M{:g} {:g}V{:g}".format, at, lower, upper)) if barred else "",
        "band": "" if barred else path(np.r_[at, at[::-1]], np.r_[lower, upper[::-1]]),
    }


def _legend(traces: Sequence[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
    """One entry for each label, in as many columns as fit under the plot."""
    labels = list(dict.fromkeys(trace["label"] for trace in traces if trace["label"]))
    width = 40 + LETTER_WIDTH * max(map(len, labels), default=0)
    for place, label in enumerate(labels):
        row, column = divmod(place, max(1, int(WIDTH // width)))
        yield {
            "x": round(12 + column * width),
            "y": HEIGHT + (row + 0.5) * LEGEND_ROW,
            "label": label,
            "traces": [trace for trace in traces if trace["label"] == label],
            "squeezed": WIDTH - 46 if LETTER_WIDTH * len(label) > WIDTH - 20 else None,
        }


def _heat_map(plot: HeatMap) -> dict[str, Any]:
    columns, rows = cell_edges(_positions(plot.columns, plot.x)), cell_edges(_positions(plot.rows, plot.y))
    x, y = _fit(plot.x, [columns], LEFT, RIGHT, 0), _fit(plot.y, [rows], BOTTOM, TOP, 0)
    values = _positions(plot.values, plot.colour)
    colour = _fit(plot.colour, [values], LEFT, RIGHT, 0)
    palette = [to_hex(rgb) for rgb in colormaps["viridis"](np.linspace(0, 1, 64))]
    shades = (values - colour.low) / (colour.high - colour.low) * (len(palette) - 1)
    across, up = x.pixels(columns), y.pixels(rows)
    cells = dict.fromkeys(palette, "")
    for (row, column), shade in np.ndenumerate(shades):
        corners = across[column], up[row], across[column + 1], up[row + 1]
        if not np.isnan(shade + sum(corners)):
            cells[palette[round(shade)]] += "M{0:g} {1:g}H{2:g}V{3:g}H{0:g}z".format(*corners)
    return {"x": x, "y": y, "height": HEIGHT + 52, "cells": cells, "colour": colour}
