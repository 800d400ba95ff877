import numpy as np
import pandas as pd
import pytest
from support.kernel_tasks import MEASUREMENTS, inside, needs_measurements, power_law

import eigencheck as ec

SIZES = np.geomspace(10, 30_000, 50).round()


def exact_curve(alpha, beta, noise=0.0):
    exact = ec.predict(ec.Task.powerlaw(alpha, beta, noise=noise), SIZES)
    return SIZES, exact.kappa, exact.test


@pytest.mark.parametrize(("alpha", "beta"), [(1.1, 1.2), (1.1, 2.5), (1.5, 2), (3, 1.2), (3, 2.5)])
def test_recovers_the_exponents(alpha, beta):
    """With a quarter of the 4,000 samples that the study uses, β gets twice its tolerance."""
    result = ec.measure(*power_law(alpha, beta, 1000), noise=0)
    assert result.alpha == pytest.approx(alpha, abs=0.03)
    assert result.beta == pytest.approx(beta, abs=0.16)
    assert result.noise_interval == (0, 0)


def test_intervals_cover_with_the_noise_estimated():
    covered = []
    for seed in range(24):
        noise = [0, 0.01, 0.05][seed % 3]
        result = ec.measure(*power_law.__wrapped__(1.6, 1.9, 400, noise, seed))
        intervals = result.alpha_interval, result.beta_interval, result.noise_interval
        covered.append([*map(inside, intervals, (1.6, 1.9, noise)), np.ptp(result.beta_interval) < 1])
    # At a true rate of 95%, six misses in 24 have a chance of 0.1%.
    assert (np.sum(covered, axis=0) >= 19).all()


def test_finds_a_clear_noise_floor():
    result = ec.measure(*power_law(1.5, 2.5, 1000, noise=0.003))
    assert result.noise == pytest.approx(0.003, rel=0.25)
    assert result.noise_interval.low > 0
    assert result.interpolation.condition == "not met"


def test_says_when_beta_and_the_noise_cannot_be_told_apart():
    arrays = power_law(2, 1.3, 1000, noise=1.0)
    result = ec.measure(*arrays)
    assert result.noise_confounded
    assert any("cannot be told apart" in note for note in result.notes)
    assert not ec.measure(*arrays, noise=1.0).noise_confounded
    assert not ec.measure(*power_law(1.1, 2.5, 1000)).noise_confounded


def test_labels_of_pure_noise_have_no_beta():
    kernel, _ = power_law(1.5, 2, 1000)
    result = ec.measure(kernel, np.random.default_rng(0).standard_normal(1000))
    assert np.isnan(result.beta)
    assert result.interpolation is None
    assert result.optimal_ridge().test == pytest.approx(1, abs=0.15)


def test_a_target_in_the_first_mode_gives_beta_no_upper_bound():
    data = np.random.default_rng(0).standard_normal((400, 2000))
    result = ec.measure(data / np.arange(1, 2001) ** 2 @ data.T, data[:, 0], noise=0)
    assert result.beta_interval.high == np.inf


@pytest.mark.parametrize(
    "eigenvalues",
    [
        np.exp(-np.arange(1500) / 40),
        np.exp(-np.sqrt(np.arange(1500)) / 2),
        np.ones(1500),
        np.ones(40),
        np.r_[np.ones(60), np.full(1440, 1e-3)],
    ],
    ids=["exponential", "stretched", "flat", "low rank", "two plateaus"],
)
def test_other_spectra_get_no_exponent(eigenvalues):
    data = np.random.default_rng(0).standard_normal((600, len(eigenvalues)))
    result = ec.measure(data * eigenvalues @ data.T, data[:, :40].sum(axis=1))
    assert np.isnan([result.alpha, result.beta, *result.alpha_interval]).all()
    assert "Not a power law" in result.notes[0]


