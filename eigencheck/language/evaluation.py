"""What the evaluators of formulas share: why a formula may have no value, and how a number is printed."""

from typing import Any

from mpmath.ctx_mp import MPContext

# A private context, so that mpmath's global precision is left alone.
REAL: Any = MPContext()
REAL.dps = 130

# Past 2 to this power, mpmath takes too long to find a number's decimal digits.
_LONGEST_PRINTED = 10**9


class Undefined(Exception):
    """The formula certainly has no real value at this point."""


class Unavailable(Exception):
    """The value may exist, but this arithmetic cannot give it."""


def short(value: Any, digits: int = 5) -> str:
    """A number of `REAL`, rounded."""
    if REAL.isnormal(value) and abs(REAL.mag(value)) > _LONGEST_PRINTED:
        return f"{'-' if value < 0 else ''}10^({short(REAL.log10(abs(value)), 3)})"
    return str(REAL.nstr(value, digits, min_fixed=-4, max_fixed=7)).replace(".0e", "e").removesuffix(".0")
