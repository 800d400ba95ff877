"""Gaps as sentences, tables and plots."""

from collections.abc import Iterable, Sequence

import numpy as np

from eigencheck.plots import Axis, Curves, Series
from eigencheck.verification.evidence import Counterexample, Table

from .rule import CONFIDENCE, Interval, Point, Stage
from .study import Study

_INTERVAL = f"{CONFIDENCE:.0%} interval"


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
    return int(np.argmax(np.abs(stage.gaps.centre) - np.nan_to_num(stage.gaps.radius, posinf=0)))


def worst_gap(stage: Stage) -> str:
    centre, radius = (values[_worst(stage)] for values in stage.gaps)
    return f"{percent(centre)} ± {percent(radius)}"


def gap_table(stages: Sequence[Stage]) -> Table:
    return Table(
        ["size", "points", f"clearest gap, with its {_INTERVAL}", "where"],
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
    point = stages[-1].points[_worst(stages[-1])]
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
        points("clearest gap", sizes, Interval(np.abs(centre), radius), joined=True),
        Series("tolerance", sizes, [tolerance] * len(sizes), "dashed"),
    ]
    return Curves(
        "The gap as the problem grows", Axis("size", "log"), Axis("|formula / simulation − 1|", "log"), series
    )


def side_by_side(study: Study, stage: Stage) -> list[Curves]:
    """The formula as lines and the simulation as points, in one plot for each panel."""
    if study.x is None or study.y is None:
        return []
    panels: dict[str, dict[str, list[tuple[float, ...]]]] = {}
    for sample, lhs, rhs in stage.sides:
        for cell, *values in zip(sample.cells, *Interval.of(lhs), rhs[0], strict=True):
            if cell.curve:
                curves = panels.setdefault(
                    sample.panel or f"{sample.task.capitalize()}, n = {stage.size:,}", {}
                )
                curves.setdefault(cell.curve, []).append((cell.x, *values))
    return [
        Curves(
            title, study.x, study.y, [each for curve in curves.items() for each in _line_and_points(*curve)]
        )
        for title, curves in panels.items()
    ]


def _line_and_points(label: str, rows: Sequence[tuple[float, ...]]) -> list[Series]:
    x, centre, radius, formula = np.array(sorted(rows)).T
    return [Series(label, rounded(x), rounded(formula)), points(label, x, Interval(centre, radius))]