def test_sorted_rows_give_the_same_answer_as_shuffled():
    kernel, values = power_law(1.5, 2, 1000)
    classes = np.where(values > 0, "up", "down")
    order = classes.argsort()
    shuffled, ordered = ec.measure(kernel, classes), ec.measure(kernel[np.ix_(order, order)], classes[order])
    assert ordered.alpha == pytest.approx(shuffled.alpha, rel=1e-9)
    assert ordered.curve.test == pytest.approx(shuffled.curve.test, rel=1e-9)
    assert ordered.predict(4000).test == pytest.approx(shuffled.predict(4000).test, rel=1e-6)


def test_units_do_not_matter():
    kernel, labels = power_law(1.5, 2, 400)
    plain, scaled = ec.measure(kernel, labels), ec.measure(kernel * 1e-30, labels * 1e20)
    assert (scaled.alpha, scaled.beta) == pytest.approx((plain.alpha, plain.beta), rel=1e-6)
    assert scaled.predict(900, ridge=1e-32).test == pytest.approx(
        1e40 * plain.predict(900, ridge=0.01).test, rel=1e-4
    )


def test_an_exact_curve_gives_its_own_parameters():
    result = ec.measure_curve(*exact_curve(1.7, 1.6, noise=0.01))
    assert (result.alpha, result.beta, result.noise) == pytest.approx((1.7, 1.6, 0.01), rel=0.02)


def test_the_choice_of_window_widens_the_interval():
    n, kappa, test = exact_curve(1.5, 1.5)
    bent = ec.measure_curve(n, kappa * np.exp(-0.01 * np.log(n) ** 2), test, noise=0)
    assert bent.alpha_fit.window_error > 10 * bent.alpha_fit.sampling_error
    assert np.ptp(bent.alpha_interval) > 2 * bent.alpha_fit.window_error


@pytest.mark.parametrize(
    ("beta", "noise", "condition"),
    [(2, 0, "strictly met"), (1.45, 0, "nearly met"), (1.15, 0, "not met"), (2, 1e-3, "not met")],
)
def test_corollary_1_agrees_with_tuning_the_true_task(beta, noise, condition):
    verdict = ec.measure_curve(*exact_curve(1.5, beta, noise)).interpolation
    task = ec.Task.powerlaw(1.5, beta, noise=noise)
    best = ec.optimal_ridge(task, SIZES[-1])
    assert (verdict.condition, verdict.certain) == (condition, True)
    assert verdict.cost == pytest.approx(ec.predict(task, SIZES[-1]).test / best.test - 1, abs=0.005)


def test_a_sweep_matches_lemma_10_only_with_the_right_exponents():
    task = ec.Task.powerlaw(1.5, 1.8)
    added = np.array([[0], [5]])
    sweep = ec.predict(
        task, 30_000, ridge=np.geomspace(1e-4, 10, 30), noise=ec.noise_from_relative(task, 30_000, added)
    )
    right, wrong = (
        ec.measure_curve(*exact_curve(1.5, beta)).compare_sweep(sweep.test, sweep.train, added)
        for beta in (1.8, 1.6)
    )
    assert all(fit.gaps.max() < 0.01 and fit.left_out > 0 for fit in right)
    assert wrong[0].gaps.max() > 0.2


def authors_curve(name):
    return ec.measure_curve(*pd.read_csv(MEASUREMENTS / f"{name}-learning-curve.csv").to_numpy().T)


@needs_measurements
@pytest.mark.parametrize(
    ("name", "exponents", "condition"),
    [("mnist", (1.12, 1.36), "strictly met"), ("cifar10", (1.17, 1.14), "nearly met")],
)
def test_the_authors_measurements(name, exponents, condition):
    result = authors_curve(name)
    assert (result.alpha, result.beta) == pytest.approx(exponents, abs=0.02)
    assert result.interpolation.condition == condition
    sweep = pd.read_csv(MEASUREMENTS / f"{name}-ridge-sweep.csv")
    fits = result.compare_sweep(sweep.test_mse, sweep.train_mse, sweep.relative_noise)
    assert [fit.gaps.max() < 0.04 for fit in fits] == [True] * 4


@needs_measurements
def test_the_authors_fully_connected_kernel_has_no_settled_beta():
    result = authors_curve("cifar10-fc1-nngpk")
    assert np.isnan(result.beta)
    assert "β drifts" in result.notes[0]
