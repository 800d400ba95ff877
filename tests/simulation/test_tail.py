"""The one approximation: a spectrum's small eigenvalues as a few levels."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special
from support.tail_bias import relative_bias

import eigencheck as ec
from eigencheck.simulation.levels import levels_of
from eigencheck.simulation.modes import mode_count
from eigencheck.simulation.tail import rounded_size, shortened


@pytest.mark.parametrize(("alpha", "beta"), [(1.1, 1.3), (1.5, 1.5), (3, 2)])
def test_the_bias_is_small_on_paired_draws(alpha, beta):
    """The benchmarks measure it more finely, and at larger n."""
    bias, error = relative_bias(alpha, beta, n=5, rounds=20, repeats=400)
    assert np.all(error < 5e-4)
    assert np.all(np.abs(bias) < 1e-3 + 2 * error)


def test_paired_draws_notice_a_tail_that_is_five_percent_light():
    levels = shortened(ec.Task.powerlaw(1.1, 1.3), 16)
    light = levels._replace(eigenvalues=levels.eigenvalues * np.where(levels.counts > 1, 0.95, 1))
    bias, error = relative_bias(1.1, 1.3, n=5, rounds=5, repeats=400, levels=light)
    assert np.any(np.abs(bias) > 1e-3 + 2 * error)


@st.composite
def tasks(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**16)))
    modes = draw(st.sampled_from([0, 40, 300, 20_000]))
    eigenvalues = np.exp(draw(st.sampled_from([0.01, 1, 8])) * random.standard_normal(modes))
    power = random.random(modes) ** draw(st.sampled_from([1, 3000]))
    counts = random.choice(draw(st.sampled_from([[1], [1, 1, 5, 1e6]])), modes)
    exponents = st.floats(1.01, 7)
    tail = st.builds(
        ec.PowerLawTail, exponents, exponents, st.sampled_from([1, 50]), st.sampled_from([500, 1e7, math.inf])
    )
    return ec.Task(eigenvalues, power, counts, tail=draw(st.none() | tail if modes else tail))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(tasks(), st.sampled_from([3, 16, 17, 250, 290, 5000]))
def test_the_estimate_cannot_tell_a_task_from_its_levels(task, size):
    """A second witness, which reaches finite k and odd spectra."""
    levels = shortened(task, rounded_size(min(size, task.rank)))
    short = ec.Task(
        np.r_[levels.eigenvalues, 0], np.r_[levels.power, levels.unlearnable], np.r_[levels.counts, 1]
    )
    n, k = size * np.array([[1, 1, 1, 1.2, 100], [math.inf, 3, 1.2, 1, 1]])
    ridges = np.r_[0, np.logspace(-12, 4, 9)][:, None]
    ours, exact = (ec.predict(either, n, k, ridges) for either in (short, task))
    np.testing.assert_allclose(ours.test, exact.test, rtol=1e-3)
    np.testing.assert_allclose(ours.train, exact.train, rtol=1e-3)


@pytest.mark.parametrize("exponent", [1.001, 1.5, 6])
def test_an_endless_tail_keeps_its_trace_and_power(exponent):
    levels = levels_of(ec.Task.powerlaw(exponent, exponent), 256)
    assert levels.eigenvalues @ levels.counts == pytest.approx(special.zeta(exponent), rel=1e-9)
    assert levels.power.sum() == pytest.approx(special.zeta(exponent), rel=1e-9)


@pytest.mark.parametrize("modes", [1e4, 1e8, 1e15, None])
def test_the_coordinates_do_not_grow_with_the_modes(modes):
    assert mode_count(shortened(ec.Task.powerlaw(1.5, 1.5, modes), 256), vectors=128) <= 512
