"""One check for each kind of statement. Each works on the explicit formulas that a model gives."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Expr, S

from eigencheck.language.evaluation import enclosure_text, short
from eigencheck.language.statements import Growth, Inequality, Limit, Statement, Threshold
from eigencheck.language.symbols import entry
from eigencheck.verification.evidence import Counterexample, Outcome

from .asymptotics import Inconclusive, Remainder, Scale, Series
from .display import readable
from .domain import Place, enclose
from .model import Example, Model
from .refutation import examples, sign_at, suspects

_LONGEST_SHOWN, _LONGEST_SIMPLIFIED = 60, 80


@dataclass(frozen=True)
class Finding:
    outcome: Outcome
    summary: str
    counterexample: Counterexample | None = None


def check(statement: Statement, model: Model) -> Finding:
    unfold = partial(model.unfold, statement.setting)
    sides = [unfold(side) for side in statement.sides()]
    if not statement.is_asymptotic:
        lhs, rhs = model.explicit(*sides)
        if isinstance(statement, Inequality):
            return _inequality(statement, model, lhs, rhs)
        return _identity(model, lhs, rhs, only_where_nonnegative=isinstance(statement, Threshold))
    lhs, rhs, allowance = model.explicit(*sides, unfold(statement.allowance))

    def at_depth(depth: int) -> Finding:
        if isinstance(statement, Growth):
            return _growth(statement, model, model.scale(depth), lhs, rhs)
        return _expansion(statement, model, model.scale(depth), lhs, rhs, allowance)

    for depth in range(1, model.useful_depth):
        with suppress(Inconclusive):
            return at_depth(depth)
    return at_depth(model.useful_depth)


def _identity(model: Model, lhs: Expr, rhs: Expr, only_where_nonnegative: bool) -> Finding:
    def counts(place: Place) -> bool:
        # Two negative thresholds say the same thing, since no noise is negative.
        return not only_where_nonnegative or sign_at(lhs, place) != -1 or sign_at(rhs, place) != -1

    if _is_zero(model, lhs - rhs):
        if lhs.count_ops() <= _LONGEST_SHOWN and lhs != 0:
            model.note("Both sides reduce to", readable(lhs, model.domain))
        return Finding(Outcome.SUPPORTS, "The difference of the two sides reduces to zero.")
    return _pointwise_failure(model, lhs, rhs, lambda sign, place: sign in (1, -1) and counts(place))


def _is_zero(model: Model, difference: Expr) -> bool:
    if model.domain.is_zero(difference):
        return True
    nonzero = (sign_at(difference, each.place) for each, _ in zip(model.examples(), range(3), strict=False))
    return (
        not any(nonzero) and difference.count_ops() <= _LONGEST_SIMPLIFIED and sympy.simplify(difference) == 0
    )


def _inequality(statement: Inequality, model: Model, lhs: Expr, rhs: Expr) -> Finding:
    margin = statement.direction * (lhs - rhs)
    if model.domain.strict_sign(margin) > 0 if statement.strict else _is_nonnegative(model, margin):
        if margin.count_ops() <= _LONGEST_SHOWN:
            model.note("The margin is", readable(margin, model.domain))
        return Finding(
            Outcome.SUPPORTS, "In positive parameters, every term of the margin has the right sign."
        )
    failing = (-statement.direction, 0) if statement.strict else (-statement.direction,)
    return _pointwise_failure(model, lhs, rhs, lambda sign, _: sign in failing, statement.direction)


def _pointwise_failure(
    model: Model, lhs: Expr, rhs: Expr, fails: Callable[[int | None, Place], bool], direction: int = 0
) -> Finding:
    for example, sign in _signs(model, lhs - rhs, direction):
        if fails(sign, example.place):
            enclosures = _enclosures(example, {"left side": lhs, "right side": rhs, "difference": lhs - rhs})
            values = [short(enclose(side, example.place), 12) for side in (lhs, rhs)]
            summary = "At an exact point the left side is {} and the right side {}.".format(*values)
            return Finding(Outcome.REFUTES, summary, Counterexample(summary, example.label, enclosures))
    raise Inconclusive("neither a certificate nor a counterexample was found")


def _signs(model: Model, expr: Expr, direction: int) -> Iterable[tuple[Example, int | None]]:
    """The sign of `expr` at each example. If it should have the sign `direction`, then also where it seems
    not to; if it should be zero, then again from its normal form, in which large parts have cancelled."""
    yield from ((each, sign_at(expr, each.place)) for each in examples(model, expr))
    if direction:
        yield from ((each, sign_at(expr, each.place)) for each in suspects(model, direction * expr))
    elif not expr.is_rational_function() and not expr.has(Remainder):
        reduced = model.domain.tidy(expr)
        yield from ((each, sign_at(reduced, each.place)) for each in examples(model, reduced))


def _expansion(
    statement: Statement, model: Model, scale: Scale, lhs: Expr, rhs: Expr, allowance: Expr
) -> Finding:
    gap = scale.expand(lhs - rhs)
    allowed = scale.order_of(allowance)

    def is_small(size: Expr) -> bool:
        return (
            scale.domain.strict_sign(size) < 0
            if isinstance(statement, Limit)
            else scale.within(size, allowed)
        )

    too_large = {e: c for e, c in gap.terms.items() if not all(map(is_small, scale.sizes(Series({e: c}))))}
    too_large = {e: c for e, c in too_large.items() if not _is_zero(model, c)}
    direction = statement.direction if isinstance(statement, Inequality) else 0
    if all(map(is_small, gap.errors)) and all(
        direction and _is_nonnegative(model, direction * c) for c in too_large.values()
    ):
        rest = Series({e: c for e, c in gap.terms.items() if e not in too_large}, gap.errors)
        model.note("What remains of left − right is", scale.as_expr(Series({}, scale.sizes(rest))))
        if too_large:
            return Finding(
                Outcome.SUPPORTS,
                "The leading margin has the right sign, and the rest is of the allowed order.",
            )
        ending = "vanishes" if isinstance(statement, Limit) else "is of the allowed order"
        return Finding(Outcome.SUPPORTS, f"The leading terms cancel, and the rest {ending}.")
    for exponent, coefficient in too_large.items():
        for example, sign in _signs(model, coefficient, direction):
            bounds = [*allowed] if not isinstance(statement, Limit) else []
            others = [*(e for e in too_large if e != exponent), *gap.errors, *bounds]
            lasts = not isinstance(statement, Limit) or sign_at(exponent, example.place) in (0, 1)
            if sign and sign != direction and lasts and _leads(scale, exponent, others, example.place):
                return _asymptotic_failure(model, scale, example, "left − right", exponent, coefficient)
    raise Inconclusive("the gap is not shown to be small, nor to be large")


def _is_nonnegative(model: Model, margin: Expr) -> bool:
    for substitution, steps in [({}, []), *model.bounds()]:
        if model.domain.at_least_zero(margin.xreplace(substitution)):
            model.add(*steps)
            return True
    return False


def _leads(scale: Scale, exponent: Expr, others: Iterable[Expr], place: Place) -> bool:
    """Whether large^exponent outgrows the others at this point, with any shrinking variable held fixed."""
    held = {scale.shrinking[1]: S.Zero} if scale.shrinking else {}
    return all(sign_at(exponent - other.xreplace(held), place) == 1 for other in others)


def _growth(statement: Growth, model: Model, scale: Scale, lhs: Expr, rhs: Expr) -> Finding:
    ratio = scale.expand(lhs / rhs)
    if scale.domain.strict_sign(scale.leading(scale.expand(rhs))[1]) < 0:
        raise Inconclusive("the rate is negative")
    if statement.bound == "O" and all(scale.within(size, [S.Zero]) for size in scale.sizes(ratio)):
        model.note("left / right is", scale.as_expr(Series({}, scale.sizes(ratio))))
        return Finding(Outcome.SUPPORTS, "The ratio of the two sides is bounded.")
    exponent, coefficient = scale.leading(ratio)
    (size,) = scale.sizes(Series({exponent: coefficient}))
    positive = scale.domain.strict_sign(coefficient) > 0
    if positive and (size == 0 or (statement.bound == "Omega" and scale.domain.at_least_zero(size))):
        model.note(
            "The leading term of left / right is positive:",
            readable(coefficient, scale.domain) * scale.large**exponent,
        )
        return Finding(
            Outcome.SUPPORTS, "The ratio of the two sides has a positive leading term, of the right order."
        )
    failing = {"O": (1,), "Omega": (-1,), "Theta": (1, -1)}[statement.bound]
    for example in model.examples():
        if sign_at(exponent, example.place) in failing and sign_at(coefficient, example.place):
            return _asymptotic_failure(model, scale, example, "left / right", exponent, coefficient)
    raise Inconclusive("the ratio is not shown to be bounded, nor unbounded")


def _asymptotic_failure(
    model: Model, scale: Scale, example: Example, name: str, exponent: Expr, coefficient: Expr
) -> Finding:
    if coefficient.count_ops() <= 4 * _LONGEST_SHOWN:
        model.note(f"{name} contains the term", readable(coefficient, scale.domain) * scale.large**exponent)
    large = entry(scale.large).latex
    power = exponent.xreplace(example.place)
    growth = "" if power == 0 else f" · {large}^({power})"
    summary = (
        "At an exact point, "
        f"{name} behaves as {short(enclose(coefficient, example.place), 8)}{growth} as {large} grows."
    )
    return Finding(
        Outcome.REFUTES,
        summary,
        Counterexample(summary, example.label, _enclosures(example, {"its coefficient": coefficient})),
    )


def _enclosures(example: Example, quantities: dict[str, Expr]) -> dict[str, tuple[str, str]]:
    return {name: enclosure_text(enclose(expr, example.place)) for name, expr in quantities.items()}
