import math

import numpy as np
import pytest
from support import exact_risk, random_tasks

import eigencheck as ec

# Three well-separated levels, of which the middle one carries no signal: the curve has two minima.
LEVELS = [1, 1e-4, 1e-8], [20, 150, 30]


def draw(seed):
    rng = np.random.default_rng(seed)
    task = random_tasks.tail_task(rng, seed % 8 == 0) if seed % 4 == 0 else random_tasks.level_task(rng)
    return task, *random_tasks.sizes(rng, task)


def dense_ridges(task, n, k):
    natural = n * ec.predict(task, min(n, k, task.rank or 1) / 2).gamma or 1.0
    return np.r_[0, natural * np.geomspace(1e-70, 1e70, 4000), np.inf]


@pytest.mark.parametrize("seed", range(120))
def test_no_ridge_beats_the_optimum(seed):
    task, n, k = draw(seed)
    best = ec.optimal_ridge(task, n, k)
    rivals = np.r_[dense_ridges(task, n, k), best.ridge * np.array([0.99, 0.9999, 1.0001, 1.01])]
    assert best.test <= ec.predict(task, n, k, rivals).test.min() * (1 + 1e-11)


def test_the_lower_of_two_minima_wins_whichever_it_is():
    eigenvalues, multiplicities = LEVELS
    ridges = np.geomspace(1e-10, 1e4, 3000)
    winners = []
    for faint_power in (0.05, 2.0):
        task = ec.Task(eigenvalues, [1, 0, faint_power], multiplicities, noise=0.1)
        curve = ec.predict(task, 400, ridge=ridges).test
        assert np.sum((curve[1:-1] < curve[:-2]) & (curve[1:-1] < curve[2:])) == 2
        winners.append(ec.optimal_ridge(task, 400).ridge)
        assert winners[-1] == pytest.approx(ridges[curve.argmin()], rel=0.01)
    assert winners[0] > 1e4 * winners[1]


@pytest.mark.parametrize("noise", [1e-40, 1e-3, 1, 1e12])
@pytest.mark.parametrize("n", [1, 99, 100, 101, 1e12])
def test_isotropic_optimum_is_the_bayesian_ridge(n, noise):
    """With p equal eigenvalues λ it is p λ σ²/Σ v², at any n. At n < p a tiny one is lost in rounding."""
    best = ec.optimal_ridge(ec.Task([3e-50], [2], [100], noise), n)
    rounding = 1e-12 * best.kappa * n if n < 100 else 0
    assert best.ridge == pytest.approx(100 * 3e-50 * noise / 2, rel=1e-10, abs=rounding)


@pytest.mark.parametrize(("n", "k"), [(30, 30), (30, 500), (500, 30), (1e12, 30)])
def test_the_witness_finds_the_optimum_stationary(n, k):
    task = ec.Task([1, 0.03, 1e-3], [1, 0.5, 0.2], [3, 20, 400], noise=0.3)
    ridge = ec.optimal_ridge(task, n, k).ridge
    below, at, above = (
        exact_risk.precise_test(task, n, k, ridge * factor) for factor in (1 - 1e-10, 1, 1 + 1e-10)
    )
    assert below > at < above


def test_optimum_at_zero_and_at_infinity():
    assert ec.optimal_ridge(ec.Task.powerlaw(1.5, 2.5), 1000).ridge == 0
    assert ec.optimal_ridge(ec.Task([1, 0.1], [1, 1]), 10).ridge == 0
    unlearnable = ec.optimal_ridge(ec.Task([1, 0.1, 0], [0, 0, 2], noise=0.5), [1, 2, 10], 5)
    assert unlearnable.ridge.tolist() == [math.inf] * 3
    assert unlearnable.test.tolist() == [2.5] * 3
    assert ec.optimal_ridge(ec.Task([0], [1]), 10).test == 1


def test_optimum_broadcasts_and_falls_with_more_of_either():
    task = ec.Task.powerlaw(1.5, 1.5, noise=0.5)
    sizes = np.geomspace(1, 1e6, 13)
    best = ec.optimal_ridge(task, sizes[:, None], sizes)
    assert np.all(np.diff(best.test, axis=0) < 0)
    assert np.all(np.diff(best.test, axis=1) < 0)
    assert best.ridge[3, 7] == pytest.approx(ec.optimal_ridge(task, sizes[3], sizes[7]).ridge, rel=1e-11)
    assert ec.optimal_ridge(task, []).test.shape == (0,)


def test_an_optimum_outside_float64_is_refused():
    with pytest.raises(ec.InputError, match="outside float64"):
        ec.optimal_ridge(ec.Task([1e-300], [1], noise=1e-20), 5)


@pytest.mark.parametrize("seed", range(60))
def test_ridge_gives_the_fitting_ratio_asked_for(seed):
    task, n, k = draw(seed)
    least = ec.predict(task, n, k).fitting_ratio
    ratios = least + (1 - least) * np.array([0, 1e-40, 1e-9, 0.2, 0.7, 1 - 1e-12, 1])
    ridge = ec.ridge_for_fitting_ratio(task, ratios, n, k)
    assert ridge[0] == 0
    np.testing.assert_allclose(ec.predict(task, n, k, ridge).fitting_ratio, ratios, rtol=1e-10)


def test_an_unreachable_fitting_ratio_is_refused_with_the_least():
    with pytest.raises(ec.InputError, match=r"fitting_ratio is 0\.1, but must be at least 0\.25"):
        ec.ridge_for_fitting_ratio(ec.Task.powerlaw(2, 2), 0.1, n=100, k=50)


@pytest.mark.parametrize(
    ("k", "ridge"), [(math.inf, 0), (math.inf, 1e-5), (700, 0), (700, 0.01), (150, 1e-7)]
)
def test_least_samples_against_trying_every_size(k, ridge):
    task = ec.Task([1, 1e-6, 1e-12], [1, 1e-3, 1e-4], [200, 1000, 2000], noise=1e-5)
    curve = ec.predict(task, np.arange(1, 30_000), k, ridge).test
    dips = curve[1:-1][(curve[1:-1] < curve[:-2]) & (curve[1:-1] < curve[2:])]
    errors = np.r_[2, 0.9, 0.3, curve[-1] * 1.001, dips * (1 + 1e-9), dips * (1 - 1e-9)]
    errors = errors[errors > curve.min()]
    expected = [1 + np.argmax(curve <= error) for error in errors]
    assert ec.samples_for_error(task, errors, k, ridge).tolist() == expected


@pytest.mark.parametrize(("ridge", "error"), [(0, 2e-5), ("optimal", 1e-3)])
def test_least_samples_far_out(ridge, error):
    task = ec.Task.powerlaw(2, 1.5, noise=1e-6)
    n = ec.samples_for_error(task, error, ridge=ridge) - np.array([1, 0])
    before, at = (ec.optimal_ridge(task, n) if ridge else ec.predict(task, n)).test
    assert before > error >= at


@pytest.mark.parametrize("ridge", [0, 1, math.inf])
def test_an_error_below_the_noise_is_never_reached(ridge):
    assert ec.samples_for_error(ec.Task.powerlaw(2, 2, modes=1000, noise=0.1), 0.09, ridge=ridge) == math.inf
