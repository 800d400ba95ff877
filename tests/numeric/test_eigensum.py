from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import S

from eigencheck.language.evaluation import REAL
from eigencheck.language.summands import Term
from eigencheck.numeric.eigensum import (
    SUM_BITS,
    Balls,
    Divergent,
    PowerLawTask,
    eigensum,
    exact,
    mode_integral,
)
from eigencheck.numeric.roots import decreasing_root

LEARNED, SQUARED, MISSED = (Term(*map(S, powers)) for powers in ((1, 0, 1), (2, 0, 2), (0, 1, 2)))


def by_hurwitz_tail(task, term, kappa):
    """An explicit head until λ < κ/8, then the binomial series in λ/κ, summed by Hurwitz zetas."""
    # mpmath's ζ is accurate only absolutely, and the series multiplies it by up to κ^−82.
    with mpmath.workdps(100 + max(0, int(-82 * REAL.log10(kappa)))):
        alpha, beta, kappa = exact(task.alpha, mpmath.mp), exact(task.beta, mpmath.mp), mpmath.mpf(kappa)
        a, b, m = (mpmath.mpf(x.p) / x.q for x in (term.lam_power, term.v2_power, term.pole_order))
        cut = int((8 / kappa) ** (1 / alpha)) + 2
        head = mpmath.fsum(i ** (-alpha * a - beta * b) / (i**-alpha + kappa) ** m for i in range(1, cut))
        tail = (
            mpmath.binomial(-m, j) * kappa ** (-m - j) * mpmath.zeta(alpha * (a + j) + beta * b, cut)
            for j in range(80)
        )
        return REAL.mpf(head + mpmath.fsum(tail))


@pytest.mark.parametrize(
    ("alpha", "beta", "term", "kappa"),
    [
        ("1.01", "1.01", MISSED, "0.05"),
        ("1.01", "2", LEARNED, "1000"),
        ("2", "3", MISSED, "0.0001"),
        ("2", "5", MISSED, "0.001"),
        ("3", "9", MISSED, "0.000001"),
        ("10", "2", SQUARED, "1e-5"),
        ("2.5", "1.5", Term(S(1) / 2, S(1), S(3) / 2), "0.001"),
    ],
)
def test_it_agrees_with_another_method_within_its_own_bound(alpha, beta, term, kappa):
    task, kappa = PowerLawTask(Fraction(alpha), Fraction(beta)), REAL.mpf(kappa)
    total = eigensum(task, term, kappa)
    assert abs(total.value - by_hurwitz_tail(task, term, kappa)) <= total.error + total.value * 1e-66
    assert total.error < total.value * 1e-58


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(-300, 100), st.sampled_from([2, 4]))
def test_it_matches_the_closed_sums_of_even_powers_at_any_kappa(exponent, alpha):
    kappa = REAL.mpf(10) ** (REAL.mpf(exponent) / 5)
    # Σ 1/(1 + κ i^α) by partial fractions over the α-th roots of −1/κ.
    roots = [REAL.root(-1 / REAL.mpc(kappa), alpha, k) for k in range(alpha)]
    closed = REAL.re(REAL.pi / (2 * alpha) * sum(root * REAL.cot(REAL.pi * root) for root in roots)) - 0.5
    task = PowerLawTask(Fraction(alpha), Fraction(2))
    with ctx.workprec(SUM_BITS):
        ball = eigensum(task, LEARNED, arb(kappa), Balls).ball
        assert ball.contains(arb(closed))
        assert ball.rad() < ball * 1e-58


def test_the_sum_that_mpmaths_nsum_gets_wrong():
    total = eigensum(PowerLawTask(Fraction("1.1"), Fraction(2)), LEARNED, REAL.mpf("0.001"))
    assert REAL.nstr(total.value, 21) == "5409.44541962201638918"


def test_first_modes_replace_those_of_the_power_law():
    plain, kappa = PowerLawTask(Fraction(2), Fraction(3)), REAL.mpf(1) / 10
    changed = PowerLawTask(Fraction(2), Fraction(3), ((Fraction(5), Fraction(7)),))
    difference = eigensum(changed, MISSED, kappa).value - eigensum(plain, MISSED, kappa).value
    assert abs(difference - (7 / (5 + kappa) ** 2 - 1 / (1 + kappa) ** 2)) < 1e-60


def test_the_integral_is_an_arctangent_for_alpha_two():
    task, kappa = PowerLawTask(Fraction(2), Fraction(2)), REAL.mpf(1) / 9
    for start in (0, 1, 7):
        expected = 3 * (REAL.pi / 2 - REAL.atan(REAL.mpf(start) / 3))
        assert abs(mode_integral(task, LEARNED, kappa, Fraction(start)).value - expected) < 1e-60


def test_a_divergent_sum_is_refused():
    with pytest.raises(Divergent):
        eigensum(PowerLawTask(Fraction(2), Fraction(2)), Term(S(0), S(0), S(1)), REAL.one)


@pytest.mark.parametrize("root", ["1e-300", "1e-7", "3", "1e200"])
@pytest.mark.parametrize("steepness", [0.01, 1, 12])
def test_the_root_finder_needs_no_scale_and_is_not_fooled_by_a_steep_wall(root, steepness):
    with ctx.workprec(256):
        root = arb(root).mid()
        found = decreasing_root(lambda x: (root / x) ** steepness - 1, 1)
        assert found.contains(root)
        assert found.rad() < root * 1e-58
