"""The simulation witness. JAX loads only when there is something to judge."""

from collections.abc import Mapping

from ..language.statements import Statement
from ..verification.evidence import Evidence, Kind
from ..verification.witness import Run, Witness
from .question import question_of


def applies(statement: Statement) -> bool:
    return question_of(statement) is not None


def judge(statement: Statement, run: Run) -> Evidence:
    from .judging import judge

    return judge(statement, run)


def describe() -> Mapping[str, str]:
    from ..simulation import devices

    return {"device": devices.describe(), "precision": "float64"}


WITNESS = Witness(Kind.SIMULATION, applies, judge, describe)
