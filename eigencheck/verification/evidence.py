"""What a witness hands back about one statement."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from ..plots import Plot


class Kind(StrEnum):
    """The witnesses, from the strongest support to the weakest."""

    SYMBOLIC = "symbolic"
    NUMERIC = "numeric"
    SIMULATION = "simulation"


class Outcome(StrEnum):
    """Only the first two decide anything. `AGREES` and `DOUBTS` are what samples and trends suggest."""

    SUPPORTS = "supports"
    REFUTES = "refutes"
    AGREES = "agrees"
    DOUBTS = "doubts"
    UNDECIDED = "undecided"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"


#: What becomes of an outcome from a check that cannot decide the statement.
AS_A_HINT = {Outcome.SUPPORTS: Outcome.AGREES, Outcome.REFUTES: Outcome.DOUBTS}


@dataclass(frozen=True)
class Step:
    """One line of a derivation: a sentence and, optionally, a formula in LaTeX."""

    text: str
    latex: str = ""


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Counterexample:
    """Where a statement fails. Numbers are text, since they may lie outside float64's range.

    `enclosures` maps a quantity to an interval, from interval arithmetic, that surely holds it.
    `sequence` shows the gap along a path, where no single point can refute the statement.
    """

    summary: str
    point: Mapping[str, str]
    enclosures: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    sequence: Table | None = None


@dataclass(frozen=True)
class Illustration:
    """What an experiment shows on real data. It joins the evidence, and changes no outcome."""

    finding: str
    method: str = ""
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()


@dataclass(frozen=True)
class Evidence:
    """`trusted` cites the textbook theorems used. `resolution` is the least relative error that shows."""

    kind: Kind
    outcome: Outcome
    summary: str
    steps: Sequence[Step] = ()
    trusted: Sequence[str] = ()
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    counterexample: Counterexample | None = None
    resolution: float | None = None
