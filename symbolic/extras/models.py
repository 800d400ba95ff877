"""Which models cover each setting of our own results."""

from collections.abc import Callable, Iterable

from sympy import Expr

from eigencheck.claims.estimates import power_law
from eigencheck.language.extras import (
    AlignedTargets,
    AllPowerLaws,
    ExactPowerLaw,
    ExactSums,
    LogSpectrum,
    best_multiple,
)
from eigencheck.language.settings import EXPONENT_RANGES, Range
from eigencheck.language.statements import Statement

from ..domain import Domain
from ..model import Model
from ..power_law import PowerLawModel
from . import bounded_sums, finite_n, log_spectra
from .aligned_targets import AlignedModel
from .proofs import ProofModel

MODELLED = AlignedTargets | AllPowerLaws | ExactPowerLaw | ExactSums | LogSpectrum


def models(statement: Statement) -> Iterable[Model]:
    match setting := statement.setting:
        case ExactPowerLaw():
            return finite_n.models(setting, statement)
        case ExactSums():
            return [finite_n.SumsModel()] if setting.limit else bounded_sums.models()
        case LogSpectrum():
            return log_spectra.models()
        case AlignedTargets():
            return [AlignedModel()]
    return [BestMultipleModel()]


class BestMultipleModel(ProofModel, PowerLawModel):
    """The best multiple lies somewhere between two proved bounds."""

    def __init__(self) -> None:
        super().__init__(power_law(ridge="fixed-ratio"), None, EXPONENT_RANGES[1])

    def quantities(self) -> dict[Expr, Callable[[], Expr]]:
        return super().quantities() | {best_multiple: self._best_multiple}

    def _best_multiple(self) -> Expr:
        found = self._optimum().best_multiple
        self.add(*found.low_steps, *found.high_steps)
        self.domain = Domain([Range(best_multiple, found.low, found.high, closed=True)])
        return best_multiple
