"""Seeded tasks and sizes that seek out the corners of the estimates."""

import math

import numpy as np

import eigencheck as ec


def _scale(rng):
    return 10.0 ** rng.choice([0, 0, 100, -100])


def _noise(rng):
    return rng.choice([0, 0, 1e-30, 0.1, 1e5])


def level_task(rng):
    """One to seven levels, with gaps, null modes, modes without power and huge multiplicities."""
    levels = rng.integers(1, 8)
    eigenvalues = _scale(rng) * 10 ** (-rng.choice([1, 5, 25]) * rng.random(levels))
    eigenvalues[rng.random(levels) < 0.1] = 0
    power = 10 ** (-rng.choice([1, 30]) * rng.random(levels)) * (rng.random(levels) < 0.85)
    multiplicities = np.round(10 ** (rng.choice([0, 1, 4, 12, 30]) * rng.random(levels)))
    return ec.Task(eigenvalues, power, multiplicities, _noise(rng))


def tail_task(rng, endless):
    """A power law with prefactors, half of the time with some levels anywhere among its modes."""
    alpha = rng.choice([1.01, 1.1, 1.5, 2, 4.3, 10] + ([] if endless else [0.3, 1]))
    beta = (
        rng.choice([1.01, 1.37, alpha + 1, 2 * alpha + 0.9, 2 * alpha + 4])
        if endless
        else rng.uniform(0, 2 * alpha + 3)
    )
    start = rng.choice([1, 1, 4] if endless else [1, 1, 4, 10**6])
    stop = math.inf if endless else start + rng.choice([0, 7, 300, 10**4, 10**12])
    # The oracle's integral has poles at whole and half-whole exponents.
    alpha += 0 if endless else 1e-7 * rng.random()
    tail = ec.PowerLawTail(alpha, round(beta, 6), start, stop, _scale(rng), rng.choice([1, 0.03]))
    levels = rng.choice([0, 3])
    eigenvalues = tail.eigenvalue_scale * 10 ** rng.uniform(-12, 6, levels)
    return ec.Task(eigenvalues, rng.random(levels), rng.integers(1, 50, levels), _noise(rng), tail)


def sizes(rng, task):
    """n and k up to about 1e12, often at or beside each other, the rank, or a count that fills a level."""
    full = [*np.cumsum(task.multiplicities[np.argsort(-task.eigenvalues)]), task.rank, task.rank]

    def size():
        special = rng.choice(full) + rng.choice([0, 0, 0, 1, -1, 1e-3])
        usable = rng.random() < 0.6 and 1 <= special <= 2e12
        return float(
            special if usable else rng.choice([1, 1e12, *np.round(10 ** rng.uniform(0, [2, 4, 12]))])
        )

    n = size()
    return n, float(rng.choice([math.inf, math.inf, n, n, n + 1, math.nextafter(n, 0), size(), size()]))
