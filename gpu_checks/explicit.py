"""Ridge regression on explicit matrices, for what `simulate` does not give.

The label noise and the signs of the target's coefficients are averaged out exactly. Flipping a sign is
a symmetry of every law drawn here, so no mean changes, and a trial's scatter falls from about 1/√n to
about 1/n. One eigendecomposition of the kernel matrix serves every ridge, target and noise level.

Every error is an inner product of a fit's mistakes with a twin's: its own, or those of a second fit.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np
from jax import Array

from eigencheck.language.evaluation import Unavailable
from eigencheck.theory.arguments import Floats

from .columns import NULL, Columns, columns_of, require_accuracy
from .draws import Law, Matrix, over_draws
from .regressions import Regression
from .trials import Plan

# The ridges are padded to a multiple of this, so that more experiments share a compiled program.
RIDGES_AT_ONCE = 4
# Up to so many levels of equal modes, one Gram matrix for each level serves every target.
FEW_LEVELS = 4


class Twin(NamedTuple):
    """What the second fit draws afresh."""

    data: bool = False
    features: bool = False


ITSELF = Twin()


class Errors(NamedTuple):
    """The test and train errors without noise, and what each unit of σ² in the training labels adds."""

    signal: Any
    noise: Any
    train_signal: Any
    train_noise: Any


class Fits(NamedTuple):
    """One regression's trials. `learned` is the share of each mode that is learned: (trials, modes)."""

    errors: Mapping[Twin, Errors]
    learned: Floats


class _Job(NamedTuple):
    """Regressions that agree in this share their matrices, whatever their targets, ridges and noise."""

    n: int
    k: float
    law: Law
    feature_law: Law
    trials: int
    eigenvalues: bytes
    weights: bytes
    tail: float
    plan: Plan


class _Done(NamedTuple):
    twins: tuple[Twin, ...]
    targets: list[bytes]
    ridges: list[float]
    errors: Floats  # (trials, twins, the four errors, targets, ridges)
    learned: Floats  # (trials, ridges, modes)


@lru_cache(maxsize=512)
def _done(job: _Job) -> list[_Done]:
    """What has been run for a job. A later run draws the same matrices again."""
    return []


def fit(regressions: Sequence[Regression], twins: set[Twin], plan: Plan) -> list[Fits]:
    jobs: dict[_Job, dict[Regression, Columns]] = defaultdict(dict)
    for each in regressions:
        require_accuracy(each, each.ridge)
        if each.spectrum.endless and (each.k < math.inf or each.ridge < 0 or twins != {ITSELF}):
            raise Unavailable("on endless modes, explicit matrices serve only one kernel fit with δ ≥ 0")
        columns = columns_of(each.spectrum, each.n)
        layout = columns.eigenvalues.tobytes(), columns.weights.tobytes(), columns.tail
        jobs[_Job(each.n, each.k, each.law, each.feature_law, each.trials, *layout, plan)][each] = columns
    found: dict[Regression, Fits] = {}
    for job, members in jobs.items():
        # A zero target needs no work of its own.
        targets = list(dict.fromkeys(each.power.tobytes() for each in members.values() if each.power.any()))
        done = _run(job, twins | {ITSELF}, targets, sorted({each.ridge for each in members}))
        found |= {each: _fits(done, columns, each.ridge) for each, columns in members.items()}
    return [found[each] for each in regressions]


def _run(job: _Job, twins: set[Twin], targets: list[bytes], ridges: list[float]) -> _Done:
    for done in _done(job):
        if twins <= {*done.twins} and {*targets} <= {*done.targets} and {*ridges} <= {*done.ridges}:
            return done
    eigenvalues, weights = np.frombuffer(job.eigenvalues), np.frombuffer(job.weights)
    matrices = [Matrix("data", job.n, eigenvalues.size, job.law, job.tail)]
    if any(twin.data for twin in twins):
        matrices.append(matrices[0]._replace(role="other data"))
    if job.k < math.inf:
        matrices.append(Matrix("features", int(job.k), eigenvalues.size, job.feature_law))
        if any(twin.features for twin in twins):
            matrices.append(matrices[-1]._replace(role="other features"))
    power = np.array([np.frombuffer(each) for each in targets] or [0 * weights])
    padded, order = np.pad(ridges, (0, -len(ridges) % RIDGES_AT_ONCE), "edge"), tuple(sorted(twins))
    constants = eigenvalues, weights, power, padded
    steps = np.flatnonzero(np.diff(np.vstack(constants[:3])).any(axis=0)) + 1
    edges = (0, *steps.tolist(), weights.size) if steps.size < FEW_LEVELS else ()
    errors, learned = over_draws(trial, matrices, constants, job.trials, job.plan, twins=order, edges=edges)
    _done(job).append(done := _Done(order, targets, ridges, errors, learned))
    return done


