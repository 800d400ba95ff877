"""Forecasts past the sample where the Gaussian model does not fit, and the samples that an error needs."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from support.kernel_tasks import MEASUREMENTS, needs_measurements, power_law, residuals
from support.real_pairs import Pair, leave_one_out, ridge_grid
from support.real_tables import needs_tables

import eigencheck as ec


def waves(size):
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (size, 3))
    return points, np.sin(4 * points).prod(axis=1) + 0.05 * random.standard_normal(size)


def bell(points, others):
    return np.exp(-2 * cdist(points, others, "sqeuclidean"))


@pytest.fixture(scope="module")
def result():
    points, labels = waves(400)
    return ec.measure(bell(points, points), labels)


def test_the_interval_holds_the_error_on_new_points(result):
    points, labels = waves(4600)
    kernel, forecast = bell(points, points[:1600]), result.optimal_ridge(1600)
    errors = residuals(kernel[:1600], kernel[1600:], labels[:1600], labels[1600:], forecast.ridge)
    assert forecast.test_low < np.mean(errors**2) < forecast.test_high < result.optimal_ridge().test


def test_forecasts_start_from_what_was_measured(result):
    forecast = result.predict([[400], [401]], ridge=[0, 0.1, 10, 1000])
    assert forecast.test[1] == pytest.approx(forecast.test[0], rel=0.01)
    assert (np.diff(result.optimal_ridge(np.geomspace(400, 1e12, 30)).test) <= 1e-12).all()


def test_the_backtest_is_a_forecast_of_the_measured_error(result):
    points, labels = waves(400)
    kernel, test = bell(points, points), result.backtest
    assert (test.start, test.n) == (99, 400)
    assert test.measured == pytest.approx(leave_one_out(kernel, labels, ridge_grid(kernel)).min(), rel=0.01)
    assert test.forecast < result.optimal_ridge(99).test


def test_a_kink_that_the_backtest_meets_widens_the_interval():
    n = np.geomspace(20, 20_000, 31)
    kappa, test = n**-1.5, n**-0.3
    straight, kinked = (
        ec.measure_curve(n, kappa, errors, noise=0)
        for errors in (test, test * np.minimum(n / 5000, 1) ** 0.15)
    )
    assert abs(straight.backtest.miss) < 0.01 < 0.1 < abs(kinked.backtest.miss)
    narrow, wide = (each.predict(80_000) for each in (straight, kinked))
    assert narrow.test_high / narrow.test_low < 1.05 < 1.15 < wide.test_high / wide.test_low


@needs_measurements
@pytest.mark.parametrize("name", ["mnist", "cifar10"])
@pytest.mark.parametrize("largest", [700, 1500, 6000])
def test_the_start_of_the_authors_curves_forecasts_their_end(name, largest):
    curve = pd.read_csv(MEASUREMENTS / f"{name}-learning-curve.csv").to_numpy()
    forecast = ec.measure_curve(*curve[curve[:, 0] <= largest].T).predict(curve[-1, 0])
    assert forecast.test_low < curve[-1, 2] < forecast.test_high < 3 * forecast.test_low


def test_samples_for_error_inverts_the_forecast(result):
    error = float(result.optimal_ridge(700).test)
    need = result.samples_for_error(error)
    assert need.n_low < need.n == pytest.approx(700, rel=0.01)
    assert result.optimal_ridge(need.n_low).test_low == pytest.approx(error, rel=0.01)


def test_samples_for_error_holds_the_true_size_on_a_power_law():
    task = ec.Task.powerlaw(1.5, 1.7)
    need = ec.measure(*power_law(1.5, 1.7, 1000), noise=0).samples_for_error(
        ec.optimal_ridge(task, 4000).test
    )
    assert need.status == "estimated"
    assert need.n_low < 4000 < need.n_high < 3 * need.n_low


def test_a_floor_that_is_not_identified_is_unknown(result):
    need = result.samples_for_error(1e-9)
    assert need.status == "unknown"
    assert str(need).startswith("unknown")


def test_duplicates_show_the_noise():
    random = np.random.default_rng(0)
    points = random.integers(8, size=(800, 2))
    result = ec.measure(
        points, np.sin(points).sum(axis=1) + 0.5 * random.standard_normal(800), kernel="laplace"
    )
    assert result.noise == pytest.approx(0.25, rel=0.15)
    assert result.noise_interval.low < 0.25 < result.noise_interval.high
    assert result.optimal_ridge(1e6).test == pytest.approx(0.25, rel=0.15)
    assert result.samples_for_error(0.15).status == "never"
    assert result.samples_for_error(0.25).status != "never"


def test_noise_that_is_given_is_the_tasks_noise():
    points, labels = waves(400)
    result = ec.measure(points, labels, 0.0025, kernel="linear")
    assert result.noise == 0.0025
    assert ec.optimal_ridge(result.task, 1e6).test == pytest.approx(labels.var(), rel=0.05)


@needs_tables("letters")
def test_an_error_that_more_letters_reach_is_not_called_unreachable():
    """With 4,000 samples scikit-learn's error on held-out rows is 0.272."""
    result = ec.measure(*Pair("letters", "rbf", scaled=True).sample(1000, draw=0))
    need = result.samples_for_error(0.272)
    assert need.n_low < 4000 < 2 * need.n
    assert ec.samples_for_error(result.task, 0.272, ridge="optimal") < 10_000
