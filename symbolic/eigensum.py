"""The continuum approximation of any power-law eigensum, with α and β symbolic.

A term λ^a (v²)^b/(λ + κ)^m is i^t/(1 + κ i^α)^m. Putting y = κ i^α turns its integral over i into a Mellin
transform, which SymPy evaluates together with the strip where it converges. The sum is the inverse
transform against ζ(αs − t). That has one pole at the integral's s = (t + 1)/α, and the next at s = 0,
which leaves O(1). Any mode off the power law changes the sum by O(1) too.
"""

from dataclasses import dataclass
from functools import cache

import sympy
from sympy import Dummy, Expr

from eigencheck.language.summands import Term
from eigencheck.language.symbols import alpha, beta, kappa


@dataclass(frozen=True)
class Continuum:
    """∫₀^∞ term di = constant · κ^−power, provided that each of `conditions` is positive."""

    constant: Expr
    power: Expr
    conditions: tuple[Expr, ...]

    @property
    def value(self) -> Expr:
        return self.constant * kappa**-self.power


def index_power(term: Term) -> Expr:
    """t, the power of i that the term has while κ i^α is small."""
    return alpha * (term.pole_order - term.lam_power) - beta * term.v2_power


@cache
def mellin(pole_order: Expr) -> tuple[sympy.Lambda, tuple[Expr, Expr]]:
    """s ↦ ∫₀^∞ y^(s−1) (1 + y)^−m dy, and the strip of s in which it converges."""
    y, s = Dummy("y", positive=True), Dummy("s")
    transform, strip, condition = sympy.mellin_transform((1 + y) ** -pole_order, y, s)
    if condition is not sympy.true and condition is not True:
        raise ArithmeticError(f"the Mellin transform holds only if {condition}")
    return sympy.Lambda(s, transform), strip


@cache
def continuum(term: Term) -> Continuum:
    power = sympy.factor((index_power(term) + 1) / alpha)
    transform, (low, high) = mellin(term.pole_order)
    return Continuum(transform(power) / alpha, power, (sympy.factor(power - low), sympy.factor(high - power)))
