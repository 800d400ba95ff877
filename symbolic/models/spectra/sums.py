"""A sum over the modes, as a combination of basic ones."""

from functools import lru_cache
from typing import Any

from sympy import Add, Expr, Mul, Tuple, default_sort_key, expand_mul, sift

from eigencheck.language.operators import ModeSum
from eigencheck.language.symbols import delta, k, lam, n, v2

from ...core.growth import Node
from .fractions import Fraction
from .slopes import MODE


class BasicSum(Node):
    """`BasicSum(p, j, poles)` is Σ (v²)^p λ^j / Π (1 + ρλ)^m, over the pairs (ρ, m) in `poles`."""

    @classmethod
    def of(cls, weight: int, power: int, poles: dict[Expr, int]) -> Any:
        pairs = sorted(((rho, m) for rho, m in poles.items() if rho != 0), key=default_sort_key)
        return cls(weight, power, Tuple(*pairs))

    @property
    def weight(self) -> int:
        return int(self.args[0])

    @property
    def power(self) -> int:
        return int(self.args[1])

    @property
    def poles(self) -> dict[Expr, int]:
        return {rho: int(order) for rho, order in self.args[2]}

    @property
    def always_converges(self) -> bool:
        """Given that no ρ is negative. Then the denominator is at least 1, and λ and v² are bounded."""
        return self.power > 0 or (self.power == 0 and self.weight > 0)

    @property
    def operand(self) -> Expr:
        return (
            v2**self.weight * lam**self.power / Mul(*((1 + rho * lam) ** m for rho, m in self.poles.items()))
        )


SUMS = (BasicSum, ModeSum)


@lru_cache(maxsize=4096)
def in_basic_sums(expr: Any) -> Any:
    """A summand that is not rational, or whose poles are not plain, stays in a `ModeSum`."""
    if not expr.has(ModeSum):
        return expr
    if not isinstance(expr, ModeSum):
        return expr.func(*map(in_basic_sums, expr.args))
    summand = in_basic_sums(expr.operand)
    if (combination := _rational(summand)) is not None:
        return combination
    rational, others = [], []
    for term in Add.make_args(expand_mul(summand, deep=False)):
        if _rational(term) is None:
            varying, constant = sift(Mul.make_args(term), of_one_mode, binary=True)
            others.append(Mul(*constant) * ModeSum(Mul(*varying)))
        else:
            rational.append(term)
    combination = _rational(Add(*rational))
    # As in Σ (1 − exp(−λ)), the whole may converge although its parts do not.
    if combination is None or not all(each.always_converges for each in combination.atoms(BasicSum)):
        return ModeSum(summand)
    return combination + Add(*others)


def of_one_mode(expr: Expr) -> bool:
    return not expr.free_symbols.isdisjoint(MODE)


def _rational(summand: Expr) -> Any:
    fraction = Fraction(summand)
    if any(of_one_mode(part) and part not in MODE for part in fraction.parts.values()):
        return None
    rest, poles, shift = fraction.form.denominator, {}, 0
    for factor, count in rest.factors()[1]:
        constant, *higher = fraction.by_powers(factor, lam)
        if len(fraction.by_powers(factor, v2)) > 1 or len(higher) > 1:
            return None
        if higher and constant == 0:
            rest, shift = rest / factor**count, count
        elif higher:
            rest, rho = rest * (constant / factor) ** count, fraction.expr(higher[0] / constant)
            # These are themselves written in the sums, which would then be defined by each other.
            if rho.has(n, k, delta, *SUMS):
                return None
            poles[rho] = count
    return Add(
        *(
            fraction.expr(coefficient / rest) * BasicSum.of(weight, power - shift, poles)
            for weight, part in enumerate(fraction.by_powers(fraction.form.numerator, v2))
            for power, coefficient in enumerate(fraction.by_powers(part, lam))
            if coefficient != 0
        )
    )
