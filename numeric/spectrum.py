"""Equation 2, solved to about 115 digits on a finite spectrum with multiplicities."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from sympy import Expr, Symbol

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import INTERVAL, REAL, Context, Number, evaluate, short
from eigencheck.language.operators import ModeSum, Slope

from .eigensum import exact
from .points import Point
from .roots import decreasing_root, enclose_root

_ROOT_DIGITS = 115
_STATE = (s.n, s.k, s.delta, s.kappa, s.gamma)


class Level(NamedTuple):
    """Modes with one eigenvalue, whose target powers add up to `power`."""

    eigenvalue: Fraction
    power: Fraction
    multiplicity: Fraction = Fraction(1)


@dataclass(frozen=True)
class Problem:
    """A regression on a finite spectrum. `k=None` is kernel regression. `ridge=0` needs a rank above min(n,
    k)."""

    levels: tuple[Level, ...]
    noise: Fraction
    n: Fraction
    k: Fraction | None
    ridge: Fraction
    constants: tuple[tuple[Symbol, Fraction], ...] = ()

    @property
    def rank(self) -> Fraction:
        return sum((level.multiplicity for level in self.levels if level.eigenvalue), Fraction(0))

    @property
    def label(self) -> dict[str, str]:
        def text(number: Fraction) -> str:
            return str(number) if len(str(number)) < 12 else short(exact(number, REAL), 12)

        columns = (", ".join(map(text, column)) for column in zip(*self.levels, strict=True))
        label = dict(zip(("λ", "v²", "multiplicities"), columns, strict=True))
        if all(level.multiplicity == 1 for level in self.levels):
            del label["multiplicities"]
        label |= {"σ²": text(self.noise), "n": text(self.n), "k": "∞" if self.k is None else text(self.k)}
        return (
            label
            | {"δ": text(self.ridge)}
            | {s.entry(symbol).meaning: text(value) for symbol, value in self.constants}
        )


class SpectrumPoint(Point):
    """A `lam` or `v2` outside any sum is the first level's."""

    def __init__(self, problem: Problem, state: Mapping[Symbol, Number], ctx: Context = REAL) -> None:
        self.problem = problem
        self._levels = _levels(problem, ctx)
        constants = {
            symbol: exact(value, ctx) for symbol, value in ((s.noise, problem.noise), *problem.constants)
        }
        first = dict(zip((s.lam, s.v2), self._levels[0], strict=False))
        self._state = constants | dict(state)
        super().__init__(self._state | first, ctx)

    @property
    def label(self) -> dict[str, str]:
        return self.problem.label

    def enclosed(self) -> Point:
        return solve(self.problem, INTERVAL)

    def compute(self, node: Expr) -> Number:
        if isinstance(node, ModeSum):
            return self.ctx.fsum(
                count * self._in_mode(node.operand, lam, v2) for lam, v2, count in self._levels
            )
        if isinstance(node, Slope):
            centre = self.resolve(node.variable)
            return self.difference_quotient(lambda x: self._moved(node, x).value(node.operand), centre)
        return super().compute(node)

    def _in_mode(self, summand: Expr, lam: Number, v2: Number) -> Number:
        mode = {s.lam: lam, s.v2: v2}
        return evaluate(summand, self.ctx, lambda node: mode[node] if node in mode else self.resolve(node))

    def _moved(self, slope: Slope, value: Number) -> "SpectrumPoint":
        """This point with the slope's variable at `value`, and equation 2 solved again for what is not
        held."""
        state = self._state | {slope.variable: value}
        if slope.variable in _STATE:
            fixed = {slope.variable, *(slope.held or (s.n, s.k, s.delta))}
            free = [x for x in _STATE if x in state and x not in fixed]
            state |= dict(zip(free, self._newton(state, free), strict=True))
        return SpectrumPoint(self.problem, state)

    def _newton(self, state: dict[Symbol, Number], free: list[Symbol]) -> list[Number]:
        """One Newton step. The move is so small that it leaves an even error, which central differences
        cancel."""

        def residuals(at: dict[Symbol, Number]) -> list[Number]:
            n, delta, kappa, gamma, k = at[s.n], at[s.delta], at[s.kappa], at[s.gamma], at.get(s.k)
            z = _learned(self._levels, gamma)
            return [kappa * (n - z) - delta, gamma - kappa if k is None else gamma * (k - z) - k * kappa]

        def column(symbol: Symbol) -> list[Number]:
            centre, step = self._state[symbol], REAL.mpf(10) ** -43 * (self._state[symbol] or 1)
            above, below = (residuals(self._state | {symbol: centre + move}) for move in (step, -step))
            return [(x - y) / (2 * step) for x, y in zip(above, below, strict=True)]

        (a, c), (b, d) = map(column, free)
        first, second = residuals(state)
        moves = (d * first - b * second, a * second - c * first)
        return [state[x] - move / (a * d - b * c) for x, move in zip(free, moves, strict=True)]


def solve(problem: Problem, ctx: Context = REAL) -> SpectrumPoint:
    """The point whose κ and γ solve equation 2.

    With x the smaller of n − z and k − z, the equations say x (x + |n − k|) = δk/γ. Taking x from that,
    and not from a subtraction, keeps κ accurate when z is within rounding of n or k.
    """

    def excess(gamma: Number, ctx: Context) -> Number:
        least = problem.n if problem.k is None else min(problem.n, problem.k)
        return ctx.log(
            (_learned(_levels(problem, ctx), gamma) + _least_gap(problem, gamma, ctx)) / exact(least, ctx)
        )

    trace = sum(level.eigenvalue * level.multiplicity for level in problem.levels)
    start = exact((trace + problem.ridge) / problem.n, REAL)
    gamma = decreasing_root(lambda x: excess(x, REAL), start, _ROOT_DIGITS)
    if ctx is INTERVAL:
        gamma = enclose_root(lambda x: excess(x, INTERVAL), gamma, _ROOT_DIGITS - 40)
    state = {s.n: exact(problem.n, ctx), s.delta: exact(problem.ridge, ctx), s.gamma: gamma, s.kappa: gamma}
    if problem.k is not None:
        spare_features = _least_gap(problem, gamma, ctx) + exact(max(problem.k - problem.n, Fraction(0)), ctx)
        state |= {s.k: exact(problem.k, ctx), s.kappa: gamma * spare_features / exact(problem.k, ctx)}
    return SpectrumPoint(problem, state, ctx)


def _levels(problem: Problem, ctx: Context) -> list[tuple[Number, Number, Number]]:
    """Each level's eigenvalue, the power of one of its modes, and their count."""
    return [
        (exact(lam, ctx), exact(power / count, ctx), exact(count, ctx))
        for lam, power, count in problem.levels
    ]


def _learned(levels: list[tuple[Number, Number, Number]], gamma: Number) -> Number:
    return sum(count * lam / (lam + gamma) for lam, _, count in levels)


def _least_gap(problem: Problem, gamma: Number, ctx: Context) -> Number:
    if problem.k is None or problem.ridge == 0:
        return exact(problem.ridge, ctx) / gamma
    product, apart = exact(problem.ridge * problem.k, ctx) / gamma, exact(abs(problem.n - problem.k), ctx)
    return 2 * product / (apart + ctx.sqrt(apart**2 + 4 * product))
