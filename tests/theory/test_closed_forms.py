"""The plain float formulas, held to the claims that print them and to the exact estimates."""

from fractions import Fraction

import numpy as np
import pytest
from support import exact_risk

import eigencheck as ec
from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.post import general as post
from eigencheck.language import symbols as s
from eigencheck.numeric.spectrum import SpectrumPoint

STATEMENTS = {claim.id: claim.statements for claim in CLAIMS}
EXPONENTS = [
    (1.5, 1.5),
    (3, 1.2),
    (2, 3 - 1e-9),
    (2, 3 + 1e-13),
    (1 + 1e-9, 2.5),
    (4, 1 + 1e-9),
    (10, 21 - 1e-9),
]


def printed(claim, **values):
    return exact_risk.value(STATEMENTS[claim][0].rhs, {getattr(s, name): x for name, x in values.items()})


@pytest.mark.parametrize(("alpha", "beta"), [*EXPONENTS, (2, 3)])
@pytest.mark.parametrize(("r", "relative_noise"), [(0, 0), (0.25, 3), (1 - 2**-20, 0.1)])
def test_lemma_10(alpha, beta, r, relative_noise):
    beside_the_pole = Fraction(beta) + Fraction("1e-50")
    values = {"r": r, "fitting_ratio": r**2, "relative_noise": relative_noise}
    exact = printed("eq-82", alpha=alpha, beta=beside_the_pole, n=1000, **values)
    assert ec.powerlaw_risk(alpha, beta, 1000, r**2, relative_noise) == pytest.approx(
        float(exact), rel=1e-12, abs=0
    )


@pytest.mark.parametrize(("alpha", "beta"), EXPONENTS)
@pytest.mark.parametrize("relative_noise", [0, 0.3, 12, 1e9])
def test_theorem_2(alpha, beta, relative_noise):
    def equation_9(r):
        return printed("eq-9", alpha=alpha, beta=beta, relative_noise=relative_noise, r=r)

    r = np.sqrt(ec.optimal_fitting_ratio(alpha, beta, relative_noise))
    if r == 0:
        assert equation_9(0) <= 0
    else:
        assert equation_9(r * (1 - 1e-12)) > 0 > equation_9(min(r * (1 + 1e-12), 1))


@pytest.mark.parametrize(("alpha", "beta"), EXPONENTS)
def test_corollary_1(alpha, beta):
    exact = printed("eq-11", alpha=alpha, beta=beta)
    assert ec.interpolation_threshold(alpha, beta) == pytest.approx(float(exact), rel=1e-14)


@pytest.mark.parametrize(("alpha", "beta", "relative_noise"), [(2, 1.5, 0), (1.5, 2.5, 1), (1.5, 2.5, 4)])
def test_the_exact_optimum_tends_to_the_closed_forms(alpha, beta, relative_noise):
    task, n = ec.Task.powerlaw(alpha, beta), 1e10
    best = ec.optimal_ridge(task, n, noise=ec.noise_from_relative(task, n, relative_noise))
    ratio = ec.optimal_fitting_ratio(alpha, beta, relative_noise)
    assert best.fitting_ratio == pytest.approx(ratio, rel=1e-8, abs=0)
    assert best.test == pytest.approx(
        ec.powerlaw_risk(alpha, beta, n, ratio, relative_noise), rel=1e-8, abs=0
    )
    assert (ratio == 0) == (relative_noise <= ec.interpolation_threshold(alpha, beta))


@pytest.mark.parametrize(
    ("claim", "field"),
    [("eq-38", "bias_d"), ("eq-39", "variance_d"), ("eq-42", "bias_df"), ("eq-43", "variance_df")],
)
def test_bias_variance_splits(claim, field):
    task, point = ec.Task([1, 0.1, 1e-3], [1, 0.3, 0.2], [2, 30, 500], noise=0.25), (40, 70, 0.01)
    statement = STATEMENTS[claim][0]
    solved = SpectrumPoint(exact_risk.problem(task, *point))
    exact = exact_risk.value(statement.setting.unfold(statement.rhs), solved)
    assert getattr(ec.predict(task, *point), field) == pytest.approx(float(exact), rel=1e-12)


def test_the_posts_formulas_for_a_diagonal_and_a_rotated_covariance():
    rng = np.random.default_rng(0)
    variances, beta = rng.lognormal(0, 2, 12), rng.normal(size=12)
    rotation = np.linalg.qr(rng.normal(size=(12, 12)))[0]
    point = SpectrumPoint(
        exact_risk.problem(ec.Task(variances, variances * beta**2, noise=0.7), Fraction(4), np.inf, 0)
    )
    setting = STATEMENTS["post-bias"][0].setting
    exact = [exact_risk.value(setting.unfold(formula), point) for formula in (post.BIAS, post.VARIANCE, s.c0)]
    for arguments in (
        (variances, beta),
        (np.diag(variances), beta),
        (rotation * variances @ rotation.T, rotation @ beta),
    ):
        risk = ec.least_squares_risk(*arguments, p_over_n=3, noise=0.7)
        assert [risk.bias, risk.variance, risk.c0] == pytest.approx(exact, rel=1e-10)


def test_isotropic_least_squares_on_both_sides_of_the_peak():
    frame = ec.least_squares_risk(np.ones(10), np.ones(10), p_over_n=[0.25, 1, 5], noise=2).to_frame()
    np.testing.assert_allclose(frame.bias, [0, 0, 8])
    np.testing.assert_allclose(frame.variance, [2 / 3, np.inf, 0.5])
    np.testing.assert_allclose(frame.c0, [np.inf, np.inf, 1 / 20])


def test_a_singular_covariance_keeps_its_rank():
    factor = np.random.default_rng(0).normal(size=(40, 10))
    risk = ec.least_squares_risk(factor @ factor.T, np.ones(40), p_over_n=2, noise=1)
    assert risk.variance == pytest.approx(10 / (20 - 10))
