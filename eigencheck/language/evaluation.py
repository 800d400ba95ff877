"""The value of a formula, in high-precision or interval arithmetic, by walking its tree."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import sympy
from mpmath.ctx_iv import MPIntervalContext
from mpmath.ctx_mp import MPContext
from mpmath.libmp import ComplexResult, from_str, mpf_abs, mpf_add, mpf_mul, mpf_sub, to_str
from sympy import Expr

from .operators import Operator

Number = Any
Context = Any

DIGITS = 130
# Private contexts, so that mpmath's global precision is left alone.
REAL: Context = MPContext()
INTERVAL: Context = MPIntervalContext()
REAL.dps = INTERVAL.dps = DIGITS

# A sum this much smaller than its terms is rounding error.
ROUNDING = REAL.mpf(10) ** (20 - DIGITS)
# mpmath would never finish exp(exp(10⁴⁰)), and the sine of a huge angle has no digits left.
_LARGEST_EXPONENT, _LARGEST_ARGUMENT = REAL.mpf(10) ** 3000, REAL.mpf(10) ** 100
_LARGEST_ZETA, _LONGEST_PRINTED = 10**4, 10**9
_FUNCTIONS = {sympy.sin: "sin", sympy.cos: "cos", sympy.tan: "tan", sympy.log: "log", sympy.gamma: "gamma"}
_RECIPROCALS = {sympy.csc: "sin", sympy.sec: "cos", sympy.cot: "tan"}


class Undefined(Exception):
    """The formula has no finite real value at this point."""


class Unavailable(Exception):
    """The value may exist, but this arithmetic cannot give it."""


def evaluate(expr: Expr, ctx: Context, resolve: Callable[[Expr], Number]) -> Number:
    """`expr` in `ctx`, which is `REAL` or `INTERVAL`. `resolve` values each symbol and operator."""
    if expr.is_Rational:
        return ctx.mpf(expr.p) / expr.q
    if expr.is_Symbol or isinstance(expr, Operator):
        return resolve(expr)
    if isinstance(expr, sympy.Piecewise):
        for branch, condition in expr.args:
            if _is_true(condition, ctx, resolve):
                return evaluate(branch, ctx, resolve)
        raise Undefined("no case applies")
    args = [evaluate(arg, ctx, resolve) for arg in expr.args]
    try:
        value = _apply(expr, args, ctx)
    except (ZeroDivisionError, ComplexResult, ValueError) as error:
        if ctx is INTERVAL:
            raise Unavailable(f"an interval meets a singularity of {expr}") from error
        raise Undefined("it divides by zero or meets a pole") from error
    if not isinstance(value, ctx.mpf) or (ctx is REAL and not ctx.isfinite(value)):
        raise (Undefined if ctx is REAL else Unavailable)("it is not a finite real number")
    return value


def _apply(expr: Expr, args: list[Number], ctx: Context) -> Number:
    if expr.is_Add:
        total = ctx.fsum(args)
        return ctx.zero if ctx is REAL and abs(total) < ROUNDING * max(map(abs, args)) else total
    if expr.is_Mul:
        return ctx.fprod(args)
    if expr.is_Pow:
        return (
            args[0] ** int(expr.exp)
            if expr.exp.is_Integer
            else args[0] ** _at_most(args[1], _LARGEST_EXPONENT / (1 + abs(_magnitude(args[0]))))
        )
    if isinstance(expr, sympy.exp):
        return ctx.exp(_at_most(args[0], _LARGEST_EXPONENT))
    if isinstance(expr, sympy.Abs):
        return abs(args[0])
    if isinstance(expr, sympy.Min | sympy.Max):
        pick = min if isinstance(expr, sympy.Min) else max
        return pick(args) if ctx is REAL else ctx.mpf([pick(x.a for x in args), pick(x.b for x in args)])
    if expr.func in _FUNCTIONS:
        return getattr(ctx, _FUNCTIONS[expr.func])(
            args[0] if expr.func is sympy.log else _at_most(args[0], _LARGEST_ARGUMENT)
        )
    if expr.func in _RECIPROCALS:
        return 1 / getattr(ctx, _RECIPROCALS[expr.func])(_at_most(args[0], _LARGEST_ARGUMENT))
    if isinstance(expr, sympy.zeta) and ctx is REAL:
        return _zeta(*args)
    if isinstance(expr, sympy.polygamma) and ctx is REAL:
        return ctx.psi(*args)
    if expr is sympy.pi or expr is sympy.E or expr is sympy.EulerGamma:
        return +{sympy.pi: ctx.pi, sympy.E: ctx.e, sympy.EulerGamma: ctx.euler}[expr]
    if expr in (sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.I):
        raise Undefined("it is not a finite real number")
    raise Unavailable(f"{expr.func.__name__} cannot be evaluated here")


@lru_cache(maxsize=1024)
def _zeta(*args: Number) -> Number:
    # mpmath's ζ(s, a) is accurate absolutely, so it needs guard bits for its size, a^−s.
    guard = abs(_at_most(args[0], _LARGEST_ZETA)) * REAL.log(args[-1], 2) if len(args) == 2 else 0
    with REAL.extraprec(max(0, int(guard))):
        return REAL.zeta(*args)


def _at_most(argument: Number, limit: Number) -> Number:
    if midpoint(abs(argument)) > limit:
        raise Unavailable("an exponent or a function's argument is too large")
    return argument


def _magnitude(value: Number) -> int:
    """About log₂ |value|."""
    return int(REAL.mag(midpoint(value))) if REAL.isnormal(midpoint(value)) else 0


def _is_true(condition: Any, ctx: Context, resolve: Callable[[Expr], Number]) -> bool:
    if condition in (sympy.true, sympy.false):
        return bool(condition)
    if isinstance(condition, sympy.And | sympy.Or):
        combine = all if isinstance(condition, sympy.And) else any
        return combine(_is_true(part, ctx, resolve) for part in condition.args)
    gap = evaluate(condition.lhs - condition.rhs, ctx, resolve)
    ends = (gap, gap) if ctx is REAL else endpoints(gap)
    answers = {bool(condition.func(int(REAL.sign(end)), 0)) for end in ends}
    if len(answers) > 1 or ends[0] < 0 < ends[1]:
        raise Unavailable("an interval straddles the border between two cases")
    return answers.pop()


def endpoints(interval: Number) -> tuple[Number, Number]:
    low, high = interval._mpi_
    return REAL.make_mpf(low), REAL.make_mpf(high)


def midpoint(value: Number) -> Number:
    """A `REAL` number for a value of either context."""
    return sum(endpoints(value)) / 2 if isinstance(value, INTERVAL.mpf) else value


def enclosure_text(interval: Number, digits: int = 20) -> tuple[str, str]:
    """Decimal ends that still enclose `interval`: each moves outward by more than printing can move it."""
    if any(abs(_magnitude(end)) > _LONGEST_PRINTED for end in endpoints(interval)):
        raise Unavailable("the value is too large or too small to print")
    low, high = interval._mpi_
    if low == high and REAL.isint(REAL.make_mpf(low)) and abs(REAL.make_mpf(low)) < 10**digits:
        return str(int(REAL.make_mpf(low))), str(int(REAL.make_mpf(low)))
    step = from_str(f"2e{1 - digits}", REAL.prec)
    low = mpf_sub(low, mpf_mul(mpf_abs(low), step), REAL.prec, "f")
    high = mpf_add(high, mpf_mul(mpf_abs(high), step), REAL.prec, "c")
    return to_str(low, digits), to_str(high, digits)


def short(value: Number, digits: int = 5) -> str:
    if abs(_magnitude(value)) > _LONGEST_PRINTED:
        return f"{'-' * (midpoint(value) < 0)}10^({short(REAL.log10(abs(midpoint(value))), 3)})"
    return str(REAL.nstr(midpoint(value), digits, min_fixed=-4, max_fixed=7)).removesuffix(".0")
