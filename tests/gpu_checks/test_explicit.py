"""The explicit regressions, against plain least squares over every choice of the target's signs."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

import eigencheck as ec
from eigencheck.gpu_checks.entries import NAMED, Entries
from eigencheck.gpu_checks.explicit import realise, regress
from eigencheck.gpu_checks.power_laws import EXPONENTS, ROOTS
from eigencheck.gpu_checks.untruncated import HEAD_PER_SAMPLE, regress_untruncated, tail_after

N, MODES = 4, 7
EIGENVALUES = np.arange(1.0, MODES + 1) ** -1.5
POWER = np.array([np.linspace(1, 0.1, MODES), np.linspace(0, 2, MODES)])
RIDGES = np.array([0, 0.05, 3])


def fitted_map(data, embedding, ridge):
    """The matrix that takes labels to the predictor's coefficients on the modes."""
    features = data @ embedding.T
    stacked = np.vstack([features, np.sqrt(ridge) * np.eye(len(embedding))])
    return embedding.T @ np.linalg.pinv(stacked)[:, :N]


@pytest.mark.parametrize("k", [2, 6, None], ids=["narrow", "wide", "kernel"])
def test_every_error_is_that_of_plain_regression(k):
    random = np.random.default_rng(0)
    data = random.standard_normal((2, N, MODES))
    features = random.standard_normal((k, MODES)) if k else None
    found = regress(lambda _: (data[None], features[None] if k else None), EIGENVALUES, POWER, RIDGES, 1, N)

    embedding = (features / np.sqrt(k) if k else np.eye(MODES)) * np.sqrt(EIGENVALUES)
    signs = np.array(list(product((1, -1), repeat=MODES))).T
    for (target, power), (place, ridge) in product(enumerate(POWER), enumerate(RIDGES)):
        targets = signs * np.sqrt(power)[:, None]
        maps = [fitted_map(each, embedding, ridge) for each in data]
        first, second = (fit @ each @ targets - targets for fit, each in zip(maps, data, strict=True))
        residual = np.eye(N) - data[0] @ maps[0]
        test = np.sum(first**2, axis=0).mean() + 0.3 * (1 + np.sum(maps[0] ** 2))
        train = np.mean((data[0] @ first) ** 2) + 0.3 * np.sum(residual**2) / N
        assert found.test(0.3)[0, target, place] == pytest.approx(test)
        assert found.train(0.3)[0, target, place] == pytest.approx(train, abs=1e-12)
        assert found.shared[0, target, place] == pytest.approx(np.sum(first * second, axis=0).mean())
        assert found.learned[0, place] == pytest.approx(np.diag(maps[0] @ data[0] + maps[1] @ data[1]) / 2)
    kernel = data[0] @ embedding.T @ embedding @ data[0].T
    assert found.inverse_trace[0] == pytest.approx(1 / np.trace(np.linalg.pinv(kernel, rtol=1e-12)))


def test_the_realised_spectrum_is_that_of_equation_21():
    features = np.random.default_rng(1).standard_normal((1, 5, MODES))
    (spectrum,), (weights,) = realise(features, EIGENVALUES)
    projection = features[0] * np.sqrt(EIGENVALUES)
    values, vectors = np.linalg.eigh(projection.T @ projection / 5)
    assert spectrum == pytest.approx(values[-5:])
    assert weights == pytest.approx(vectors.T[-5:] ** 2)


@pytest.mark.parametrize("family", ["student", "shared-scale"])
def test_heavy_entries_are_standardised_student_variables(family):
    rows = Entries(family, 5).draw(np.random.default_rng(2), 50_000, 2)
    assert stats.kstest(rows[:, 0], stats.t(5, scale=np.sqrt(3 / 5)).cdf).pvalue > 1e-3
    dependence = stats.spearmanr(np.abs(rows)).statistic
    assert dependence > 0.08 if family == "shared-scale" else abs(dependence) < 0.02


def test_rademacher_entries_are_fair_signs():
    signs = NAMED["rademacher"].draw(np.random.default_rng(3), 10_000)
    assert set(signs) == {-1, 1}
    assert abs(signs.mean()) < 0.04


@pytest.mark.parametrize("n", [8, 256])
@pytest.mark.parametrize("alpha", EXPONENTS)
def test_the_tail_moves_the_estimate_by_less_than_a_thousandth(alpha, n):
    index, betas = np.arange(1.0, HEAD_PER_SAMPLE * n + 1), np.array(EXPONENTS[alpha])
    tail = tail_after(index.size, alpha, betas)
    for beta, per_mode, outside in zip(betas, tail.power_per_mode, tail.outside, strict=True):
        endless = ec.Task.powerlaw(alpha, beta)
        ridges = ec.ridge_for_fitting_ratio(endless, ROOTS**2, n)
        levels = np.c_[
            [index**-alpha, index**-beta, index**0], [tail.eigenvalue, per_mode * tail.modes, tail.modes]
        ]
        found, exact = (ec.predict(task, n, ridge=ridges) for task in (ec.Task(*levels), endless))
        test = found.test + outside * found.overfitting_coefficient
        assert test == pytest.approx(exact.test, rel=1e-3)
        assert test * found.fitting_ratio == pytest.approx(exact.train, rel=1e-3)


def test_untruncated_regressions_agree_with_simulate_where_the_estimate_is_off():
    task, n, ridges = ec.Task.powerlaw(1.5, 2.0, noise=0.05), 5, np.array([0.1, 1.0])
    found = regress_untruncated(np.random.default_rng(4), 1.5, np.array([2.0]), n, ridges, 2**14)
    other = ec.simulate(task, n, ridge=ridges, trials=2**14)

    def distance(name, reference):
        trials = getattr(found, name)(task.noise)[:, 0]
        error = np.hypot(stats.sem(trials), getattr(other, f"{name}_sem"))
        return np.max(np.abs(trials.mean(axis=0) - getattr(reference, name)) / error)

    assert distance("test", other) < 4
    assert distance("train", other) < 4
    assert distance("test", ec.predict(task, n, ridge=ridges)) > 6
