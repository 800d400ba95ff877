"""The provers must never certify what is false. Random formulas are held to interval arithmetic."""

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, S, exp, gamma, log, pi, sin, sqrt

from eigencheck.language.settings import EXPONENT_RANGES, Range
from eigencheck.language.summands import Term
from eigencheck.language.symbols import alpha, beta, kappa, n, r
from eigencheck.symbolic.asymptotics import Inconclusive, Remainder, Scale
from eigencheck.symbolic.domain import NONNEGATIVE, POSITIVE, Domain
from eigencheck.symbolic.eigensum import continuum
from eigencheck.symbolic.refutation import sign_at

DOMAIN = Domain([*EXPONENT_RANGES, Range(r, high=1, closed=True)])
LEAVES = [S(1), S(2), alpha, beta, r, 1 - r, alpha - beta, (1 - r) ** beta, alpha**-beta, sqrt(alpha - 1)]
LEAVES += [sin(pi / alpha), sin(pi * (beta - 1) / alpha), gamma(1 - 1 / alpha), log(beta), exp(r)]
FORMULAS = st.recursive(
    st.sampled_from(LEAVES),
    lambda inner: st.builds(
        lambda x, y, how: [x + y, x - y, x * y, x / (1 + y**2)][how], inner, inner, st.integers(0, 3)
    ),
    max_leaves=5,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(FORMULAS)
def test_a_certified_sign_holds_at_every_point(formula):
    sign = DOMAIN.sign(formula)
    seen = {sign_at(formula, place) for place in DOMAIN.places(12)} - {None}
    assert sign is None or seen <= {sign.direction, sign.direction * sign.strict}


@settings(max_examples=25, derandomize=True, deadline=None)
@given(FORMULAS)
def test_the_normal_form_keeps_the_value(formula):
    assert not any(sign_at(DOMAIN.tidy(formula) - formula, place) for place in DOMAIN.places(6))


def test_signs_that_need_a_certificate():
    assert DOMAIN.sign(2 * alpha + 1 - beta) == POSITIVE
    assert DOMAIN.sign(alpha - 1 - (alpha - 1) * (1 - r)) == NONNEGATIVE
    assert DOMAIN.sign((alpha - beta + 1) / sin(pi * (beta - 1) / alpha)) == POSITIVE
    assert DOMAIN.sign(alpha - beta) is None


def test_equal_and_unequal_formulas():
    assert DOMAIN.is_zero(
        gamma(1 / alpha) * gamma(2 - 1 / alpha) - pi * (alpha - 1) / (alpha * sin(pi / alpha))
    )
    assert DOMAIN.is_zero((alpha**2 - 1) ** beta - (alpha - 1) ** beta * (alpha + 1) ** beta)
    assert not DOMAIN.is_zero(((alpha - beta) ** 2) ** Rational(1, 2) - (alpha - beta))


@pytest.mark.parametrize("powers", [(1, 0, 1), (2, 0, 2), (0, 1, 2), (1, 1, 3)])
def test_the_continuum_integral_matches_quadrature(powers):
    term, place = Term(*map(S, powers)), {alpha: Rational(7, 3), beta: Rational(5, 2), kappa: Rational(1, 5)}
    x = sympy.Dummy(positive=True)
    integrand = x ** (-alpha * term.lam_power - beta * term.v2_power) / (x**-alpha + kappa) ** term.pole_order
    quadrature = sympy.Integral(integrand.subs(place), (x, 0, sympy.oo)).evalf(12)
    assert float(continuum(term).value.subs(place)) == pytest.approx(float(quadrature), rel=1e-9)


def test_error_terms_propagate_and_never_cancel():
    scale = Scale(n, DOMAIN, depth=2)
    series = scale.expand((n + 3 + Remainder(1 / n)) ** -alpha)
    assert series.terms == {-alpha: 1, -alpha - 1: -3 * alpha}
    assert series.errors == {-alpha - 2}
    assert scale.expand(Remainder(1) - Remainder(1)).errors == {0}


def test_no_term_leads_where_the_order_depends_on_the_exponents():
    with pytest.raises(Inconclusive):
        Scale(n, DOMAIN).expand(1 / (n**alpha + n**beta))
