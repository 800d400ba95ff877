"""The model of exact power laws, one order past the paper, and on both sides of β = 2α + 1.

The risk comes from the Mellin series of its sums. The best ridge and the threshold each come from one Newton
step on the risk's slope, from their leading values.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple, TypeAlias

import sympy
from sympy import Add, Expr, S, log

from eigencheck.claims.estimates import power_law
from eigencheck.language import symbols as s
from eigencheck.language.extras import ExactPowerLaw
from eigencheck.language.operators import ModeSum, RootOrZero
from eigencheck.language.settings import EXPONENT_RANGES, Range, Setting
from eigencheck.language.statements import Growth, Statement
from eigencheck.language.symbols import alpha, beta, declare, kappa, n, r, relative_noise
from eigencheck.verification.evidence import Step

from ..asymptotics import Remainder, Scale, Series
from ..continuum import CONTOUR, terms_of
from ..display import readable
from ..domain import Domain
from ..explicit import size
from ..optimum import root
from .mellin_series import continuum_factor, continuum_power, zeta_factor
from .proofs import ProofModel, require

log_n = declare("log_n", r"\log n", "grows more slowly than any power of n", positive=True)
h = declare("inverse_n", "h", "1/n, kept as a parameter so that nothing is expanded in it", nonnegative=True)

#: A range of β, or its one value.
Betas: TypeAlias = Range | Expr

_UNFOLD = power_law().unfold
_EDGE = 2 * alpha + 1
_RANGES = {"rough": EXPONENT_RANGES[1], "edge": _EDGE, "smooth": Range(beta, _EDGE)}
# Which of n^−β and n^−2α is the larger.
_BY_LARGER_ERROR = (Range(beta, S.One, 2 * alpha), 2 * alpha, Range(beta, 2 * alpha, _EDGE))


def models(setting: ExactPowerLaw, statement: Statement) -> Iterator[ProofModel]:
    betas = _RANGES[setting.targets]
    unexpanded = any(map(_is_shifted_n, setting.unfold(statement.rhs).atoms(Add)))
    parts = _BY_LARGER_ERROR if isinstance(statement, Growth) and setting.targets == "rough" else [betas]
    return (ExactPowerLawModel(betas, unexpanded, part, setting.interior) for part in parts)


def _exponents(betas: Betas) -> dict[Expr, Expr]:
    return {} if isinstance(betas, Range) else {beta: betas}


def _is_shifted_n(expr: Expr) -> bool:
    return bool(expr.is_Add and expr.has(n) and expr.is_polynomial(n) and sympy.degree(expr, n) == 1)


@cache
def _domain(betas: Betas) -> Domain:
    fractions = (Range(each, high=S.One, closed=True) for each in (r, root, h))
    exponents = EXPONENT_RANGES[:1] + (betas,) * isinstance(betas, Range)
    return Domain(
        [*exponents, *fractions, Range(relative_noise, closed=True), *map(Range, (kappa, n, log_n))]
    )


class SumsModel(ProofModel):
    """Eigensums as κ → 0, to their first ζ term."""

    large = size

    def __init__(self, betas: Betas = _RANGES["rough"], unexpanded: bool = False) -> None:
        super().__init__()
        self._unexpanded, self._exponents = unexpanded, _exponents(betas)
        self.domain = _domain(betas)

    def explicit(self, *exprs: Expr) -> list[Expr]:
        self.note("Write the limit as N → ∞, with", kappa, 1 / size)
        return [expr.replace(ModeSum, self._sum).xreplace({kappa: 1 / size}) for expr in exprs]

    def _sum(self, summand: Expr) -> Expr:
        self.trust(CONTOUR)
        exponents, total, shown = self._exponents, S.Zero, S.Zero
        for factor, term in terms_of(summand):
            power = continuum_power(term, exponents)
            require(self.domain.strict_sign(term.pole_order + power) > 0, "the sum converges")
            constant = zeta_factor(term, 0, exponents)
            if self.domain.strict_sign(power) > 0:
                # Where the continuum term meets the next ζ term they make κ log κ, and κ^(1/α) exceeds that.
                integral, rest = S.Zero, kappa**power + kappa ** (1 / alpha)
            else:
                require(power == 0 or self.domain.strict_sign(power) < 0, "the poles keep their order")
                integral, rest = continuum_factor(term, exponents) * kappa**power, kappa
            shown += readable(factor * integral, self.domain) + factor * constant + Remainder(factor * rest)
            if self._unexpanded and constant.is_number:
                constant *= n * h
            total += factor * (integral + constant + Remainder(rest))
        self.note("The poles of the Mellin transform give", ModeSum(summand), shown)
        return total


class _Derivation(NamedTuple):
    kappa: Expr
    overfitting: Expr
    risk: Series
    steps: list[Step]


class ExactPowerLawModel(SumsModel):
    """The risk is derived for all of `betas`, and the statement is judged on that `part` of them.

    With `unexpanded`, terms of relative size 1/n are kept whole, through h.
    """

    def __init__(self, betas: Betas, unexpanded: bool, part: Betas, interior: bool = False) -> None:
        super().__init__(part, unexpanded)
        self._betas, self._interior, self._on_the_edge = betas, interior, betas == _EDGE
        self.large = log_n if self._on_the_edge else n
        self._depth = 2 if betas == _RANGES["rough"] and not unexpanded else 1

    def scale(self, depth: int) -> Scale:
        return Scale(self.large, self.domain, self._depth, drifting=(h,))

    def unfold(self, setting: Setting, expr: Expr) -> Expr:
        """The risk stays one symbol, so that it is derived once."""
        others = tuple(pair for pair in setting.definitions if pair[0] != s.test)
        return replace(setting, definitions=others).unfold(expr).xreplace(self._exponents)

    def explicit(self, *exprs: Expr) -> list[Expr]:
        self._derived = _derivation(self._betas, self._unexpanded)
        self.add(*self._derived.steps)
        self.trust(CONTOUR)
        written = [self._write(expr).xreplace(self._exponents) for expr in exprs]
        if self._interior:
            slope = self._terms()[0].diff(r).subs(r, root)
            noise = self.domain.tidy(-slope.subs(relative_noise, 0) / slope.diff(relative_noise))
            self.note("Above the threshold the leading term is stationary at r∗, so", relative_noise, noise)
            written = [expr.xreplace({relative_noise: noise}) for expr in written]
        return self._in_log_n(*written) if self._on_the_edge else written

    def _write(self, expr: Expr) -> Expr:
        if self._unexpanded:
            expr = expr.replace(_is_shifted_n, lambda line: n * (line.diff(n) + line.subs(n, 0) * h))
        quantities: dict[Expr, Callable[[], Expr]] = {
            s.test: self._risk,
            s.base_test: lambda: self._risk().xreplace({r: 0, relative_noise: 0}),
            s.best_r: self._best_r,
            s.critical_noise: self._critical_noise,
            kappa: lambda: self._derived.kappa,
        }
        expr = expr.replace(RootOrZero, self._root_of).replace(ModeSum, self._sum)
        return expr.xreplace({each: quantities[each]() for each in quantities if each in expr.free_symbols})

    def _in_log_n(self, *sides: Expr) -> list[Expr]:
        """Both sides over the allowance. No power of n may be left, so that log n is the large variable."""
        *compared, allowance = (side.xreplace({log(n): log_n}) for side in sides)
        unit = allowance.as_independent(log_n, as_Add=False)[0]
        scaled = [sympy.powsimp(sympy.expand_power_base(side / unit)) for side in (*compared, allowance)]
        require(not any(side.has(n) for side in scaled), "the powers of n cancel")
        return scaled

    # The risk.

    def derive(self) -> _Derivation:
        scale = Scale(n, self.domain, self._depth, drifting=(h,))
        integral, rest = self._sum(_UNFOLD(s.z).operand).as_independent(Remainder, as_Add=True)
        constant, moving = integral.as_independent(kappa, as_Add=True)
        factor, power = moving.as_coeff_exponent(kappa)
        leading = (n * (1 - r) / factor) ** (1 / power)
        solved = ((n * (1 - r) - constant - rest.xreplace({kappa: leading})) / factor) ** (1 / power)
        at_kappa = {log(kappa): sympy.expand_log(log(leading), force=True) + Remainder(1 / n), kappa: solved}

        def series(text: str, name: Expr, expr: Expr) -> Series:
            found = scale.expand(expr.xreplace(at_kappa).xreplace({log(n): log_n}))
            tidied = Series({e: readable(c, self.domain) for e, c in found.terms.items()}, found.errors)
            self.note(text, name, scale.as_expr(tidied))
            return tidied

        implicit = series("Equations 65 and 70 say z = n(1 − r). So", kappa, kappa)
        coefficient = _UNFOLD(s.overfitting).replace(ModeSum, self._sum)
        overfitting = scale.as_expr(series("Equation 67 becomes", s.overfitting, coefficient))
        missed = (_UNFOLD(s.bias) - _UNFOLD(s.noise)).replace(ModeSum, self._sum)
        noiseless = overfitting * scale.as_expr(
            scale.expand(missed.xreplace(at_kappa).xreplace({log(n): log_n}))
        )
        base = scale.as_expr(series("At zero ridge and noise,", s.base_test, noiseless.xreplace({r: 0})))
        risk = series(
            "Equations 66 and 71 then give", s.test, noiseless + overfitting * relative_noise * base
        )
        if self._unexpanded:
            self.note("This holds uniformly in h ∈ [0, 1), and so at", h, 1 / n)
        return _Derivation(scale.as_expr(implicit), overfitting.subs(h, 0), risk, self.steps)

    def _risk(self) -> Expr:
        if not self._on_the_edge:
            return self.scale(1).as_expr(self._derived.risk)
        ((exponent, coefficient),) = self._derived.risk.terms.items()
        # The sums are linear in log n, so the remainder is at most log n over a power of n.
        return n**exponent * (coefficient + Remainder(1 / log_n))

    # The optimum.

    def _terms(self) -> tuple[Expr, Expr, Expr]:
        """The risk's leading coefficient, the other terms in its units, and a Newton step's error."""
        scale = self.scale(1)
        series = self._derived.risk
        if self._on_the_edge:
            series = scale.expand(*series.terms.values())
        first = next(e for e in series.terms if scale.sizes(series) == {e})
        others = {sympy.expand(e - first): c for e, c in series.terms.items() if e != first}
        errors = [self.large ** (e - first) for e in series.errors]
        error = Add(*errors, *(self.large ** (e + f) for e in others for f in others))
        return series.terms[first], scale.as_expr(Series(others)), error

    def _newton_step(self, variable: Expr, place: dict[Expr, Expr]) -> Expr:
        self.trust(
            "The error terms are analytic in r and in the noise, so their derivatives have the same order."
        )
        leading, others, error = self._terms()
        return (-others.diff(r) / leading.diff(r).diff(variable)).xreplace(place) + Remainder(error)

    def _best_r(self) -> Expr:
        leading, others, error = self._terms()
        in_n = Scale(n, self.domain)
        weight = in_n.leading(in_n.expand(self._derived.overfitting))[1]
        rise = self.domain.tidy((leading.diff(r) / weight**2).diff(r))
        require(self.domain.strict_sign(rise) > 0, "the leading term has one minimum")
        self.note(
            "The leading term's slope, over the overfitting coefficient squared, rises with r at this rate. "
            "So it has one minimum r∗, which is a simple root of the slope, or 0.",
            readable(rise, self.domain),
        )
        self.trust(
            "Near a fitting ratio of 1 the risk exceeds any fixed multiple of the least, as in Lemma 9."
        )
        step = self._newton_step(r, {r: root})
        if not self._interior:
            # At r∗ = 0 the step may point out of the range, so only its size is kept.
            return root + Remainder(Remainder(others) + error)
        self.note("The other terms move it by one Newton step, up to", Remainder(error))
        return root + step

    def _root_of(self, equation: Expr) -> Expr:
        ratio = self.domain.tidy(equation / self._terms()[0].diff(r))
        require(
            bool(self.domain.strict_sign(ratio)), "the equation has the roots of the leading term's slope"
        )
        self.note(
            "The stated equation is that slope times a factor of one sign:", readable(ratio, self.domain)
        )
        return root

    def _critical_noise(self) -> Expr:
        slope = self._terms()[0].diff(r).xreplace({r: 0})
        require(self.domain.strict_sign(slope.diff(relative_noise)) < 0, "noise favours a ridge")
        leading = self.domain.tidy(-slope.subs(relative_noise, 0) / slope.diff(relative_noise))
        self.note("The leading term is flat at r = 0 when", relative_noise, leading)
        self.note("The other terms move that by one Newton step.")
        return leading + self._newton_step(relative_noise, {r: S.Zero, relative_noise: leading})


@cache
def _derivation(betas: Betas, unexpanded: bool) -> _Derivation:
    return ExactPowerLawModel(betas, unexpanded, betas).derive()
