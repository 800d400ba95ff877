"""What a typed formula divides by. SymPy forgets some of it: it reads x/x as 1."""

import ast
from collections.abc import Iterator

from sympy import Expr

from .parsing import Names, build
from .syntax import Formula


def divisors_in(formula: Formula, names: Names) -> Iterator[Expr]:
    """Those that are met at every point, and so not those inside a case."""
    pending: list[ast.AST] = [formula.node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
            divisor = build(formula.part(node.right), names).value
            if not divisor.is_number:
                yield divisor
        if not isinstance(node, ast.IfExp):
            pending += ast.iter_child_nodes(node)
