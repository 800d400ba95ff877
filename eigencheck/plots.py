"""Plots as plain data. Checks and commands describe them, `report.json` stores them, `report` draws them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

#: `report.json` holds null in place of a number that is not finite.
Numbers = Sequence[float | None]


@dataclass(frozen=True)
class Axis:
    """`label` is plain Unicode text. On a `log10` axis the values are already decimal logarithms."""

    label: str
    scale: Literal["linear", "log", "log10"] = "linear"


@dataclass(frozen=True)
class Series:
    """One curve. Series with the same label share a colour, a marker and a legend entry.

    `error` is the half-width of an error bar on points, or of a band round a line.
    A value that is not finite is left out of the drawing.
    """

    label: str
    x: Numbers
    y: Numbers
    style: Literal["line", "dashed", "points", "joined"] = "line"
    error: Numbers | None = None


@dataclass(frozen=True)
class Curves:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    type: Literal["curves"] = field(default="curves", kw_only=True)


@dataclass(frozen=True)
class HeatMap:
    """`values[row][column]` lies at `(columns[column], rows[row])`."""

    title: str
    x: Axis
    y: Axis
    colour: Axis
    columns: Numbers
    rows: Numbers
    values: Sequence[Numbers]
    type: Literal["heatmap"] = field(default="heatmap", kw_only=True)


Plot = Curves | HeatMap


def rounded(values: Iterable[float]) -> list[float]:
    """Six digits are enough to draw with, and keep the report small."""
    return [float(f"{value:.6g}") for value in values]


def percent(fraction: float) -> str:
    return f"{float(f'{100 * fraction:.2g}'):g}%".replace("-", "−")
