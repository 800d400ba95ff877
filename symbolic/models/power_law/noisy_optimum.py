"""The best ridge where the noise outgrows the ridgeless, noiseless risk, as a fixed noise does.

1. While r stays away from 1, the risk's exact slope in κ is negative. While κ stays away from 0, the risk is
   above that of a smaller ridge. So the least risk is attained between those, where the slope is zero.
2. There n = w κ^(−(1 + θ)/α). The slope's leading term vanishes at just one θ and w, and rises through 0.
3. Near there the exact slope has one root, which Newton's method expands.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

from sympy import Dummy, Expr, Gt

from eigencheck.language import symbols as s
from eigencheck.language.operators import Slope
from eigencheck.verification.evidence import Step

from ...core.cases import shows
from ...core.domain import Domain
from ...core.forms import Form
from ...core.growth import LARGE, Scale
from ...core.isolation import isolate
from ...core.series import TooShallow
from ...core.signs import POSITIVE
from ...core.stops import Unknown
from .optimum import Optimum, stationary_near, uniformly
from .regimes import State, Task, at_threshold, far_states, near_states
from .writing import written

# They stay in the optimum's domain, so they are not those of the regimes that a statement is then tried in.
_FACTOR, _RATE = Dummy("w_best", positive=True), Dummy("theta_best", positive=True)
#: A κ with r → 1 and κ → 0, whose risk the larger ones are compared with.
_RIVAL = LARGE ** (-s.alpha / 8)


@dataclass(frozen=True)
class NoisyOptimum(Optimum):
    #: κ at the optimum is this times 1 + o(1).
    guess: Expr

    @property
    def name(self) -> str:
        return "the noise outweighs the ridgeless risk"

    @cached_property
    def state(self) -> State:
        return stationary_near(self.task, self.noise, self.guess)

    def steps(self) -> Iterator[Step]:
        yield Step(
            "While r stays away from 1 the risk falls with the ridge, and while κ stays away from 0 it is "
            "not least. Between those its exact slope has one root, which Newton's method expands."
        )


def noisy_optima(task: Task, noise: Mapping[Expr, Expr], domain: Domain) -> Iterator[NoisyOptimum | Unknown]:
    """They cover the domain, apart from any part for which a reason is given instead."""
    risk = task.setting.unfold(s.test)
    near, (between, *beyond) = near_states(task), far_states(task, _FACTOR, _RATE)

    def slope(state: State) -> Expr:
        return written(state, noise, Slope(risk, s.kappa))

    def leading_terms(state: State, expr: Expr) -> Iterator[tuple[Domain, Form | Unknown]]:
        return uniformly(domain, state, partial(_leading_coefficient, expr))

    rival = written(at_threshold(task, LARGE, _RIVAL), noise, risk)
    margins = (near, -slope(near)), *((each, written(each, noise, risk) - rival) for each in beyond)
    for case, found in (each for margin in margins for each in leading_terms(*margin)):
        if isinstance(found, Unknown) or case.signs(found) != POSITIVE:
            yield Unknown("the best ridge is not shown to make r → 1 and κ → 0")
            return
    cases = list(leading_terms(between, slope(between)))
    obstacles = [(case, found) for case, found in cases if isinstance(found, Unknown)]
    for case, found in cases:
        # An open case with the same parameters might hide a second root.
        is_alone = all(_are_apart(case, each) for each, _ in obstacles)
        if is_alone and isinstance(found, Form) and 0 in case.signs(found):
            yield NoisyOptimum(task, noise, case, _threshold_at_zero_of(found, case))
    yield from (reason for _, reason in obstacles)


def _are_apart(case: Domain, other: Domain) -> bool:
    """Whether the other has an equation between the parameters that is nowhere true in this case."""
    gaps = (symbol - value for symbol, value in other.solved.items())
    return any(0 not in case.signs(case.value(gap)) for gap in gaps if not gap.has(_FACTOR, _RATE))


def _leading_coefficient(expr: Expr, scale: Scale) -> Form:
    """That of the largest power, although it may vanish for some values of the drifting symbols."""

    def attempt(deeper: Scale) -> Form:
        series = deeper.expand(expr)
        if not series.terms:
            raise TooShallow("the terms that are known cancel")
        top, *rivals = deeper.largest(series.terms)
        for rival in rivals:
            top = rival if deeper.growth(rival / top) > 0 else top
        if any(deeper.growth(error / top) >= 0 for error in series.errors):
            raise TooShallow("the terms that are known cancel")
        alike = (value for each, value in series.terms.items() if deeper.growth(each / top) == 0)
        return deeper.domain.algebra.reduced(sum(alike, Form.of(0)))

    return scale.deepening(attempt)


def _threshold_at_zero_of(coefficient: Form, case: Domain) -> Expr:
    factor = isolate(case, coefficient, _FACTOR)
    rises = Gt(case.algebra.expr(coefficient).diff(_FACTOR), 0, evaluate=False)
    if _RATE not in case.solved or factor is None or not shows(rises, case):
        raise Unknown("the risk is not shown to have one minimum")
    return (LARGE / case.algebra.expr(factor.value)) ** (-s.alpha / (1 + case.solved[_RATE]))
