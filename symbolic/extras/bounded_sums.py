"""The model of eigensums at every κ: each differs from its integral by no more than a bound on one term."""

from collections.abc import Iterator

from sympy import Dummy, Expr, S

from eigencheck.claims.estimates import kernel
from eigencheck.language.operators import ModeIntegral, ModeSum
from eigencheck.language.settings import EXPONENT_RANGES, Range
from eigencheck.language.summands import Term
from eigencheck.language.symbols import alpha, beta, declare, kappa, n, r, z

from ..continuum import terms_of
from ..display import readable
from ..domain import Domain
from ..eigensum import continuum, index_power
from .proofs import ProofModel, require

index = declare("mode_index", "i", "a mode's index, as a real number", positive=True)
share = declare("unknown_share", r"\theta", "some number in (0, 1), which depends on the sum", positive=True)


def models() -> Iterator[ProofModel]:
    """Equation 74's summand has a peak on one side of β = 2α, and only falls on the other."""
    yield BoundedSumsModel(Range(beta, S.One, 2 * alpha))
    yield BoundedSumsModel(Range(beta, 2 * alpha, 2 * alpha + 1, closed=True))


class BoundedSumsModel(ProofModel):
    def __init__(self, betas: Range) -> None:
        super().__init__()
        self._ranges = [
            EXPONENT_RANGES[0],
            betas,
            Range(kappa),
            Range(index),
            Range(r, high=S.One, closed=True),
        ]
        self.domain = Domain(self._ranges)

    def explicit(self, *exprs: Expr) -> list[Expr]:
        if any(expr.has(n) for expr in exprs):
            self.note("Equations 65 and 70 say", n, z / (1 - r))
            exprs = tuple(expr.xreplace({n: kernel().unfold(z) / (1 - r)}) for expr in exprs)
        shares = {node: Dummy(positive=True) for expr in exprs for node in expr.atoms(ModeSum)}
        sums = {node: self._sum(node).xreplace({share: each}) for node, each in shares.items()}
        self.domain = Domain([*self._ranges, *(Range(each, high=S.One) for each in shares.values())])
        return [expr.xreplace(sums) for expr in exprs]

    def _sum(self, node: ModeSum) -> Expr:
        require(len(terms := terms_of(node.operand)) == 1, "the summand is one product of powers")
        factor, term = terms[0]
        require(term.pole_order > 0, "the summand has a pole")
        integral = continuum(term)
        require(
            all(self.domain.strict_sign(each) > 0 for each in integral.conditions), "the integral converges"
        )
        whole = ModeIntegral(node.operand, 0)
        self.note("By a Mellin transform,", whole, readable(factor * integral.value, self.domain))
        reason, gap = self._gap(term)
        self.note(f"{reason} So for some θ in (0, 1),", node, whole + factor * gap)
        return factor * (integral.value + gap)

    def _gap(self, term: Term) -> tuple[str, Expr]:
        """The sum less the integral, for the summand i^t/(1 + κ i^α)^m."""
        t, m = index_power(term), term.pole_order
        log_slope = t - alpha * m * kappa * index**alpha / (1 + kappa * index**alpha)
        require(
            self.domain.strict_sign(self.domain.tidy(log_slope.diff(index))) < 0, "it has at most one peak"
        )
        if self.domain.at_least_zero(-t):
            reason = "The summand falls, so the sum lacks less than the integral over (0, 1)."
            return reason, -share / (t + 1)
        require(
            self.domain.strict_sign(t) > 0 and self.domain.at_least_zero(alpha * m - t), "the peak is bounded"
        )
        reason = (
            "The summand has one peak, so the sum is within that peak's height of the integral. "
            "With y = κ i^α, the height is bounded by way of y^p < (1 + y)^m for 0 < p ≤ m."
        )
        return reason, (2 * share - 1) * kappa ** (-t / alpha)
