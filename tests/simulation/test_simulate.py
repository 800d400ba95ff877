"""`ec.simulate` as a user meets it."""

import math
import tracemalloc
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import jax
import numpy as np
import pytest

import eigencheck as ec
from eigencheck.simulation import host, programs, progress, run

TASK = ec.Task.powerlaw(1.5, 1.5, noise=0.5)
AUTHORS = Path(__file__).parents[3] / "shared/measurements/rf-gaussian.csv"


def test_arguments_broadcast_and_trials_come_first():
    result = ec.simulate(TASK, [[5], [10]], 8, [0.1, 1, 10], trials=7)
    assert result.test.shape == result.train_sem.shape == result.n.shape == (2, 3)
    assert result.test_trials.shape == result.train_trials.shape == (7, 2, 3)
    np.testing.assert_allclose(result.train, result.train_trials.mean(axis=0))
    np.testing.assert_allclose(result.test_sem, result.test_trials.std(axis=0, ddof=1) / math.sqrt(7))
    assert isinstance(ec.simulate(TASK, 5).test, float)
    assert math.isnan(ec.simulate(TASK, 5, trials=1).test_sem)
    assert ec.simulate(TASK, []).test_trials.shape == (45, 0)


def test_a_trial_depends_only_on_the_seed_its_number_and_its_point():
    alone = ec.simulate(TASK, 60, math.inf, 1.0, trials=40, seed=3)
    together = ec.simulate(TASK, [[5], [60]], math.inf, [0, 1, 50], trials=100, seed=3, batch=64)
    np.testing.assert_allclose(together.test_trials[:40, 1, 1], alone.test_trials, rtol=1e-11)
    np.testing.assert_allclose(together.train_trials[:40, 1, 1], alone.train_trials, rtol=1e-11)
    other = ec.simulate(TASK, 60, math.inf, 1.0, trials=40, seed=4)
    assert np.unique([*other.test_trials, *together.test_trials[:, 1, 1]]).size == 140


@pytest.mark.parametrize(
    ("task", "n", "k"), [(TASK, 70, [[9], [30], [80]]), (ec.Task.powerlaw(1.5, 1.5, 200), 120, 124)]
)
def test_trials_taken_together_as_on_a_gpu_are_the_same(monkeypatch, task, n, k):
    """The first batch mixes several k and then grows. The second ends densely."""
    # A CPU can factor only one batch of matrices at a time.
    monkeypatch.setattr(host, "cores", lambda: 1)
    results = []
    for sizes in programs.CPU, replace(programs.GPU, numbers=2**18):
        monkeypatch.setattr(run, "Device", partial(programs.Device, sizes=sizes))
        results.append(ec.simulate(task, n, k, [0, 1], trials=10).test_trials)
    np.testing.assert_allclose(*results, rtol=1e-9)


def test_a_dense_finish_leaves_a_trial_independent_of_the_other_ridges():
    task = ec.Task.powerlaw(1.5, 1.5, 200)
    assert run.Regression(task, 120, 124, np.zeros(1)).expects_finish
    ridges = [0, 1e-6, 1e-5, 1e-4, 1e-3, 1e4]
    together = ec.simulate(task, 120, 124, ridges, trials=10)
    for place in 0, 4, 5:
        alone = ec.simulate(task, 120, 124, ridges[place], trials=10)
        np.testing.assert_allclose(together.test_trials[:, place], alone.test_trials, rtol=1e-9)


@pytest.mark.skipif(jax.__version_info__ >= programs.UNTRIED_JAX, reason="this JAX is not asked")
def test_xla_still_grants_the_requests_that_make_a_cpu_fast(monkeypatch):
    monkeypatch.setattr(programs, "suppress", lambda _: nullcontext())
    monkeypatch.setattr(programs, "_COMPILED", {})
    ec.simulate(TASK, 60, 70, trials=1, device="cpu")


@pytest.mark.skipif(not AUTHORS.exists(), reason="the authors' measurements are not beside the checkout")
def test_the_authors_measurements_agree_within_sampling_error():
    theirs = np.genfromtxt(AUTHORS, delimiter=",", names=True)
    theirs = theirs[np.isin(theirs["n"] * theirs["k"] / 256, [10, 100, 199, 251, 316, 1000, 10_000])]
    task = ec.Task.powerlaw(1.5, 1.5, 10_000, 0.5)
    ours = ec.simulate(task, theirs["n"], theirs["k"], theirs["ridge"], trials=40)
    for error in "test", "train":
        spread = np.hypot(getattr(ours, f"{error}_sem"), theirs[f"{error}_sem"])
        gaps = (getattr(ours, error) - theirs[f"{error}_mse"]) / spread
        assert np.abs(gaps).max() < 4.5
        assert np.sqrt(np.mean(gaps**2)) < 2


def test_a_steep_spectrum_past_the_reach_of_a_gram_matrix():
    """The kernel's condition number is 10¹⁸, and one trial differs from the next by about 5%."""
    task = ec.Task.powerlaw(6, 2)
    assert ec.simulate(task, 1000, trials=4).test == pytest.approx(ec.predict(task, 1000).test, rel=0.12)
    with pytest.raises(ec.InputError, match=r"at n = 1000.* rounding"):
        ec.simulate(ec.Task.powerlaw(6, 12), 1000, trials=1)


