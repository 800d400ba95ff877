"""The value of a formula on NumPy arrays, by walking its tree."""

from collections.abc import Callable
from functools import lru_cache, reduce
from importlib import import_module
from typing import Any

import numpy as np
import sympy
from sympy import Expr
from sympy.logic.boolalg import BooleanAtom

from .evaluation import Unavailable
from .operators import Operator


def _special(name: str) -> Callable[..., Any]:
    """Experiments are validated as claims load, and SciPy takes longer to import than they do."""
    return lambda *args: getattr(import_module("scipy.special"), name)(*args)


def _power(base: Any, exponent: Any) -> Any:
    """Sums over many modes are mostly these powers, for which NumPy's general method is far slower."""
    if np.ndim(exponent) == 0 and exponent in (-2, -1, 2):
        raised = base if exponent == -1 else np.square(base)
        return np.divide(1.0, raised) if exponent < 0 else raised
    return np.power(base, exponent)


_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    sympy.Pow: _power,
    sympy.exp: np.exp,
    sympy.log: np.log,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.csc: lambda x: 1 / np.sin(x),
    sympy.sec: lambda x: 1 / np.cos(x),
    sympy.cot: lambda x: 1 / np.tan(x),
    sympy.atan: np.arctan,
    sympy.Abs: np.abs,
    sympy.sign: np.sign,
    sympy.floor: np.floor,
    sympy.ceiling: np.ceil,
    sympy.Mod: np.mod,
    sympy.ITE: np.where,
    sympy.Not: np.logical_not,
    sympy.gamma: _special("gamma"),
    sympy.zeta: _special("zeta"),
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


def evaluate(expr: Expr, resolve: Callable[[Expr], Any]) -> Any:
    """`expr` in float64, NaN where it is undefined. `resolve` values each symbol and operator."""
    if expr.is_Symbol or isinstance(expr, Operator):
        return resolve(expr)
    if isinstance(expr, BooleanAtom):
        return bool(expr)
    if expr.is_Atom:
        return _number(expr)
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


@lru_cache(maxsize=4096)
def _number(atom: Expr) -> np.float64:
    return np.float64(float(atom) if atom.is_extended_real else np.nan)
