"""The core must never certify what is false. Random formulas are held to mpmath, which it does not use."""

import subprocess
import time
from contextlib import suppress

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Max, Piecewise, Rational, S, Symbol, atan, cos, exp, gamma, log, pi, sin, sqrt, tan

from eigencheck.language.symbols import alpha, beta, r
from eigencheck.symbolic.core import solver
from eigencheck.symbolic.core.cases import domains, explore, shows, signs_of
from eigencheck.symbolic.core.domain import Domain
from eigencheck.symbolic.core.forms import Form
from eigencheck.symbolic.core.growth import LARGE, Scale, Trial
from eigencheck.symbolic.core.implicit import root_of
from eigencheck.symbolic.core.monomials import VARIABLE, power_of
from eigencheck.symbolic.core.signs import NONNEGATIVE, POSITIVE, ZERO
from eigencheck.symbolic.core.stops import OutOfTime, Split, Unknown, time_limit

MP = mpmath.MPContext()
MP.dps = 120
POINTS = [
    {alpha: Rational(a), beta: 1 + 2 * Rational(a) * Rational(share), r: Rational(ratio)}
    for a in ("1.03", "1.7", "6.1")
    for share in ("0.02", "0.41", "0.97")
    for ratio in ("0", "0.37", "0.99")
]
LEAVES = [S(1), S(2), alpha, beta, r, 1 - r, alpha - beta, (1 - r) ** beta, alpha**-beta, sqrt(alpha - 1)]
LEAVES += [sin(pi / alpha), sin(pi * (beta - 1) / alpha), gamma(1 - 1 / alpha), log(beta), exp(r)]
LEAVES += [cos(pi * r), gamma(3 - (beta - 1) / alpha), (alpha * beta) ** Rational(2, 3), atan(beta - 2)]


def formulas(leaves, operations, size):
    def joined(inner):
        return st.builds(lambda operation, x, y: operation(x, y), st.sampled_from(operations), inner, inner)

    return st.recursive(st.sampled_from(leaves), joined, max_leaves=size)


ARITHMETIC = [lambda x, y: x + y, lambda x, y: x - y, lambda x, y: x * y, lambda x, y: x / (1 + y**2)]
FORMULAS = formulas(LEAVES, ARITHMETIC, 5)
GROWING = formulas(
    [S(1), S(3), LARGE, 1 / LARGE, sqrt(LARGE), log(LARGE), exp(-LARGE), exp(1 / LARGE), atan(LARGE)],
    [*ARITHMETIC, lambda x, y: log(2 + x**2) * y, lambda x, y: sqrt(1 + x**2) - y, lambda x, y: Max(x, y)],
    5,
)


def fresh():
    (domain,) = domains([alpha, beta, r], [alpha > 1, beta > 1, beta < 2 * alpha + 1, r < 1])
    return domain


def value(expr, point):
    function = sympy.lambdify(list(point), expr, [{name: getattr(MP, name) for name in NAMES}, "mpmath"])
    with mpmath.workdps(MP.dps):
        return function(*(MP.mpf(each.p) / each.q for each in point.values()))


NAMES = ("sin", "cos", "exp", "log", "sqrt", "gamma", "atan", "pi", "mpf")


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(FORMULAS)
def test_no_sign_is_missed_and_the_normal_form_keeps_the_value(formula):
    domain = fresh()
    form = domain.value(formula)
    for point in POINTS[::4]:
        exact = value(formula, point)
        assert abs(value(domain.algebra.expr(form), point) - exact) < 1e-80 * (1 + abs(exact))
        assert (0 if abs(exact) < 1e-90 else MP.sign(exact)) in domain.signs(form)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(GROWING)
def test_a_series_is_within_its_error_terms(formula):
    scale = Scale(Domain([LARGE]), depth=2)
    with suppress(Unknown):
        series = scale.expand(formula)
        known = sum(scale.domain.algebra.expr(c) * scale.formula(m) for m, c in series.terms.items())
        for size in (10**6, 10**15):
            exact, approximate = (value(S(each), {LARGE: S(size)}) for each in (formula, known))
            allowed = sum(value(scale.formula(each), {LARGE: S(size)}) for each in series.errors)
            assert abs(exact - approximate) <= 1e4 * allowed + 1e-80 * (1 + abs(exact))


