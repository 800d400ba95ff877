"""The sphere's model, on statements whose truth is known and against sums over many explicit levels."""

from dataclasses import replace

import pytest
from support.expected import REFUTED
from sympy import Rational, S, log, sqrt

from eigencheck.claims.estimates import sphere
from eigencheck.claims.more_is_better import appendix_f_spheres
from eigencheck.language.operators import ModeSum
from eigencheck.language.statements import Expansion, Growth, Limit
from eigencheck.language.symbols import d, delta, gamma, high_mu, high_p, k, kappa, lam, n, noise, q, v2
from eigencheck.language.symbols import test as risk
from eigencheck.symbolic.core.cases import domains
from eigencheck.symbolic.core.growth import LARGE, Scale
from eigencheck.symbolic.models.level_sums import HighLevels, LowLevels, products
from eigencheck.symbolic.witness import WITNESS
from eigencheck.verification.witness import Run

PROPORTIONAL, WIDE, NARROW = (sphere(regime=regime) for regime in ("proportional", "wide", "narrow"))
CORRECTED = appendix_f_spheres.EQ_59_CORRECTED


def judged(statement):
    return WITNESS.judge(statement, Run())


@pytest.mark.parametrize("claim", appendix_f_spheres.CLAIMS, ids=lambda claim: claim.id)
def test_each_claim_is_proved_or_is_refuted_and_corrected(claim):
    found = [judged(statement) for statement in claim.statements]
    refutations = [each for each in found if each.outcome != "supports"]
    assert bool(refutations) == (claim.id in REFUTED)
    assert all(each.outcome == "refutes" and each.counterexample.enclosures for each in refutations)
    for statement in claim.correction.statements if claim.correction else ():
        assert judged(statement).outcome == "supports"


@pytest.mark.parametrize(
    ("statement", "outcome"),
    [
        # Level 0 alone keeps Σ λ² above a constant.
        (Limit(risk, high_p + noise + 1 / (d * ModeSum(lam**2)), NARROW), "supports"),
        (Limit(ModeSum(lam**2), 0, WIDE), "refutes"),
        (Limit(ModeSum(lam * kappa / (lam + kappa) / (lam + gamma)) / n, 0, WIDE), "refutes"),
        # dγ only converges, yet the corrected equation 59 is right to O(1/d).
        (Expansion(risk, CORRECTED, appendix_f_spheres.PROPORTIONAL, 1 / d), "supports"),
        # The exponents may be as near to each other, or as far apart, as one likes.
        (Growth(k / n, d ** Rational(1, 100), WIDE, "Omega"), "refutes"),
        (Growth(k / n, d**10, WIDE, "O"), "refutes"),
        (Limit(log(d) * n / k, 0, WIDE), "supports"),
        # It holds for c < 2.
        (Growth(q, d**2, WIDE, "O"), "refutes"),
        (Limit(gamma * n, high_mu + delta, WIDE), "supports"),
        (Limit(gamma * n, high_mu, WIDE), "refutes"),
    ],
)
def test_statements_of_known_truth(statement, outcome):
    assert judged(statement).outcome == outcome


def test_what_holds_only_with_few_levels_is_not_proved():
    assert judged(Growth(ModeSum(sqrt(lam)), d, PROPORTIONAL, "O")).outcome == "undecided"


def test_a_condition_narrows_the_setting():
    statement = Limit(risk, high_p, WIDE)
    assert judged(statement).outcome == "refutes"
    assert (
        judged(replace(statement, setting=sphere(regime="wide", given=(noise <= 0,)))).outcome == "supports"
    )


@pytest.mark.parametrize(("run", "levels"), [(LowLevels, range(1, 3)), (HighLevels, range(3, 9))])
@pytest.mark.parametrize(
    "summand", [lam / (lam + gamma), (lam / (lam + gamma)) ** 2, lam**2, v2 * lam / (lam + gamma) ** 2]
)
def test_the_bounds_on_a_run_of_levels_hold_for_explicit_sums(run, levels, summand):
    summand = summand.subs(gamma, LARGE ** Rational(-5, 2))
    exact = sum(
        (j + 1) * LARGE**j * summand.subs(dict.fromkeys((lam, v2), LARGE**-j / (j + 1))) for j in levels
    )
    scale = Scale(*domains([LARGE, high_mu, high_p], []))
    series = scale.expand(sum(x * run(2, *term) for term, x in products(summand).items()))
    # Each level has both powers 1, so each fixed total is the number of levels.
    known = sum((len(levels) * scale.formula(size) for size in series.terms), S.Zero)
    error = sum(map(scale.formula, series.errors))
    assert abs(((exact - known) / error).subs(LARGE, 10**20)) < 10
