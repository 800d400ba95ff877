"""The single numbers that are judged or drawn: one for each point of a grid, or for each point and level."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sympy import Expr, Symbol, oo

from eigencheck.language import symbols as s
from eigencheck.theory.arguments import Floats, Indices

from .scope import Scope, groups


@dataclass(frozen=True, eq=False)
class Cells:
    scope: Scope
    points: Indices
    #: None if what is measured is one number for all modes.
    levels: Indices | None

    @classmethod
    def of(cls, scope: Scope, formula: Expr, where: Expr) -> Self:
        """The cells of `formula` that meet `where`."""
        by_mode = scope.value(formula).shape[2] > 1
        exists = np.ones((scope.count, 1), bool) & (scope.multiplicities[0] > 0 if by_mode else True)
        meets = scope.value(where)[0] if by_mode else scope.at_points(where)[:, None]
        points, levels = np.nonzero(exists & (meets > 0))
        return cls(scope, points, levels if by_mode else None)

    def __len__(self) -> int:
        return len(self.points)

    def value(self, formula: Expr) -> Floats:
        """With the axes (replicates, cells). A formula that names a mode has no value for all modes."""
        values = self.scope.value(formula)
        replicates, points, levels = values.shape
        if self.levels is None and levels > 1:
            return np.full((replicates, len(self)), np.nan)
        return values[:, self.points % points, 0 if self.levels is None else self.levels % levels]

    def groups(self) -> list[Indices]:
        """The cells that are judged as one."""
        if not (pooled := self.scope.experiment.pooled):
            return list(np.arange(len(self))[:, None])
        return groups([self.scope.designs[self.points], *(self.value(each)[0] for each in pooled)])

    def design(self, cell: int) -> str:
        design = self.scope.experiment.design[self.scope.designs[self.points[cell]]]
        return str(design.name or design)

    def coordinates(self, *formulas: Expr) -> list[Symbol]:
        """The symbols that say where a cell is. Those along which no formula changes say nothing."""
        scope, idle = self.scope, set()
        shape = [len(scope.experiment.design), *(len(axis[0][1]) for axis in scope.grid.axes), -1]
        values = [(scope.value(each)[0] + np.zeros((scope.count, 1))).reshape(shape) for each in formulas]
        for place, axis in enumerate(scope.grid.axes, 1):
            if shape[place] > 1 and not any((np.abs(np.diff(each, axis=place)) > 0).any() for each in values):
                idle |= {symbol for symbol, _ in axis}
        design = scope.experiment.design[0]
        sizes = {} if scope.experiment.trial else design.quantities(scope.experiment.estimator)
        shown = [each for each in (s.n, s.k, s.delta) if each in sizes and not sizes[each].has(oo, *idle)]
        swept = [symbol for symbol in scope.grid.points if symbol not in idle]
        return [*shown, *swept, *([] if self.levels is None else [s.lam])]
