import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from support.kernel_tasks import fashion, needs_fashion, power_law, residuals

import eigencheck as ec


@pytest.fixture(scope="module")
def result():
    return ec.measure(*power_law(1.5, 1.7, 1000, noise=0.02))


def test_forecasts_match_the_true_task(result):
    n, k, ridge = np.ix_([100, 1000, 4000], [300, 3000, math.inf], [0, 0.01, 1])
    truth = ec.predict(ec.Task.powerlaw(1.5, 1.7, noise=0.02), n, k, ridge).test
    forecast = result.predict(n, k, ridge)
    assert forecast.test[:2] == pytest.approx(truth[:2], rel=0.15)
    assert np.mean((forecast.test_low < truth) & (truth < forecast.test_high)) > 0.9
    assert (forecast.test_high < 1.4 * forecast.test)[:2].all()
    # Past the sample, a close forecast needs the noise, which 1,000 points cannot tell from β here.
    assert result.noise_confounded
    knowing = ec.measure(*power_law(1.5, 1.7, 1000, noise=0.02), noise=0.02)
    assert knowing.predict(n, k, ridge).test == pytest.approx(truth, rel=0.15)


def test_intervals_widen_past_the_sample(result):
    forecast = result.predict([1000, 4000, 64_000])
    assert (np.diff(forecast.test_high / forecast.test_low) > 0).all()


def test_the_task_feeds_predict_simulate_and_save(result, tmp_path):
    predicted = ec.predict(result.task, 100, ridge=0.1).test
    # The forecast is what was measured there, and the task is a smooth fit to that.
    assert predicted == pytest.approx(result.predict(100, ridge=0.1).test, rel=0.1)
    assert ec.simulate(result.task, 100, ridge=0.1, trials=40).test == pytest.approx(predicted, rel=0.05)
    result.task.save(tmp_path / "task.json")
    assert ec.Task.load(tmp_path / "task.json") == result.task


def test_a_curve_that_starts_late_backs_no_interval_before_it():
    n = np.geomspace(1000, 30_000, 12)
    exact = ec.predict(ec.Task.powerlaw(1.5, 1.7), n)
    forecast = ec.measure_curve(n, exact.kappa, exact.test).predict([10, 5000])
    assert np.isnan(forecast.test_low).tolist() == [True, False]


@pytest.mark.parametrize(("kind", "dimension"), [("linear", 50), ("rbf", 2), ("rbf", 5), ("laplace", 2)])
def test_the_advised_ridge_is_as_good_as_cross_validation(kind, dimension):
    random = np.random.default_rng(0)
    points = random.standard_normal((2600, dimension))
    signal = points.sum(axis=1) / np.sqrt(dimension)
    labels = (signal if kind == "linear" else np.sin(2 * signal)) + 0.3 * random.standard_normal(2600)
    squares = cdist(points, points[:600], "sqeuclidean") / dimension
    kernel = {
        "linear": points @ points[:600].T,
        "rbf": np.exp(-squares / 2),
        "laplace": np.exp(-(squares**0.5)),
    }[kind]

    def error(ridge):
        return np.mean(residuals(kernel[:600], kernel[600:], labels[:600], labels[600:], ridge) ** 2)

    def left_out_error(ridge):
        inverse = np.linalg.inv(kernel[:600] + ridge * np.eye(600))
        return np.mean((inverse @ labels[:600] / inverse.diagonal()) ** 2)

    best = ec.measure(kernel[:600], labels[:600]).optimal_ridge()
    assert error(best.ridge) < 1.1 * error(min(np.geomspace(1e-4, 100, 19), key=left_out_error))
    assert best.test == pytest.approx(error(best.ridge), rel=0.25)


def test_a_finite_rank_gives_the_error_of_least_squares():
    random = np.random.default_rng(0)
    points = random.standard_normal((1000, 50))
    result = ec.measure(points @ points.T, points[:, 0] + random.standard_normal(1000))
    assert result.task.rank == 50
    assert result.predict([100, 5000]).test == pytest.approx([2, 1.01], rel=0.15)


@needs_fashion
def test_forecasts_are_of_held_out_error_on_real_images():
    """The kernel's own spectrum would give about 0 at n = M. The benchmarks hold the study at M = 4,000."""
    data = fashion(7000)
    kernel, targets = ec.kernel_matrix("ntk", data.points, data.points[:3000]), np.eye(10)[data.labels]
    sizes = [250, 750, 3000]
    truth = [
        np.sum(residuals(kernel[:n, :n], kernel[3000:, :n], targets[:n], targets[3000:]) ** 2) / 4000
        for n in sizes
    ]
    subsets = np.arange(2250).reshape(3, 750)
    forecasts = [
        ec.measure(kernel[np.ix_(rows, rows)], data.labels[rows]).predict(sizes).test for rows in subsets
    ]
    assert np.median(forecasts, axis=0) == pytest.approx(truth, rel=0.1)
