"""The matrices of Sections 3 and E.2, and how to write a formula in them out entry by entry."""

from collections.abc import Callable
from functools import reduce
from itertools import product
from operator import add, mul
from typing import Any, NamedTuple

import sympy
from sympy import Expr, Indexed, IndexedBase, Matrix, MatrixSymbol, Sum, diag, eye, sqrt

from .operators import FeatureMean, Scalar
from .symbols import declare, k, n

modes = declare("modes", "m", "number of modes", integer=True, positive=True)
samples = declare("samples", "n", "number of samples", "n", integer=True, positive=True)
features = declare("features", "k", "number of features", "k", integer=True, positive=True)
i = declare("i", "i", "", integer=True)
other_i = declare("other_i", "i'", "", integer=True)
j = declare("j", "j", "", integer=True)


def _matrix(name: str, latex: str, meaning: str, rows: Any, columns: Any) -> MatrixSymbol:
    # A real symbol would equal any real number of the same name, and be typeset in its place.
    return MatrixSymbol(declare(name, latex, meaning, complex=True), rows, columns)


Lambda = _matrix("Lambda", r"\mathbf{\Lambda}", "the eigenvalues, on a diagonal", modes, modes)
root_Lambda = _matrix("root_Lambda", r"\mathbf{\Lambda}^{1/2}", "its square root", modes, modes)
Z = _matrix("Z", r"\mathbf{Z}", "ζᵢ(wⱼ), by mode and feature", modes, features)
phi = _matrix("phi", r"\boldsymbol{\phi}(x)", "the eigenfunctions at x", modes, 1)
other_phi = _matrix("other_phi", r"\boldsymbol{\phi}(x')", "the eigenfunctions at x′", modes, 1)
Psi = _matrix("Psi", r"\mathbf{\Psi}", "the features of the training set", features, samples)
psi = _matrix("psi", r"\boldsymbol{\psi}(x)", "the features of x", features, 1)
y = _matrix("y", r"\mathbf{y}", "the labels", samples, 1)

#: All that a formula in these matrices may name: sizes, indices and the matrices themselves.
SYMBOLS = (modes, samples, features, i, other_i, j)
SYMBOLS += tuple(each.args[0] for each in (Lambda, root_Lambda, Z, phi, other_phi, Psi, psi, y))

SHORT_NAMES = dict(
    zip(
        (x.name for x in (root_Lambda, Z, phi, other_phi, Psi, psi, y)),
        ("√λ", "Z", "φ(x)", "φ(x′)", "Ψ", "ψ(x)", "y"),
        strict=True,
    )
)


class Entry(Indexed):
    """An entry of one of the matrices above, counted from 1 and typeset as the paper does."""

    def _latex(self, printer: Any) -> str:
        pattern = {
            "Lambda": r"\lambda_{%s}",
            "Z": r"\zeta_{%s}(w_{%s})",
            "phi": r"\phi_{%s}(x)",
            "other_phi": r"\phi_{%s}(x')",
        }[self.base.name]
        return pattern % tuple(map(printer._print, self.indices))


def entry_of(matrix: MatrixSymbol, *indices: Expr) -> Entry:
    return Entry(IndexedBase(matrix.name), *indices)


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
    if isinstance(expr, sympy.Inverse):
        matrix = written(expr.arg)
        return matrix.adjugate() / matrix.det(method="berkowitz")
    if isinstance(expr, sympy.MatMul | sympy.MatAdd):
        return reduce(mul if expr.is_MatMul else add, map(written, expr.args))
    return expr.func(*map(written, expr.args)) if expr.args else bound.get(expr, expr)


def _feature_mean(operand: Expr, known: dict[str, Matrix], bound: dict[Expr, Expr]) -> Expr:
    """Exact for an operand of degree at most 3 in Z: these draws share those moments with a Gaussian."""
    rows, columns = known[Z.name].shape
    draws = [
        Matrix(sympy.SparseMatrix(rows, columns, {place: sign * sqrt(rows * columns)}))
        for place in product(range(rows), range(columns))
        for sign in (1, -1)
    ]
    return sympy.Add(*(_write(operand, known | {Z.name: draw}, bound) for draw in draws)) / len(draws)
