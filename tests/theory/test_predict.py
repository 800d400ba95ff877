import math
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.special import zeta
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge

import eigencheck as ec

FIGURE_1 = ec.Task.powerlaw(1.5, 1.5, modes=10_000, noise=0.5)


def test_points_that_defeat_a_nested_solver():
    assert ec.predict(FIGURE_1, [256, 10_001], [64, 256], [0, 0.1]).test == pytest.approx(
        [1.246, 0.7217], abs=1e-4
    )


def test_ridgeless_risk_is_infinite_at_the_interpolation_peak():
    peak = ec.predict(FIGURE_1, 256, 256)
    assert (peak.test, peak.train, peak.kappa, peak.variance_d) == (math.inf, 0, 0, math.inf)


@pytest.mark.parametrize("k", [5, 6, 1e6, math.inf])
def test_past_the_rank_unlearnable_power_is_noise(k):
    task = ec.Task([2, 1e-9, 0], [1, 1, 0.25], [2, 3, 7], noise=0.5)
    assert ec.predict(task, 8, k).test == pytest.approx(0.75 * 8 / (8 - 5), rel=1e-14)


def test_the_rank_of_a_long_finite_tail_is_exact():
    task = ec.Task.powerlaw(1.5, 2, modes=1e12, noise=1)
    assert ec.predict(task, 1e12 + 2, ridge=1e-200).test == pytest.approx((1e12 + 2) / 2, rel=1e-12)


def test_extreme_ridges_and_scales_give_no_nan():
    ridges = [0, 5e-324, 1e-300, 1, 1e300, 1.7e308, math.inf]
    for scale in 1e-300, 1, 1e120:
        task = ec.Task([scale, scale / 1e5, 0], [1, 1, 0], [2, 3, 1])
        grid = ec.predict(task, *np.ix_([1e-3, 2, 5, 1e40], [1e-3, 2, 5, 1e300, math.inf], ridges))
        assert all(np.all(values >= 0) for values in grid.to_dict().values())
        assert np.all(np.diff(grid.fitting_ratio) >= -1e-15)


def test_shapes_and_the_data_frame():
    grid = ec.predict(FIGURE_1, [[10], [20]], 50, [0, 1, 2], noise=[[0.1], [0.2]])
    frame = grid.to_frame()
    assert grid.test.shape == (2, 3)
    assert frame.iloc[4].to_dict() == pytest.approx(ec.predict(FIGURE_1.with_noise(0.2), 20, 50, 1).to_dict())
    assert isinstance(ec.predict(FIGURE_1, 10).test, float)
    assert ec.predict(FIGURE_1, np.ones((0, 3))).test.shape == (0, 3)
    assert pickle.loads(pickle.dumps(grid)).to_frame().equals(frame)


def test_learnabilities_follow_the_given_order_and_add_up_to_n():
    task = ec.Task([0.01, 0, 3], [1, 1, 1], [5, 2, 1], tail=ec.PowerLawTail(2, 2, start=9, stop=100))
    prediction = ec.predict(task, [4, 50, 500])
    learnt = prediction.learnability()
    assert learnt @ np.r_[task.multiplicities, np.ones(92)] == pytest.approx([4, 50, 98], rel=1e-12)
    eigenvalues = np.array([0.01, 0, 3, 1 / 81])
    assert prediction.learnability(4)[0] == pytest.approx(eigenvalues / (eigenvalues + prediction.gamma[0]))
    assert prediction.learnability(2).shape == (3, 2)


def test_an_endless_tail_needs_a_count_of_modes():
    prediction = ec.predict(ec.Task.powerlaw(2, 2), 10)
    assert prediction.learnability(modes=3).shape == (3,)
    with pytest.raises(ec.InputError, match="modes=1000"):
        prediction.learnability()


def test_nodes_sum_other_smooth_functions():
    task = ec.Task([0, 7], [0.5, 2], [4, 3], tail=ec.PowerLawTail(1.2, 1.1, start=2))
    nodes = task.nodes(log_floor=0)
    assert nodes.sum(lambda lam: lam) == pytest.approx(21 + zeta(1.2) - 1, rel=1e-12)
    assert nodes.sum(np.ones_like, with_power=True) == pytest.approx(2.5 + zeta(1.1) - 1, rel=1e-12)
    eigenvalues = np.random.default_rng(0).lognormal(0, 5, 5000)
    nodes = ec.Task(eigenvalues, eigenvalues).nodes(log_floor=0)
    assert nodes.sum(np.log1p) == pytest.approx(np.log1p(eigenvalues).sum(), rel=1e-12)


def test_memory_is_a_few_arrays_of_the_input_and_the_output():
    eigenvalues, ridges = np.arange(1.0, 10**6) ** -1.5, np.geomspace(1e-6, 1e3, 10**5)
    tracemalloc.start()
    ec.predict(ec.Task(eigenvalues, eigenvalues), 256, 1000, ridges)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Ten times this job must fit in 2 GB.
    assert peak < 100e6


@pytest.mark.parametrize("convention", ["Ridge", "KernelRidge", "mean loss", "random features"])
def test_the_ridge_conventions_that_the_docs_state(convention):
    """Real fits match the predicted train error, closely enough to reject half and twice the ridge."""
    rng = np.random.default_rng(0)
    n, k, modes, ridge = 100, 150, 300, 0.3
    eigenvalues = np.arange(1.0, modes + 1) ** -1.2
    errors = []
    for _ in range(60):
        basis = rng.normal(size=(n, modes))
        x, y = basis * np.sqrt(eigenvalues), basis @ np.sqrt(eigenvalues) + rng.normal(size=n)
        if convention == "Ridge":
            fitted = Ridge(alpha=ridge, fit_intercept=False).fit(x, y).predict(x)
        elif convention == "KernelRidge":
            fitted = KernelRidge(alpha=ridge, kernel="precomputed").fit(x @ x.T, y).predict(x @ x.T)
        elif convention == "mean loss":
            fitted = x @ np.linalg.solve(x.T @ x / n + ridge / n * np.eye(modes), x.T @ y / n)
        else:
            features = x @ rng.normal(size=(modes, k))
            fitted = Ridge(alpha=k * ridge, fit_intercept=False).fit(features, y).predict(features)
        errors.append(np.mean((fitted - y) ** 2))
    task = ec.Task(eigenvalues, eigenvalues, noise=1)
    train = ec.predict(
        task, n, k if convention == "random features" else math.inf, [ridge / 2, ridge, 2 * ridge]
    ).train
    standard_error = np.std(errors) / np.sqrt(len(errors))
    assert abs(np.mean(errors) - train[1]) < 4 * standard_error < np.diff(train).min() / 3
