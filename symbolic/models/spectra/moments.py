"""Basic sums over one denominator Q, in the moments Σ (v²)^p λ^j / Q(λ), which become free symbols.

Every linear relation between the sums is then an identity in those symbols, and so is every bound that
holds power by power. Q is a product of factors 1 + ρλ with ρ > 0.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from sympy import Add, Expr, Ge, S, Symbol

from eigencheck.language.operators import ModeSum
from eigencheck.language.symbols import lam
from eigencheck.language.typesetting import plain

from ...core.stops import Unknown
from ..auxiliary import Auxiliary
from .sums import BasicSum

LARGEST = Auxiliary("lambda_max", positive=True)


def require_finite(basic: BasicSum) -> None:
    if not basic.always_converges:
        raise Unknown(f"{plain(ModeSum(basic.operand))} is not finite on every spectrum")


class Moments:
    """A moment is positive unless it `vanishes`. With `alike`, all weights share one denominator."""

    def __init__(self, sums: Iterable[BasicSum], vanishes: Callable[[int, int], bool], alike: bool) -> None:
        sums = list(sums)
        denominators: dict[int, Counter[Expr]] = defaultdict(Counter)
        for each in sums:
            for weight in {x.weight for x in sums} if alike else [each.weight]:
                denominators[weight] |= Counter(each.poles)
        self._vanishes, self._denominators = vanishes, denominators
        self.symbols: dict[tuple[int, int], Symbol] = {}
        self.values = {each: self._combination(each) for each in sums}
        self.symbols = dict(sorted(self.symbols.items()))

    def _combination(self, basic: BasicSum) -> Expr:
        coefficients = [S.One]
        for rho in (self._denominators[basic.weight] - Counter(basic.poles)).elements():
            pairs = zip([*coefficients, 0], [0, *coefficients], strict=True)
            coefficients = [same + rho * lower for same, lower in pairs]
        return Add(*(c * self._symbol(basic.weight, basic.power + j) for j, c in enumerate(coefficients)))

    def _symbol(self, weight: int, power: int) -> Expr:
        if self._vanishes(weight, power):
            return S.Zero
        name = f"M_{weight},{power}".replace("M_0,", "S_").replace("M_1,", "V_")
        return self.symbols.setdefault((weight, power), Auxiliary(name, positive=True))

    def meaning(self, weight: int, power: int) -> BasicSum:
        return BasicSum.of(weight, power, self._denominators[weight])  # type: ignore[no-any-return]

    def cauchy_schwarz(self) -> Iterator[Any]:
        for (weight, power), middle in self.symbols.items():
            lower, upper = (self.symbols.get((weight, power + turn)) for turn in (-1, 1))
            if lower is not None and upper is not None:
                yield Ge(lower * upper, middle**2, evaluate=False)

    def above_one_term(self) -> Iterator[Any]:
        """Of the mode that `lam` and `v2` stand for."""
        for place, symbol in self.symbols.items():
            yield Ge(symbol, self.meaning(*place).operand, evaluate=False)

    def below_largest(self) -> Iterator[Any]:
        """What follows from there being a mode whose eigenvalue is the largest."""
        for (weight, power), symbol in self.symbols.items():
            if weight == 0:
                yield Ge(symbol, self.meaning(0, power).operand.xreplace({lam: LARGEST}), evaluate=False)
            if (weight, power + 1) in self.symbols:
                yield Ge(LARGEST * symbol, self.symbols[weight, power + 1], evaluate=False)
