"""Kernel regression on an endless power law: explicit leading modes, and one Wishart matrix for the rest."""

from typing import NamedTuple

import numpy as np
from scipy.special import zeta

from eigencheck.theory.arguments import Floats

from .explicit import Errors, regress

# Past this, λ/(λ + κ) is below 0.04 for every α, so only the first two moments of the rest can show.
HEAD_PER_SAMPLE = 4
APPROXIMATION = (
    "Modes past 4n are replaced by one level with the same Σλ, Σλ², Σv² and Σv²λ. "
    "This moves the errors by less than 0.1%."
)


class Tail(NamedTuple):
    """One level, and a power `outside` every mode, which may be negative. Powers have an entry for each β."""

    eigenvalue: float
    modes: float
    power_per_mode: Floats
    outside: Floats


def tail_after(head: int, alpha: float, betas: Floats) -> Tail:
    trace, squares, power, overlap = (
        zeta(each, head + 1) for each in (alpha, 2 * alpha, betas, alpha + betas)
    )
    count, power_per_mode = trace**2 / squares, overlap / trace
    return Tail(squares / trace, count, power_per_mode, power - count * power_per_mode)


def regress_untruncated(
    random: np.random.Generator, alpha: float, betas: Floats, n: int, ridges: Floats, trials: int
) -> Errors:
    """One target for each β. The level needs n modes or more, which it has for α up to 8."""
    head = HEAD_PER_SAMPLE * n
    index, diagonal, tail = np.arange(1.0, head + 1), np.arange(n), tail_after(head, alpha, betas)

    def draw(batch: int) -> tuple[Floats, None]:
        # Bartlett's triangle has the same Gram matrix, in law, as all the level's Gaussian columns.
        data = random.standard_normal((batch, 1, n, head + n))
        data[..., head:] = np.tril(data[..., head:])
        data[..., diagonal, head + diagonal] = np.sqrt(random.chisquare(tail.modes - diagonal, (batch, 1, n)))
        return data, None

    eigenvalues = np.r_[index**-alpha, np.full(n, tail.eigenvalue)]
    power = np.hstack([index ** -betas[:, None], np.tile(tail.power_per_mode[:, None], n)])
    found = regress(draw, eigenvalues, power, ridges, trials, n)
    # Only n of the level's modes have a column. Power outside every mode acts as noise does.
    without_column, outside = tail.power_per_mode[:, None] * (tail.modes - n), tail.outside[:, None]
    return found._replace(signal=found.test(outside) + without_column, train_signal=found.train(outside))
