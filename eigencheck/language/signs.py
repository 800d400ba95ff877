"""Signs that are plain from the ranges alone: to refuse bad input, and drop an implied condition."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sympy import Dummy, Expr, Function, Ge, Gt, Le, Lt, Ne, Or, S, Symbol, oo
from sympy.logic.boolalg import Boolean

if TYPE_CHECKING:
    from .settings import Range


def plainly(condition: Boolean, ranges: Sequence["Range"]) -> bool | None:
    """Whether an inequality holds everywhere in the ranges or nowhere, if one end of each range shows it."""
    if condition in (S.true, S.false):
        return bool(condition)
    if isinstance(condition, Ne):
        condition = Or(*(each(*condition.args, evaluate=False) for each in (Gt, Lt)), evaluate=False)
    if isinstance(condition, Or):
        return any(plainly(each, ranges) for each in condition.args) or None
    if not isinstance(condition, Gt | Ge | Lt | Le):
        return None
    for prefer_low in (True, False):
        gap = condition.gts - condition.lts
        try:
            for span in reversed(ranges):
                gap = gap.xreplace({span.symbol: _from_one_end(span, prefer_low)})
        except (TypeError, ValueError):
            # SymPy refuses the max of what it now sees is not real.
            return None
        # SymPy would find the sign of a number such as log(1 + e^−1000) in floating point.
        if any(each.is_number for each in gap.atoms(Function)):
            return None
        if gap.is_positive if isinstance(condition, Gt | Lt) else gap.is_nonnegative:
            return True
        if gap.is_nonpositive if isinstance(condition, Gt | Lt) else gap.is_negative:
            return False
    return None


def _from_one_end(span: "Range", prefer_low: bool) -> Expr:
    if span.low != -oo and (prefer_low or span.high == oo):
        return span.low + _distance(span.closed)
    return span.symbol if span.high == oo else span.high - _distance(span.closed_above)


def _distance(closed: bool) -> Symbol:
    return Dummy(nonnegative=True) if closed else Dummy(positive=True)