@pytest.mark.parametrize(
    ("noise", "n", "k", "finite_moments"),
    [
        *(
            (0.1, 6, k, moments)
            for k, moments in [(2, 2), (3, 1), (4, 1), (5, 0), (6, 0), (7, 0), (8, 1), (10, 2)]
        ),
        *((0.1, n, math.inf, moments) for n, moments in [(6, 2), (8, 1), (9, 0), (11, 0), (12, 1), (14, 2)]),
        (0, 6, 6, 0),
        (0, 9, 10, 0),
        (0, 9, math.inf, 2),
        (0, 10, 10, 2),
    ],
)
def test_an_infinite_mean_or_variance_is_said_and_shows_in_the_trials(noise, n, k, finite_moments):
    task = ec.Task(np.linspace(1, 2, 10), np.ones(10), noise=noise)
    result = ec.simulate(task, n, k, [0, 0.1], trials=32 if finite_moments else 1024)
    assert list(result.infinite_mean) == list(np.isinf(result.test)) == [finite_moments == 0, False]
    assert list(np.isinf(result.test_sem)) == [finite_moments < 2, False]
    assert np.isfinite(result.test_trials).all()
    if not finite_moments:
        assert result.test_trials[:, 0].max() > 30 * np.median(result.test_trials[:, 0])


def test_limits_with_known_answers():
    exact = ec.simulate(ec.Task([1, 1e-3], [1, 2]), n=[2, 9], k=[[2], [math.inf]])
    assert not exact.test_trials.any()
    assert not ec.simulate(ec.Task([1, 2], [0, 0]), n=5, ridge=1).test_trials.any()
    for task, ridge in (ec.Task([0], [2], noise=1), 0), (ec.Task([1, 2], [1, 1], noise=1), math.inf):
        unfitted = ec.simulate(task, n=5, ridge=ridge, trials=500)
        assert unfitted.test == pytest.approx(3)
        assert unfitted.train == pytest.approx(3, abs=4.5 * unfitted.train_sem)


def test_scales_far_from_one_change_nothing():
    plain = ec.simulate(ec.Task([1, 1e-30], [1, 1], [3, 1e30], noise=1), 9, 12, 0.1)
    scaled = ec.simulate(ec.Task([1e-200, 1e-230], [1e200, 1e200], [3, 1e30], noise=1e200), 9, 12, 1e-201)
    assert (scaled.test, scaled.test_sem) == pytest.approx((1e200 * plain.test, 1e200 * plain.test_sem))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"n": 2.5}, "n is 2.5, but must be a whole number"),
        ({"k": [4, 0.5]}, r"k\[1\] is 0.5"),
        ({"ridge": -1}, "ridge is -1"),
        ({"n": [1, 2], "k": [1, 2, 3]}, "do not broadcast"),
        ({"trials": 0}, "trials is 0"),
        ({"trials": "many"}, "trials is 'many'"),
        ({"seed": -1}, "seed is -1"),
        ({"batch": 0.5}, "batch is 0.5"),
        ({"device": "abacus"}, "auto, cpu, gpu"),
        ({"task": [1, 2]}, "must be a Task"),
        ({"task": ec.Task([1], [1], [2.5])}, "part of a mode"),
        ({"n": 1e6, "k": 1e6}, r"needs about [\d,.]+ GiB"),
        ({"trials": 10**14}, r"needs about [\d,.]+ GiB"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(ec.InputError, match=message):
        ec.simulate(**{"task": TASK, "n": 5} | arguments)


@pytest.mark.skipif(jax.default_backend() != "cpu", reason="there is a GPU")
def test_a_missing_gpu_is_an_error():
    with pytest.raises(ec.InputError, match="JAX finds none"):
        ec.simulate(TASK, 5, device="gpu")


@pytest.mark.skipif(jax.default_backend() == "cpu", reason="there is no GPU")
def test_a_gpu_gives_the_trials_of_a_cpu():
    gpu, cpu = (ec.simulate(TASK, 200, [[150], [math.inf]], [0, 1], device=kind) for kind in ("gpu", "cpu"))
    assert gpu.device != cpu.device
    np.testing.assert_allclose(gpu.test_trials, cpu.test_trials, rtol=1e-9)


def test_memory_does_not_grow_with_the_trials_and_is_within_the_estimate(monkeypatch):
    held = []

    class Watched(programs.Device):
        def fetch(self, arrays):
            held.append(tracemalloc.get_traced_memory()[0] + sum(each.nbytes for each in jax.live_arrays()))
            return super().fetch(arrays)

    def peak(trials):
        held.clear()
        before = sum(each.nbytes for each in jax.live_arrays())
        tracemalloc.start()
        try:
            ec.simulate(TASK, 60, trials=trials)
        finally:
            tracemalloc.stop()
        return max(held) - before

    monkeypatch.setattr(host, "cores", lambda: 1)
    monkeypatch.setattr(run, "Device", Watched)
    ec.simulate(TASK, 60, trials=256)
    few, many = peak(256), peak(5120)
    # Keeping every batch would take 20 times as much.
    assert many < 2 * few
    monkeypatch.setattr(Watched, "free_memory", lambda _: few)
    with pytest.raises(ec.InputError, match="of memory"):
        peak(256)


def test_progress_rises_to_one():
    seen = []
    ec.simulate(TASK, 5, progress=seen.append)
    assert (seen[0], seen[-1]) == (0, 1)
    assert seen == sorted(seen)


def test_the_time_left_ignores_trials_that_were_resumed(monkeypatch, capsys):
    clock = iter([0, 0, 1, 60])
    monkeypatch.setattr(progress, "monotonic", lambda: next(clock))
    line = progress.ProgressLine()
    for done in 0.5, 0.51, 0.6:
        line(done)
    assert capsys.readouterr().err == "simulating: 60% done, about 0:04:00 left\n"


def test_jax_is_left_as_it_was():
    ec.simulate(TASK, 5)
    assert jax.numpy.ones(1).dtype == np.float32
