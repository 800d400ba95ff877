"""Solving an equation for one symbol, where it has exactly one solution in closed form."""

from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from sympy import Symbol

from .forms import Form
from .signs import NEGATIVE, POSITIVE
from .stops import Split, Unknown

if TYPE_CHECKING:
    from .domain import Domain

_MOST_STEPS = 5


class Solution(NamedTuple):
    """`nonzero` are the forms whose strict sign it relies on."""

    value: Form
    nonzero: list[Form]


def isolate(domain: "Domain", form: Form, symbol: Symbol) -> Solution | None:
    """On the domain, `form` is zero exactly where the symbol has this value."""
    algebra, nonzero = domain.algebra, []
    with suppress(Split, Unknown):
        for _ in range(_MOST_STEPS):
            groups = _by_monomial(domain, form.numerator, symbol)
            if len(groups) == 1 and Form.of(1) not in groups:
                groups[Form.of(1)] = Form.of(0)
            if len(groups) != 2:
                return None
            (first, a), (second, b) = sorted(groups.items(), key=lambda pair: pair[0] == 1)
            if domain.signs(a) not in (POSITIVE, NEGATIVE):
                return None
            # The equation says that `part` is `target`.
            part, target = first / second, -b / a
            atom = algebra.single(part)
            nonzero.append(a)
            if atom and atom.kind == "symbol":
                return Solution(target, nonzero)
            if atom and atom.kind == "log" and atom.argument is not None:
                form = atom.argument - algebra.exp(target)
            elif all(domain.signs(each) == POSITIVE for each in (first, second, target)):
                form = algebra.log(part) - algebra.log(target)
                nonzero.append(target)
            else:
                return None
    return None


def _by_monomial(domain: "Domain", polynomial: Form, symbol: Symbol) -> dict[Form, Form]:
    """Its coefficients, as a polynomial in the atoms that depend on the symbol."""
    groups = {Form.of(1): polynomial}
    for number in polynomial.atoms:
        if symbol in domain.algebra.atoms[number].meaning.free_symbols:
            groups = {
                monomial * Form.atom(number) ** power: coefficient
                for monomial, rest in groups.items()
                for power, coefficient in enumerate(rest.coefficients(number))
                if coefficient != 0
            }
    return groups
