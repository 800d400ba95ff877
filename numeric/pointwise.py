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
    gaps, resolution, without_value = [], REAL.zero, None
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
        if _fails(statement, gap if abs(gap) > point.resolution else REAL.zero, point, lhs - rhs):
            summary = f"The left side is {short(exact_side, 12)} and the right side {short(formula, 12)}."
            example = Counterexample(
                summary, point.label, enclosures(point, {"left side": lhs, "right side": rhs})
            )
            return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=example)
        gaps.append(gap)
    if without_value:
        return without_value
    if isinstance(statement, Inequality):
        least = max(0, min(statement.direction * gap for gap in gaps))
        summary = (
            f"It holds at all {len(gaps)} points. The least relative margin is {short(REAL.mpf(least), 2)}."
        )
    else:
        summary = f"The two sides agree to a relative {short(resolution, 1)} at all {len(gaps)} points."
    return Evidence(Kind.NUMERIC, Outcome.SUPPORTS, summary, resolution=float(resolution))


def _fails(statement: Statement, gap: Number, point: Point, difference: Expr) -> bool:
    if not isinstance(statement, Inequality):
        return bool(gap != 0)
    if gap != 0 or not statement.strict:
        return bool(statement.direction * gap < 0)
    # Sides that look equal refute a strict inequality only if they provably are.
    try:
        return endpoints(point.enclosed().value(difference)) == (0, 0)
    except Unavailable:
        return bool(point.value(difference) == 0)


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
