"""Models of the settings whose formulas are explicit: regions of real variables, and matrices."""

import sympy
from sympy import Expr, Symbol, oo

from eigencheck.language.matrices import SHORT_NAMES, Sizes, root_Lambda, write_out
from eigencheck.language.operators import Slope
from eigencheck.language.settings import Range, Region
from eigencheck.language.symbols import declare, delta

from .asymptotics import Remainder
from .domain import Domain
from .model import Model

size = declare("size", "N", "grows without bound", positive=True)
MATRIX_SIZES = (Sizes(2, 2, 2), Sizes(3, 1, 2), Sizes(2, 3, 1))


class RegionModel(Model):
    def __init__(self, setting: Region) -> None:
        super().__init__()
        self._setting = setting
        moving = setting.limit[0] if setting.limit else None
        self.domain = Domain([span for span in setting.ranges if span.symbol != moving])
        self.large = size if moving else None

    def explicit(self, *exprs: Expr) -> list[Expr]:
        written = [expr.replace(Slope, lambda operand, variable, _: operand.diff(variable)) for expr in exprs]
        if self._setting.limit is None:
            return written
        variable, position = self._setting.limit[0], self._setting.approach(size)
        self.note("Write the limit as N → ∞, with", variable, position)
        return [expr.subs(variable, position).replace(_is_tail, self._by_its_integral) for expr in written]

    def _by_its_integral(self, tail: Expr) -> Expr:
        exponent, start = tail.args
        if self.domain.strict_sign(exponent - 1) <= 0:
            return tail
        bounded = start ** (1 - exponent) / (exponent - 1) + Remainder(start**-exponent)
        self.note("A decreasing sum is within its first term of its integral.", tail, bounded)
        return bounded


def _is_tail(expr: Expr) -> bool:
    return isinstance(expr, sympy.zeta) and len(expr.args) == 2


class MatrixModel(Model):
    """Every entry of every matrix is its own symbol."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self._sizes = sizes
        self._entries: dict[str, Range] = {}
        self.note(
            "Both sides are written out, with a symbol for every entry, "
            f"for {sizes.modes} modes, {sizes.features} features and {sizes.samples} samples."
        )
        self.trust(
            "Larger sizes follow from these: "
            "a term of either side involves at most two modes and one feature, "
            "and the singular value decomposition reduces an identity between inverses "
            "to one between numbers."
        )

    def explicit(self, *exprs: Expr) -> list[Expr]:
        written = [write_out(expr, self._sizes, self._entry) for expr in exprs]
        self.domain = Domain([Range(delta), *self._entries.values()])
        return written

    def _entry(self, matrix: str, row: int, column: int) -> Symbol:
        name, positive = f"{SHORT_NAMES[matrix]}[{row + 1},{column + 1}]", matrix == root_Lambda.name
        span = Range(Symbol(name, positive=True)) if positive else Range(Symbol(name, real=True), -oo)
        return self._entries.setdefault(name, span).symbol
