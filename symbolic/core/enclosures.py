"""Balls that surely hold a formula's value, by Arb, at a precision that rises until the sign is clear."""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

import sympy
from flint import acb, arb, arb_series, ctx, fmpq
from sympy import Expr, Symbol

from .signs import OF_RELATION
from .stops import Unknown

#: Exact values of symbols.
Point = Mapping[Symbol, Expr]

_PRECISIONS = (64, 256, 2048, 16384)
_CONSTANTS = {sympy.pi: arb.pi, sympy.E: arb.const_e, sympy.EulerGamma: arb.const_euler}
_SMOOTH = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.atan, sympy.gamma, sympy.zeta)
_FUNCTIONS: dict[Any, Callable[..., Any]] = {
    **{getattr(sympy, name): getattr(arb, name) for name in ("exp", "log", "atan", "gamma", "floor", "zeta")},
    **{getattr(sympy, name): getattr(arb, name) for name in ("sin", "cos", "tan", "cot", "sec", "csc")},
    sympy.Abs: abs,
    sympy.sign: arb.sgn,
    sympy.ceiling: arb.ceil,
    sympy.Add: lambda *terms: sum(terms),
    sympy.Mul: lambda *factors: math.prod(factors),
    sympy.Min: lambda *values: reduce(arb.min, values),
    sympy.Max: lambda *values: reduce(arb.max, values),
    sympy.polygamma: lambda order, x: acb(x).polygamma(order).real,
}


def enclose(expr: Expr, values: dict[Expr, Any]) -> Any:
    """A ball at the current precision, not finite where there may be no value.

    `values` gives each symbol a ball or an exact number, and gathers the balls of the parts.
    """
    if not isinstance(ball := values.get(expr), arb):
        ball = values[expr] = _enclosure(expr, values) if ball is None else enclose(ball, values)
    return ball


def _enclosure(expr: Expr, values: dict[Expr, Any]) -> Any:
    if expr.is_Rational:
        return arb(fmpq(int(expr.p), int(expr.q)))
    if expr in _CONSTANTS:
        return _CONSTANTS[expr]()
    if isinstance(expr, sympy.CRootOf) and expr.is_real:
        width = sympy.Rational(1, 2 ** min(ctx.prec, 256))
        return enclose(expr.eval_rational(dx=width), values) + arb(0, 1) * enclose(width, values)
    if expr.is_Pow:
        return _power(enclose(expr.base, values), expr.exp, values)
    if isinstance(expr, sympy.Piecewise):
        for branch, condition in expr.args:
            if (truth := _truth(condition, values)) is not False:
                return enclose(branch, values) if truth else arb.nan()
    if expr.func not in _FUNCTIONS:
        return arb.nan()
    arguments = [enclose(each, values) for each in expr.args]
    return _FUNCTIONS[expr.func](*arguments) if all(x.is_finite() for x in arguments) else arb.nan()


def _power(base: Any, exponent: Expr, values: dict[Expr, Any]) -> Any:
    if not exponent.is_Integer:
        return base ** enclose(exponent, values)
    if exponent > 0 and base.is_finite() and base.contains(0):
        # Arb gives no power of a ball round zero.
        reach = base.abs_upper() ** int(exponent)
        return reach.union(-reach if exponent % 2 else arb(0))
    return base ** int(exponent)


def _truth(condition: Any, values: dict[Expr, Any]) -> bool | None:
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    if condition.is_Relational:
        sign = sign_of(enclose(condition.lhs, values) - enclose(condition.rhs, values))
        return None if sign is None else sign in OF_RELATION[condition.rel_op]
    truths = [_truth(part, values) for part in condition.args]
    return None if None in truths else bool(condition.func(*truths))


def taylor(expr: Expr, x: Symbol, place: Any, count: int) -> list[Any]:
    """Balls round the first Taylor coefficients at every point of a ball. Not finite if it is not smooth."""

    def series(node: Expr) -> Any:
        if not node.has(x):
            return arb_series([enclose(node, {})], prec=count)
        if node == x:
            return arb_series([place, 1], prec=count)
        if node.is_Add or node.is_Mul:
            return reduce(operator.add if node.is_Add else operator.mul, map(series, node.args))
        if node.is_Pow and node.exp.is_Integer:
            power = series(node.base) ** abs(int(node.exp))
            return power if node.exp > 0 else 1 / power
        if node.is_Pow:
            return (series(node.exp) * series(node.base).log()).exp()
        if node.func not in _SMOOTH or len(node.args) != 1:
            raise ValueError(node.func)
        return getattr(series(node.args[0]), node.func.__name__)()

    try:
        return [*series(expr).coeffs(), *[arb(0)] * count][:count]
    except (ValueError, ZeroDivisionError):
        return [arb.nan()] * count


def sign_of(ball: Any) -> int | None:
    return 1 if ball > 0 else -1 if ball < 0 else 0 if ball.is_zero() else None


def rising(expr: Expr, point: Point) -> Iterator[Any]:
    """Ever finer balls. The caller's loop runs at each one's precision."""
    for bits in _PRECISIONS:
        with ctx.workprec(bits):
            ball = enclose(expr, dict(point))
        yield ball
        if not ball.is_finite() and bits >= _PRECISIONS[-2]:
            return


def sign_at(expr: Expr, point: Point) -> int | None:
    """None where no ball shows it, as at most zeros."""
    return next((sign for sign in map(sign_of, rising(expr, point)) if sign is not None), None)


def accurate(expr: Expr, point: Point, bits: int = 70) -> Any:
    """A ball with so many correct bits, or the finest that there is."""
    for ball in rising(expr, point):
        if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
            break
    if not ball.is_finite():
        raise Unknown("a value could not be enclosed")
    return ball


def exact(ball: Any) -> sympy.Rational:
    """The midpoint."""
    if not ball.is_finite():
        raise Unknown("a value could not be enclosed")
    mantissa, exponent = ball.mid().man_exp()
    if abs(exponent) > 2**17:
        raise Unknown("a number is too large or too small to write out")
    return sympy.Integer(int(mantissa)) * sympy.Rational(2) ** int(exponent)
