"""What the core can show of a sum from its summand. In the domain, `lam` and `v2` stand for any mode."""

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
    """Only finitely many modes have λ above any bound, so it is enough that it is O(λ) + v² O(1) as λ → 0."""
    if not has_value(summand, domain):
        return False
    if finite:
        return True
    constant = summand.xreplace({v2: S.Zero})
    slope = summand.xreplace({v2: S.One}) - constant
    identities = ((summand, constant + v2 * slope), (constant.xreplace({lam: S.Zero}), S.Zero))
    if not all(shows(Eq(*sides, evaluate=False), domain) for sides in identities):
        return False
    return all(_is_bounded_near_zero(each, domain) for each in (constant / lam, slope))


def has_value(expr: Expr, domain: Domain) -> bool:
    return shows(Ge(expr, expr, evaluate=False), domain)


def _is_bounded_near_zero(expr: Expr, domain: Domain) -> bool:
    tail = expr.xreplace({lam: 1 / LARGE})
    growths = everywhere(domain.with_symbols([LARGE]), lambda case: Scale(case).growth_of(tail))
    return all(growth <= 0 for _, growth in growths)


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
