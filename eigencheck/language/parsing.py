"""Typed formulas. The text is parsed to a syntax tree and rebuilt from a whitelist; nothing in it is run."""

import ast
import difflib
import operator
import warnings
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import sympy
from sympy import Expr, Rational, Symbol
from sympy.printing.str import StrPrinter

from ..errors import InputError
from .operators import ModeIntegral, ModeSum, RootOrZero, Slope
from .statements import Statement
from .symbols import entry

LONGEST = 2000
DEEPEST = 50
LARGEST_EXPONENT = 100
MOST_DIGITS = 300

_SPELLINGS = str.maketrans(
    {"^": "**", "−": "-", "·": "*", "×": "*", "π": "pi", "λ": "lam", "\n": " ", "\t": " "}
    | {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa"}
)
_CONSTANTS = {"pi": sympy.pi, "e": sympy.E, "E": sympy.E}
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISONS = {ast.Lt: sympy.Lt, ast.LtE: sympy.Le, ast.Gt: sympy.Gt, ast.GtE: sympy.Ge}


def _slope(operand: Expr, *variables: Expr) -> Expr:
    if not all(variable.is_Symbol for variable in variables):
        raise InputError("diff(f, x, held...) takes symbols after its first argument")
    return Slope(operand, variables[0], variables[1:])


#: Each function, with the fewest and the most arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., Expr], int, int]] = {
    **{
        name: (getattr(sympy, name), 1, 1)
        for name in ("sin", "cos", "tan", "csc", "sec", "cot", "exp", "log", "sqrt")
    },
    **dict.fromkeys(("abs", "Abs"), (sympy.Abs, 1, 1)),
    **dict.fromkeys(("min", "Min"), (sympy.Min, 2, 8)),
    **dict.fromkeys(("max", "Max"), (sympy.Max, 2, 8)),
    **dict.fromkeys(("Gamma", "gamma"), (sympy.gamma, 1, 1)),
    "zeta": (sympy.zeta, 1, 2),
    "sum": (ModeSum, 1, 1),
    "integral": (ModeIntegral, 2, 2),
    "root": (RootOrZero, 1, 1),
    "diff": (_slope, 2, 4),
}


def names_in(statement: Statement) -> dict[str, Symbol]:
    """The symbols that a formula for this statement may use. Its own win where two are typed alike."""
    setting = statement.setting
    own = sorted(statement.lhs.free_symbols | statement.rhs.atoms(Symbol), key=str)
    usable = [*setting.variables, *(symbol for symbol, _ in setting.definitions)]
    return {entry(symbol).typed: symbol for symbol in (*usable, *(each for each in own if each in usable))}


def parse(text: str, names: Mapping[str, Symbol]) -> Expr:
    """A formula typed as in Python, where `^` is a power too. Decimals are exact.

    >>> from eigencheck.language.symbols import alpha
    >>> parse("2^-alpha / 0.1", {"alpha": alpha})
    10/2**alpha
    """
    if len(text) > LONGEST:
        raise InputError(f"the formula has {len(text)} characters, and the limit is {LONGEST}")
    source = text.translate(_SPELLINGS).strip()
    if not source:
        raise InputError("the formula is empty")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        column = getattr(error, "offset", None)
        near = f" near {source[max(0, column - 8) : column + 12]!r}" if column else ""
        cause = getattr(error, "msg", "it is nested too deeply")
        raise InputError(
            f"the formula has a syntax error{near}: {cause}. Write it as in Python, as in 2*alpha"
        ) from None
    try:
        return _Builder(source, names).number(tree.body, 0)
    except InputError:
        raise
    except (ArithmeticError, TypeError, ValueError, RecursionError) as error:
        # SymPy refuses to compare or combine what it finds is not real.
        raise InputError(f"the formula has no real value: {str(error)[:200]}") from None


