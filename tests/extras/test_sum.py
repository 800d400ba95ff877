"""`ec.sum` against sums that are known otherwise. Its own check is an oracle too, and is shown to fail."""

from fractions import Fraction

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import eigencheck as ec
from eigencheck.claims.more_is_better.appendix_i_sums import EQ_74
from eigencheck.language.symbols import alpha, beta, kappa
from eigencheck.symbolic.summation import any_sum

mp = mpmath.MPContext()
mp.dps = 60


def digits(result, oracle):
    return -mp.log10(abs(mp.mpf(str(result.value)) / oracle - 1))


@pytest.mark.parametrize("at", ["1e-40", "1/7", "1e6"])
def test_the_value_at_alpha_2_is_a_hyperbolic_cotangent(at):
    x = mp.pi / mp.sqrt(mp.mpf(Fraction(at).numerator) / Fraction(at).denominator)
    assert digits(ec.sum("lam/(lam + kappa)", alpha=2, kappa=at), (x * mp.coth(x) - 1) / 2) > 48


@pytest.mark.parametrize(("exponent", "skipped"), [("1.1", 1), ("0.6", 2), ("1", 2)])
def test_terms_that_diverge_alone_are_summed_where_they_cancel(exponent, skipped):
    summand = "sqrt(1 + lam/kappa) - 1" + " - lam/(2*kappa)" * (skipped - 1)
    series = (mp.binomial(0.5, j) * mp.zeta(j * mp.mpf(exponent)) / 100**j for j in range(skipped, 32))
    result = ec.sum(summand, alpha=exponent, kappa=100)
    assert digits(result, mp.fsum(series)) > 48
    assert result.checked


def test_cancellation_at_the_given_exponents_alone():
    result = ec.sum("v2 - kappa*lam/(lam + kappa)", alpha=0.75, beta=0.75, kappa=0.1)
    assert result.value == ec.sum("lam**2/(lam + kappa)", alpha=0.75, kappa=0.1).value
    assert "cancel" in str(result)
    assert ec.sum("(v2 - lam)/(lam + kappa)", alpha=0.5, beta=0.5, kappa=1).value == 0


@pytest.mark.parametrize(
    ("summand", "options", "oracle"),
    [
        ("lam/(lam + kappa) - lam", {"alpha": 1, "kappa": 1}, -1),
        ("lam/(lam + kappa) - v2/2", {"alpha": 1, "beta": 1, "kappa": 2}, mp.log(2) - 1),
        ("1/(lam + kappa) - 1", {"alpha": 2, "kappa": 1}, (1 - mp.pi * mp.coth(mp.pi)) / 2),
    ],
)
def test_a_sum_that_converges_at_one_kappa_has_a_value_and_no_expansion(summand, options, oracle):
    result = ec.sum(summand, **options)
    assert digits(result, oracle) > 48
    assert not result.regimes
    with pytest.raises(ec.InputError, match="diverges"):
        ec.sum(summand, **options | {"kappa": f"{options['kappa']} + 1e-200"})


@pytest.mark.parametrize(
    ("summand", "at", "multiple"),
    [
        ("lam*(kappa - 1)", "1 + 1e-120", "1e-120"),
        ("lam*(sqrt(kappa) - 1)", "1 + 1e-200", "5e-201"),
        ("lam*(1 + 1e-200) - v2", 1, "1e-200"),
        ("lam + (log(4) - 2*log(2))/lam", 1, 1),
        ("lam + sin(1)^2 + cos(1)^2 - 1", 1, 1),
    ],
)
def test_a_coefficient_is_zero_only_if_it_is_exactly_zero(summand, at, multiple):
    assert digits(ec.sum(summand, alpha=2, beta=2, kappa=at), mp.zeta(2) * mp.mpf(multiple)) > 48


@given(st.lists(st.tuples(*[st.integers(-3, 3)] * 3), min_size=1, max_size=3), st.integers(-6, 6))
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
def test_rational_summands_at_alpha_1_are_polygamma_values(terms, decades):
    """Each λ/(λ + κ) is x/(i + x) with x = 1/κ. Taking off x·λ, or not, decides whether it converges."""
    x, at = mp.mpf(10) ** -decades, f"1e{decades}"
    summand, oracle, slowest = "lam^2", mp.zeta(2), 0
    for weight, order, taken in terms:
        order = abs(order) + 1
        summand += f" + {weight}*(lam/(lam + kappa))^{order}"
        if order > 1:
            oracle += weight * (-x) ** order * mp.psi(order - 1, 1 + x) / mp.factorial(order - 1)
        elif taken:
            summand += f" - {weight}*lam/{at}"
            oracle -= weight * x * mp.harmonic(x)
        else:
            oracle -= weight * x * mp.harmonic(x)
            slowest += weight
    if slowest:
        with pytest.raises(ec.InputError, match="diverges"):
            ec.sum(summand, alpha=1, kappa=at)
    else:
        assert digits(ec.sum(summand, alpha=1, kappa=at), oracle) > 40


