"""The coordinates that a regression works in.

Modes of one level are interchangeable, so the t-th vector drawn can be rotated to have t normal entries
in that level and then one χ entry (Bartlett's construction). A level thus needs one coordinate for each
vector drawn, however large its multiplicity.
"""

from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats, Indices
from .levels import Levels


class Modes(NamedTuple):
    """First the label noise, then each level's mode along the target, then the rest in order of birth."""

    roots: Floats  # √λ
    leading: int  # How many come before the rest.
    birth: Indices  # For each of the rest, the vector that first reaches it.
    freedom: Floats  # And the degrees of freedom of that vector's entry.


def mode_count(levels: Levels, vectors: int) -> int:
    """How many coordinates hold so many vectors: rounded up, so that few shapes are compiled."""
    return rounded_up(1 + int(np.minimum(levels.counts, vectors + 1.0).sum()), 128, 8)


def rounded_up(size: int, least_unit: int, per_doubling: int) -> int:
    """The next of so many sizes in each doubling, all of them multiples of `least_unit`."""
    unit = max(least_unit, (1 << size.bit_length()) // (2 * per_doubling))
    return -(-size // unit) * unit


def modes_of(levels: Levels, vectors: int) -> Modes:
    """Coordinates for so many vectors. Those for fewer vectors are the first of these."""
    extra = np.minimum(levels.counts - 1, vectors).astype(int)
    level = np.repeat(np.arange(extra.size), extra)
    birth = np.arange(level.size) - (np.cumsum(extra) - extra)[level]
    order = np.argsort(birth, kind="stable")
    level, birth = level[order], birth[order]
    roots = np.sqrt(np.r_[0, levels.eigenvalues, levels.eigenvalues[level]])
    return Modes(
        roots=np.pad(roots, (0, mode_count(levels, vectors) - roots.size)),
        leading=1 + extra.size,
        birth=birth,
        freedom=levels.counts[level] - 1 - birth,
    )
