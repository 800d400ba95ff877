"""The whole small-κ series of a power-law eigensum, from the poles of its Mellin transform.

    Σᵢ i^t/(1 + κ i^α)^m = (1/2πi) ∫ M(s) κ^−s ζ(αs − t) ds,    M(s) = Γ(s) Γ(m − s)/Γ(m).

ζ's pole gives the continuum term, and M's pole at s = −j gives a multiple of κʲ ζ(−αj − t). Where two poles
meet, each term is infinite. Multiplying the summand by i^(αε) parts them; their 1/ε cancel, and each keeps
its finite part, which is where log κ comes from. The series is asymptotic, and need not converge.
"""

from collections.abc import Mapping
from functools import cache

import sympy
from sympy import Dummy, EulerGamma, Expr, Symbol, gamma, zeta

from eigencheck.language.summands import Term
from eigencheck.language.symbols import alpha, beta, kappa

#: Values or formulas for α and β. Those that it leaves out stay symbolic.
Exponents = Mapping[Symbol, Expr]

_ORDER = Dummy("m", positive=True)


def index_power(term: Term) -> Expr:
    """t, the power of i that the term has while κ i^α is small."""
    return alpha * (term.pole_order - term.lam_power) - beta * term.v2_power


@cache
def _mellin() -> sympy.Lambda:
    """s ↦ ∫₀^∞ y^(s−1) (1 + y)^−m dy."""
    y, s = Dummy("y", positive=True), Dummy("s")
    return sympy.Lambda(s, sympy.mellin_transform((1 + y) ** -_ORDER, y, s)[0])


def continuum_power(term: Term, exponents: Exponents) -> Expr:
    """The power of κ in the continuum term."""
    return sympy.cancel((-(index_power(term) + 1) / alpha).xreplace(exponents))


def continuum_factor(term: Term, exponents: Exponents) -> Expr:
    """What multiplies that power of κ. It has a log κ where poles meet."""
    return _finite_part(term.pole_order, -continuum_power(term, exponents)) / alpha.xreplace(exponents)


def zeta_factor(term: Term, j: int, exponents: Exponents) -> Expr:
    """What multiplies κʲ."""
    argument = sympy.expand((-alpha * j - index_power(term)).xreplace(exponents))
    return sympy.binomial(-term.pole_order, j) * (EulerGamma if argument == 1 else zeta(argument))


@cache
def _finite_part(pole_order: Expr, s: Expr) -> Expr:
    """The constant term of M(s + ε) κ^−ε in ε."""
    if _is_pole(pole_order):
        return sympy.S.Zero
    epsilon = Dummy("epsilon")
    transform = _mellin()(s + epsilon).subs(_ORDER, pole_order)

    def shifted(argument: Expr) -> Expr:
        centre = sympy.factor(argument.subs(epsilon, 0))
        if not _is_pole(centre):
            return gamma(centre + epsilon * argument.diff(epsilon))
        return gamma(argument + 1 - centre) / sympy.rf(argument, 1 - centre)

    transform = transform.replace(gamma, shifted)
    if not (_is_pole(s) or _is_pole(pole_order - s)):
        return transform.subs(epsilon, 0)
    return sympy.expand((epsilon * transform * kappa**-epsilon).diff(epsilon).subs(epsilon, 0))


def _is_pole(argument: Expr) -> bool:
    return bool(argument.is_Integer and argument <= 0)
