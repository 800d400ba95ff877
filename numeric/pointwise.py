"""Checks of exact statements: identities and inequalities, point by point."""

from collections.abc import Iterable

from sympy import Expr

from eigencheck.language.evaluation import (
    REAL,
    Number,
    Unavailable,
    Undefined,
    enclosure_text,
    endpoints,
    short,
)
from eigencheck.language.statements import Inequality, Statement
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome

from .points import Point


def judge(statement: Statement, points: Iterable[Point]) -> Evidence:
    lhs, rhs = map(statement.setting.unfold, statement.sides())
    gaps, resolution, without_value, unclear = [], REAL.zero, None, 0
    for point in points:
        exact_side = point.remembered(lhs)
        try:
            formula = point.value(rhs)
        except Undefined as error:
            # A point with two numbers to compare is the more telling counterexample.
            without_value = without_value or undefined(point, error)
            continue
        gap = relative_gap(exact_side, formula)
        resolution = max(resolution, point.resolution)
        outcome = _outcome(statement, gap, abs(formula), point, lhs - rhs)
        unclear += outcome is Outcome.UNDECIDED
        if outcome is Outcome.REFUTES:
            summary = f"The left side is {short(exact_side, 12)} and the right side {short(formula, 12)}."
            if exact_side == formula:
                summary = f"Both sides are {short(formula, 12)}, so the inequality is not strict."
            example = Counterexample(
                summary, point.label, enclosures(point, {"left side": lhs, "right side": rhs})
            )
            return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=example)
        gaps.append(gap)
    if without_value:
        return without_value
    if unclear:
        summary = f"At {unclear} of {len(gaps)} points the arithmetic cannot tell the two sides apart."
        return Evidence(Kind.NUMERIC, Outcome.UNDECIDED, summary)
    if isinstance(statement, Inequality):
        least = min(statement.direction * gap if abs(gap) > resolution else 0 for gap in gaps)
        summary = (
            f"It holds at all {len(gaps)} points. The least relative margin is {short(REAL.mpf(least), 2)}."
        )
    else:
        summary = f"The two sides agree to a relative {short(resolution, 1)} at all {len(gaps)} points."
    return Evidence(Kind.NUMERIC, Outcome.SUPPORTS, summary, resolution=float(resolution))


def _outcome(statement: Statement, gap: Number, scale: Number, point: Point, difference: Expr) -> Outcome:
    """What looks like a failure counts only once interval arithmetic confirms it, where there is any."""

    def allows(sign: Number) -> bool:
        if not isinstance(statement, Inequality):
            return bool(sign == 0)
        return bool(statement.direction * sign > 0 or (sign == 0 and not statement.strict))

    seen = REAL.sign(gap) if abs(gap) > point.resolution else 0
    if allows(seen):
        return Outcome.SUPPORTS
    try:
        ends = endpoints(point.enclosed().value(difference))
    except Unavailable:
        return Outcome.REFUTES if seen else Outcome.UNDECIDED
    if not isinstance(statement, Inequality) and max(map(abs, ends)) <= point.resolution * scale:
        return Outcome.SUPPORTS
    possible = {allows(sign) for sign in (-1, 0, 1) if REAL.sign(ends[0]) <= sign <= REAL.sign(ends[1])}
    return Outcome.UNDECIDED if len(possible) > 1 else Outcome.SUPPORTS if possible.pop() else Outcome.REFUTES


def relative_gap(lhs: Number, rhs: Number) -> Number:
    return REAL.zero if lhs == rhs else (lhs - rhs) / max(abs(lhs), abs(rhs))


def undefined(point: Point, error: Undefined) -> Evidence:
    summary = f"The formula has no value at a point of its domain: {error}."
    return Evidence(
        Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=Counterexample(summary, point.label)
    )


def enclosures(point: Point, quantities: dict[str, Expr]) -> dict[str, tuple[str, str]]:
    """Rigorous intervals for the quantities, or nothing if one of them has none."""
    try:
        enclosed = point.enclosed()
        return {name: enclosure_text(enclosed.value(expr)) for name, expr in quantities.items()}
    except Unavailable:
        return {}
