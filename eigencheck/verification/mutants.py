"""Small changes to a formula: mutants, which should make it false, and rewritings, which should not."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import sympy
from sympy import Add, Expr, Rational, S, Symbol, default_sort_key, pi

from ..language import symbols as s
from ..language.experiments import Observation
from ..language.extras import ExactPowerLaw
from ..language.operators import ModeIntegral, ModeSum, Slope
from ..language.settings import Matrices, PowerLaw, Spectra
from ..language.statements import Expansion, Inequality, Statement

Change = Callable[[Statement], Statement]
Rebuild = Callable[[Expr], Expr]

_FACTOR = Rational(101, 100)
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def mutants(statement: Statement) -> Iterator[tuple[str, Change]]:
    """Each kind of change at each place where it applies."""
    seen = {statement.rhs}
    for name, formula in _changed_formulas(statement):
        if formula not in seen and not formula.has(sympy.nan, sympy.zoo):
            seen.add(formula)
            yield name, _substitution(formula)
    if isinstance(statement, Inequality):
        yield "sign", _turned
    if isinstance(statement, Expansion):
        for order in _tighter_orders(statement):
            yield "tighter error order", _with_order(order)


def coarse_mutants(statement: Statement, resolution: float) -> Iterator[tuple[str, Change]]:
    """For what only a simulation can judge. A change to one term may stay below its resolution, so the
    whole formula moves, by twice that."""
    if isinstance(statement, Observation):
        yield "sign", _turned
        return
    step = Rational(max(1, math.ceil(200 * resolution)), 100)
    yield "sign", _substitution(-statement.rhs)
    yield from (("constant", _substitution(factor * statement.rhs)) for factor in (1 + step, 1 - step))


def rewritings(statement: Statement) -> Iterator[tuple[str, Change]]:
    """The same right-hand side in other forms."""
    formula = statement.rhs
    if isinstance(statement.setting, Matrices) or not formula.free_symbols:
        return
    padding = 1 + min(formula.free_symbols, key=default_sort_key) ** 2
    forms = {
        "expanded": sympy.expand(formula, deep=not formula.has(Slope)),
        "over one denominator": sympy.together(formula),
        "with a cancelling factor": sympy.expand_mul(formula * padding, deep=False) / padding,
        "by the reflection formula": formula.replace(
            sympy.sin, lambda x: pi / (sympy.gamma(x / pi) * sympy.gamma(1 - x / pi))
        ),
        "by the double-angle formula": formula.replace(
            sympy.sin, lambda x: 2 * sympy.sin(x / 2) * sympy.cos(x / 2)
        ),
    }
    seen = {formula}
    for name, form in forms.items():
        if form not in seen:
            seen.add(form)
            yield name, _substitution(form)
    if statement.setting.unfold(formula) != formula:
        # Lines that share a formula may define its symbols differently.
        yield "with definitions written out", lambda each: each.with_rhs(each.setting.unfold(each.rhs))


def _substitution(formula: Expr) -> Change:
    return lambda statement: statement.with_rhs(formula)


def _turned(statement: Statement) -> Statement:
    if not isinstance(statement, Inequality | Observation):
        return statement
    return replace(statement, relation=_TURNED[statement.relation])  # type: ignore[arg-type]


def _with_order(order: Expr) -> Change:
    return lambda statement: (
        replace(statement, order=order) if isinstance(statement, Expansion) else statement
    )


def _tighter_orders(statement: Expansion) -> Iterator[Expr]:
    order = S(statement.order)
    if isinstance(statement.setting, PowerLaw | ExactPowerLaw | Spectra):
        large = s.gamma if isinstance(statement.setting, Spectra) else s.n
        yield from (order * large**-power for power in (Rational(1, 10), S.One))
    if order.is_Add:
        yield from (order - term for term in order.args)


def _changed_formulas(statement: Statement) -> Iterator[tuple[str, Expr]]:
    formula = statement.rhs
    yield "sign", -formula
    yield "constant", _FACTOR * formula if formula != 0 else _FACTOR - 1
    in_sums = formula.atoms(Symbol) & s.MODE_SYMBOLS
    others = sorted(
        (formula.free_symbols | statement.lhs.free_symbols) & {*statement.setting.variables} - in_sums,
        key=default_sort_key,
    )
    # The exact infinite sums take only the paper's kind of summand, so theirs is left alone.
    closed = (ModeSum, ModeIntegral) if isinstance(statement.setting, PowerLaw) else ()
    for node, rebuild in _places(formula, lambda x: x, closed):
        if node.is_Add:
            for term in node.args:
                rest = Add(*(other for other in node.args if other is not term))
                yield "sign", rebuild(rest - term)
                yield "constant", rebuild(rest + _FACTOR * term)
                yield "dropped term", rebuild(rest)
        elif node.is_Pow:
            yield "exponent", rebuild(node.base ** (node.exp + 1))
            yield "exponent", rebuild(node.base**-node.exp)
        elif node.is_Symbol:
            yield "exponent", rebuild(node**2)
            if swaps := [other for other in others if other != node]:
                later = [other for other in swaps if str(other) > str(node)]
                yield "swapped symbol", rebuild((later or swaps)[0])


def _places(node: Expr, rebuild: Rebuild, closed: tuple[type, ...]) -> Iterator[tuple[Expr, Rebuild]]:
    """Each scalar subexpression, with the function that puts another in its place."""
    if isinstance(node, (sympy.MatrixExpr, sympy.Indexed, *closed)):
        return
    if isinstance(node, Expr):
        yield node, rebuild
    # These have a formula first, and then variables or limits, which are not formulas.
    count = (
        1
        if isinstance(node, Slope | sympy.Sum | sympy.functions.elementary.piecewise.ExprCondPair)
        else len(node.args)
    )
    for position in range(count):

        def with_child(child: Expr, position: int = position) -> Expr:
            return rebuild(node.func(*node.args[:position], child, *node.args[position + 1 :]))

        yield from _places(node.args[position], with_child, closed)
