"""Deciding, over a whole range of parameters, that a formula is zero or has a sign."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import sympy
from sympy import Dummy, Expr, Mul, S, Symbol, oo, pi

from eigencheck.language.evaluation import INTERVAL, Number, Unavailable, evaluate
from eigencheck.language.settings import Range, sample

from .normal_form import Atomiser, factored, polynomials

Place = Mapping[Symbol, Expr]


@dataclass(frozen=True)
class Sign:
    """`direction` · formula ≥ 0 everywhere, and > 0 if `strict`. The direction of zero is 0."""

    direction: int
    strict: bool

    def __mul__(self, other: "Sign") -> "Sign":
        return Sign(self.direction * other.direction, self.strict and other.strict)


POSITIVE, NONNEGATIVE, NEGATIVE, ZERO = Sign(1, True), Sign(1, False), Sign(-1, True), Sign(0, False)


class Domain:
    """Each ranged symbol is written in a positive parameter. A polynomial in positive parameters whose
    coefficients share a sign has that sign, and this is the certificate."""

    def __init__(self, ranges: Sequence[Range]) -> None:
        self.ranges = tuple(ranges)
        self._parameters: dict[Symbol, Expr] = {}
        self._signs: dict[Expr, Sign | None] = {}
        self._known: dict[Expr, Sign | None] = {}
        for span in ranges:
            t = Dummy(span.symbol.name)
            self._signs[t] = NONNEGATIVE if span.closed else POSITIVE
            self._parameters[span.symbol] = span.place(t).xreplace(self._parameters)

    def atomiser(self) -> Atomiser:
        return Atomiser(self.strict_sign)

    def is_zero(self, expr: Expr) -> bool:
        return bool(expr == 0 or polynomials(self.atomiser().rational(self.resolved(expr)))[0] == 0)

    def tidy(self, expr: Expr) -> Expr:
        """An equal formula, factored, with the powers of each base joined."""
        atoms = self.atomiser()
        product = atoms.restore(factored(atoms.rational(self.resolved(expr))))
        joined = sympy.powsimp(product.doit(deep=True), combine="exp")
        return joined.replace(
            lambda x: x.is_Pow and not x.exp.is_Number, lambda x: x.base ** sympy.factor(x.exp)
        )

    def resolved(self, expr: Expr) -> Expr:
        """`expr` with each choice between cases made, where it is the same over the whole domain."""

        def choose(node: Expr) -> Expr:
            if isinstance(node, sympy.Piecewise):
                for branch, condition in node.args:
                    if (truth := self._truth(condition)) is not False:
                        return branch if truth else node
                return node
            turn = 1 if isinstance(node, sympy.Max) else -1
            winners = (x for x in node.args if all(self.at_least_zero(turn * (x - y)) for y in node.args))
            return next(winners, node)

        return expr.replace(lambda node: isinstance(node, sympy.Piecewise | sympy.Min | sympy.Max), choose)

    def _truth(self, condition: Expr) -> bool | None:
        if condition is sympy.true:
            return True
        sign = self.sign(condition.lhs - condition.rhs) if condition.is_Relational else None
        if sign is None:
            return None
        answers = {bool(condition.func(value, 0)) for value in (sign.direction, sign.direction * sign.strict)}
        return answers.pop() if len(answers) == 1 else None

    def at_least_zero(self, expr: Expr) -> bool:
        sign = self.sign(expr)
        return sign is not None and sign.direction >= 0

    def strict_sign(self, expr: Expr) -> int:
        sign = self.sign(expr)
        return sign.direction if sign is not None and sign.strict else 0

    def sign(self, expr: Expr) -> Sign | None:
        """None where no certificate is found."""
        expr = S(expr)
        if expr not in self._known:
            # Marks the question as open, since splitting a power may ask it again.
            self._known[expr] = None
            self._known[expr] = self._evident_sign(expr) or self._certified_sign(expr)
        return self._known[expr]

    def _evident_sign(self, expr: Expr) -> Sign | None:
        if expr.is_Rational or expr.is_NumberSymbol:
            return Sign(int(sympy.sign(expr)), expr != 0)
        if isinstance(expr, sympy.exp):
            return POSITIVE
        if expr.is_Mul:
            return _product(map(self.sign, expr.args))
        if expr.is_Pow:
            return _power(self.sign(expr.base), expr.exp)
        if expr.is_Add:
            return _sum([self.sign(term) for term in expr.args])
        if isinstance(expr, sympy.gamma) and self.strict_sign(expr.args[0]) > 0:
            return POSITIVE
        if isinstance(expr, sympy.sin) and self.strict_sign(turn := expr.args[0] / pi) > 0 < self.strict_sign(
            1 - turn
        ):
            return POSITIVE
        if isinstance(expr, sympy.zeta) and len(expr.args) == 1 and self.at_least_zero(expr.args[0]):
            return {1: POSITIVE, -1: NEGATIVE}.get(self.strict_sign(expr.args[0] - 1))
        if isinstance(expr, sympy.log) and self.strict_sign(expr.args[0]) > 0:
            return self.sign(expr.args[0] - 1)
        return NONNEGATIVE if isinstance(expr, sympy.Abs) else None

    def _certified_sign(self, expr: Expr) -> Sign | None:
        if not (expr.is_Add or expr.is_Mul or expr.is_Symbol):
            return None
        atoms = self.atomiser()
        rational = atoms.rational(self.resolved(expr))
        signs = self._signs | {
            dummy: POSITIVE if dummy in atoms.positive else self.sign(meaning)
            for dummy, meaning in atoms.meanings.items()
        }

        def of_polynomials(part: Expr) -> Sign | None:
            # A range's ends may themselves need atoms, whose signs are then unknown.
            in_parameters = self.atomiser().rational(part.xreplace(self._parameters))
            top, bottom = (_coefficient_sign(each, signs) for each in polynomials(in_parameters))
            return ZERO if top == ZERO else _product([top, _power(bottom, S.NegativeOne)])

        def factor_by_factor() -> Sign | None:
            pieces = (piece.as_base_exp() for piece in Mul.make_args(factored(rational)))
            return _product(_power(of_polynomials(base), exponent) for base, exponent in pieces)

        return of_polynomials(rational) or factor_by_factor() or self._sign_by_slope(expr)

    def _sign_by_slope(self, expr: Expr) -> Sign | None:
        """A transcendental formula that is 0 at one end of a range, and monotone from there.

        It must have no jump, and the way to that end must stay in the domain. So no other range may move.
        """
        kinds = {type(node) for node in expr.atoms(sympy.Function, sympy.Min, sympy.Max)}
        if not kinds or not kinds <= {sympy.exp, sympy.log} or expr.count_ops() >= 12:
            return None
        in_the_ends = set().union(*(span.low.free_symbols | span.high.free_symbols for span in self.ranges))
        for span in self.ranges:
            if span.symbol in expr.free_symbols - in_the_ends:
                for end, away in ((span.low, POSITIVE), (span.high, NEGATIVE)):
                    if abs(end) != oo and expr.subs(span.symbol, end) == 0:
                        slope = self.sign(expr.diff(span.symbol))
                        return slope and slope * away * (NONNEGATIVE if span.closed else POSITIVE)
        return None

    def places(self, count: int = 40) -> Iterator[Place]:
        return iter(_sampled(self.ranges, count))


@cache
def _sampled(ranges: tuple[Range, ...], count: int) -> list[Place]:
    return list(sample(ranges, count, seed=0, decades=4))


def enclose(expr: Expr, place: Place) -> Number:
    """An interval that holds the value of `expr` at an exact point."""

    def resolve(node: Expr) -> Number:
        if node not in place:
            raise Unavailable(f"{node} has no value")
        return evaluate(place[node], INTERVAL, resolve)

    return evaluate(expr, INTERVAL, resolve)


def _coefficient_sign(polynomial: Expr, signs: Mapping[Expr, Sign | None]) -> Sign | None:
    variables = [signs.get(symbol) for symbol in polynomial.ring.symbols]
    terms = {
        _product([POSITIVE if coefficient > 0 else NEGATIVE, *map(_power, variables, monomial)])
        for monomial, coefficient in polynomial.items()
    }
    return _sum(list(terms))


def _sum(signs: Sequence[Sign | None]) -> Sign | None:
    known = [sign for sign in signs if sign is not None]
    directions = {sign.direction for sign in known} - {0}
    if len(known) < len(signs) or len(directions) > 1:
        return None
    return Sign(directions.pop(), any(sign.strict for sign in known)) if directions else ZERO


def _product(signs: Iterable[Sign | None]) -> Sign | None:
    result = POSITIVE
    for sign in signs:
        if sign is None:
            return None
        result *= sign
    return result


def _power(base: Sign | None, exponent: Expr | int) -> Sign | None:
    if exponent == 0:
        return POSITIVE
    if not (isinstance(exponent, int) or exponent.is_Integer):
        return POSITIVE if base == POSITIVE else None
    if exponent < 0 and (base is None or not base.strict):
        return None
    if exponent % 2:
        return base
    return NONNEGATIVE if base is None else base * base
