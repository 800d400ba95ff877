"""The symbolic witness: it builds the models of a statement's setting, and checks the statement in each."""

from collections.abc import Iterable

from eigencheck.language.evaluation import Unavailable, Undefined
from eigencheck.language.extras import Extra
from eigencheck.language.settings import Matrices, MoreOfBoth, PowerLaw, Region, Spectra, Sphere
from eigencheck.language.statements import Statement
from eigencheck.verification.evidence import Evidence, Kind, Outcome
from eigencheck.verification.witness import Run, Witness

from . import power_law
from .asymptotics import Inconclusive
from .checks import check
from .explicit import MATRIX_SIZES, MatrixModel, RegionModel
from .extras import models as extras
from .model import Model
from .more_of_both import MoreOfBothModel
from .spectra import SpectraModel
from .spheres import SphereModel


def _applies(statement: Statement) -> bool:
    match setting := statement.setting:
        case Spectra():
            modelled = not setting.any_rank
        case PowerLaw():
            modelled = setting.ridge not in ("constant", "sublinear")
        case _:
            modelled = isinstance(setting, Region | Matrices | MoreOfBoth | Sphere | extras.MODELLED)
    return modelled and statement.is_mathematical


def _models(statement: Statement) -> Iterable[Model]:
    """Models that cover the setting between them."""
    match setting := statement.setting:
        case Region():
            return [RegionModel(setting)]
        case Matrices():
            return map(MatrixModel, MATRIX_SIZES)
        case Spectra():
            return [SpectraModel(setting)]
        case MoreOfBoth():
            return [MoreOfBothModel(setting)]
        case Sphere():
            return [SphereModel(setting)]
        case PowerLaw():
            return power_law.models(setting, statement)
        case Extra():
            return extras.models(statement)
    raise Inconclusive("this setting has no model")


def _judge(statement: Statement, run: Run) -> Evidence:
    steps, trusted, unproved = [], [], None
    for model in _models(statement):
        try:
            finding = check(statement, model)
        except (Inconclusive, Unavailable, Undefined) as reason:
            unproved = Evidence(Kind.SYMBOLIC, Outcome.UNDECIDED, f"No proof was found: {reason}.")
            continue
        if finding.outcome is Outcome.REFUTES:
            return Evidence(
                Kind.SYMBOLIC,
                finding.outcome,
                finding.summary,
                model.steps,
                model.trusted,
                counterexample=finding.counterexample,
            )
        steps += model.steps
        trusted += model.trusted
    return unproved or Evidence(
        Kind.SYMBOLIC,
        finding.outcome,
        finding.summary,
        list(dict.fromkeys(steps)),
        list(dict.fromkeys(trusted)),
    )


WITNESS = Witness(Kind.SYMBOLIC, _applies, _judge)
