"""Where any eigensum converges, and its small-κ expansion in each regime of (α, β)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Rational, S, Symbol, binomial, log
from sympy.core.evalf import PrecisionExhausted

from eigencheck.language.evaluation import Unavailable
from eigencheck.language.summands import Term, UnsupportedSummand, split
from eigencheck.language.symbols import alpha, beta, kappa, lam, v2

from .half_planes import point_inside
from .mellin_series import Exponents, continuum_factor, continuum_power, zeta_factor

# Any point serves to show that a formula is not identically zero, if it is not zero there.
_SOME_POINT = {alpha: Rational(1733, 1009), beta: Rational(1399, 1013), kappa: Rational(389, 1019)}
_MOST_DIGITS, _HIGHEST_RATIO = 2000, 100


class _Piece(NamedTuple):
    """constant · κ^power · term."""

    constant: Expr
    power: Rational
    term: Term


class Case(NamedTuple):
    """Where `exponents` are put in and each of `conditions` is positive. `example` is one such (α, β)."""

    name: str
    exponents: Exponents
    conditions: Sequence[Expr]
    example: Exponents


@dataclass(frozen=True)
class Summand:
    """`given` fixes α, β, both or neither."""

    pieces: tuple[_Piece, ...]
    given: Exponents

    @classmethod
    def of(cls, expr: Expr, given: Exponents) -> "Summand":
        pieces: list[_Piece] = []
        for coefficient, term in split(expr):
            constants: dict[Rational, Expr] = {}
            for monomial in Add.make_args(sympy.expand(coefficient)):
                constant, power = monomial.as_coeff_exponent(kappa)
                if constant.has(kappa) or not power.is_Rational:
                    raise UnsupportedSummand(f"{monomial} is not a rational power of kappa")
                constants[power] = constants.get(power, S.Zero) + constant
            pieces += (_Piece(x, power, term) for power, x in constants.items() if not _is_zero(x))
        return cls(tuple(pieces), given)

    def vanishes(self) -> bool:
        """Whether its pieces cancel at the given exponents, as in v² − λ at α = β."""
        total = Add(*(piece.constant * kappa**piece.power * piece.term.expr for piece in self.pieces))
        ratio = (beta / alpha).xreplace(self.given)
        if len(self._target_powers()) < 2 or not ratio.is_Rational or abs(ratio) > _HIGHEST_RATIO:
            return not self.pieces
        return not Summand.of(total.xreplace({v2: lam**ratio}), self.given).pieces

    # Convergence.

    def decay_rates(self) -> list[Expr]:
        """For each power of v², the p for which its part of the summand falls as i^−p."""
        return [alpha * self._least_power(each) + beta * each for each in self._target_powers()]

    def _target_powers(self) -> list[Rational]:
        return sorted({piece.term.v2_power for piece in self.pieces})

    def _least_power(self, v2_power: Rational) -> Rational:
        """The first power of λ that is left in the Taylor series. Split terms never cancel wholly."""
        pieces = [piece for piece in self.pieces if piece.term.v2_power == v2_power]
        start = min(piece.term.lam_power for piece in pieces)
        powers = (
            power
            for step in count()
            for power in sorted({start + step + (piece.term.lam_power - start) % 1 for piece in pieces})
        )
        return next(
            p
            for p in powers
            if not _is_zero(Add(*(_taylor(piece, p - piece.term.lam_power) for piece in pieces)))
        )

    def diverges(self, at: Expr = kappa) -> bool:
        """With both exponents given: whether a part that falls as i^−p, p ≤ 1, is left over at this κ."""
        rates = [
            (alpha * piece.term.lam_power + beta * piece.term.v2_power).xreplace(self.given)
            for piece in self.pieces
        ]
        unit = self.given[alpha]
        for step in range(int((1 - min(rates, default=2)) // unit) + 1):
            for rate in sorted({min(rates) + step * unit + (each - min(rates)) % unit for each in rates}):
                parts = (
                    _taylor(piece, (rate - own) / unit) for piece, own in zip(self.pieces, rates, strict=True)
                )
                if rate <= 1 and not _is_zero(Add(*parts).xreplace({kappa: at})):
                    return True
        return False

    # The series.

    def cutoff(self, order: int) -> Expr:
        """The power of κ that follows the first `order` of the ζ terms; ∞ if the series ends before it."""
        powers = sorted(
            {piece.power + j for piece in self.pieces for j in _indices(piece, piece.power + order + 1)}
        )
        return powers[order] if len(powers) > order else S.Infinity

    def series(self, exponents: Exponents, cutoff: Expr) -> dict[Expr, Expr]:
        """{power of κ: coefficient}. A continuum term stays unless it is known to lie past the cutoff."""
        terms: dict[Expr, Expr] = {}
        for piece in self.pieces:
            found = [
                (piece.power + j, zeta_factor(piece.term, j, exponents)) for j in _indices(piece, cutoff)
            ]
            power = _power(piece, exponents)
            if power.free_symbols or power < cutoff:
                found.append((power, continuum_factor(piece.term, exponents)))
            for power, factor in found:
                terms[power] = terms.get(power, S.Zero) + piece.constant.xreplace(exponents) * factor
        return {power: factor for power, factor in terms.items() if factor != 0}

    def remainder(self, exponents: Exponents, cutoff: Expr) -> Expr:
        if cutoff is S.Infinity:
            return S.Zero
        meeting = (piece for piece in self.pieces if _power(piece, exponents) == cutoff)
        has_log = any(continuum_factor(piece.term, exponents).has(kappa) for piece in meeting)
        return kappa**cutoff * (log(kappa) if has_log else 1)

    # The regimes.

    def cases(self, region: Sequence[Expr], cutoff: Expr) -> Iterator[Case]:
        """Those in which each term leads, then the lines on which poles meet before the cutoff."""
        leaders = {
            _power(piece, self.given): "the continuum term" for piece in self.pieces if _has_continuum(piece)
        }
        if all(not each.free_symbols for each in leaders) and not any(each.free_symbols for each in region):
            yield from self._case("", self.given, [], region)
            return
        zeta_powers = (
            power for power in self.series(self.given, self.cutoff(len(self.pieces))) if power not in leaders
        )
        if (first := min(zeta_powers, default=None)) is not None:
            leaders[first] = "a zeta term"
        unit = alpha.xreplace(self.given)
        for power, name in leaders.items():
            ahead = [
                sympy.expand(sympy.cancel(unit * (other - power))) for other in leaders if other != power
            ]
            yield from self._case(f"{name} leads", self.given, ahead, region)
        for line in dict.fromkeys(self._lines(cutoff)):
            yield from self._case("poles meet", {**self.given, line[0]: line[1]}, [], region)

    def _lines(self, cutoff: Expr) -> Iterator[tuple[Symbol, Expr]]:
        for piece in filter(_has_continuum, self.pieces):
            term = piece.term
            meetings = [term.lam_power - term.pole_order - j for j in _indices(piece, cutoff)]
            # A piece that diverges by itself has poles too, which the other pieces cancel.
            cancelled = range(sympy.ceiling(self._least_power(term.v2_power) - term.lam_power))
            for power in (*meetings, *(term.lam_power + j for j in cancelled)):
                line = (alpha * power + beta * term.v2_power - 1).xreplace(self.given)
                if line.free_symbols:
                    symbol = beta if line.has(beta) else alpha
                    yield symbol, sympy.expand(symbol - line / line.diff(symbol))

    def _case(
        self, name: str, exponents: Exponents, conditions: list[Expr], region: Sequence[Expr]
    ) -> Iterator[Case]:
        """Nothing if it is empty. Its example avoids the poles that the case does not put in."""
        inside = [each.xreplace(exponents) for each in (alpha, *region)]
        for attempt in count():
            if (free := point_inside([*inside, *conditions], attempt)) is None:
                return
            example = {symbol: symbol.xreplace(exponents).xreplace(free) for symbol in (alpha, beta)}
            moving = [piece for piece in self.pieces if continuum_power(piece.term, exponents).free_symbols]
            poles = (
                continuum_power(piece.term, example) + shift
                for piece in moving
                for shift in (0, piece.term.pole_order)
            )
            if not any(each.is_Integer for each in poles):
                yield Case(name, exponents, essential(conditions, inside), example)
                return


def essential(conditions: Sequence[Expr], known: Sequence[Expr]) -> list[Expr]:
    """Without those that the others and `known` imply."""
    kept = list(dict.fromkeys(conditions))
    for condition in tuple(kept):
        others = [each for each in kept if each != condition]
        if point_inside([*known, *others, -condition]) is None:
            kept = others
    return kept


def _is_zero(expr: Expr) -> bool:
    """Convergence hangs on this, so a zero in disguise, such as log 4 − 2 log 2, must be seen through."""
    if (expanded := sympy.expand(expr)).is_Rational:
        return bool(expanded == 0)
    try:
        if expanded.xreplace(_SOME_POINT).evalf(15, maxn=_MOST_DIGITS, strict=True) != 0:
            return False
    except PrecisionExhausted:
        pass
    if sympy.simplify(expanded) == 0:
        return True
    raise Unavailable(f"it cannot be told whether {expr} is zero")


def _power(piece: _Piece, exponents: Exponents) -> Expr:
    return sympy.factor(piece.power + continuum_power(piece.term, exponents))


def _has_continuum(piece: _Piece) -> bool:
    return not (piece.term.pole_order.is_Integer and piece.term.pole_order <= 0)


def _indices(piece: _Piece, cutoff: Expr) -> range:
    """The j of its ζ terms before the cutoff. A polynomial has only so many."""
    most = S.Infinity if _has_continuum(piece) else 1 - piece.term.pole_order
    return range(sympy.ceiling(min(most, cutoff - piece.power)))


def _taylor(piece: _Piece, j: Rational) -> Expr:
    """The coefficient of λʲ in the piece, over its own powers of λ and v²."""
    if not j.is_Integer or j < 0:
        return S.Zero
    return (
        piece.constant
        * binomial(-piece.term.pole_order, j)
        * kappa ** (piece.power - piece.term.pole_order - j)
    )
