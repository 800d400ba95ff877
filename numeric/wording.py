"""Numbers as text."""

from decimal import Decimal

from flint import arb, fmpq

from eigencheck.language import evaluation
from eigencheck.language.evaluation import REAL

from .arithmetic import Number, simplest

_LONGEST_FRACTION, _LONGEST_DECIMAL, _LONGEST_EXPONENT = 9, 24, 10**9
_ENCLOSURE_DIGITS = 20


def short(value: Number, digits: int = 5) -> str:
    """Rounded, and to no more digits than are sure."""
    ball = arb(value)
    if ball.contains(0):
        return "0" if ball.is_zero() else f"0 ± {short(ball.abs_upper(), 1)}"
    return evaluation.short(REAL.mpf(ball.mid()), min(digits, max(1, ball.rel_accuracy_bits() * 3 // 10)))


def exactly(value: fmpq) -> str:
    """The shortest text that is this very number.

    >>> exactly(fmpq(2, 3)), exactly(fmpq(10**300)), exactly(1 - fmpq(1, 10**40))
    ('2/3', '1e+300', '1 - 1e-40')
    """
    if len(str(value)) <= _LONGEST_FRACTION:
        return str(value)
    if decimal := _decimal(value):
        return decimal
    near = simplest(value, 1000)
    if len(str(near)) <= _LONGEST_FRACTION and (rest := _decimal(abs(value - near))):
        return f"{near} {'+' if value > near else '-'} {rest}"
    return str(value)


def _decimal(value: fmpq) -> str:
    places = value.q.bit_length()
    scaled = value * fmpq(10) ** places
    digits = str(abs(scaled)).rstrip("0")
    if scaled.q != 1 or not 0 < len(digits) <= _LONGEST_DECIMAL:
        return ""
    exponent = len(str(abs(scaled))) - len(digits) - places
    return f"{Decimal((int(value < 0), tuple(map(int, digits)), exponent)):g}"


def enclosure(value: Number) -> tuple[str, str] | None:
    """Decimal ends that surely hold the value, unless it is too large or too small to print."""
    if isinstance(value, fmpq) and (text := "0" if value == 0 else _decimal(value)):
        return (str(value),) * 2 if value.q == 1 and abs(value) < 10**_ENCLOSURE_DIGITS else (text, text)
    middle, radius, exponent = arb(value).mid_rad_10exp(_ENCLOSURE_DIGITS)
    if abs(exponent) > _LONGEST_EXPONENT:
        return None
    dropped = max(0, len(str(abs(middle) + radius)) - _ENCLOSURE_DIGITS)
    low, high = (middle - radius) // 10**dropped, -((-middle - radius) // 10**dropped)
    return f"{Decimal(f'{low}e{exponent + dropped}'):g}", f"{Decimal(f'{high}e{exponent + dropped}'):g}"
