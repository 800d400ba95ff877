"""A power-law tail, and a few thousand weighted levels that have the same sums as all of its modes."""

import math
from dataclasses import dataclass

import numpy as np

from .arguments import LARGEST_SIZE, Floats, nonnegative, number, positive, require

STEEPEST = 100

# Gregory's rule: Σ f(i) = ∫ f(i) di + Σⱼ GREGORY[j]·(f(first + j) + f(last − j)), exact to degree 7.
GREGORY = np.array([2558783, -1908311, 2696283, -2899075, 2134045, -1012293, 278921, -33953]) / 3628800
_GAUSS_POINTS, _GAUSS_WEIGHTS = np.polynomial.legendre.leggauss(10)

# Modes this far below the floor, in log λ, are seen only through their first two moments: e⁻³⁴ is 2e-15.
MARGIN = 34

Levels = tuple[Floats, Floats, Floats]
"""log λ, the count of modes and the target power."""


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
        require_index("start", self.start)
        if self.stop != math.inf:
            require_index("stop", self.stop, self.start)
        for name, exponent in ("alpha", self.alpha), ("beta", self.beta):
            require(
                name, exponent, exponent > 1 or self.stop < math.inf, "above 1 with infinitely many modes"
            )
            require(name, exponent, 0 <= exponent <= STEEPEST, f"between 0 and {STEEPEST}")
        positive("eigenvalue_scale", self.eigenvalue_scale)
        nonnegative("power_scale", self.power_scale)
        first = math.exp(self.log_eigenvalue(self.start))
        require("the tail's first eigenvalue", first, first >= 1e-300, "at least 1e-300")

    @property
    def modes(self) -> float:
        return self.stop - self.start + 1

    def log_eigenvalue(self, index: Floats | float) -> Floats:
        return np.asarray(math.log(self.eigenvalue_scale) - self.alpha * np.log(index))

    def last_resolved(self, log_floor: float) -> float:
        """The index past which eigenvalues are negligible beside the floor, or `stop` if that is near."""
        depth = math.log(self.eigenvalue_scale) - log_floor + MARGIN
        if self.stop == math.inf:
            require(
                "log_floor", log_floor, depth < 575 * self.alpha, "above the log of the 1e250th eigenvalue"
            )
        if depth >= self.alpha * math.log(self.stop) or self.alpha == 0:
            return self.stop
        last = max(math.ceil(math.exp(max(depth, 0) / self.alpha)), 2 * self.start + self._single_modes)
        return float(last) if 2 * last < self.stop else self.stop

    def levels(self, last: float) -> Levels:
        """Modes one by one at first, then a quadrature up to `last`, and two lumps for all beyond it."""
        index, counts = self._summation_rule(last)
        log_eigenvalues = self.log_eigenvalue(index)
        powers = counts * np.exp(self._log_power_scale - self.beta * np.log(index))
        if last == self.stop:
            return log_eigenvalues, counts, powers
        trace, squares, power, overlap = (
            self._log_sum(exponent, last + 1)
            for exponent in (self.alpha, 2 * self.alpha, self.beta, self.alpha + self.beta)
        )
        # One lump keeps Σ λ and Σ λ², the other Σ v² and Σ v² λ.
        lumps = math.log(self.eigenvalue_scale) + np.array([squares - trace, overlap - power])
        return (
            np.append(log_eigenvalues, lumps),
            np.append(counts, [math.exp(2 * trace - squares), 0]),
            np.append(powers, [0, math.exp(self._log_power_scale + power)]),
        )

    @property
    def _log_power_scale(self) -> float:
        return math.log(self.power_scale) if self.power_scale else -math.inf

    @property
    def _rate(self) -> float:
        """A bound on how fast, in log i, any summand of the theory changes."""
        return 2 * self.alpha + self.beta + 1

    @property
    def _single_modes(self) -> int:
        """After so many modes, the eighth differences of a summand are below rounding."""
        return 24 * math.ceil(self._rate + 4)

    def _summation_rule(self, last: float) -> tuple[Floats, Floats]:
        """Indices and weights that give Σ f(i) from `start` to `last`, for f smooth in log i."""
        single = self._single_modes
        if last - self.start <= single:
            index = self.start + np.arange(last - self.start + 1)
            return index, np.ones(index.size)
        first, ends = self.start + single, np.arange(GREGORY.size)
        span = math.log1p((last - self.start - single) / first)
        panels = math.ceil(span * self._rate / 4)
        inner = first * np.exp((np.arange(panels)[:, None] + (1 + _GAUSS_POINTS) / 2) * span / panels)
        indices = self.start + np.arange(single), first + ends, inner.ravel(), last - ends
        weights = np.ones(single), GREGORY, (inner * _GAUSS_WEIGHTS * span / panels / 2).ravel(), GREGORY
        return np.concatenate(indices), np.concatenate(weights)

    def _log_sum(self, exponent: float, first: float) -> float:
        """log Σ i^-exponent from `first` to `stop`, by Gregory's rule with the integral in closed form."""
        span, slope = math.log(self.stop / first), 1 - exponent
        integral = first * (math.expm1(slope * span) / slope if slope else span)
        ends = np.arange(GREGORY.size)
        corrections = GREGORY @ ((1 + ends / first) ** -exponent + ((self.stop - ends) / first) ** -exponent)
        return math.log(integral + corrections) - exponent * math.log(first)


def require_index(name: str, index: float, least: float = 1) -> None:
    valid = least <= index <= LARGEST_SIZE and index.is_integer()
    require(name, index, valid, f"a whole number from {least:.12g} to {LARGEST_SIZE:g}")
