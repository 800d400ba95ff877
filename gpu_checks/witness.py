"""The simulation witness. JAX loads only when there is something to judge."""

from collections.abc import Mapping

from eigencheck.language.statements import Statement
from eigencheck.verification.evidence import Evidence, Kind
from eigencheck.verification.witness import Run, Witness

from .question import question_of

_DEVICES_USED: set[str] = set()


def applies(statement: Statement) -> bool:
    return question_of(statement) is not None


def judge(statement: Statement, run: Run) -> Evidence:
    import jax

    from eigencheck.simulation import devices

    from .images import with_images
    from .judging import judge

    _DEVICES_USED.add(run.device)
    with jax.default_device(devices.choose(run.device)[0]):
        return with_images(judge(statement, run), question_of(statement), run)


def describe() -> Mapping[str, str]:
    from eigencheck.simulation import devices

    names = sorted(set(map(devices.describe, _DEVICES_USED or ["auto"])))
    return {"device": " and ".join(names), "precision": "float64"}


WITNESS = Witness(Kind.SIMULATION, applies, judge, describe)
