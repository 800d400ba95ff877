"""The explicit regressions, against plain least squares over every choice of the target's signs."""

from functools import partial
from itertools import product

import jax
import numpy as np
import pytest
from scipy import stats
from sympy import oo

import eigencheck as ec
from eigencheck.gpu_checks import explicit, matrices
from eigencheck.gpu_checks.columns import columns_of
from eigencheck.gpu_checks.draws import Law, Matrix, over_draws
from eigencheck.gpu_checks.explicit import ITSELF, Twin
from eigencheck.gpu_checks.regressions import regressions_of
from eigencheck.gpu_checks.trials import Plan
from eigencheck.language.experiments import Design, Grid, Modes, Ridge, mode
from eigencheck.language.symbols import delta
from eigencheck.simulation.devices import float64

N, MODES = 4, 7
# The last mode is unseen.
EIGENVALUES = np.r_[np.arange(1.0, MODES) ** -1.5, 0]
WEIGHTS = np.linspace(0.5, 3, MODES)
POWER = np.array([np.linspace(1, 0.1, MODES), np.linspace(0, 2, MODES)])
RIDGES = np.array([-0.002, 0, 0.05, 3])
TWINS = ITSELF, Twin(features=True), Twin(data=True), Twin(data=True, features=True)


def fitted_map(data, features, ridge):
    """The matrix that takes labels to the predictor's coefficients on the modes."""
    embedding = (np.eye(MODES) if features is None else features / np.sqrt(len(features))) * np.sqrt(
        EIGENVALUES
    )
    inputs = data @ embedding.T
    if ridge == 0:
        return embedding.T @ np.linalg.pinv(inputs)
    return embedding.T @ np.linalg.solve(inputs.T @ inputs + ridge * np.eye(len(embedding)), inputs.T)


@pytest.mark.parametrize("k", [2, 6, None], ids=["narrow", "wide", "kernel"])
@pytest.mark.parametrize("edges", [(), tuple(range(MODES + 1))], ids=["at once", "by level"])
def test_every_error_is_that_of_plain_regression(k, edges):
    random = np.random.default_rng(0)
    data, features = (
        random.standard_normal((2, N, MODES)),
        random.standard_normal((2, k, MODES)) if k else (None, None),
    )
    drawn = dict(zip(("data", "other data", "features", "other features"), (*data, *features), strict=True))
    with float64():
        found = jax.jit(partial(explicit.trial, twins=TWINS, edges=edges))(
            drawn, EIGENVALUES, WEIGHTS, POWER, RIDGES
        )
    errors, learned = map(np.asarray, found)

    signs = np.array(list(product((1, -1), repeat=MODES))).T
    for (pair, twin), (target, power), (place, ridge) in product(*map(enumerate, (TWINS, POWER, RIDGES))):
        targets, sets = signs * np.sqrt(power)[:, None], (data[0], data[int(twin.data)])
        maps = (
            fitted_map(sets[0], features[0], ridge),
            fitted_map(sets[1], features[int(twin.features)], ridge),
        )
        first, second = (fit @ each @ targets - targets for fit, each in zip(maps, sets, strict=True))
        residuals = [np.eye(N) - data[0] @ fit for fit in maps]
        expected = [
            np.mean(WEIGHTS @ (first * second)),
            WEIGHTS @ np.sum(maps[0] * maps[1], axis=1),
            np.mean((data[0] @ first) * (data[0] @ second)),
            np.sum(residuals[0] * residuals[1]) / N,
        ]
        meant = slice(1 if twin.data else 4)
        assert errors[pair, meant, target, place] == pytest.approx(expected[meant], abs=1e-10)
        assert learned[place] == pytest.approx(np.diag(maps[0] @ data[0]))


