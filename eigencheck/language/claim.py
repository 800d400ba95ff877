"""A claim: what a source says, as printed. It holds no verdict; each run computes one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sympy import Symbol

from .statements import Statement
from .symbols import Entry, entry


@dataclass(frozen=True)
class Correction:
    """What to say in place of a claim that fails.

    With `added_hypothesis`, the formulas are the printed ones and only degenerate cases are excluded.
    """

    statements: Sequence[Statement]
    explanation: str
    added_hypothesis: bool = False


@dataclass(frozen=True)
class Claim:
    """One numbered equation, named statement or assertion of a source.

    A named statement may consist of other claims, its `parts`. A claim with neither parts nor
    statements has a `text` in LaTeX, and is a definition unless `out_of_scope` gives a reason.
    `readings` say how slips of typesetting and loose words were understood, and `gaps` where
    the printed proof falls short.
    """

    id: str
    title: str
    statements: Sequence[Statement] = ()
    parts: Sequence[str] = ()
    depends_on: Sequence[str] = ()
    readings: Sequence[str] = ()
    gaps: Sequence[str] = ()
    correction: Correction | None = None
    text: str = ""
    out_of_scope: str = ""
    source: str = ""
    section: str = ""


def section(source: str, name: str, *claims: Claim) -> tuple[Claim, ...]:
    return tuple(replace(claim, source=source, section=name) for claim in claims)


def typeset(statements: Sequence[Statement]) -> str:
    return stacked(statement.latex() for statement in statements)


def stacked(formulas: Iterable[str]) -> str:
    lines = list(formulas)
    return lines[0] if len(lines) == 1 else r"\begin{gathered}" + r" \\ ".join(lines) + r"\end{gathered}"


def assumptions(statements: Sequence[Statement]) -> list[str]:
    """What every statement assumes, then what only some do, by their line numbers."""
    lines: dict[str, list[int]] = {}
    for number, statement in enumerate(statements, 1):
        for text in statement.setting.assumptions:
            lines.setdefault(text, []).append(number)
    shared = [text for text, numbers in lines.items() if len(numbers) == len(statements)]
    return shared + [
        f"line {', '.join(map(str, numbers))}: {text}"
        for text, numbers in lines.items()
        if text not in shared
    ]


def glossary(statements: Sequence[Statement]) -> list[Entry]:
    used = {symbol for each in statements for side in (each.lhs, each.rhs) for symbol in side.atoms(Symbol)}
    entries = {entry(symbol) for symbol in used}
    return sorted((each for each in entries if each.meaning), key=lambda each: (each.typed, each.meaning))
