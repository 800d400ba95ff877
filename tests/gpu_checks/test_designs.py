"""Each kind of design against a known closed form, with a false one refuted on the same data."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sympy import Max, Piecewise, Rational, S, oo, sqrt

from eigencheck.gpu_checks.rule import Interval
from eigencheck.gpu_checks.scope import Scope
from eigencheck.gpu_checks.trials import Plan
from eigencheck.gpu_checks.witness import WITNESS
from eigencheck.language import experiments as e
from eigencheck.language.experiments import Design, Entries, Experiment, Features, Grid, Modes, Ridge
from eigencheck.language.operators import ModeSum
from eigencheck.language.statements import Estimate
from eigencheck.language.symbols import declare, lam, n, v2
from eigencheck.verification.evidence import Outcome
from eigencheck.verification.witness import Run

aspect, members = (declare(name, name, "", positive=True) for name in ("aspect", "members"))
penalty = declare("penalty", "l", "")
p, NOISE = aspect * n, Rational(1, 2)
ISOTROPIC = Design(n, Modes(p, 1, 1 / p), NOISE)

# Marchenko and Pastur's law gives all of these, for ‖β‖ = 1 and the ridge n·penalty.
KAPPA = (penalty + aspect - 1 + sqrt((penalty + aspect - 1) ** 2 + 4 * penalty)) / 2
INFLATION = 1 / (1 - aspect / (1 + KAPPA) ** 2)
BIAS, VARIANCE = INFLATION * (KAPPA / (1 + KAPPA)) ** 2, NOISE * (INFLATION - 1)
TEST = BIAS + VARIANCE + NOISE
RIDGES = {aspect: 2}, {penalty: (0.1, 1)}


def assert_tells_apart(
    measured, formula, false, design, *axes, estimator=None, trials=None, explicit_up_to=1000
):
    experiment = Experiment(
        design=design,
        estimator=estimator or Ridge(n * penalty if any(penalty in axis for axis in axes) else 0),
        sweep=e.growing(n, trials or {8: 4096, 128: 32}, *axes, explicit_up_to=explicit_up_to),
        tolerance=0.05,
        rival=false,
    )
    found = [
        WITNESS.judge(Estimate(measured, each, experiment), Run(brief=True)) for each in (formula, false)
    ]
    assert [each.outcome for each in found] == [Outcome.SUPPORTS, Outcome.REFUTES], [x.summary for x in found]


@pytest.mark.parametrize(
    ("measured", "formula", "false"),
    [
        (e.test_error, TEST, TEST / INFLATION),
        (e.train_error, (penalty / KAPPA) ** 2 * TEST, penalty / KAPPA * TEST),
        (e.bias, BIAS, BIAS / INFLATION),
        (e.variance, VARIANCE, NOISE * INFLATION),
        (
            ModeSum(e.SampleMean(1 / (e.sample_lam + penalty))) / p,
            KAPPA / (penalty * (1 + KAPPA)),
            1 / (1 + penalty),
        ),
        (e.KernelTrace(1 / (e.sample_lam + n * penalty)), 1 / KAPPA, 1 / (aspect + penalty)),
    ],
    ids=["test", "train", "bias", "variance", "resolvent", "kernel resolvent"],
)
def test_isotropic_ridge_regression(measured, formula, false):
    assert_tells_apart(measured, formula, false, ISOTROPIC, *RIDGES)


@pytest.mark.parametrize("entries", [Entries("rademacher"), Entries("heavy-tailed", 9)], ids=str)
def test_entries_that_are_not_gaussian(entries):
    assert_tells_apart(e.variance, VARIANCE, NOISE * INFLATION, replace(ISOTROPIC, entries=entries), *RIDGES)


def test_a_negative_ridge():
    assert_tells_apart(
        e.variance, VARIANCE, VARIANCE.subs(penalty, -penalty), ISOTROPIC, {aspect: 8}, {penalty: -0.4}
    )


def test_least_squares_on_both_sides_of_the_peak():
    risk = Piecewise(
        (NOISE * aspect / (1 - aspect), aspect < 1), (1 - 1 / aspect + NOISE / (aspect - 1), True)
    )
    assert_tells_apart(e.risk, risk, risk - Max(1 - 1 / aspect, 0), ISOTROPIC, {aspect: (0.25, 2)})


def test_a_bias_that_is_exactly_zero_is_not_refuted():
    sweep = e.growing(n, {8: 4096, 128: 32}, {aspect: (0.25, 2)})
    statement = Estimate(
        e.bias, Max(1 - 1 / aspect, 0), Experiment(design=ISOTROPIC, sweep=sweep, tolerance=0.05, rival=1)
    )
    assert "inside the tolerance" in WITNESS.judge(statement, Run(brief=True)).summary


def test_one_fixed_coefficient_at_a_size_that_only_simulate_reaches():
    design = Design(n, [Modes(1, 1, 1), Modes(p - 1)], NOISE)
    assert_tells_apart(
        e.test_error, TEST, TEST / INFLATION, design, *RIDGES, trials={8: 4096, 2**24: 8}, explicit_up_to=8
    )


def test_unseen_features():
    """Section 5 of Hastie, Montanari, Rosset and Tibshirani, with a third of the signal unseen."""
    unseen = Rational(1, 3)
    design = Design(n, [Modes(p, 1, (1 - unseen) / p), Modes(n, 1, unseen / n, seen=False)], NOISE)
    well_specified = (1 - unseen) * (1 - 1 / aspect) + unseen + NOISE / (aspect - 1)
    assert_tells_apart(e.risk, well_specified + unseen / (aspect - 1), well_specified, design, {aspect: 2})


def test_covariate_shift():
    """The fit projects on a uniformly random subspace, which mixes the modes."""
    design = Design(
        n, [Modes(p / 2, 1, 2 / p, test_eigenvalue=3), Modes(p / 2, 1, 0, test_eigenvalue=0.2)], NOISE
    )
    missed, mean = 1 - 1 / aspect, ModeSum(e.test_lam) / p
    risk = missed**2 * ModeSum(e.test_lam * v2) + mean * (missed / aspect + NOISE / (aspect - 1))
    assert_tells_apart(e.risk, risk, mean * (missed + NOISE / (aspect - 1)), design, {aspect: 2})


def test_an_ensemble_of_random_feature_models():
    """LeJeune, Javadi and Baraniuk's ensembles of least squares, each on a random quarter of the space."""
    share = Rational(1, 4)
    alone = (1 - share + NOISE) / (1 - share * aspect)
    paired = ((1 - share) ** 2 + NOISE) / (1 - share**2 * aspect)
    design, axes = replace(ISOTROPIC, features=Features(share * p)), ({aspect: 2}, {members: (1, 3, oo)})
    formula = alone / members + paired * (1 - 1 / members)
    false = alone / members + ((1 - share) ** 2 + NOISE) * (1 - 1 / members)
    assert_tells_apart(e.test_error, formula, false, design, *axes, estimator=Ridge(0, members))