def _fits(done: _Done, columns: Columns, ridge: float) -> Fits:
    place, is_zero = done.ridges.index(ridge), not columns.power.any()
    errors = done.errors[..., 0 if is_zero else done.targets.index(columns.power.tobytes()), place]
    by_twin = {}
    for twin, (signal, noise, train_signal, train_noise) in zip(
        done.twins, errors.transpose(1, 2, 0), strict=True
    ):
        if is_zero:
            signal = train_signal = np.zeros(len(errors))
        by_twin[twin] = Errors(
            signal + columns.missed + columns.outside * noise,
            noise,
            train_signal + columns.outside * train_noise,
            train_noise,
        )
    return Fits(by_twin, done.learned[:, place])


class _Fit(NamedTuple):
    """The fitted coefficients are Bᵀ R y, with B = X Λ̃ and R = (B Xᵀ + δ)⁻¹.

    In `basis`, R is the diagonal `resolvent`, and X and B are `x` and `b`. Without features, B is XΛ and is
    not formed. The labels' `residual` share is δR, or 1 outside the range of the kernel matrix.
    """

    basis: Array
    x: Array
    b: Array | None
    resolvent: Array
    residual: Array
    learned: Array


def trial(
    matrices: Mapping[str, Array],
    eigenvalues: Array,
    weights: Array,
    power: Array,
    ridges: Array,
    *,
    twins: tuple[Twin, ...],
    edges: tuple[int, ...],
) -> tuple[Array, Array]:
    """`edges`, if there are any, bound levels on which `eigenvalues`, `weights` and `power` are constant."""

    def errors_with(other: _Fit) -> Array:
        if first.b is None or other.b is None:
            grams = _grams(first.x, other.x, jnp.vstack([weights * eigenvalues**2, power]), edges)
            of_fits, of_labels = grams[0], grams[1:]
        else:
            of_fits, of_labels = (first.b * weights) @ other.b.T, _grams(first.x, other.x, power, edges)
        return jnp.stack(jnp.broadcast_arrays(*_errors(first, other, of_fits, of_labels, power * weights)))

    def fit_of(twin: Twin) -> _Fit:
        data = matrices["other data" if twin.data else "data"]
        features = matrices.get("other features" if twin.features else "features")
        return _fit(data, features, eigenvalues, ridges)

    first = fit_of(ITSELF)
    return jnp.stack(
        [errors_with(first if twin == ITSELF else fit_of(twin)) for twin in twins]
    ), first.learned


def _grams(one: Array, other: Array, diagonals: Array, edges: tuple[int, ...]) -> Array:
    """`one` D `other`ᵀ for each diagonal matrix D."""
    if not edges:
        return (diagonals[:, None] * one) @ other.T
    levels = [one[:, first:last] @ other[:, first:last].T for first, last in pairwise(edges)]
    return sum(diagonals[:, first, None, None] * gram for first, gram in zip(edges, levels, strict=False))  # type: ignore[return-value]


def _fit(data: Array, features: Array | None, eigenvalues: Array, ridges: Array) -> _Fit:
    roots = jnp.sqrt(eigenvalues)
    inputs = data * roots if features is None else (data * roots / math.sqrt(len(features))) @ features.T
    spectrum, basis = jnp.linalg.eigh(inputs @ inputs.T, symmetrize_input=False)
    x = basis.T @ data
    b = None if features is None else basis.T @ inputs @ features * (roots / math.sqrt(len(features)))
    # A failed decomposition gives NaN, which must not pass for a zero.
    null = spectrum <= NULL * spectrum[-1]
    resolvent = jnp.where(null, 0, 1 / (spectrum + ridges[:, None]))
    learned = resolvent @ x**2 * eigenvalues if b is None else resolvent @ (x * b)
    return _Fit(basis, x, b, resolvent, jnp.where(null, 1, ridges[:, None] * resolvent), learned)


def _errors(one: _Fit, other: _Fit, of_fits: Array, of_labels: Array, tested_power: Array) -> Errors:
    """From B W Bᵀ and X V Xᵀ across the twins, where W holds the weights and V a target's power.

    For twins with different data, only `signal` has a meaning.
    """
    n = len(one.basis)
    signal = tested_power @ (1 - one.learned - other.learned).T
    signal += jnp.sum(one.resolvent @ (of_fits * of_labels) * other.resolvent, axis=-1)
    if one is other:
        squares = one.residual**2 / n
        train_signal = jnp.einsum("tii->ti", of_labels) @ squares.T
        return Errors(
            signal, one.resolvent**2 @ jnp.einsum("ii->i", of_fits), train_signal, squares.sum(axis=1)
        )
    turn = one.basis.T @ other.basis
    return Errors(
        signal,
        jnp.sum(one.resolvent @ (of_fits * turn) * other.resolvent, axis=-1),
        jnp.sum(one.residual @ (of_labels * turn) * other.residual, axis=-1) / n,
        jnp.sum(one.residual @ turn**2 * other.residual, axis=-1) / n,
    )
