"""Which points, and which of the ordinary checks, serve each setting of our own results."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from eigencheck.language import symbols as s
from eigencheck.language.extras import AlignedTargets, AllPowerLaws, ExactSums, Improvement, LogSpectrum
from eigencheck.language.statements import Statement
from eigencheck.verification.evidence import Evidence
from eigencheck.verification.witness import Run

from .. import asymptotic, pointwise
from ..points import Point
from ..spectra import random_problem
from ..spectrum import solve
from . import best_constant, improvement, log_spectra, power_laws

_ALIGNED_DRAWS = 16


def judge(statement: Statement, run: Run) -> Evidence:
    if isinstance(statement, Improvement):
        return improvement.judge(statement, run.brief)
    match statement.setting:
        case AllPowerLaws():
            return best_constant.judge(statement)
        case AlignedTargets():
            return pointwise.judge(statement, _aligned_points(run.seed))
        case ExactSums(limit=False):
            return pointwise.judge(statement, power_laws.points())
        case LogSpectrum():
            at_the_best_ridge = statement.lhs.has(s.best_r)
            evidence = asymptotic.judge(statement, log_spectra.paths(at_the_best_ridge), run.brief)
            return log_spectra.annotated(evidence, at_the_best_ridge and not run.brief)
    return asymptotic.judge(statement, power_laws.paths(statement), run.brief)


def _aligned_points(seed: int) -> Iterator[Point]:
    """Random spectra. Each level's v²/λ is that of the level below, or a random multiple of it."""
    rng = random.Random(seed)
    for _ in range(_ALIGNED_DRAWS):
        drawn, ratio, levels = random_problem(rng), Fraction(1), []
        for level in sorted(drawn.levels):
            ratio *= rng.choice((1, 1, 2, 100))
            levels.append(level._replace(power=ratio * level.eigenvalue * level.multiplicity))
        yield solve(replace(drawn, levels=tuple(levels), noise=Fraction(0), k=None))
