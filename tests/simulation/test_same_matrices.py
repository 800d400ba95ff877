"""Each trial is a regression on real matrices: collect the rows that it reveals, and solve it plainly."""

import math

import jax
import mpmath
import numpy as np
import pytest
from support.plain_regression import regress

import eigencheck as ec
from eigencheck.simulation import bidiagonal, devices, regression
from eigencheck.simulation.run import ROUNDING_LIMIT

RIDGES = np.array([0, 1e-6, 1e-2, 1, 1e3])
POWER_LAW = ec.Task.powerlaw(1.5, 1.5, noise=0.5)
GAPPED = ec.Task([1, 1e-4, 1e-8], [1, 1, 1], [8, 8, 8], noise=0.01)
LOW_RANK = ec.Task([2, 1, 0.5, 0], [1, 0, 2, 0.3], [1, 3, 2, 1])
step = jax.jit(bidiagonal.step)


def first_trial(task, n, k, ridges, tolerance):
    """Trial 0's results, and X, Λ^½Wᵀ and v as far as it revealed them. Mode 0 is the label noise."""
    trial = regression.Regression(task, n, k, np.array(ridges, float))
    compiled, rows, seen = devices.sharded_advance(devices.choose(), False), [], {}

    def recording(state, draws, steps, first, roots):
        single = jax.tree.map(lambda array: np.array(array[0]), state)
        seen.setdefault("target", single.query)
        seen["roots"] = roots
        for taken in range(steps[0]):
            draw = bidiagonal.Draws(draws.chi[0, taken], draws.fresh[0, taken])
            single, revealed = step(single, draw, first + taken, roots)
            rows.append((revealed.x, revealed.w))
        return compiled(state, draws, steps, first, roots)

    with devices.float64(), pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "TOLERANCE", tolerance)
        results = trial.run(0, [0], np.arange(trial.block) == 0, recording, math.inf)[:, 0]

    def padded(vector):
        return np.pad(vector, (0, seen["roots"].size - vector.size))

    x, w = (np.array([padded(row) for row in side]) for side in zip(*rows, strict=True))
    roots = seen["roots"] * math.sqrt(np.r_[task.eigenvalues, bool(task.tail)].max())
    embedding = np.diag(roots) if k == math.inf else (roots * w[: trial.rank]).T
    return results, x[:n], embedding, padded(seen["target"]) * math.sqrt(trial.variance)


@pytest.mark.parametrize(
    ("task", "n", "k"),
    [
        *((POWER_LAW, 10, k) for k in (1, 5, 9, 10, 11, 1000, math.inf)),
        (POWER_LAW, 1, 4),
        (POWER_LAW, 10**6, 12),
        (POWER_LAW, 40, 50),
        *((LOW_RANK, n, k) for n in (3, 6, 20) for k in (4, 6, 9, math.inf)),
        (GAPPED, 20, math.inf),
        (GAPPED, 200, 22),
    ],
)
def test_a_trial_run_to_its_end_equals_plain_regression(task, n, k):
    (test, train, _), data, embedding, target = first_trial(task, n, k, RIDGES, tolerance=-1)
    plain_test, residual = regress(data, embedding, target, data @ target, RIDGES)
    np.testing.assert_allclose(test, plain_test, rtol=1e-8)
    np.testing.assert_allclose(train, residual / n, rtol=1e-6, atol=1e-20)


def exact_errors(data, roots, target, ridge):
    with mpmath.workdps(80):
        features = mpmath.matrix(data[:, roots > 0].tolist()) * mpmath.diag(roots[roots > 0].tolist())
        labels = mpmath.matrix(data.tolist()) * mpmath.matrix(target.tolist())
        dual = mpmath.lu_solve(features * features.T + ridge * mpmath.eye(len(data)), labels)
        weights = zip(roots[roots > 0], features.T * dual, target[roots > 0], strict=True)
        test = sum((root * weight - v) ** 2 for root, weight, v in weights) + np.sum(target[roots == 0] ** 2)
        return float(test), float((ridge * mpmath.norm(dual)) ** 2 / len(data))


@pytest.mark.parametrize(
    ("alpha", "beta", "ridge"), [(17, 2, 0), (15, 14, 0), (17, 2, 1e-40), (1.5, 2, 1e-30)]
)
def test_steep_spectra_and_tiny_train_errors_agree_with_80_digits(alpha, beta, ridge):
    """At α = 17 the kernel's condition number is past 10²⁰."""
    task = ec.Task.powerlaw(alpha, beta, modes=30)
    (test, train, rounding), data, embedding, target = first_trial(task, 16, math.inf, [ridge], -1)
    assert rounding < ROUNDING_LIMIT
    exact = exact_errors(data, np.diag(embedding), target, ridge)
    assert (*test, *train) == pytest.approx(exact, rel=1e-12 + 2 * rounding[0], abs=0)


@pytest.mark.parametrize(
    ("task", "n", "k"),
    [
        (POWER_LAW, 64, math.inf),
        (POWER_LAW, 64, 200),
        (POWER_LAW, 300, 64),
        (ec.Task([1, 1e-6, 1e-12], [1, 1, 1], [20, 20, 20], noise=0.01), 50, math.inf),
        (ec.Task([1, 1e-6, 1e-12], [1, 1, 1], [20, 20, 20], noise=0.01), 5000, math.inf),
    ],
)
def test_stopping_early_changes_no_trial_by_more_than_the_tolerance(task, n, k, monkeypatch):
    early = ec.simulate(task, n, k, RIDGES, trials=32)
    tolerance = regression.TOLERANCE
    monkeypatch.setattr(regression, "TOLERANCE", 1e-300)
    full = ec.simulate(task, n, k, RIDGES, trials=32)
    assert not np.array_equal(early.test_trials, full.test_trials)
    np.testing.assert_allclose(early.test_trials, full.test_trials, rtol=tolerance)
    np.testing.assert_allclose(early.train_trials, full.train_trials, rtol=tolerance)
