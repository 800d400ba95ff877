"""The scale of growth: products of powers of N, of its iterated logarithms, and of exponentials of these."""

from typing import NamedTuple, TypeAlias

from .forms import Form


class Monomial(frozenset[tuple["Base", Form]]):
    """Π base^exponent. An exponent is a form in the parameters."""

    def __mul__(self, other: "Monomial") -> "Monomial":
        if not self or not other:
            return self or other
        powers = dict(self)
        for base, exponent in other:
            powers[base] = powers[base] + exponent if base in powers else exponent
        return Monomial(pair for pair in powers.items() if pair[1] != 0)

    def __pow__(self, power: Form | int) -> "Monomial":
        return Monomial((base, exponent * power) for base, exponent in self if power != 0)

    def __truediv__(self, other: "Monomial") -> "Monomial":
        return self * other**-1


class Logarithm(NamedTuple):
    """N with `level` logarithms taken of it."""

    level: int

    @property
    def logarithm(self) -> Monomial:
        return power_of(Logarithm(self.level + 1))


class Exponential(NamedTuple):
    """exp of a monomial that grows."""

    logarithm: Monomial


#: Each tends to infinity.
Base: TypeAlias = Logarithm | Exponential

ONE = Monomial()
VARIABLE = Logarithm(0)


def power_of(base: Base, exponent: Form | int = 1) -> Monomial:
    return Monomial([(base, Form.of(exponent))])


def exponential_of(large: Monomial) -> Base:
    for base, exponent in large:
        if len(large) == 1 and exponent == 1 and isinstance(base, Logarithm) and base.level > 0:
            return Logarithm(base.level - 1)
    return Exponential(large)
