"""Every field agrees with the high-precision witness to 1e-10, in the corners above all."""

import math
from pathlib import Path

import numpy as np
import pytest
from support import exact_risk, random_tasks

import eigencheck as ec

AUTHORS = Path(__file__).parents[3] / "shared" / "measurements" / "theory-gaussian.csv"


def assert_matches(prediction, exact):
    assert {name: float(getattr(prediction, name)) for name in exact} == pytest.approx(
        exact, rel=1e-10, abs=0
    )


def draw_on_levels(seed):
    rng = np.random.default_rng(seed)
    task = random_tasks.level_task(rng)
    top = task.eigenvalues.max() or 1.0
    ridge = rng.choice([0, 0, 0, math.inf, *(top * 10 ** rng.uniform([-50, -25, -3, 10], [-25, 0, 10, 40]))])
    point = task, *random_tasks.sizes(rng, task), float(ridge)
    return ec.predict(*point), exact_risk.on_levels(*point)


def draw_with_tail(seed, endless):
    rng = np.random.default_rng(seed)
    task = random_tasks.tail_task(rng, endless)
    n, k = random_tasks.sizes(rng, task)
    # Near the ridge that halves the fit, or far from it on either side.
    natural = n * ec.predict(task, min(n, k, task.rank) / 2).gamma
    point = (
        task,
        n,
        k,
        natural * 10.0 ** rng.choice([-18, -6, -1, 0, 2, 12], p=[0.3, 0.1, 0.2, 0.2, 0.1, 0.1]),
    )
    return ec.predict(*point), exact_risk.with_tail(*point)


@pytest.mark.parametrize("seed", range(250))
def test_levels(seed):
    alone, exact = draw_on_levels(seed)
    assert_matches(alone, exact)
    # One point may be solved directly, but a list always goes through the table.
    listed = ec.predict(alone._task, [alone.n], alone.k, alone.ridge).to_dict()
    assert {name: listed[name][0] for name in exact} == pytest.approx(exact, rel=1e-10, abs=0)


def test_an_ordinary_point_needs_no_table(monkeypatch):
    index = np.random.default_rng(0).permutation(10_000) + 1.0
    points = [(256, 64, 0.1), (30, np.inf, 0), (9000, 20_000, 1e-9), (1e6, np.inf, 5)]
    task = ec.Task(index**-2.5, index**-1.7, noise=0.01)
    expected = ec.predict(task, *np.transpose(points)).test
    monkeypatch.delattr("eigencheck.theory.risk.table_for")
    assert [ec.predict(task, *point).test for point in points] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("seed", range(30))
def test_endless_tails(seed):
    assert_matches(*draw_with_tail(seed, endless=True))


@pytest.mark.parametrize("seed", range(15))
def test_finite_tails(seed):
    assert_matches(*draw_with_tail(seed, endless=False))


@pytest.mark.parametrize(
    ("alpha", "beta", "n"), [(1.01, 1.3, 1), (1.01, 3, 1e12), (10, 20.5, 40), (10, 4, 1e12)]
)
def test_zero_ridge_on_endless_tails(alpha, beta, n):
    """The last two risks are 1e-30 or less."""
    task = ec.Task.powerlaw(alpha, beta)
    prediction = ec.predict(task, n)
    exact = exact_risk.with_tail(task, n, math.inf, 1e-30 * prediction.gamma)
    assert_matches(prediction, exact | {"train": 0, "fitting_ratio": 0})


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint8])
def test_narrow_types_are_widened_first(dtype):
    eigenvalues, power, counts, (n, k, ridge) = np.array(
        [[200, 30, 1], [3, 2, 250], [1, 200, 250], [201, 90, 7]], dtype
    )
    prediction = ec.predict(ec.Task(eigenvalues, power, counts), n, k, ridge)
    assert_matches(
        prediction, exact_risk.on_levels(ec.Task([200, 30, 1], [3, 2, 250], [1, 200, 250]), 201, 90, 7)
    )


def test_many_levels_in_any_order():
    rng = np.random.default_rng(0)
    index = rng.permutation(40_000) + 1.0
    listed = ec.Task(index**-2.5, index**-1.7, noise=0.01)
    law = ec.Task.powerlaw(2.5, 1.7, modes=40_000, noise=0.01)
    grid = np.ix_([1, 300, 39_999, 40_000, 10**6], [7, 300, 40_000, np.inf], [0, 1e-14, 1e-3, 1e9, np.inf])
    expected = ec.predict(law, *grid).to_dict()
    for name, values in ec.predict(listed, *grid).to_dict().items():
        np.testing.assert_allclose(values, expected[name], rtol=1e-11, err_msg=name)


def test_a_point_does_not_depend_on_its_company():
    """Also holds the scalar path for one point to the array path, across several blocks."""
    rng = np.random.default_rng(0)
    task = ec.Task([5, 0], [1, 0.1], [3, 1], 0.01, ec.PowerLawTail(1.7, 2.2, start=4))
    n, k, ridge = 10 ** rng.uniform([0, 0, -30], [12, 12, 30], (10_000, 3)).T
    together = ec.predict(task, n, k, ridge).to_dict()
    for point in range(0, 10_000, 199):
        alone = ec.predict(task, n[point], k[point], ridge[point]).to_dict()
        assert alone == pytest.approx({name: together[name][point] for name in alone}, rel=1e-11, abs=0)


@pytest.mark.skipif(not AUTHORS.exists(), reason="the authors' published results are not beside the project")
def test_the_authors_published_solution():
    n, k, ridge, test, _, gamma = np.loadtxt(AUTHORS, delimiter=",", skiprows=1).T
    prediction = ec.predict(ec.Task.powerlaw(1.5, 1.5, modes=10_000, noise=0.5), n, k, ridge)
    np.testing.assert_allclose(prediction.test, test, rtol=5e-5)
    np.testing.assert_allclose(prediction.gamma, gamma, rtol=1.5e-4)
