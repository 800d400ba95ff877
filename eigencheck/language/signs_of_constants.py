"""Two repairs to SymPy's `evalf`, which can claim digits that it does not have.

SymPy takes the sign of a constant from a few digits whenever it builds abs, max, a root or a comparison. No
caller can avoid that, since any substitution may make such a constant. Unrepaired, it gives the wrong sign to
log(1 + e^−30) − e^−31 and to sqrt(exp(e^−400) − 1) − e^−199.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from mpmath.libmp import fone, mpf_add, mpf_log
from sympy import Expr, Pow, atan, cos, exp, log, sin, tan
from sympy.core.evalf import PrecisionExhausted, evalf, evalf_log, evalf_table, fastlog, scaled_zero

_GUARD_BITS = 10
# A result with no digits is an error of 2 to this power, which swamps whatever it is added to.
_UNKNOWN_BITS = 10**6
Options = dict[str, Any]


def _log_near_one(expr: Expr, prec: int, options: Options) -> Any:
    """SymPy takes the logarithm for exactly 0 where its argument rounds to 1."""
    working = prec + _GUARD_BITS
    found = evalf(expr.args[0] - 1, working, options) if len(expr.args) == 1 else None
    if not isinstance(found, tuple) or not found[0] or found[1] or fastlog(found[0]) >= 0:
        return evalf_log(expr, prec, options)
    # Below the last bit, log(1 + x) is x. Above it, 1 + x is short enough to form exactly.
    excess = found[0]
    return excess if fastlog(excess) < -working else mpf_log(mpf_add(fone, excess), working), None, prec, None


def _with_sound_arguments(evaluate: Callable[..., Any], expr: Expr, prec: int, options: Options) -> Any:
    """SymPy's functions ignore that all the digits of an argument have cancelled."""
    try:
        return evaluate(expr, prec, options | {"strict": True})
    except PrecisionExhausted:
        if options.get("strict"):
            raise
        value, accuracy = scaled_zero(_UNKNOWN_BITS)
        return scaled_zero(value), None, accuracy, None


def repair() -> None:
    evalf_table[log] = _log_near_one
    for function in (Pow, exp, log, sin, cos, tan, atan):
        evalf_table[function] = partial(_with_sound_arguments, evalf_table[function])
