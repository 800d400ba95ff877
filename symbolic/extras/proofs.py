"""What the models of our own results share."""

from collections.abc import Iterator

from sympy import Expr

from eigencheck.language.summands import Term, UnsupportedSummand, split

from ..asymptotics import Inconclusive
from ..model import Example, Model


class ProofModel(Model):
    """Its unknowns are only bounded, so a point of its domain is no counterexample. It can only prove."""

    useful_depth = 1

    def examples(self) -> Iterator[Example]:
        return iter(())


def require(verified: bool, what: str) -> None:
    if not verified:
        raise Inconclusive(f"it could not be verified that {what}")


def terms_of(summand: Expr) -> tuple[tuple[Expr, Term], ...]:
    try:
        return split(summand)
    except UnsupportedSummand as error:
        raise Inconclusive(str(error)) from error
