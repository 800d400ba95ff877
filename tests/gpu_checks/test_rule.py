"""The rule of evidence, on made-up measurements whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from sympy import Rational, S, log, sqrt

from eigencheck import Task
from eigencheck.gpu_checks import rule
from eigencheck.gpu_checks.formulas import Scope
from eigencheck.gpu_checks.study import Cell, Sample, Study, jackknife, measured
from eigencheck.language.symbols import lam, mse_test, n
from eigencheck.verification.evidence import Outcome

TASK = Task([1, 0.5], [1, 1], [1000, 1000])
TOLERANCE = 0.02


def study(mean=lambda size: 1 + 1 / size, scatter=0.005):
    random = np.random.default_rng(0)

    def sample(size):
        trials = mean(size) + scatter * random.standard_normal((32, 1))
        return Sample("made up", Scope(TASK, size, given={mse_test: measured(trials)}), [Cell({}, 0, "")])

    return Study("", {size: [sample(size)] for size in (8, 64, 512)})


def decide(formula, data=None, rival=2):
    stages, control = (rule.compare(data or study(), mse_test, S(each)) for each in (formula, rival))
    return rule.decide(stages, TOLERANCE, control)


def test_the_true_limit_is_supported():
    assert decide(1) == (Outcome.SUPPORTS, "")


@pytest.mark.parametrize(
    "formula", [Rational(103, 100), Rational(97, 100), 0, -1, n, 1 / n, S(10) ** 300, log(-n), S.NaN, lam]
)
def test_a_wrong_or_undefined_formula_is_refuted(formula):
    assert decide(formula)[0] is Outcome.REFUTES


@pytest.mark.parametrize("correction", [50 / n, -(10**6) / n, 3 / n ** Rational(2, 3)])
def test_a_vanishing_correction_is_never_refuted(correction):
    outcome, reason = decide(1 + correction)
    assert outcome is Outcome.UNDECIDED
    assert "still closing" in reason


def test_few_or_scattered_trials_earn_nothing():
    outcome, reason = decide(1, study(scatter=0.2))
    assert outcome is Outcome.UNDECIDED
    assert "crosses the tolerance" in reason


def test_a_gap_that_does_not_shrink_is_not_supported():
    outcome, reason = decide(1, study(mean=lambda size: 1.01))
    assert outcome is Outcome.UNDECIDED
    assert "shrink" in reason


def test_data_that_accept_the_rival_support_nothing():
    outcome, reason = decide(1, rival=Rational(101, 100))
    assert outcome is Outcome.UNDECIDED
    assert "wrong formula" in reason


def test_errors_of_the_stated_resolution_are_refuted():
    resolution = rule.resolution(rule.compare(study(), mse_test, S.One), TOLERANCE)
    assert TOLERANCE < resolution <= 2 * TOLERANCE
    assert {decide(1 + sign * resolution)[0] for sign in (1, -1)} == {Outcome.REFUTES}


@pytest.mark.parametrize(
    ("bound", "outcome"),
    [
        (Rational(1, 2), Outcome.SUPPORTS),
        (2, Outcome.REFUTES),
        (1, Outcome.UNDECIDED),
        (sqrt(-n), Outcome.REFUTES),
    ],
)
def test_an_observation_needs_its_whole_interval_on_one_side(bound, outcome):
    data = study(mean=lambda size: 1)
    stage = rule.compare(Study("", data.stages, gap=np.subtract), mse_test, S(bound))[-1]
    assert rule.observe(stage) is outcome


def test_the_interval_of_a_mean_is_students():
    trials = np.random.default_rng(1).exponential(size=45)
    centre, radius = rule.Interval.of(jackknife(trials))
    expected = stats.t.interval(rule.CONFIDENCE, 44, trials.mean(), stats.sem(trials))
    assert (centre - radius, centre + radius) == pytest.approx(expected)


def test_the_interval_of_a_ratio_of_dependent_means_covers_the_truth():
    shared, own = np.random.default_rng(2).standard_normal((2, 128, 20_000))
    centre, radius = rule.Interval.of(jackknife(6 + shared + own / 3) / jackknife(3 + shared))
    assert np.mean(np.abs(centre - 2) < radius) == pytest.approx(rule.CONFIDENCE, abs=0.004)


def test_a_group_is_judged_by_its_mean_gap():
    trials = np.tile([1.0, 2.0, 4.0], (4, 1))
    cells = [Cell({}, 0, "", "pair"), Cell({}, 0, ""), Cell({}, 0, "", "pair")]
    sample = Sample("made up", Scope(TASK, 8, given={mse_test: measured(trials)}), cells)
    (stage,) = rule.compare(Study("", {8: [sample]}), mse_test, S(2))
    assert stage.gaps.centre == pytest.approx([(1 - 0.5) / 2, 0])
