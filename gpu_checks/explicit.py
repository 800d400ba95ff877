"""Ridge regression on explicit matrices, for what `simulate` does not give.

The label noise and the signs of the target's coefficients are averaged out exactly. Flipping a sign is
a symmetry of every distribution drawn here, so no mean changes, and a trial's scatter falls from about
1/√n to about 1/n. One eigendecomposition of the kernel matrix serves every ridge, target and noise level.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from eigencheck.simulation.devices import choose
from eigencheck.simulation.programs import Device, Program
from eigencheck.theory.arguments import Floats

# So many numbers are drawn at once, on every device, so that all see the same data.
DRAWN = 2**18
# Relative to the largest, smaller eigenvalues of the kernel matrix are zeros that rounding has moved.
NULL = 1e-13

Draw = Callable[[int], tuple[Floats, Floats | None]]
"""So many trials of the data, (trials, sets, n, modes), and of the features, (trials, k, modes) or None."""


class Errors(NamedTuple):
    """With axes (trials, targets, ridges). Noise is per unit of σ², and has one target."""

    signal: Floats  # The test error without noise.
    noise: Floats  # What noise adds to it, beyond σ² itself.
    train_signal: Floats
    train_noise: Floats
    shared: Floats  # ⟨f₁ − f∗, f₂ − f∗⟩ for the first and last data sets, whose mean is the bias.
    learned: Floats  # The share of each mode that the predictor learns: (trials, ridges, modes).
    inverse_trace: Floats  # 1/tr K⁺: (trials,).

    def test(self, noise: Floats | float) -> Floats:
        return self.signal + noise * (1 + self.noise)

    def train(self, noise: Floats | float) -> Floats:
        return self.train_signal + noise * self.train_noise


def regress(draw: Draw, eigenvalues: Floats, power: Floats, ridges: Floats, trials: int, n: int) -> Errors:
    """`power` has a row of v² for each target. `trials` is a power of two, so that batches share a shape."""
    device, size = Device(choose()[0]), n * eigenvalues.size
    drawn = min(trials, 2 ** (max(1, DRAWN // size).bit_length() - 1))
    draws_in_batch = max(min(trials, device.sizes.trials(size)) // drawn, 1) if device.sizes.lockstep else 1
    parts = []
    for _ in range(trials // (drawn * draws_in_batch)):
        data, features = jax.tree.map(_joined, *(draw(drawn) for _ in range(draws_in_batch)))
        found = device.call(FIT, data, features, eigenvalues, power, ridges)
        # A GPU works on this batch while the next is drawn. On a CPU two at once can deadlock in `eigh`.
        parts.append(found if device.sizes.lockstep else device.fetch(found))
    errors = Errors(*map(np.concatenate, zip(*device.fetch(parts), strict=True)))
    if not np.isfinite(errors.signal).all():
        raise FloatingPointError("an eigendecomposition of a kernel matrix failed")
    return errors


def _joined(*parts: Floats) -> Floats:
    return np.concatenate(parts) if len(parts) > 1 else parts[0]


def _fit(data: Array, features: Array | None, eigenvalues: Array, power: Array, ridges: Array) -> Any:
    def trial(data: Array, features: Array | None) -> tuple[Array, ...]:
        lifted = data * eigenvalues if features is None else _lift(data, features, jnp.sqrt(eigenvalues))
        spectrum, basis = jnp.linalg.eigh(lifted @ data.mT)
        x = basis.mT @ data
        return _errors(spectrum, x, x * eigenvalues if features is None else basis.mT @ lifted, power, ridges)

    return jax.vmap(trial)(data, features)


def _lift(data: Array, features: Array, roots: Array) -> Array:
    """X Λ̃, with Λ̃ = Λ^½ ZZᵀ Λ^½ / k as in equation 21."""
    projection = features * roots
    return data @ projection.T @ projection / len(features)


def _errors(spectrum: Array, x: Array, b: Array, power: Array, ridges: Array) -> tuple[Array, ...]:
    """The predictor's coefficients are Bᵀ R y, with B = X Λ̃ and R = (B Xᵀ + δ)⁻¹.

    `x` and `b` are X and B, rotated so that R is diagonal.
    """
    real = spectrum > NULL * spectrum[:, -1:]
    resolvent = jnp.where(real[:, None], 1 / (spectrum[:, None] + ridges[:, None]), 0)
    learned = resolvent @ (x * b)

    def overlap(other: int) -> Array:
        coupling = (b[0] @ b[other].T) * ((power[:, None] * x[0]) @ x[other].T)
        missed = 1 - learned[0] - learned[other]
        return jnp.add(power @ missed.T, jnp.sum(resolvent[0] @ coupling * resolvent[other], axis=-1))

    signal = overlap(0)
    residual = jnp.where(real[0], ridges[:, None] * resolvent[0], 1) ** 2 / len(x[0])
    return (
        signal,
        (resolvent[0] ** 2 @ jnp.sum(b[0] ** 2, axis=1))[None],
        power @ (x[0] ** 2).T @ residual.T,
        residual.sum(axis=1)[None],
        overlap(-1) if len(x) > 1 else signal,
        learned.mean(axis=0),
        1 / jnp.sum(jnp.where(real[0], 1 / spectrum[0], 0)),
    )


def realise(features: Floats, eigenvalues: Floats) -> tuple[Floats, Floats]:
    """The k nonzero eigenvalues of each Λ̃, rising, and the squares of its eigenvectors, one a row."""
    device = Device(choose()[0])
    return device.fetch(device.call(REALISE, features, eigenvalues))  # type: ignore[no-any-return]


def _realise(features: Array, eigenvalues: Array) -> Any:
    projection = features * jnp.sqrt(eigenvalues / features.shape[1])
    spectrum, basis = jnp.linalg.eigh(projection @ projection.mT)
    return spectrum, (basis.mT @ projection) ** 2 / spectrum[..., None]


FIT, REALISE = Program(_fit), Program(_realise)
