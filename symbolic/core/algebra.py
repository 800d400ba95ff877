"""The normal form: a formula as a rational function of atoms, on one domain.

An atom is a symbol, or a root, exponential, logarithm or special function of earlier atoms. Every rewriting
here is an identity on the domain, so a form that is 0 proves that the formula is. The converse can fail.
Where a rewriting depends on a sign that varies, the domain asks to be split.
"""

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import sympy
from flint import fmpz
from sympy import Add, Expr, Mul, Rational, S, Symbol

from . import special
from .atoms import Atom
from .forms import Form
from .signs import ANY, NONNEGATIVE, POSITIVE
from .stops import Singular, Undefined, Unknown, seconds_left

if TYPE_CHECKING:
    from .domain import Domain

# Past these a power is an atom of its own, since the polynomials would be too large to factor.
_HIGHEST_ROOT, _HIGHEST_POWER = 12, 120
_TRIAL_PRIMES = 1000


class Algebra:
    def __init__(self, domain: "Domain", inherited: "Algebra | None" = None) -> None:
        self.domain = domain
        self.atoms: list[Atom] = list(inherited.atoms) if inherited else []
        #: Forms by their formulas, and atoms by keys that name them.
        self.known: dict[Any, Form] = dict(inherited.known) if inherited else {}
        self._formulas: dict[Form, Expr] = dict(inherited._formulas) if inherited else {}

    def atom(self, key: Any, atom: Atom) -> Form:
        if key not in self.known:
            self.known[key] = Form.atom(len(self.atoms))
            self.atoms.append(atom)
        return self.known[key]

    def single(self, form: Form) -> Atom | None:
        """The atom that `form` is, if it is one."""
        is_atom = len(form.atoms) == 1 and form == Form.atom(form.atoms[0])
        return self.atoms[form.atoms[0]] if is_atom else None

    def symbols(self, form: Form) -> set[Symbol]:
        return set().union(*(self.atoms[number].symbols for number in form.atoms))

    def reach(self, form: Form) -> set[int]:
        """Its atoms, and those inside them."""
        inner = (self.atoms[number].argument for number in form.atoms)
        return set(form.atoms).union(*(self.reach(each) for each in inner if each is not None))

    def is_algebraic(self, form: Form) -> bool:
        return all(self.atoms[number].kind in ("symbol", "root", "floor") for number in self.reach(form))

    def expr(self, form: Form) -> Expr:
        """A formula for it, factored."""
        if form not in self._formulas:
            constant, factors = form.factors()
            powers = (self._polynomial(factor) ** count for factor, count in factors)
            self._formulas[form] = Mul(_rational(constant), *powers)
        return self._formulas[form]

    def _polynomial(self, form: Form) -> Expr:
        return Add(
            *(
                Mul(_rational(coefficient), *(self.atoms[atom].meaning ** k for atom, k in powers))
                for coefficient, powers in form.terms
            )
        )

    def reduced(self, form: Form) -> Form:
        """With each root to a power below its degree."""
        done = len(self.atoms)
        while (number := next((x for x in form.atoms if x < done), None)) is not None:
            atom, done = self.atoms[number], number
            if atom.kind == "root" and form.degrees[number] >= atom.degree:
                assert atom.argument is not None
                form = form.modulo(Form.atom(number) ** atom.degree - atom.argument)
        return form

    # From formulas.

    def form(self, expr: Expr) -> Form:
        if expr not in self.known:
            seconds_left()
            try:
                self.known[expr] = self._convert(expr)
            except Singular:
                cancelled = self.domain.cancelled(expr)
                if cancelled is None:
                    raise
                self.known[expr] = self._convert(cancelled)
        return self.known[expr]

    def _convert(self, expr: Expr) -> Form:
        if expr.is_Rational:
            return Form.of(Fraction(int(expr.p), int(expr.q)))
        if expr.is_Symbol:
            return self._symbol(expr)
        if expr.is_Add:
            return sum(map(self.form, expr.args), Form.of(0))
        if expr.is_Mul:
            return math.prod(map(self.form, special.with_double_angles(expr.args)), start=Form.of(1))
        if expr.is_Pow and expr.exp.is_Integer:
            return self.reduced(self.form(expr.base)) ** int(expr.exp)
        if expr.is_Pow:
            return self.power(self.domain.value(expr.base), self.domain.value(expr.exp))
        if isinstance(expr, sympy.Piecewise):
            for branch, condition in expr.args:
                if self.domain.holds(condition):
                    return self.form(branch)
            raise Undefined("none of its cases applies")
        if expr is sympy.E:
            return self.exp(Form.of(1))
        if expr.is_NumberSymbol:
            return self.atom(expr, Atom("other", expr, POSITIVE))
        if expr.func in special.IN_SINES:
            return self.form(special.IN_SINES[expr.func](*expr.args))
        if isinstance(expr, sympy.Function | sympy.Min | sympy.Max):
            return self.apply(expr.func, *map(self.domain.value, expr.args))
        if isinstance(expr, sympy.CRootOf) or getattr(expr, "is_opaque", False):
            known = POSITIVE if expr.is_positive else NONNEGATIVE if expr.is_nonnegative else ANY
            return self.atom(expr, Atom("other", expr, known))
        raise Unknown(f"{str(expr)[:60]} is not an explicit real formula")

    def _symbol(self, symbol: Symbol) -> Form:
        if symbol in self.domain.solved:
            return self.form(self.domain.solved[symbol])
        if symbol not in self.domain.symbols:
            raise Unknown(f"{symbol} has no value here")
        return self.atom(symbol, Atom("symbol", symbol))

    def apply(self, function: Any, *arguments: Form) -> Form:
        """A function of forms that are finite throughout the domain."""
        first, domain = arguments[0], self.domain
        match function:
            case sympy.exp:
                return self.exp(first)
            case sympy.log:
                return self.log(first)
            case sympy.sign:
                return Form.of(domain.sign(first))
            case sympy.Abs:
                return first if domain.is_nonnegative(first) else -first
            case sympy.Min | sympy.Max:
                turn = 1 if function is sympy.Max else -1
                for other in arguments[1:]:
                    first = first if domain.is_nonnegative(turn * (first - other)) else other
                return first
        return special.apply(self, function, *arguments)

    # Powers, exponentials and logarithms.

    def power(self, base: Form, exponent: Form) -> Form:
        number = exponent.number
        if number is not None and number.denominator == 1:
            return base**number.numerator
        sign = self.domain.sign(base)
        if sign == 0:
            if self.domain.sign(exponent) <= 0:
                raise Singular("it raises zero to a power that is not positive")
            return Form.of(0)
        if sign < 0:
            return self._power_of_minus_one(exponent) * self.power(-base, exponent)
        if number is None:
            return self.exp(exponent * self.log(base))
        powers = (self._rational_power(factor, count * number) for factor, count in self._factors(base))
        return math.prod(powers, start=Form.of(1))

    def _power_of_minus_one(self, exponent: Form) -> Form:
        formula = sympy.expand(self.expr(exponent))
        if formula.is_even or formula.is_odd:
            return Form.of(1 if formula.is_even else -1)
        if exponent.number is not None and exponent.number.denominator % 2 == 0:
            raise Undefined("it takes an even root of a negative number")
        if formula.is_integer and (unsettled := [x for x in formula.free_symbols if x.is_integer]):
            raise self.domain.split_by_residue(min(unsettled, key=lambda x: (x.is_Dummy, x.name)), 2)
        raise Unknown("it raises a negative number to a power, and conventions differ on the value")

    def _factors(self, positive: Form) -> list[tuple[Form, int]]:
        """A positive form as a product of powers of primes and of positive, irreducible polynomials."""
        constant, factors = self.reduced(positive).factors()
        found = [(self.domain.sign(factor) * factor, count) for factor, count in factors]
        for part, side in ((abs(constant.numerator), 1), (constant.denominator, -1)):
            primes = fmpz(part).factor(trial_limit=_TRIAL_PRIMES)
            found += [(Form.of(int(prime)), side * int(count)) for prime, count in primes]
        return found

    def _rational_power(self, base: Form, exponent: Fraction) -> Form:
        """Of one of those factors."""
        if exponent.denominator == 1 and abs(exponent) <= _HIGHEST_POWER:
            return base**exponent.numerator
        atom = self.single(base)
        if atom and atom.kind == "root":
            assert atom.argument is not None
            return self._rational_power(atom.argument, exponent / atom.degree)
        whole = round(exponent) if abs(exponent) <= _HIGHEST_POWER else 0
        if exponent.denominator > _HIGHEST_ROOT or abs(exponent) > _HIGHEST_POWER:
            rest = exponent - whole
            return base**whole * self._exponential(abs(rest) * self._logarithm(base)) ** (
                1 if rest > 0 else -1
            )
        # Each root of a base is a power of the finest one so far, or of a new root of that.
        root, degree = base, 1
        while (finer := self.known.get(("root", root))) is not None:
            root, degree = finer, degree * self.atoms[finer.atoms[0]].degree
        if (step := math.lcm(degree, exponent.denominator) // degree) > 1:
            meaning = self._polynomial(base) ** Rational(1, degree * step)
            root, degree = (
                self.atom(("root", root), Atom("root", meaning, POSITIVE, root, step)),
                degree * step,
            )
        whole = math.floor(exponent)
        return base**whole * root ** int((exponent - whole) * degree)

    def exp(self, argument: Form) -> Form:
        argument, result = self.reduced(argument), Form.of(1)
        parts = []
        # Each logarithm's multiplier is taken alone, so that x^a is the same wherever it stands.
        for number in argument.atoms:
            if (
                self.atoms[number].kind == "log"
                and number not in (slope := argument.derivative(number)).atoms
            ):
                parts += [(c, unit * Form.atom(number)) for c, unit in slope.summands()]
                argument -= slope * Form.atom(number)
        for coefficient, unit in (*parts, *argument.summands()):
            atom = self.single(unit)
            base = atom.argument if atom and atom.kind == "log" else self._exponential(unit)
            assert base is not None
            result *= self._rational_power(base, coefficient)
        return result

    def _exponential(self, argument: Form) -> Form:
        if ("exp", argument) not in self.known:
            meaning = sympy.exp(self.expr(argument))
            for number in argument.atoms:
                atom, slope = self.atoms[number], argument / Form.atom(number)
                if atom.kind == "log" and number not in slope.atoms:
                    meaning = atom.meaning.args[0] ** self.expr(slope)
            self.atom(("exp", argument), Atom("exp", meaning, POSITIVE, argument))
        return self.known["exp", argument]

    def log(self, argument: Form) -> Form:
        sign = self.domain.sign(argument)
        if sign <= 0:
            raise (
                Undefined("it takes the logarithm of a negative number")
                if sign
                else Singular("it takes log 0")
            )
        return sum((count * self._logarithm(factor) for factor, count in self._factors(argument)), Form.of(0))

    def _logarithm(self, factor: Form) -> Form:
        atom = self.single(factor)
        if atom and atom.argument is not None and atom.kind in ("exp", "root"):
            return atom.argument if atom.kind == "exp" else self._logarithm(atom.argument) / atom.degree
        if ("log", factor) not in self.known:
            meaning = sympy.log(self._polynomial(factor), evaluate=False)
            self.atom(("log", factor), Atom("log", meaning, self.domain.signs(factor - 1), factor))
        return self.known["log", factor]

    def magnitude(self, form: Form) -> Form:
        """|form| as an atom, where the domain may not be split."""
        top, bottom = form.numerator, form.denominator
        atom = Atom("root", sympy.Abs(self._polynomial(top), evaluate=False), NONNEGATIVE, top**2, 2)
        return self.atom(("abs", top), atom) / (self.domain.sign(bottom) * bottom)


def _rational(number: Fraction) -> Expr:
    return S.One if number == 1 else Rational(number.numerator, number.denominator)
