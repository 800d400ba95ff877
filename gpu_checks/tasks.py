"""Tasks with the proportional limit of Appendix E.3: n, k, δ and every multiplicity grow together."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task

from .entries import Entries
from .explicit import Errors, regress
from .study import Cell, Plan

# Trials at each n, on explicit matrices.
TRIALS: Mapping[str, Mapping[int, int]] = {
    "quick": {8: 2048, 64: 32, 256: 16},
    "paper": {8: 4096, 16: 2048, 32: 512, 128: 32, 384: 16},
}
# δ/n
RIDGES = np.array([0, 0.02, 0.1, 0.5])


class Target(NamedTuple):
    name: str
    power: tuple[float, ...]
    noise: float


@dataclass(frozen=True)
class Spectrum:
    """Falling eigenvalues, each with `shares` times n modes."""

    name: str
    eigenvalues: tuple[float, ...]
    shares: tuple[float, ...]
    targets: tuple[Target, ...]

    def counts(self, n: int) -> list[int]:
        return [round(share * n) for share in self.shares]

    def task(self, n: int, target: Target) -> Task:
        return Task(self.eigenvalues, target.power, self.counts(n), target.noise)

    def by_mode(self, n: int) -> tuple[Floats, Floats]:
        """Each mode's eigenvalue, and its v² for each target."""
        counts = self.counts(n)
        power = np.array([target.power for target in self.targets]) / counts
        return np.repeat(self.eigenvalues, counts), np.repeat(power, counts, axis=1)

    def level_means(self, values: Floats, n: int) -> Floats:
        """Means over each level's modes, which are on the last axis."""
        counts = self.counts(n)
        return np.add.reduceat(values, np.cumsum([0, *counts[:-1]]), axis=-1) / counts


THREE_LEVELS = Spectrum(
    "three levels, 3n modes",
    eigenvalues=(1.5, 0.3, 0.05),
    shares=(0.25, 0.75, 2),
    targets=(
        Target("easy, noisy target", (2, 0.6, 0.1), 0.4),
        Target("hard, noiseless target", (0.1, 0.5, 1.2), 0),
    ),
)
TWO_LEVELS = Spectrum(
    "two levels, 2n modes",
    eigenvalues=(6, 0.4),
    shares=(0.75, 1.25),
    targets=(Target("easy, noisy target", (3, 0.05), 1.5), Target("hard, noiseless target", (0.3, 2), 0)),
)


def regressions(
    plan: Plan, spectrum: Spectrum, n: int, width: float, entries: Entries, sets: int = 1, trials: int = 0
) -> Errors:
    """Trials with k = `width`·n, in each of which `sets` data sets share the features."""
    return _regressions(plan, spectrum, n, width, entries, sets, trials or TRIALS[plan.profile][n])


@cache
def _regressions(
    plan: Plan, spectrum: Spectrum, n: int, width: float, entries: Entries, sets: int, trials: int
) -> Errors:
    random = plan.random(spectrum.name, n, width, str(entries), sets)
    eigenvalues, power = spectrum.by_mode(n)

    def draw(batch: int) -> tuple[Floats, Floats | None]:
        data = entries.draw(random, batch, sets, n, eigenvalues.size)
        if width == math.inf:
            return data, None
        return data, entries.draw(random, batch, round(width * n), eigenvalues.size)

    return regress(draw, eigenvalues, power, n * RIDGES, trials, n)


def width_name(width: float) -> str:
    return "k = ∞" if width == math.inf else f"k/n = {width:g}"


def ridge_cells(n: int, width: float, ridges: Iterable[float], curve: str = "") -> list[Cell]:
    """One cell for each δ/n."""
    return [
        Cell({"n": n, "k": width * n, "δ": n * ridge}, ridge, curve or width_name(width)) for ridge in ridges
    ]


def level_cells(n: int, width: float, ridges: Iterable[float], eigenvalues: Iterable[float]) -> list[Cell]:
    """One cell for each δ/n and eigenvalue."""
    return [
        Cell({**cell.where, "λ": eigenvalue}, eigenvalue, f"{cell.curve}, δ/n = {cell.x:g}")
        for cell in ridge_cells(n, width, ridges)
        for eigenvalue in eigenvalues
    ]
