"""The model of finitely many modes, features and samples. Normal forms prove, and small sizes only refute."""

import random
from collections.abc import Iterator
from functools import partial
from typing import Any

import sympy
from sympy import Add, Expr, Gt, Indexed, IndexedBase, Mul, S, Symbol

from eigencheck.language import matrices
from eigencheck.language.operators import FeatureMean, Scalar, Slope
from eigencheck.language.statements import Statement
from eigencheck.language.symbols import delta, k, n
from eigencheck.verification.evidence import Step

from ...case import Case, formulas_of
from ...core.cases import domains
from ...core.domain import Domain
from ...core.stops import Unknown
from ...display import step
from ..auxiliary import Auxiliary
from . import index_sums, singular_values
from .index_sums import OF_MATRICES, Pattern
from .singular_values import SINGULAR_VALUE
from .small_sizes import Sizes, write_out

_WHOLE = {n: matrices.samples, k: matrices.features}
_SIZES = (Sizes(2, 1, 2), Sizes(3, 2, 3), Sizes(2, 3, 1))
_LARGEST_ENTRY = 5


def families(statement: Statement) -> Iterator[Iterator[Case]]:
    yield _cover(statement)
    yield _examples(statement)


def _domain(statement: Statement, *symbols: Symbol) -> Domain:
    (domain,) = domains((*statement.setting.parameters, *symbols, delta), [Gt(delta, 0, evaluate=False)])
    return domain


def _formulas(statement: Statement) -> list[Expr]:
    conditions = (*statement.setting.given, *statement.requires, *statement.presumes)
    return [*formulas_of(statement), *map(statement.setting.unfold, conditions)]


def _cover(statement: Statement) -> Iterator[Case]:
    scalars = _domain(statement, matrices.modes, matrices.features, matrices.samples)
    forms = _NormalForms(scalars)
    for formula in _formulas(statement):
        forms.write(formula)
    # With no matrix in the statement, each point of the domain is an instance.
    is_exact = not any(each.has(*OF_MATRICES) for each in _formulas(statement))
    yield Case(
        scalars.with_symbols(forms.symbols.values()),
        forms.write,
        refutes=is_exact,
        steps=lambda _: forms.steps,
    )


class _NormalForms:
    """Each different sum or product becomes a free real symbol."""

    def __init__(self, scalars: Domain) -> None:
        self._scalars = scalars
        self.symbols: dict[Any, Symbol] = {}
        self.steps: list[Step] = []

    def write(self, expr: Any) -> Any:
        if isinstance(expr, Slope):
            raise Unknown("derivatives of matrices are not taken")
        if isinstance(expr, Scalar) and expr.has(sympy.Inverse):
            return self._by_singular_values(expr.operand)
        if isinstance(expr, OF_MATRICES):
            factored = map(index_sums.factored, index_sums.terms(expr, {}))
            return Add(*(self.write(c) * Mul(*map(self._sum, patterns)) for c, patterns in factored))
        if isinstance(expr, sympy.core.relational.Relational):
            return expr.func(*map(self.write, expr.args), evaluate=False)
        return expr.func(*map(self.write, expr.args)) if expr.args else _WHOLE.get(expr, expr)

    def _sum(self, pattern: Pattern) -> Symbol:
        if pattern not in self.symbols:
            self.symbols[pattern] = Auxiliary(f"S_{len(self.symbols) + 1}", real=True)
            summand = Mul(*(_shown(name, places) ** power for name, places, power in pattern))
            text = "Entry by entry, and with any mean taken, the formulas use the sum over all indices of"
            self.steps.append(step(text, summand))
        return self.symbols[pattern]

    def _by_singular_values(self, product: Any) -> Expr:
        coefficient, left, middle, right = singular_values.between_vectors(product)
        domain = self._scalars.with_symbols([SINGULAR_VALUE])
        with_sizes = (each.xreplace(_WHOLE) for each in middle)
        function = sympy.factor(Mul(*(singular_values.action(each, domain) for each in with_sizes)))
        constant, shape = function.as_independent(SINGULAR_VALUE, as_Add=False)
        if (left, shape, right) not in self.symbols:
            self.symbols[left, shape, right] = Auxiliary(f"S_{len(self.symbols) + 1}", real=True)
        text = "Between its outer vectors, a product scales each pair of Ψ's singular vectors by"
        self.steps.append(step(text, self.write(coefficient) * function))
        return self.write(coefficient) * constant * self.symbols[left, shape, right]


def _shown(name: str, places: tuple[int, ...]) -> Expr:
    indices = (Symbol(f"i_{place + 1}", integer=True) for place in places)
    is_named = name in (x.name for x in (matrices.Lambda, matrices.Z, matrices.phi, matrices.other_phi))
    return (matrices.Entry if is_named else Indexed)(IndexedBase(name), *indices)


def _examples(statement: Statement) -> Iterator[Case]:
    for formula in _formulas(statement):
        if formula.has(Slope):
            return
        for mean in formula.atoms(FeatureMean):
            index_sums.terms(mean, {})  # It stops at a moment that is not known.
    for sizes in _SIZES:
        entries: dict[str, dict[tuple[int, int], Expr]] = {}
        write = partial(_written_out, sizes, entries)
        write(S.One)
        label: dict[str, Expr | str] = {
            "modes": S(sizes.modes),
            "k": S(sizes.features),
            "n": S(sizes.samples),
        }
        label |= {each.name: each for each in (delta, *statement.setting.parameters)}
        used = {x.name for each in _formulas(statement) for x in each.atoms(sympy.MatrixSymbol, IndexedBase)}
        for name, values in entries.items():
            if name in used or (name == matrices.root_Lambda.name and matrices.Lambda.name in used):
                label[f"{matrices.SHORT_NAMES[name]}, by rows"] = ", ".join(map(str, values.values()))
        yield Case(_domain(statement), write, proves=False, label=label)


def _written_out(sizes: Sizes, entries: dict[str, dict[tuple[int, int], Expr]], expr: Expr) -> Expr:
    def entry(name: str, row: int, column: int) -> Expr:
        rng = random.Random(f"{name} {row} {column}")
        sign = 1 if name == matrices.root_Lambda.name else rng.choice((1, -1))
        return entries.setdefault(name, {}).setdefault(
            (row, column), S(sign * rng.randint(1, _LARGEST_ENTRY))
        )

    return write_out(expr, sizes, entry)
