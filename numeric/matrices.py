"""Points for formulas in matrices. The entries are small whole numbers, so the values are exact."""

import operator
import random
from collections.abc import Iterator, Mapping
from functools import reduce
from math import inf

import sympy
from flint import fmpq, fmpq_mat
from sympy import Expr, Indexed, MatrixSymbol, Sum, Symbol

from eigencheck.language import matrices as m
from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.operators import FeatureMean, Scalar
from eigencheck.language.settings import Matrices

from . import domains
from .arithmetic import ZERO, Number, Singular, rational
from .points import Point
from .wording import exactly

# Modes, features and samples. Only a formula with no matrix in it is valued at the largest.
_SIZES = (
    *((2, 1, 2), (4, 3, 5), (3, 5, 2), (1, 1, 1), (1, 4, 9), (7, 2, 1), (2, 2, 2), (2, 11, 30), (3, 40, 12)),
    *((30, 1, 7), (10**6, 2, 3), (2, 10**6, 3), (2, 3, 10**6), (10**30, 10**40, 10**50), (5, 10**50, 10**40)),
)
_RIDGES = tuple(map(rational, ("1/3", "2", "1e-9", "1e9")))
_LARGEST_SIDE, _MOST_DRAWS = 50, 16


class MatrixPoint(Point):
    """`entries` holds each matrix that has been used, by name."""

    def __init__(self, values: Mapping[Symbol, Number], seed: int, entries: dict[str, fmpq_mat]) -> None:
        super().__init__(values)
        self._seed, self._entries = seed, entries

    @property
    def label(self) -> dict[str, str]:
        label = {each.name: exactly(self.values[each]) for each in (m.modes, m.features, m.samples)}
        label |= {name: text for name, text in super().label.items() if name not in ("m", "n", "k", *label)}
        for name, matrix in self._entries.items():
            is_diagonal = name == m.root_Lambda.name
            entries = [matrix[i, i] for i in range(matrix.nrows())] if is_diagonal else matrix.entries()
            label[f"{m.SHORT_NAMES[name]}, by rows"] = ", ".join(map(str, entries))
        return label

    def compute(self, node: Expr) -> Number:
        if isinstance(node, Scalar):
            return self._matrix(node.operand)[0, 0]
        if isinstance(node, Indexed):
            matrix = self._matrix(getattr(m, node.base.name))
            place = [self._count(index) - 1 for index in node.indices]
            row, column = place[0], place[-1] if matrix.ncols() > 1 else 0
            if not (0 <= row < matrix.nrows() and 0 <= column < matrix.ncols()):
                raise Unavailable("an index lies outside its matrix")
            return matrix[row, column]
        if isinstance(node, Sum):
            *inner, (index, low, high) = node.limits
            summand = Sum(node.function, *inner) if inner else node.function
            steps = range(self._count(low), self._count(high) + 1)
            views = (MatrixPoint({**self.values, index: fmpq(i)}, self._seed, self._entries) for i in steps)
            return sum((view.value(summand) for view in views), ZERO)
        if isinstance(node, FeatureMean):
            return self._feature_mean(node.operand)
        return super().compute(node)

    def _count(self, expr: Expr) -> int:
        value = self.value(expr)
        if not isinstance(value, fmpq) or value.q != 1 or abs(value) > _LARGEST_SIDE:
            raise Unavailable("the matrices are too large to write out")
        return int(value.p)

    def _matrix(self, expr: Expr) -> Number:
        if expr == m.Lambda:
            return self._matrix(m.root_Lambda) ** 2
        if isinstance(expr, MatrixSymbol):
            if expr.name not in self._entries:
                self._entries[expr.name] = self._drawn(expr)
            return self._entries[expr.name]
        if isinstance(expr, sympy.Identity):
            size = self._count(expr.rows)
            return fmpq_mat([[int(row == column) for column in range(size)] for row in range(size)])
        if isinstance(expr, sympy.Transpose):
            return self._matrix(expr.arg).transpose()
        if isinstance(expr, sympy.MatPow):
            base, exponent = self._matrix(expr.base), self._count(expr.exp)
            if exponent < 0 and base.det() == 0:
                raise Singular("a matrix has no inverse")
            return (base.inv() if exponent < 0 else base) ** abs(exponent)
        if isinstance(expr, sympy.MatMul | sympy.MatAdd):
            return reduce(operator.mul if expr.is_MatMul else operator.add, map(self._matrix, expr.args))
        if expr.is_Matrix or not isinstance(value := self.value(expr), fmpq):
            raise Unavailable(f"{expr} is not a matrix of rational numbers")
        return value

    def _drawn(self, symbol: MatrixSymbol) -> fmpq_mat:
        rng, (rows, columns) = random.Random(f"{self._seed} {symbol.name}"), map(self._count, symbol.shape)
        if symbol == m.root_Lambda:
            return fmpq_mat([[rng.randint(1, 9) if i == j else 0 for j in range(rows)] for i in range(rows)])
        return fmpq_mat(
            rows, columns, [rng.randint(1, 9) * rng.choice((-1, 1)) for _ in range(rows * columns)]
        )

    def _feature_mean(self, operand: Expr) -> Number:
        """The mean of a quadratic in Z depends only on its entries' being uncorrelated and standardised."""
        rows, columns = map(self._count, m.Z.shape)
        if _degree(operand) > 2 or rows * columns > _MOST_DRAWS:
            raise Unavailable("the mean over the features is not of a small quadratic")

        def at(place: int, entry: int) -> Number:
            draw = fmpq_mat(rows, columns, [entry if each == place else 0 for each in range(rows * columns)])
            view = MatrixPoint(self.values, self._seed, self._entries | {m.Z.name: draw})
            value = view.value(operand)
            self._entries.update({name: x for name, x in view._entries.items() if name != m.Z.name})
            return value

        centre = at(0, 0)
        return centre + sum((at(place, 1) + at(place, -1)) / 2 - centre for place in range(rows * columns))


def _degree(expr: Expr) -> float:
    """As a polynomial in the entries of Z; infinite if it is none."""
    if isinstance(expr, MatrixSymbol | Indexed):
        return int((expr.base if isinstance(expr, Indexed) else expr).name == m.Z.name)
    degrees = [_degree(argument) for argument in expr.args]
    if isinstance(expr, sympy.Mul):
        return sum(degrees)
    if isinstance(expr, sympy.Add | Sum | Scalar | sympy.Transpose):
        return max(degrees)
    if isinstance(expr, sympy.Pow | sympy.MatPow) and expr.exp.is_Integer and expr.exp > 0:
        return degrees[0] * int(expr.exp)
    return inf if any(degrees) else 0


def points(setting: Matrices, seed: int) -> Iterator[Point]:
    rng = random.Random(seed)
    for number, sizes in enumerate(_SIZES):
        modes, k, n = map(fmpq, sizes)
        values = {m.modes: modes, m.features: k, m.samples: n, s.k: k, s.n: n}
        values |= {s.delta: _RIDGES[number % len(_RIDGES)]} | domains.drawn(setting.parameters, rng)
        yield MatrixPoint(values, seed + number, {})
