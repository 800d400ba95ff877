"""The neural tangent kernel of the Myrtle networks (Shankar et al., 2020).

A network has three stages of 3 × 3 convolutions with ReLUs, a 2 × 2 average pool after each of the first
two, a global average pool and a dense layer. Weights have variance 2/fan-in, and there are no biases.
Pooling couples all positions, so a pair of images needs a covariance for every pair of pixels. Its axes
here are (row, row′, column, column′). Layers are steps of a scan: unrolled, XLA would fuse them
and compute each ReLU again for every shift of the next filter.
"""

from functools import partial

import jax
import jax.numpy as jnp
from jax import Array, lax

from ..simulation.devices import choose
from ..theory.arguments import Floats
from .relu import relu_moments

CONVOLUTIONS = {5: (2, 1, 1), 7: (2, 2, 2), 10: (3, 3, 3)}
# A CPU wants the covariances in flight to fit in its cache. A GPU wants enough to fill it, and no more.
CPU_ENTRIES, GPU_ENTRIES = 2**15, 2**27
# A layer holds about so many float64 copies of each, and they may take this share of a GPU's memory.
COPIES, MEMORY_SHARE = 12, 0.5


def pairs_at_once(pixels: int, memory: float | None) -> int:
    """How many pairs of images go through the network together. `memory` is a GPU's, in bytes."""
    entries = CPU_ENTRIES if memory is None else min(GPU_ENTRIES, MEMORY_SHARE * memory / (8 * COPIES))
    return max(1, int(entries // pixels**2))


def myrtle_tile(rows: Floats, columns: Floats, depth: int) -> Array:
    """The kernel between two stacks of images (count, height, width, channels)."""
    stats = choose()[0].memory_stats()
    batch = pairs_at_once(rows.shape[1] * rows.shape[2], stats["bytes_limit"] if stats else None)
    return _tile(rows, columns, depth, batch)  # type: ignore[no-any-return]


@partial(jax.jit, static_argnames=("depth", "batch"))
def _tile(rows: Array, columns: Array, depth: int, batch: int) -> Array:
    images = jnp.concatenate([rows, columns])
    deviations = lax.map(lambda image: _deviations(image, depth), images, batch_size=batch)

    def entry(pair: Array) -> Array:
        return _tangent(images[pair], [stage[pair] for stage in deviations])

    pairs = jnp.mgrid[: len(rows), len(rows) : len(images)].reshape(2, -1).T
    values: Array = lax.map(entry, pairs, batch_size=batch)
    return values.reshape(len(rows), len(columns))


def _tangent(images: Array, deviations: list[Array]) -> Array:
    def layer(kernels: tuple[Array, Array], deviation: Array) -> tuple[tuple[Array, Array], None]:
        covariance, slope = relu_moments(_convolve(kernels[0]), _outer(*deviation))
        return (covariance, covariance + slope * _convolve(kernels[1])), None

    kernels = (_input_covariance(*images),) * 2
    for stage, layers in enumerate(deviations):
        if stage:
            kernels = _pool(kernels[0]), _pool(kernels[1])
        kernels, _ = lax.scan(layer, kernels, layers.swapaxes(0, 1))
    return kernels[1].mean()


def _deviations(image: Array, depth: int) -> list[Array]:
    """For each stage and layer, the standard deviation at each position just before the ReLU."""

    def layer(covariance: Array, _: None) -> tuple[Array, Array]:
        covariance = _convolve(covariance)
        deviation = jnp.sqrt(jnp.einsum("iijj->ij", covariance))
        return relu_moments(covariance, _outer(deviation, deviation))[0], deviation

    covariance, stages = _input_covariance(image, image), []
    for stage, layers in enumerate(CONVOLUTIONS[depth]):
        covariance, deviations = lax.scan(layer, _pool(covariance) if stage else covariance, length=layers)
        stages.append(deviations)
    return stages


def _outer(first: Array, second: Array) -> Array:
    return first[:, None, :, None] * second[None, :, None, :]


def _input_covariance(first: Array, second: Array) -> Array:
    return 2 * _outer(first, second).mean(axis=-1)


def _convolve(covariance: Array) -> Array:
    """A filter moves over both images together: average over 3 × 3 equal shifts, with zeros past the edge."""
    padded = jnp.pad(covariance, ((1, 1), (1, 1), (0, 0), (0, 0)))
    covariance = padded[:-2, :-2] + covariance + padded[2:, 2:]
    padded = jnp.pad(covariance, ((0, 0), (0, 0), (1, 1), (1, 1)))
    return (padded[..., :-2, :-2] + covariance + padded[..., 2:, 2:]) / 9


def _pool(covariance: Array) -> Array:
    height, _, width, _ = covariance.shape
    return covariance.reshape(2 * (height // 2, 2) + 2 * (width // 2, 2)).mean(axis=(1, 3, 5, 7))
