"""The numeric witness: it picks the points of a statement's setting, and the check of its kind."""

from collections.abc import Iterable

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.extras import Extra
from eigencheck.language.settings import Matrices, MoreOfBoth, PowerLaw, Region, Setting, Spectra, Sphere
from eigencheck.language.statements import Growth, Limit, Statement, Threshold
from eigencheck.verification.evidence import Evidence, Kind, Outcome
from eigencheck.verification.witness import Run, Witness

from . import asymptotic, best_ridge, explicit, pointwise, power_law, spectra, threshold
from .extras import best_constant
from .extras import judging as extras
from .points import Path, Point

_SETTINGS = (Region, Spectra, MoreOfBoth, PowerLaw, Sphere, Matrices, Extra)
_NOISY = {s.relative_noise, s.best_r, s.best_test}


def _applies(statement: Statement) -> bool:
    return isinstance(statement.setting, _SETTINGS) and statement.is_mathematical


def _points(setting: Setting, seed: int) -> Iterable[Point]:
    match setting:
        case Region():
            return explicit.region_points(setting, seed)
        case Matrices():
            return explicit.matrix_points(seed)
        case Spectra():
            return spectra.points(setting, seed)
        case MoreOfBoth():
            return best_ridge.points(setting, seed)
        case PowerLaw():
            return power_law.points(setting)
    raise Unavailable("this setting has only limits")


def _paths(statement: Statement, seed: int) -> Iterable[Path]:
    match setting := statement.setting:
        case Region(limit=tuple()):
            return explicit.region_paths(setting, seed)
        case Spectra(limit=str()):
            return spectra.paths(setting, seed)
        case Sphere():
            return spectra.sphere_paths(setting)
        case PowerLaw():
            used = set().union(*(setting.unfold(side).free_symbols for side in statement.sides()))
            far = isinstance(statement, Limit) or (isinstance(statement, Growth) and not statement.lhs.is_Add)
            tightest = (
                [best_constant.tightest_path()] if s.best_test in used and setting.ridge == "any" else []
            )
            return [*power_law.paths(setting, setting.ridge == "best" or bool(used & _NOISY), far), *tightest]
    raise Unavailable("this setting takes no limit")


def _judge(statement: Statement, run: Run) -> Evidence:
    try:
        if isinstance(statement.setting, Extra):
            return extras.judge(statement, run)
        if isinstance(statement, Threshold):
            return threshold.judge(statement)
        if statement.is_asymptotic:
            return asymptotic.judge(statement, _paths(statement, run.seed), run.brief)
        return pointwise.judge(statement, _points(statement.setting, run.seed))
    except Unavailable as error:
        return Evidence(Kind.NUMERIC, Outcome.UNDECIDED, f"It could not be computed: {error}.")


WITNESS = Witness(Kind.NUMERIC, _applies, _judge)
