"""The variables of a normal form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from sympy import Expr, Symbol, preorder_traversal

from .forms import Form
from .signs import ANY, Signs

Kind = Literal["symbol", "root", "exp", "log", "sin", "atan", "floor", "zeta", "gamma", "other"]


@dataclass(frozen=True)
class Atom:
    """`meaning` is its formula. `function` is kind(argument): the atom, times any zeros divided out of it.

    A root's `argument` is a polynomial, and the atom is its root of this `degree`.
    """

    kind: Kind
    meaning: Expr
    signs: Signs = ANY
    argument: Form | None = None
    degree: int = 1
    zeros: Form | None = None

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        return frozenset(self.meaning.free_symbols)


def has_opaque(expr: Expr) -> bool:
    """Whether a model's unknown is in it, so that it has no value at a point."""
    return any(getattr(node, "is_opaque", False) for node in preorder_traversal(expr))
