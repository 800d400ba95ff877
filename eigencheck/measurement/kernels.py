"""Kernel matrices and random features of raw data, computed by JAX in float64."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from ..errors import InputError
from ..simulation.devices import float64
from ..theory.arguments import Floats, floats, number, positive, require
from .myrtle import CONVOLUTIONS, myrtle_tile
from .relu import SAME_DIRECTION, relu_moments
from .tiles import Progress, checkpoint_folder, fill

KERNELS = "nngp", "ntk", "rbf", "laplace", "myrtle"
DENSE_TILE, MYRTLE_TILE = 1024, 64
BANDWIDTH_POINTS = 500


def kernel_matrix(
    name: str,
    points: ArrayLike,
    others: ArrayLike | None = None,
    *,
    depth: int | None = None,
    bandwidth: float | None = None,
    checkpoint: str | Path | None = None,
    progress: Progress = iter,
) -> Floats:
    """The kernel between `points` and `others`, or among `points`. The first axis counts the points.

    nngp, ntk: a ReLU network with `depth` hidden layers (default 1), no biases, and weights of variance
        2/fan-in. The readout has variance 1/fan-in, so that nngp is the limit of `relu_features`.
    rbf, laplace: exp(−r²/2h²) and exp(−r/h). The default `bandwidth` h is the median distance in `points`.
    myrtle: the convolutional NTK of `depth` 5, 7 or 10 (the default, and the paper's).

    Finished tiles are kept in the folder `checkpoint`, and the same call later picks them up.
    `progress` wraps the list of tiles, as `rich.progress.track` does.
    """
    if name not in KERNELS:
        raise InputError(f"kernel is {name!r}, but must be one of {', '.join(KERNELS)}")
    radial = name in ("rbf", "laplace")
    if (depth if radial else bandwidth) is not None:
        raise InputError(f"the {name} kernel has no {'depth' if radial else 'bandwidth'}")
    shaped = _images if name == "myrtle" else _vectors
    rows, columns = shaped("points", points), None if others is None else shaped("others", others)
    if columns is not None and columns.shape[1:] != rows.shape[1:]:
        raise InputError(f"each of points has shape {rows.shape[1:]}, but each of others {columns.shape[1:]}")

    tile_of: Callable[[Floats, Floats], Array]
    if radial:
        bandwidth = _median_distance(rows) if bandwidth is None else bandwidth
        bandwidth = number("bandwidth", positive("bandwidth", bandwidth))
        tile_of = partial(_radial_tile, centre=rows.mean(axis=0), bandwidth=bandwidth, squared=name == "rbf")
    elif name == "myrtle":
        depth = 10 if depth is None else depth
        require("depth", depth, depth in CONVOLUTIONS, "5, 7 or 10")
        tile_of = partial(myrtle_tile, depth=depth)
    else:
        depth = 1 if depth is None else depth
        require("depth", depth, depth in range(1, 1001), "a whole number from 1 to 1000")
        tile_of = partial(_network_tile, depth=int(depth), tangent=name == "ntk")

    side = MYRTLE_TILE if name == "myrtle" else DENSE_TILE
    settings = name, depth, bandwidth, side
    folder = None if checkpoint is None else checkpoint_folder(Path(checkpoint), settings, rows, columns)
    with float64():
        return fill(tile_of, rows, columns, side, folder, progress)


def relu_features(points: ArrayLike, k: int, seed: int = 0) -> Floats:
    """Appendix A's features Ψ = relu(XW), with W from N(0, 2/d). One seed gives one W, whatever the points.

    ΨΨᵀ/k tends to the nngp kernel.
    """
    require("k", k, k >= 1 and float(k).is_integer(), "a whole number, at least 1")
    vectors = _vectors("points", points)
    dimension = vectors.shape[1]
    weights = np.random.default_rng(seed).normal(0, np.sqrt(2 / dimension), (int(k), dimension))
    with float64():
        return np.array(jax.nn.relu(jnp.matmul(vectors, weights.T)))


@partial(jax.jit, static_argnames=("depth", "tangent"))
def _network_tile(rows: Array, columns: Array, depth: int, tangent: bool) -> Array:
    # With weights of variance 2/fan-in, every layer has the variances of the first.
    scale = jnp.outer(jnp.linalg.norm(rows, axis=1), jnp.linalg.norm(columns, axis=1))

    def layer(_: int, kernels: tuple[Array, Array]) -> tuple[Array, Array]:
        covariance, slope = relu_moments(kernels[0], scale)
        return covariance, covariance + slope * kernels[1]

    products = rows @ columns.T
    kernels: tuple[Array, Array] = jax.lax.fori_loop(0, depth, layer, (products, products))
    return kernels[tangent] / rows.shape[1]


@partial(jax.jit, static_argnames="squared")
def _radial_tile(rows: Array, columns: Array, centre: Array, bandwidth: float, squared: bool) -> Array:
    # Centring keeps |x|² + |x′|² − 2x·x′ from cancelling on data that lies far from the origin.
    rows, columns = (rows - centre) / bandwidth, (columns - centre) / bandwidth
    lengths = jnp.sum(rows**2, axis=1)[:, None] + jnp.sum(columns**2, axis=1)
    products = 2 * rows @ columns.T
    squares = jnp.where(products < SAME_DIRECTION * lengths, lengths - products, 0)
    return jnp.exp(-squares / 2 if squared else -jnp.sqrt(squares))


def _median_distance(vectors: Floats) -> float:
    # The sample is taken by distance from the centre, so that the order of the rows does not matter.
    by_radius = np.argsort(np.linalg.norm(vectors - vectors.mean(axis=0), axis=1))
    distances = pdist(vectors[by_radius[:: -(-len(vectors) // BANDWIDTH_POINTS)]])
    if not distances.any():
        raise InputError("points are all the same, so they suggest no bandwidth: give one")
    return float(np.median(distances[distances > 0]))


def _finite(name: str, values: ArrayLike) -> Floats:
    array = floats(name, values)
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}, but must have a row for each point")
    require(name, array, np.isfinite(array), "finite")
    return array


def _vectors(name: str, values: ArrayLike) -> Floats:
    array = _finite(name, values)
    return array.reshape(len(array), -1)


def _images(name: str, values: ArrayLike) -> Floats:
    array = _finite(name, values)
    if array.ndim not in (3, 4) or array.shape[1] % 4 or array.shape[2] % 4:
        raise InputError(
            f"{name} has shape {array.shape}, but the myrtle kernel needs images "
            "(count, height, width[, channels]) whose sides are multiples of 4"
        )
    return array.reshape(*array.shape[:3], -1)
