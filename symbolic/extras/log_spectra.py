"""The model of the spectra 1/(i logᵍ i), where each eigensum is known up to a bounded, positive factor.

Let N be the mode whose eigenvalue is κ. Before it λ + κ is within a factor 2 of λ, and after it of κ. So a
sum is comparable to two integrals of e^(px) x^q in x = log i, whose orders l'Hôpital's rule gives.
"""

from collections.abc import Iterator
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol, exp, log

from eigencheck.claims.estimates import kernel
from eigencheck.language import symbols as s
from eigencheck.language.extras import log_power
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import Range
from eigencheck.language.summands import Term
from eigencheck.language.symbols import beta, declare, kappa, n, r

from ..asymptotics import Inconclusive, Scale
from ..continuum import terms_of
from ..domain import Domain
from .proofs import ProofModel, require

N = declare("turning_mode", "N", "the mode whose eigenvalue is κ", positive=True)
log_N = declare("log_turning_mode", r"(\log N)", "its logarithm", positive=True)
_FACTORS = [
    declare(f"bounded_{j}", rf"\theta_{{{j}}}", "stays between two positive constants", positive=True)
    for j in range(1, 13)
]

_Z, _RISK, _OVERFITTING, _MISSED = (
    kernel().unfold(each).xreplace({s.noise: 0}) for each in (s.z, s.test, s.overfitting, s.bias)
)
_KAPPA = 1 / (N * log_N**log_power)


def models() -> Iterator[ProofModel]:
    """The missed power lies near mode N below β = 3, and in the first modes above it."""
    return map(LogSpectrumModel, (Range(beta, S.One, S(3)), S(3), Range(beta, S(3))))


class _Order(NamedTuple):
    """N^power (log N)^log_power."""

    power: Expr
    log_power: Expr

    @property
    def expr(self) -> Expr:
        return N ** sympy.expand(self.power) * log_N ** sympy.expand(self.log_power)


