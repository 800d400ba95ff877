"""What a ReLU does to the covariance of two Gaussian units (Cho and Saul, 2009)."""

import jax.numpy as jnp
import numpy as np
from jax import Array

# Rounding leaves the cosine of a point with itself this far from 1, and arccos would magnify that to 1e-7.
SAME_DIRECTION = 1 - 1e-14

# arccos(c)/√(1 − c) is analytic on [0, 1]. This polynomial in 2c − 1 is within 1e-14 of it, and it
# vectorises on a CPU, where XLA's own arccos does not.
_COSINES = (np.polynomial.chebyshev.chebpts1(18) + 1) / 2
_ARCCOS = np.linalg.solve(np.vander(2 * _COSINES - 1), np.arccos(_COSINES) / np.sqrt(1 - _COSINES))


def relu_moments(covariance: Array, scale: Array) -> tuple[Array, Array]:
    """2·E[relu(u) relu(v)] and 2·E[relu′(u) relu′(v)], where `scale` is √(var u · var v).

    These are scale·(sin θ + (π − θ) cos θ)/π and (π − θ)/π. The factor 2 is the next layer's weight variance.
    """
    cosine = covariance / jnp.where(scale > 0, scale, 1)
    size = jnp.where(abs(cosine) < SAME_DIRECTION, abs(cosine), 1)
    acute = jnp.sqrt(1 - size) * jnp.polyval(jnp.asarray(_ARCCOS), 2 * size - 1, unroll=len(_ARCCOS))
    slope = jnp.where(cosine > 0, jnp.pi - acute, acute) / jnp.pi
    return scale * jnp.sqrt((1 - size) * (1 + size)) / jnp.pi + slope * covariance, slope
