"""Statements about power laws at every n and ridge."""

import mpmath
import pytest
from sympy import Rational, sqrt, zeta

from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.estimates import power_law
from eigencheck.language.operators import ModeIntegral, ModeSum
from eigencheck.language.statements import Identity, Inequality
from eigencheck.language.symbols import alpha, beta, delta, kappa, lam, n, q, v2, z
from eigencheck.symbolic.models import sum_bounds
from eigencheck.symbolic.prover import prove

LEARNED, MISSED = lam / (lam + kappa), kappa**2 * v2 / (lam + kappa) ** 2
PURE, ANY_BETA = power_law(pure=True), power_law(pure=True, any_beta=True)
WHOLE = ModeIntegral(LEARNED, 0)


def outcome(statement):
    return prove(statement, [sum_bounds.cases(statement)], brief=False).outcome


@pytest.mark.parametrize(
    "name",
    [
        *("eq-75", "appendix-i-first-integral", "appendix-i-other-integrals"),
        *("extra-lemma-1-bounds", "extra-lemma-2-bounds"),
    ],
)
def test_the_shipped_bounds_are_proved(name):
    (claim,) = (claim for claim in CLAIMS if claim.id == name)
    assert {outcome(statement) for statement in claim.statements} == {"supports"}


@pytest.mark.parametrize(
    "statement",
    [
        Inequality(q, z, power_law(), "<"),
        Identity(z - q, ModeSum(kappa * lam / (lam + kappa) ** 2), power_law()),
        Identity(n, z + delta / kappa, power_law()),
        Identity(n, z, power_law(ridge="zero")),
        Identity(ModeSum(lam * v2), zeta(alpha + beta), ANY_BETA),
        Inequality(
            ModeSum(MISSED), ModeIntegral(MISSED, 1), power_law(pure=True, given=(beta > 2 * alpha,)), ">"
        ),
        Inequality(ModeIntegral(MISSED, 0), 0, power_law(any_beta=True, given=(beta < 2 * alpha,)), ">"),
    ],
)
def test_true_statements_are_proved(statement):
    assert outcome(statement) == "supports"


@pytest.mark.parametrize(
    "statement",
    [
        # The first modes may be off the power law.
        Inequality(z, WHOLE - 1, power_law(), ">"),
        Identity(ModeSum(lam), zeta(alpha), power_law()),
        # These diverge somewhere.
        Inequality(ModeIntegral(MISSED, 0), 0, ANY_BETA, ">"),
        Inequality(ModeSum(sqrt(lam)), 0, PURE, ">"),
        # A summand with a peak can exceed its integral.
        Inequality(ModeSum(MISSED), ModeIntegral(MISSED, 0), PURE, "<"),
        Identity(n, z, PURE),
        # This is true, since z < ζ(α)/κ, but it fails for some values that the bounds allow.
        Inequality(z * kappa, zeta(alpha), PURE, "<"),
    ],
)
def test_what_the_bounds_do_not_settle_is_undecided(statement):
    assert outcome(statement) == "undecided"


def test_a_wrong_integral_is_refuted_only_where_every_kappa_is_reached():
    assert outcome(Inequality(WHOLE, 1, PURE, ">")) == "refutes"
    assert outcome(Inequality(WHOLE, 1, power_law(pure=True, ridge="zero"), ">")) == "undecided"


@pytest.mark.parametrize("summand", [LEARNED, MISSED, (lam / (lam + kappa)) ** Rational(3, 2)])
def test_the_beta_integrals_agree_with_quadrature(summand):
    point = {alpha: Rational(5, 2), beta: Rational(7, 3), kappa: Rational(1, 7)}
    statement = Identity(ModeIntegral(summand, 0), 0, PURE)
    written = next(sum_bounds.cases(statement)).write(statement.lhs).subs(point)

    def in_log_index(x):
        i = mpmath.exp(x)
        return i * mpmath.mpf(summand.subs({lam: i**-2.5, v2: i ** (-7 / 3), **point}))

    assert float(written) == pytest.approx(
        mpmath.quad(in_log_index, [-40, -4, 0, 4, 40], maxdegree=3), rel=1e-6
    )
