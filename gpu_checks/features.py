"""The random matrix Λ̃ of equation 21: its mean resolvents, and regression once it has been drawn."""

from functools import cache

import numpy as np
from sympy import Expr

from eigencheck.language import symbols as s
from eigencheck.language.float_evaluation import evaluate
from eigencheck.plots import Axis
from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task

from .entries import GAUSSIAN, NAMED, Entries
from .explicit import realise, regress
from .formulas import Scope
from .proportional import AVERAGED, EIGENVALUE_AXIS, IN_PROPORTION, RIDGE_AXIS, WIDTHS, tolerance
from .question import Question
from .rivals import rival
from .study import Cell, Plan, Sample, Study, measured
from .tasks import RIDGES, THREE_LEVELS, TRIALS, level_cells, ridge_cells, width_name

# Stands for the zero eigenvalues of Λ̃, so that a formula may divide by λ.
ALMOST_ZERO = 1e-12
# Single modes scatter too much to be judged alone, so they are judged in bands.
BANDS = 4


def resolvent(question: Question, plan: Plan) -> Study:
    """Entry (i, i) of the mean of a function of Λ̃, at the κ that equation 2 gives."""
    entries = NAMED[question.entries]

    def sample(n: int, width: float) -> Sample:
        task = THREE_LEVELS.task(n, THREE_LEVELS.targets[0])
        point = task, n, width * n, n * RIDGES[1:]
        spectrum, weights = _spectra(plan, n, width, entries)
        values = _function_of(question.lhs.operand, Scope(*point), np.pad(spectrum, ((0, 0), (0, 1))))
        diagonal = values[..., :-1] @ weights + values[..., -1:] * (1 - weights.sum(axis=1, keepdims=True))
        cells = level_cells(n, width, RIDGES[1:], THREE_LEVELS.eigenvalues)
        return Sample(THREE_LEVELS.name, Scope(*point, given={question.lhs: measured(diagonal)}), cells)

    return Study(
        f"Eigendecompositions of Λ̃ with {entries} features. {IN_PROPORTION}",
        {n: [sample(n, width) for width in WIDTHS] for n in TRIALS[plan.profile]},
        EIGENVALUE_AXIS,
        Axis("diagonal entry", "log"),
        tolerance=0.04,
        rival=rival(question.lhs),
    )


def _function_of(operand: Expr, scope: Scope, spectrum: Floats) -> Floats:
    values = evaluate(
        operand, lambda part: spectrum[:, None] if part == s.realised_lam else scope.value(part)
    )
    return np.asarray(values)


@cache
def _spectra(plan: Plan, n: int, width: float, entries: Entries) -> tuple[Floats, Floats]:
    """Each trial's nonzero eigenvalues of Λ̃, and each eigenvector's mean weight on the modes of a level."""
    eigenvalues, _ = THREE_LEVELS.by_mode(n)
    random = plan.random("resolvent", n, width, str(entries))
    features = entries.draw(random, TRIALS[plan.profile][n], round(width * n), eigenvalues.size)
    spectrum, weights = realise(features, eigenvalues)
    return spectrum, THREE_LEVELS.level_means(weights, n)


def given_features(question: Question, plan: Plan) -> Study:
    by_mode = question.lhs == s.mean_coefficient
    return Study(
        "The features are drawn once. Ridge regressions on fresh Gaussian data then run in the eigenbasis "
        f"of that Λ̃. {IN_PROPORTION} {AVERAGED}",
        {
            n: [sample for width in WIDTHS for sample in _given_samples(plan, n, width)[by_mode]]
            for n in TRIALS[plan.profile]
        },
        Axis("eigenvalue of Λ̃", "log") if by_mode else RIDGE_AXIS,
        Axis(question.label),
        tolerance=tolerance(question.lhs),
        rival=rival(question.lhs),
    )


@cache
def _given_samples(plan: Plan, n: int, width: float) -> tuple[list[Sample], list[Sample]]:
    """Samples of the errors, and of the mean predictor."""
    random, k = plan.random("given features", n, width), round(width * n)
    eigenvalues, power = THREE_LEVELS.by_mode(n)
    modes = eigenvalues.size
    (spectrum,), (weights,) = realise(GAUSSIAN.draw(random, 1, k, modes), eigenvalues)
    realised = np.r_[spectrum[::-1], np.full(modes - k, ALMOST_ZERO)]
    reached = power @ weights[::-1].T
    unreached = (power.sum(axis=1) - reached.sum(axis=1))[:, None] / (modes - k)
    realised_power = np.hstack([reached, np.repeat(unreached, modes - k, axis=1)])

    def draw(trials: int) -> tuple[Floats, None]:
        return GAUSSIAN.draw(random, trials, 1, n, modes), None

    found = regress(draw, realised, realised_power, n * RIDGES, TRIALS[plan.profile][n], n)
    learned = np.concatenate(
        [found.learned[..., :k], found.learned[..., k:].mean(axis=2, keepdims=True)], axis=2
    )
    samples = []
    for index, target in enumerate(THREE_LEVELS.targets):
        given = {
            s.mse_test: measured(found.test(target.noise)[:, index, 1:]),
            s.mse_train: measured(found.train(target.noise)[:, index, 1:]),
            s.mean_coefficient: measured(learned[:, 1:]),
        }
        scope = Scope(
            Task(realised, realised_power[index], noise=target.noise), n, ridge=n * RIDGES[1:], given=given
        )
        samples.append(
            Sample(f"{THREE_LEVELS.name}, {target.name}", scope, ridge_cells(n, width, RIDGES[1:]))
        )
    cells = [
        Cell(
            {**cell.where, "λ̃": realised[mode]},
            realised[mode],
            f"{width_name(width)}, δ/n = {cell.x:g}" if mode < k and mode % max(k // 32, 1) == 0 else "",
            (cell.x, BANDS * mode // k),
        )
        for cell in samples[0].cells
        for mode in range(k + 1)
    ]
    return samples, [Sample(THREE_LEVELS.name, samples[0].scope, cells)]
