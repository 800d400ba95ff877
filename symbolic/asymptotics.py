"""Arithmetic with O(·) terms, in powers of one large variable whose exponents may be symbolic."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy
from sympy import Add, Dummy, Expr, Mul, S, Symbol, expand

from eigencheck.language.operators import Operator

from .domain import Domain

_ANALYTIC = (sympy.sin, sympy.cos, sympy.exp, sympy.log)
_RECIPROCAL_OF = {sympy.csc: sympy.sin, sympy.sec: sympy.cos}


class Inconclusive(Exception):
    """The derivation cannot go on, for the reason given."""


class Remainder(Operator):
    """An unknown quantity that is O(operand). Two remainders never cancel unless they are the same one."""

    trails = True

    def __new__(cls, size: Expr, tag: Symbol | None = None) -> "Remainder":
        node: Remainder = Expr.__new__(cls, S(size), tag or Dummy())
        return node

    def _latex(self, printer: Any) -> str:
        return rf"O\left({printer._print(self.operand)}\right)"


@dataclass(frozen=True)
class Series:
    """Σ coefficient · large^exponent over `terms`, plus O(large^e) for each e in `errors`."""

    terms: dict[Expr, Expr] = field(default_factory=dict)
    errors: frozenset[Expr] = frozenset()


@dataclass(frozen=True)
class Scale:
    """How to expand in `large`. Functions keep `depth` terms of their Taylor series.

    With `shrinking` = (u, θ), the variable u ≤ 1 may itself be as small as large^−θ, for any θ ≥ 0.
    Sizes then count powers of u too, so that a bound is uniform in it.

    The `drifting` symbols move with `large`, within a closed part of their ranges.
    """

    large: Symbol
    domain: Domain
    depth: int = 1
    shrinking: tuple[Symbol, Symbol] | None = None
    drifting: tuple[Symbol, ...] = ()

    def expand(self, expr: Expr) -> Series:
        if isinstance(expr, Remainder):
            return Series({}, self.sizes(self.expand(expr.operand)))
        if not expr.has(self.large, Remainder):
            if not self._stays_bounded(expr):
                raise Inconclusive("a coefficient is not shown to stay bounded")
            return Series({S.Zero: expr} if expr != 0 else {})
        if expr == self.large:
            return Series({S.One: S.One})
        if expr.is_Add:
            return self._add(map(self.expand, expr.args))
        if expr.is_Mul:
            product = Series({S.Zero: S.One})
            for factor in expr.args:
                product = self._multiply(product, self.expand(factor))
            return product
        if expr.is_Pow and expr.exp.has(self.large, Remainder):
            centre = self.expand(expr.exp).terms.get(S.Zero, S.Zero)
            drift = self._multiply(self.expand(expr.exp - centre), self.expand(sympy.log(expr.base)))
            return self._multiply(self.expand(expr.base**centre), self._analytic(sympy.exp, drift))
        if expr.is_Pow:
            return self._power(self.expand(expr.base), expr.exp)
        if expr.func in _RECIPROCAL_OF:
            return self._power(self.expand(_RECIPROCAL_OF[expr.func](expr.args[0])), S.NegativeOne)
        if isinstance(expr, sympy.Abs):
            inner = self.expand(expr.args[0])
            return self._multiply(Series({S.Zero: S(self.domain.strict_sign(self.leading(inner)[1]))}), inner)
        if isinstance(expr, _ANALYTIC):
            return self._analytic(expr.func, self.expand(expr.args[0]))
        raise Inconclusive(f"no expansion of {expr.func.__name__} is known")

    def sizes(self, series: Series) -> frozenset[Expr]:
        """Exponents e such that the whole series is O(Σ large^e)."""
        return self._largest([*(self._size(*term) for term in series.terms.items()), *series.errors])

    def order_of(self, allowance: Expr) -> frozenset[Expr]:
        """Exponents e such that large^e is O(allowance). It is a sum of positive powers, such as n^−β +
        κ²."""
        if allowance == 0:
            return frozenset()
        if allowance.is_Pow and allowance.base == self.large and isinstance(-allowance.exp, sympy.Min):
            return frozenset(expand(-each) for each in (-allowance.exp).args)
        leads = [self.leading(self.expand(part)) for part in Add.make_args(allowance)]
        if any(self.domain.strict_sign(coefficient) < 0 for _, coefficient in leads):
            raise Inconclusive("the terms of the error order may cancel")
        return frozenset(self._size(*lead) for lead in leads)

    def within(self, size: Expr, allowed: Iterable[Expr]) -> bool:
        return any(self.domain.at_least_zero(expand(bound - size)) for bound in allowed)

    def as_expr(self, series: Series) -> Expr:
        terms = Add(*(coefficient * self.large**exponent for exponent, coefficient in series.terms.items()))
        sizes = Add(*(self.large**error for error in series.errors))
        if self.shrinking and series.errors:
            u, theta = self.shrinking
            sizes = Add(*(self.large ** e.subs(theta, 0) * u ** -e.diff(theta) for e in series.errors))
        return terms + (Remainder(sizes) if series.errors else 0)

    def leading(self, series: Series) -> tuple[Expr, Expr]:
        """The exponent and coefficient of the term beside which all else vanishes. It is nowhere zero."""
        for exponent, coefficient in series.terms.items():
            size = self._size(exponent, coefficient)
            others = [self._size(*term) for term in series.terms.items() if term[0] != exponent]
            if all(self.domain.strict_sign(expand(size - other)) > 0 for other in (*others, *series.errors)):
                at_the_end = coefficient.subs(self.shrinking[0], 1) if self.shrinking else S.One
                if self.domain.strict_sign(coefficient) and self.domain.strict_sign(at_the_end):
                    if self.shrinking:
                        self._valuation(coefficient, exact=True)
                    return exponent, coefficient
        raise Inconclusive("no one term leads over the whole domain")

    def _stays_bounded(self, expr: Expr) -> bool:
        """Whether it is continuous in the drifting symbols. 1/h is no constant if h stands for 1/n."""
        if expr.is_Symbol or not expr.has(*self.drifting):
            return True
        if expr.is_Pow and not (expr.exp.is_Integer and expr.exp > 0):
            continuous = bool(self.domain.strict_sign(expr.base))
        else:
            continuous = expr.is_Add or expr.is_Mul or expr.is_Pow
        return continuous and all(map(self._stays_bounded, expr.args))

    def _size(self, exponent: Expr, coefficient: Expr) -> Expr:
        return (
            exponent
            if self.shrinking is None
            else expand(exponent - self.shrinking[1] * self._valuation(coefficient))
        )

    def _valuation(self, expr: Expr, exact: bool = False) -> Expr:
        """A power of the shrinking variable u that bounds `expr` near 0; from below too if `exact`.

        Terms that may cancel, as in 1 − (1 − u)², give no lower bound.
        """
        assert self.shrinking is not None
        u = self.shrinking[0]
        if not expr.has(u) or expr == u:
            return S(int(expr == u))
        if expr.is_Mul:
            return Add(*(self._valuation(factor, exact) for factor in expr.args))
        if expr.is_Pow and not expr.exp.has(u):
            return self._valuation(expr.base, exact or not self.domain.at_least_zero(expr.exp)) * expr.exp
        if expr.is_Add:
            powers = {term: expand(self._valuation(term, exact)) for term in expr.args}
            for least in powers.values():
                if all(self.domain.at_least_zero(power - least) for power in powers.values()):
                    lowest = (x for x, power in powers.items() if not self.domain.strict_sign(power - least))
                    if not exact or set(map(self.domain.strict_sign, lowest)) in ({1}, {-1}):
                        return least
        raise Inconclusive(f"the size of {expr} is not known")

    def _largest(self, exponents: Iterable[Expr]) -> frozenset[Expr]:
        kept: list[Expr] = []
        for exponent in sorted(set(exponents), key=sympy.default_sort_key):
            if not self.within(exponent, kept):
                kept = [other for other in kept if not self.within(other, [exponent])] + [exponent]
        return frozenset(kept)

    def _add(self, parts: Iterable[Series]) -> Series:
        summands: dict[Expr, list[Expr]] = {}
        errors: list[Expr] = []
        for part in parts:
            errors += part.errors
            for exponent, coefficient in part.terms.items():
                summands.setdefault(exponent, []).append(coefficient)
        largest = self._largest(errors)
        terms = {
            exponent: Add(*coefficients)
            for exponent, coefficients in summands.items()
            if not all(self.within(self._size(exponent, each), largest) for each in coefficients)
            and (len(coefficients) == 1 or not self.domain.is_zero(Add(*coefficients)))
        }
        return Series(terms, largest)

    def _multiply(self, left: Series, right: Series) -> Series:
        products = [
            Series({_exponent(a + b): Mul(x, y)})
            for a, x in left.terms.items()
            for b, y in right.terms.items()
        ]
        errors = [
            _exponent(error + size)
            for one, other in ((left, right), (right, left))
            if one.errors
            for size in self.sizes(other)
            for error in one.errors
        ]
        return self._add([*products, Series({}, frozenset(errors))])

    def _power(self, base: Series, power: Expr) -> Series:
        if power.is_Integer and 0 < power <= 4:
            return base if power == 1 else self._multiply(base, self._power(base, power - 1))
        exponent, coefficient = self.leading(base)
        if not power.is_Integer and self.domain.strict_sign(coefficient) < 0:
            raise Inconclusive("a negative quantity is raised to a fractional power")
        rest = Series({e: c for e, c in base.terms.items() if e != exponent}, base.errors)
        small = self._multiply(Series({-exponent: 1 / coefficient}), rest)
        binomials = [sympy.ff(power, j) / sympy.factorial(j) for j in range(self.depth)]
        return self._multiply(
            Series({_exponent(exponent * power): coefficient**power}), self._taylor(binomials, small)
        )

    def _analytic(self, function: Any, argument: Series) -> Series:
        centre = argument.terms.get(S.Zero, S.Zero)
        small = Series({e: c for e, c in argument.terms.items() if e != 0}, argument.errors)
        if any(self.domain.strict_sign(size) >= 0 for size in self.sizes(small)):
            raise Inconclusive(f"the argument of {function.__name__} has no limit")
        x = Dummy()
        if function is sympy.log and self.domain.strict_sign(centre) <= 0:
            raise Inconclusive("the argument of a logarithm may vanish")
        derivatives = [function(x).diff(x, j).subs(x, centre) / sympy.factorial(j) for j in range(self.depth)]
        return self._taylor([S.Zero if self.domain.is_zero(each) else each for each in derivatives], small)

    def _taylor(self, coefficients: list[Expr], small: Series) -> Series:
        parts, power = [], Series({S.Zero: S.One})
        for coefficient in coefficients:
            parts.append(self._multiply(Series({S.Zero: coefficient} if coefficient != 0 else {}), power))
            power = self._multiply(power, small)
        return self._add([*parts, Series({}, self.sizes(power))])


def _exponent(expr: Expr) -> Expr:
    return expr if expr.is_Rational else expand(sympy.cancel(expr))
