"""Sums over a run of the sphere's levels, however many there are.

A summand is split into products λ^a (v²)^b Π (λ + t)^e, where no shift t depends on the mode. Each λ + t is
monotone in λ, so over the run it is close to λ or to t wherever the run's two ends are.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Mul, S, Tuple

from eigencheck.language.symbols import high_mu, high_p, lam, v2
from eigencheck.language.typesetting import plain

from ..core.growth import LARGE, Node, Scale
from ..core.series import Series
from ..core.stops import Unknown

_HIGHEST_EXPANDED = 8


class Product(NamedTuple):
    """λ^lam_power (v²)^v2_power Π (λ + t)^e, over the pairs (t, e) in `shifts`."""

    lam_power: Expr = S.Zero
    v2_power: Expr = S.Zero
    shifts: Tuple = Tuple()

    def times(self, other: "Product") -> "Product":
        powers = Counter[Expr]()
        for shift, power in (*self.shifts, *other.shifts):
            powers[shift] += power
        shifts = sorted((pair for pair in powers.items() if pair[1] != 0), key=sympy.default_sort_key)
        return Product(self.lam_power + other.lam_power, self.v2_power + other.v2_power, Tuple(*shifts))


def products(summand: Expr) -> dict[Product, Expr]:
    """With their coefficients. One denominator keeps a convergent sum from splitting into divergent ones."""
    return _products(sympy.together(summand, deep=True))


def _products(expr: Expr) -> dict[Product, Expr]:
    if not expr.has(lam, v2):
        return {Product(): expr}
    found: dict[Product, Expr] = {}
    for term, coefficient in _parts(expr):
        found[term] = found.get(term, S.Zero) + coefficient
    return {term: coefficient for term, coefficient in found.items() if coefficient != 0}


def _parts(expr: Expr) -> Iterator[tuple[Product, Expr]]:
    base, power = expr.as_base_exp()
    if expr.is_Add:
        for each in expr.args:
            yield from _products(each).items()
    elif expr.is_Mul or (base.is_Add and power.is_Integer and 1 < power <= _HIGHEST_EXPANDED):
        first, rest = expr.as_two_terms() if expr.is_Mul else (base, base ** (power - 1))
        for (one, x), (other, y) in product(_products(first).items(), _products(rest).items()):
            yield one.times(other), x * y
    elif base in (lam, v2) and power.is_Rational:
        yield Product(power) if base == lam else Product(v2_power=power), S.One
    elif power.is_Rational and power != 1 and (line := _products(base)).keys() == {Product(), Product(S.One)}:
        slope = line[Product(S.One)]
        if not slope.is_positive:
            raise Unknown(f"{plain(base)} is not known to rise with λ")
        yield Product(shifts=Tuple((line[Product()] / slope, power))), slope**power
    else:
        raise Unknown(f"{plain(expr)} is no product of powers of λ, v² and shifts of λ")


class _Levels(Node):
    """Its arguments are c, the last level that is learned, and the fields of a `Product`. N stands for d."""

    moves = True

    def _shifts(self, scale: Scale) -> list[tuple[Expr, Expr]]:
        shifts = list(self.args[3])
        if any(scale.sign_of(shift) <= 0 for shift, _ in shifts):
            raise Unknown("a summand may have a pole among the eigenvalues")
        return shifts


class HighLevels(_Levels):
    """The levels above c. Their λ and v² have fixed sums, and each is O(d^−(c + 1))."""

    def expansion(self, scale: Scale) -> Series:
        last_learned, a, b, _ = self.args
        if a < 0 or b < 0 or a + b < 1:
            raise Unknown("a sum over the high levels may diverge")
        largest, shifts = LARGE ** -(last_learned + 1), self._shifts(scale)
        total = {(1, 0): high_mu, (0, 1): high_p}.get((a, b))
        if total is not None and all(scale.growth_of(largest / t) < 0 for t, _ in shifts):
            leading = total * Mul(*(t**e for t, e in shifts))
            return _within(scale, leading, [leading * largest / t for t, _ in shifts])
        # λ^a (v²)^b is at most (λ + v²) max(λ, v²)^(a + b − 1).
        extremes = Mul(*(t**e if e < 0 else (t + largest) ** e for t, e in shifts))
        return _within(scale, S.Zero, [largest ** (a + b - 1) * extremes])


class LowLevels(_Levels):
    """The levels from 1 to c, which may be none. In level ℓ, λ is Θ(d^−ℓ) and v² is O(d^−ℓ)."""

    def expansion(self, scale: Scale) -> Series:
        last_learned, a, b, _ = self.args
        smallest, shifts = LARGE**-last_learned, self._shifts(scale)
        if b < 0 or any(scale.growth_of(t / smallest) >= 0 for t, _ in shifts):
            raise Unknown("a sum over the low levels has no known order")
        # With each shift dropped, level ℓ adds O(d^(ℓ · rise)), which is largest at an end of the run.
        a += Add(*(e for _, e in shifts))
        rise = 1 - a - b
        if rise == 0:
            return _within(scale, _LowTotal(a, b), [t / smallest for t, _ in shifts])
        return _within(scale, S.Zero, [LARGE ** (last_learned * rise if rise > 0 else rise)])


class _LowTotal(Node):
    """Σ μ^a p^b over the levels from 1 to c, of each one's kernel power μ and target power p. It is fixed."""

    is_nonnegative = True

    def _latex(self, printer: object) -> str:
        a, b = map(sympy.latex, self.args)
        return rf"\left(\sum_{{1 \le \ell \le c}} \mu_\ell^{{{a}}} p_\ell^{{{b}}}\right)"


def _within(scale: Scale, known: Expr, errors: list[Expr]) -> Series:
    sizes = [size for error in errors for size in scale.expand(error).sizes]
    return scale.add(scale.expand(known), Series({}, sizes))
