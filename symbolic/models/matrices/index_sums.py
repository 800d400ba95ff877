"""A polynomial in the matrices' entries, for all sizes at once, as a combination of sums over indices.

Two such sums are equal if they differ only in the names of their indices.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import reduce
from itertools import permutations, product
from typing import Any, NamedTuple

import sympy
from sympy import Dummy, Expr, Indexed, MatrixSymbol, Mul, S, Sum

from eigencheck.language import matrices
from eigencheck.language.operators import FeatureMean, Scalar

from ...core.stops import Unknown

_MOST_INDICES = 7
_SHAPES = {x.name: x.shape for x in vars(matrices).values() if isinstance(x, MatrixSymbol)}
_EIGENVALUE = matrices.Lambda.name
_DIAGONALS = {matrices.Lambda: S.One, matrices.root_Lambda: S.Half}
OF_MATRICES = (Indexed, Sum, Scalar, FeatureMean)


class Index(NamedTuple):
    """It runs from 1 to `size`."""

    name: Dummy
    size: Expr


#: A matrix's name, and the indices of one of its entries.
Entry = tuple[str, tuple[Index, ...]]
#: Entries with their exponents, and with their indices numbered.
Pattern = tuple[tuple[str, tuple[int, ...], Expr], ...]


class Term(NamedTuple):
    """The sum over `indices` of a product of powers of entries, where each of the `ties` is an equal pair."""

    coefficient: Expr = S.One
    entries: tuple[tuple[Entry, Expr], ...] = ()
    indices: tuple[Index, ...] = ()
    ties: tuple[tuple[Index, Index], ...] = ()


def terms(expr: Any, bound: Mapping[Expr, Index]) -> list[Term]:
    if not expr.has(*OF_MATRICES, *bound):
        return [Term(expr)]
    if expr.is_Add:
        return [term for each in expr.args for term in terms(each, bound)]
    if expr.is_Mul:
        return reduce(_product, (terms(each, bound) for each in expr.args))
    if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
        return reduce(_product, (terms(expr.base, bound) for _ in range(expr.exp)))
    if expr.is_Pow and expr.exp.is_Rational:
        return [_power_of_eigenvalues(terms(expr.base, bound), expr.exp)]
    if isinstance(expr, Indexed) and all(each in bound for each in expr.indices):
        return [_entry(expr.base.name, *(bound[each] for each in expr.indices))]
    if isinstance(expr, Sum) and all(
        low == 1 and high.is_Symbol and high not in _summed(expr, bound) for _, low, high in expr.limits
    ):
        own = {name: _index(high) for name, _, high in expr.limits}
        if len(own) == len(expr.limits):
            return _product([Term(indices=tuple(own.values()))], terms(expr.function, {**bound, **own}))
    if isinstance(expr, Scalar) and expr.operand.shape == (1, 1):
        only = _index(S.One)
        return _product([Term(indices=(only,))], _of_matrix(expr.operand, only, only))
    if isinstance(expr, FeatureMean):
        return [_mean(_untied(each)) for each in terms(expr.operand, {})]
    raise Unknown("a formula is not a polynomial in the matrices' entries")


def _summed(node: Sum, bound: Mapping[Expr, Index]) -> set[Expr]:
    return {*bound, *node.variables}


def _index(size: Expr) -> Index:
    return Index(Dummy(), size)


def _product(left: list[Term], right: list[Term]) -> list[Term]:
    return [
        Term(a.coefficient * b.coefficient, a.entries + b.entries, a.indices + b.indices, a.ties + b.ties)
        for a, b in product(left, right)
    ]


def _entry(name: str, *indices: Index, exponent: Expr = S.One) -> Term:
    rows, columns = _SHAPES[name]
    sizes = (rows,) if columns == 1 or name == _EIGENVALUE else (rows, columns)
    if tuple(each.size for each in indices) != sizes:
        raise Unknown(f"an index does not run over the whole of {name}")
    return Term(entries=(((name, indices), exponent),))


def _power_of_eigenvalues(base: list[Term], exponent: Expr) -> Term:
    """They are positive, so any power of their product is the product of their powers."""
    term, *others = base
    if others or term.indices or term.coefficient != 1 or any(x != _EIGENVALUE for (x, _), _ in term.entries):
        raise Unknown("a formula takes a root or a reciprocal of entries that may not be positive")
    return term._replace(entries=tuple((entry, power * exponent) for entry, power in term.entries))


def _of_matrix(matrix: Any, row: Index, column: Index) -> list[Term]:
    if isinstance(matrix, sympy.Identity):
        return [Term(ties=((row, column),))]
    if matrix in _DIAGONALS:
        return [_entry(_EIGENVALUE, row, exponent=_DIAGONALS[matrix])._replace(ties=((row, column),))]
    if isinstance(matrix, MatrixSymbol):
        return [_entry(matrix.name, row) if matrix.cols == 1 else _entry(matrix.name, row, column)]
    if isinstance(matrix, sympy.Transpose):
        return _of_matrix(matrix.arg, column, row)
    if isinstance(matrix, sympy.MatAdd):
        return [term for each in matrix.args for term in _of_matrix(each, row, column)]
    if isinstance(matrix, sympy.MatMul):
        coefficient, factors = matrix.as_coeff_matrices()
    elif isinstance(matrix, sympy.MatPow) and matrix.exp.is_Integer and matrix.exp > 0:
        coefficient, factors = S.One, [matrix.base] * int(matrix.exp)
    else:
        raise Unknown("a matrix is not a polynomial in the given ones")
    inner = tuple(_index(each.cols) for each in factors[:-1])
    parts = map(_of_matrix, factors, (row, *inner), (*inner, column))
    return reduce(_product, parts, _product([Term(indices=inner)], terms(coefficient, {})))


def _untied(term: Term) -> Term:
    while term.ties:
        (kept, dropped), *rest = term.ties

        def renamed(indices: Any, kept: Index = kept, dropped: Index = dropped) -> Any:
            return tuple(kept if each == dropped else each for each in indices)

        entries = tuple(((name, renamed(indices)), power) for (name, indices), power in term.entries)
        indices = tuple(each for each in term.indices if each == kept or each != dropped)
        term = Term(term.coefficient, entries, indices, tuple(map(renamed, rest)))
    return term


def _mean(term: Term) -> Term:
    """The ζᵢ are orthonormal, so ζᵢ(w) ζᵢ′(w) has the mean 1 if i = i′, and 0 if not."""
    names = {name for (name, _), _ in term.entries}
    draws = [x for (name, x), power in term.entries if name == matrices.Z.name for _ in range(int(power))]
    if names & {matrices.Psi.name, matrices.psi.name} or (
        draws and (len(draws) != 2 or draws[0][1] != draws[1][1])
    ):
        raise Unknown("only the second moments of one feature are known")
    entries = tuple(each for each in term.entries if each[0][0] != matrices.Z.name)
    return term._replace(entries=entries, ties=((draws[0][0], draws[1][0]),) if draws else ())


def factored(term: Term) -> tuple[Expr, list[Pattern]]:
    """A coefficient, and the sums that share no index."""
    term = _untied(term)
    powers = Counter[Entry]()
    for entry, power in term.entries:
        powers[entry] += power
    entries = {entry: power for entry, power in powers.items() if power != 0}
    idle = (each.size for each in term.indices if not any(each in indices for _, indices in entries))
    return term.coefficient * Mul(*idle), [
        _pattern({x: entries[x] for x in each}) for each in _linked(list(entries))
    ]


def _linked(entries: list[Entry]) -> Iterator[list[Entry]]:
    while entries:
        group = [entries.pop()]
        for _, indices in group:
            group += [each for each in entries if {*each[1]} & {*indices}]
            entries = [each for each in entries if each not in group]
        yield group


def _pattern(entries: Mapping[Entry, Any]) -> Pattern:
    """The least of its numberings. Each index's size is fixed by the entries in which it stands."""
    indices = {index for _, each in entries for index in each}
    if len(indices) > _MOST_INDICES:
        raise Unknown("a sum has too many indices")
    return min(
        tuple(sorted((name, tuple(map(order.index, each)), power) for (name, each), power in entries.items()))
        for order in permutations(indices)
    )
