"""A formula in the matrices, written out entry by entry at one size."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from operator import add, mul
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Indexed, Matrix, MatrixSymbol, Sum, diag, eye, sqrt

from eigencheck.language.matrices import (
    Lambda,
    Psi,
    Z,
    features,
    modes,
    other_phi,
    phi,
    psi,
    root_Lambda,
    samples,
    y,
)
from eigencheck.language.operators import FeatureMean, Scalar
from eigencheck.language.symbols import k, n

from ...core.stops import Undefined, Unknown


class Sizes(NamedTuple):
    modes: int
    features: int
    samples: int


def write_out(expr: Expr, sizes: Sizes, value: Callable[[str, int, int], Expr]) -> Expr:
    """`expr` in scalars alone. `value(name, row, column)` is an entry, positive for `root_Lambda`."""
    counts = {modes: sizes.modes, features: sizes.features, samples: sizes.samples}
    counts |= {k: sizes.features, n: sizes.samples}
    roots = diag(*(value(root_Lambda.name, row, row) for row in range(sizes.modes)))
    known = {root_Lambda.name: roots, Lambda.name: roots**2}
    for matrix in (Z, phi, other_phi, Psi, psi, y):
        rows, columns = (size.xreplace(counts) for size in matrix.shape)
        entries = [value(matrix.name, *place) for place in product(range(rows), range(columns))]
        known[matrix.name] = Matrix(rows, columns, entries)
    return _write(expr, known, {symbol: sympy.Integer(count) for symbol, count in counts.items()})


def _write(expr: Expr, known: dict[str, Matrix], bound: dict[Expr, Expr]) -> Any:
    def written(part: Expr) -> Any:
        return _write(part, known, bound)

    if isinstance(expr, MatrixSymbol):
        return known[expr.name]
    if isinstance(expr, Indexed):
        matrix = known[expr.base.name]
        place = [written(index) - 1 for index in expr.indices]
        return matrix[place[0], place[-1] if matrix.cols > 1 else 0]
    if isinstance(expr, Sum):
        indices = [index for index, _, _ in expr.limits]
        spans = [sympy.Range(written(low), written(high) + 1) for _, low, high in expr.limits]
        places = (dict(zip(indices, place, strict=True)) for place in product(*spans))
        return sympy.Add(*(_write(expr.function, known, bound | place) for place in places))
    if isinstance(expr, FeatureMean):
        return _feature_mean(expr.operand, known, bound)
    if isinstance(expr, Scalar):
        return written(expr.operand)[0, 0]
    if isinstance(expr, sympy.Identity):
        return eye(written(expr.rows))
    if isinstance(expr, sympy.Transpose):
        return written(expr.arg).T
    if isinstance(expr, sympy.MatPow):
        return _power(written(expr.base), written(expr.exp))
    if isinstance(expr, sympy.MatMul | sympy.MatAdd):
        return reduce(mul if expr.is_MatMul else add, map(written, expr.args))
    return expr.func(*map(written, expr.args)) if expr.args else bound.get(expr, expr)


def _power(matrix: Matrix, exponent: Expr) -> Matrix:
    if not exponent.is_Integer:
        raise Unknown("it takes a power of a matrix that is not whole")
    if exponent >= 0:
        return matrix**exponent
    if (determinant := matrix.det(method="berkowitz")) == 0:
        raise Undefined("it inverts a singular matrix")
    return (matrix.adjugate() / determinant) ** -exponent


def _feature_mean(operand: Expr, known: dict[str, Matrix], bound: dict[Expr, Expr]) -> Expr:
    """Over draws that have the stated second moments. The caller checks that no others are asked for."""
    rows, columns = known[Z.name].shape
    draws = [
        Matrix(sympy.SparseMatrix(rows, columns, {place: sign * sqrt(rows * columns)}))
        for place in product(range(rows), range(columns))
        for sign in (1, -1)
    ]
    return sympy.Add(*(_write(operand, known | {Z.name: draw}, bound) for draw in draws)) / len(draws)
