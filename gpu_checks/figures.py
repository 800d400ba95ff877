"""Figures 1 to 4 and Theorem 1, on the synthetic task of Appendix A and on the exponents of Figure 2."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from eigencheck.language import symbols as s
from eigencheck.language.experiments import best_mse, best_mse_with_more
from eigencheck.plots import Axis, Curves, HeatMap, Series
from eigencheck.simulation.run import simulate
from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task
from eigencheck.theory.tuning import optimal_ridge, ridge_for_fitting_ratio

from .display import points, rounded
from .formulas import Scope
from .power_laws import RATIO_AXIS, WITHOUT_OVERFITTING, curve_sample, curve_scope
from .question import Question
from .rivals import rival
from .rule import Interval
from .study import Cell, Plan, Sample, Study, jackknife

TASK = Task.powerlaw(alpha=1.5, beta=1.5, modes=10_000, noise=0.5)
FIXED_SIZE = 256
TRIALS = 45
SWEEP = {"quick": 7, "paper": 31}
RIDGES = {"quick": np.logspace(-3, 2, 11), "paper": np.logspace(-3, 2, 31)}
DRAWN_RIDGES = (1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0)
DRAWN_SIZES = 61
HEAT_MAP_SIZES = {"quick": (10, 32, 100, 256), "paper": (10, 32, 100, 316, 1000, 3162, 10_000)}
HEAT_MAP_RIDGES = (1e-3, 1.0, 100.0)
# Small sizes on each side of n = k, where the gap is resolved.
NEAR_PEAK = ((8, 9), (9, 8))
SMALL_REPEATS = 48

# The authors' estimates of α and β for the Myrtle-10 kernel.
IMAGE_EXPONENTS = {"MNIST": (1.12, 1.36), "CIFAR-10": (1.17, 1.14)}
IMAGE_TRIALS = {"quick": {8: 512, 1024: 32}, "paper": {8: 4096, 64: 2048, 30_000: 16}}
IMAGE_ROOTS = {"quick": np.linspace(0, 0.6, 7), "paper": np.linspace(0, 0.9, 10)}
IMAGE_NOISES = (0.0, 2.0)

Size = tuple[int, ...]  # n and k
_NAME = "α = β = 1.5, 10,000 modes, σ² = 0.5"
_METHOD = (
    f"Random-feature regressions on Appendix A's Gaussian task ({_NAME}). Each n and k has the paper's "
    f"{TRIALS} trials, and a multiple of that where either is 256 or less."
)
_POOLED = "So few trials cannot resolve single points, so gaps are averaged {} at each ridge."


_ERRORS: dict[tuple[Plan, Size], Floats] = {}


def _errors(plan: Plan, sizes: Sequence[Size]) -> list[Floats]:
    """At each size, jackknife replicates of the test and train errors: (replicates, 2, ridges).

    Each size is simulated once. Those with as many trials go in one call, so that they can share batches.
    """
    missing = sorted({size for size in sizes if (plan, size) not in _ERRORS}, key=_repeats)
    for repeats, group in groupby(missing, _repeats):
        alike = list(group)
        n, k = np.transpose(alike)[:, :, None]
        result = simulate(TASK, n, k, RIDGES[plan.profile], TRIALS * repeats, plan.seed)
        trials = np.stack([result.test_trials, result.train_trials], axis=2)
        means = jackknife(trials.reshape(TRIALS, repeats, *trials.shape[1:]).mean(axis=1))
        _ERRORS.update({(plan, size): means[:, place] for place, size in enumerate(alike)})
    return [_ERRORS[plan, size] for size in sizes]


def _repeats(size: Size) -> int:
    return SMALL_REPEATS if size in NEAR_PEAK else int(np.clip(512 // min(size), 1, 8))


def _swept(count: int) -> list[int]:
    return [round(size) for size in np.geomspace(10, 10**4, count)]


def _sample(plan: Plan, sizes: Sequence[Size], cell: Callable[[int, int, float], Cell]) -> Sample:
    errors = np.concatenate(_errors(plan, sizes), axis=2)[..., None]
    grid = [(n, k, ridge) for n, k in sizes for ridge in RIDGES[plan.profile]]
    n, k, ridge = np.array(grid).T
    scope = Scope(TASK, n, k, ridge, given={s.mse_test: errors[:, 0], s.mse_train: errors[:, 1]})
    return Sample(_NAME, scope, [cell(*point) for point in grid])


def _tolerance(question: Question) -> float:
    return 0.15 if question.lhs.has(s.mse_train) else 0.06


def _alone(n: int, k: int, ridge: float) -> Cell:
    return Cell({"n": n, "k": k, "δ": ridge}, 0, "")


def _sweep(question: Question, plan: Plan, swept: str, panel: str) -> Study:
    def sizes(count: int) -> list[Size]:
        return [(size, FIXED_SIZE) if swept == "n" else (FIXED_SIZE, size) for size in _swept(count)]

    def cell(n: int, k: int, ridge: float) -> Cell:
        curve = f"δ = {ridge:g}" if np.isclose(ridge, DRAWN_RIDGES).any() else ""
        return Cell({"n": n, "k": k, "δ": ridge}, n if swept == "n" else k, curve, (ridge, n < k))

    small = _sample(plan, sorted(NEAR_PEAK, reverse=swept == "k"), cell)
    grid = [(n, k, ridge) for n, k in sizes(DRAWN_SIZES) for ridge in DRAWN_RIDGES]
    finer = Sample(_NAME, Scope(TASK, *np.array(grid).T), [cell(*point) for point in grid])
    figure = replace(_sample(plan, sizes(SWEEP[plan.profile]), cell), panel=panel, finer=finer)
    return Study(
        f"{_METHOD} {_POOLED.format('on each side of n = k')}",
        {8: [small], FIXED_SIZE: [figure]},
        Axis("samples n" if swept == "n" else "features k", "log"),
        Axis(question.label, "log"),
        tolerance=_tolerance(question),
        rival=rival(question.lhs),
    )


def figure_1(question: Question, plan: Plan) -> Study:
    return _sweep(question, plan, "k", f"Figure 1: n = {FIXED_SIZE}")


def figure_3(question: Question, plan: Plan) -> Study:
    return _sweep(question, plan, "n", f"Figure 3: k = {FIXED_SIZE}")


def figure_4(question: Question, plan: Plan) -> Study:
    axis = HEAT_MAP_SIZES[plan.profile]
    grid = [(n, k) for n in axis for k in axis]

    def pooled(n: int, k: int, ridge: float) -> Cell:
        return _alone(n, k, ridge)._replace(group=ridge)

    errors = _sample(plan, grid, _alone).scope.value(question.lhs)[0].reshape(len(axis), len(axis), -1)
    heat_maps = [
        HeatMap(
            f"Figure 4: simulated {question.label}, δ = {ridge:g}",
            Axis("features k", "log"),
            Axis("samples n", "log"),
            Axis(question.label, "log"),
            rounded(axis),
            rounded(axis),
            [rounded(row) for row in errors[:, :, np.isclose(RIDGES[plan.profile], ridge).argmax()]],
        )
        for ridge in HEAT_MAP_RIDGES
    ]
    return Study(
        f"{_METHOD} {_POOLED.format('over the sizes from 100 up')}",
        {
            8: [_sample(plan, NEAR_PEAK[:1], _alone)],
            100: [_sample(plan, [size for size in grid if min(size) >= 100], pooled)],
        },
        tolerance=_tolerance(question),
        rival=rival(question.lhs),
        plots=heat_maps,
    )


def best_ridge(question: Question, plan: Plan) -> Study:
    """Theorem 1 on the sweeps of Figure 3. Closer sizes differ by less than so few trials can resolve."""

    def best(size: Size) -> Floats:
        return np.asarray(_errors(plan, [size])[0][:, 0].min(axis=1))

    def step(size: Size, larger: Size) -> Sample:
        given = {best_mse: best(size)[:, None, None], best_mse_with_more: best(larger)[:, None, None]}
        where = dict(zip(("n", "k", "n′", "k′"), (*size, *larger), strict=True))
        return Sample(_NAME, Scope(TASK, size[0], size[1], given=given), [Cell(where, 0, "")])

    samples, series = [], []
    for label, order in (f"more features, n = {FIXED_SIZE}", 1), (f"more samples, k = {FIXED_SIZE}", -1):
        size_at = {swept: (FIXED_SIZE, swept)[::order] for swept in _swept(SWEEP[plan.profile])}
        sizes = list(size_at.values())
        best_errors = np.stack([errors[:, 0].min(axis=1) for errors in _errors(plan, sizes)], axis=1)
        samples += [step(size_at[few], size_at[many]) for few, many in ((10, 32), (32, 100), (100, 1000))]
        series += [
            Series(label, rounded(size_at), rounded(optimal_ridge(TASK, *np.array(sizes).T).test)),
            points(label, size_at, Interval.of(best_errors)),
        ]
    plot = Curves(
        "Test error at the best ridge", Axis("samples or features", "log"), Axis("test error"), series
    )
    return Study(_METHOD, {FIXED_SIZE: samples}, plots=[plot])


def figure_2(question: Question, plan: Plan) -> Study:
    def samples(n: int, name: str) -> list[Sample]:
        task, trials = Task.powerlaw(*IMAGE_EXPONENTS[name]), IMAGE_TRIALS[plan.profile][n]
        ridges = ridge_for_fitting_ratio(task, IMAGE_ROOTS[plan.profile] ** 2, n)
        clean = simulate(task, n, ridge=ridges, trials=trials, seed=plan.seed)
        base, found = jackknife(clean.test_trials[:, :1]), []
        for relative in IMAGE_NOISES:
            noise = relative * base[0, 0]
            result = (
                simulate(task, n, ridge=ridges, trials=trials, seed=plan.seed, noise=noise)
                if noise
                else clean
            )
            test, train = jackknife(result.test_trials), jackknife(result.train_trials)
            scope = curve_scope(task, n, ridges, noise / base[..., None], base, test, train)
            found.append(
                curve_sample(scope, f"σ²_rel = {relative:g}", f"Figure 2: {name}'s exponents, n = {n:,}")
            )
        return found

    return Study(
        "Kernel regressions on Gaussian data, without truncation, with the authors' exponents for images.",
        {
            n: [each for name in IMAGE_EXPONENTS for each in samples(n, name)]
            for n in IMAGE_TRIALS[plan.profile]
        },
        RATIO_AXIS,
        Axis("test error"),
        tolerance=0.05,
        rival=WITHOUT_OVERFITTING,
    )