def test_signs_that_need_a_certificate():
    domain = fresh()
    assert domain.signs(domain.value(2 * alpha + 1 - beta)) == POSITIVE
    assert domain.signs(domain.value(alpha - 1 - (alpha - 1) * (1 - r))) == NONNEGATIVE
    assert domain.signs(domain.value((alpha - beta + 1) / sin(pi * (beta - 1) / alpha))) == POSITIVE
    with pytest.raises(Split):
        domain.sign(domain.value(alpha - beta))


@pytest.mark.parametrize(
    "zero",
    [
        gamma(1 / alpha) * gamma(2 - 1 / alpha) - pi * (alpha - 1) / (alpha * sin(pi / alpha)),
        (alpha**2 - 1) ** beta - (alpha - 1) ** beta * (alpha + 1) ** beta,
        sqrt((alpha - beta) ** 2 * alpha) - Abs(alpha - beta) * sqrt(alpha),
        sin(alpha + r) - sin(alpha) * cos(r) - cos(alpha) * sin(r),
        sqrt(alpha + beta + 2 * sqrt(alpha * beta)) - sqrt(alpha) - sqrt(beta),
    ],
)
def test_formulas_that_are_zero(zero):
    assert signs_of(zero, fresh()) == ZERO


@pytest.mark.parametrize(
    "formula",
    [
        pytest.param(2 * (alpha - 1) + (1 - beta) * log(alpha), id="the way to the end leaves the domain"),
        pytest.param(tan(3 * r) + log(1 + r), id="a pole"),
        pytest.param(Piecewise((0, r < S.Half), (-5, True)) + log(1 + r), id="a jump"),
        pytest.param(log(1 - alpha) ** 2, id="not real"),
        pytest.param(1 / (alpha - 7) ** 2, id="a pole of one sign"),
    ],
)
def test_a_formula_without_one_sign_gets_no_certificate(formula):
    assert not any(shows(relation(formula, 0, evaluate=False), fresh()) for relation in (sympy.Ge, sympy.Le))


def test_the_cases_cover_the_domain_and_each_has_its_own_leading_term():
    def exponent(case):
        monomial, _ = Scale(case).lead(1 / (LARGE**alpha + LARGE**beta))
        return case.algebra.expr(dict(monomial)[VARIABLE])

    found = [
        (case.samples.found[0].point, result)
        for case, result in explore(fresh().with_symbols([LARGE]), exponent)
    ]
    at = [(Max(alpha, beta) + result).subs(point).subs(point) == 0 for point, result in found]
    assert at == [True] * 3


def test_a_root_is_expanded_with_its_error():
    """x³ + x = N has x = N^⅓ − N^−⅓/3 + O(N^−5/3), by Lagrange's inversion."""
    x, scale = Trial(Symbol("x")), Scale(Domain([LARGE]), depth=2)
    series = scale.expand(root_of(x, x**3 + x - LARGE, LARGE ** Rational(1, 3)))
    third = Form.of(1) / 3
    assert series.terms == {power_of(VARIABLE, third): 1, power_of(VARIABLE, -third): -third}
    assert scale.is_within(power_of(VARIABLE, -5 * third), series.errors)


def test_a_wrong_guess_gives_no_root():
    x = Trial(Symbol("x"))
    with pytest.raises(Unknown):
        Scale(Domain([LARGE])).lead(root_of(x, x**2 - LARGE, 2 * sqrt(LARGE)))


def test_the_search_stops_at_its_time_limit():
    with time_limit(0), pytest.raises(OutOfTime):
        fresh().value(sin(alpha) + beta)


def test_a_solver_that_hangs_is_killed_and_replaced(monkeypatch):
    monkeypatch.setattr(solver, "_GRACE", 0.05)
    hung = subprocess.Popen(["sleep", "60"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
    start = time.monotonic()
    assert solver._ask(hung, [], 0) is True
    assert hung.poll() is not None
    assert time.monotonic() - start < 30
    x = Form.atom(0)
    assert solver.solve([[(x**2 + 12345, ZERO)]], set(), solver.QUICK) is False
