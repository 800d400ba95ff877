"""Eigensums on a power law, as series in their threshold κ.

A term λ^a (v²)^b/(λ + κ)^m is i^t/(1 + κ i^α)^m, so its sum is a harmonic sum. Its Mellin transform in κ is
M(s) ζ(αs − t), with M that of (1 + y)^−m. The pole of ζ gives the integral over i, and the pole of M at −j
gives a multiple of κʲ. M falls exponentially on vertical lines and ζ grows only as a power, so the theorem
applies whenever the strip is not empty, which is when the sum converges. Modes off the power law add a
function that is analytic at κ = 0, so they change only the multiples of κʲ.
"""

from functools import cache
from typing import Any

import sympy
from sympy import Add, Expr, S, Tuple, binomial, log, polygamma

from eigencheck.language.operators import ModeSum
from eigencheck.language.summands import Term
from eigencheck.language.symbols import alpha, beta, lam, v2

from ...core.growth import Node, Scale
from ...core.series import Series
from ...core.signs import POSITIVE
from ...core.stops import Unknown
from ...summation.mellin_series import continuum_factor, continuum_power
from ...theorems import Theorem, use

#: λ and v² of the first mode, with all others on the power law. Or any finite number of unknown modes.
ON_THE_LAW, UNKNOWN_MODES = Tuple(1, 1), Tuple()


class Moment(Node):
    """`Moment(p, b)` is Σ λ^p (v²)^b with unknown first modes, continued past where it converges."""

    def _latex(self, printer: Any) -> str:
        return "m_{{{}, {}}}".format(*map(printer._print, self.args))


class PositiveMoment(Moment):
    is_positive = True


class FixedSum(Node):
    """An eigensum at a threshold that does not move. It is known only to be positive."""

    is_positive = True

    def _latex(self, printer: Any) -> str:
        a, b, m, threshold, d = self.args
        return str(printer._print(ModeSum(lam ** (a * d) * v2**b / (lam**d + threshold) ** m)))


class PowerSum(Node):
    """`PowerSum(a, b, m, κ, d, first, one)` is Σ μ^a (v²)^b/(μ + κ)^m, where μ = λ^d is a power law too.

    `one` equals 1. It multiplies the term ζ(0), so that a caller can keep n + 1/2 from being expanded.
    """

    is_positive = moves = True

    def _eval_derivative(self, variable: Expr) -> Expr:
        a, b, m, threshold, *rest = self.args
        return -m * PowerSum(a, b, m + 1, threshold, *rest) * threshold.diff(variable)

    def expansion(self, scale: Scale) -> Series:
        a, b, m, threshold, d, *_ = self.args
        domain = scale.domain
        if domain.sign(domain.value(alpha * d * a + beta * b - 1)) <= 0:
            raise Unknown("a sum diverges for some α and β")
        if m == 0:
            return scale.expand(self._moment(a, scale))
        if m < 0 or scale.sign_of(threshold) <= 0:
            raise Unknown("a summand is not a product of powers over a power of λ + κ")
        growth, count = scale.growth_of(threshold), scale.depth
        if growth < 0:
            return self._at_small(scale)
        use(Theorem.DOMINATED_CONVERGENCE, domain)
        if growth > 0:
            terms = (
                binomial(-m, j) * self._moment(a + j, scale) / threshold ** (m + j) for j in range(count)
            )
            return scale.up_to(Add(*terms), threshold ** -(m + count))
        _, centre, small = scale.parts(scale.expand(threshold))
        fixed = (FixedSum(a, b, m + j, domain.algebra.expr(centre), d) for j in range(count))
        return scale.taylor((domain.value(binomial(-m, j) * each) for j, each in enumerate(fixed)), small)

    def _at_small(self, scale: Scale) -> Series:
        a, b, m, threshold, d, *_ = self.args
        domain, terms = scale.domain, []
        use(Theorem.MELLIN, domain)
        power, constant = continuum(a, b, m, d)
        for j in range(scale.depth + 1):
            place = domain.sign(domain.value(power - j))
            order = threshold**j * (log(threshold) if place == 0 else 1)
            if j == scale.depth:
                break
            # Where the two poles meet, their residue has a logarithm.
            multiple = self._moment(a - m - j, scale) if place else self._meeting(j)
            terms.append(binomial(-m, j) * multiple * threshold**j)
            constant = constant if place else S.Zero
        return scale.up_to(Add(*terms, constant * threshold**power if place < 0 else 0), order)

    def _moment(self, p: Expr, scale: Scale) -> Expr:
        _, b, _, _, d, first, one = self.args
        p *= d
        if p == b == 0:
            return sympy.zeta(0) * one
        if first != UNKNOWN_MODES:
            return sympy.zeta(alpha * p + beta * b) + first[0] ** p * first[1] ** b - 1
        converges = scale.domain.signs(scale.domain.value(alpha * p + beta * b - 1)) == POSITIVE
        return (PositiveMoment if converges else Moment)(p, b)

    def _meeting(self, j: int) -> Expr:
        a, b, m, threshold, d, first, _ = self.args
        p = (a - m - j) * d
        is_known = first != UNKNOWN_MODES
        finite_part = sympy.EulerGamma + first[0] ** p * first[1] ** b - 1 if is_known else Moment(p, b)
        return finite_part + (polygamma(0, j + 1) - polygamma(0, m + j) - log(threshold)) / (alpha * d)


class PowerIntegral(Node):
    """`PowerIntegral(a, b, m, κ, d)` is the integral of the same term over i > 0."""

    is_positive = moves = True

    def _eval_derivative(self, variable: Expr) -> Expr:
        a, b, m, threshold, d = self.args
        return -m * PowerIntegral(a, b, m + 1, threshold, d) * threshold.diff(variable)

    def expansion(self, scale: Scale) -> Series:
        a, b, m, threshold, d = self.args
        power, constant = continuum(a, b, m, d)
        if m <= 0 or any(scale.domain.sign(scale.domain.value(each)) <= 0 for each in (-power, m + power)):
            raise Unknown("an integral diverges for some α and β")
        return scale.expand(constant * threshold**power)


@cache
def continuum(a: Expr, b: Expr, m: Expr, d: Expr = S.One) -> tuple[Expr, Expr]:
    """p and c, where the term's integral over i is c κ^p. With y = κ i^α it is a Mellin transform."""
    steeper = {alpha: alpha * d}
    return continuum_power(Term(a, b, m), steeper), continuum_factor(Term(a, b, m), steeper)
