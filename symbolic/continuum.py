"""Lemma 1 as steps of a derivation: eigensums in terms of their integrals."""

import sympy
from sympy import Add, Expr, S

from eigencheck.language.operators import ModeIntegral, ModeSum
from eigencheck.language.summands import Term, UnsupportedSummand, split
from eigencheck.language.symbols import declare
from eigencheck.language.typesetting import latex
from eigencheck.verification.evidence import Step

from .asymptotics import Inconclusive, Remainder
from .display import readable
from .eigensum import continuum, index_power
from .model import Model, step

CONTOUR = "The contour of a Mellin inversion may be moved past its poles."
SLACKS = tuple(declare(f"slack_{j}", f"s_{j}", "a positive slack", positive=True) for j in (1, 2))


def terms_of(summand: Expr) -> tuple[tuple[Expr, Term], ...]:
    try:
        return split(summand)
    except UnsupportedSummand as error:
        raise Inconclusive(str(error)) from error


class ContinuumModel(Model):
    """Its domain has α, β and the slacks."""

    _falling: Term | None = None

    def _continuum(self, term: Term, factor: Expr = S.One) -> Expr:
        if term.pole_order <= 0:
            raise Inconclusive(f"the sum of {term.expr} has no continuum approximation")
        integral = continuum(term)
        if not all(self.domain.strict_sign(condition) > 0 for condition in integral.conditions):
            raise Inconclusive(f"the integral of {term.expr} does not converge on the whole domain")
        conditions = r" \text{ and } ".join(f"{latex(sympy.numer(each))} > 0" for each in integral.conditions)
        value = readable(factor * integral.value, self.domain)
        self.add(
            step(
                "With y = κ i^α, this integral is a Mellin transform.",
                ModeIntegral(factor * term.expr, 0),
                value,
            ),
            Step("It converges on these conditions, which α > 1 and 1 < β < 2α + 1 imply:", conditions),
        )
        return factor * integral.value

    def _eigensum(self, node: ModeSum) -> Expr:
        self.trust(CONTOUR)
        terms = terms_of(node.operand)
        total = Add(*(self._continuum(term, factor) + factor * Remainder(1) for factor, term in terms))
        error = Remainder(Add(*(factor.as_coeff_Mul()[1] for factor, _ in terms)))
        self.note(
            "The transform's next pole, and any first modes, leave",
            node,
            ModeIntegral(node.operand, 0) + error,
        )
        return total

    # Equation 75: the sum of a function that falls from 1 lies between its integrals from 0 and from 1.

    def _falling_from_one(self, summand: Expr) -> tuple[Expr, Expr, Expr]:
        """The integral from 0, and two slacks: from it down to the sum, and on to the integral from 1."""
        (factor, term), *others = terms_of(summand)
        if others or factor != 1 or index_power(term) != 0:
            raise Inconclusive("the summand is not known to fall from 1")
        if self._falling not in (None, term):
            raise Inconclusive("the slacks of two different summands cannot be compared")
        self._falling = term
        self.note(
            "The summand falls strictly from 1 as i grows. So each term lies between the integrals "
            "over the unit intervals beside it, and the integral over (0, 1) is below 1."
        )
        return self._continuum(term), *(slack / (1 + Add(*SLACKS)) for slack in SLACKS)

    def _integral(self, summand: Expr, start: Expr) -> Expr:
        if start == 0:
            return Add(*(self._continuum(term, factor) for factor, term in terms_of(summand)))
        if start != 1:
            raise Inconclusive("only integrals from 0 and from 1 are known")
        whole, to_the_sum, to_the_integral = self._falling_from_one(summand)
        return whole - to_the_sum - to_the_integral

    def _between_integrals(self, summand: Expr) -> Expr:
        whole, to_the_sum, _ = self._falling_from_one(summand)
        return whole - to_the_sum
