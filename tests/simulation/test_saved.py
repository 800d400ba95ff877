"""Saving trials and resuming from them."""

import numpy as np
import pytest

import eigencheck as ec
from eigencheck.simulation import saved
from eigencheck.simulation.regression import Regression

RUN = {"task": ec.Task.powerlaw(1.5, 1.5), "n": [5, 10], "ridge": 0.1, "trials": 40}


@pytest.fixture
def path(tmp_path):
    ec.simulate(**RUN, save=tmp_path / "run")
    return tmp_path / "run"


def test_a_run_is_extended_and_then_read_back_without_work(path, monkeypatch):
    whole = ec.simulate(**RUN | {"trials": 100})
    extended = ec.simulate(**RUN | {"trials": 100}, save=path)
    np.testing.assert_allclose(extended.test_trials, whole.test_trials, rtol=1e-12)
    monkeypatch.delattr(Regression, "run")
    for trials in 3, 100:
        again = ec.simulate(**RUN | {"trials": trials}, save=path)
        np.testing.assert_array_equal(again.train_trials, extended.train_trials[:trials])


@pytest.mark.parametrize(
    "change",
    [
        {"task": ec.Task.powerlaw(1.5, 1.6)},
        {"n": [10, 5]},
        {"k": 9},
        {"ridge": 0.2},
        {"noise": 1},
        {"seed": 1},
    ],
)
def test_other_settings_are_never_mixed_in(path, change):
    before = path.read_bytes()
    with pytest.raises(ec.InputError, match=f"another {next(iter(change))}:"):
        ec.simulate(**RUN | change, save=path)
    assert path.read_bytes() == before


def test_trials_from_another_method_are_never_mixed_in(path, monkeypatch):
    monkeypatch.setattr(saved, "METHOD", saved.METHOD + 1)
    with pytest.raises(ec.InputError, match="another method"):
        ec.simulate(**RUN, save=path)


def test_a_later_format_is_named(path, monkeypatch):
    monkeypatch.setattr(saved, "VERSION", 0)
    with pytest.raises(ec.InputError, match="later release"):
        ec.simulate(**RUN, save=path)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"n,k\n1,2\n", lambda data: data[:-99], lambda data: data[:900] + b"x" * 9 + data[909:]],
)
def test_a_file_that_is_not_a_whole_run_is_left_alone(path, damage):
    path.write_bytes(contents := damage(path.read_bytes()))
    with pytest.raises(ec.InputError, match="not a saved run"):
        ec.simulate(**RUN, save=path)
    assert path.read_bytes() == contents


def test_a_missing_folder_is_refused_before_any_work(tmp_path, monkeypatch):
    monkeypatch.delattr(Regression, "run")
    with pytest.raises(ec.InputError, match="cannot save"):
        ec.simulate(**RUN, save=tmp_path / "missing" / "run")
