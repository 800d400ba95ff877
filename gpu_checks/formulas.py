"""The value of a formula at every point of an experiment.

Arrays have three axes: jackknife replicate, point, and mode. Any of them may have length 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import ArrayLike
from scipy import special
from sympy import Expr, Symbol

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.operators import ModeSum, Operator, Slope
from eigencheck.simulation.levels import levels_of
from eigencheck.theory.arguments import Floats
from eigencheck.theory.risk import predict
from eigencheck.theory.task import Task

# The relative step of a central difference. Truncation and rounding errors are then both near 1e-10.
STEP = 1e-5

_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.Pow: np.power,
    sympy.exp: np.exp,
    sympy.log: np.log,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.csc: lambda x: 1 / np.sin(x),
    sympy.sec: lambda x: 1 / np.cos(x),
    sympy.cot: lambda x: 1 / np.tan(x),
    sympy.Abs: np.abs,
    sympy.gamma: special.gamma,
    sympy.zeta: special.zeta,
    sympy.Eq: np.equal,
    sympy.Ne: np.not_equal,
    sympy.StrictLessThan: np.less,
    sympy.LessThan: np.less_equal,
    sympy.StrictGreaterThan: np.greater,
    sympy.GreaterThan: np.greater_equal,
}
_FOLDS: dict[Any, Any] = {
    sympy.Add: np.add,
    sympy.Mul: np.multiply,
    sympy.Min: np.minimum,
    sympy.Max: np.maximum,
    sympy.And: np.logical_and,
    sympy.Or: np.logical_or,
}
_FREE = {s.n: "n", s.k: "k", s.delta: "ridge", s.noise: "noise"}


def evaluate(expr: Expr, resolve: Callable[[Expr], Floats]) -> Any:
    """`expr` in float64, NaN where it is undefined. `resolve` values each symbol and operator."""
    if expr.is_Symbol or isinstance(expr, Operator):
        return resolve(expr)
    if expr in (sympy.true, sympy.false):
        return bool(expr)
    if expr.is_Atom:
        return np.float64(float(expr) if expr.is_real else np.nan)
    if isinstance(expr, sympy.Piecewise):
        branches, conditions = ([evaluate(case[part], resolve) for case in expr.args] for part in (0, 1))
        return np.select(conditions, branches, np.nan)
    args = [evaluate(arg, resolve) for arg in expr.args]
    with np.errstate(all="ignore"):
        if expr.func in _FOLDS:
            return reduce(_FOLDS[expr.func], args)
        if expr.func in _FUNCTIONS:
            return _FUNCTIONS[expr.func](*args)
    raise Unavailable(f"{expr.func.__name__} cannot be evaluated here")


def per_point(values: ArrayLike) -> Floats:
    return np.reshape(values, (1, -1, 1)).astype(float)


def per_mode(values: ArrayLike) -> Floats:
    return np.reshape(values, (1, 1, -1)).astype(float)


@dataclass(frozen=True, eq=False)
class Scope:
    """Regressions on one task. `n`, `k`, `ridge` and `noise` are numbers, or have one entry a point.

    `given` holds what was measured, and any other symbol that equation 2 does not fix.
    """

    task: Task
    n: ArrayLike
    k: ArrayLike = np.inf
    ridge: ArrayLike = 0.0
    noise: ArrayLike | None = None
    given: Mapping[Expr, ArrayLike] = field(default_factory=dict)

    def value(self, expr: Expr) -> Floats:
        return np.array(evaluate(expr, self._resolve), float, ndmin=3)

    @cached_property
    def _resolve(self) -> Callable[[Expr], Floats]:
        # Mutants of a formula share most of its sums.
        return lru_cache(maxsize=32)(self._look_up)

    def _look_up(self, expr: Expr) -> Floats:
        if expr in self.given:
            return np.asarray(self.given[expr], float)
        if isinstance(expr, ModeSum):
            with np.errstate(all="ignore"):
                return np.atleast_3d(self.value(expr.operand) * self._spectrum[0]).sum(2, keepdims=True)
        if isinstance(expr, Slope):
            return self._slope(expr)
        if expr in (s.lam, s.v2):
            return self._spectrum[1 if expr == s.lam else 2]
        if expr in self._state:
            return self._state[expr]
        raise Unavailable(f"this experiment gives no value to {expr}")

    @cached_property
    def _state(self) -> dict[Symbol, Floats]:
        solved = predict(self.task, self.n, self.k, self.ridge, noise=self.noise)
        names = _FREE | {s.kappa: "kappa", s.gamma: "gamma"}
        return {symbol: per_point(getattr(solved, name)) for symbol, name in names.items()}

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats, Floats]:
        """Each level's multiplicity, eigenvalue and target power per mode, from the largest eigenvalue."""
        levels = levels_of(self.task, float(np.max(self.n)))
        return per_mode(levels.counts), per_mode(levels.eigenvalues), per_mode(levels.power / levels.counts)

    def _slope(self, slope: Slope) -> Floats:
        """A central difference. With n and k held, the ridge is what moves κ and γ."""
        moved = slope.variable if slope.variable in _FREE else s.delta
        if not set(slope.held) <= set(_FREE) - {moved}:
            raise Unavailable(f"this experiment cannot take the derivative {slope}")
        centre = self._state[moved].ravel()
        ends = [replace(self, **{_FREE[moved]: centre * factor}) for factor in (1 + STEP, 1 - STEP)]  # type: ignore[arg-type]
        with np.errstate(all="ignore"):
            rise, run = (
                ends[0].value(part) - ends[1].value(part) for part in (slope.operand, slope.variable)
            )
            return rise / run
