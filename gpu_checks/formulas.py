"""The value of a formula at every point of an experiment.

Arrays have three axes: jackknife replicate, point, and mode. Any of them may have length 1.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Symbol

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.float_evaluation import evaluate
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.simulation.levels import levels_of
from eigencheck.theory.arguments import Floats
from eigencheck.theory.risk import predict
from eigencheck.theory.task import Task

# The relative step of a central difference. Truncation and rounding errors are then both near 1e-10.
STEP = 1e-5

_FREE = {s.n: "n", s.k: "k", s.delta: "ridge", s.noise: "noise"}


def per_point(values: ArrayLike) -> Floats:
    return np.reshape(values, (1, -1, 1)).astype(float)


def per_mode(values: ArrayLike) -> Floats:
    return np.reshape(values, (1, 1, -1)).astype(float)


@dataclass(frozen=True, eq=False)
class Scope:
    """Regressions on one task. `n`, `k`, `ridge` and `noise` are numbers, or have one entry a point.

    `given` holds what was measured, and any other symbol that equation 2 does not fix.
    """

    task: Task
    n: ArrayLike
    k: ArrayLike = np.inf
    ridge: ArrayLike = 0.0
    noise: ArrayLike | None = None
    given: Mapping[Expr, ArrayLike] = field(default_factory=dict)

    def value(self, expr: Expr) -> Floats:
        return np.array(evaluate(expr, self._resolve), float, ndmin=3)

    @cached_property
    def _resolve(self) -> Callable[[Expr], Floats]:
        # Mutants of a formula share most of its sums.
        return lru_cache(maxsize=32)(self._look_up)

    def _look_up(self, expr: Expr) -> Floats:
        if expr in self.given:
            return np.asarray(self.given[expr], float)
        if isinstance(expr, ModeSum):
            with np.errstate(all="ignore"):
                return np.asarray(np.sum(self._spectrum[0] * self.value(expr.operand), 2, keepdims=True))
        if isinstance(expr, Slope):
            return self._slope(expr)
        if expr in (s.lam, s.v2):
            return self._spectrum[1 if expr == s.lam else 2]
        if expr in self._state:
            return self._state[expr]
        raise Unavailable(f"this experiment gives no value to {expr}")

    @cached_property
    def _state(self) -> dict[Symbol, Floats]:
        solved = predict(self.task, self.n, self.k, self.ridge, noise=self.noise)
        names = _FREE | {s.kappa: "kappa", s.gamma: "gamma"}
        return {symbol: per_point(getattr(solved, name)) for symbol, name in names.items()}

    @cached_property
    def _spectrum(self) -> tuple[Floats, Floats, Floats]:
        """Each level's multiplicity, eigenvalue and target power per mode, from the largest eigenvalue."""
        levels = levels_of(self.task, float(np.max(self.n)))
        return per_mode(levels.counts), per_mode(levels.eigenvalues), per_mode(levels.power / levels.counts)

    def _slope(self, slope: Slope) -> Floats:
        """A central difference. With n and k held, the ridge is what moves κ and γ."""
        moved = slope.variable if slope.variable in _FREE else s.delta
        if not set(slope.held) <= set(_FREE) - {moved}:
            raise Unavailable(f"this experiment cannot take the derivative {slope}")
        centre = self._state[moved].ravel()
        ends = [replace(self, **{_FREE[moved]: centre * factor}) for factor in (1 + STEP, 1 - STEP)]  # type: ignore[arg-type]
        with np.errstate(all="ignore"):
            rise, run = (
                ends[0].value(part) - ends[1].value(part) for part in (slope.operand, slope.variable)
            )
            return rise / run