class _Builder:
    def __init__(self, source: str, names: Mapping[str, Symbol]) -> None:
        self._source, self._names = source, {**_CONSTANTS, **names}

    def number(self, node: ast.expr, depth: int) -> Expr:
        if depth > DEEPEST:
            raise InputError(f"the formula is nested more than {DEEPEST} deep")
        expr = self._build(node, depth + 1)
        if expr.has(sympy.nan, sympy.zoo, sympy.I) or (expr.is_number and expr.is_real is False):
            raise InputError(f"{self._text(node)!r} is not a finite real number")
        if any(max(abs(each.p), each.q) > 10**MOST_DIGITS for each in expr.atoms(Rational)):
            raise InputError(f"{self._text(node)!r} has a number of more than {MOST_DIGITS} digits")
        for power in expr.atoms(sympy.Pow):
            self._require_moderate(power.exp, node)
        return expr

    def _build(self, node: ast.expr, depth: int) -> Expr:
        match node:
            case ast.Constant(value=int() | float()) if not isinstance(node.value, bool):
                return self._literal(node)
            case ast.Name(id=name):
                return self._lookup(name, self._names, "symbol")
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                return self.number(node.operand, depth) * (-1 if isinstance(node.op, ast.USub) else 1)
            case ast.BinOp(op=ast.Pow()):
                base, exponent = self.number(node.left, depth), self.number(node.right, depth)
                self._require_moderate(exponent, node)
                return base**exponent
            case ast.BinOp() if type(node.op) in _ARITHMETIC:
                # A long sum or product is a chain to the left, which is not nesting.
                left = self.number(
                    node.left, depth - 1 if depth < DEEPEST and _chain(node) < 4 * DEEPEST else depth
                )
                return _ARITHMETIC[type(node.op)](left, self.number(node.right, depth))
            case ast.IfExp():
                cases = (self.number(node.body, depth), self._condition(node.test, depth))
                return sympy.Piecewise(cases, (self.number(node.orelse, depth), True))
            case ast.Call(func=ast.Name(id=name), keywords=[]):
                function, fewest, most = self._lookup(name, _FUNCTIONS, "function")
                if not fewest <= len(node.args) <= most:
                    raise InputError(
                        f"{name} takes {fewest if fewest == most else f'{fewest} to {most}'} argument(s)"
                    )
                arguments = [self.number(argument, depth) for argument in node.args]
                if function in (sympy.gamma, sympy.zeta) or (
                    function is sympy.exp and (arguments[0].is_number or arguments[0].has(sympy.log))
                ):
                    self._require_moderate(sympy.Tuple(*arguments), node)
                return function(*arguments)
        raise InputError(f"{self._text(node)!r} is not allowed in a formula")

    def _condition(self, node: ast.expr, depth: int) -> Any:
        if isinstance(node, ast.BoolOp) and depth <= DEEPEST:
            join = sympy.And if isinstance(node.op, ast.And) else sympy.Or
            return join(*(self._condition(value, depth + 1) for value in node.values))
        if not isinstance(node, ast.Compare) or not all(type(each) in _COMPARISONS for each in node.ops):
            raise InputError(f"{self._text(node)!r} is not a condition; use <, <=, >, >=, and, or")
        sides = [self.number(side, depth) for side in (node.left, *node.comparators)]
        if any(side.has(sympy.Piecewise) for side in sides):
            raise InputError(f"{self._text(node)!r} has a case inside a condition")
        return sympy.And(*(_COMPARISONS[type(each)](*sides[at : at + 2]) for at, each in enumerate(node.ops)))

    def _literal(self, node: ast.Constant) -> Expr:
        if isinstance(node.value, int):
            return sympy.Integer(node.value)
        mantissa, _, exponent = (ast.get_source_segment(self._source, node) or "").lower().partition("e")
        if abs(int(exponent or 0)) > MOST_DIGITS:
            raise InputError(f"{self._text(node)!r} has a number of more than {MOST_DIGITS} digits")
        return Rational(*Decimal(mantissa).as_integer_ratio()) * Rational(10) ** int(exponent or 0)

    def _require_moderate(self, exponent: Expr, node: ast.expr) -> None:
        numbers = (
            each for each in sympy.preorder_traversal(exponent) if isinstance(each, Expr) and each.is_number
        )
        if any(abs(each.evalf(5)) > LARGEST_EXPONENT for each in numbers):
            raise InputError(
                f"{self._text(node)!r} has an exponent or argument past the limit of {LARGEST_EXPONENT}"
            )

    def _text(self, node: ast.expr) -> str:
        return (ast.get_source_segment(self._source, node) or "")[:60]

    @staticmethod
    def _lookup(name: str, known: Mapping[str, Any], noun: str) -> Any:
        if name in known:
            return known[name]
        guess = "".join(f" (did you mean {each}?)" for each in difflib.get_close_matches(name, known, n=1))
        raise InputError(
            f"unknown {noun} {name[:60]!r}{guess}; here the {noun}s are {', '.join(sorted(known))}"
        )


def _chain(node: ast.expr) -> int:
    length = 0
    while isinstance(node, ast.BinOp):
        node, length = node.left, length + 1
    return length


class _Typist(StrPrinter):
    def _print_Symbol(self, symbol: Symbol) -> str:
        return entry(symbol).typed

    def _print_Piecewise(self, cases: Expr) -> str:
        *earlier, (otherwise, _) = cases.args
        guarded = (
            f"{self._print(branch)} if {self._print(condition)} else " for branch, condition in earlier
        )
        return f"({''.join(guarded)}{self._print(otherwise)})"

    def _print_Slope(self, slope: Slope) -> str:
        return f"diff({self.stringify((slope.operand, slope.variable, *slope.held), ', ')})"

    def _print_Operator(self, node: Expr) -> str:
        name = next(
            (name for name, (function, *_) in _FUNCTIONS.items() if function is node.func), node.func.__name__
        )
        return f"{name}({self.stringify(node.args, ', ')})"


def typed(expr: Expr) -> str:
    """`expr` as `parse` reads it."""
    return str(_Typist().doprint(expr))
