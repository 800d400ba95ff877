"""The simulation witness. JAX loads only when there is something to judge."""

from collections.abc import Mapping

from eigencheck.language.statements import Statement
from eigencheck.verification.evidence import Evidence, Kind
from eigencheck.verification.witness import Run, Witness

from .question import question_of


def applies(statement: Statement) -> bool:
    return question_of(statement) is not None


def judge(statement: Statement, run: Run) -> Evidence:
    from .images import with_images
    from .judging import judge

    return with_images(judge(statement, run), question_of(statement), run)


def describe() -> Mapping[str, str]:
    from eigencheck.simulation import devices

    return {"device": devices.describe(), "precision": "float64"}


WITNESS = Witness(Kind.SIMULATION, applies, judge, describe)
