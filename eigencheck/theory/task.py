"""A regression task as the risk estimates see it: eigenvalues, target power and noise."""

import copy
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arguments import Floats, floats, nonnegative, number, positive, require

# Negative eigenvalues down to this share of the largest count as zero. It is wide enough for a
# single-precision eigensolver, whose output often arrives as text or as float64.
ROUNDING = 1e-5


@dataclass(frozen=True)
class PowerLawTail:
    """Modes i = start, …, stop with λ = eigenvalue_scale·i^-alpha and v² = power_scale·i^-beta."""

    alpha: float
    beta: float
    start: float = 1
    stop: float = math.inf
    eigenvalue_scale: float = 1.0
    power_scale: float = 1.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            object.__setattr__(self, name, number(name, value))
        require(
            "start", self.start, self.start >= 1 and self.start.is_integer(), "a whole number, at least 1"
        )
        endless = self.stop == math.inf
        whole = endless or self.stop.is_integer()
        require("stop", self.stop, whole and self.stop >= self.start, "a whole number from start up, or inf")
        for name, exponent in ("alpha", self.alpha), ("beta", self.beta):
            require(name, exponent, exponent > 1 or not endless, "above 1 with infinitely many modes")
            require(name, exponent, 0 <= exponent <= 100, "between 0 and 100")
        positive("eigenvalue_scale", self.eigenvalue_scale)
        nonnegative("power_scale", self.power_scale)

    @property
    def modes(self) -> float:
        return self.stop - self.start + 1


@dataclass(frozen=True, init=False, eq=False)
class Task:
    """Levels of eigenvalues λ in any order, and optionally a power-law `tail`. A task never changes.

    `target_power` is v², summed over a level's modes and over the outputs of a vector-valued target; give
    one column an output to have them summed. `noise` is σ². `rank` counts the modes with λ > 0.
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
                    f"{name} has shape {values.shape}, but must match the length of eigenvalues, {levels.size}"
                )
        for values in levels, power, counts:
            values.flags.writeable = False
        vars(self).update(
            eigenvalues=levels,
            target_power=power,
            multiplicities=counts,
            noise=_noise(noise),
            tail=tail,
            rank=float(counts.sum(where=levels > 0)) + (tail.modes if tail else 0),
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
        require(
            "modes", stop, stop == math.inf or (stop >= 1 and stop.is_integer()), "a whole number, at least 1"
        )
        return cls(
            [], [], noise=noise, tail=PowerLawTail(alpha, beta, 1, stop, eigenvalue_scale, power_scale)
        )

    def with_noise(self, noise: float) -> "Task":
        """The same spectrum with another σ². Nothing is copied."""
        task = copy.copy(self)
        vars(task).update(noise=_noise(noise))
        return task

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
    require("eigenvalues", levels, np.isfinite(levels), "finite")
    least = -ROUNDING * levels.max(initial=0)
    require("eigenvalues", levels, levels >= least, f"at least 0 (rounding explains down to {least + 0:.2g})")
    return np.maximum(levels, 0, out=levels)


def _noise(noise: float) -> float:
    return number("noise", nonnegative("noise", noise))
