"""The leading term of an eigensum on λ = 1/(i logᵍ i) and v² = i^−β, as κ → 0.

Let M be the index at which λ = κ, and L = log M. The term λ^a (v²)^b/(λ + κ)^m is

    f(i) = i^(s − 1) (log i)^h/(1 + κ/λ)^m,   where s = 1 + m − a − βb and h = g (m − a).

|f′| is at most a multiple of f/i. So the sum differs from the integral by O(1 + ∫ f/i). In the integral put
i = M u. Then log i = L (1 + log u/L), and κ/λ = u (1 + log u/L)^g. By the mean value theorem, dropping the
brackets changes f by a factor 1 + O(1/L), times a power of 1 + |log u|. That power is integrable wherever
the Beta integral converges, which is for 0 < s < m. At the two ends of that strip a stretch of i⁻¹ times a
power of log i takes over, and below it the first modes do. This is Karamata's theorem, with its remainder.
"""

from sympy import Expr, S, gamma, log

from eigencheck.language.extras import log_power
from eigencheck.language.operators import ModeSum
from eigencheck.language.summands import Term
from eigencheck.language.symbols import beta
from eigencheck.language.typesetting import latex, plain

from ..core.domain import Domain
from ..core.growth import Node, Scale
from ..core.series import Series
from ..core.stops import Unknown


def eigenvalue(index: Expr) -> Expr:
    return 1 / (index * log(index) ** log_power)


def require_convergence(term: Term, domain: Domain) -> None:
    """Far out, the term is a multiple of i^−(a + βb) (log i)^−ga."""
    decay = domain.sign(domain.value(term.lam_power + beta * term.v2_power - 1))
    if (decay or domain.sign(domain.value(log_power * term.lam_power - 1))) <= 0:
        raise Unknown(f"the sum of {plain(term.expr)} diverges")


class LogSum(Node):
    """`LogSum(M, a, b, m)` is the sum of a `Term` at κ = `eigenvalue(M)`."""

    is_positive = moves = True

    def expansion(self, scale: Scale) -> Series:
        turning, term = self.args[0], Term(*self.args[1:])
        require_convergence(term, scale.domain)
        if term.pole_order == 0:
            return scale.expand(_Unshifted(term.lam_power, term.v2_power))
        if scale.growth_of(turning) <= 0:
            raise Unknown("a sum is known only as κ → 0")
        leading, error = _leading_term(term, turning, scale.domain)
        return scale.add(scale.expand(leading), Series({}, scale.expand(error).sizes))


def _leading_term(term: Term, turning: Expr, domain: Domain) -> tuple[Expr, Expr]:
    """That of a convergent sum, and the order of the rest."""
    a, b, m, logarithm = term.lam_power, term.v2_power, term.pole_order, log(turning)
    s, h = 1 + m - a - beta * b, log_power * (m - a)
    if (side := domain.sign(domain.value(s))) < 0:
        # The rest is a power of 1/M, times logarithms.
        return _Unshifted(a - m, b), 1 / logarithm
    if side == 0:
        # Up to M it is Σ (log i)^h/i, which may converge.
        if (rise := domain.sign(domain.value(h + 1))) < 0:
            return _Unshifted(a - m, b), logarithm ** (h + 1)
        return logarithm ** (h + 1) / (h + 1) if rise else log(logarithm), 1 + logarithm**h
    if domain.is_nonzero(domain.value(m - s)):
        leading = turning**s * logarithm**h * gamma(s) * gamma(m - s) / gamma(m)
    else:
        # κ^−m ∫ (log i)^−ga/i from M on.
        leading = turning**m * logarithm ** (h + 1) / (log_power * a - 1)
    return leading, leading / logarithm


class _Unshifted(Node):
    """Σ λ^a (v²)^b where that converges: a positive constant."""

    is_positive = True

    def _latex(self, printer: object) -> str:
        a, b = self.args
        return rf"\left({latex(ModeSum(Term(a, b, S.Zero).expr))}\right)"
