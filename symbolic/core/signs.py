"""Sets of signs. Each holds every sign that a quantity takes, and perhaps more."""

from collections.abc import Iterable

Signs = frozenset[int]

POSITIVE, ZERO, NEGATIVE = frozenset({1}), frozenset({0}), frozenset({-1})
NONNEGATIVE, NONPOSITIVE, NONZERO = POSITIVE | ZERO, NEGATIVE | ZERO, POSITIVE | NEGATIVE
ANY = NONZERO | ZERO

#: The signs of left − right that each relation allows.
OF_RELATION = {
    ">": POSITIVE,
    ">=": NONNEGATIVE,
    "<": NEGATIVE,
    "<=": NONPOSITIVE,
    "==": ZERO,
    "!=": NONZERO,
}


def product(factors: Iterable[Signs]) -> Signs:
    result = POSITIVE
    for signs in factors:
        result = frozenset(a * b for a in result for b in signs)
    return result


def power(signs: Signs, exponent: int) -> Signs:
    return frozenset(sign ** abs(exponent) for sign in signs if sign or exponent >= 0)


def total(terms: Iterable[Signs]) -> Signs:
    result = ZERO
    for signs in terms:
        cancels = any(a * b < 0 for a in result for b in signs)
        result = ANY if cancels else frozenset(a or b for a in result for b in signs)
    return result


def opposite(signs: Signs) -> Signs:
    return frozenset(-sign for sign in signs)
