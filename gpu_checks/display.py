"""Gaps as sentences, tables and plots."""

from collections.abc import Iterable, Sequence

import numpy as np
from sympy import Expr

from eigencheck.plots import Axis, Curves, Series
from eigencheck.theory.arguments import Floats
from eigencheck.verification.evidence import Counterexample, Table

from .rule import CONFIDENCE, Interval, Point, Stage
from .study import Sample, Study

Row = tuple[float, ...]

_INTERVAL = f"{CONFIDENCE:.0%} interval"
LEGEND = f"In the plots, a line is the formula and a point is the simulation, with its {_INTERVAL}."


def percent(fraction: float) -> str:
    return f"{float(f'{100 * fraction:.2g}'):g}%".replace("-", "−")


def rounded(values: Iterable[float]) -> list[float]:
    """Six digits are enough to draw with, and keep the report small."""
    return [float(f"{value:.6g}") for value in values]


def points(label: str, x: Iterable[float], values: Interval, joined: bool = False) -> Series:
    style = "joined" if joined else "points"
    return Series(label, rounded(x), rounded(values.centre), style, rounded(values.radius))  # type: ignore[arg-type]


def _number(value: float) -> str:
    return "∞" if value == np.inf else f"{value:,.0f}" if value >= 1e3 else f"{value:.4g}"


def _where(point: Point) -> dict[str, str]:
    """A group of cells has a range for each coordinate that varies."""
    where = {"task": point.sides.sample.task}
    for name in point.cells[0].where:
        values = [cell.where[name] for cell in point.cells]
        where[name] = " to ".join(dict.fromkeys(map(_number, (min(values), max(values)))))
    return where


def _in_words(point: Point) -> str:
    (_, task), *coordinates = _where(point).items()
    return "; ".join([task, *(f"{name} = {value}" for name, value in coordinates)])


def _sides(point: Point) -> tuple[str, str]:
    """The measured side and the other one, each with its interval if it has one."""
    intervals = (Interval.of(side[:, point.members].mean(axis=1)) for side in point.sides[1:])
    left, right = (
        f"{centre:.5g}" + (f" ± {radius:.2g}" if radius > 1e-9 * abs(centre) else "")
        for centre, radius in intervals
    )
    return left, right


def counterexample(summary: str, point: Point, sequence: Table | None = None) -> Counterexample:
    return Counterexample(summary, _where(point), sequence=sequence)


def _worst(stage: Stage) -> int:
    return int(np.argmax(np.abs(stage.gaps.centre)))


def worst_gap(stage: Stage) -> str:
    centre, radius = (values[_worst(stage)] for values in stage.gaps)
    return f"{percent(centre)} ± {percent(radius)}"


def gap_table(stages: Sequence[Stage]) -> Table:
    return Table(
        ["size", "points", f"largest gap, with its {_INTERVAL}", "where"],
        [
            [
                f"{stage.size:,}",
                str(len(stage.points)),
                worst_gap(stage),
                _in_words(stage.points[_worst(stage)]),
            ]
            for stage in stages
        ],
    )


def gap_counterexample(stages: Sequence[Stage]) -> Counterexample:
    point = stages[-1].points[int(np.argmax(stages[-1].gaps.least))]
    measured, formula = _sides(point)
    summary = f"The simulation gives {measured} ({_INTERVAL}), and the formula {formula}."
    return counterexample(summary, point, gap_table(stages))


def closest_call(stage: Stage) -> Counterexample:
    point = stage.points[int(np.argmin(stage.gaps.centre + stage.gaps.radius))]
    left, right = _sides(point)
    where = "Where the margin is least, the" if len(stage.points) > 1 else "The"
    return counterexample(f"{where} left side is {left} and the right side {right}.", point)


def sides_table(stage: Stage) -> Table:
    return Table(
        ["where", "left side", "right side"], [[_in_words(each), *_sides(each)] for each in stage.points]
    )


def gap_plot(stages: Sequence[Stage], tolerance: float) -> Curves:
    sizes = [float(stage.size) for stage in stages]
    centre, radius = np.array([[values[_worst(stage)] for values in stage.gaps] for stage in stages]).T
    series = [
        points("largest gap", sizes, Interval(np.abs(centre), radius), joined=True),
        Series("tolerance", sizes, [tolerance] * len(sizes), "dashed"),
    ]
    return Curves(
        "The gap as the problem grows", Axis("size", "log"), Axis("|formula / simulation − 1|", "log"), series
    )


def side_by_side(study: Study, stage: Stage, formula: Expr) -> list[Curves]:
    """The formula as lines and the simulation as points, in one plot for each panel."""
    if study.x is None or study.y is None:
        return []
    # For each panel and curve, the rows of its line and of its points.
    panels: dict[str, dict[str, tuple[list[Row], list[Row]]]] = {}
    for sample, lhs, rhs in stage.sides:
        title = sample.panel or f"{sample.task.capitalize()}, n = {stage.size:,}"
        line = _rows(sample, rhs[0])
        if sample.finer and not formula.has(*sample.scope.given):
            values = sample.finer.scope.value(formula).ravel()
            line = _rows(sample.finer, np.broadcast_to(values, len(sample.finer.cells)))
        for layer, rows in enumerate([line, _rows(sample, *Interval.of(lhs))]):
            for curve, row in rows:
                panels.setdefault(title, {}).setdefault(curve, ([], []))[layer].append(row)
    return [
        Curves(title, study.x, study.y, [each for label in curves for each in _series(label, *curves[label])])
        for title, curves in panels.items()
    ]


def _rows(sample: Sample, *columns: Floats) -> list[tuple[str, Row]]:
    rows = zip(sample.cells, *columns, strict=True)
    return [(cell.curve, (cell.x, *values)) for cell, *values in rows if cell.curve]


def _series(label: str, line: list[Row], measured: list[Row]) -> list[Series]:
    x, centre, radius = np.array(sorted(measured)).T
    line_x, line_y = map(rounded, np.array(sorted(line)).T)
    return [Series(label, line_x, line_y), points(label, x, Interval(centre, radius))]
