"""A normal form: any formula as a rational function of its symbols and of opaque atoms.

Powers with symbolic exponents are split over irreducible bases, Gamma functions are shifted and reflected,
and each such piece becomes one atom. If the rational function is zero then so is the formula. The converse
can fail, so a nonzero result proves nothing by itself.
"""

from collections.abc import Callable
from functools import lru_cache

import sympy
from sympy import Add, Dummy, Expr, Mul, Poly, S, cancel, cos, expand, factor, pi, sin

_HIGHEST_POWER = 12
_FROM_SINES = {
    sympy.csc: lambda x: 1 / sin(x),
    sympy.sec: lambda x: 1 / cos(x),
    sympy.tan: lambda x: sin(x) / cos(x),
    sympy.cot: lambda x: cos(x) / sin(x),
}


class Atomiser:
    """`strict_sign` gives 1 or −1 where it can prove that sign, else 0. Only signed bases are split."""

    def __init__(self, strict_sign: Callable[[Expr], int]) -> None:
        self._strict_sign = strict_sign
        self._dummies: dict[Expr, Dummy] = {}
        self.meanings: dict[Dummy, Expr] = {}
        self.positive: set[Dummy] = set()

    def rational(self, expr: Expr) -> Expr:
        if expr.is_Rational or expr.is_Symbol:
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*map(self.rational, expr.args))
        if expr.is_Pow and expr.exp.is_Integer:
            return self.rational(expr.base) ** expr.exp
        if expr.is_Pow or isinstance(expr, sympy.exp):
            base, exponent = expr.as_base_exp()
            return Mul(*(self._power(each, count * exponent) for each, count in self._factors(base).items()))
        if isinstance(expr, sympy.log):
            logarithms = (
                count * self._atom(sympy.log(each)) for each, count in self._factors(expr.args[0]).items()
            )
            return self.rational(Add(*logarithms))
        if expr.func in _FROM_SINES:
            return self.rational(_FROM_SINES[expr.func](expr.args[0]))
        if isinstance(expr, sympy.gamma):
            return self._gamma(_flat(expr.args[0]))
        if isinstance(expr, sin | cos):
            coefficient, wave = expr.func(_flat(expr.args[0])).as_coeff_Mul()
            return coefficient * (self._wave(wave) if isinstance(wave, sin | cos) else self.rational(wave))
        if isinstance(expr, sympy.Abs) and (sign := self._strict_sign(expr.args[0])):
            return sign * self.rational(expr.args[0])
        return self._atom(expr)

    def restore(self, expr: Expr) -> Expr:
        return expr.xreplace(self.meanings)

    def _atom(self, meaning: Expr) -> Expr:
        if meaning.is_Rational:
            return meaning
        if meaning not in self._dummies:
            self._dummies[meaning] = Dummy()
            self.meanings[self._dummies[meaning]] = meaning
        return self._dummies[meaning]

    def _wave(self, wave: Expr) -> Expr:
        """sin θ changes sign once in (0, 2π), so there sin θ/(1 − θ/π) is a positive atom."""
        if isinstance(wave, sin):
            for flip in (1, -1):
                turn = cancel(flip * wave.args[0] / pi)
                if self._strict_sign(turn) > 0 < self._strict_sign(2 - turn) and not self._strict_sign(
                    1 - turn
                ):
                    atom = self._atom(flip * wave / factor(1 - turn))
                    self.positive.add(atom)
                    return flip * atom * self.rational(factor(1 - turn))
        return self._atom(wave)

    def _factors(self, base: Expr) -> dict[Expr, Expr]:
        """A positive `base` as {positive factor: exponent}, or left whole if some factor's sign is
        unknown."""
        product = self.restore(factored(self.rational(base)))
        factors: dict[Expr, Expr] = {}
        unsigned, sign = S.One, 1
        for piece in Mul.make_args(product):
            inner, exponent = (piece, S.One) if piece.is_Rational else piece.as_base_exp()
            inner_sign = self._strict_sign(inner)
            if inner_sign == 0 or (inner_sign < 0 and not exponent.is_Integer):
                unsigned *= piece
                continue
            sign *= inner_sign ** (int(exponent) % 2) if inner_sign < 0 else 1
            parts = sympy.factorrat(abs(inner), limit=10**4) if inner.is_Rational else {inner_sign * inner: 1}
            for part, count in parts.items():
                factors[S(part)] = factors.get(S(part), S.Zero) + count * exponent
        return factors if sign * unsigned == 1 else factors | {sign * unsigned: S.One}

    def _power(self, base: Expr, exponent: Expr) -> Expr:
        constant, rest = _flat(exponent).as_coeff_Add(rational=True)
        whole = sympy.floor(constant)
        result = self.rational(base) ** whole
        for term in (constant - whole, *Add.make_args(rest)):
            count, unit = term.as_coeff_Mul(rational=True)
            # A high power of an atom would make the polynomials too large to factor.
            if abs(count.p) > _HIGHEST_POWER:
                count, unit = sympy.sign(count), abs(count) * unit
            if count != 0:
                result *= self._atom(sympy.Pow(base, unit / count.q, evaluate=False)) ** count.p
        return result

    def _gamma(self, argument: Expr) -> Expr:
        constant, rest = argument.as_coeff_Add(rational=True)
        if rest == 0:
            return self._atom(sympy.gamma(argument))
        shift = sympy.floor(constant)
        start = argument - shift
        if rest.could_extract_minus_sign():
            value = self.rational(pi / sin(pi * start)) / self._gamma(1 - start)
        else:
            value = self._atom(sympy.gamma(start))
        return self.rational(sympy.rf(start, shift)) * value


@lru_cache(maxsize=4096)
def _flat(argument: Expr) -> Expr:
    """An exponent or an angle as a sum of simple terms, the same however it was written."""
    return expand(cancel(argument)) if argument.is_rational_function() else expand(argument)


@lru_cache(maxsize=4096)
def factored(rational: Expr) -> Expr:
    return factor(rational)


def polynomials(rational: Expr) -> tuple[Poly, Poly]:
    """A numerator and a denominator, multiplied out. Common factors are left: a gcd costs more than it
    saves."""
    symbols = sorted(rational.free_symbols, key=sympy.default_sort_key) or [Dummy()]
    ring = sympy.ring(symbols, sympy.QQ)[0]
    numerator, denominator = sympy.fraction(sympy.together(rational))
    return ring.from_expr(numerator), ring.from_expr(denominator)
