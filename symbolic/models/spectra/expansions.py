"""Basic sums whose poles move in a limit, as series in sums that do not move."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import product
from typing import Any

from sympy import Add, Expr, Mul, S, binomial

from eigencheck.language.symbols import gamma, kappa

from ...core.growth import LARGE, Node, Scale
from ...core.series import Series
from ...core.stops import Unknown
from ..auxiliary import Auxiliary
from .states import GAMMA_AT_LIMIT
from .sums import BasicSum

KAPPA_AT_LIMIT = Auxiliary("kappa_0", positive=True)
#: N^−θ stands for the largest of the remainders that vanish at no known rate.
RATE = Auxiliary("theta", positive=True)
# How many terms are kept. Where γ has a positive limit, each further term raises the denominators.
_TERMS, _TERMS_AT_A_POINT = 4, 2


class Course(Enum):
    """What γ does, with the words for it."""

    RESTS = ""
    CONVERGES = "γ falls to a positive γ₀, and each sum is expanded in γ − γ₀, term by term."
    GROWS = "The limit is that of γ → ∞, and each sum is expanded in 1/γ, term by term."
    RUNS_OUT = "Those run over the finitely many λ > 0. γ tends to 0, and each sum is expanded in it."
    VANISHES = "Those run over the λ > 0. γ tends to 0, and each sum is taken to its limit term by term."

    @property
    def ends_at_zero(self) -> bool:
        return self in (Course.RUNS_OUT, Course.VANISHES)


class ExpandedSum(Node):
    """`ExpandedSum(number, known, order, *changes)` is known + O(change^order), as all the changes vanish.

    `number` tells it from other sums that begin as it does.
    """

    def __new__(cls, number: int, known: Expr, order: int, *changes: Expr) -> Any:
        return super().__new__(cls, number, known, order, *changes) if any(x != 0 for x in changes) else known

    def expansion(self, scale: Scale) -> Series:
        _, known, order, *changes = self.args
        if any(scale.growth_of(each) >= 0 for each in changes):
            raise Unknown("a pole of a summand is not shown to converge")
        leads = filter(None, map(scale.lead, changes))
        return scale.add(scale.expand(known), Series({}, [size ** int(order) for size, _ in leads]))


def series_of(sums: Sequence[BasicSum], course: Course, finite: bool) -> dict[Expr, Expr]:
    """Where γ ends at 0, the sums in each series run over λ > 0 only, and the other modes have a symbol."""
    series = {}
    for number, basic in enumerate(() if course is Course.RESTS else sums):
        moving = {rho: m for rho, m in basic.poles.items() if rho.has(gamma, kappa)}
        if course is Course.CONVERGES:
            limits = {gamma: GAMMA_AT_LIMIT, kappa: KAPPA_AT_LIMIT}
            series[basic] = _by_taylor(
                number, basic, {x: x.xreplace(limits) for x in moving}, _TERMS_AT_A_POINT
            )
        elif course is Course.GROWS:
            limits = dict.fromkeys((gamma, kappa), S.Infinity)
            series[basic] = _by_taylor(number, basic, {x: x.xreplace(limits) for x in moving}, _TERMS)
        else:
            expand = _at_low_rank if course is Course.RUNS_OUT else _by_domination
            over_null_modes = Auxiliary(f"W_{basic.weight}", nonnegative=True)
            series[basic] = expand(number, basic, moving) + (0 if finite or basic.power else over_null_modes)
    return series


def _by_taylor(number: int, basic: BasicSum, limits: dict[Expr, Expr], order: int) -> Expr:
    """With ρ → ρ₀ ≥ 0, the remainder of (1 + ρλ)^−m in ρ − ρ₀ is uniform in λ, which the trace bounds."""
    terms = []
    for raised in _exponents(list(limits), order):
        poles = Counter[Expr]()
        for rho, m in basic.poles.items():
            poles[limits.get(rho, rho)] += m + raised.get(rho, 0)
        factor = Mul(*(binomial(-basic.poles[x], j) * (x - limits[x]) ** j for x, j in raised.items()))
        terms.append(factor * BasicSum.of(basic.weight, basic.power + sum(raised.values()), poles))
    return ExpandedSum(number, Add(*terms), order, *(rho - limit for rho, limit in limits.items()))


def _at_low_rank(number: int, basic: BasicSum, moving: dict[Expr, int]) -> Expr:
    """Over finitely many λ > 0, as ρ → ∞. Then 1 + ρλ is ρλ (1 + 1/(ρλ))."""
    power = basic.power - sum(moving.values())
    terms = (
        Mul(*(binomial(-moving[rho], j) / rho**j for rho, j in raised.items()))
        * BasicSum.of(basic.weight, power - sum(raised.values()), _resting(basic, moving))
        for raised in _exponents(list(moving), _TERMS)
    )
    series = ExpandedSum(number, Add(*terms), _TERMS, *(1 / rho for rho in moving))
    return series / Mul(*(rho**m for rho, m in moving.items()))


def _by_domination(number: int, basic: BasicSum, moving: dict[Expr, int]) -> Expr:
    """Over any number of λ > 0. With L = λ/(λ + γ) → 1, λ^j/(1 + λ/γ)^m is γ^e λ^(j − e) L^e (1 − L)^(m − e).

    The largest e ≤ m is taken that leaves a factor λ or v² to dominate the terms.
    """
    if not moving:
        return basic
    if moving.keys() != {1 / gamma}:
        raise Unknown("a summand has a pole that moves, and is not at −γ")
    order = moving[1 / gamma]
    exponent = min(order, basic.power if basic.weight else basic.power - 1)
    limit = (
        BasicSum.of(basic.weight, basic.power - order, _resting(basic, moving)) if exponent == order else 0
    )
    return gamma**exponent * ExpandedSum(number, limit, 1, LARGE**-RATE)


def _resting(basic: BasicSum, moving: dict[Expr, int]) -> dict[Expr, int]:
    return {rho: m for rho, m in basic.poles.items() if rho not in moving}


def _exponents(poles: list[Expr], order: int) -> Iterator[dict[Expr, int]]:
    every = product(range(order), repeat=len(poles))
    return (dict(zip(poles, powers, strict=True)) for powers in every if sum(powers) < order)
