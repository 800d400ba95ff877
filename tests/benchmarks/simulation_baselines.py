"""Plain ways to run one trial of a sweep, and the rates that bound any way."""

import math
import timeit
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from scipy.linalg import cho_solve
from support.plain_regression import explicit_modes

from eigencheck.simulation.devices import float64

TEST_POINTS = 1000


def careful_numpy(task, sizes, ridges, seed):
    """Float32 data and projection drawn once, one `eigh` for each (n, k), and the exact test error."""
    random = np.random.default_rng(seed)
    eigenvalues, target = (values.astype(np.float32) for values in explicit_modes(task))
    roots, ridges = np.sqrt(eigenvalues), np.float32(ridges)
    most_n, most_k = map(max, zip(*sizes, strict=True))
    data = random.standard_normal((most_n, target.size), np.float32)
    labels = data @ target + math.sqrt(task.noise) * random.standard_normal(most_n, np.float32)
    data *= roots
    projection = None if most_k == math.inf else random.standard_normal((most_k, target.size), np.float32)
    everything = data if projection is None else data @ projection.T
    errors = []
    for n, k in sizes:
        features, y = everything[:n] if projection is None else everything[:n, :k] / math.sqrt(k), labels[:n]
        wide = n <= features.shape[1]
        values, vectors = np.linalg.eigh(features @ features.T if wide else features.T @ features)
        right = y if wide else y @ features
        solution = vectors @ ((right @ vectors)[:, None] / (values[:, None] + ridges))
        weights = features.T @ solution if wide else solution
        predictors = weights if projection is None else projection[:k].T @ (weights / math.sqrt(k))
        test = np.sum((roots[:, None] * predictors - target[:, None]) ** 2, axis=0) + task.noise
        errors.append([test, np.mean((features @ weights - y[:, None]) ** 2, axis=0)])
    return np.swapaxes(errors, 0, 1)


def dense(task, n, k, ridges, seed):
    """Float64 matrices, a Cholesky factor for one ridge or `eigh` for more, and the exact test error."""
    random = np.random.default_rng(seed)
    eigenvalues, target = explicit_modes(task)
    roots, data = np.sqrt(eigenvalues), random.standard_normal((n, target.size))
    labels = data @ target + math.sqrt(task.noise) * random.standard_normal(n)
    data *= roots
    projection = None if k == math.inf else random.standard_normal((k, target.size))
    features = data if projection is None else data @ projection.T / math.sqrt(k)
    wide = n <= features.shape[1]
    gram, right = (features @ features.T, labels) if wide else (features.T @ features, labels @ features)
    if len(ridges) == 1:
        factor = np.linalg.cholesky(gram + ridges[0] * np.eye(len(gram)))
        solution = cho_solve((factor, True), right)[:, None]
    else:
        values, vectors = np.linalg.eigh(gram)
        solution = vectors @ ((right @ vectors)[:, None] / (values[:, None] + ridges))
    weights = features.T @ solution if wide else solution
    predictors = weights if projection is None else projection.T @ (weights / math.sqrt(k))
    test = np.sum((roots[:, None] * predictors - target[:, None]) ** 2, axis=0) + task.noise
    return np.array([test, np.mean((features @ weights - labels[:, None]) ** 2, axis=0)])


def papers_procedure(task, sizes, ridges, seed):
    """Appendix A in JAX: explicit data and projection, 1,000 test points, one solve for each ridge."""
    most_n, most_k = map(max, zip(*sizes, strict=True))
    features, labels = _draw(jax.random.key(seed), *explicit_modes(task), task.noise, most_n, most_k)
    return np.swapaxes(jax.device_get([_solve(features, labels, ridges, n, k) for n, k in sizes]), 0, 1)


@partial(jax.jit, static_argnums=(4, 5))
def _draw(key, eigenvalues, target, noise, n, k):
    keys = jax.random.split(key, 3)
    data = jax.random.normal(keys[0], (n + TEST_POINTS, target.size))
    labels = data @ target + jnp.sqrt(noise) * jax.random.normal(keys[1], (n + TEST_POINTS,))
    return data * jnp.sqrt(eigenvalues) @ jax.random.normal(keys[2], (target.size, k)), labels


@partial(jax.jit, static_argnums=(3, 4))
def _solve(features, labels, ridges, n, k):
    features = features[:, :k] / math.sqrt(k)
    train, y = features[:n], labels[:n]
    gram, right = (train @ train.T, y) if n <= k else (train.T @ train, y @ train)
    solutions = jax.lax.map(lambda ridge: jnp.linalg.solve(gram + ridge * jnp.eye(len(gram)), right), ridges)
    weights = train.T @ solutions.T if n <= k else solutions.T
    held_out = features[-TEST_POINTS:] @ weights - labels[-TEST_POINTS:, None]
    return jnp.array([jnp.mean(held_out**2, axis=0), jnp.mean((train @ weights - y[:, None]) ** 2, axis=0)])


def seconds(function, repeats=3):
    return min(timeit.repeat(lambda: jax.block_until_ready(function()), number=1, repeat=repeats))


def measured_rates(size, batch, threads):
    """Float64 operations a second in products, and `eigh`'s seconds over size³.

    Each thread multiplies vectors by a batch of matrices of the shape that a simulation's bases have.
    """
    matrix = jax.random.normal(jax.random.key(0), (size, size))
    gram, product = matrix @ matrix.T, jax.jit(jnp.matmul)
    bases = jax.random.normal(jax.random.key(1), (batch, 128, 1024)) / 50
    project = jax.jit(jax.vmap(lambda a: jax.lax.fori_loop(0, 1000, lambda _, x: x - (a @ x) @ a, a[0] + 1)))

    def projections(_):
        with float64():
            return project(bases).block_until_ready()

    with ThreadPoolExecutor(threads) as pool:
        projecting = seconds(lambda: list(pool.map(projections, range(threads))), repeats=10)
    return {
        "matrix_product_rate": 2 * size**3 / seconds(lambda: product(matrix, matrix), repeats=10),
        "matrix_vector_rate": 4000 * bases.size * threads / projecting,
        "eigh_seconds_per_cube": seconds(lambda: jnp.linalg.eigh(gram)) / size**3,
    }