def test_the_spectrum_of_the_features_is_that_of_equation_21():
    features = np.random.default_rng(1).standard_normal((5, MODES))
    with float64():
        found = jax.jit(partial(matrices.trial, kernel=False))({"features": features}, np.sqrt(EIGENVALUES))
    projection = features * np.sqrt(EIGENVALUES)
    values, vectors = np.linalg.eigh(projection.T @ projection / 5)
    assert np.asarray(found[0]) == pytest.approx(values[-5:])
    assert np.asarray(found[1]) == pytest.approx(vectors.T[-5:] ** 2)


def rows_of(law, trials=400, seed=2):
    return over_draws(dict, [Matrix("data", 100, 2, law)], [], trials, Plan(seed))["data"].reshape(-1, 2)


@pytest.mark.parametrize("family", ["heavy-tailed", "shared-scale"])
def test_heavy_entries_are_standardised_student_variables(family):
    rows = rows_of(Law(family, 5.0))
    assert stats.kstest(rows[:, 0], stats.t(5, scale=np.sqrt(3 / 5)).cdf).pvalue > 1e-3
    dependence = stats.spearmanr(np.abs(rows)).statistic
    assert dependence > 0.08 if family == "shared-scale" else abs(dependence) < 0.02


def test_rademacher_entries_are_fair_signs():
    signs = rows_of(Law("rademacher")).ravel()
    assert set(signs) == {-1, 1}
    assert abs(signs.mean()) < 0.02


def test_a_trial_depends_on_the_seed_and_its_number_and_no_two_share_an_entry():
    # So many trials fill two batches.
    few, many = rows_of(Law()), rows_of(Law(), trials=5000)
    assert np.array_equal(few, many[: len(few)])
    assert np.unique(many).size == many.size
    assert not np.allclose(few, rows_of(Law(), seed=3))


def on_a_power_law(alpha, beta, n, ridges, trials=4):
    design = Design(n, Modes(oo, mode**-alpha, mode**-beta))
    return regressions_of(design, Ridge(delta), Grid(n, trials, ({delta: ridges},)))


@pytest.mark.parametrize("n", [8, 256])
@pytest.mark.parametrize(("alpha", "betas"), [(1.1, (1.05, 1.6)), (1.5, (1.2, 2.1)), (2.5, (1.4, 2.9, 7))])
def test_the_tail_moves_the_estimate_by_less_than_a_thousandth(alpha, betas, n):
    for beta in betas:
        endless = ec.Task.powerlaw(alpha, beta)
        ridges = ec.ridge_for_fitting_ratio(endless, np.linspace(0, 0.97, 9) ** 2, n)
        columns = columns_of(on_a_power_law(alpha, beta, n, [0])[0].spectrum, n)
        counts = np.r_[np.ones(columns.power.size - n), np.full(n, columns.tail / n)]
        shortened = ec.Task(columns.eigenvalues, columns.power * counts, counts)
        found, exact = (ec.predict(task, n, ridge=ridges) for task in (shortened, endless))
        test = found.test + columns.outside * found.overfitting_coefficient
        assert test == pytest.approx(exact.test, rel=1e-3)
        assert test * found.fitting_ratio == pytest.approx(exact.train, rel=1e-3)


def test_untruncated_regressions_agree_with_simulate_where_the_estimate_is_off():
    task, n, ridges = ec.Task.powerlaw(1.5, 2.0), 5, [0.1, 1.0]
    fits = explicit.fit(on_a_power_law(1.5, 2, n, ridges, 2**14), {ITSELF}, Plan(4))
    other = ec.simulate(task, n, ridge=ridges, trials=2**14)

    def distance(name, field, reference):
        trials = np.transpose([getattr(each.errors[ITSELF], field) for each in fits])
        error = np.hypot(stats.sem(trials), getattr(other, f"{name}_sem"))
        return np.max(np.abs(trials.mean(axis=0) - getattr(reference, name)) / error)

    assert distance("test", "signal", other) < 4
    assert distance("train", "train_signal", other) < 4
    assert distance("test", "signal", ec.predict(task, n, ridge=ridges)) > 6
