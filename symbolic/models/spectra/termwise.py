"""What the core can show of a sum from its summand, on a domain in which `lam` and `v2` stand for any mode."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from sympy import Dummy, Eq, Expr, Ge, Gt, S

from eigencheck.language.symbols import lam, v2

from ...core.cases import everywhere, narrowed, shows, signs_of
from ...core.domain import Domain
from ...core.growth import LARGE, Scale
from ...core.signs import NONZERO, ZERO
from ...core.stops import Unknown


def converges(summand: Expr, domain: Domain, finite: bool) -> bool:
    """Only finitely many modes have λ above any bound, so it is enough that it is O(λ), or v² times O(1)."""
    signs_of(summand**2, domain)  # It must be finite in every mode.
    if finite:
        return True
    of_eigenvalue, of_power = summand.as_independent(v2, as_Add=False)
    base, exponent = of_power.as_base_exp()
    if of_power == 1:
        if not shows(Eq(summand.xreplace({lam: S.Zero}), 0, evaluate=False), domain):
            return False
        of_eigenvalue /= lam
    elif base != v2 or not (exponent.is_Rational and exponent >= 1):
        return False
    tail = of_eigenvalue.xreplace({lam: 1 / LARGE})
    return all(
        x <= 0 for _, x in everywhere(domain.with_symbols([LARGE]), lambda y: Scale(y).growth_of(tail))
    )


def sign_facts(total: Expr, summand: Expr, domain: Domain, some_modes: Sequence[Any]) -> list[Any]:
    """`total` is the sum. Some mode meets each of the conditions in `some_modes`."""
    with suppress(Unknown):
        found = signs_of(summand, domain)
        if found == ZERO:
            return [Eq(total, 0, evaluate=False)]
        if found and not found >= NONZERO:
            (sign,) = found - ZERO
            strict = Gt(sign * summand, 0, evaluate=False)
            is_strict = any(all(shows(strict, x) for x in narrowed(domain, [y])) for y in some_modes)
            return [(Gt if is_strict else Ge)(sign * total, 0, evaluate=False)]
    return []


def linear_part(expr: Expr, sums: Sequence[Expr]) -> dict[Expr, Expr]:
    """The coefficient of each sum, where that has no sum in it."""
    names = {each: Dummy(real=True) for each in sums}
    named = expr.xreplace(names)
    slopes = {each: named.diff(name) for each, name in names.items()}
    return {each: x for each, x in slopes.items() if x != 0 and not x.has(lam, v2, *names.values())}
