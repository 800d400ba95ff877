import json
import math

import numpy as np
import pytest

import eigencheck as ec

TASK = ec.Task([1, 0.5], [1, 1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ec.Task([1, math.nan], [1, 1]), r"eigenvalues\[1\] is nan, but must be finite"),
        (lambda: ec.Task([1, math.inf], [1, 1]), r"eigenvalues\[1\] is inf"),
        (lambda: ec.Task([1, -1e-3], [1, 1]), r"eigenvalues\[1\] is -0.001, but must be at least 0"),
        (lambda: ec.Task([-1e-20], [1]), r"eigenvalues\[0\] is -1e-20"),
        (lambda: ec.Task([1 + 1j], [1]), "eigenvalues must be real"),
        (lambda: ec.Task(["one"], [1]), "eigenvalues must be real"),
        (lambda: ec.Task(np.eye(2), [1, 1]), "eigenvalues has shape"),
        (lambda: ec.Task([], []), "eigenvalues is empty"),
        (lambda: ec.Task([1, 1], [1, -2]), r"target_power\[1\] is -2, but must be at least 0"),
        (lambda: ec.Task([1, 1], [1]), "target_power has shape .* length of eigenvalues, 2"),
        (lambda: ec.Task([1], [1], [0]), r"multiplicities\[0\] is 0, but must be above 0"),
        (lambda: ec.Task([1], [1], [1, 2]), "multiplicities has shape"),
        (lambda: ec.Task([1], [1], noise=-1), "noise is -1"),
        (lambda: ec.Task([1], [1], noise=[1, 2]), "noise must be one number"),
        (lambda: ec.Task([1], [1], tail=(2, 2)), "tail must be a PowerLawTail"),
        (lambda: ec.Task.powerlaw(1, 2), "alpha is 1, but must be above 1 with infinitely many modes"),
        (lambda: ec.Task.powerlaw(2, 0.5), "beta is 0.5, but must be above 1 with infinitely many modes"),
        (lambda: ec.Task.powerlaw(math.nan, 2, 10), "alpha is nan"),
        (lambda: ec.Task.powerlaw(2, 2, modes=2.5), "modes is 2.5, but must be a whole number"),
        (lambda: ec.PowerLawTail(2, 2, start=5, stop=4), "stop is 4, but must be a whole number from 5"),
        (lambda: ec.predict(TASK, 0), "n is 0, but must be above 0"),
        (lambda: ec.predict(TASK, math.inf), "n is inf"),
        (lambda: ec.predict(TASK, 1, [3, math.nan]), r"k\[1\] is nan"),
        (lambda: ec.predict(TASK, 1, ridge=-0.1), "ridge is -0.1, but must be at least 0"),
        (lambda: ec.predict(ec.Task([1e300], [1]), 2, 1, 1e-300), "must be 0, or above 1e-450 times"),
        (lambda: ec.predict(TASK, [1, 2], [1, 2, 3]), r"n has shape \(2,\), k has shape \(3,\)"),
        (
            lambda: ec.noise_from_relative(ec.Task([1, 0], [1, 1]), 1, 0.5),
            "n is 1, but must be other than the rank",
        ),
        (lambda: ec.ridge_for_fitting_ratio(TASK, 1.5, 1), "fitting_ratio is 1.5"),
        (lambda: ec.samples_for_error(TASK, -1), "error is -1"),
        (lambda: ec.powerlaw_risk(2, 5, 100), "beta is 5, but must be above 1 and below 2·alpha"),
        (lambda: ec.powerlaw_risk(2, 2, 100, 1), "fitting_ratio is 1"),
        (lambda: ec.optimal_fitting_ratio(1, 2), "alpha is 1"),
        (lambda: ec.least_squares_risk([[1, 1], [0, 1]], [1, 1], 2), "mirror"),
        (lambda: ec.least_squares_risk([1, -1], [1, 1], 2), "covariance has the eigenvalue -1"),
        (lambda: ec.least_squares_risk([1, 1], [1], 2), "covariance has shape"),
    ],
)
def test_bad_input_names_the_argument_and_the_rule(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_eigenvalues_negative_by_rounding_are_zero():
    factor = np.random.default_rng(0).normal(size=(60, 5)).astype(np.float32)
    eigenvalues = np.linalg.eigvalsh(factor @ factor.T)
    assert eigenvalues.min() < 0
    assert ec.Task(eigenvalues, np.ones(60)).eigenvalues.tolist() == [0] * 55 + eigenvalues[55:].tolist()


def test_rounding_noise_does_not_count_towards_the_rank():
    factor = np.random.default_rng(0).normal(size=(300, 100))
    eigenvalues = np.linalg.eigvalsh(factor @ factor.T / 300)
    task = ec.Task(eigenvalues, np.r_[np.zeros(200), np.ones(100)], noise=0.1)
    # Least squares on 100 features has the error σ² n/(n − 100).
    assert ec.predict(task, [200, 251]).test == pytest.approx([0.2, 0.1 * 251 / 151])


def test_small_eigenvalues_above_any_revealed_rounding_are_kept():
    assert ec.Task([1, 1e-300, 0], np.ones(3)).rank == 2
    assert ec.Task([1, 1e-15, 1e-17, -1e-17], np.ones(4)).rank == 2


def test_outputs_are_summed_and_huge_integers_are_welcome():
    task = ec.Task([1, 1e-30], [[1, 2], [3, 4]], [1, 10**30])
    assert (task.target_power.tolist(), task.rank) == ([3, 7], 1e30)


def test_a_task_never_changes():
    eigenvalues = np.array([1.0, 0.5])
    task = ec.Task(eigenvalues, [1, 1])
    eigenvalues[0] = 9
    assert task.with_noise(3) != task == TASK
    with pytest.raises(ValueError, match="read-only"):
        task.eigenvalues[0] = 9
    with pytest.raises(AttributeError):
        task.noise = 1


@pytest.mark.parametrize("suffix", [".json", ".npz", ".NPZ"])
@pytest.mark.parametrize(
    "task",
    [
        ec.Task([1 / 3, 0, 1e-300], [0.1, 0.2, 0], [1, 2, 1e30], noise=0.7),
        ec.Task.powerlaw(1.1, 1.3, eigenvalue_scale=2, power_scale=0),
        ec.Task([5], [1], tail=ec.PowerLawTail(0.5, 2, start=2, stop=1e12)),
    ],
)
def test_saving_is_exact(tmp_path, task, suffix):
    task.save(tmp_path / f"task{suffix}")
    assert ec.Task.load(tmp_path / f"task{suffix}") == task
    assert len(list(tmp_path.iterdir())) == 1


FORMAT_1 = {
    "eigencheck_task": 1,
    "eigenvalues": [2.0],
    "target_power": [0.5],
    "multiplicities": [3.0],
    "noise": 0.1,
    "tail_alpha": 1.5,
    "tail_beta": 2.0,
    "tail_start": 4.0,
    "tail_eigenvalue_scale": 1.0,
    "tail_power_scale": 1.0,
}


def test_format_1_still_opens(tmp_path):
    (tmp_path / "task.json").write_text(json.dumps(FORMAT_1))
    assert ec.Task.load(tmp_path / "task.json") == ec.Task([2], [0.5], [3], 0.1, ec.PowerLawTail(1.5, 2, 4))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(FORMAT_1 | {"eigencheck_task": 2}), "has format 2, but this release reads 1"),
        (json.dumps(FORMAT_1 | {"noise": {}}), "task.json: noise must be real"),
        (json.dumps({key: FORMAT_1[key] for key in FORMAT_1 if key != "tail_beta"}), "lacks tail_beta"),
        ("[1, 2]", "not a task written by Task.save"),
        ("{", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=["newer", "wrong type", "incomplete", "other JSON", "cut short", "nested"],
)
def test_a_bad_saved_task_is_refused(tmp_path, text, message):
    (tmp_path / "task.json").write_text(text)
    with pytest.raises(ec.InputError, match=message):
        ec.Task.load(tmp_path / "task.json")
