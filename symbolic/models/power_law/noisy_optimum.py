"""The best ridge where the noise outgrows the ridgeless, noiseless risk, as a fixed noise does.

1. While r stays away from 1, the risk's exact slope in κ is negative. While κ stays away from 0, the risk is
   above that of a smaller ridge. So the least risk is attained between those, where the slope is zero.
2. There n = w κ^(−(1 + θ)/α). The slope's leading term vanishes at just one θ and w, and rises through 0.
3. Near there the exact slope has one root, which Newton's method expands.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

from sympy import Dummy, Expr, Gt, Lt, Rational, Symbol, log

from eigencheck.language import symbols as s
from eigencheck.language.operators import Slope
from eigencheck.verification.evidence import Step

from ...core.cases import shows
from ...core.domain import Domain
from ...core.forms import Form
from ...core.growth import LARGE, Scale
from ...core.isolation import isolate
from ...core.series import TooShallow
from ...core.signs import NEGATIVE, POSITIVE, ZERO, Signs
from ...core.stops import Unknown
from .optimum import Optimum, stationary_near, uniformly
from .regimes import Motion, State, Task, at_threshold, far_states, near_states
from .writing import written

# They stay in the optimum's domain, so they are not those of the regimes that a statement is then tried in.
_FACTOR, _RATE = Dummy("w_best", positive=True), Dummy("theta_best", positive=True)
#: A κ with r → 1 and κ → 0, whose risk the larger ones are compared with.
_RIVAL = LARGE ** (-s.alpha / 8)
#: n is well past z once it exceeds z to the power 1 plus this.
_PAST = Rational(1, 8)
_NOT_UNIFORM = "the risk is not expanded uniformly in the ridge"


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

    def slopes(part: Domain, state: State) -> list[tuple[Domain, Form | Unknown]]:
        return _leading_terms(part, state, written(state, noise, Slope(risk, s.kappa)))

    rival = written(at_threshold(task, LARGE, _RIVAL), noise, risk)
    excesses = chain(*(_leading_terms(domain, each, written(each, noise, risk) - rival) for each in beyond))
    if not (_all_have(NEGATIVE, slopes(domain, near)) and _all_have(POSITIVE, excesses)):
        yield Unknown("the best ridge is not shown to make r → 1 and κ → 0")
        return

    cases = slopes(domain, between)
    edges = list(dict.fromkeys(_equations(case) for case, found in cases if isinstance(found, Unknown)))
    for case, found in cases:
        if isinstance(found, Unknown) or 0 not in case.signs(found):
            continue
        # An open case with the same parameters might hide a second root.
        gaps = [[case.signs(case.value(symbol - value)) for symbol, value in edge] for edge in edges]
        if all(any(0 not in gap for gap in each) for each in gaps):
            factor, rate = _zero_of(found, case)
            yield NoisyOptimum(task, noise, case, (LARGE / factor) ** (-s.alpha / (1 + rate)))
        elif not any(all(gap == ZERO for gap in each) for each in gaps):
            yield Unknown(_NOT_UNIFORM)

    # Where two poles meet, the bias has a logarithm. So n is given one too, once it is well past z.
    early = replace(between, motion=between.motion + Motion(conditions=(Lt(_RATE, 2 * _PAST),)))
    late = replace(between, n=between.n * LARGE**_PAST / log(LARGE))
    for equations in edges:
        edge = domain.at(dict(equations))
        cases = slopes(edge, late) if _all_have(NEGATIVE, slopes(edge, early)) else []
        if not cases or any(isinstance(found, Unknown) for _, found in cases):
            yield Unknown(_NOT_UNIFORM)
            continue
        for case, found in cases:
            if isinstance(found, Form) and 0 in case.signs(found):
                factor, rate = _zero_of(found, case)
                power = 1 + _PAST + rate
                guess = (LARGE * log(LARGE) / (factor * power)) ** (-s.alpha / power)
                yield NoisyOptimum(task, noise, case, guess)


def _leading_terms(domain: Domain, state: State, expr: Expr) -> list[tuple[Domain, Form | Unknown]]:
    return list(uniformly(domain, state, partial(_leading_coefficient, expr)))


def _all_have(signs: Signs, cases: Iterable[tuple[Domain, Form | Unknown]]) -> bool:
    return all(isinstance(found, Form) and case.signs(found) == signs for case, found in cases)


def _equations(case: Domain) -> tuple[tuple[Symbol, Expr], ...]:
    """Those between the parameters."""
    return tuple((x, value) for x, value in case.solved.items() if not (x - value).has(_FACTOR, _RATE))


def _leading_coefficient(expr: Expr, scale: Scale) -> Form:
    """That of the largest power, although it may vanish for some values of the drifting symbols."""

    def attempt(deeper: Scale) -> Form:
        series = deeper.expand(expr)
        if not series.terms:
            raise TooShallow("the terms that are known cancel")
        top, alike = deeper.fastest(series.terms)
        if any(deeper.growth(error / top) >= 0 for error in series.errors):
            raise TooShallow("the terms that are known cancel")
        return deeper.domain.algebra.reduced(sum((series.terms[each] for each in alike), Form.of(0)))

    return scale.deepening(attempt)


def _zero_of(coefficient: Form, case: Domain) -> tuple[Expr, Expr]:
    """The w and θ at which it vanishes."""
    factor = isolate(case, coefficient, _FACTOR)
    rises = Gt(case.algebra.expr(coefficient).diff(_FACTOR), 0, evaluate=False)
    if _RATE not in case.solved or factor is None or not shows(rises, case):
        raise Unknown("the risk is not shown to have one minimum")
    return case.algebra.expr(factor.value), case.solved[_RATE]
