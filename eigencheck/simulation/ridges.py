"""Ridge regression on a lower-bidiagonal matrix B as its rows are revealed, for many ridges at once.

With only the first columns of B, this is an iterate of conjugate gradients on the normal equations, and
comes with bounds on its error. The signs of the weights and of the residual alternate, so their sizes
follow from recurrences that never subtract: a train error is accurate however small it is.
"""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from .bidiagonal import Step

EPSILON = float(np.finfo(np.float64).eps)


class Chain(NamedTuple):
    """Σ x[i]², where x[i] = source[i] + ratio[i]·x[i + 1], as a quadratic in the last entry."""

    constant: Array
    linear: Array
    square: Array

    def total(self, last: Array) -> Array:
        return self.constant + last * (2 * self.linear + last * self.square)

    def extended(self, source: Array, ratio: Array) -> "Chain":
        linear = ratio * (self.linear + source * self.square)
        return Chain(self.total(source), linear, 1 + ratio**2 * self.square)


class Iterate(NamedTuple):
    """The fit after row j, which uses the columns before j. Each has an entry, or a row, for each ridge δ."""

    error: Array  # The predictor less the target, in the data basis.
    direction: Array  # The latest direction of search, in the same basis.
    pivot: Array  # D[j − 1], where BᵀB + δ = L D Lᵀ.
    ratio: Array  # L[j, j − 1]
    part: Array  # D[j] − β[j + 1]², from the differential qd recurrence.
    gradient: Array  # Minus the objective's slope in weight j.
    inverse_gradients: Array  # Σ 1/gradient², over the rows so far.
    weights: Chain  # Ends in weight j.
    unfitted: Array  # Entry j of the residual, if no column to come fits any of it.
    coupling: Array  # What β[j + 1] times entry j + 1 of the residual adds to entry j.
    residuals: Chain  # Ends in entry j of the residual.

    def own_residual(self, ridges: Array) -> Array:
        """Entry j of the residual, if column j ends at row j."""
        return self.unfitted * jnp.where(ridges > 0, ridges / self.part, 0)


class Fit(NamedTuple):
    """`rounding` is the relative error in the root of `test`."""

    test: Array
    train: Array
    rounding: Array

    @classmethod
    def of(cls, error: Array, train: Array, squared_weights: Array) -> "Fit":
        test = jnp.sum(error**2, axis=-1)
        return cls(test, train, EPSILON * (1 + jnp.sqrt(squared_weights)) / jnp.sqrt(test))


def before_any_row(ridges: int, room: int) -> Iterate:
    """Values from which `after` gives the fit with no column: the target counts as a weight of −1."""
    rows, zero, one = jnp.zeros((ridges, room)), jnp.zeros(ridges), jnp.ones(ridges)
    empty = Chain(zero, zero, zero)
    return Iterate(rows, rows, one, zero, one, -one, zero, empty, zero, zero, empty)


def after(step: Step, old: Iterate, ridges: Array, first: Array) -> Iterate:
    """The fit once another row is known. `first` says that it is row 0."""
    pivot = jnp.where(first, 1, old.part + step.beta**2)
    weight, ratio, kept = old.gradient / pivot, step.alpha * step.beta / pivot, old.part / pivot
    direction = step.predictor - old.ratio[:, None] * old.direction
    part, gradient = ridges + step.alpha**2 * kept, -ratio * old.gradient
    ratio, residual_ratio = jnp.where(first, 0, ratio), old.coupling * step.beta
    return Iterate(
        error=old.error + weight[:, None] * direction,
        direction=direction,
        pivot=pivot,
        ratio=ratio,
        part=part,
        gradient=gradient,
        inverse_gradients=old.inverse_gradients + 1 / gradient**2,
        weights=old.weights.extended(jnp.abs(weight), ratio),
        unfitted=jnp.where(first, step.beta, jnp.abs(weight) * step.beta),
        coupling=step.alpha * kept / part,
        residuals=old.residuals.extended(old.own_residual(ridges), residual_ratio),
    )


def assess(
    iterate: Iterate, ridges: Array, samples: Array, floor: Array, interpolates: Array
) -> tuple[Fit, Array]:
    """The errors, and a bound on how far the columns to come can move their roots, relative to them.

    `floor` bounds the whole matrix's nonzero squared singular values from below. `interpolates` says that
    the whole matrix has a rank of `samples`.
    """
    # The squared residual, if the columns to come fit the least and the most that they can of its last entry.
    ends = (
        iterate.unfitted * jnp.where(ridges > 0, ridges / (ridges + floor), 0),
        iterate.own_residual(ridges),
    )
    most, least = (iterate.residuals.total(jnp.where(interpolates, end, iterate.unfitted)) for end in ends)
    fit = Fit.of(iterate.error, least / samples, iterate.weights.constant)
    # Meurant and Tichý's (2019) form of the Gauss–Radau bound on the objective's distance from its minimum,
    # times the test error that one unit of the objective is worth.
    excess = 1 / ((ridges + floor) * iterate.inverse_gradients)
    gain = jnp.maximum(jnp.sum(iterate.direction**2, axis=1) / iterate.pivot, 1 / samples)
    return fit, jnp.fmax(jnp.sqrt(excess * gain / fit.test), jnp.abs(jnp.sqrt(most / least) - 1))
