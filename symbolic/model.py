"""A model turns a setting's quantities into explicit formulas, which the generic checks then compare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sympy import Expr, Symbol

from eigencheck.language.settings import Range, Setting
from eigencheck.language.typesetting import latex, plain
from eigencheck.verification.evidence import Step

from .asymptotics import Inconclusive, Scale
from .domain import Domain, Place


@dataclass(frozen=True)
class Example:
    """An exact point of the setting. `place` values the model's symbols, and `label` says it in the
    user's."""

    label: dict[str, str]
    place: Place


class Model:
    """One is made for each statement, so that it gathers just the steps which that statement needs."""

    domain: Domain
    large: Symbol | None = None
    #: Whether every point of the domain's ranges is an instance of the setting.
    has_free_ranges = True
    #: How many terms of a Taylor series can matter, before the model's own remainders take over.
    useful_depth = 4

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.trusted: list[str] = []

    def unfold(self, setting: Setting, expr: Expr) -> Expr:
        return setting.unfold(expr)

    def explicit(self, *exprs: Expr) -> list[Expr]:
        """Unfolded formulas in the domain's symbols, `large` and remainders alone."""
        raise NotImplementedError

    def scale(self, depth: int) -> Scale:
        if self.large is None:
            raise Inconclusive("this setting takes no limit")
        return Scale(self.large, self.domain, depth)

    def examples(self) -> Iterator[Example]:
        return map(self.example, self.domain.places())

    def example(self, place: Place) -> Example:
        return Example({plain(symbol): str(value) for symbol, value in place.items()}, place)

    def search_space(self, expr: Expr) -> tuple[Sequence[Range], dict[Expr, Expr]]:
        """Ranges in which any point is an instance, if the symbols that they imply come out positive."""
        return self.domain.ranges if self.has_free_ranges else (), {}

    def bounds(self) -> list[tuple[Place, list[Step]]]:
        """Substitutions that cover every value of a quantity known only by a bound, with the bound's
        proof."""
        return []

    def note(self, text: str, lhs: Expr | None = None, rhs: Expr | None = None) -> None:
        self.add(step(text, lhs, rhs))

    def add(self, *steps: Step) -> None:
        self.steps += [each for each in steps if each not in self.steps]

    def trust(self, text: str) -> None:
        self.trusted += [text] * (text not in self.trusted)


def step(text: str, lhs: Expr | None = None, rhs: Expr | None = None, relation: str = "=") -> Step:
    return Step(text, f" {relation} ".join(latex(side) for side in (lhs, rhs) if side is not None))
