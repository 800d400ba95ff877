"""Saving trials and resuming from them."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import eigencheck as ec
from eigencheck.simulation import saved
from eigencheck.simulation.batch import Runner

RUN = {"task": ec.Task.powerlaw(1.5, 1.5), "n": [5, 10], "ridge": 0.1, "trials": 40}


@pytest.fixture
def path(tmp_path):
    ec.simulate(**RUN, save=tmp_path / "run")
    return tmp_path / "run"


def test_a_run_is_extended_and_then_read_back_without_work(path, monkeypatch):
    whole = ec.simulate(**RUN | {"trials": 100})
    extended = ec.simulate(**RUN | {"trials": 100}, save=path)
    np.testing.assert_allclose(extended.test_trials, whole.test_trials, rtol=1e-12)
    monkeypatch.delattr(Runner, "run")
    for trials in 3, 100:
        again = ec.simulate(**RUN | {"trials": trials}, save=path)
        np.testing.assert_array_equal(again.train_trials, extended.train_trials[:trials])


def test_a_run_saved_by_the_first_release_opens_whole_and_is_extended(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("saved_by_release_0_1_0.npz"), tmp_path))
    before = path.read_bytes()
    with np.load(path) as file:
        test, train, _ = file["values"]
    opened = ec.simulate(**RUN, save=path)
    np.testing.assert_array_equal([opened.test_trials, opened.train_trials], [test, train])
    assert path.read_bytes() == before
    for _ in "extend", "read back":
        extended = ec.simulate(**RUN | {"trials": 100}, save=path)
        np.testing.assert_array_equal(extended.test_trials[:40], test)
    whole = ec.simulate(**RUN | {"trials": 100})
    np.testing.assert_allclose(extended.test_trials[40:], whole.test_trials[40:], rtol=1e-12)


def saved_trials(path):
    with np.load(path) as file:
        return np.isfinite(file["values"]).all(axis=(0, 2)).sum()


def test_a_short_run_keeps_what_a_longer_one_saved_meanwhile(tmp_path):
    def longer_run(done):
        if done == 0:
            ec.simulate(**RUN | {"trials": 100}, save=tmp_path / "run")

    ec.simulate(**RUN, save=tmp_path / "run", progress=longer_run)
    assert saved_trials(tmp_path / "run") == 100


def test_writers_at_the_same_moment_lose_nothing_and_leave_nothing(tmp_path):
    def write(trial):
        values = np.full((3, trial + 1, 1), np.nan)
        values[:, trial] = 1
        saved.save(tmp_path / "run", {}, values)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(64)))
    assert saved_trials(tmp_path / "run") == 64
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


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
    monkeypatch.delattr(Runner, "run")
    with pytest.raises(ec.InputError, match="cannot save"):
        ec.simulate(**RUN, save=tmp_path / "missing" / "run")