def test_the_regimes_of_equation_74():
    result = ec.sum("(kappa/(lam + kappa))**2 * v2", order=2)
    assert result.convergence == (beta > 1,)
    continuum, first_modes, edge, next_edge = result.regimes
    assert continuum.conditions == (beta < 2 * alpha + 1,)
    assert first_modes.terms[0] == (2, sympy.zeta(beta - 2 * alpha))
    power, constant = continuum.terms[0]
    at = {alpha: sympy.Rational(7, 3), beta: sympy.Rational(9, 5), kappa: 3}
    assert abs((constant * kappa**power / EQ_74).subs(at).evalf(30) - 1) < 1e-25
    assert sympy.expand(edge.terms[0][1] - sympy.EulerGamma + (1 + sympy.log(kappa)) / alpha) == 0
    assert next_edge.conditions[0].rhs == 3 * alpha + 1
    assert result.checked


def test_a_logarithm_just_past_the_order_joins_the_remainder():
    (regime,) = ec.sum("v2/(lam + kappa)", alpha=2, beta=5, order=1).regimes
    assert regime.remainder == kappa * sympy.log(kappa)


@pytest.mark.parametrize(
    "summand",
    [
        "1 - kappa/(lam + kappa)",
        "1/(1 + kappa/lam)",
        "(lam^2 + lam*kappa)/(lam^2 + 2*lam*kappa + kappa^2)",
        "2*lam/sqrt(2*lam + 2*kappa)/sqrt(8*kappa + 8*lam)*2",
        "sqrt(λ/(λ + κ)) * (sqrt(λ/(λ + κ)) + 1) - (1 + κ/λ)^-0.5",
    ],
)
def test_however_it_is_written(summand):
    found, plain = (ec.sum(each, alpha="3/2", kappa=0.01) for each in (summand, "lam/(lam + kappa)"))
    assert (found.value, found.convergence, found.regimes) == (plain.value, plain.convergence, plain.regimes)


HALVES = st.integers(-2, 6).map(lambda halves: f"({halves}/2)")
PRODUCTS = st.builds(
    "{}*lam^{}*v2^{}*kappa^{}/(lam + kappa)^{}".format,
    st.sampled_from([1, -2, 3]),
    HALVES,
    st.sampled_from([2, 3]),
    HALVES,
    HALVES,
)


@given(st.lists(PRODUCTS, min_size=1, max_size=3), st.sampled_from([1, 1.5, 2]), st.sampled_from([2, 2.5]))
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
def test_any_sum_passes_its_check_at_exponents_where_poles_often_meet(products, a, b):
    assert ec.sum(" + ".join(products), alpha=a, beta=b).checked


def test_several_families_with_one_exponent_given():
    result = ec.sum("lam/(lam + kappa) + v2^2/(lam + kappa)", alpha=2, order=2)
    assert result.checked
    assert {regime.name for regime in result.regimes} == {"the continuum term leads", "poles meet"}


def test_the_check_fails_on_a_slightly_wrong_last_term(monkeypatch):
    right = any_sum.zeta_factor
    wrong = lambda term, j, exponents: right(term, j, exponents) * (1 + sympy.Rational(j == 2, 10**6))  # noqa: E731
    monkeypatch.setattr(any_sum, "zeta_factor", wrong)
    result = ec.sum("lam/(lam + kappa)", alpha=1.3)
    assert not result.checked
    assert "FAILED" in str(result)


@pytest.mark.parametrize(
    ("summand", "options", "reason"),
    [
        ("kappa/(lam + kappa)", {}, "diverges for every"),
        ("lam/(lam + kappa)", {"alpha": 1}, "needs alpha > 1"),
        ("sqrt(lam + kappa) - sqrt(kappa)", {"alpha": 0.9}, "needs alpha > 1"),
        ("v2*lam", {"beta": -1, "alpha": 2}, "needs beta > 1 - alpha"),
        ("lam/(lam + 2*kappa)", {}, "not supported"),
        ("exp(-lam/kappa)", {}, "not supported"),
        ("lam/(1 + kappa)", {}, "not a rational power of kappa"),
        ("lam^(1/alpha)*v2", {}, "only if they are given"),
        ("sum(lam)", {}, "summand alone"),
        ("lam*sqrt(lam - kappa)^2", {"alpha": 2, "kappa": 0.5}, "no real value"),
        ("v2/lam - 1", {}, "but for any at which"),
        ("lam*n", {}, "unknown symbol"),
        ("(lam + v2 + kappa)^100", {}, "too large"),
        ("(lam/(lam + kappa))^100", {"alpha": 100}, "so steep"),
        ("sqrt(1 + lam/kappa) - 1", {"alpha": 2, "kappa": 1e60}, "cancel so nearly"),
        ("lam*v2", {"alpha": 2, "kappa": 1}, "needs beta too"),
        ("lam", {"alpha": float("nan")}, "alpha is nan"),
        ("lam", {"alpha": 2, "kappa": 0}, "kappa is 0"),
        ("lam", {"order": 0}, "order is 0"),
        (3, {}, "as text"),
    ],
)
def test_a_refusal_gives_its_reason(summand, options, reason):
    with pytest.raises(ec.InputError, match=reason):
        ec.sum(summand, **options)
