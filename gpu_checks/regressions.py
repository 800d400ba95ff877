"""A design at each point of a grid, in numbers."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from sympy import Expr, Symbol, oo

from eigencheck.errors import InputError
from eigencheck.language.designs import GAUSSIAN, Design, Entries, Features, Modes, Ridge, mode
from eigencheck.language.float_evaluation import evaluate
from eigencheck.language.sweeps import Grid
from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task

from .draws import Law


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Levels of `counts` equal modes, of which an endless spectrum has none. An unseen mode has λ = 0.

    `power` is for one mode. `numbers` holds `mode` where a level is one mode, and otherwise NaN.
    """

    counts: Floats
    eigenvalues: Floats
    power: Floats
    test_eigenvalues: Floats
    #: What an error in the mode costs on test data, over what it costs on training data.
    weights: Floats
    numbers: Floats
    #: The same spectrum, if it is a power law. `simulate` shortens that further than a list.
    power_law: Task | None = None

    @property
    def endless(self) -> bool:
        return not self.counts.size

    @cached_property
    def task(self) -> Task:
        return self.power_law or Task(self.eigenvalues, self.power * self.counts, self.counts)

    def by_mode(self, values: Floats) -> Floats:
        return np.repeat(values, self.counts.astype(int))

    def level_sums(self, values: Floats) -> Floats:
        """Over each level's modes, which are on the last axis."""
        return np.add.reduceat(values, (np.cumsum(self.counts) - self.counts).astype(int), axis=-1)


class Regression(NamedTuple):
    spectrum: Spectrum
    n: int
    k: float
    ridge: float
    noise: float
    ensemble: float
    trials: int
    law: Law
    feature_law: Law


def regressions_of(design: Design, estimator: Ridge, grid: Grid) -> list[Regression]:
    features = design.features or Features(oo)

    def laws(entries: Entries) -> list[Law]:
        if entries.freedom is None:
            return [Law(entries.family)] * grid.count
        return [Law(entries.family, each) for each in grid.value(entries.freedom, "ν").tolist()]

    used = {
        each
        for block in design.modes
        for part in (block.count, *block.formulas)
        for each in part.free_symbols
    }
    symbols = [symbol for symbol in grid.points if symbol in used]
    columns = (
        [
            _spectrum(design.modes, tuple((symbol, grid.points[symbol][place]) for symbol in symbols))
            for place in range(grid.count)
        ],
        grid.whole(design.samples, "n").astype(int).tolist(),
        grid.whole(features.count, "k").tolist(),
        grid.value(estimator.ridge, "δ").tolist(),
        grid.value(design.noise, "σ²").tolist(),
        grid.whole(estimator.ensemble, "the ensemble").tolist(),
        grid.whole(grid.trials, "the trials").astype(int).tolist(),
        laws(design.entries),
        laws(features.entries if design.features else GAUSSIAN),
    )
    return [Regression(*point) for point in zip(*columns, strict=True)]


@lru_cache(maxsize=4096)
def _spectrum(modes: tuple[Modes, ...], point: tuple[tuple[Symbol, float], ...]) -> Spectrum:
    def value(formula: Expr, number: Any = math.nan) -> Any:
        return evaluate(formula, {**dict(point), mode: number}.__getitem__)

    task = None
    if len(modes) == 1 and (laws := modes[0].power_laws):
        alpha, beta, scale, power_scale = map(value, laws)
        if min(alpha, beta) > 1:
            last = value(modes[0].count).round()
            task = Task.powerlaw(alpha, beta, last, eigenvalue_scale=scale, power_scale=power_scale)
    if modes[0].count == oo:
        return Spectrum(*np.empty((6, 0)), task)  # type: ignore[call-arg]
    blocks = []
    for block in modes:
        count = round(value(block.count))
        varies = count == 1 or any(formula.has(mode) for formula in block.formulas)
        numbers = np.arange(1.0, count + 1) if varies else np.array([math.nan])
        eigenvalues, power, test = (value(each, numbers) + np.zeros(numbers.size) for each in block.formulas)
        if not np.all(
            (eigenvalues > 0) & (power >= 0) & (test >= 0) & np.isfinite(eigenvalues + power + test)
        ):
            raise InputError(f"among {block}, an eigenvalue is not positive, or a power is negative")
        counts = np.full(numbers.size, count / numbers.size)
        blocks.append([counts, eigenvalues * block.seen, power, test, test / eigenvalues, numbers])
    return Spectrum(*np.hstack(blocks), task)  # type: ignore[call-arg]
