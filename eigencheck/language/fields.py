"""The fields of a setting or a statement, made exact and checked against their annotations."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from mpmath.libmp import from_str, to_str
from sympy import Basic, Expr, Float, Rational, Symbol, SympifyError, nan, sympify, zoo

from ..errors import InputError

# A float64 holds almost 16 digits, so one that needs 15 or more was computed, and not typed.
_MOST_TYPED_DIGITS = 14


def exact(value: Any, name: str, kind: type[Basic] = Expr) -> Any:
    """`value` in SymPy, with each float as its decimal. Text is refused, since SymPy would run it."""
    try:
        expr = sympify(value, strict=True)
    except SympifyError:
        expr = None
    if not isinstance(expr, kind):
        noun = "a number or a SymPy formula" if kind is Expr else "a SymPy condition"
        raise InputError(f"{name} must be {noun}, and it is {value!r:.60}")
    if expr.has(nan, zoo):
        raise InputError(f"{name} has no real value: it is {expr!s:.60}")
    return _without_floats(expr, name)


def _without_floats(expr: Basic, name: str) -> Basic:
    floats = expr.atoms(Float)
    return expr.xreplace({each: _decimal(each, name) for each in floats}) if floats else expr


def _decimal(number: Float, name: str) -> Rational:
    for digits in range(1, _MOST_TYPED_DIGITS + 1):
        text = to_str(number._mpf_, digits)
        if from_str(text, number._prec, "n") == number._mpf_:
            return Rational(text)
    raise InputError(
        f"{name} has the float {to_str(number._mpf_, 17)}, which looks rounded; "
        "write the exact number, as in Rational(1, 3) or sqrt(2)"
    )


def listed(choices: Iterable[object]) -> str:
    return ", ".join(map(repr, choices))


def check_fields(instance: Any) -> None:
    """For a frozen dataclass: an option must be one of its literals, and a formula becomes exact."""
    for name, literals, classes in _annotations(type(instance)):  # type: ignore[arg-type]
        value, where = getattr(instance, name), f"{type(instance).__name__}'s {name}"
        if isinstance(value, str) and value in literals:
            continue
        if isinstance(value, tuple(each for each in classes if each is not Expr)):
            continue
        if Expr in classes and not (literals and isinstance(value, str)):
            object.__setattr__(instance, name, exact(value, where))
        elif literals:
            formula = ", or a formula" if Expr in classes else ""
            raise InputError(f"{where} cannot be {value!r:.60}; the choices are {listed(literals)}{formula}")
        else:
            noun = "True or False" if bool in classes else "a SymPy symbol"
            raise InputError(f"{where} must be {noun}, and it is {value!r:.60}")


@cache
def _annotations(owner: type) -> list[tuple[str, tuple[str, ...], tuple[type, ...]]]:
    """The fields that are options, switches, symbols or formulas; each with its literals and its classes."""
    found = []
    for field in fields(owner):
        parts = get_args(field.type) if get_origin(field.type) in (Union, UnionType) else (field.type,)
        literals = tuple(each for part in parts if get_origin(part) is Literal for each in get_args(part))
        classes = tuple(part for part in parts if isinstance(part, type))
        is_plain = all(get_origin(part) in (None, Literal) for part in parts)
        if is_plain and (literals or {*classes} - {NoneType} in ({Expr}, {Symbol}, {bool})):
            found.append((field.name, literals, classes))
    return found
