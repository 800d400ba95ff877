"""A model for each kind of setting. Its `families(statement)` gives cases for the prover, likeliest first."""

from collections.abc import Iterable
from importlib import import_module
from typing import TYPE_CHECKING

from eigencheck.language import extras, settings
from eigencheck.language.statements import Statement

if TYPE_CHECKING:
    from ..case import Case

_MODELS = {
    settings.Region: "region",
    settings.Matrices: "matrices",
    settings.Spectra: "spectra",
    settings.MoreOfBoth: "more_of_both",
    settings.Sphere: "spheres",
    settings.PowerLaw: "power_law",
    extras.ExactPowerLaw: "power_law",
    extras.ExactSums: "power_law",
    extras.AllPowerLaws: "all_power_laws",
    extras.AlignedTargets: "aligned_targets",
    extras.LogSpectrum: "log_spectra",
}


def name_for(statement: Statement) -> str | None:
    return _MODELS.get(type(statement.setting))


def families(statement: Statement) -> Iterable[Iterable["Case"]]:
    return import_module(f".{name_for(statement)}", __name__).families(statement)  # type: ignore[no-any-return]
