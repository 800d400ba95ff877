"""A basic sum whose poles move, as a series in sums that do not.

With ρ → ρ₀ ≥ 0, (1 + ρλ)^−m is its Taylor polynomial in ρ − ρ₀ plus a remainder that is uniform in λ, since λ
is bounded by the trace. So the remainders are dominated by the sum's own numerator, and add up.
"""

from collections import Counter
from collections.abc import Container, Iterator
from itertools import product
from typing import Any

from sympy import Add, Expr, Mul, binomial

from ...core.growth import Node, Scale
from ...core.series import Series
from ...core.stops import Unknown
from .sums import BasicSum


class ExpandedSum(Node):
    """`ExpandedSum(number, known, order, *changes)` is known + O(change^order), as all the changes vanish."""

    def __new__(cls, number: int, known: Expr, order: int, *changes: Expr) -> Any:
        return super().__new__(cls, number, known, order, *changes) if any(x != 0 for x in changes) else known

    def expansion(self, scale: Scale) -> Series:
        _, known, order, *changes = self.args
        if any(scale.growth_of(each) >= 0 for each in changes):
            raise Unknown("a pole of a summand is not shown to converge")
        leads = filter(None, map(scale.lead, changes))
        return scale.add(scale.expand(known), Series({}, [size ** int(order) for size, _ in leads]))


def expanded_at_low_rank(number: int, basic: BasicSum, growing: Container[Expr], order: int) -> Expr:
    """The part of the sum over finitely many λ > 0, as some ρ → ∞. Then 1 + ρλ is ρλ (1 + 1/(ρλ))."""
    moving = {rho: m for rho, m in basic.poles.items() if rho in growing}
    resting = {rho: m for rho, m in basic.poles.items() if rho not in moving}
    power = basic.power - sum(moving.values())
    terms = (
        Mul(*(binomial(-moving[rho], j) / rho**j for rho, j in raised.items()))
        * BasicSum.of(basic.weight, power - sum(raised.values()), resting)
        for raised in _exponents(list(moving), order)
    )
    series = ExpandedSum(number, Add(*terms), order, *(1 / rho for rho in moving))
    return series / Mul(*(rho**m for rho, m in moving.items()))


def _exponents(poles: list[Expr], order: int) -> Iterator[dict[Expr, int]]:
    every = product(range(order), repeat=len(poles))
    return (dict(zip(poles, powers, strict=True)) for powers in every if sum(powers) < order)


def expanded(number: int, basic: BasicSum, limits: dict[Expr, Expr], order: int) -> Expr:
    """`limits` has ρ₀ for each ρ that moves. `number` tells this sum from others that begin as it does."""
    moving = [rho for rho in basic.poles if rho in limits]
    terms = []
    for raised in _exponents(moving, order):
        poles = Counter[Expr]()
        for rho, m in basic.poles.items():
            poles[limits.get(rho, rho)] += m + raised.get(rho, 0)
        factor = Mul(*(binomial(-basic.poles[x], j) * (x - limits[x]) ** j for x, j in raised.items()))
        terms.append(factor * BasicSum.of(basic.weight, basic.power + sum(raised.values()), poles))
    return ExpandedSum(number, Add(*terms), order, *(rho - limits[rho] for rho in moving))