class LogSpectrumModel(ProofModel):
    large = log_N

    def __init__(self, betas: Range | Expr) -> None:
        super().__init__()
        self._beta, self._where = (beta, str(betas)) if isinstance(betas, Range) else (betas, f"β = {betas}")
        free = [betas] * isinstance(betas, Range)
        fraction = Range(r, high=S.One, closed=True)
        self.domain = Domain(
            [Range(log_power, S.One), *free, fraction, *map(Range, (N, log_N, n, *_FACTORS))]
        )
        self._factors: dict[object, Symbol] = {}
        self.note(
            "Let N be the mode whose eigenvalue is κ. Each θ stays between two positive constants as κ → 0."
        )
        self.trust("A sum whose neighbouring terms have a bounded ratio is comparable to its integral.")

    def scale(self, depth: int) -> Scale:
        return Scale(log_N, self.domain, depth, drifting=tuple(_FACTORS))

    def explicit(self, *exprs: Expr) -> list[Expr]:
        if any(expr.has(s.base_test) for expr in exprs):
            raise Inconclusive(
                "each sum is known only up to a constant factor, so two ridges cannot be compared"
            )
        return [self._in_log_N(self._written(expr)) for expr in exprs]

    def _written(self, expr: Expr) -> Expr:
        if expr.has(s.best_r):
            expr = expr.xreplace({s.best_r: self._best_r()})
        if expr.has(log(n)):
            # n is N times a power of log N, by the order of z.
            require(self._order(terms_of(_Z.operand)[0][1]).power == 1, "log n is comparable to log N")
            expr = expr.xreplace({log(n): self._factor(n) * log_N})
        return expr.replace(Slope, self._slope).xreplace({n: _Z / (1 - r), beta: self._beta})

    def _slope(self, operand: Expr, variable: Expr, _: Expr) -> Expr:
        require(variable == r and not operand.has(r), "the slope is in r")
        self.note("r = 1 − z/n, so a slope in r is that in κ, times", -n / Slope(s.z, kappa))
        return -n * operand.diff(kappa) / _Z.diff(kappa)

    def _in_log_N(self, expr: Expr) -> Expr:
        written = self._in_orders(expr)
        require(not written.has(N), "the powers of N cancel")
        return written

    def _in_orders(self, expr: Expr) -> Expr:
        return self.domain.tidy(expr.replace(ModeSum, self._sum).xreplace({kappa: _KAPPA}))

    def _factor(self, key: object) -> Symbol:
        require(len(self._factors) < len(_FACTORS), "there are few enough sums")
        return self._factors.setdefault(key, _FACTORS[len(self._factors)])

    def _sum(self, summand: Expr) -> Expr:
        total = S.Zero
        for coefficient, term in terms_of(summand):
            size = self._factor(term) * self._order(term).expr
            self.note(
                f"For {self._where}," if term.v2_power else "By l'Hôpital's rule,", ModeSum(term.expr), size
            )
            total += coefficient * size
        return total

    def _order(self, term: Term) -> _Order:
        """The larger of the sum's parts before and after mode N."""
        m = term.pole_order
        before = self._integral(term.lam_power - m, term.v2_power, direction=1)
        tail = self._integral(term.lam_power, term.v2_power, direction=-1)
        after = _Order(tail.power + m, tail.log_power + log_power * m)
        gap = next(
            (
                x
                for x in map(sympy.expand, (before.power - after.power, before.log_power - after.log_power))
                if x != 0
            ),
            S.One,
        )
        require(bool(sign := self.domain.strict_sign(gap)), "one part of a sum is the larger")
        return before if sign > 0 else after

    def _integral(self, lam_power: Expr, v2_power: Expr, direction: int) -> _Order:
        """Of λ^a (v²)^b di, up to mode N if `direction` is 1, and from it on if −1."""
        p, q, x = 1 - lam_power - self._beta * v2_power, -log_power * lam_power, log_N
        if direction > 0 and self.domain.strict_sign(p) < 0:
            return _Order(S.Zero, S.Zero)
        order = _Order(p, q if p != 0 else q + 1)
        slope = (exp(p * x) * x**order.log_power).diff(x) / (exp(p * x) * x**q)
        limit, rest = Add(*map(sympy.powsimp, Add.make_args(sympy.expand(slope)))).as_independent(
            x, as_Add=True
        )
        require(
            not (rest * x).has(x) and self.domain.strict_sign(limit) == direction, "a sum has a known order"
        )
        return order

    def _best_r(self) -> Expr:
        scale, slope = self.scale(1), kappa * log(_RISK).diff(kappa)
        by_n = self._in_orders(slope.diff(n) / _OVERFITTING**2)
        least = scale.expand(self._in_log_N(slope.xreplace({n: _Z})))
        exponent, coefficient = scale.leading(least)
        require(
            self.domain.at_least_zero(by_n) and self.domain.strict_sign(coefficient) > 0, "the risk rises"
        )
        self.note(
            "The slope of log risk in log κ grows with n, and n ≥ z. At n = z its leading term is positive. "
            "So at every n the risk rises with the ridge, for as long as κ is below some κ₀. That term is",
            self.domain.tidy(coefficient) * log_N**exponent,
        )
        at_zero_ridge = scale.expand(self._in_log_N(_OVERFITTING.xreplace({n: _Z})))
        power = self._in_orders(_MISSED).as_coeff_exponent(N)[1]
        require(
            scale.leading(at_zero_ridge)[0] == 0 > self.domain.strict_sign(power),
            "the ridgeless risk vanishes",
        )
        require(self.domain.strict_sign(self._in_orders(_MISSED.diff(kappa))) > 0, "the missed power rises")
        self.note(
            "Past κ₀ the risk exceeds the power that is missed at κ₀, while the ridgeless risk tends to 0. "
            "So for all large n,",
            s.best_r,
            S.Zero,
        )
        return S.Zero
