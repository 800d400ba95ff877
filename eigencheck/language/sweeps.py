"""The points at which an experiment runs."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from sympy import Expr, Symbol

from ..errors import InputError
from .evaluation import Unavailable
from .fields import check_fields
from .float_evaluation import evaluate
from .typesetting import plain

#: The values of some symbols, with one entry a point.
Points = Mapping[Symbol, Any]
Axis = tuple[tuple[Symbol, tuple[float, ...]], ...]

# Trials are judged in equal batches. Past 64 an interval hardly narrows, and below 4 it is useless.
FEWEST_BATCHES, MOST_BATCHES = 4, 64
# A count such as 0.3·n is whole only up to this relative error.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Grid:
    """The points of one size: every combination of its axes, each of which maps symbols to their values.

    The symbols of one axis move together. `trials` may be a formula in them. With `explicit`, the matrices
    are drawn whole even where `simulate` could run: a trial then costs more and scatters less.
    """

    size: int
    trials: Expr
    axes: tuple[Any, ...]
    explicit: bool = False

    def __post_init__(self) -> None:
        check_fields(self)
        if not (isinstance(self.size, int) and self.size > 0):
            raise InputError(f"a size must be a positive whole number, and one is {self.size!r:.60}")
        object.__setattr__(self, "axes", tuple(map(_checked_axis, self.axes)))
        symbols = [symbol for axis in self.axes for symbol, _ in axis]
        if twice := [symbol for symbol in symbols if symbols.count(symbol) > 1]:
            raise InputError(f"{twice[0]} is swept twice")
        if self.batches < FEWEST_BATCHES:
            raise InputError(
                f"the trials at size {self.size} must split into {FEWEST_BATCHES} to {MOST_BATCHES} equal "
                f"batches, and {self.trials} do not"
            )

    @property
    def count(self) -> int:
        return math.prod(len(axis[0][1]) for axis in self.axes)

    @cached_property
    def points(self) -> Points:
        """The last axis moves fastest."""
        places = np.indices([len(axis[0][1]) for axis in self.axes]).reshape(len(self.axes), self.count)
        return {
            symbol: np.array(values)[place]
            for axis, place in zip(self.axes, places, strict=True)
            for symbol, values in axis
        }

    @cached_property
    def batches(self) -> int:
        common = np.gcd.reduce(self.whole(self.trials, "the number of trials").astype(int))
        return max(count for count in range(1, MOST_BATCHES + 1) if common % count == 0)

    def value(self, formula: Expr, name: str, more: Points | None = None) -> Any:
        """`formula` at every point. Errors call it `name`."""
        known = {**self.points, **(more or {})}
        if missing := formula.free_symbols - known.keys():
            raise InputError(f"{name} uses {min(missing, key=str)}, to which the sweep gives no value")
        try:
            return evaluate(formula, lambda part: known[part]) + np.zeros(self.count)
        except (Unavailable, KeyError):
            raise InputError(f"{name} must be an explicit formula, and it is {plain(formula)}") from None

    def whole(self, formula: Expr, name: str) -> Any:
        """The same for a count, which may be infinite."""
        values = self.value(formula, name)
        rounded = np.round(values)
        is_whole = (values >= rounded * (1 - _ROUNDING)) & (values <= rounded * (1 + _ROUNDING))
        self.require(is_whole & (rounded > 0), values, name, "a whole number above 0")
        return rounded

    def require(self, holds: Any, values: Any, name: str, rule: str) -> None:
        if not holds.all():
            place = int(np.argmin(holds))
            point = ", ".join(f"{plain(symbol)} = {each[place]:g}" for symbol, each in self.points.items())
            raise InputError(f"{name} must be {rule}, and it is {values[place]:g} at {point}")


def growing(
    size: Symbol, trials: Mapping[int, Any], *axes: Mapping[Symbol, Any], explicit_up_to: float = 0
) -> tuple[Grid, ...]:
    """The same axes at each value of `size`. `trials` maps those values to their numbers of trials."""
    return tuple(
        Grid(value, count, ({size: value}, *axes), value <= explicit_up_to) for value, count in trials.items()
    )


def _checked_axis(axis: Any) -> Axis:
    pairs = axis.items() if isinstance(axis, Mapping) else axis
    try:
        checked = tuple(
            (symbol, tuple(map(float, values if isinstance(values, Iterable) else [values])))
            for symbol, values in pairs
        )
    except (TypeError, ValueError):
        checked = ()
    if not checked or not all(isinstance(symbol, Symbol) and values for symbol, values in checked):
        raise InputError(
            f"an axis maps symbols to numbers, as in {{ridge: (0.1, 1)}}, and one is {axis!r:.60}"
        )
    if len({len(values) for _, values in checked}) > 1:
        names = ", ".join(str(symbol) for symbol, _ in checked)
        raise InputError(f"{names} share an axis, so they need equally many values")
    for symbol, values in checked:
        for value in values:
            if declared := _contradicted(symbol, value):
                raise InputError(f"{symbol} is declared {declared}, and the sweep gives it {value:g}")
    return checked


def _contradicted(symbol: Symbol, value: float) -> str | None:
    """SymPy has already simplified formulas by what was declared."""
    facts = {
        "positive": value > 0,
        "nonnegative": value >= 0,
        "negative": value < 0,
        "nonpositive": value <= 0,
        "integer": value.is_integer(),
        "real": not math.isnan(value),
    }
    return next((name for name, true in facts.items() if not true and getattr(symbol, f"is_{name}")), None)
