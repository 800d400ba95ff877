"""Cases that cover every spectrum. The sums are free symbols, bound by some of what is true of them.

Not every point of such a case is a spectrum, so it proves and never refutes.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from sympy import Add, Expr, Ge, Gt, Lt, S, Symbol, default_sort_key

from eigencheck.language.operators import ModeSum
from eigencheck.language.symbols import best_test, delta, gamma, k, kappa, lam, n, noise, v2, z
from eigencheck.language.typesetting import plain
from eigencheck.verification.evidence import Step

from ...case import Case
from ...core.cases import domains, narrowed, shows
from ...core.domain import Domain
from ...core.growth import Scale, moves
from ...core.stops import Unknown
from ...display import step
from ...theorems import Theorem
from . import states, termwise
from .expansions import expanded, expanded_at_low_rank
from .moments import Moments, require_finite
from .question import Question, mapped
from .slopes import LEARNED, MODE
from .states import GAMMA_AT_LIMIT, UNLEARNING, Reached, State
from .sums import SUMS, BasicSum, of_one_mode
from .zero_ridge import at_zero_ridge, continuity

_SPARE_SAMPLES, _SPARE_FEATURES = Symbol("s_n", positive=True), Symbol("s_k", positive=True)
_KAPPA_AT_LIMIT, _LARGEST = Symbol("kappa_0", positive=True), Symbol("lambda_max", positive=True)
# How many terms of a moving sum are kept. Where γ converges, each further term raises the denominators.
_TERMS_AT_INFINITY, _TERMS_AT_A_POINT = 4, 2


def covers(question: Question) -> Iterator["Cover"]:
    setting = question.setting
    if setting.any_rank and setting.ridgeless:
        raise Unknown("at zero ridge and a rank of min(n, k) or less, γ is 0")
    sums = (x for each in question.formulas for x in question.explicit(each).atoms(BasicSum))
    is_open = not (setting.learnable or setting.finite) and any(each.weight for each in sums)
    for learnable in (True, False) if is_open else (True if setting.learnable or setting.finite else None,):
        yield from (Cover(question, reached, learnable) for reached in states.reached_sizes(question))
        if states.may_run_out(question):
            yield Cover(question, (), learnable, low_rank=True)


class Cover:
    """`learnable` says whether Σ λv² > 0. It is None where no basic sum depends on that.

    With `low_rank` the rank is at most min(n, k), and the moments run over the positive eigenvalues only.
    With `alike` they all have one denominator.
    """

    def __init__(
        self,
        question: Question,
        reached: Reached,
        learnable: bool | None,
        low_rank: bool = False,
        alike: bool = False,
    ) -> None:
        self.question, self._reached, self._learnable, self._low_rank = question, reached, learnable, low_rank
        self._formulas = [question.explicit(each) for each in (LEARNED, *question.formulas)]
        self._sums = sorted({x for each in self._formulas for x in each.atoms(*SUMS)}, key=default_sort_key)
        self._others = {
            each: Symbol(f"T_{j}", real=True)
            for j, each in enumerate((x for x in self._sums if isinstance(x, ModeSum)), 1)
        }
        self._basics = [each for each in self._sums if isinstance(each, BasicSum)]
        for each in () if question.setting.finite else self._basics:
            require_finite(each)
        self._null_sums: dict[int, Symbol] = {}
        self._moving = states.moving_symbols(question)
        self._series = (
            self._low_rank_expansions() if low_rank else self._expansions() if question.limit else {}
        )
        resting = {x for y in self._sums for x in self._series.get(y, y).atoms(BasicSum)}
        self.moments = Moments(resting, self._vanishes, alike)
        self._start, self._constants = self._starting_point()
        learned = self._in_moments(self._formulas[0])
        self._state = states.state_from(
            question, reached, self._start, lambda x: learned.xreplace({gamma: x})
        )

    def _vanishes(self, weight: int, power: int) -> bool:
        return self._learnable is False and weight > 0 and (power > 0 or self._low_rank)

    def _low_rank_expansions(self) -> dict[Expr, Expr]:
        growing = {rho for each in self._basics for rho in each.poles if rho.has(gamma, kappa)}
        series = {}
        for number, each in enumerate(self._basics):
            series[each] = expanded_at_low_rank(number, each, growing, _TERMS_AT_INFINITY)
            if each.power == 0 and not self.question.setting.finite:
                over_null_modes = Symbol(f"W_{each.weight}", nonnegative=True)
                series[each] += self._null_sums.setdefault(each.weight, over_null_modes)
        return series

    def _expansions(self) -> dict[Expr, Expr]:
        is_far = self.question.limit in UNLEARNING
        at_limit = (
            {gamma: S.Infinity, kappa: S.Infinity}
            if is_far
            else {gamma: GAMMA_AT_LIMIT, kappa: _KAPPA_AT_LIMIT}
        )
        if self.question.limit == "many-features":
            at_limit[kappa] = GAMMA_AT_LIMIT
        basics = self._basics
        limits = {rho: rho.xreplace(at_limit) for x in basics for rho in x.poles if rho.has(gamma, kappa)}
        order = _TERMS_AT_INFINITY if is_far else _TERMS_AT_A_POINT
        return {each: expanded(j, each, limits, order) for j, each in enumerate(basics)}

    def _starting_point(self) -> tuple[State, dict[Expr, Expr]]:
        """The state at the point or the limit, and the values of what stands in the sums' poles."""
        question, reached = self.question, self._reached
        if question.limit in UNLEARNING:
            return {n: n, k: k, delta: delta}, {}
        if self._low_rank:
            return {
                n: n,
                k: k,
                delta: delta,
                gamma: S.Zero,
                z: self.moments.values[BasicSum.of(0, 0, {})],
            }, {}
        level = GAMMA_AT_LIMIT if question.limit else gamma
        spare_samples = S.Zero if n in reached else _SPARE_SAMPLES
        spare_features = S.Zero if k in reached else _SPARE_FEATURES
        threshold = level * spare_features / (1 + spare_features) if states.has_features(question) else level
        constants = {_KAPPA_AT_LIMIT if question.limit else kappa: threshold}
        learned = self.moments.values[BasicSum.of(0, 1, {1 / level: 1})].xreplace(constants) / level
        ridge = threshold * learned * spare_samples if states.has_samples(question) else delta
        start = {gamma: level, kappa: threshold, n: learned * (1 + spare_samples), delta: ridge}
        return start | {k: learned * (1 + spare_features), z: learned}, constants

    def _in_moments(self, explicit: Expr) -> Expr:
        resting = explicit.xreplace(self._others).xreplace(self._series)
        if stray := resting.atoms(*SUMS) - self.moments.values.keys():
            raise Unknown(f"{plain(ModeSum(stray.pop().operand))} is not among the sums of the statement")
        return resting.xreplace({x: y.xreplace(self._constants) for x, y in self.moments.values.items()})

    def _before_zero_ridge(self, explicit: Expr) -> Expr:
        return self._in_moments(explicit).xreplace(self._state)

    def _written(self, explicit: Expr) -> Expr:
        return at_zero_ridge(self._before_zero_ridge(explicit), self._domain)

    def write(self, expr: Expr) -> Expr:
        return self._written(self.question.explicit(expr))

    @cached_property
    def _domain(self) -> Domain:
        question, setting = self.question, self.question.setting
        of_state = set().union(*(value.free_symbols for value in self._state.values()))
        early = [x for x in (n, k, delta, gamma, GAMMA_AT_LIMIT) if x in of_state]
        late = [x for x in (_SPARE_FEATURES, _SPARE_SAMPLES) if x in of_state]
        symbols = [*setting.parameters, noise, *early, *self.moments.symbols.values(), *late]
        symbols += [
            *self._null_sums.values(),
            *self._others.values(),
            *MODE,
            *([best_test] if question.asks_for_best else []),
        ]
        conditions = [Gt(lam, 0, evaluate=False)] if setting.finite else []
        if delta in early:
            conditions.append(Gt(delta, 0, evaluate=False))
        if self._low_rank:
            fixed = (x for x in (n, k) if x not in self._moving)
            conditions += [Ge(size, self._start[z], evaluate=False) for size in fixed]
        if (
            setting.side
            and not self._reached
            and states.has_features(question)
            and states.has_samples(question)
        ):
            conditions.append(
                (Lt if setting.side == "wide" else Gt)(self._start[n], self._start[k], evaluate=False)
            )
        (domain,) = domains(symbols, conditions)
        return domain

    def cases(self, facts: Sequence[Any] = (), steps: Sequence[Step] = ()) -> Iterator[Case]:
        """`facts` are conditions, in this cover's symbols, that the caller has proved in its `steps`."""
        facts = [*facts, *self._facts_of_other_sums()]
        yield from self._narrowed(facts, steps, (), lambda: self._with_termwise_bounds(facts, steps))

    def _narrowed(
        self,
        facts: Sequence[Any],
        steps: Sequence[Step],
        theorems: Sequence[Theorem],
        finer: Callable[[], Iterable[Case]] | None = None,
    ) -> Iterator[Case]:
        question = self.question
        rank = "the rank is at most min(n, k)" if self._low_rank else states.ORDER_IN_WORDS[self._reached]
        names = (rank, "no mode has both λ and v²" if self._learnable is False else "")
        presumes = [mapped(each, self.write) for each in question.smoothness]
        presumes += [x for each in self._formulas for x in continuity(self._before_zero_ridge(each))]
        for domain in narrowed(self._domain, facts):
            yield Case(
                domain,
                self.write,
                name=" and ".join(filter(None, names)),
                refutes=False,
                presumes=presumes,
                steps=lambda scale: (*question.steps(), *self._steps(scale), *steps),
                theorems=(*self._theorems(), *theorems),
                finer=finer,
                **states.limit_options(question, self._start, self.write),
            )

    def _theorems(self) -> Iterator[Theorem]:
        question = self.question
        if question.limit or question.setting.ridgeless:
            yield Theorem.MEAN_VALUE
        if question.slopes:
            yield Theorem.IMPLICIT_FUNCTION
        if (question.slopes or self._moving & {gamma}) and not question.setting.finite:
            yield Theorem.DOMINATED_CONVERGENCE

    # What is true of the sums.

    @cached_property
    def _given_domains(self) -> list[Domain]:
        given = (mapped(each, self.write) for each in self.question.given)
        return narrowed(self._domain, [each for each in given if not moves(each)])

    def _facts_of_other_sums(self) -> list[Any]:
        """Checks first that every sum is finite."""
        question, poles = self.question, {rho for each in self.moments.values for rho in each.poles}
        for rho in poles:
            value = rho.xreplace(self._constants)
            if value is S.NaN or not (
                value.is_positive or all(shows(Gt(value, 0, evaluate=False), x) for x in self._given_domains)
            ):
                raise Unknown("a summand may have a pole at an eigenvalue, or at 0")
        if self._low_rank and any(
            rho.has(gamma, kappa) and not rho.is_positive for x in self._basics for rho in x.poles
        ):
            raise Unknown("a summand may have a pole at an eigenvalue")
        facts: list[Any] = []
        differentiated = {
            x for slope in question.slopes for x in question.explicit(slope.operand).atoms(ModeSum)
        }
        for each in sorted(self._others, key=lambda x: x.count(ModeSum)):
            name = plain(_readable(each))
            if each in differentiated or (self._moving & {gamma} and each.has(*self._moving)):
                raise Unknown(f"{name} is not shown to be smooth")
            summand = self._written(each.operand)
            parts = [x for domain in self._given_domains for x in narrowed(domain, facts)]
            if not all(termwise.converges(summand, x, question.setting.finite) for x in parts):
                raise Unknown(f"{name} is not shown to be finite on every spectrum")
            facts += self._sign_facts({each: S.One})
        return facts

    def _sign_facts(self, combination: dict[Expr, Expr]) -> list[Any]:
        total = self._written(Add(*(factor * each for each, factor in combination.items())))
        summand = self._written(Add(*(factor * each.operand for each, factor in combination.items())))
        if len(self._given_domains) != 1 or moves(summand):
            return []
        sizes = (lam,) if self.question.setting.teacher else (lam, v2, lam * v2) if self._learnable else MODE
        some_modes = [Gt(each, 0, evaluate=False) for each in sizes]
        return termwise.sign_facts(total, summand, self._given_domains[0], some_modes)

    def _with_termwise_bounds(self, facts: Sequence[Any], steps: Sequence[Step]) -> Iterator[Case]:
        question = self.question
        lhs, rhs = (question.explicit(question.setting.unfold(x)) for x in question.statement.sides())
        found = [] if question.limit else self._sign_facts(termwise.linear_part(lhs - rhs, self._sums))
        found = [each for each in found if each.lhs != 0]
        if of_one_mode(lhs - rhs):
            found += [mapped(x, self._at_start) for x in self.moments.above_one_term()]
        if found:
            facts, steps = [*facts, *found], [*steps, *(_stated("Term by term,", each) for each in found)]
            yield from self._narrowed(facts, steps, (), lambda: self._with_cauchy_schwarz(facts, steps))
        else:
            yield from self._with_cauchy_schwarz(facts, steps)

    def _with_cauchy_schwarz(self, facts: Sequence[Any], steps: Sequence[Step]) -> Iterator[Case]:
        found = list(self.moments.cauchy_schwarz())
        shown = [*steps, *(_stated("By the Cauchy–Schwarz inequality,", each) for each in found)]
        if found:
            yield from self._narrowed(
                [*facts, *found], shown, [Theorem.CAUCHY_SCHWARZ], lambda: self._with_largest(facts, steps)
            )
        else:
            yield from self._with_largest(facts, steps)

    def _with_largest(self, facts: Sequence[Any], steps: Sequence[Step]) -> Iterator[Case]:
        found = [mapped(each, self._at_start) for each in self.moments.below_largest(_LARGEST)]
        self._domain = self._domain.with_symbols([_LARGEST])
        shown = [*steps, *(_stated("Some mode has the largest eigenvalue, so", each) for each in found)]
        yield from self._narrowed([*facts, *found], shown, ())

    def _at_start(self, expr: Expr) -> Expr:
        return expr.xreplace(self._constants)

    # For readers.

    def _steps(self, _: Scale) -> Iterator[Step]:
        question, symbols = self.question, self.moments.symbols
        for number, (place, symbol) in enumerate(symbols.items()):
            text = "and" if number else "Each rational sum is a combination of these positive ones:"
            yield step(text, symbol, ModeSum(self.moments.meaning(*place).operand))
        for each, symbol in self._others.items():
            yield step("This sum converges:", symbol, _readable(each))
        if question.limit in UNLEARNING:
            yield Step("The limit is that of γ → ∞, and each sum is expanded in 1/γ, term by term.")
            return
        if self._low_rank:
            yield Step(
                "Those run over the finitely many λ > 0. γ tends to 0, and each sum is expanded in it."
            )
            return
        where = "At the limit" if question.limit else "In these terms"
        yield step(where, z, self._start[z])
        sizes = {n: states.has_samples(question), k: states.has_features(question)}
        for size, spare in ((n, _SPARE_SAMPLES), (k, _SPARE_FEATURES)):
            if sizes[size] and size in self._reached:
                yield step("The rank is high enough for", size, z)
            elif sizes[size]:
                yield step("Equation 2 gives, with a positive spare share,", size, z * (1 + spare))
        if sizes[k]:
            yield step("and so", kappa, self._start[kappa])
        if question.limit and not question.setting.ridgeless:
            yield Step(
                "γ falls to a positive γ₀ in the limit, and each sum is expanded in γ − γ₀, term by term."
            )


def _readable(expr: Expr) -> Expr:
    return expr.replace(lambda x: isinstance(x, BasicSum), lambda x: ModeSum(x.operand))


def _stated(text: str, fact: Any) -> Step:
    return step(text, *fact.args, relation={">=": r"\ge", ">": ">", "==": "="}[fact.rel_op])
