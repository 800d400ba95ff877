"""Eigensums of kernel regression as combinations of a few unknown sums of positive terms."""

from collections.abc import Callable, Iterable

from sympy import Add, Dummy, Expr, S, Symbol, binomial

from eigencheck.language.operators import ModeIntegral, ModeSum
from eigencheck.language.summands import Term, UnsupportedSummand, split
from eigencheck.language.symbols import declare, kappa

from ..core.stops import Unknown

#: λ/(λ + κ), whose sum is z.
LEARNED = Term(S.One, S.Zero, S.One)


def terms_of(summand: Expr) -> list[tuple[Expr, Term]]:
    """As `split` gives them. A sum inside the summand goes into the coefficients."""
    hidden = {inner: Dummy(real=True) for inner in summand.atoms(ModeSum, ModeIntegral)}
    shown = {name: inner for inner, name in hidden.items()}
    try:
        return [(coefficient.xreplace(shown), term) for coefficient, term in split(summand.xreplace(hidden))]
    except UnsupportedSummand as reason:
        raise Unknown(str(reason)) from None


def term_by_term(expr: Expr, total: Callable[..., Expr]) -> Expr:
    """With `total(term)` for the sum of each term, and `total(term, start)` for its integral."""
    if isinstance(expr, ModeSum | ModeIntegral):
        parts = terms_of(expr.operand)
        return Add(*(term_by_term(x, total) * total(term, *expr.args[1:]) for x, term in parts))
    if not expr.has(ModeSum, ModeIntegral):
        return expr
    return expr.func(*(term_by_term(each, total) for each in expr.args))


def terms_in(formulas: Iterable[Expr]) -> list[Term]:
    """Those of their sums."""
    nodes = sorted(set().union(*(formula.atoms(ModeSum) for formula in formulas)), key=str)
    return list(dict.fromkeys(term for node in nodes for _, term in terms_of(node.operand)))


class PositiveSums:
    """A positive symbol for the sum of each basic term. That the sums converge is for the caller to show.

    The terms are put over their highest power of λ + κ. So what holds term by term, such as q < z, can be
    seen in the symbols. A basic term is at most a multiple of the one it came from, so its sum converges too.
    """

    def __init__(self, terms: Iterable[Term], letter: str = "S") -> None:
        self._terms = list(terms)
        basic = dict.fromkeys(each for term in self._terms for _, each in self._raised(term))
        self.symbols = {term: _unknown(letter, number) for number, term in enumerate(basic, 1)}

    def of_term(self, term: Term) -> Expr:
        return Add(*(coefficient * self.symbols[each] for coefficient, each in self._raised(term)))

    def _raised(self, term: Term) -> list[tuple[Expr, Term]]:
        gaps = (each.pole_order - term.pole_order for each in self._terms if each.v2_power == term.v2_power)
        rise = max(gap for gap in gaps if gap.is_Integer)
        return [
            (
                binomial(rise, j) * kappa ** (rise - j),
                Term(term.lam_power + j, term.v2_power, term.pole_order + rise),
            )
            for j in range(rise + 1)
        ]


def _unknown(letter: str, number: int) -> Symbol:
    name = f"{letter}_{number}"
    return declare(
        f"unknown_{name}", f"{letter}_{{{number}}}", "a sum of positive terms", name, positive=True
    )
