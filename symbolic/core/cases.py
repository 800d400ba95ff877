"""Doing a piece of work on every case that a domain falls into."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import sympy
from sympy import Expr, Symbol

from . import solver
from .domain import Domain, Fork
from .forms import Form
from .signs import OF_RELATION, ZERO, Signs
from .stops import Singular, Split, Undefined, Unknown, seconds_left

Result = TypeVar("Result")

#: How deeply a proof by calculus may nest.
DEPTH = 4
_MOST_CASES, _MOST_FORKS = 3000, 40


def explore(
    domain: Domain, work: Callable[[Domain], Result], depth: int = DEPTH
) -> Iterator[tuple[Domain, Result | Unknown]]:
    """Each case, with the result there or the reason that there is none. Together they cover the domain.

    Cases with a known point come first, so a counterexample is met before effort goes into the others.
    """
    inhabited, doubtful = [domain], list[Domain]()
    for _ in range(_MOST_CASES):
        if not inhabited and not doubtful:
            return
        seconds_left()
        if inhabited:
            case = inhabited.pop()
        elif is_empty(case := doubtful.pop(), depth):
            continue
        try:
            yield case, work(case)
        except Unknown as reason:
            yield case, reason
        except Split as split:
            if len(case.forks) >= _MOST_FORKS:
                yield case, Unknown("it falls into too many cases")
                continue
            parts = [part for part in split.parts if not is_empty(part, 0)]
            # The part with the plainest point is taken first, since its example is the one shown.
            plainest = [each.point for each in case.samples.found[:1]]
            parts.sort(key=lambda each: [x.point for x in each.samples.found[:1]] != plainest)
            for part in reversed(parts):
                part.forks = (*case.forks, Fork(split.expr, [each for each in parts if each is not part]))
                (inhabited if part.samples else doubtful).append(part)
    yield domain, Unknown("it falls into too many cases")


def everywhere(
    domain: Domain, work: Callable[[Domain], Result], depth: int = DEPTH
) -> list[tuple[Domain, Result]]:
    """The same, where the work must succeed in every case."""
    return all_found(explore(domain, work, depth))


def all_found(cases: Iterable[tuple[Domain, Result | Unknown]]) -> list[tuple[Domain, Result]]:
    found = []
    for case, result in cases:
        if isinstance(result, Unknown):
            raise result
        found.append((case, result))
    return found


def signs_of(expr: Expr, domain: Domain, depth: int = DEPTH) -> Signs:
    """All that a formula takes on the domain, with every effort. It must be finite throughout."""
    cases = everywhere(domain, lambda case: case.sign(case.value(expr)), depth)
    return frozenset(sign for _, sign in cases)


def shows(condition: Any, domain: Domain) -> bool:
    """Whether a condition is proved on the whole domain."""
    return all(truth is True for _, truth in explore(domain, lambda case: case.holds(condition)))


def domains(symbols: Iterable[Symbol], conditions: Iterable[Any]) -> list[Domain]:
    return narrowed(Domain(symbols), conditions)


def narrowed(domain: Domain, conditions: Iterable[Any], is_fact: bool = False) -> list[Domain]:
    """Domains that between them hold just the points which meet the conditions. Often there is one.

    A point where a condition has no value does not meet it.
    """
    found = [domain]
    for condition in conditions:
        found = [part for each in found for part in _meeting(each, condition, is_fact)]
    return found


def _meeting(domain: Domain, condition: Any, is_fact: bool) -> Iterator[Domain]:
    if isinstance(condition, sympy.And):
        yield from narrowed(domain, condition.args, is_fact)
        return

    def restricted(case: Domain) -> Domain | None:
        if not getattr(condition, "is_Relational", False):
            return case if case.holds(condition) else None
        gap, allowed = case.value(condition.lhs) - case.value(condition.rhs), OF_RELATION[condition.rel_op]
        is_product = len(gap.numerator.factors()[1]) > 1
        if gap.number is not None or (allowed == ZERO and is_product and not is_fact):
            return case if case.holds(condition) else None
        return case.where(gap, allowed, is_fact)

    for _, part in explore(domain, restricted):
        if isinstance(part, Domain):
            yield part
        elif part is not None and not isinstance(part, Singular | Undefined):
            raise part


def assume(domain: Domain, form: Form, known: Signs) -> None:
    """Go on in a domain that has been told a fact, which the caller has proved, about a model's unknown."""
    if not domain.signs(form) <= known:
        raise Split(sympy.S.One, [domain.where(form, known, is_fact=True)])


def is_empty(domain: Domain, depth: int = DEPTH) -> bool:
    """True only if that is proved. A search that fails may leave the domain with an example."""
    if domain.memo.get("empty"):
        return True
    if domain.samples or domain.memo.get(("searched", domain), -1) >= depth:
        return False
    domain.memo["searched", domain] = depth
    domain.memo["empty"] = _is_empty(domain, depth)
    return bool(domain.memo["empty"])


def _is_empty(domain: Domain, depth: int) -> bool:
    from . import calculus

    literals = [(form, condition.signs) for form, condition in domain.constraints]
    algebraic = [literal for literal in literals if domain.algebra.is_algebraic(literal[0])]
    effort = solver.QUICK if depth == 0 else solver.THOROUGH if depth == DEPTH else 4 * solver.QUICK

    def contradictory(found: solver.Solution | bool, is_exact: bool = False) -> bool:
        if not isinstance(found, bool):
            domain.samples.offer_solution(found, is_exact)
        return found is False

    is_exact = len(algebraic) == len(literals) and domain.is_whole
    if contradictory(domain.solve(algebraic, False, effort), is_exact):
        return True
    if domain.samples or len(algebraic) == len(literals):
        return False
    if any(
        contradictory(domain.solve(literals, each, min(effort, 4 * solver.QUICK))) for each in (False, True)
    ):
        return True
    if not domain.samples:
        domain.samples.offer_landmarks()
    if domain.samples or depth == 0:
        return False
    if calculus.contradicts(domain, depth - 1):
        return True
    return not domain.samples and depth == DEPTH and contradictory(domain.solve(literals, True, effort // 5))


def splits_on(domain: Domain, symbols: Iterable[Symbol], since: Domain) -> bool:
    """Whether it was parted from some other case, which may not be empty, by the values of these symbols."""
    forks = domain.forks[len(since.forks) :]
    return any(fork.expr.has(*symbols) and not all(map(is_empty, fork.others)) for fork in forks)
