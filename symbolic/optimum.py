"""From the derived Lemma 10 to its optimum: convexity, the stationarity condition, and Corollary 1."""

import sympy
from sympy import Add, Expr, Mul, S, Symbol, exp, log

from eigencheck.language import symbols as s
from eigencheck.language.operators import Slope
from eigencheck.language.settings import Range
from eigencheck.language.symbols import declare
from eigencheck.verification.evidence import Step

from .asymptotics import Inconclusive, Scale, Series
from .display import readable
from .domain import Place
from .extras.best_constant import BestMultiple, best_multiple
from .model import Model, step

root = declare("root", "r_*", "where the leading term of the risk is least", nonnegative=True)
excess = declare("excess", "X", "the leading term of the risk, over its least value", positive=True)
RANGES = (Range(root, high=S.One, closed=True), Range(excess))


def log_terms(product: Expr) -> Expr:
    """log |product| as a sum over its factors, up to a constant, for differentiating."""
    return Add(
        *(exponent * log(base) for base, exponent in (x.as_base_exp() for x in Mul.make_args(product)))
    )


class Optimum:
    def __init__(self, scale: Scale, risk: Series) -> None:
        self._domain = domain = scale.domain
        exponent, coefficient = scale.leading(risk)
        self.leading_risk = coefficient * s.n**exponent
        self.relative_error = Add(*(s.n ** (error - exponent) for error in risk.errors))
        self.shape = domain.tidy(coefficient).as_independent(s.r, as_Add=False)[1]
        self.shape *= domain.strict_sign(self.shape)

        curvatures = [domain.tidy(term.diff(s.r, 2)) for term in Add.make_args(log_terms(self.shape))]
        rational, others = sympy.sift(curvatures, lambda x: x.has(s.r) and not x.has(s.beta), binary=True)
        self.convexity = domain.tidy(Add(*rational).subs(s.r, 1))
        self._require(Add(*rational) - self.convexity, Add(*others), strictly=[self.convexity])

        slope = domain.tidy(-log_terms(self.shape).diff(s.r))
        unsigned = Mul(*(x for x in Mul.make_args(slope) if not domain.strict_sign(x)))
        self.stationarity = unsigned * domain.strict_sign(slope / unsigned)
        if self.stationarity == 0:
            raise Inconclusive("the slope of the risk has no one factor that changes sign")
        self.steps = [
            step("The leading term is a positive constant times", readable(self.shape, domain)),
            step(
                "Its logarithm is convex:",
                Slope(Slope(log(s.test), s.r), s.r),
                readable(Add(*rational), domain) + readable(Add(*others), domain),
            ),
            step("Both parts are positive, and the first is at least", self.convexity),
            step(
                "So it has one minimum, r∗. It falls exactly where this is positive:",
                readable(self.stationarity, domain),
            ),
            Step("By convexity that has at most one root. r∗ is the root, or 0 if there is none."),
        ]

        at_zero = self.stationarity.subs(s.r, 0)
        self._require(strictly=[at_zero.diff(s.relative_noise)])
        self.threshold = sympy.factor(sympy.solve(at_zero, s.relative_noise)[0])
        self.threshold_steps = [
            step(
                "r∗ = 0 if and only if the risk does not fall at r = 0:",
                readable(at_zero, domain),
                S.Zero,
                r"\le",
            ),
            step(
                "The left side rises with the noise, so this says", s.relative_noise, self.threshold, r"\le"
            ),
        ]

    def _require(self, *nonnegative: Expr, strictly: list[Expr]) -> None:
        if not all(map(self._domain.at_least_zero, nonnegative)) or any(
            self._domain.strict_sign(x) <= 0 for x in strictly
        ):
            raise Inconclusive("a sign in the study of the optimum has no certificate")

    def root_of(self, equation: Expr, model: Model) -> Expr:
        """r∗, if `equation` has the roots of the derived condition. Without noise it is explicit."""
        derived = (
            self.stationarity
            if equation.has(s.relative_noise)
            else self.stationarity.subs(s.relative_noise, 0)
        )
        ratio = model.domain.tidy(equation / derived)
        if not model.domain.strict_sign(ratio):
            raise Inconclusive("the equation is no multiple of the derived one by a factor of one sign")
        if ratio != 1:
            model.note("The stated equation is the derived one, times this factor of one sign:", ratio)
        if s.relative_noise in (span.symbol for span in model.domain.ranges):
            if not equation.has(s.relative_noise):
                raise Inconclusive("the equation leaves out the noise")
            return root
        (solution,) = sympy.solve(sympy.numer(model.domain.tidy(derived)), s.r)
        if model.domain.at_least_zero(-solution):
            model.note("Without noise and with β ≥ α, the condition has no positive root, so", root, S.Zero)
            return S.Zero
        if model.domain.strict_sign(solution) > 0 < model.domain.strict_sign(1 - solution):
            model.note(
                "Without noise and with β < α, the condition has its root in (0, 1):",
                root,
                sympy.factor(solution),
            )
            return sympy.factor(solution)
        raise Inconclusive("the root's place is not the same over the domain")

    def given_the_root(self) -> dict[Expr, Expr]:
        """The noise that puts the optimum at r∗, and X at that noise."""
        condition = self.stationarity.subs(s.r, root)
        noise = -condition.subs(s.relative_noise, 0) / condition.diff(s.relative_noise)
        return {s.relative_noise: noise, excess: self.shape / self.shape.subs(s.r, root)}

    @property
    def best_multiple(self) -> BestMultiple:
        return best_multiple(self.shape, self.stationarity, self.convexity, root)

    def bounds(self, slack: Symbol) -> list[tuple[Place, list[Step]]]:
        """Lower bounds on X. Each substitution takes every larger value as the positive `slack` varies."""
        parabola = self.convexity / 2 * (s.r - root) ** 2
        by_convexity = step(
            "By Taylor's theorem at r∗, the leading term over its least value obeys",
            excess,
            exp(parabola),
            r"\ge",
        )
        # As one symbol, r − r∗ is not multiplied out, and its square keeps its sign.
        best, away = self.best_multiple, Symbol("away", real=True)
        return [
            ({excess: exp(parabola) * (1 + slack)}, [by_convexity]),
            ({excess: 1 + parabola + slack}, [by_convexity, step("and so", excess, 1 + parabola, r"\ge")]),
            ({excess: 1 + best.low * self.convexity * away**2 + slack, s.r: root + away}, [*best.low_steps]),
        ]
