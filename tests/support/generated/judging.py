"""The checker's answer to a statement, compared with the truth."""

import traceback
from enum import StrEnum
from typing import NamedTuple

import eigencheck as ec
from eigencheck.check_result import Check
from eigencheck.language.typesetting import plain
from eigencheck.verification.direct import mathematical_evidence
from eigencheck.verification.evidence import Outcome
from eigencheck.verification.verdicts import FAILURES, Verdict

from .pairs import Typed


class Mark(StrEnum):
    """`WRONG` is of either witness, so it covers a disagreement, which the verdict shows as undecided."""

    RIGHT = "right"
    UNDECIDED = "undecided"
    WRONG = "wrong"
    CRASHED = "crashed"
    REFUSED = "refused"


FAULTS = (Mark.WRONG, Mark.CRASHED, Mark.REFUSED)
#: The share of statements that must be decided.
LEAST_DECIDED = 0.9


class Marked(NamedTuple):
    mark: Mark
    reason: str


def marked(statement, true):
    try:
        result = _checked(statement)
    except ec.InputError as error:
        return Marked(Mark.REFUSED, str(error))
    except Exception:
        return Marked(Mark.CRASHED, traceback.format_exc(limit=-3))
    wrong = Outcome.REFUTES if true else Outcome.SUPPORTS
    for mark, outcomes in ((Mark.WRONG, (wrong,)), (Mark.CRASHED, FAILURES)):
        for each in result.evidence:
            if each.outcome in outcomes:
                return Marked(mark, f"{each.kind} {each.outcome}: {each.summary}")
    if result.verdict is Verdict.UNDECIDED:
        return Marked(Mark.UNDECIDED, result.reason)
    return Marked(Mark.RIGHT if (result.verdict is Verdict.HOLDS) == true else Mark.WRONG, result.reason)


def written(statement):
    """On one line, with its domain."""
    if isinstance(statement, Typed):
        return "; ".join(filter(None, statement))
    setting = statement.setting
    return f"{statement.written(plain)}; {type(setting).__name__}: {', '.join(setting.assumptions)}"


def _checked(statement):
    if isinstance(statement, Typed):
        return ec.check(*statement)
    return Check.of(written(statement), statement, mathematical_evidence(statement))
