"""One trial of ridge regression on ReLU features, with data and weights uniform on a sphere.

The test error of each fit is exact. A ReLU is homogeneous, so its second moments on the sphere of radius √d
are those under a Gaussian: the arc-cosine kernel. Label noise is integrated out. The functions import JAX
when they run, since listing the claims must not load it.
"""

import math
from typing import Any

# By symmetry each coordinate makes an equally hard target, so a trial averages over several.
DIRECTIONS = 32


def relu_errors(key: Any, d: int, k: int, most: int, n: Any, ridge: Any) -> tuple[Any, Any, Any]:
    """`most` points are drawn, and the first n are trained on."""
    import jax.numpy as jnp
    from jax import random

    rows = random.normal(key, (most + k, d))
    rows /= jnp.linalg.norm(rows, axis=1, keepdims=True)
    return errors(rows[:most], rows[most:], jnp.arange(most) < n, ridge)


def errors(points: Any, weights: Any, trained: Any, ridge: Any) -> tuple[Any, Any, Any]:
    """From unit rows, the test error for a unit of linear power, of non-linear power, and of noise.

    The two targets' errors add, since the sign of the linear one is taken at random.
    """
    import jax.numpy as jnp

    def arc_cosine(cosines: Any) -> Any:
        cosines = jnp.clip(cosines, -1, 1)
        return (jnp.sqrt(1 - cosines**2) + jnp.arccos(-cosines) * cosines) / (2 * math.pi)

    d = points.shape[1]
    data = math.sqrt(d) * points
    features = jnp.maximum(data @ weights.T, 0) * trained[:, None]
    spectrum, basis = jnp.linalg.eigh(features.T @ features)
    moments, shrink = basis.T @ arc_cosine(weights @ weights.T) @ basis, 1 / (spectrum + ridge)

    def error(labels: Any, overlaps: Any) -> Any:
        seen = basis.T @ (features.T @ labels)
        squares = shrink @ (moments * (seen @ seen.T)) @ shrink
        return 1 + (squares - 2 * shrink @ jnp.sum(seen * (basis.T @ overlaps), axis=1)) / labels.shape[1]

    along, cosines = data[:, :DIRECTIONS], weights[:, :DIRECTIONS]
    mean = math.sqrt(d / math.pi) * math.exp(math.lgamma(d / 2) - math.lgamma((d + 1) / 2))
    spread = math.sqrt(1 - mean**2)
    # |x| is 2 relu(x) − x, and a ReLU's overlap with x is half the cosine.
    even = (2 * arc_cosine(cosines) - cosines / 2 - mean**2 / 2) / spread
    of_noise = 1 + shrink**2 @ (spectrum * jnp.einsum("ii->i", moments))
    return error(along, cosines / 2), error((jnp.abs(along) - mean) / spread, even), of_noise
