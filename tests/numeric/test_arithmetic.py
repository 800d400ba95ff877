"""Values, derivatives and printed enclosures, against SymPy's own evaluation and differentiation."""

import random
from fractions import Fraction

import pytest
import sympy
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, Symbol

from eigencheck.language.evaluation import Undefined
from eigencheck.language.operators import Slope
from eigencheck.numeric.arithmetic import Imprecise, Singular, rational
from eigencheck.numeric.formulas import holds
from eigencheck.numeric.points import Point
from eigencheck.numeric.wording import enclosure, exactly

x, y = Symbol("x", real=True), Symbol("y", real=True)
SMOOTH = [
    *(sympy.sin, sympy.cos, sympy.tan, sympy.sec, sympy.atan, sympy.tanh),
    lambda u: sympy.sin(sympy.pi * u / 7),
    lambda u: sympy.exp(sympy.cos(u)),
    lambda u: sympy.log(1 + u**2),
    lambda u: (2 + u**2) ** Rational(-2, 3),
    lambda u: (2 + sympy.sin(u)) ** y,
    lambda u: sympy.gamma(2 + sympy.cos(u)),
    lambda u: u**3 / (3 + x**2),
]


def formula(rng, depth):
    if depth == 0:
        return rng.choice((x, y, x * y, x + 2))
    inner = rng.choice(SMOOTH)(formula(rng, depth - 1))
    return rng.choice((inner, inner + formula(rng, depth - 1), inner * formula(rng, 0)))


@pytest.mark.parametrize("seed", range(25))
def test_a_value_and_its_mixed_derivatives_are_enclosed(seed):
    rng = random.Random(seed)
    expr, at = formula(rng, 2), {x: Rational(rng.randint(-20, 20), 13), y: Rational(rng.randint(1, 20), 11)}
    point = Point({symbol: rational(value) for symbol, value in at.items()})
    for ours, theirs in ((expr, expr), (Slope(Slope(expr, x), y), expr.diff(x, y))):
        with ctx.workprec(100):
            ball = arb(point.value(ours))
        with ctx.workprec(300):
            assert ball.overlaps(arb(str(theirs.xreplace(at).evalf(60)), 1e-55))
            assert ball.rad() < 1e-20 * (1 + abs(ball))


@pytest.mark.parametrize(
    ("expr", "at", "error"),
    [
        (sympy.sqrt(x), -1, Undefined),
        (sympy.log(x), -1, Undefined),
        (sympy.log(x), 0, Singular),
        (x ** Rational(1, 3), -8, Singular),
        (x**x, 0, Singular),
        (sympy.sin(x) / x, 0, Singular),
        (1 / sympy.sin(sympy.pi * x), 3, Singular),
        (Slope(abs(x), x), 0, Singular),
        (Slope(sympy.floor(x), x), 2, Singular),
        (Slope(sympy.Max(x, 1), x), 1, Singular),
        (Slope(sympy.Piecewise((x, x > 0), (0, True)), x), 0, Singular),
        (sympy.sign(sympy.sin(x) ** 2 + sympy.cos(x) ** 2 - 1), 1, Imprecise),
        (sympy.floor(sympy.sin(x) ** 2 + sympy.cos(x) ** 2), 1, Imprecise),
    ],
)
def test_only_a_value_that_is_certainly_not_real_is_undefined(expr, at, error):
    with pytest.raises(error):
        Point({x: fmpq(at)}).value(expr)


@pytest.mark.parametrize(("exponent", "value"), [(10**30, 1), (10**30 + 1, -1)])
def test_a_huge_power_keeps_its_sign(exponent, value):
    assert Point({x: fmpq(-1), y: fmpq(exponent)}).value(x**y) == value


@pytest.mark.parametrize("guard", [x < 0, -x > 0, sympy.exp(x) < 1])
def test_a_guard_protects_what_it_guards_in_either_order(guard):
    assert holds(sympy.Or(sympy.sqrt(x) >= 1, guard), Point({x: fmpq(-1)}).resolve)


@given(st.fractions(), st.integers(-400, 400))
@settings(derandomize=True, database=None)
def test_printed_numbers_are_true(fraction, exponent):
    number = fraction * Fraction(10) ** exponent
    assert sympy.sympify(exactly(rational(number)), rational=True) == number
    for value in (rational(number), arb(rational(number))):
        low, high = map(Fraction, enclosure(value))
        assert low <= number <= high
        assert high - low <= abs(number) / 10**14
