"""Where there is data, forecasts are what refitting without each point gives."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support.kernel_tasks import power_law
from support.real_pairs import Pair, leave_one_out, ridge_grid
from support.real_tables import needs_tables

import eigencheck as ec
from eigencheck.measurement import analysis, surface
from eigencheck.measurement.screening import screen


def awkward(kind, size=400):
    """Kernels and labels on which the Gaussian model fails."""
    random = np.random.default_rng(0)
    points = random.standard_normal((size, 4))
    if kind.startswith("skewed"):
        points = np.exp(1.5 * points) * [1, 10, 100, 1000]
    if kind == "repeated":
        points = points.round()
    labels = np.sin(np.arcsinh(points[:, :2]).sum(axis=1)) + 0.3 * random.standard_normal(size)
    if kind == "skewed ntk":
        return ec.kernel_matrix("ntk", points), labels
    if kind == "linear":
        return points @ points.T, labels + 20
    distances = cdist(points, points) / np.median(cdist(points, points))
    return np.exp(-distances if kind == "repeated" else -(distances**2) / 2), labels


def assert_agrees(kernel, labels, tolerance):
    result, ridges = ec.measure(kernel, labels), ridge_grid(kernel)
    exact = leave_one_out(kernel, labels, ridges)
    assert result.predict(len(kernel), ridge=ridges).test == pytest.approx(exact, rel=tolerance)
    advised = np.clip(result.optimal_ridge().ridge, *ridges[[0, -1]])
    assert leave_one_out(kernel, labels, advised) <= 1.03 * exact.min()
    assert result.predict(len(kernel), ridge=np.inf).test == pytest.approx(np.sum(labels**2) / len(kernel))


def test_it_is_what_scikit_learn_finds_by_refitting():
    kernel, labels = awkward("skewed rbf", 120)
    result = ec.measure(kernel, labels)
    for ridge in 1e-5, 0.03, 20:
        model = KernelRidge(alpha=ridge, kernel="precomputed")
        exact = np.mean((cross_val_predict(model, kernel, labels, cv=LeaveOneOut()) - labels) ** 2)
        train = np.mean((model.fit(kernel, labels).predict(kernel) - labels) ** 2)
        forecast = result.predict(120, ridge=ridge)
        assert (forecast.test, forecast.train) == pytest.approx((exact, train), rel=0.01)


@pytest.mark.parametrize("kind", ["skewed rbf", "skewed ntk", "repeated", "linear", "smooth"])
def test_every_ridge_agrees(kind):
    assert_agrees(*awkward(kind), tolerance=0.03)


@pytest.mark.parametrize("kind", ["skewed ntk", "repeated", "linear", "power law"])
def test_the_methods_for_large_samples_agree_too(kind, monkeypatch):
    monkeypatch.setattr(analysis, "LARGEST_EXACT", 100)
    monkeypatch.setattr(analysis, "LARGEST_BENT", 100)
    assert_agrees(
        *(power_law(1.5, 1.7, 1000, 0.02) if kind == "power law" else awkward(kind, 800)), tolerance=0.1
    )


@needs_tables("spam", "diamonds")
@pytest.mark.parametrize("pair", [Pair("spam", "ntk", False), Pair("diamonds", "ntk", False)], ids=str)
def test_raw_columns_of_real_tables(pair):
    kernel, targets = pair.sample(700, draw=0)
    assert_agrees(kernel, targets, tolerance=0.03)


def test_a_ridge_lost_in_rounding_has_no_upper_bound():
    kernel, labels = awkward("skewed rbf")
    result = ec.measure(kernel, labels)
    forecast = result.predict(400)
    assert forecast.test > 100 * result.optimal_ridge().test
    assert forecast.test_high == np.inf


def test_a_centred_kernel_does_not_give_the_left_out_label_away():
    kernel, labels = power_law(1.5, 2, 400, noise=0.1)
    centring = np.eye(400) - 1 / 400
    centred = centring @ kernel @ centring, centring @ labels
    assert leave_one_out(*centred, 1e-9) < 0.001
    assert ec.measure(*centred).optimal_ridge().test == pytest.approx(
        leave_one_out(kernel, labels, ridge_grid(kernel)).min(), rel=0.05
    )


def test_smaller_sizes_are_those_of_separate_groups():
    kernel, labels = awkward("smooth", 600)
    groups = np.arange(600).reshape(5, 120)
    exact = np.mean([leave_one_out(kernel[np.ix_(rows, rows)], labels[rows], 0.1) for rows in groups])
    assert ec.measure(kernel, labels).predict(119, ridge=0.1).test == pytest.approx(exact, rel=0.08)


def test_a_target_that_is_fitted_exactly_has_no_floor():
    points = np.random.default_rng(0).standard_normal((100, 3))
    kernel, ridges = points @ points.T, np.geomspace(1e-5, 10, 7)
    result = ec.measure(kernel, points[:, 0])
    assert result.predict(100, ridge=ridges).test == pytest.approx(
        leave_one_out(kernel, points[:, 0], ridges), rel=0.01, abs=0
    )
    assert result.samples_for_error(1e-30).status != "never"


def test_small_sizes_that_are_put_off_come_out_the_same(monkeypatch):
    kernel, labels = power_law(1.5, 1.7, 403, 0.02)
    sample = screen(kernel.astype(np.float32), labels[:, None], seed=0)
    monkeypatch.setattr(surface, "SPLITS", 1)
    at_once = surface.exact_surface(sample, 4)
    monkeypatch.setattr(surface, "SMALL_SAMPLE", 0)
    put_off = surface.exact_surface(sample, 4)
    assert len(put_off.n) == 1 < len(at_once.n)
    sample.kernel[:] = 0
    assert put_off.whole().test == pytest.approx(at_once.test, rel=1e-12)
