"""The matrices of Sections 3 and E.2."""

from typing import Any

from sympy import Expr, Indexed, IndexedBase, MatrixSymbol

from .symbols import declare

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
