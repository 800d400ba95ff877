"""A regression task as the risk estimates see it: eigenvalues, target power and noise."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from .arguments import Floats, floats, nonnegative, number, positive, require

# Wide enough for a single-precision eigensolver, whose output often arrives as text or as float64.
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
            nonnegative(name, exponent)
            require(name, exponent, exponent > 1 or not endless, "above 1 with infinitely many modes")
        positive("eigenvalue_scale", self.eigenvalue_scale)
        nonnegative("power_scale", self.power_scale)

    @property
    def modes(self) -> float:
        return self.stop - self.start + 1


class Task:
    """Levels of eigenvalues in any order, then optionally a power-law `tail`. A task never changes."""

    eigenvalues: Floats
    target_power: Floats
    multiplicities: Floats
    noise: float
    tail: PowerLawTail | None

    def __init__(
        self,
        eigenvalues: ArrayLike,
        target_power: ArrayLike,
        multiplicities: ArrayLike | None = None,
        noise: float = 0.0,
        tail: PowerLawTail | None = None,
    ) -> None:
        levels = floats("eigenvalues", eigenvalues)
        if levels.size == 0 and tail is None:
            raise InputError("eigenvalues is empty, but a task needs at least one mode")
        require("eigenvalues", levels, np.isfinite(levels), "finite")
        require("eigenvalues", levels, levels >= -ROUNDING * levels.max(initial=0), "at least 0")
        self.eigenvalues = np.maximum(levels, 0)
        self.target_power = nonnegative("target_power", target_power)
        self.multiplicities = (
            np.ones(levels.shape) if multiplicities is None else positive("multiplicities", multiplicities)
        )
        self.noise = number("noise", nonnegative("noise", noise))
        self.tail = tail

    @classmethod
    def powerlaw(cls, alpha: float, beta: float, modes: float | None = None, noise: float = 0.0) -> "Task":
        return cls(
            [], [], noise=noise, tail=PowerLawTail(alpha, beta, 1, math.inf if modes is None else modes)
        )

    @cached_property
    def rank(self) -> float:
        return float(self.multiplicities[self.eigenvalues > 0].sum()) + (self.tail.modes if self.tail else 0)
