"""The model of power laws: the chain from Lemma 1's integrals to Lemma 10 and its optimum.

Nothing here is a printed result. Each link is computed from the definitions and the link before it.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

import sympy
from sympy import Add, Expr, S

from eigencheck.claims.estimates import power_law
from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeIntegral, ModeSum, RootOrZero, Slope
from eigencheck.language.settings import EXPONENT_RANGES, NoiseRule, PowerLaw, Range, RidgeRule, Setting
from eigencheck.language.statements import Inequality, Statement
from eigencheck.language.summands import split
from eigencheck.language.symbols import declare
from eigencheck.verification.evidence import Step

from . import optimum
from .asymptotics import Inconclusive, Remainder, Scale, Series
from .continuum import SLACKS, ContinuumModel
from .display import readable
from .domain import Domain, Place
from .eigensum import continuum
from .model import Example, Model

u = declare("learned_fraction", "u", "Lemma 1's z, over n", positive=True)
theta = declare("shrink_rate", r"\theta", "u may be as small as n^−θ", nonnegative=True)
noise_rate = declare("noise_rate", "s", "the relative noise grows as n^s", positive=True)
noise_factor = declare("noise_factor", "w", "the relative noise over n^s", positive=True)

RATIO_RANGE = Range(s.r, high=S.One, closed=True)
_UNFOLD = power_law().unfold
_Z = _UNFOLD(s.z)
_ABOUT_THE_OPTIMUM = {s.best_r, s.best_test, s.critical_noise}


@cache
def _domain(*ranges: Range) -> Domain:
    return Domain(ranges)


def models(setting: PowerLaw, statement: Statement) -> Iterator[Model]:
    """Without noise the optimum is explicit, but has one formula on each side of β = α."""
    if setting.noise == "zero" and setting.ridge == "best":
        yield PowerLawModel(setting, statement, Range(s.beta, S.One, s.alpha))
        yield PowerLawModel(setting, statement, Range(s.beta, s.alpha, 2 * s.alpha + 1, closed=True))
        return
    if setting.ridge == "any" and any(side.free_symbols & _ABOUT_THE_OPTIMUM for side in statement.sides()):
        fixed = PowerLawModel(replace(setting, ridge="fixed-ratio"), statement, EXPONENT_RANGES[1])
        if _is_bounded_below_the_excess(statement):
            fixed.trust(
                "Beyond a fitting ratio of 1 − c the risk exceeds any fixed multiple of the least (Lemma 5)."
            )
            yield fixed
            return
        # A fixed ratio may still refute it.
        yield fixed
    yield PowerLawModel(setting, statement, EXPONENT_RANGES[1])


def _is_bounded_below_the_excess(statement: Statement) -> bool:
    """Whether it says that the risk over the least exceeds a formula which stays finite up to r = 1."""
    bound = statement.setting.unfold(statement.rhs).replace(sympy.exp, lambda x: sympy.Dummy() * x)
    return bool(
        isinstance(statement, Inequality)
        and (statement.lhs, statement.direction) == (s.test / s.best_test, 1)
        and not bound.has(s.kappa, s.delta)
        and bound.is_polynomial(s.r)
    )


class PowerLawModel(ContinuumModel):
    large = s.n
    useful_depth = 1

    def __init__(self, setting: PowerLaw, statement: Statement | None, beta_range: Range) -> None:
        super().__init__()
        self._setting, self._ridge = setting, setting.ridge
        self._takes_no_limit = statement is not None and not statement.is_asymptotic
        by_ridge = {"any": [Range(u, high=S.One), Range(theta, closed=True)], "fixed-ratio": [RATIO_RANGE]}
        by_noise = {
            "relative": [Range(s.relative_noise, closed=True)],
            "constant": [Range(s.noise)],
            "dominant": [Range(noise_factor), Range(noise_rate)],
        }
        self._sampled = (
            EXPONENT_RANGES[0],
            beta_range,
            *by_ridge.get(self._ridge, ()),
            *by_noise.get(setting.noise, ()),
        )
        self.domain = _domain(*self._sampled, *optimum.RANGES, Range(s.kappa), *map(Range, SLACKS))
        self._written: dict[Expr, Expr] = {}

    def scale(self, depth: int) -> Scale:
        return Scale(s.n, self.domain, depth, (u, theta) if self._ridge == "any" else None)

    def examples(self) -> Iterator[Example]:
        return map(self.example, _domain(*self._sampled).places())

    def unfold(self, setting: Setting, expr: Expr) -> Expr:
        """The risk stays one symbol, so that it is derived once and shown as a step."""
        others = tuple(pair for pair in setting.definitions if pair[0] != s.test)
        # The risks under these logarithms are positive.
        return sympy.logcombine(replace(setting, definitions=others).unfold(expr), force=True)

    def explicit(self, *exprs: Expr) -> list[Expr]:
        if self._takes_no_limit and any(expr.has(ModeIntegral) for expr in exprs):
            return [
                expr.replace(ModeIntegral, self._integral).replace(ModeSum, self._between_integrals)
                for expr in exprs
            ]
        return [self._write(self.domain.resolved(expr)) for expr in exprs]

    def _write(self, expr: Expr) -> Expr:
        if expr not in self._written:
            self._written[expr] = self._derive(expr)
        return self._written[expr]

    def _derive(self, expr: Expr) -> Expr:
        if isinstance(expr, ModeSum):
            return self._write(self._eigensum(expr))
        if isinstance(expr, ModeIntegral):
            if expr.args[1] != 0:
                raise Inconclusive("only integrals from 0 are known as n grows")
            return self._write(self._integral(*expr.args))
        if isinstance(expr, Slope):
            return self._slope(expr)
        if isinstance(expr, RootOrZero):
            return self._optimum().root_of(expr.operand.xreplace(self._noiseless()), self)
        if isinstance(expr, Remainder):
            return Remainder(self._write(expr.operand), expr.args[1])
        if expr.is_Symbol:
            return self.quantities().get(expr, lambda: expr)()
        return expr.func(*map(self._write, expr.args)) if expr.args else expr

    def quantities(self) -> dict[Expr, Callable[[], Expr]]:
        """How each symbol that is not free is derived."""
        return {
            s.kappa: self._kappa,
            s.r: self._r,
            s.delta: self._delta,
            s.relative_noise: self._relative_noise,
            s.test: self._test,
            s.base_test: lambda: self._borrow("zero", "zero"),
            s.best_r: self._best_r,
            s.best_test: self._best_test,
            s.critical_noise: self._critical_noise,
        }

    def _shown(self, text: str, quantity: Expr, expr: Expr) -> Expr:
        """`expr` as its tidied terms and a remainder, recorded as a step."""
        scale = self.scale(1)
        series = scale.expand(expr)
        tidied = Series({e: readable(c, self.domain) for e, c in series.terms.items()}, series.errors)
        self.note(text, quantity, scale.as_expr(tidied))
        return scale.as_expr(series)

    # κ, the fitting ratio and the noise.

    def _kappa(self) -> Expr:
        ((_, term),) = split(_Z.operand)
        self._continuum(term)
        integral = continuum(term)
        if self._ridge == "any":
            learned = u * s.n
            text = "Let u be the integral for z, over n. It is at most 1 + O(1/n), and may be tiny. Then"
        elif self._ridge in ("constant", "sublinear"):
            raise Inconclusive("κ has no closed form under this rule for the ridge")
        else:
            learned = s.n * (1 - self._write(s.r)) + Remainder(1)
            text = "Equations 65 and 70 say z = n(1 − r). Solving Lemma 1's z for κ,"
        return self._shown(text, s.kappa, (learned / integral.constant) ** (-1 / integral.power))

    def _r(self) -> Expr:
        if self._ridge == "any":
            return self._shown("Equations 65 and 70 say r = 1 − z/n, so", s.r, 1 - self._write(_Z) / s.n)
        if self._ridge == "best":
            return self._write(s.best_r)
        return S.Zero if self._ridge == "zero" else s.r

    def _delta(self) -> Expr:
        return self._write(s.r * s.n * s.kappa)

    def _noiseless(self) -> Place:
        return {s.relative_noise: S.Zero} if self._setting.noise == "zero" else {}

    def _relative_noise(self) -> Expr:
        if self._setting.noise == "constant":
            return s.noise / self._write(s.base_test)
        return {"zero": S.Zero, "dominant": noise_factor * s.n**noise_rate}.get(
            self._setting.noise, s.relative_noise
        )

    def _borrow(self, ridge: RidgeRule, noise: NoiseRule) -> Expr:
        risk, steps, trusted = _derived_risk(ridge, noise)
        self.add(*steps)
        for text in trusted:
            self.trust(text)
        return risk

    def _test(self) -> Expr:
        noise = S.Zero if self._setting.noise == "zero" else self._write(_UNFOLD(s.noise))
        where = "at zero ridge " * (self._ridge == "zero")
        overfitting = self._shown(
            f"Equation 67 {where}becomes", s.overfitting, self._write(_UNFOLD(s.overfitting))
        )
        signal = self._write(_UNFOLD(s.bias) - _UNFOLD(s.noise))
        name = s.base_test if (self._ridge, self._setting.noise) == ("zero", "zero") else s.test
        return self._shown("Equation 66 multiplies that by the bias:", name, overfitting * (signal + noise))

    def _slope(self, slope: Slope) -> Expr:
        """Slopes of the logarithm of a quantity, from its leading term."""
        variables = []
        operand = slope
        while isinstance(operand, Slope):
            variables.append(operand.variable)
            operand = operand.operand
        if (
            not isinstance(operand, sympy.log)
            or self._ridge != "fixed-ratio"
            or not set(variables) <= {s.r, s.relative_noise}
        ):
            raise Inconclusive("only slopes of a logarithm at a fixed fitting ratio are known")
        self.trust(
            "The error terms are analytic in r and in the noise, so their derivatives have the same order."
        )
        scale = self.scale(1)
        quantity = self._write(operand.args[0])
        if quantity.has(optimum.root, optimum.excess):
            raise Inconclusive("the slopes of the optimum are not known")
        series = scale.expand(quantity)
        exponent, coefficient = scale.leading(series)
        value = optimum.log_terms(self.domain.tidy(coefficient))
        per_unit = S.One
        for variable in variables:
            if variable == s.relative_noise and self._setting.noise == "dominant":
                variable, per_unit = noise_factor, per_unit / s.n**noise_rate
            value = Add(*(self.domain.tidy(term.diff(variable)) for term in Add.make_args(value)))
        shown = Add(*(readable(term, self.domain) for term in Add.make_args(value)))
        others = Add(*(s.n ** (e - exponent) for e in (*series.terms, *series.errors) if e != exponent))
        self.note("Differentiate the leading term.", slope, per_unit * (shown + Remainder(others)))
        return per_unit * (value + Remainder(others))

    # The optimum.

    def _optimum(self) -> optimum.Optimum:
        if self._setting.noise not in ("relative", "zero"):
            raise Inconclusive("the optimum is known only for a fixed relative noise")
        if self._ridge == "any":
            raise Inconclusive("the optimum is compared only with fitting ratios that stay below 1")
        found = _derived_optimum()
        self._borrow("fixed-ratio", "relative")
        self.add(*found.steps)
        self.trust(
            "The error terms are analytic in r, "
            "so the minimiser of a strongly convex function moves by their order."
        )
        self.trust("The best fitting ratio stays below 1 − c for some c > 0 (Lemma 9).")
        return found

    def _best_r(self) -> Expr:
        found = self._optimum()
        return found.root_of(found.stationarity.xreplace(self._noiseless()), self) + Remainder(
            found.relative_error
        )

    def _best_test(self) -> Expr:
        found = self._optimum()
        return found.leading_risk / optimum.excess * (1 + Remainder(found.relative_error))

    def _critical_noise(self) -> Expr:
        found = self._optimum()
        self.add(*found.threshold_steps)
        # Corollary 1 is about the threshold's limit.
        return found.threshold + (0 if self._takes_no_limit else Remainder(found.relative_error))

    def search_space(self, expr: Expr) -> tuple[Sequence[Range], dict[Expr, Expr]]:
        if not expr.has(optimum.root, optimum.excess) or self._setting.noise != "relative":
            return self._sampled, {}
        free = [span for span in self._sampled if span.symbol != s.relative_noise]
        return (*free, optimum.RANGES[0]), _derived_optimum().given_the_root()

    def bounds(self) -> list[tuple[Place, list[Step]]]:
        return _derived_optimum().bounds(SLACKS[0]) if s.best_test in self._written else []


@cache
def _derived_risk(ridge: RidgeRule, noise: NoiseRule) -> tuple[Expr, list[Step], list[str]]:
    model = PowerLawModel(power_law(ridge=ridge, noise=noise), None, EXPONENT_RANGES[1])
    return model.explicit(s.test)[0], model.steps, model.trusted


@cache
def _derived_optimum() -> optimum.Optimum:
    model = PowerLawModel(power_law(ridge="fixed-ratio"), None, EXPONENT_RANGES[1])
    scale = model.scale(1)
    return optimum.Optimum(scale, scale.expand(_derived_risk("fixed-ratio", "relative")[0]))
