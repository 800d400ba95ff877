"""The paper's estimates in their proportional limit: errors, bias and variance, and the mean predictor."""

import math
from functools import cache

import numpy as np
from sympy import Expr

from eigencheck.language import symbols as s
from eigencheck.plots import Axis
from eigencheck.simulation.run import simulate
from eigencheck.theory.arguments import Floats

from .entries import GAUSSIAN, NAMED, Entries
from .formulas import Scope
from .question import Question
from .rivals import rival
from .study import Plan, Sample, Study, jackknife, measured
from .tasks import RIDGES, THREE_LEVELS, TRIALS, TWO_LEVELS, level_cells, regressions, ridge_cells

# `simulate` costs no more at this n, where a single trial is accurate to about 0.1%.
HUGE = 2**22
HUGE_TRIALS = {"quick": 16, "paper": 64}
WIDTHS = (0.5, 2.0)
RIDGE_AXIS = Axis("ridge δ/n")
EIGENVALUE_AXIS = Axis("eigenvalue λ", "log")
AVERAGED = "The label noise and the signs of the target are averaged out exactly."
IN_PROPORTION = "n, k, δ and the number of modes grow in proportion."


def _widths(question: Question) -> tuple[float, ...]:
    return (math.inf,) if question.kernel else WIDTHS


def tolerance(lhs: Expr) -> float:
    """For explicit matrices. The train error, the variances and single modes scatter most."""
    if lhs == s.mean_coefficient:
        return 0.04
    return 0.05 if lhs.has(s.mse_train, s.measured_data_variance, s.measured_full_variance) else 0.03


def errors(question: Question, plan: Plan) -> Study:
    """Test and train error on Gaussian data. Small sizes need the low scatter of explicit matrices."""
    widths, sets = _widths(question), 1 if question.kernel else 2
    stages = {
        n: [each for width in widths for each in _explicit_samples(plan, n, width, GAUSSIAN, sets)]
        for n in list(TRIALS[plan.profile])[:-1]
    }
    return Study(
        f"Ridge regressions on Gaussian data, with a spectrum of three levels. {IN_PROPORTION}",
        stages | {HUGE: [each for width in widths for each in _huge_samples(plan, width)]},
        RIDGE_AXIS,
        Axis(question.label),
        tolerance=0.005,
        rival=rival(question.lhs),
    )


@cache
def _huge_samples(plan: Plan, width: float) -> list[Sample]:
    samples = []
    for target in THREE_LEVELS.targets:
        point = THREE_LEVELS.task(HUGE, target), HUGE, width * HUGE, HUGE * RIDGES[1:]
        result = simulate(*point, HUGE_TRIALS[plan.profile], plan.seed)
        given = {s.mse_test: measured(result.test_trials), s.mse_train: measured(result.train_trials)}
        cells = ridge_cells(HUGE, width, RIDGES[1:])
        samples.append(Sample(f"{THREE_LEVELS.name}, {target.name}", Scope(*point, given=given), cells))
    return samples


def universality(question: Question, plan: Plan) -> Study:
    """Test and train error where neither the data nor the features are Gaussian."""
    entries = NAMED[question.entries]
    method = f"Ridge regressions in which the data and the features have {entries} entries."
    return _explicit_study(method, question, plan, entries, sets=1)


def splits(question: Question, plan: Plan) -> Study:
    method = (
        "Pairs of ridge regressions that share their Gaussian features but not their data. The product of "
        "their errors gives the bias over data sets, and their mean predictor the bias over both."
    )
    return _explicit_study(method, question, plan, NAMED[question.entries], sets=2)


def _explicit_study(method: str, question: Question, plan: Plan, entries: Entries, sets: int) -> Study:
    return Study(
        f"{method} {IN_PROPORTION} {AVERAGED}",
        {
            n: [
                each
                for width in _widths(question)
                for each in _explicit_samples(plan, n, width, entries, sets)
            ]
            for n in TRIALS[plan.profile]
        },
        RIDGE_AXIS,
        Axis(question.label),
        tolerance=tolerance(question.lhs),
        rival=rival(question.lhs),
    )


@cache
def _explicit_samples(plan: Plan, n: int, width: float, entries: Entries, sets: int) -> list[Sample]:
    found = regressions(plan, THREE_LEVELS, n, width, entries, sets)
    missed = 1 - jackknife(THREE_LEVELS.level_means(found.learned, n))
    samples = []
    for index, target in enumerate(THREE_LEVELS.targets):
        test = jackknife(found.test(target.noise)[:, index])
        values: dict[Expr, Floats] = {
            s.mse_test: test,
            s.mse_train: jackknife(found.train(target.noise)[:, index]),
        }
        if sets == 2:
            data_bias = jackknife(found.shared[:, index]) + target.noise
            full_bias = missed**2 @ np.array(target.power) + target.noise
            values |= {s.measured_data_bias: data_bias, s.measured_data_variance: test - data_bias}
            values |= {s.measured_full_bias: full_bias, s.measured_full_variance: test - full_bias}
        given = {symbol: value[:, 1:, None] for symbol, value in values.items()}
        scope = Scope(THREE_LEVELS.task(n, target), n, width * n, n * RIDGES[1:], given=given)
        samples.append(
            Sample(f"{THREE_LEVELS.name}, {target.name}", scope, ridge_cells(n, width, RIDGES[1:]))
        )
    return samples


def mean_predictor(question: Question, plan: Plan) -> Study:
    def sample(n: int, width: float) -> Sample:
        learned = regressions(plan, THREE_LEVELS, n, width, NAMED[question.entries], 2).learned[:, 1:]
        given = {s.mean_coefficient: measured(THREE_LEVELS.level_means(learned, n))}
        task = THREE_LEVELS.task(n, THREE_LEVELS.targets[0])
        cells = level_cells(n, width, RIDGES[1:], THREE_LEVELS.eigenvalues)
        return Sample(THREE_LEVELS.name, Scope(task, n, width * n, n * RIDGES[1:], given=given), cells)

    return Study(
        f"The fitted coefficients of ridge regressions, averaged over data and features. {IN_PROPORTION}",
        {n: [sample(n, width) for width in _widths(question)] for n in TRIALS[plan.profile]},
        EIGENVALUE_AXIS,
        Axis(question.label, "log"),
        tolerance=tolerance(question.lhs),
        rival=rival(question.lhs),
    )


def inverse_trace(question: Question, plan: Plan) -> Study:
    width, sets = (math.inf, 1) if question.kernel else (max(WIDTHS), 2)
    spectra = (THREE_LEVELS, TWO_LEVELS) if question.kernel else (THREE_LEVELS,)
    stages: dict[int, list[Sample]] = {}
    for n in TRIALS[plan.profile]:
        stages[n] = []
        for spectrum in spectra:
            found = regressions(plan, spectrum, n, width, GAUSSIAN, sets)
            given = {s.inverse_trace: measured(found.inverse_trace[:, None])}
            scope = Scope(spectrum.task(n, spectrum.targets[0]), n, width * n, given=given)
            stages[n].append(Sample(spectrum.name, scope, ridge_cells(n, width, [0.0])))
    return Study(
        f"Kernel matrices of Gaussian data. {IN_PROPORTION}",
        stages,
        tolerance=0.04,
        rival=rival(question.lhs),
    )
