"""Exact points at which a formula provably fails, by interval arithmetic."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import sympy
from sympy import Add, Expr, Rational, S

from eigencheck.language.evaluation import Unavailable, Undefined, endpoints, short
from eigencheck.language.float_evaluation import evaluate
from eigencheck.language.operators import Operator
from eigencheck.language.symbols import entry

from .domain import Place, enclose
from .model import Example, Model

_NUDGES = (0, Rational(1, 10**9), -Rational(1, 10**9), Rational(1, 100), -Rational(1, 100))
_MOST_BORDERS = 6
_SCREENED, _CONFIRMED, _NOISE_FLOOR = 40_000, 20, 1e-11
_T = sympy.Dummy()


def sign_at(expr: Expr, place: Place) -> int | None:
    """1 or −1 where the enclosure shows it, 0 where the value is exactly zero, else None."""
    try:
        low, high = endpoints(enclose(expr, place))
    except (Unavailable, Undefined):
        return None
    if low > 0 or high < 0:
        return 1 if low > 0 else -1
    return 0 if low == high or (expr.is_rational_function() and expr.xreplace(place) == 0) else None


def examples(model: Model, expr: Expr) -> Iterator[Example]:
    """The model's points, then some at and beside each border between the cases of `expr`."""
    plain = list(model.examples())
    yield from plain
    for start in plain[:3]:
        places = [start.place]
        for border in list(_borders(expr))[:_MOST_BORDERS]:
            found = [
                moved for place in places[-12:] for moved in _near(border, place) if _inside(model, moved)
            ]
            yield from map(model.example, found)
            places += found


def suspects(model: Model, margin: Expr) -> Iterator[Example]:
    """Where `margin` looks most negative, among many points screened in float64. Most lie near the corners,
    which is where a nearly true inequality fails."""
    ranges, implied = model.search_space(margin)
    if not margin.free_symbols <= {span.symbol for span in ranges} | implied.keys() or margin.has(Operator):
        return
    rng, shape = np.random.default_rng(0), (len(ranges), _SCREENED)
    digits, decades = rng.integers(10, 100, shape), rng.integers(-7, 6, shape) // rng.choice([1, 4], shape)
    values: dict[Expr, Any] = {}
    with np.errstate(all="ignore"):
        for span, t in zip(ranges, digits * 10.0**decades, strict=True):
            values[span.symbol] = evaluate(span.place(_T), (values | {_T: t}).__getitem__)
        allowed = np.ones(_SCREENED, dtype=bool)
        for symbol, formula in implied.items():
            values[symbol] = evaluate(formula, values.__getitem__)
            allowed &= values[symbol] > 0
        terms = np.array(
            np.broadcast_arrays(allowed, *(evaluate(x, values.__getitem__) for x in Add.make_args(margin)))[
                1:
            ]
        )
        relative = np.where(allowed, terms.sum(axis=0) / abs(terms).sum(axis=0), np.nan)
    failing = np.flatnonzero(relative < -_NOISE_FLOOR)
    # Plain points first, since rounding misleads most at the extremes.
    for index in sorted(failing, key=lambda at: abs(decades[:, at] + 1).sum())[:_CONFIRMED]:
        place: dict[Expr, Expr] = {}
        for row, span in enumerate(ranges):
            place[span.symbol] = span.place(
                int(digits[row, index]) * S(10) ** int(decades[row, index])
            ).xreplace(place)
        example = model.example(place)
        if all(sign_at(formula, place | implied) == 1 for formula in implied.values()):
            named = {entry(symbol).typed: short(enclose(symbol, place | implied), 15) for symbol in implied}
            yield Example(example.label | named, place | implied)


def _borders(expr: Expr) -> Iterable[Expr]:
    for node in dict.fromkeys(sympy.postorder_traversal(expr)):
        if isinstance(node, sympy.Abs):
            yield node.args[0]
        elif isinstance(node, sympy.Min | sympy.Max):
            yield from (node.args[0] - other for other in node.args[1:])
        elif isinstance(node, sympy.core.relational.Relational):
            yield node.lhs - node.rhs


def _near(border: Expr, place: Place) -> Iterator[Place]:
    for symbol in sorted(border.free_symbols & place.keys(), key=str):
        line = sympy.numer(sympy.together(border.xreplace({x: v for x, v in place.items() if x != symbol})))
        if (
            line.free_symbols == {symbol}
            and line.is_polynomial(symbol)
            and 1 <= sympy.degree(line, symbol) <= 4
        ):
            for root in sympy.Poly(line, symbol).nroots(30):
                if root.is_real:
                    centre = Rational(str(root)).limit_denominator(10**20)
                    yield from ({**place, symbol: centre + nudge} for nudge in _NUDGES)


def _inside(model: Model, place: Place) -> bool:
    spans = [span for span in model.domain.ranges if span.symbol in place]
    return model.has_free_ranges and all(
        (span.low.xreplace(place) < place[span.symbol] < span.high.xreplace(place)) for span in spans
    )