def test_a_limiting_measure():
    """The quantiles of the uniform law on [0, 2], whose moments are 1 and 4/3."""
    design = Design(n, Modes(p, 2 * (e.mode - S.Half) / p))
    second_moment = ModeSum(e.SampleMean(e.sample_lam**2)) / p
    assert_tells_apart(
        second_moment,
        Rational(4, 3) + aspect,
        1 + aspect,
        design,
        {aspect: (0.5, 2)},
        trials={8: 4096, 128: 128},
    )


def test_a_listed_spectrum():
    """Least squares has the same variance in any coordinates, and its coefficients' error does not."""
    design = Design(
        n, [replace(each, test_eigenvalue=1) for each in e.listed([4, 0.5], [1, 1], p / 2)], NOISE
    )
    variance = NOISE * aspect / (1 - aspect)
    assert_tells_apart(e.variance, variance * ModeSum(1 / lam) / p, variance, design, {aspect: 0.25})


@pytest.mark.parametrize("coefficients", ["fixed", "random"])
def test_an_ensemble_under_shift_is_plain_regression_with_noise_and_real_coefficients(coefficients):
    eigenvalues, power, tested = np.array([[2, 1, 0.5, 0.25, 1], [1, 0, 0.5, 0.25, 0.5], [1, 3, 0.5, 1, 2]])
    seen, (samples, features, fits, trials) = np.arange(5) < 4, (4, 3, 3, 100_000)
    modes = [
        Modes(1, *each)
        for each in zip(*(x.tolist() for x in (eigenvalues, power, tested, seen)), strict=True)
    ]
    grid, signs = Grid(samples, 2**14, ({n: samples},)), Entries("rademacher")
    design = Design(n, modes, NOISE, signs, Features(features))
    experiment = Experiment(design=design, estimator=Ridge(0.7, fits), sweep=grid)

    random = np.random.default_rng(0)
    beta = np.sqrt(power / eigenvalues) * (
        1 if coefficients == "fixed" else random.normal(size=(trials, 1, 5))
    )
    # Two training sets for each draw of the features.
    data = random.choice([-1.0, 1.0], (2, trials, samples, 5)) * np.sqrt(eigenvalues)
    labels = np.sum(data * beta, axis=-1, keepdims=True) + np.sqrt(0.5) * random.normal(
        size=(2, trials, samples, 1)
    )
    fitted = 0
    for projection in random.normal(size=(fits, trials, 5, features)) * seen[:, None] / np.sqrt(features):
        inputs = data @ projection
        weights = np.linalg.solve(inputs.mT @ inputs + 0.7 * np.eye(features), inputs.mT @ labels)
        fitted += projection @ weights / fits
    mistakes = (fitted.mT - beta)[:, :, 0]
    expected = {
        e.risk: mistakes[0] ** 2 @ tested,
        e.bias_over_data: (mistakes[0] * mistakes[1]) @ tested,
        e.train_error: np.mean((data @ fitted - labels)[0] ** 2, axis=(1, 2)),
    }
    for observable, plain in expected.items():
        centre, radius = Interval.of(Scope(experiment, experiment, grid, Plan(0)).value(observable))
        assert abs(centre - plain.mean()) < radius + 4 * stats.sem(plain) < 0.04 * centre, observable
