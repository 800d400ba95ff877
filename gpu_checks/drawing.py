"""A `Chart`, filled in with an experiment's numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from sympy import Expr

from eigencheck.language.charts import Chart, Curve, fields_of
from eigencheck.language.evaluation import Unavailable
from eigencheck.plots import Curves, HeatMap, Plot, Series, rounded

from .cells import Cells
from .display import number
from .rule import Interval
from .scope import Scope

#: A title, a label, x, y and the half-width of its interval.
_Mark = tuple[str, str, float, float, float]


class _Number(float):
    def __format__(self, specification: str) -> str:
        return super().__format__(specification) if specification else number(self)


def drawn(chart: Chart, scopes: Sequence[Scope], lhs: Expr, rhs: Expr) -> list[Plot]:
    where = scopes[0].experiment.judged if chart.where is None else chart.where
    stages = [Cells.of(scope, lhs, where) for scope in (scopes if chart.every_size else scopes[-1:])]
    if chart.rows is not None:
        return list(_heat_maps(chart, stages[-1], lhs))
    plots: dict[str, dict[tuple[str, Curve], dict[float, tuple[float, float]]]] = defaultdict(dict)
    for curve in chart.curves:
        formula = {"left": lhs, "right": rhs}.get(curve.y, curve.y)
        for cells in stages:
            for title, label, x, y, radius in _marks(chart, curve, formula, cells, where):
                plots[title].setdefault((label, curve), {})[x] = y, radius
    return [
        Curves(title, chart.x_axis, chart.y_axis, [_series(*key, marks) for key, marks in series.items()])
        for title, series in plots.items()
    ]


def _marks(chart: Chart, curve: Curve, formula: Expr, cells: Cells, where: Expr) -> list[_Mark]:
    def at(cells: Cells) -> list[_Mark]:
        texts = _filled(chart.title, cells), _filled(curve.label, cells)
        return list(zip(*texts, cells.value(chart.x)[0], *Interval.of(cells.value(formula)), strict=True))

    if chart.finer and curve.style in ("line", "dashed"):
        with suppress(Unavailable):
            return at(Cells.of(replace(cells.scope, grid=chart.finer, may_measure=False), formula, where))
    return at(cells)


def _filled(template: str, cells: Cells) -> list[str]:
    symbols = {symbol.name: symbol for symbol in reversed(cells.scope.experiment.variables)}
    columns = {name: cells.value(symbols[name])[0] for name in fields_of(template) - {"design"}}
    texts = (
        template.format(
            design=cells.design(cell), **{name: _Number(each[cell]) for name, each in columns.items()}
        )
        for cell in range(len(cells))
    )
    return list(texts)


def _series(label: str, curve: Curve, marks: dict[float, tuple[float, float]]) -> Series:
    x = sorted(marks)
    centre, radius = map(rounded, zip(*map(marks.__getitem__, x), strict=True))
    return Series(
        label, rounded(x), centre, curve.style, radius if curve.style in ("points", "joined") else None
    )


def _heat_maps(chart: Chart, cells: Cells, lhs: Expr) -> Iterator[HeatMap]:
    titles = np.array(_filled(chart.title, cells))
    for title in dict.fromkeys(titles.tolist()):
        x, y, values = (cells.value(each)[0, titles == title] for each in (chart.x, chart.rows, lhs))
        (columns, across), (rows, down) = (np.unique(each, return_inverse=True) for each in (x, y))
        table = np.full((rows.size, columns.size), np.nan)
        table[down, across] = values
        axes = chart.x_axis, chart.y_axis, chart.colour_axis
        yield HeatMap(title, *axes, rounded(columns), rounded(rows), [rounded(row) for row in table])
