"""Derivatives, with the unknowns of equation 2 following it. What is left is a formula in sums."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

from sympy import Add, Dummy, Expr, Ge, Matrix, Ne, S, Symbol

from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.symbols import best_test, delta, gamma, k, kappa, lam, n, v2
from eigencheck.language.typesetting import plain

from ...core.stops import Unknown

MODE = (lam, v2)
LEARNED = ModeSum(lam / (lam + gamma))


def equations(kernel: bool) -> list[Expr]:
    """Equation 2, as what vanishes. With its denominators cleared it holds at zero ridge too."""
    if kernel:
        return [gamma * (n - LEARNED) - delta]
    return [kappa * (n - LEARNED) - delta, gamma * (k - LEARNED) - k * kappa]


class Motion(NamedTuple):
    """How fast each symbol moves. The implicit function theorem needs a nonzero `determinant`."""

    rates: dict[Symbol, Expr]
    determinant: Expr


@cache
def motion(variable: Symbol, held: tuple[Symbol, ...], kernel: bool) -> Motion:
    state, inputs = (
        ((n, delta, gamma), (n, delta)) if kernel else ((n, k, delta, kappa, gamma), (n, k, delta))
    )
    unknowns = [each for each in state if each not in (variable, *(held or inputs))]
    residuals = equations(kernel)
    pushes = Matrix([_partial(each, variable) for each in residuals])
    if not any(pushes):
        return Motion({variable: S.One}, S.One)
    if len(unknowns) != len(residuals):
        raise Unknown(f"what is held does not fix a derivative by {plain(variable)}")
    jacobian = Matrix([[_partial(each, unknown) for unknown in unknowns] for each in residuals])
    # Cramer's rule, written out because SymPy's determinant would try to simplify the sums.
    if kernel:
        determinant, tops = jacobian[0], [pushes[0]]
    else:
        a, b, c, d = jacobian
        determinant, tops = a * d - b * c, [d * pushes[0] - b * pushes[1], a * pushes[1] - c * pushes[0]]
    rates = {unknown: -top / determinant for unknown, top in zip(unknowns, tops, strict=True)}
    return Motion({variable: S.One, **rates}, determinant)


@lru_cache(maxsize=4096)
def _partial(expr: Expr, symbol: Symbol) -> Expr:
    """With all other symbols fixed. A mode's own λ or v² moves just one term of each sum."""
    if isinstance(expr, ModeSum):
        named, names = _with_named_sums(expr.operand)
        back = {name: node for node, name in names.items()}
        direct = named.diff(symbol).xreplace(back)
        inner = (_total(named.diff(name).xreplace(back)) * _partial(x, symbol) for x, name in names.items())
        return (direct if symbol in MODE else _total(direct)) + Add(*inner)
    named, names = _with_named_sums(expr)
    inner = (named.diff(name) * rate for x, name in names.items() if (rate := _partial(x, symbol)) != 0)
    return (named.diff(symbol) + Add(*inner)).xreplace({name: node for node, name in names.items()})


def _with_named_sums(expr: Expr) -> tuple[Expr, dict[Expr, Dummy]]:
    names = {node: Dummy(real=True) for node in expr.atoms(ModeSum)}
    named = expr.xreplace(names)
    return named, {node: name for node, name in names.items() if named.has(name)}


def _total(summand: Expr) -> Expr:
    return S.Zero if summand == 0 else ModeSum(summand)


@lru_cache(maxsize=4096)
def without_slopes(expr: Expr, kernel: bool) -> Expr:
    """In kernel regression κ is γ, and is written so."""
    if isinstance(expr, Slope):
        operand = without_slopes(expr.operand, kernel)
        rates = motion_of(expr, kernel).rates
        # It depends on everything but the ridge.
        if operand.has(best_test) and not rates.keys() <= {delta, kappa, gamma}:
            raise Unknown("the least test error is not known to have a derivative")
        return Add(*(_partial(operand, symbol) * rate for symbol, rate in rates.items()))
    if not expr.has(Slope):
        return expr.xreplace({kappa: gamma}) if kernel else expr
    return expr.func(*(without_slopes(each, kernel) for each in expr.args))


def motion_of(slope: Slope, kernel: bool) -> Motion:
    variable, *held = (without_slopes(each, kernel) for each in (slope.variable, *slope.held))
    return motion(variable, tuple(held), kernel)


def smoothness(slope: Slope, kernel: bool) -> Iterator[Any]:
    """Conditions under which the derivative exists: its operand is finite, and so are the unknowns' rates."""
    yield Ge(slope.operand, slope.operand, evaluate=False)
    yield Ne(motion_of(slope, kernel).determinant, 0, evaluate=False)
