"""Sines, Γ, ζ and the other special functions, in the normal form.

Their zeros and poles are made explicit as polynomial factors. So a removable singularity, such as that of
(1 − y)/sin πy at y = 1, cancels, and a true pole stays in a denominator.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from sympy import Expr, cos, gamma, pi, sin

from .atoms import Atom
from .enclosures import accurate, exact
from .forms import Form
from .signs import ANY, NEGATIVE, NONNEGATIVE, POSITIVE, ZERO, Signs
from .stops import Singular, Unknown

if TYPE_CHECKING:
    from .algebra import Algebra

IN_SINES: dict[Any, Callable[[Expr], Expr]] = {
    sympy.csc: lambda x: 1 / sin(x),
    sympy.sec: lambda x: 1 / cos(x),
    sympy.tan: lambda x: sin(x) / cos(x),
    sympy.cot: lambda x: cos(x) / sin(x),
}
# How far from its constant part an argument's bounds are looked for, and how many zeros are divided out.
_REACH, _MOST_ZEROS = 7, 4
_LONGEST_PERIOD, _LARGEST_EXPANDED = 12, 400


def with_double_angles(factors: Sequence[Expr]) -> list[Expr]:
    """The factors of a product, with sin x cos x as sin(2x)/2."""
    found = list(factors)
    for factor in factors:
        base, exponent = factor.as_base_exp()
        if (
            isinstance(base, cos)
            and exponent.is_Integer
            and (partner := sin(base.args[0]) ** exponent) in found
        ):
            found = [each for each in found if each not in (factor, partner)]
            found.append((sin(2 * base.args[0]) / 2) ** exponent)
    return found


def apply(algebra: "Algebra", function: Any, *arguments: Form) -> Form:
    first = arguments[0]
    match function:
        case sympy.sin:
            return _sine(algebra, first / algebra.form(pi))
        case sympy.cos:
            return _sine(algebra, first / algebra.form(pi) + Fraction(1, 2))
        case sympy.gamma:
            return _gamma(algebra, first)
        case sympy.zeta:
            return _zeta(algebra, *arguments)
        case sympy.atan:
            return _arctangent(algebra, first)
        case sympy.floor:
            return _floor(algebra, first)
        case sympy.ceiling:
            return -_floor(algebra, -first)
        case sympy.polygamma if first.number is not None and algebra.domain.sign(arguments[1]) > 0:
            known = ANY if first == 0 else frozenset({1 if first.number % 2 else -1})
            return _atom(algebra, "other", function, arguments, known)
    raise Unknown(f"nothing is known of {function.__name__} here")


def _atom(algebra: "Algebra", kind: Any, function: Any, arguments: Sequence[Form], known: Signs) -> Form:
    key = (function, *arguments)
    if key not in algebra.known:
        formulas = [algebra.expr(each) for each in arguments]
        value = function(*formulas)
        if value.is_number and not value.has(function):
            return algebra.form(value)
        algebra.atom(key, Atom(kind, function(*formulas, evaluate=False), known, arguments[0]))
    return algebra.known[key]


def _require_whole_steps(algebra: "Algebra", formula: Expr) -> None:
    """Split until each step of an integer symbol moves the formula by a whole number, if one can."""
    for symbol in sorted(formula.free_symbols, key=str):
        if symbol.is_integer and (step := formula.diff(symbol)).is_Rational and 1 < step.q <= _LONGEST_PERIOD:
            raise algebra.domain.split_by_residue(symbol, step.q)


def _arctangent(algebra: "Algebra", argument: Form) -> Form:
    if argument.leading < 0:
        return -_arctangent(algebra, -argument)
    known = algebra.domain.signs(argument)
    if known in (POSITIVE, NEGATIVE) and (other := algebra.known.get((sympy.atan, 1 / argument))):
        return min(known) * algebra.form(pi) / 2 - other
    return _atom(algebra, "atan", sympy.atan, [argument], known)


def _floor(algebra: "Algebra", argument: Form) -> Form:
    formula = sympy.expand(algebra.expr(argument))
    whole, rest = (
        sympy.Add(*part) for part in sympy.sift(sympy.Add.make_args(formula), _is_whole, binary=True)
    )
    if rest.is_Rational:
        return algebra.form(whole + sympy.floor(rest))
    _require_whole_steps(algebra, rest)
    inside = algebra.form(rest)
    if rest.is_number and (ball := accurate(sympy.floor(rest, evaluate=False), {})).is_exact():
        return algebra.form(whole + exact(ball))
    meaning = sympy.floor(rest, evaluate=False)
    return algebra.form(whole) + algebra.atom(("floor", inside), Atom("floor", meaning, ANY, inside))


def _is_whole(term: Expr) -> bool:
    return bool(term.is_integer) and not term.has(sympy.Pow, sympy.Function)


def _integer_below(algebra: "Algebra", form: Form) -> int | None:
    """The largest integer, among those near, that the form is shown to exceed throughout the domain."""
    centre = math.floor(form.constant_part)
    found = None
    for candidate in range(centre - _REACH, centre + _REACH):
        if algebra.domain.signs(form - candidate) != POSITIVE:
            break
        found = candidate
    return found


def _sine(algebra: "Algebra", turns: Form) -> Form:
    """sin(π · turns)."""
    turns = algebra.reduced(turns)
    if (turns - turns.constant_part).leading < 0:
        return -_sine(algebra, -turns)
    whole = math.floor(turns.constant_part)
    sign, turns, half_turn = (-1 if whole % 2 else 1), turns - whole, algebra.form(pi)
    if turns.number is not None and turns.number > Fraction(1, 2):
        turns = 1 - turns
    if ("sin", turns) in algebra.known:
        return sign * algebra.known["sin", turns]
    y = algebra.expr(turns)
    # Nested radicals would be far dearer than the sine itself.
    if not (value := sin(sympy.expand(pi * y))).has(sin, cos) and not value.has(sympy.Add):
        return sign * algebra.form(value)
    _require_whole_steps(algebra, y)
    low = high = None
    if turns.number is None and half_turn.atoms[0] not in turns.atoms:
        low, high = _integer_below(algebra, turns), _integer_below(algebra, -turns)
    if low is None or high is None or -high - low - 1 > _MOST_ZEROS:
        found = algebra.atom(("wave", turns), Atom("sin", sin(pi * y), ANY, half_turn * turns))
    else:
        # By the reflection formula, sin πy over its zeros between `low` and `high` is ±π/(Γ Γ).
        zeros = math.prod((j - turns for j in range(low + 1, -high)), start=Form.of(-1 if low % 2 else 1))
        meaning = sin(pi * y) * zeros.number if zeros.number else pi / (gamma(y - low) * gamma(-high - y))
        found = zeros * algebra.atom(
            ("wave", turns), Atom("sin", meaning, POSITIVE, half_turn * turns, 1, zeros)
        )
    algebra.known["sin", turns] = found
    return sign * found


def _gamma(algebra: "Algebra", argument: Form) -> Form:
    if argument.number is not None and argument.number.denominator == 1 and argument.number <= 0:
        raise Singular("it meets a pole of Γ")
    whole = math.floor(argument.constant_part)
    start = argument - whole
    if argument.number is not None and (start.number in (0, Fraction(1, 2)) or abs(whole) > _REACH):
        return _atom(algebra, "gamma", gamma, [argument], ANY)
    if ("gamma", start) not in algebra.known:
        algebra.known["gamma", start] = _gamma_from(algebra, start)
    return algebra.known["gamma", start] * _rising(start, whole)


def _gamma_from(algebra: "Algebra", start: Form) -> Form:
    if start.number is not None:
        reflected = start.number > Fraction(1, 2)
    else:
        falls = (start - start.constant_part).leading < 0
        reflected = falls and all(_integer_below(algebra, each) is not None for each in (start, -start))
    if reflected:
        return algebra.form(pi) / (_sine(algebra, start) * _gamma(algebra, 1 - start))
    low = _integer_below(algebra, start)
    if low is None:
        algebra.domain.sign(start + _REACH - 1)
        raise Unknown("the argument of Γ may be far below zero")
    low = min(low, 0)
    return _atom(algebra, "gamma", gamma, [start - low], POSITIVE) * _rising(start - low, low)


def _rising(start: Form, count: int) -> Form:
    """Γ(start + count)/Γ(start)."""
    if abs(count) > 10 * _REACH:
        raise Unknown("the argument of Γ is shifted too far")
    if count < 0:
        return 1 / _rising(start + count, -count)
    return math.prod((start + j for j in range(count)), start=Form.of(1))


def _zeta(algebra: "Algebra", order: Form, *start: Form) -> Form:
    domain = algebra.domain
    if not domain.is_nonzero(order - 1):
        raise Singular("it meets the pole of ζ")
    converges = domain.signs(order - 1) == POSITIVE
    if start:
        if domain.sign(start[0]) <= 0:
            raise Unknown("Hurwitz's ζ is taken only at a positive second argument")
        return _atom(algebra, "other", sympy.zeta, [order, *start], POSITIVE if converges else ANY)
    # From the last trivial zero up to the pole it is negative.
    negative = domain.signs(order - 1) == NEGATIVE and domain.signs(order + 2) <= NONNEGATIVE
    known = NEGATIVE | (domain.signs(order + 2) & ZERO) if negative else POSITIVE if converges else ANY
    return _atom(algebra, "zeta", sympy.zeta, [order], known)


def with_plain_sines(algebra: "Algebra", form: Form) -> Expr:
    """A formula in which each sine is written as one, though it may then read 0/0 at a point."""
    plain = {}
    for number in algebra.reach(form):
        atom = algebra.atoms[number]
        if atom.zeros is not None and atom.zeros.number is None and atom.argument is not None:
            first, second = sympy.denom(atom.meaning).args
            plain[first] = pi * algebra.expr(atom.zeros) / (sin(algebra.expr(atom.argument)) * second)
    return algebra.expr(form).xreplace(plain)


def vanishes_by_euler(algebra: "Algebra", form: Form) -> bool:
    """Whether it cancels once each sine is written in complex exponentials."""
    if not any(algebra.atoms[number].kind == "sin" for number in form.atoms):
        return False
    top = sympy.numer(sympy.together(with_plain_sines(algebra, form)))
    return bool(top.count_ops() < _LARGEST_EXPANDED and sympy.expand(top.rewrite((sin, cos), sympy.exp)) == 0)
