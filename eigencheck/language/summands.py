"""Splitting the summand of a power-law eigensum into the terms that both eigensum routines take."""

from dataclasses import dataclass
from functools import lru_cache

from sympy import Add, Expr, Mul, S, expand, factor

from .symbols import kappa, lam, v2


class UnsupportedSummand(Exception):
    """The summand is no sum of products of powers of λ, v² and λ + κ."""


@dataclass(frozen=True)
class Term:
    """λ^lam_power · (v²)^v2_power / (λ + κ)^pole_order, with rational powers."""

    lam_power: Expr
    v2_power: Expr
    pole_order: Expr

    @property
    def expr(self) -> Expr:
        return lam**self.lam_power * v2**self.v2_power / (lam + kappa) ** self.pole_order


@lru_cache(maxsize=1024)
def split(summand: Expr) -> tuple[tuple[Expr, Term], ...]:
    """`summand` as Σ coefficient · term, where no coefficient depends on the mode.

    It is put over one denominator first, so that a convergent sum never splits into divergent ones.
    """
    pole_order, numerator = S.Zero, S.One
    for piece in Mul.make_args(factor(summand, deep=True)):
        base, exponent = piece.as_base_exp()
        if base == lam + kappa and exponent.is_Rational:
            pole_order -= exponent
        else:
            numerator *= piece
    coefficients: dict[Term, Expr] = {}
    for monomial in Add.make_args(expand(numerator)):
        rest, lam_power = monomial.as_coeff_exponent(lam)
        rest, v2_power = rest.as_coeff_exponent(v2)
        if rest.free_symbols & {lam, v2} or not (lam_power.is_Rational and v2_power.is_Rational):
            raise UnsupportedSummand(
                f"{monomial} is not a product of rational powers of lam, v2 and lam + kappa"
            )
        term = Term(lam_power, v2_power, pole_order)
        coefficients[term] = coefficients.get(term, S.Zero) + rest
    return tuple((coefficient, term) for term, coefficient in coefficients.items() if coefficient != 0)
