"""The model of an arbitrary spectrum, and of the κ and γ that equation 2 gives it."""

from collections.abc import Iterator
from contextlib import suppress

from eigencheck.language.settings import Spectra
from eigencheck.language.statements import Statement

from ...case import Case
from ...core.stops import Unknown
from .cover import covers
from .examples import examples
from .question import Question


def families(statement: Statement) -> Iterator[Iterator[Case]]:
    yield covering_cases(statement)
    yield _examples(statement)


def covering_cases(statement: Statement) -> Iterator[Case]:
    """Cases that prove a statement for every spectrum of its setting, which is a `Spectra`."""
    assert isinstance(statement.setting, Spectra)
    for cover in covers(Question(statement, statement.setting)):
        yield from cover.cases()


def _examples(statement: Statement) -> Iterator[Case]:
    assert isinstance(statement.setting, Spectra)
    for example in examples(Question(statement, statement.setting)):
        with suppress(Unknown):
            yield from example.cases()
