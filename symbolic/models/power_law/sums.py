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
from sympy import Add, Dummy, Expr, S, Symbol, Tuple, binomial, log, polygamma

from eigencheck.language.operators import ModeSum
from eigencheck.language.summands import Term, UnsupportedSummand, split
from eigencheck.language.symbols import alpha, beta, kappa, lam, v2
from eigencheck.language.typesetting import plain

from ...core.growth import Node, Scale, moves
from ...core.series import Series
from ...core.signs import POSITIVE
from ...core.stops import Unknown
from ...summation.mellin_series import continuum_factor, continuum_power
from ...theorems import Theorem, use

#: λ and v² of the first mode, with all others on the power law. Or any finite number of unknown modes.
ON_THE_LAW, UNKNOWN_MODES = Tuple(1, 1), Tuple()

_POLE, _OUTER = Dummy("pole", positive=True), Dummy("outer", positive=True)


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
        a, b, m, threshold = self.args
        return str(printer._print(ModeSum(lam**a * v2**b / (lam + threshold) ** m)))


class PowerSum(Node):
    """`PowerSum(a, b, m, κ, first, one)` is Σ λ^a (v²)^b/(λ + κ)^m.

    `one` equals 1. It multiplies the term ζ(0), so that a caller can keep n + 1/2 from being expanded.
    """

    is_positive = moves = True

    def _eval_derivative(self, variable: Expr) -> Expr:
        a, b, m, threshold, *rest = self.args
        return -m * PowerSum(a, b, m + 1, threshold, *rest) * threshold.diff(variable)

    def expansion(self, scale: Scale) -> Series:
        a, b, m, threshold, *_ = self.args
        domain = scale.domain
        if domain.sign(domain.value(alpha * a + beta * b - 1)) <= 0:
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
        fixed = (FixedSum(a, b, m + j, domain.algebra.expr(centre)) for j in range(count))
        return scale.taylor((domain.value(binomial(-m, j) * each) for j, each in enumerate(fixed)), small)

    def _at_small(self, scale: Scale) -> Series:
        a, b, m, threshold, *_ = self.args
        domain, terms = scale.domain, []
        use(Theorem.MELLIN, domain)
        power, constant = continuum(a, b, m)
        for j in range(scale.depth + 1):
            place = domain.sign(domain.value(power - j))
            order = threshold**j * (log(threshold) if place == 0 else 1)
            if j == scale.depth:
                break
            # Where the two poles meet, their residue has a logarithm.
            multiple = self._moment(a - m - j, scale) if place else self._meeting(j) - log(threshold) / alpha
            terms.append(binomial(-m, j) * multiple * threshold**j)
            constant = constant if place else S.Zero
        return scale.up_to(Add(*terms, constant * threshold**power if place < 0 else 0), order)

    def _moment(self, p: Expr, scale: Scale) -> Expr:
        _, b, _, _, first, one = self.args
        if p == b == 0:
            return sympy.zeta(0) * one
        if first != UNKNOWN_MODES:
            return sympy.zeta(alpha * p + beta * b) + first[0] ** p * first[1] ** b - 1
        converges = scale.domain.signs(scale.domain.value(alpha * p + beta * b - 1)) == POSITIVE
        return (PositiveMoment if converges else Moment)(p, b)

    def _meeting(self, j: int) -> Expr:
        a, b, m, _, first, _ = self.args
        if first == UNKNOWN_MODES:
            return Moment(a - m - j, b)
        change = first[0] ** (a - m - j) * first[1] ** b - 1
        return sympy.EulerGamma + (polygamma(0, j + 1) - polygamma(0, m + j)) / alpha + change


class PowerIntegral(Node):
    """`PowerIntegral(a, b, m, κ)` is the integral of the same term over i > 0."""

    is_positive = moves = True

    def _eval_derivative(self, variable: Expr) -> Expr:
        a, b, m, threshold = self.args
        return -m * PowerIntegral(a, b, m + 1, threshold) * threshold.diff(variable)

    def expansion(self, scale: Scale) -> Series:
        a, b, m, threshold = self.args
        power, constant = continuum(a, b, m)
        if m <= 0 or any(scale.domain.sign(scale.domain.value(each)) <= 0 for each in (-power, m + power)):
            raise Unknown("an integral diverges for some α and β")
        return scale.expand(constant * threshold**power)


@cache
def continuum(a: Expr, b: Expr, m: Expr) -> tuple[Expr, Expr]:
    """p and c, where the term's integral over i is c κ^p. With y = κ i^α it is a Mellin transform."""
    return continuum_power(Term(a, b, m), {}), continuum_factor(Term(a, b, m), {})


def terms_of(summand: Expr) -> list[tuple[Expr, Expr, Expr, Expr, Expr]]:
    """As a sum of coefficient · λ^a (v²)^b/(λ + pole)^m, in that order, for one pole."""
    nodes = {node: Dummy(positive=True) for node in summand.atoms(Node)}
    hidden = summand.xreplace(nodes)
    lines = {
        base: sympy.cancel(base.subs(lam, 0) / base.diff(lam))
        for part in sympy.Mul.make_args(sympy.together(hidden))
        for base, exponent in [part.as_base_exp()]
        if not (exponent.is_Integer and exponent > 0) and _is_line(base)
    }
    pole = next(iter(lines.values()), kappa)
    if pole != kappa:
        if len(set(lines.values())) > 1 or moves(pole):
            raise Unknown("a summand has more than one pole")
        changes = {base: base.diff(lam) * (lam + _POLE) for base in lines}
        hidden = sympy.together(hidden).xreplace(changes).xreplace({kappa: _OUTER}).xreplace({_POLE: kappa})
    try:
        terms = split(hidden)
    except UnsupportedSummand as reason:
        raise Unknown(f"the sum of {plain(summand)} has no known expansion") from reason
    shown: dict[Symbol, Expr] = {dummy: node for node, dummy in nodes.items()}
    found = []
    for coefficient, term in terms:
        restored = coefficient.xreplace({kappa: pole, _OUTER: kappa}).xreplace(shown)
        a, b, m = term.lam_power, term.v2_power, term.pole_order
        if m.is_Integer and m < 0:
            parts = ((binomial(-m, j) * pole ** (-m - j), a + j) for j in range(1 - m))
            found += [(restored * factor.xreplace(shown), power, b, S.Zero, S.One) for factor, power in parts]
        else:
            found.append((restored, a, b, m, pole.xreplace(shown) if m else S.One))
    return found


def _is_line(base: Expr) -> bool:
    return bool(base.is_Add and base.is_polynomial(lam) and base.has(lam) and not base.diff(lam).has(lam))
