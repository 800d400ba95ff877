"""What an experiment draws. No chart bears on a verdict.

A title or a label is a template: `{design}` is the design's name, and `{n}` or `{r:.2f}` the value of the
symbol with that name. Points that fill it in differently go to different plots or curves.
"""

from dataclasses import dataclass
from string import Formatter
from typing import Any, Literal

from sympy import Expr
from sympy.logic.boolalg import Boolean

from ..plots import Axis
from .designs import require_instance, several
from .fields import check_fields, exact
from .sweeps import Grid

_UNNAMED = Axis("")


@dataclass(frozen=True)
class Curve:
    """`y` is a formula or a side of the statement. Points, `joined` or not, show confidence intervals."""

    label: str
    y: Literal["left", "right"] | Expr
    style: Literal["line", "dashed", "points", "joined"] = "points"

    def __post_init__(self) -> None:
        check_fields(self)


@dataclass(frozen=True)
class Chart:
    """Curves against `x`. In place of `curves`, a label draws the formula as a line over the simulation.

    It shows the points that meet `where`, by default the judged ones, at the largest size or at `every_size`.
    A line that needs no measurement is drawn through the points of `finer`. With `rows` in place of
    `curves`, it is a heat map of the left side. A `y_axis` with no label is named after the left side.
    """

    title: str
    x: Expr
    x_axis: Axis
    y_axis: Axis
    curves: Any = "simulation"
    where: Any = None
    every_size: bool = False
    finer: Grid | None = None
    rows: Expr | None = None
    colour_axis: Axis = _UNNAMED

    def __post_init__(self) -> None:
        check_fields(self)
        for axis in self.x_axis, self.y_axis, self.colour_axis:
            require_instance(axis, Axis, "a chart's axis")
        curves = self.curves
        if isinstance(curves, str):
            curves = Curve(curves, "right", "line"), Curve(curves, "left")
        object.__setattr__(self, "curves", several(curves, Curve, "a chart's curves"))
        if self.where is not None:
            object.__setattr__(self, "where", exact(self.where, "a chart's `where`", Boolean))

    @property
    def fields(self) -> set[str]:
        return set().union(*map(fields_of, (self.title, *(curve.label for curve in self.curves))))


def fields_of(template: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(template) if name is not None}
