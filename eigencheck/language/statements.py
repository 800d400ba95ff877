"""The kinds of statement. One check for each kind serves every claim of that kind."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from sympy import Abs, Expr, S, Symbol, log

from .operators import RootOrZero, Slope
from .settings import Setting
from .symbols import best_r, relative_noise
from .typesetting import latex


@dataclass(frozen=True)
class Statement:
    """`rhs` is the formula on trial: `try` and the mutants replace it, and nothing else."""

    lhs: Expr
    rhs: Expr
    setting: Setting

    def __post_init__(self) -> None:
        object.__setattr__(self, "lhs", S(self.lhs))
        object.__setattr__(self, "rhs", S(self.rhs))

    @property
    def is_mathematical(self) -> bool:
        """Whether algebra and exact arithmetic can judge it, with no random data."""
        return isinstance(self, Identity | Inequality | Threshold) or self.is_asymptotic

    @property
    def is_asymptotic(self) -> bool:
        has_order = isinstance(self, Inequality) and self.order is not None
        return has_order or isinstance(self, Expansion | Limit | Growth)

    @property
    def allowance(self) -> Expr:
        """The size that the gap between the sides may have, in an asymptotic statement."""
        return S.One

    def sides(self) -> tuple[Expr, Expr]:
        """The two quantities that a check compares."""
        return self.lhs, self.rhs

    def with_rhs(self, rhs: Expr) -> Self:
        return replace(self, rhs=rhs)

    def latex(self) -> str:
        raise NotImplementedError

    def _joined(self, relation: str, tail: str = "") -> str:
        return f"{latex(self.lhs)} {relation} {latex(self.rhs)}{tail}"

    def _in_the_limit(self) -> str:
        return rf" \quad ({self.setting.limit_latex})"


def _plus_order(order: Expr) -> str:
    return rf" + O\left({latex(S(order))}\right)"


@dataclass(frozen=True)
class Identity(Statement):
    def latex(self) -> str:
        return self._joined("=")


@dataclass(frozen=True)
class Inequality(Statement):
    """With an `order`, a violation is allowed if it is O(order) in the setting's limit."""

    relation: Literal["<", "<=", ">", ">="]
    order: Expr | None = None

    @property
    def allowance(self) -> Expr:
        return S(self.order)

    @property
    def strict(self) -> bool:
        return self.relation in ("<", ">")

    @property
    def direction(self) -> int:
        """The sign that lhs − rhs should have."""
        return 1 if self.relation.startswith(">") else -1

    def latex(self) -> str:
        relation = {"<=": r"\le", ">=": r"\ge"}.get(self.relation, self.relation)
        return self._joined(relation, "" if self.order is None else _plus_order(self.order))


@dataclass(frozen=True)
class Expansion(Statement):
    """lhs = rhs + O(order), two-sided. With `inside`, the O(·) term is added to that symbol in rhs."""

    order: Expr
    inside: Symbol | None = None

    @property
    def allowance(self) -> Expr:
        return S(self.order) if self.inside is None else self.order * Abs(self.rhs.diff(self.inside))

    def latex(self) -> str:
        if self.inside is None:
            return self._joined("=", _plus_order(self.order))
        shifted = latex(self.inside) + _plus_order(self.order)
        return self._joined("=", rf" \ \text{{ with }} {latex(self.inside)} \text{{ read as }} {shifted}")


@dataclass(frozen=True)
class Limit(Statement):
    """lhs − rhs → 0 in the setting's limit."""

    def latex(self) -> str:
        return self._joined(r"\to", self._in_the_limit())


@dataclass(frozen=True)
class Equivalence(Limit):
    """lhs / rhs → 1."""

    def sides(self) -> tuple[Expr, Expr]:
        return S.One, self.rhs / self.lhs

    def latex(self) -> str:
        return self._joined(r"\sim", self._in_the_limit())


@dataclass(frozen=True)
class Proportion(Limit):
    """In the limit, lhs / rhs does not depend on `variable`."""

    variable: Symbol

    def sides(self) -> tuple[Expr, Expr]:
        return S.Zero, self.variable * Slope(log(self.rhs / self.lhs), self.variable)

    def latex(self) -> str:
        return self._joined(r"\propto", rf" \quad \text{{as a function of }} {latex(self.variable)}")


@dataclass(frozen=True)
class Stationarity(Limit):
    """lhs tends to the one root of rhs in r ∈ [0, 1), or to 0 if there is none."""

    def sides(self) -> tuple[Expr, Expr]:
        return self.lhs, RootOrZero(self.rhs)

    def latex(self) -> str:
        return rf"{latex(self.rhs)} = 0 \quad \text{{at }} r = r_* = \lim {latex(self.lhs)}"


@dataclass(frozen=True)
class Threshold(Statement):
    """The best fitting ratio tends to 0 if and only if the relative noise is at most rhs."""

    def latex(self) -> str:
        return rf"{latex(best_r)} \to 0 \iff {latex(relative_noise)} \le {latex(self.rhs)}"


@dataclass(frozen=True)
class Growth(Statement):
    """lhs / rhs stays below a constant (`O`), above a positive one (`Omega`), or both (`Theta`)."""

    bound: Literal["O", "Omega", "Theta"] = "Theta"

    def latex(self) -> str:
        name = "O" if self.bound == "O" else f"\\{self.bound}"
        return rf"{latex(self.lhs)} = {name}\left({latex(self.rhs)}\right)"


@dataclass(frozen=True)
class Estimate(Statement):
    """lhs, measured on real regressions, approaches rhs as the problem grows.

    `entries` names the distribution of the data's independent, standardised coordinates.
    """

    entries: Literal["gaussian", "rademacher", "heavy-tailed"] = "gaussian"

    def latex(self) -> str:
        note = "" if self.entries == "gaussian" else rf" \quad \text{{({self.entries} entries)}}"
        return self._joined(r"\approx", note)
