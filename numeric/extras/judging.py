"""Which points, and which of the ordinary checks, serve each setting of our own results."""

import random
from collections.abc import Iterator
from dataclasses import replace

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.extras import (
    AlignedTargets,
    AllPowerLaws,
    ExactPowerLaw,
    ExactSums,
    Improvement,
    LogSpectrum,
)
from eigencheck.language.statements import Statement
from eigencheck.verification.evidence import Evidence
from eigencheck.verification.witness import Run

from .. import asymptotic, pointwise
from ..arithmetic import ONE, ZERO
from ..points import Point
from ..spectra import random_problem
from ..spectrum import SpectrumPoint
from . import best_constant, improvement, log_spectra, power_laws

_ALIGNED_DRAWS = 16


def judge(statement: Statement, run: Run) -> Evidence:
    if isinstance(statement, Improvement):
        return improvement.judge(statement, run.brief)
    match setting := statement.setting:
        case AllPowerLaws() if not statement.is_asymptotic:
            return best_constant.judge(statement)
        case AlignedTargets() if not statement.is_asymptotic:
            return pointwise.judge(pointwise.Check(statement), _aligned_points(run.seed))
        case ExactSums(limit=False) if not statement.is_asymptotic:
            return pointwise.judge(pointwise.Check(statement), power_laws.points(setting))
        case LogSpectrum() if statement.is_asymptotic:
            at_the_best_ridge = statement.lhs.has(s.best_r)
            evidence = asymptotic.judge(statement, log_spectra.paths(setting, at_the_best_ridge), run.brief)
            return log_spectra.annotated(evidence, setting, at_the_best_ridge and not run.brief)
        case ExactSums() | ExactPowerLaw() if statement.is_asymptotic:
            return asymptotic.judge(statement, power_laws.paths(statement), run.brief)
    raise Unavailable("this setting has no check for a statement of this kind")


def _aligned_points(seed: int) -> Iterator[Point]:
    """Random spectra. Each level's v²/λ is that of the level below, or a random multiple of it."""
    rng = random.Random(seed)
    for _ in range(_ALIGNED_DRAWS):
        drawn, ratio, levels = random_problem(rng), ONE, []
        for level in sorted(drawn.levels):
            ratio *= rng.choice((1, 1, 2, 100))
            levels.append(level._replace(power=ratio * level.eigenvalue * level.multiplicity))
        yield SpectrumPoint(replace(drawn, levels=tuple(levels), noise=ZERO, k=None))
