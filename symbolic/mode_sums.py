"""Writing any eigensum of an arbitrary spectrum in a few basic sums, which are positive and otherwise free.

With L = λ/(λ + γ) and U = 1 − L, the basic sums are those of LʲUᴰ⁻ʲ and v² LʲUᴰ⁻ʲ, for one degree D.
As γ → ∞ they are those of λʲ and v² λʲ.
"""

from collections.abc import Iterator
from functools import cache

import sympy
from sympy import Add, Dummy, Expr, Mul, Poly, S, Symbol

from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeSum
from eigencheck.language.settings import Range
from eigencheck.language.symbols import declare
from eigencheck.language.typesetting import latex

from .asymptotics import Inconclusive, Remainder

L = declare("learned_share", "L", "λ/(λ + γ)", positive=True)
U = declare("missed_share", "U", "γ/(λ + γ)", positive=True)
_POWER_SUM_TERMS = 6


class BasicSums:
    """The basic sums met so far. Unless the target is `learnable`, those of v² λ may be zero."""

    def __init__(self, learnable: bool) -> None:
        self._learnable = learnable
        self.summands: dict[Symbol, Expr] = {}

    @property
    def ranges(self) -> list[Range]:
        return [
            Range(symbol, closed=summand.has(s.v2) and summand.has(L, s.lam) and not self._learnable)
            for symbol, summand in self.summands.items()
        ]

    def in_shares(self, summand: Expr, degree: int) -> Expr:
        weight, polynomial = as_polynomial(summand)
        if polynomial is None:
            return self._power_sum(summand)
        return Add(
            *(
                coefficient
                * sympy.binomial(degree - power, j - power)
                * self._sum(weight * L**j * U ** (degree - j))
                for (power,), coefficient in polynomial.terms()
                for j in range(power, degree + 1)
            )
        )

    def at_large_threshold(self, summand: Expr) -> Expr:
        terms, remainder = _series(summand)
        return Add(*(constant * self._power_sum(varying) for constant, varying in terms)) + remainder

    def _power_sum(self, summand: Expr) -> Symbol:
        if summand.as_coeff_exponent(s.lam)[0] not in (1, s.v2):
            raise Inconclusive(f"the sum of {summand} is not one of the paper's eigensums")
        return self._sum(summand)

    def _sum(self, summand: Expr) -> Symbol:
        self.summands[basic_sum(summand)] = summand
        return basic_sum(summand)


@cache
def basic_sum(summand: Expr) -> Symbol:
    return declare(f"sum of {summand}", rf"\langle {latex(summand).replace('_i', '')} \rangle", "")


def distributed(summand: Expr) -> Expr:
    """The sum of `summand`, term by term, with all that is the same for every mode outside."""
    return Add(*(constant * ModeSum(varying) for constant, varying in _linear_parts(summand)))


def _linear_parts(summand: Expr) -> Iterator[tuple[Expr, Expr]]:
    for term in Add.make_args(summand):
        constant, varying = term.as_independent(*s.MODE_SYMBOLS, as_Add=False)
        # An inner sum mentions the modes, but does not vary with them.
        for factor in Mul.make_args(varying):
            if not factor.free_symbols & s.MODE_SYMBOLS:
                constant, varying = constant * factor, varying / factor
        bracket = next((factor for factor in Mul.make_args(varying) if factor.is_Add), None)
        if bracket is None:
            yield constant, varying
        else:
            opened = Add(*(varying / bracket * each for each in bracket.args))
            yield from ((constant * inner, rest) for inner, rest in _linear_parts(opened))


@cache
def as_polynomial(summand: Expr) -> tuple[Expr, Poly | None]:
    """`summand` as weight · polynomial in L, with the weight 1 or v². None if it is no such thing."""
    weight = s.v2 if summand.has(s.v2) else S.One
    in_shares = sympy.cancel((summand / weight).xreplace({s.lam: s.gamma * L / (1 - L)}))
    is_polynomial = not in_shares.has(s.v2) and in_shares.is_polynomial(L) and in_shares != 0
    return weight, Poly(in_shares, L, domain="EX") if is_polynomial else None


@cache
def _series(summand: Expr) -> tuple[list[tuple[Expr, Expr]], Expr]:
    """`summand` in powers of 1/γ, as (constant, varying) pairs and a remainder."""
    if summand.free_symbols - {s.lam, s.v2, s.gamma} or not summand.is_rational_function(s.gamma, s.lam):
        raise Inconclusive(f"the sum of {summand} has no known expansion")
    small = Dummy(positive=True)
    series = sympy.series(sympy.cancel(summand.subs(s.gamma, 1 / small)), small, 0, _POWER_SUM_TERMS)
    terms = Add.make_args(sympy.expand(series.removeO()).subs(small, 1 / s.gamma))
    pairs = [term.as_independent(s.lam, s.v2, as_Add=False) for term in terms if term != 0]
    return pairs, Remainder(s.gamma**-_POWER_SUM_TERMS) if series.getO() else S.Zero
