"""A regression task as the risk estimates see it: eigenvalues, target power and noise."""

import copy
import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arguments import Floats, floats, nonnegative, number, positive, require
from .nodes import Nodes, level_nodes, merge, tail_nodes
from .tail import PowerLawTail as PowerLawTail
from .tail import require_index

# Negative eigenvalues down to this share of the largest count as zero. It is wide enough for a
# single-precision eigensolver, whose output often arrives as text or as float64.
ROUNDING = 1e-5
# Rounding scatters zero eigenvalues to both sides. On Gram matrices of low rank the largest positive one
# is about the size of the most negative, and seldom more than this many times it.
SCATTER = 5


@dataclass(frozen=True, init=False, eq=False)
class Task:
    """Levels of eigenvalues λ in any order, and optionally a power-law `tail`. A task never changes.

    `target_power` is v², summed over a level's modes and over the outputs of a vector-valued target; give
    one column an output to have them summed. `noise` is σ². `rank` counts the modes with λ > 0.
    Negative eigenvalues reveal the level of rounding, and those within it, of either sign, become 0.
    """

    eigenvalues: Floats
    target_power: Floats
    multiplicities: Floats
    noise: float
    tail: PowerLawTail | None
    rank: float

    def __init__(
        self,
        eigenvalues: ArrayLike,
        target_power: ArrayLike,
        multiplicities: ArrayLike | None = None,
        noise: float = 0.0,
        tail: PowerLawTail | None = None,
    ) -> None:
        if not isinstance(tail, PowerLawTail | None):
            raise InputError(f"tail must be a PowerLawTail or None, not {type(tail).__name__}")
        levels = _eigenvalues(eigenvalues)
        if levels.size == 0 and tail is None:
            raise InputError("eigenvalues is empty, but a task needs at least one mode")
        power = np.atleast_1d(nonnegative("target_power", target_power))
        power = power.sum(axis=1) if power.ndim == 2 else power
        if multiplicities is None:
            counts = np.broadcast_to(1.0, levels.shape)
        else:
            counts = np.atleast_1d(positive("multiplicities", multiplicities))
        for name, values in ("target_power", power), ("multiplicities", counts):
            if values.shape != levels.shape:
                raise InputError(
                    f"{name} has shape {values.shape}, but needs the length of eigenvalues, {levels.size}"
                )
        rank = np.count_nonzero(levels > 0) if multiplicities is None else counts[levels > 0].sum()
        for values in levels, power, counts:
            values.flags.writeable = False
        vars(self).update(
            eigenvalues=levels,
            target_power=power,
            multiplicities=counts,
            noise=_noise(noise),
            tail=tail,
            rank=float(rank) + (tail.modes if tail else 0),
        )

    @classmethod
    def powerlaw(
        cls,
        alpha: float,
        beta: float,
        modes: float | None = None,
        noise: float = 0.0,
        *,
        eigenvalue_scale: float = 1.0,
        power_scale: float = 1.0,
    ) -> "Task":
        """λ = eigenvalue_scale·i^-alpha and v² = power_scale·i^-beta, for i up to `modes` or without end."""
        stop = math.inf if modes is None else number("modes", modes)
        if stop != math.inf:
            require_index("modes", stop)
        return cls(
            [], [], noise=noise, tail=PowerLawTail(alpha, beta, 1, stop, eigenvalue_scale, power_scale)
        )

    def with_noise(self, noise: float) -> "Task":
        """The same spectrum with another σ². Nothing is copied."""
        task = copy.copy(self)
        vars(task).update(noise=_noise(noise))
        return task

    def nodes(self, log_floor: float) -> Nodes:
        """A few hundred weighted eigenvalues with the same sums as the whole spectrum.

        A tail is resolved down to `log_floor`. Far below it only Σ λ, Σ λ², Σ v² and Σ v² λ are kept, so
        choose it below the log of every scale in the summand, such as γ.
        """
        if self.tail is None:
            return self._level_nodes
        tail = tail_nodes(self.tail, log_floor)
        return merge([self._level_nodes, tail]) if self.eigenvalues.size else tail

    @cached_property
    def _level_nodes(self) -> Nodes:
        return level_nodes(self.eigenvalues, self.multiplicities, self.target_power)

    @cached_property
    def log_smallest(self) -> float:
        """At most 1 below the least finite log λ: −inf for an endless tail, and 0 if the rank is 0."""
        level = self._level_nodes.first if self._level_nodes.counts.size else math.inf
        tail = float(self.tail.log_eigenvalue(self.tail.stop)) if self.tail else math.inf
        return min(level, tail) if self.rank else 0.0

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the task, exactly, as .json or .npz."""
        from .storage import save

        save(self, Path(path))

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Task":
        """Read a saved task, or a table of `eigenvalue`, `target_power` and optionally `multiplicity`."""
        from .storage import load

        return load(Path(path))

    def __eq__(self, other: Any) -> bool:
        names = "eigenvalues", "target_power", "multiplicities", "noise", "tail"
        return isinstance(other, Task) and all(
            np.array_equal(getattr(self, name), getattr(other, name)) for name in names
        )

    def __hash__(self) -> int:
        return hash((self.eigenvalues.size, self.rank, self.noise, self.tail))


def _eigenvalues(values: ArrayLike) -> Floats:
    levels = np.atleast_1d(floats("eigenvalues", values))
    if levels.ndim > 1:
        raise InputError(f"eigenvalues has shape {levels.shape}, but must be a flat list")
    lowest, highest = levels.min(initial=0), levels.max(initial=0)
    if not (lowest == 0 and highest < math.inf):
        require("eigenvalues", levels, np.isfinite(levels), "finite")
        least = 0 - ROUNDING * highest
        require("eigenvalues", levels, levels >= least, f"at least 0 (rounding explains down to {least:.2g})")
        levels[levels <= -SCATTER * lowest] = 0
    return levels


def _noise(noise: float) -> float:
    return number("noise", nonnegative("noise", noise))
