"""Formulas as a reader would want them in a derivation. Nothing is proved from these forms."""

import sympy
from sympy import Add, Expr, Mul, S

from eigencheck.language import symbols as s

from .domain import Domain


def readable(expr: Expr, domain: Domain) -> Expr:
    """Factored, with each bracket positive where it has a sign, and collected in the noise and in r."""
    factors = [S.One]
    for piece in Mul.make_args(domain.tidy(expr)):
        base, exponent = piece.as_base_exp()
        if base.is_Add and exponent.is_Integer:
            sign = domain.strict_sign(base) or 1
            factors += [S(sign) ** exponent, _collected(sign * base) ** exponent]
        else:
            factors.append(piece)
    product = Mul(*factors)
    return product.replace(sympy.sin, lambda angle: sympy.sin(sympy.factor(angle)))


def _collected(bracket: Expr) -> Expr:
    quiet, noisy = bracket.as_independent(s.relative_noise, s.noise, as_Add=True)
    constant, moving = quiet.as_independent(s.r, as_Add=True)
    return Add(constant, *map(sympy.factor_terms, (moving, noisy)))
