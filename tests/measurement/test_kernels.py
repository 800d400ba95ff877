import jax
import jax.numpy as jnp
import numpy as np
import pytest
from scipy.spatial.distance import cdist

import eigencheck as ec
from eigencheck.measurement import kernels

POINTS = np.random.default_rng(0).standard_normal((30, 12))
IMAGES = (
    np.random.default_rng(1).standard_normal((4, 8, 4, 3)) + np.array([1, 0.3, 0, -1])[:, None, None, None]
)


def mean_tangent_kernel(network, shapes, inputs, repeats):
    """Of finite networks with standard normal weights, by automatic differentiation."""

    @jax.jit
    def tangent_kernel(weights):
        slopes = jax.vmap(jax.grad(network), (None, 0))(weights, jnp.asarray(inputs, dtype=float))
        return sum(layer.reshape(len(inputs), -1) @ layer.reshape(len(inputs), -1).T for layer in slopes)

    random = np.random.default_rng(0)
    draws = ([random.standard_normal(shape, np.float32) for shape in shapes] for _ in range(repeats))
    return np.mean([tangent_kernel(weights) for weights in draws], axis=0)


@pytest.mark.parametrize("depth", [1, 3])
def test_ntk_is_that_of_wide_networks(depth):
    def network(weights, x):
        for layer in weights[:-1]:
            x = jax.nn.relu(x @ layer * np.sqrt(2 / len(x)))
        return x @ weights[-1] / np.sqrt(len(x))

    shapes = [(12, 512), *[(512, 512)] * (depth - 1), (512,)]
    finite = mean_tangent_kernel(network, shapes, POINTS[:5], repeats=60)
    assert ec.kernel_matrix("ntk", POINTS[:5], depth=depth) == pytest.approx(
        finite, abs=0.04 * float(finite.max())
    )


def test_myrtle_is_that_of_wide_networks():
    def network(weights, x):
        filters = iter(weights)
        for stage in range(3):
            if stage:
                x = x.reshape(len(x) // 2, 2, x.shape[1] // 2, 2, -1).mean(axis=(1, 3))
            for _ in range(3):
                padded = jnp.pad(x, ((1, 1), (1, 1), (0, 0)))
                patches = jnp.concatenate(
                    [padded[i : i + len(x), j : j + x.shape[1]] for i, j in np.ndindex(3, 3)], 2
                )
                x = jax.nn.relu(patches @ next(filters) * np.sqrt(2 / patches.shape[2]))
        return x.mean(axis=(0, 1)) @ weights[-1] * np.sqrt(2 / x.shape[2])

    width = 128
    shapes = [(27, width), *[(9 * width, width)] * 8, (width,)]
    finite, exact = (
        mean_tangent_kernel(network, shapes, IMAGES, 100),
        ec.kernel_matrix("myrtle", IMAGES),
    )
    # A finite network's overall scale varies far more than the shape of its kernel does.
    assert finite.trace() == pytest.approx(exact.trace(), rel=0.12)
    assert finite / finite.trace() == pytest.approx(exact / exact.trace(), rel=0.06)


def test_nngp_is_the_arc_cosine_kernel_and_the_limit_of_relu_features():
    lengths = np.outer(*2 * [np.linalg.norm(POINTS, axis=1)])
    angle = np.arccos(np.clip(POINTS @ POINTS.T / lengths, -1, 1))
    kernel = ec.kernel_matrix("nngp", POINTS)
    assert kernel == pytest.approx(
        lengths * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (12 * np.pi), abs=1e-13
    )
    features = ec.relu_features(POINTS, 100_000)
    assert features @ features.T / 100_000 == pytest.approx(kernel, abs=0.05)


def test_ntk_is_exact_on_repeated_opposite_and_zero_points():
    x = POINTS[0]
    kernel = ec.kernel_matrix("ntk", [x, x, -x, 0 * x])
    assert kernel[0] == pytest.approx(np.array([2, 2, 0, 0]) * np.mean(x**2), abs=1e-14)


@pytest.mark.parametrize("name", ["rbf", "laplace"])
def test_radial_kernels_keep_their_digits_far_from_the_origin(name):
    points = POINTS + 1e6
    distances = cdist(points, points[:7]) / 3
    expected = np.exp(-(distances**2) / 2 if name == "rbf" else -distances)
    assert ec.kernel_matrix(name, points, points[:7], bandwidth=3) == pytest.approx(expected, abs=1e-12)


def test_an_interrupted_run_resumes_and_other_data_is_not_mixed_in(monkeypatch, tmp_path):
    whole = ec.kernel_matrix("ntk", POINTS)
    monkeypatch.setattr(kernels, "DENSE_TILE", 8)

    def interrupted(tiles):
        yield from tiles[:4]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ec.kernel_matrix("ntk", POINTS, checkpoint=tmp_path, progress=interrupted)
    calls, tile = [], kernels._network
    monkeypatch.setattr(kernels, "_network", lambda *args, **more: calls.append(1) or tile(*args, **more))
    resumed = ec.kernel_matrix("ntk", POINTS, checkpoint=tmp_path)
    assert len(calls) == 10 - 4
    assert resumed == pytest.approx(whole, abs=1e-14)
    assert np.array_equal(resumed, resumed.T)
    assert ec.kernel_matrix("ntk", 2 * POINTS, checkpoint=tmp_path) == pytest.approx(4 * whole)
    assert ec.kernel_matrix("nngp", POINTS, checkpoint=tmp_path) != pytest.approx(whole)


@pytest.mark.parametrize(
    ("arguments", "settings", "message"),
    [
        (("cubic", POINTS), {}, "must be one of"),
        (("myrtle", POINTS), {}, "needs images"),
        (("myrtle", IMAGES), {"depth": 6}, "5, 7 or 10"),
        (("ntk", POINTS), {"bandwidth": 1}, "has no bandwidth"),
        (("ntk", POINTS, POINTS[:, :3]), {}, "each of others"),
        (("rbf", POINTS * np.nan), {}, "must be finite"),
        (("rbf", 0 * POINTS), {}, "all the same"),
    ],
)
def test_bad_arguments(arguments, settings, message):
    with pytest.raises(ec.InputError, match=message):
        ec.kernel_matrix(*arguments, **settings)
