"""Judging another formula in the place of a claim's right-hand side, with that claim's own checks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy

from ..errors import InputError
from ..language.claim import Claim
from ..language.parsing import names_in, parse
from ..language.settings import Matrices
from ..language.statements import Statement, Stationarity
from ..language.symbols import MODE_SYMBOLS
from .evidence import Kind, Outcome
from .panel import Panel
from .records import evidence_record
from .registry import all_claims
from .verdicts import Record, Ruling, Verdict, rule_on_lines
from .witness import Run

TIME_LIMIT = 90.0
_CASES = (sympy.Piecewise, sympy.Min, sympy.Max, sympy.Abs)
_DECISIVE = (Outcome.SUPPORTS, Outcome.REFUTES)


@dataclass(frozen=True)
class Trial:
    statements: Sequence[Statement]
    ruling: Ruling
    evidence: Sequence[Record]


def judge(statements: Sequence[Statement], run: Run, panel: Panel, claim_id: str = "") -> Trial:
    """Stops at the first refutation. A simulation runs only where no finer witness decides."""
    evidence: list[Record] = []
    # The numeric witness goes first, since it refutes most quickly.
    for kind in (Kind.NUMERIC, Kind.SYMBOLIC, Kind.SIMULATION):
        for line, statement in enumerate(statements, 1):
            decided = any(item["line"] == line and item["outcome"] in _DECISIVE for item in evidence)
            for seat in panel.competent(statement):
                if seat.witness.kind is kind and not (decided and kind is Kind.SIMULATION):
                    evidence.append(evidence_record(seat.judge(statement, run).result(), claim_id, line))
                    if evidence[-1]["outcome"] == Outcome.REFUTES:
                        return Trial(statements, Ruling(Verdict.REFUTED), evidence)
    return Trial(statements, rule_on_lines(len(statements), evidence), evidence)


def sharing_rhs(statements: Sequence[Statement], chosen: Statement) -> list[Statement]:
    """The lines that say the same thing in several ways: a formula is both derived and simulated, say."""
    return [
        each for each in statements if each is chosen or (each.rhs == chosen.rhs and not each.rhs.is_number)
    ]


def try_formula(claim: Claim, text: str, line: int, run: Run, panel: Panel) -> Trial:
    claim = _with_statements(claim)
    if not 1 <= line <= len(claim.statements):
        raise InputError(f"{claim.id} has {len(claim.statements)} line(s), so it has no line {line}")
    printed = claim.statements[line - 1]
    if isinstance(printed.setting, Matrices):
        raise InputError(f"{claim.id} is about matrices, and a typed formula can hold only numbers")
    formula = parse(text, names_in(printed))
    if stray := formula.free_symbols & MODE_SYMBOLS - printed.rhs.free_symbols - printed.lhs.free_symbols:
        raise InputError(f"{min(stray, key=str)} belongs to one mode, so it must stand inside sum(...)")
    if isinstance(printed, Stationarity) and formula.is_number:
        raise InputError(f"for {claim.id}, give the expression in r that is set equal to zero")
    statements = [each.with_rhs(formula) for each in sharing_rhs(claim.statements, printed)]
    for seat in panel.competent(printed)[:2]:
        seat.judge(statements[0], replace(run, brief=True))
    trial = judge(statements, replace(run, brief=True), panel, claim.id)
    if trial.ruling.verdict is Verdict.REFUTED and not trial.evidence[-1]["counterexample"]:
        return judge(statements, run, panel, claim.id)
    has_new_cases = formula.atoms(*_CASES) - printed.rhs.atoms(*_CASES)
    if trial.ruling.verdict is Verdict.HOLDS and trial.ruling.strength != "proved" and has_new_cases:
        reason = "It agrees at every point tried, but it has cases, and points cannot vouch for them all."
        return replace(trial, ruling=Ruling(Verdict.UNDECIDED, reason=reason))
    return trial


def _with_statements(claim: Claim) -> Claim:
    """A lemma that consists of one equation stands for that equation."""
    if claim.statements:
        return claim
    if len(claim.parts) == 1:
        return _with_statements(all_claims()[claim.parts[0]])
    if claim.parts:
        raise InputError(f"{claim.id} has several formulas; try one of {', '.join(claim.parts)}")
    raise InputError(
        f"{claim.id} has no formula to replace: "
        f"it is {'out of scope' if claim.out_of_scope else 'a definition'}"
    )
