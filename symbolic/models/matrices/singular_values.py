"""A product with inverses in it, through the singular value decomposition of Ψ.

Sums, products and inverses of Ψ, Ψᵀ and multiples of the identity all act on each pair of singular vectors
alone, as a rational function of its singular value σ ≥ 0. That function and the two outer vectors therefore
fix the product, at every size.
"""

from typing import Any

import sympy
from sympy import Add, Expr, MatrixSymbol, Mul, Ne, S

from eigencheck.language.matrices import Psi

from ...core.cases import shows
from ...core.domain import Domain
from ...core.stops import Unknown
from ..auxiliary import Auxiliary

SINGULAR_VALUE = Auxiliary("sigma", nonnegative=True)


def between_vectors(product: Any) -> tuple[Expr, MatrixSymbol, list[Any], MatrixSymbol]:
    """As c · uᵀ W v, with the factors of W."""
    if isinstance(product, sympy.MatMul):
        coefficient, (first, *middle, last) = product.as_coeff_matrices()
        if all(isinstance(each, MatrixSymbol) and each.cols == 1 for each in (first.T, last)):
            return coefficient, first.T, middle, last
    raise Unknown("a product with an inverse does not stand between two vectors")


def action(matrix: Any, domain: Domain) -> Expr:
    if matrix == Psi:
        return SINGULAR_VALUE
    if isinstance(matrix, sympy.Identity):
        return S.One
    if not isinstance(matrix, sympy.MatrixExpr):
        return matrix
    if isinstance(matrix, sympy.Transpose):
        return action(matrix.arg, domain)
    if isinstance(matrix, sympy.MatAdd | sympy.MatMul):
        return (Add if matrix.is_MatAdd else Mul)(*(action(each, domain) for each in matrix.args))
    if isinstance(matrix, sympy.MatPow) and matrix.exp.is_Integer:
        base = action(matrix.base, domain)
        if matrix.exp < 0 and not shows(Ne(base, 0, evaluate=False), domain.with_symbols([SINGULAR_VALUE])):
            raise Unknown("a matrix is not shown to be invertible")
        return base**matrix.exp
    raise Unknown("a product with an inverse holds a matrix other than Ψ")
