"""The model of Theorem 1: the least test error at (n, k), and at a larger (n′, k′).

The ridges δ > 0 are the γ at which z < min(n, k). So a γ that is allowed stays allowed as n and k grow, and
the two least errors can be compared through the test error's slopes at a fixed γ.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from sympy import Eq, Expr, Ge, Le, Lt, S

from eigencheck.language.operators import Slope
from eigencheck.language.settings import MoreOfBoth, Spectra
from eigencheck.language.statements import Growth, Identity, Inequality, Statement
from eigencheck.language.symbols import best_test, best_test_with_more, delta, gamma, k, n, noise, test
from eigencheck.verification.evidence import Step

from ..case import Case
from ..core.cases import domains
from ..core.domain import Domain
from ..core.stops import Unknown
from ..display import step
from ..theorems import Theorem
from .spectra.examples import label_of
from .spectra.least_risk import TASKS, is_proved, optimum

_SLOPES = (Slope(test, n, (k, gamma)), Slope(test, k, (n, gamma)))
_INCREASES = ((1, 0), (0, 1), (100, 100))


class _Fact(NamedTuple):
    """`conclusion` follows, for the `reason` given, once each of `premises` is proved on every spectrum."""

    premises: Sequence[tuple[str, Statement]]
    reason: str
    conclusion: Any


def families(statement: Statement) -> Iterator[Iterator[Case]]:
    assert isinstance(statement.setting, MoreOfBoth)
    yield _cover(statement.setting)
    yield _examples(statement.setting)


def _risk(setting: MoreOfBoth) -> Expr:
    if (formula := setting.unfold(test)).has(test, best_test, best_test_with_more):
        raise Unknown("the setting does not define the test error")
    return formula


def _facts(setting: MoreOfBoth) -> Iterator[_Fact]:
    _risk(setting)
    any_ridge = Spectra(
        definitions=setting.definitions, parameters=setting.parameters, learnable=setting.learnable
    )
    yield _Fact(
        [("At every ridge,", Inequality(test, noise, any_ridge, ">="))],
        "That holds at the larger sizes, and of an infimum too:",
        Ge(best_test_with_more, noise, evaluate=False),
    )
    falls = [("At a fixed γ and a positive ridge,", Inequality(x, 0, any_ridge, "<")) for x in _SLOPES]
    yield _Fact(
        falls,
        "Each γ that a positive ridge gives is still allowed at the larger sizes, with a lower risk. So",
        Le(best_test_with_more, best_test, evaluate=False),
    )
    if setting.any_rank:
        return
    ridgeless = replace(any_ridge, ridgeless=True)
    tied = replace(ridgeless, given=(Eq(n, k, evaluate=False),))
    still_falls = [
        (f"At zero ridge and {order},", Inequality(slope, 0, replace(ridgeless, side=side), "<"))  # type: ignore[arg-type]
        for side, order in (("wide", "n < k"), ("narrow", "n > k"))
        for slope in _SLOPES
    ]
    rises = Growth(Slope(test, delta), gamma**-2, replace(any_ridge, limit="large-ridge"), "Omega")
    yield _Fact(
        [
            *falls,
            *still_falls,
            ("At every ridge,", Inequality(test, 0, any_ridge, ">")),
            ("At zero ridge and n = k the risk is infinite:", Identity(1 / test, 0, tied)),
            ("At a large ridge the risk rises:", rises),
        ],
        "The rank keeps γ above a positive bound, so the least risk is attained, at a finite γ where both "
        "slopes are negative. Therefore",
        Lt(best_test_with_more, best_test, evaluate=False),
    )


def _cover(setting: MoreOfBoth) -> Iterator[Case]:
    proved = [fact for fact in _facts(setting) if all(is_proved(each) for _, each in fact.premises)]
    # The first fact also shows that both infima are finite.
    if not proved or not proved[0].conclusion.has(noise):
        raise Unknown("the test error is not shown to be bounded below")
    sizes = [Ge(size, 1, evaluate=False) for size in (n, k)]
    symbols = (*setting.parameters, n, k, noise, best_test_with_more, best_test)
    for domain in domains(symbols, [*sizes, *(fact.conclusion for fact in proved)]):
        yield Case(
            domain,
            _without_slopes,
            refutes=False,
            steps=lambda _: (each for fact in proved for each in _steps(fact)),
            theorems=(Theorem.MEAN_VALUE, Theorem.IMPLICIT_FUNCTION, Theorem.DOMINATED_CONVERGENCE),
        )


def _steps(fact: _Fact) -> Iterator[Step]:
    yield from (Step(text, premise.latex()) for text, premise in fact.premises)
    relation = {">=": r"\ge", "<=": r"\le", "<": "<"}[fact.conclusion.rel_op]
    yield step(fact.reason, *fact.conclusion.args, relation=relation)


def _without_slopes(expr: Expr) -> Expr:
    if expr.has(Slope):
        raise Unknown("the least test error is not known to have a derivative")
    return expr


def _examples(setting: MoreOfBoth) -> Iterator[Case]:
    risk = _risk(setting)
    for task, (more_samples, more_features) in product(TASKS, _INCREASES):
        if (setting.any_rank or task.rank > min(task.n, task.k)) and (task.power or not setting.learnable):
            larger = task._replace(n=task.n + more_samples, k=task.k + more_features)
            with suppress(Unknown):
                least, least_with_more = (optimum(risk, each, False).value for each in (task, larger))
                values = task.sizes | {best_test: least, best_test_with_more: least_with_more}
                label = label_of(task.levels) | {symbol.name: x for symbol, x in task.sizes.items()}
                label |= {"n′": S(larger.n), "k′": S(larger.k), **{x.name: x for x in setting.parameters}}
                yield Case(
                    Domain(setting.parameters),
                    lambda expr, values=values: _without_slopes(expr).xreplace(values),  # type: ignore[misc]
                    proves=False,
                    label=label,
                )
