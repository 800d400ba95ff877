"""Golub–Kahan bidiagonalisation of Ψ = X Λ^½ Wᵀ, drawing only as much of X and W as it looks at.

A Gaussian matrix is unchanged in law by rotations. So its product with a new vector can be drawn given
its products with the earlier ones, and the result can be declared to lie along the next coordinate axis
(compare the "Householder dice" of Lu, 2021). One step reveals one row of X and one of W. Vectors over the
samples and the features are coordinate axes and are never stored, so n and k enter only as the degrees of
freedom of χ variables. The result is a real regression, exact in law, at a cost of modes × steps².
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

# Each pass gains 16 digits. A vector that needs more than this lies in the span of the basis.
MOST_PASSES = 3


class State(NamedTuple):
    query: Array  # The next vector that X is applied to: at first, the target.
    data_basis: Array  # Orthonormal rows that span what X has been applied to, then rows of zeros.
    feature_basis: Array  # The same for W.


class Draws(NamedTuple):
    """The random numbers of a step: X's, then W's unless this is kernel regression."""

    chi: Array  # (sides,) The norm of the matrix's product with a new direction, over its hidden rows.
    fresh: Array  # (sides, modes) A Gaussian vector.


class Step(NamedTuple):
    predictor: Array  # The query in the data basis.
    feature_norm: Array  # The norm of what is new in the vector that W is applied to.
    x: Array
    w: Array


def step(state: State, draws: Draws, index: Array, roots: Array) -> tuple[State, Step]:
    """Reveal row `index` of X and of W. `roots` is the diagonal of Λ^½."""
    data_basis, x, predictor, _ = _extend(state.data_basis, index, state.query)
    x = _row(data_basis, x, draws.chi[0], draws.fresh[0])
    feature_basis, w, _, feature_norm = _extend(state.feature_basis, index, roots * x)
    if len(draws.chi) > 1:
        w = _row(feature_basis, w, draws.chi[1], draws.fresh[1])
    return State(roots * w, data_basis, feature_basis), Step(predictor, feature_norm, x, w)


def _row(basis: Array, direction: Array, chi: Array, fresh: Array) -> Array:
    """The next row is zero on the old directions, χ on the new one, and Gaussian outside them all."""
    return chi * direction + fresh - (basis @ fresh) @ basis


def _extend(basis: Array, index: Array, vector: Array) -> tuple[Array, Array, Array, Array]:
    """Gram–Schmidt, repeated while it cancels (Daniel, Gragg, Kaufman and Stewart, 1976).

    Return the basis, its new row, the vector's coordinates in it, and the last of these.
    """
    # Most of the cancellation is along the latest direction. Removing that first usually saves a pass.
    places = jnp.arange(len(basis))
    latest = lax.dynamic_index_in_dim(basis, index - 1, keepdims=False, allow_negative_indices=False)
    overlap = latest @ vector

    def project(carry: tuple[Array, ...]) -> tuple[Array, ...]:
        coordinates, vector, _, _, passes = carry
        overlaps = basis @ vector
        vector -= overlaps @ basis
        return coordinates + overlaps, vector, vector @ vector, overlaps @ overlaps, passes + 1

    def cancelled(carry: tuple[Array, ...]) -> Array:
        _, _, kept, removed, passes = carry
        return (removed > kept) & (passes < MOST_PASSES)

    start = jnp.where(places == index - 1, overlap, 0), vector - overlap * latest, 0.0, 1.0, 0
    coordinates, vector, kept, _, _ = lax.while_loop(cancelled, project, jax.tree.map(jnp.asarray, start))
    norm = jnp.sqrt(kept)
    direction = vector / jnp.where(norm > 0, norm, 1)
    basis = lax.dynamic_update_index_in_dim(basis, direction, index, 0, allow_negative_indices=False)
    return basis, direction, jnp.where(places == index, norm, coordinates), norm


def advance(state: State, draws: Draws, steps: Array, first: Array, roots: Array) -> tuple[State, Array]:
    """Take so many steps of one trial, from step `first`, with one entry of `draws` for each.

    Each step's row of the result is its predictor and then its feature norm.
    """

    def take(taken: Array, carry: tuple[State, Array]) -> tuple[State, Array]:
        state, record = carry
        state, revealed = step(state, Draws(draws.chi[taken], draws.fresh[taken]), first + taken, roots)
        return state, record.at[taken].set(jnp.append(revealed.predictor, revealed.feature_norm))

    record = jnp.zeros((len(draws.chi), len(state.data_basis) + 1))
    return lax.fori_loop(0, steps, take, (state, record))  # type: ignore[no-any-return]
