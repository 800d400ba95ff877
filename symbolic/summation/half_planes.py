"""Points inside a polygon of exponents, exactly, by Fourier–Motzkin elimination."""

from collections.abc import Sequence

from sympy import Expr, Rational, Symbol, oo

from eigencheck.language.symbols import alpha, beta

# Ordinary exponents, that make no argument of ζ an integer.
_PREFERRED = {alpha: Rational("1.73"), beta: Rational("1.39")}
_SHARE = Rational("0.37")


def point_inside(conditions: Sequence[Expr], attempt: int = 0) -> dict[Symbol, Rational] | None:
    """An (α, β) at which each of these linear formulas is positive, if there is one. Attempts differ.

    >>> point_inside([beta - 2 * alpha - 1, alpha]), point_inside([beta - alpha, alpha - beta])
    ({alpha: 173/100, beta: 483/100}, None)
    """
    lows, highs, others = _bounds(conditions, beta)
    place: dict[Symbol, Rational] = {}
    for symbol, remaining in (
        (alpha, [*others, *(high - low for low in lows for high in highs)]),
        (beta, conditions),
    ):
        lows, highs, others = _bounds([each.xreplace(place) for each in remaining], symbol)
        low, high = max(lows, default=-oo), min(highs, default=oo)
        if low >= high or any(each <= 0 for each in others):
            return None
        place[symbol] = _between(low, high, _PREFERRED[symbol] + Rational(attempt, 1000), attempt)
    return place


def _bounds(conditions: Sequence[Expr], symbol: Symbol) -> tuple[list[Expr], list[Expr], list[Expr]]:
    """The lower and upper bounds on `symbol`, and the conditions that do not involve it."""
    lows: list[Expr] = []
    highs: list[Expr] = []
    others = []
    for condition in conditions:
        if (slope := condition.diff(symbol)) == 0:
            others.append(condition.expand())
        else:
            (lows if slope > 0 else highs).append((symbol - condition / slope).expand())
    return lows, highs, others


def _between(low: Expr, high: Expr, preferred: Rational, attempt: int) -> Rational:
    if low < preferred < high:
        return preferred
    step = min(high - low, 1) * (_SHARE + Rational(attempt, 1000))
    return low + step if preferred <= low else high - step
