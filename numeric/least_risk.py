"""The least risk over all ridges on a finite spectrum, enclosed.

There the risk is a rational function of γ, and the ridges δ > 0 are the γ above some γ₀. So the infimum lies
at γ₀, at ∞, or at a root of the derivative's numerator, all of which Arb isolates.
"""

from functools import reduce

from flint import arb, arb_poly, fmpq, fmpq_poly

from eigencheck.language.evaluation import Unavailable

from .arithmetic import ZERO, Number, Singular, divide, sign, smaller


class Quotient:
    """A rational function with rational coefficients, in lowest terms."""

    def __init__(self, top: fmpq_poly, bottom: fmpq_poly) -> None:
        if bottom.degree() < 0:
            raise Singular("it divides by zero")
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top, self.bottom = top // common, bottom // common

    def __add__(self, other: Number) -> "Quotient":
        top, bottom = _polynomials(other)
        return Quotient(self.top * bottom + top * self.bottom, self.bottom * bottom)

    def __mul__(self, other: Number) -> "Quotient":
        top, bottom = _polynomials(other)
        return Quotient(self.top * top, self.bottom * bottom)

    def __neg__(self) -> "Quotient":
        return self * -1

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __rtruediv__(self, other: Number) -> Number:
        return Quotient(self.bottom, self.top) * other

    __radd__, __rmul__ = __add__, __mul__

    def __call__(self, x: Number) -> Number:
        return divide(*(each(x) if isinstance(x, fmpq) else arb_poly(each)(x) for each in _polynomials(self)))


def _polynomials(x: Number) -> tuple[fmpq_poly, fmpq_poly]:
    if isinstance(x, Quotient):
        return x.top, x.bottom
    if not isinstance(x, int | fmpq):
        raise Unavailable("the risk is not a rational function with rational coefficients")
    return fmpq_poly([x]), fmpq_poly([1])


GAMMA = Quotient(fmpq_poly([0, 1]), fmpq_poly([1]))


def minima(risk: Number, room: Quotient) -> list[tuple[Number, Number | None]]:
    """Candidates for the infimum where `room`, min(n, k) − z, is positive. An inner one comes with its γ."""
    risk = Quotient(*_polynomials(risk))
    slope = risk.top.derivative() * risk.bottom - risk.top * risk.bottom.derivative()
    if slope.degree() < 0:
        return [(risk(ZERO), None)]
    # z falls, so `room` has at most one positive root.
    start = next(iter(_roots_above(room.top, ZERO)), ZERO)
    if _roots_above(_without(risk.bottom, room.top), start):
        raise Unavailable("the risk has a pole at a positive ridge")
    turns = _roots_above(_without(slope, room.top), start)
    found: list[tuple[Number, Number | None]] = [(risk(turn), turn) for turn in turns]
    # An end counts only if the risk falls towards it. It may have a pole at the other kind.
    first = reduce(smaller, turns, start + 2)
    if sign(arb_poly(slope)(arb(start + first) / 2)) > 0:
        found.append((risk(start), None))
    if slope.leading_coefficient() < 0:
        if risk.top.degree() > risk.bottom.degree():
            raise Unavailable("the risk falls without bound")
        found.append((risk.top[risk.bottom.degree()] / risk.bottom.leading_coefficient(), None))
    return found


def _without(polynomial: fmpq_poly, other: fmpq_poly) -> fmpq_poly:
    while (common := polynomial.gcd(other)).degree() > 0:
        polynomial //= common
    return polynomial


def _roots_above(polynomial: fmpq_poly, start: Number) -> list[Number]:
    """Arb gives a real root an imaginary part that is exactly zero. Rational roots are kept exact."""
    roots = []
    factors: list[tuple[Number, int]] = polynomial.factor()[1]
    for factor, _ in factors:
        if factor.degree() == 1:
            roots.append(-factor[0] / factor[1])
        elif len({coefficient > 0 for coefficient in factor.coeffs() if coefficient != 0}) > 1:
            roots += (root.real for root, _ in factor.complex_roots() if root.imag.is_zero())
    return [root for root in roots if sign(root - start) > 0]
