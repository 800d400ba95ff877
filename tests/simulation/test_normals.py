"""The Gaussian numbers that a device draws."""

import jax
import numpy as np
from scipy import stats

from eigencheck.simulation import normals
from eigencheck.simulation.devices import float64

KEY = np.array([1, 2], np.uint32)
# A new key would fail one of these tests about once in 10,000 runs.
SIGNIFICANCE = 1e-5


def table(key, first, rows, columns):
    with float64():
        return np.asarray(jax.jit(normals.normal_pairs, static_argnums=(2, 3))(key, first, rows, columns))


def test_the_polynomials_are_the_sine_and_the_logarithm():
    angles, values = np.linspace(-np.pi / 2, np.pi / 2, 10_001), np.geomspace(2.0**-41, 1 - 2.0**-41, 10_001)
    with float64():
        np.testing.assert_allclose(jax.jit(normals._sine)(angles), np.sin(angles), rtol=1e-15)
        np.testing.assert_allclose(jax.jit(normals._log)(values), np.log(values), rtol=1e-15)


def test_entries_are_standard_normal_into_the_tails():
    values = table(KEY, 0, 1000, 1000).ravel()
    assert stats.kstest(values, "norm").pvalue > SIGNIFICANCE
    far = np.abs(values[np.abs(values) > 3.5])
    assert stats.binomtest(far.size, values.size, 2 * stats.norm.sf(3.5)).pvalue > SIGNIFICANCE
    assert stats.kstest(far, stats.truncnorm(3.5, np.inf).cdf).pvalue > SIGNIFICANCE


def test_neighbours_are_independent():
    ours, other = table(KEY, 0, 1000, 1000), table(KEY + np.uint32([0, 1]), 0, 1000, 1000)
    for pair in (
        (ours[:, 0], ours[:, 1]),
        (ours[1:], ours[:-1]),
        (ours[..., 1:], ours[..., :-1]),
        (ours, other),
    ):
        cells = np.histogram2d(*(stats.norm.cdf(each.ravel()) for each in pair), 16, [(0, 1)] * 2)[0]
        assert stats.chisquare(cells.ravel()).pvalue > SIGNIFICANCE


def test_an_entry_does_not_depend_on_the_array_that_holds_it():
    np.testing.assert_allclose(table(KEY, 3, 2, 5), table(KEY, 0, 8, 64)[3:5, :, :5], rtol=1e-14)
