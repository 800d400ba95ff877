"""Minimum-norm least squares with more parameters than samples, as in the post."""

import math

import numpy as np

from eigencheck.language import symbols as s
from eigencheck.plots import Axis
from eigencheck.simulation.run import simulate

from .entries import NAMED
from .formulas import Scope
from .proportional import AVERAGED, HUGE
from .question import Question
from .rivals import rival
from .study import Cell, Plan, Sample, Study, measured
from .tasks import THREE_LEVELS, TRIALS, TWO_LEVELS, Spectrum, Target, regressions

ASPECTS = {"quick": (1.5, 3, 8), "paper": (1.25, 1.5, 2, 3, 5, 8, 12, 20)}
LIMIT_TRIALS = {"quick": {8: 1024, HUGE: 16}, "paper": {8: 4096, 32: 1024, HUGE: 64}}


def bias_and_variance(question: Question, plan: Plan) -> Study:
    entries = NAMED[question.entries]

    def sample(n: int, spectrum: Spectrum, index: int) -> Sample:
        found, target = regressions(plan, spectrum, n, math.inf, entries), spectrum.targets[index]
        given = {
            s.measured_post_bias: measured(found.signal[:, index, :1]),
            s.measured_post_variance: measured(target.noise * found.noise[:, 0, :1]),
        }
        cell = Cell({"n": n, "p": sum(spectrum.counts(n)), "σ²": target.noise}, n, target.name)
        return Sample(
            f"{spectrum.name}, {target.name}", Scope(spectrum.task(n, target), n, given=given), [cell]
        )

    # The second target has no noise, and so no variance.
    targets = (0,) if question.lhs.has(s.measured_post_variance) else (0, 1)
    return Study(
        f"Minimum-norm least squares on data with {entries} entries, at p/n = 2 and 3. {AVERAGED}",
        {
            n: [sample(n, spectrum, index) for spectrum in (TWO_LEVELS, THREE_LEVELS) for index in targets]
            for n in TRIALS[plan.profile]
        },
        tolerance=0.05,
        rival=rival(question.lhs),
    )


def proportional_limit(question: Question, plan: Plan) -> Study:
    """The whole risk against p/n, on the post's isotropic spectrum and on one with a gap."""

    def sample(n: int, aspect: float, name: str, eigenvalues: tuple[float, float]) -> Sample:
        target = Target("", (0.8, 0.2), 0.2)
        task = Spectrum(name, eigenvalues, (aspect / 2, aspect / 2), (target,)).task(n, target)
        result = simulate(task, np.array([n]), trials=LIMIT_TRIALS[plan.profile][n], seed=plan.seed)
        scope = Scope(task, n, given={s.mse_test: measured(result.test_trials)})
        return Sample(name, scope, [Cell({"n": n, "p": aspect * n}, aspect, name)], "Least squares, σ² = 0.2")

    spectra = {"isotropic": (1.0, 1.0), "two equal levels, 1 and 0.2": (1.0, 0.2)}
    return Study(
        "Minimum-norm least squares on Gaussian data, with p/n fixed as n grows.",
        {
            n: [
                sample(n, aspect, *spectrum)
                for spectrum in spectra.items()
                for aspect in ASPECTS[plan.profile]
            ]
            for n in LIMIT_TRIALS[plan.profile]
        },
        Axis("γ = p/n", "log"),
        Axis("test error"),
        tolerance=0.01,
        rival=rival(question.lhs),
    )
