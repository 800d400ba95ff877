"""What a device computes for one trial, a chunk of steps at a time."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from . import bidiagonal, ridges
from .bidiagonal import Bases, Draws
from .normals import Source
from .ridges import Fit, Iterate

# Steps between two looks at the error bound.
CHUNK = 16


class Problem(NamedTuple):
    """Trials with any task, n and k can share a batch, since those differ only in these values."""

    source: Source
    roots: Array  # (modes,) √λ
    chi: Array  # (steps, sides) As in `Draws`, for matrices with entries of variance 1.
    ridges: Array
    n: Array
    k: Array
    rank: Array
    floor: Array  # At most the least nonzero eigenvalue of ΨᵀΨ.
    steps: Array  # The most that may be taken.
    tolerance: Array


class Results(NamedTuple):
    errors: (
        Array  # (3, ridges) A `Fit`, kept from when the ridge was first solved, so that none sways another.
    )
    unsolved: Array


class State(NamedTuple):
    bases: Bases
    iterate: Iterate
    results: Results


def start(target: Array, unsolved: Array, *, room: int) -> State:
    """The state before step 0, with room for so many steps."""
    empty, results = jnp.zeros((room, target.size)), Results(jnp.zeros((3, unsolved.size)), unsolved)
    return State(Bases(target, empty, empty), ridges.before_any_row(unsolved.size, room), results)


def grown(state: State, *, room: int, modes: int) -> State:
    """The same state in other arrays, which must hold all of its entries that are not zero."""
    (query, data, features), old = state.bases, state.iterate
    bases = Bases(resized(query, modes), resized(data, room, modes), resized(features, room, modes))
    iterate = old._replace(error=resized(old.error, room), direction=resized(old.direction, room))
    return State(bases, iterate, state.results)


def resized(array: Array, *last_axes: int) -> Array:
    shape = array.shape[: -len(last_axes)] + last_axes
    return lax.pad(array, 0.0, [(0, new - old, 0) for new, old in zip(shape, array.shape, strict=True)])


def draws_from(first: Array, problem: Problem) -> Draws:
    """The random numbers of a chunk of steps. W has entries of variance 1/k."""
    sides = problem.chi.shape[1]
    scales = jnp.array([1, problem.k**-0.5])[:sides]
    fresh = problem.source.vectors(sides * first, sides * CHUNK).reshape(CHUNK, sides, -1)
    return Draws(lax.dynamic_slice_in_dim(problem.chi, first, CHUNK) * scales, fresh * scales[:, None])


def advance(state: State, problem: Problem, first: Array, last: Array, lockstep: bool) -> State:
    """Take the steps from `first` to `last`, which are whole chunks, or stop when every ridge is solved.

    In `lockstep` they must be one chunk. Then no loop has a length that a GPU would have to ask the host for.
    """
    if lockstep:
        return _chunk(state, problem, first, lockstep)

    def running(carry: tuple[State, Array]) -> Array:
        return carry[0].results.unsolved.any() & (carry[1] < jnp.minimum(last, problem.steps))

    def chunk(carry: tuple[State, Array]) -> tuple[State, Array]:
        return _chunk(carry[0], problem, carry[1], lockstep), carry[1] + CHUNK

    return lax.while_loop(running, chunk, (state, first))[0]


def _chunk(state: State, problem: Problem, first: Array, lockstep: bool) -> State:
    """Take a chunk of steps from step `first`, and record the ridges that are then solved."""
    draws, steps = draws_from(first, problem), jnp.clip(problem.steps - first, 0, CHUNK)

    def take(taken: Array, carry: tuple[Bases, Iterate]) -> tuple[Bases, Iterate]:
        index, (bases, old) = first + taken, carry
        drawn = jax.tree.map(lambda values: lax.dynamic_index_in_dim(values, taken, keepdims=False), draws)
        bases, revealed = bidiagonal.step(bases, drawn, index, problem.roots, lockstep)
        new = ridges.after(revealed, old, problem.ridges, index == 0)
        return bases, jax.tree.map(
            lambda *both: jnp.where(taken < steps, *both), new, old
        ) if lockstep else new

    bases, iterate = lax.fori_loop(0, CHUNK if lockstep else steps, take, (state.bases, state.iterate))
    fit, bound = ridges.assess(iterate, problem.ridges, problem.n, problem.floor, problem.rank == problem.n)
    solved = (first + steps > problem.rank) | (bound <= problem.tolerance) | _failed(fit)
    return State(bases, iterate, recorded(state.results, fit, solved))


def _failed(fit: Fit) -> Array:
    return ~jnp.isfinite(jnp.array(fit)).all(axis=0)


def recorded(old: Results, fit: Fit, solved: Array) -> Results:
    """A fit that is not finite counts as one with no correct digit."""
    errors = jnp.where(_failed(fit), jnp.array([[0], [0], [jnp.inf]]), jnp.array(fit))
    return Results(jnp.where(old.unsolved & solved, errors, old.errors), old.unsolved & ~solved)
