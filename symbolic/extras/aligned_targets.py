"""The model of any spectrum whose v²/λ does not rise as λ falls.

A polynomial of degree 2 in eigensums is a sum over single modes and pairs of modes. So it is positive for
every spectrum if it is so, coefficient by coefficient, for two modes with free multiplicities.
"""

import sympy
from sympy import Dummy, Expr, Mul, Poly

from eigencheck.claims.estimates import kernel
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import Range
from eigencheck.language.symbols import declare, kappa, lam, n, v2, z

from ..display import readable
from ..domain import Domain
from .proofs import ProofModel, require

spare = declare("ridge_share", r"\frac{\delta}{\kappa}", "n − z", positive=True)
magnitude = declare("magnitude", "P", "a positive quantity", positive=True)
lower = declare("lower_eigenvalue", r"\lambda_j", "the smaller eigenvalue of a pair", positive=True)
gap = declare("eigenvalue_gap", r"(\lambda_i - \lambda_j)", "how far the other exceeds it", nonnegative=True)
ratio = declare("lower_ratio", r"\rho_j", "v²/λ of the smaller one", positive=True)
lead = declare("ratio_gap", r"(\rho_i - \rho_j)", "how far the other's exceeds it", nonnegative=True)

_PAIR = {
    Dummy(): {lam: lower + gap, v2: (ratio + lead) * (lower + gap)},
    Dummy(): {lam: lower, v2: ratio * lower},
}


class AlignedModel(ProofModel):
    def __init__(self) -> None:
        super().__init__()
        positive = map(Range, (kappa, spare, magnitude, lower, ratio))
        self.domain = Domain([*positive, Range(gap, closed=True), Range(lead, closed=True)])

    def explicit(self, *exprs: Expr) -> list[Expr]:
        require(len(set().union(*(expr.atoms(Slope) for expr in exprs))) == 1, "there is one slope")
        return [expr.replace(Slope, self._signed_slope) for expr in exprs]

    def _signed_slope(self, operand: Expr, variable: Expr, held: tuple[Expr, ...]) -> Expr:
        require(variable == kappa and tuple(held) == (n,), "the slope is in κ, at fixed n")
        slope = operand.diff(kappa).xreplace({n: kernel().unfold(z) + spare})
        sums = {node: Dummy() for node in slope.atoms(ModeSum)}
        self.note("With n = z + δ/κ, the slope is a product of polynomials of degree 2 or less in eigensums.")
        sign = 1
        for piece in Mul.make_args(sympy.factor(slope.xreplace(sums))):
            base, exponent = piece.as_base_exp()
            sign *= self._sign(base, sums) ** abs(exponent)
        self.note("Each is a sum over single modes and pairs, and all terms of it have one sign.")
        return sign * magnitude

    def _sign(self, polynomial: Expr, sums: dict[ModeSum, Dummy]) -> int:
        require(Poly(polynomial, *sums.values()).total_degree() <= 2, "no term involves three modes")
        over_the_pair = {
            dummy: sum(count * node.operand.xreplace(mode) for count, mode in _PAIR.items())
            for node, dummy in sums.items()
        }
        written = polynomial.xreplace(over_the_pair)
        (first, second), none = _PAIR, dict.fromkeys(_PAIR, 0)
        orders = [(), (second,), (second, second), (first, second)]
        coefficients = [
            written.diff(*order).xreplace(none) if order else written.xreplace(none) for order in orders
        ]
        signs = [self.domain.sign(each) for each in coefficients]
        directions = {each.direction if each else None for each in signs} - {0}
        require(
            len(directions) == 1 and any(each and each.strict for each in signs[:-1]), "a factor has one sign"
        )
        if not self.domain.is_zero(coefficients[-1]):
            pair = readable(coefficients[-1], self.domain)
            self.note("With ρ = v²/λ, a pair with λᵢ ≥ λⱼ adds a term that has the sign of the others:", pair)
        return int(directions.pop() or 0)
