"""A point is one instance of a setting, where every symbol has a value. A path is a run of them to a
limit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from sympy import Expr, Symbol

from eigencheck.language.evaluation import INTERVAL, REAL, Context, Number, Unavailable, evaluate

# Central differences with this relative step keep about 80 digits, and 50 when nested.
STEP = REAL.mpf(10) ** -40


class Point:
    """Values formulas that are already unfolded. Subclasses give the symbols and operators their values."""

    #: Two values whose relative difference is below this count as equal.
    resolution: Number = REAL.mpf(10) ** -70

    def __init__(self, values: Mapping[Symbol, Number], ctx: Context) -> None:
        self.ctx = ctx
        self._known: dict[Expr, Number] = dict(values)

    @property
    def label(self) -> dict[str, str]:
        raise NotImplementedError

    def enclosed(self) -> "Point":
        """The same point in interval arithmetic."""
        raise Unavailable("this point has no enclosure")

    def value(self, expr: Expr) -> Number:
        return evaluate(expr, self.ctx, self.resolve)

    def remembered(self, expr: Expr) -> Number:
        """For the side of a statement that its mutants share."""
        if expr not in self._known:
            self._known[expr] = self.value(expr)
        return self._known[expr]

    def resolve(self, node: Expr) -> Number:
        if node not in self._known:
            self._known[node] = self.compute(node)
        return self._known[node]

    def compute(self, node: Expr) -> Number:
        raise Unavailable(f"{node} has no value in this setting")

    def difference_quotient(self, at: Callable[[Number], Number], centre: Number) -> Number:
        if self.ctx is INTERVAL:
            raise Unavailable("a difference quotient encloses no derivative")
        step = STEP * (abs(centre) or 1)
        above, below = at(centre + step), at(centre - step)
        flat = abs(above - below) <= abs(above) * STEP * self.resolution
        return REAL.zero if flat else (above - below) / (2 * step)


@dataclass(frozen=True)
class Path:
    """`point(size)` nears the setting's limit as the size grows. The last size is the square of the one
    before."""

    name: str
    size_name: str
    sizes: Sequence[int]
    point: Callable[[int], Point]


def powers_of_ten(*exponents: int) -> tuple[int, ...]:
    return tuple(10**exponent for exponent in exponents)
