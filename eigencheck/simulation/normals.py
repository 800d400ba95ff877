"""Gaussian vectors drawn on the device. Each entry is a function of a key and of its place alone.

So a trial has the same numbers on every device and in arrays of any size. The bits are Threefry's, as in
`jax.random`, whose own float64 normals take four times as long on a CPU as Box and Muller's do here.
"""

import math
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array, lax
from jax.extend.random import threefry2x32_p

# Of a pair's 64 bits, so many choose its angle. The other 40 cut its radius off at a chance of 10⁻¹².
ANGLE_BITS = 24
# So many terms of the series for the sine and the logarithm are exact in float64, over their ranges here.
TERMS = 11
MANTISSA_BITS = 52
ROOT_HALF = int(np.float64(math.sqrt(0.5)).view(np.int64))


class Source(NamedTuple):
    """One trial's Gaussian vectors, in the coordinates of `modes.Modes`."""

    key: Array  # (2,) uint32
    birth: Array  # (modes,) The vector that first reaches each coordinate, or −1 if all do.
    chi: Array  # (modes,) That vector's entry there.

    def vectors(self, first: Array | int, count: int, modes: int | None = None) -> Array:
        """So many vectors from number `first`, both even, in the first `modes` coordinates."""
        birth, number = self.birth[:modes], first + jnp.arange(count)[:, None]
        normal = normal_pairs(self.key, first // 2, count // 2, birth.size).reshape(count, -1)
        return jnp.where(birth < number, normal, jnp.where(birth == number, self.chi[:modes], 0))


def normal_pairs(key: Array, first: Array | int, rows: int, columns: int) -> Array:
    """Independent standard normals of shape (rows, 2, columns): rows `first` and on of an endless table."""
    row, column = (lax.broadcasted_iota(jnp.uint32, (rows, columns), axis) for axis in (0, 1))
    high, low = threefry2x32_p.bind(key[0], key[1], row + jnp.uint32(first), column)  # type: ignore[no-untyped-call]
    bits = high.astype(jnp.uint64) << 32 | low
    radius = jnp.sqrt(-2 * _log(_uniform(bits, 64 - ANGLE_BITS)))
    # The cosine and the sine of one angle, here in right angles, each folded into the range of `_sine`.
    angle = 4 * _uniform(bits << 64 - ANGLE_BITS, ANGLE_BITS)[:, None] - 2 - jnp.arange(2.0)[:, None]
    return radius[:, None] * _sine(math.pi / 2 * (jnp.abs(jnp.abs(angle) - 2) - 1))


def _uniform(bits: Array, count: int) -> Array:
    """The midpoint of the cell of (0, 1) that the top `count` bits name, built as a mantissa."""
    mantissa = (bits >> 64 - count << 1 | 1) << MANTISSA_BITS - 1 - count
    return lax.bitcast_convert_type(mantissa | 1023 << MANTISSA_BITS, jnp.float64) - 1


# On a CPU, XLA calls the C library for each float64 sine or logarithm, but it vectorises polynomials.


def _sine(angle: Array) -> Array:
    """For angles up to a right angle either way."""
    return _odd_series(angle, [(-1) ** term / math.factorial(2 * term + 1) for term in range(TERMS)])


def _log(value: Array) -> Array:
    """Split off a power of 2 to leave a factor m within √2 of 1. Then log m = 2 artanh((m − 1)/(m + 1))."""
    bits = lax.bitcast_convert_type(value, jnp.int64) - ROOT_HALF
    power = (bits >> 32).astype(jnp.int32) >> MANTISSA_BITS - 32
    factor = lax.bitcast_convert_type((bits & 2**MANTISSA_BITS - 1) + ROOT_HALF, jnp.float64)
    series = _odd_series((factor - 1) / (factor + 1), [2 / (2 * term + 1) for term in range(TERMS)])
    return power.astype(jnp.float64) * math.log(2) + series


def _odd_series(x: Array, coefficients: list[float]) -> Array:
    total = jnp.zeros_like(x)
    for coefficient in reversed(coefficients):
        total = total * x**2 + coefficient
    return x * total
