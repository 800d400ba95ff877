"""Splitting the summand of a power-law eigensum into the terms that both eigensum routines take."""

from dataclasses import astuple, dataclass
from functools import lru_cache
from operator import add

from sympy import Add, Dummy, Expr, Mul, S, expand, factor

from .operators import Operator
from .symbols import kappa, lam, v2

_SHIFTED = Dummy("shifted", positive=True)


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

    It is put over one denominator first, so that a convergent sum of whole powers never splits into divergent
    ones. Fractional powers can: √(λ + κ) − √κ stays two terms.

    >>> [(factor, term.expr) for factor, term in split(1 / (1 + kappa / lam) ** S.Half - lam / kappa)]
    [(-1/kappa, lam), (1, sqrt(lam)/sqrt(kappa + lam))]
    """
    # An inner sum is a constant here, but SymPy would find its `lam`.
    constants = {each: Dummy() for each in summand.atoms(Operator) if not each.free_symbols & {lam, v2}}
    if constants:
        restored = {symbol: each for each, symbol in constants.items()}
        return tuple((x.xreplace(restored), term) for x, term in split(summand.xreplace(constants)))
    if summand.is_rational_function(lam, v2, kappa):
        return _over_one_denominator(summand)
    classes: dict[Term, Expr] = {}
    for coefficient, term in _over_one_denominator(summand):
        roots = Term(term.lam_power % 1, term.v2_power % 1, term.pole_order % 1)
        classes[roots] = classes.get(roots, S.Zero) + coefficient * term.expr / roots.expr
    # Terms with different roots are independent, so each class has a denominator of its own.
    return tuple(
        (coefficient, Term(*map(add, astuple(roots), astuple(term))))
        for roots, rational in classes.items()
        for coefficient, term in _over_one_denominator(rational)
    )


@lru_cache(maxsize=1024)
def _over_one_denominator(summand: Expr) -> tuple[tuple[Expr, Term], ...]:
    roots = _Roots()
    pole_order, numerator = S.Zero, S.One
    for piece in Mul.make_args(factor(roots.hide(summand))):
        base, exponent = piece.as_base_exp()
        if base == lam + kappa and exponent.is_Rational:
            pole_order -= exponent
        else:
            numerator *= piece
    coefficients: dict[Term, Expr] = {}
    for monomial in Add.make_args(expand(numerator)):
        rest, lam_power = roots.restore(monomial, _SHIFTED).as_coeff_exponent(lam)
        rest, v2_power = rest.as_coeff_exponent(v2)
        rest, shifted_power = rest.as_coeff_exponent(_SHIFTED)
        if rest.free_symbols & {lam, v2, _SHIFTED} or not (lam_power.is_Rational and v2_power.is_Rational):
            raise UnsupportedSummand(
                f"{roots.restore(monomial, lam + kappa)} is not a product of rational powers of lam, v2 and "
                "lam + kappa"
            )
        term = Term(lam_power, v2_power, pole_order - shifted_power)
        coefficients[term] = coefficients.get(term, S.Zero) + rest
    return tuple((coefficient, term) for term, coefficient in coefficients.items() if coefficient != 0)


class _Roots:
    """A symbol for each fractional power. SymPy would take λ^1.234 for a polynomial of degree 617."""

    def __init__(self) -> None:
        self._symbols: dict[tuple[Expr, Expr], Dummy] = {}

    def hide(self, expr: Expr) -> Expr:
        return expr.replace(lambda x: x.is_Pow and x.exp.is_Rational and not x.exp.is_Integer, self._power)

    def restore(self, expr: Expr, shifted: Expr) -> Expr:
        return expr.xreplace(
            {
                symbol: (shifted if base == lam + kappa else base) ** exponent
                for (base, exponent), symbol in self._symbols.items()
            }
        )

    def _power(self, power: Expr) -> Expr:
        constant, varying = factor(power.base).as_independent(
            lam, v2, kappa, *self._symbols.values(), as_Add=False
        )
        hidden = {symbol: key for key, symbol in self._symbols.items()}
        result = constant**power.exp
        for base, count in (each.as_base_exp() for each in Mul.make_args(varying) if each != 1):
            base, inner = hidden.get(base, (base, S.One))
            if base not in (lam, v2, kappa, lam + kappa):
                return power
            whole, fraction = divmod(inner * count * power.exp, S.One)
            result *= base**whole * (
                self._symbols.setdefault((base, fraction), Dummy(positive=True)) if fraction else 1
            )
        return result
