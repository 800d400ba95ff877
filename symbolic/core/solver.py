"""Whether conditions on forms can all hold, by z3's nonlinear real arithmetic.

Atoms are free variables, apart from the facts that are stated of them. So "no" is always right. "Yes" is
right for algebraic atoms, whose facts define them, and is otherwise a hint.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import sympy
import z3
from flint import fmpz
from sympy import Expr

from .facts import Clause
from .forms import Form
from .signs import ANY, OF_RELATION
from .stops import seconds_left

#: z3's own count of its work, which unlike time is the same in every run.
QUICK, THOROUGH = 30_000, 3_000_000
# Only a safeguard: z3 does not count all its work.
_SECONDS_PER_UNIT = 4e-5
_LONGEST_TEXT = 60_000

_OPERATORS = {signs: {"==": "=", "!=": "distinct"}.get(name, name) for name, signs in OF_RELATION.items()}

#: The value of each atom, where the conditions can hold.
Solution = dict[int, Expr]


def solve(clauses: Iterable[Clause], integers: set[int], effort: int) -> Solution | bool:
    """A solution; False if there is none; True if z3 could not tell."""
    kept = [clause for clause in clauses if all(signs != ANY for _, signs in clause)]
    atoms = sorted({atom for clause in kept for form, _ in clause for atom in form.atoms})
    lines = [f"(declare-const a{atom} Real)" for atom in atoms]
    lines += [f"(assert (or false {' '.join(_literal(*each) for each in clause)}))" for clause in kept]
    text = "".join(lines)
    if len(text) > _LONGEST_TEXT:
        return True
    seconds_left()
    found = _run(text, effort, False)
    whole = integers.intersection(atoms)
    if not whole or found is False or (found is not True and all(found[x].is_Integer for x in whole)):
        return found
    return _run(text + "".join(f"(assert (is_int a{atom}))" for atom in sorted(whole)), effort, True)


def _literal(form: Form, signs: frozenset[int]) -> str:
    if not signs:
        return "false"
    # Where the form is finite, it has the sign of this product.
    top = _polynomial(form.numerator)
    text = top if form.denominator == 1 else f"(* {top} {_polynomial(form.denominator)})"
    return f"({_OPERATORS[signs]} {text} 0.0)"


@lru_cache(maxsize=2**14)
def _polynomial(form: Form) -> str:
    terms = []
    for coefficient, powers in form.terms:
        size = f"(/ {fmpz(abs(coefficient.numerator))}.0 {fmpz(coefficient.denominator)}.0)"
        factors = (f"a{atom}" for atom, count in powers for _ in range(count))
        terms.append(f"(* {size if coefficient > 0 else f'(- {size})'} 1.0 {' '.join(factors)})")
    return f"(+ 0.0 0.0 {' '.join(terms)})"


@lru_cache(maxsize=2**14)
def _run(text: str, effort: int, has_integers: bool) -> Solution | bool:
    solver = z3.Solver() if has_integers else z3.Tactic("qfnra-nlsat").solver()
    solver.set(rlimit=effort, timeout=int(1000 * min(seconds_left(), effort * _SECONDS_PER_UNIT)) + 1)
    solver.from_string(text)
    outcome = solver.check()
    if outcome != z3.sat:
        return bool(outcome != z3.unsat)
    model = solver.model()
    return _Values({int(each.name()[1:]): model[each] for each in model.decls() if each.name()[0] == "a"})


class _Values(dict[int, Expr]):
    """Reads z3's numbers as they are asked for. An atom that z3 left free is 0."""

    def __init__(self, values: dict[int, Any]) -> None:
        super().__init__()
        self._values = values

    def __missing__(self, atom: int) -> Expr:
        value = self._values.get(atom)
        if value is None:
            return sympy.S.Zero
        if z3.is_algebraic_value(value):
            polynomial = sympy.Poly([_rational(each) for each in reversed(value.poly())], sympy.Dummy())
            self[atom] = polynomial.real_roots()[value.index() - 1]
        else:
            self[atom] = _rational(value)
        return self[atom]


def _rational(value: Any) -> Expr:
    top, _, bottom = value.as_string().partition("/")
    return sympy.Rational(int(fmpz(top)), int(fmpz(bottom or 1)))
