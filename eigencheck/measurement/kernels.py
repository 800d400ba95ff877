"""Kernel matrices and random features of raw data, computed by JAX in float64."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike
from scipy import sparse
from scipy.spatial.distance import pdist

from ..errors import InputError
from ..simulation.devices import float64
from ..theory.arguments import Floats, floats, number, positive, require
from .myrtle import CONVOLUTIONS, myrtle_tile
from .relu import SAME_DIRECTION, relu_moments
from .tiles import Points, Progress, checkpoint_folder, fill

KERNELS = "nngp", "ntk", "rbf", "laplace", "linear", "myrtle"
RADIAL = "rbf", "laplace"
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
    linear: x·x′.
    myrtle: the convolutional NTK of `depth` 5, 7 or 10 (the default, and the paper's).

    Points may be a SciPy sparse matrix, except for myrtle.
    Finished tiles are kept in the folder `checkpoint`, and the same call later picks them up.
    `progress` wraps the list of tiles, as `rich.progress.track` does.
    """
    rows = as_points(name, "points", points)
    columns = None if others is None else as_points(name, "others", others)
    radial = name in RADIAL
    if depth is not None and (radial or name == "linear"):
        raise InputError(f"the {name} kernel has no depth")
    if bandwidth is not None and not radial:
        raise InputError(f"the {name} kernel has no bandwidth")
    if columns is not None and columns.shape[1:] != rows.shape[1:]:
        raise InputError(f"each of points has shape {rows.shape[1:]}, but each of others {columns.shape[1:]}")

    tile_of: Callable[[Points, Points], Array]
    if radial:
        bandwidth = median_distance(rows) if bandwidth is None else bandwidth
        bandwidth = number("bandwidth", positive("bandwidth", bandwidth))
        # Centring keeps |x|² + |x′|² − 2x·x′ from cancelling on dense data that lies far from the origin.
        centre = None if sparse.issparse(rows) or sparse.issparse(columns) else rows.mean(axis=0)
        tile_of = partial(_tile, partial(_radial, bandwidth=bandwidth, squared=name == "rbf"), centre=centre)
    elif name == "linear":
        tile_of = partial(_tile, lambda products, *_: products)
    elif name == "myrtle":
        depth = 10 if depth is None else depth
        require("depth", depth, depth in CONVOLUTIONS, "5, 7 or 10")
        tile_of = partial(myrtle_tile, depth=depth)
    else:
        depth = 1 if depth is None else depth
        require("depth", depth, depth in range(1, 1001), "a whole number from 1 to 1000")
        network = partial(_network, inputs=rows.shape[1], depth=int(depth), tangent=name == "ntk")
        tile_of = partial(_tile, network)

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
        return np.array(jax.nn.relu(_products(vectors, weights)))


def as_points(kernel: str, name: str, values: Any) -> Points:
    """Finite points, in the shape that the kernel takes."""
    if kernel not in KERNELS:
        raise InputError(f"kernel is {kernel!r}, but must be one of {', '.join(KERNELS)}")
    return _images(name, values) if kernel == "myrtle" else _vectors(name, values)


def median_distance(vectors: Points) -> float:
    """The default bandwidth."""
    # The sample is taken by distance from the centre, so that the order of the rows does not matter.
    centre = vectors.mean(axis=0)
    if sparse.issparse(vectors):
        radii = _squares(vectors) - 2 * vectors @ centre
    else:
        radii = _squares(vectors - centre)
    sample = vectors[np.argsort(radii)[:: -(-len(radii) // BANDWIDTH_POINTS)]]
    distances = pdist(sample[:, np.unique(sample.indices)].toarray() if sparse.issparse(sample) else sample)
    if not distances.any():
        raise InputError("points are all the same, so they suggest no bandwidth: give one")
    return float(np.median(distances[distances > 0]))


def _tile(kernel: Callable[..., Array], rows: Points, columns: Points, centre: Floats | None = None) -> Array:
    """`kernel` takes x·x′, |x|² and |x′|², which are cheap for sparse points too."""
    if centre is not None:
        rows, columns = rows - centre, columns - centre
    return kernel(_products(rows, columns), _squares(rows)[:, None], _squares(columns))


def _products(rows: Points, columns: Points) -> Array:
    if not (sparse.issparse(rows) or sparse.issparse(columns)):
        return jnp.inner(rows, columns)
    products = rows @ columns.T
    return jnp.asarray(products.toarray() if sparse.issparse(products) else products)


def _squares(vectors: Points) -> Floats:
    return np.asarray((vectors * vectors).sum(axis=1))


@partial(jax.jit, static_argnames=("depth", "tangent"))
def _network(products: Array, left: Array, right: Array, inputs: int, depth: int, tangent: bool) -> Array:
    # With weights of variance 2/fan-in, every layer has the variances of the first.
    scale = jnp.sqrt(left) * jnp.sqrt(right)

    def layer(_: int, kernels: tuple[Array, Array]) -> tuple[Array, Array]:
        covariance, slope = relu_moments(kernels[0], scale)
        return covariance, covariance + slope * kernels[1]

    kernels: tuple[Array, Array] = jax.lax.fori_loop(0, depth, layer, (products, products))
    return kernels[tangent] / inputs


@partial(jax.jit, static_argnames="squared")
def _radial(products: Array, left: Array, right: Array, bandwidth: float, squared: bool) -> Array:
    apart = 2 * products < SAME_DIRECTION * (left + right)
    squares = jnp.where(apart, left + right - 2 * products, 0) / bandwidth**2
    return jnp.exp(-squares / 2 if squared else -jnp.sqrt(squares))


def _finite(name: str, values: ArrayLike) -> Floats:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries: fill them, or leave those points out")
    array = floats(name, values)
    if array.ndim == 0 or array.size == 0:
        raise InputError(f"{name} has shape {array.shape}, but must have a row for each point")
    require(name, array, np.isfinite(array), "finite")
    return array


def _vectors(name: str, values: Any) -> Points:
    if sparse.issparse(values):
        matrix = sparse.csr_array(values)
        if np.iscomplexobj(matrix) or not np.isfinite(matrix.data).all():
            raise InputError(f"{name} must be real and finite")
        return matrix.astype(float)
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
