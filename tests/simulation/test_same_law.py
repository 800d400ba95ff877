"""The trials have the distribution of plain regressions on independent Gaussian matrices."""

import math

import numpy as np
import pytest
from scipy import stats
from support.drawn_kernel import draw_kernel
from support.plain_regression import explicit_modes, plain_trials

import eigencheck as ec
from eigencheck.simulation import regression

TRIALS = 2000
# About 100 comparisons are made, so a new seed fails one of them about once in 1,000 runs.
SIGNIFICANCE = 1e-5
SHORT = ec.Task.powerlaw(1.5, 1.5, modes=25, noise=0.3)
# Long enough for its tail to be replaced.
LONG = ec.Task.powerlaw(1.1, 1.3, modes=300)
LEVELS = ec.Task([1, 0.1, 0.01, 0], [1, 2, 0.5, 0.2], [2, 5, 60, 3])
LOW_RANK = ec.Task([3, 1, 0.2], [1, 1, 1], [1, 2, 1], noise=0.1)


@pytest.mark.parametrize(
    ("task", "n", "k"),
    [
        *((SHORT, n, k) for n, k in [(5, math.inf), (10, 4), (10, 10), (5, 12), (27, 30)]),
        *((LONG, n, k) for n, k in [(5, math.inf), (10, 5), (5, 10)]),
        *((LEVELS, n, k) for n, k in [(10, math.inf), (10, 6), (5, 20)]),
        *((LOW_RANK, n, k) for n, k in [(10, math.inf), (10, 3), (10, 8), (2, 3)]),
    ],
)
def test_each_error_has_the_law_of_plain_regression(task, n, k):
    ridges = [0, 0.1, 3]
    ours = ec.simulate(task, n, k, ridges, TRIALS)
    test, train = plain_trials(task, n, k, ridges, TRIALS, seed=1)
    assert stats.ks_2samp(ours.test_trials, test, method="asymp").pvalue.min() > SIGNIFICANCE
    assert (
        stats.ks_2samp(ours.train_trials.round(15), train.round(15), method="asymp").pvalue.min()
        > SIGNIFICANCE
    )


@pytest.mark.parametrize(("n", "k"), [(24, 30), (30, 24), (24, math.inf)])
def test_a_dense_finish_keeps_the_law(monkeypatch, n, k):
    monkeypatch.setattr(regression, "STEP_COST", 1e30)
    monkeypatch.setattr(regression, "LEAST_GAIN", 1)
    task, ridges = ec.Task([1, 0.1, 0.01, 1e-3], [1, 2, 0.5, 0.2], [2, 5, 12, 90], noise=0.1), [0, 0.01]
    assert regression.Regression(task, n, k, np.array(ridges)).expects_finish
    ours, (test, train) = ec.simulate(task, n, k, ridges, TRIALS), plain_trials(task, n, k, ridges, TRIALS, 1)
    assert stats.ks_2samp(ours.test_trials, test, method="asymp").pvalue.min() > SIGNIFICANCE
    assert stats.ks_2samp(ours.train_trials[:, 1], train[:, 1], method="asymp").pvalue > SIGNIFICANCE


def test_the_comparison_notices_one_sample_more():
    ours = ec.simulate(SHORT, 10, 4, 0.1, TRIALS)
    _, train = plain_trials(SHORT, 12, 4, [0.1], TRIALS, seed=1)
    assert stats.ks_2samp(ours.train_trials, train[:, 0], method="asymp").pvalue < SIGNIFICANCE


@pytest.mark.parametrize(("n", "modes"), [(5, 15), (12, 5), (10, 10**9)])
def test_the_mean_is_the_exact_one_on_a_flat_spectrum(n, modes):
    """The inverse Wishart mean has a − b − 1 where the estimate has a − b."""
    task = ec.Task([1.0], [0.5], [modes], noise=2)
    small, large = sorted((n, modes))
    exact = 0.5 * (1 - small / modes) + 2 * (1 + small / (large - small - 1))
    result = ec.simulate(task, n, trials=8000)
    assert result.test == pytest.approx(exact, abs=4.5 * result.test_sem)
    if modes < 100:
        assert abs(result.test - ec.predict(task, n).test) > 4.5 * result.test_sem


def test_a_drawn_kernel_has_the_law_of_an_explicit_one():
    def statistics(kernel, labels):
        return *np.linalg.eigvalsh(kernel)[[0, -1]], labels @ np.linalg.solve(kernel, labels), kernel[0, 1]

    task, random = LONG.with_noise(0.5), np.random.default_rng(0)
    eigenvalues, target = explicit_modes(task)
    plain = [
        statistics(data * eigenvalues @ data.T, data @ target + random.normal(0, 0.5**0.5, 6))
        for data in random.standard_normal((1000, 6, target.size))
    ]
    ours = [statistics(*draw_kernel(task, 6, seed)) for seed in range(1000)]
    assert stats.ks_2samp(ours, plain, method="asymp").pvalue.min() > SIGNIFICANCE
