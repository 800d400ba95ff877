"""What is told to the solver about each atom. Every fact is a true inequality of elementary analysis."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from sympy import pi

from .algebra import Algebra
from .atoms import Atom
from .enclosures import accurate, exact
from .forms import Form
from .signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, ZERO, Signs
from .stops import Unknown

#: At least one of these forms has a sign that is listed beside it.
Clause = list[tuple[Form, Signs]]

_CONSTANT_DIGITS, _LARGEST_CONSTANT = 15, 10**100
_MOST_COMPARED = 5


def definitions(algebra: Algebra, number: int) -> Iterator[Clause]:
    """An atom's sign and, for an algebraic one, its exact meaning."""
    atom, value = algebra.atoms[number], Form.atom(number)
    if atom.signs != ANY:
        yield [(value, atom.signs)]
    if atom.kind == "root" and atom.argument is not None:
        yield [(value**atom.degree - atom.argument, ZERO)]
    elif atom.kind == "floor" and atom.argument is not None:
        yield from ([(atom.argument - value, NONNEGATIVE)], [(value + 1 - atom.argument, POSITIVE)])
    elif atom.meaning.is_number:
        yield from _between_rationals(atom, value)


def _between_rationals(atom: Atom, value: Form) -> Iterator[Clause]:
    try:
        centre = exact(ball := accurate(atom.meaning, {}))
    except Unknown:
        return
    if (
        ball.rel_accuracy_bits() > 4 * _CONSTANT_DIGITS
        and 1 / _LARGEST_CONSTANT < abs(centre) < _LARGEST_CONSTANT
    ):
        near = Fraction(str(centre.evalf(_CONSTANT_DIGITS + 1)))
        width = abs(near) / 10**_CONSTANT_DIGITS * 10
        yield from ([(value - near + width, POSITIVE)], [(near + width - value, POSITIVE)])


def inequalities(algebra: Algebra, numbers: list[int]) -> Iterator[Clause]:
    """Bounds on each of these atoms, and comparisons between those of one kind."""
    found = []
    for number in numbers:
        atom = algebra.atoms[number]
        if atom.argument is not None and atom.kind in ("exp", "log", "sin", "atan", "zeta"):
            value = Form.atom(number) * (atom.zeros or 1)
            found.append((atom.kind, atom.argument, value))
            if not atom.meaning.is_number:
                yield from _bounds(algebra, atom.kind, atom.argument, value)
    for (kind, x, f), (other, y, g) in combinations(found[-_MOST_COMPARED:], 2):
        if kind == other == "sin":
            yield from _two_sines(algebra.form(pi), x, f, y, g)
        elif kind == other != "zeta":
            yield from _same_sign(f - g, x - y)


def _bounds(algebra: Algebra, kind: str, x: Form, f: Form) -> Iterator[Clause]:
    if kind == "exp":
        yield from _same_sign(f - 1, x)
        yield from _same_sign(f - 1 - x - x**2 / 2, x)
        yield from ([(x, ZERO), (f - 1 - x, POSITIVE)], [(x, ZERO), (1 - f * (1 - x), POSITIVE)])
    elif kind == "log":
        yield from _same_sign(f, x - 1)
        yield from ([(x - 1, ZERO), (x - 1 - f, POSITIVE)], [(x - 1, ZERO), (x * f - x + 1, POSITIVE)])
    elif kind == "zeta":
        yield from ([(x, NONPOSITIVE), (gap, POSITIVE)] for gap in (f - 1 / (x - 1), x / (x - 1) - f))
        yield [(x - 1, NEGATIVE), (f - 1, POSITIVE)]
    elif kind == "atan":
        yield from (*_same_sign(f, x), *_same_sign(x - f, x))
        yield [(algebra.form(pi) ** 2 - 4 * f**2, POSITIVE)]
    else:
        half_turn = algebra.form(pi)
        yield from ([(1 - f, NONNEGATIVE)], [(1 + f, NONNEGATIVE)])
        yield from (*_same_sign(x - f, x), *_same_sign(x + f, x))
        for j in (-1, 0, 1):
            outside = [(x - j * half_turn, NONPOSITIVE), (x - (j + 1) * half_turn, NONNEGATIVE)]
            yield [*outside, (f, NEGATIVE if j else POSITIVE)]
            yield [(x - (j + 1) * half_turn, NONZERO), (f, ZERO)]


def _two_sines(half_turn: Form, x: Form, f: Form, y: Form, g: Form) -> Iterator[Clause]:
    quarter = (Fraction(1, 2), Fraction(-1, 2))
    if ((x - y) / half_turn).number in quarter:
        yield [(f**2 + g**2 - 1, ZERO)]
    for single, s, double, d in ((x, f, y, g), (y, g, x, f)):
        offset = ((double - 2 * single) / half_turn).number
        if offset in (0, -1):
            yield [(d**2 - 4 * s**2 * (1 - s**2), ZERO)]
        elif offset in quarter:
            yield [(d - 2 * offset * (1 - 2 * s**2), ZERO)]


def _same_sign(left: Form, right: Form) -> Iterator[Clause]:
    for sign in (POSITIVE, ZERO, NEGATIVE):
        yield [(right, ANY - sign), (left, sign)]
