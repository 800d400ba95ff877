"""Kernel regression on untruncated power laws: Lemma 10, Corollary 1, and Figures 8 and 9.

The fitting ratio and the noise's scale are measured, as in Figure 2. Theory only picks the ridges.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr

from eigencheck.language import symbols as s
from eigencheck.language.symbols import alpha, beta, r
from eigencheck.plots import Axis, Curves, Series
from eigencheck.theory.arguments import Floats
from eigencheck.theory.task import Task
from eigencheck.theory.tuning import ridge_for_fitting_ratio

from .explicit import Errors
from .formulas import Scope
from .proportional import AVERAGED
from .question import Question
from .rule import Interval
from .study import Cell, Plan, Sample, Study, jackknife
from .untruncated import APPROXIMATION, regress_untruncated

TRIALS = {"quick": {8: 512, 64: 32, 256: 32}, "paper": {8: 2048, 32: 512, 128: 64, 512: 32}}
# The values of β for each α, on both sides of β = α.
EXPONENTS = {1.1: (1.05, 1.3, 1.6), 1.5: (1.2, 1.8, 2.1), 2.5: (1.4, 2.0, 2.9)}
RELATIVE_NOISES = (0.0, 0.3, 3.0)
# The square roots of the fitting ratios aimed at. The second gives the slope at zero ridge.
ROOTS = np.array([0, 1e-3, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97])
# Lemma 10 needs a ratio away from 1. Past r = 0.6 a target's error converges too slowly for these sizes.
MODERATE = ROOTS <= 0.6
DRAWN_TARGET = 1

RATIO_AXIS = Axis("fitting ratio, train error over test error")
_METHOD = f"Kernel regressions on Gaussian data with λ = i^−α and v² = i^−β, without truncation. {AVERAGED}"
# Lemma 10 without the overfitting coefficient's dependence on the ridge.
WITHOUT_OVERFITTING = s.base_test * (alpha * s.relative_noise + (1 - r) ** (1 - beta))


@cache
def _regressions(plan: Plan, exponent: float, n: int) -> tuple[Floats, Errors]:
    ridges = ridge_for_fitting_ratio(Task.powerlaw(exponent, 2), ROOTS**2, n)
    random, betas = plan.random("power law", exponent, n), np.array(EXPONENTS[exponent])
    found = regress_untruncated(random, exponent, betas, n, ridges, TRIALS[plan.profile][n])
    return ridges, Errors(*map(jackknife, found))


def curve_scope(
    task: Task, n: int, ridges: Floats, relative_noise: ArrayLike, base: Floats, test: Floats, train: Floats
) -> Scope:
    """The symbols of Lemma 10, from jackknife replicates of the errors and of the noise's scale."""
    assert task.tail
    values = {s.base_test: base, s.mse_test: test, s.mse_train: train, r: np.sqrt(train / test)}
    constants = {alpha: task.tail.alpha, beta: task.tail.beta, s.relative_noise: relative_noise}
    given = constants | {symbol: value[..., None] for symbol, value in values.items()}
    return Scope(task, n, ridge=ridges, given=given)


def curve_sample(scope: Scope, curve: str, panel: str) -> Sample:
    name = f"α = {scope.value(alpha).item():g}, β = {scope.value(beta).item():g}"
    where = {"n": float(np.max(scope.n)), "σ²_rel": scope.value(s.relative_noise)[0].item()}
    cells = [Cell({**where, "r": root}, root**2, curve) for root in scope.value(r)[0, :, 0]]
    return Sample(name, scope, cells, panel)


def _scope(plan: Plan, n: int, exponent: float, index: int, relative_noise: float) -> Scope:
    ridges, found = _regressions(plan, exponent, n)
    base = found.signal[:, :, :1]
    noise = relative_noise * base
    test, train = (errors[:, index, MODERATE] for errors in (found.test(noise), found.train(noise)))
    task = Task.powerlaw(exponent, EXPONENTS[exponent][index])
    return curve_scope(task, n, ridges[MODERATE], relative_noise, base[:, index], test, train)


def _tasks() -> list[tuple[float, int, float]]:
    return [(exponent, *target) for exponent, betas in EXPONENTS.items() for target in enumerate(betas)]


def lemma_10(question: Question, plan: Plan) -> Study:
    return Study(
        f"{_METHOD} The leading term is judged, not the order of its error.",
        {
            n: [
                curve_sample(
                    _scope(plan, n, exponent, index, noise),
                    f"σ²_rel = {noise:g}" if index == DRAWN_TARGET else "",
                    f"α = {exponent:g}, β = {power:g}, n = {n}",
                )
                for exponent, index, power in _tasks()
                for noise in RELATIVE_NOISES
            ]
            for n in TRIALS[plan.profile]
        },
        RATIO_AXIS,
        Axis("test error"),
        tolerance=0.03,
        rival=WITHOUT_OVERFITTING,
        trusted=[APPROXIMATION],
    )


def critical_noise(found: Errors) -> Floats:
    """The least relative noise at which some ridge beats zero ridge, with axes (replicates, targets).

    It is negative where a ridge helps even without noise.
    """
    signal, noise = found.signal, found.noise
    break_even = (signal[..., 1:] - signal[..., :1]) / (noise[..., :1] - noise[..., 1:])
    return np.asarray(break_even.min(axis=-1) / signal[..., 0])


def _threshold_samples(plan: Plan, n: int) -> list[Sample]:
    samples = []
    for exponent, index, power in _tasks():
        critical = critical_noise(_regressions(plan, exponent, n)[1])[:, index, None, None]
        scope = Scope(
            Task.powerlaw(exponent, power),
            n,
            given={alpha: exponent, beta: power, s.critical_noise: critical},
        )
        cell = Cell({"n": n}, power, f"α = {exponent:g}")
        samples.append(
            Sample(f"α = {exponent:g}, β = {power:g}", scope, [cell], "Where zero ridge stops being best")
        )
    return samples


def _threshold_gap(measured: Floats, formula: Floats) -> Floats:
    """No noise is negative, so all negative thresholds say the same."""
    return np.where((measured < 0) & (formula < 0), 0, formula / measured - 1)


def corollary_1(question: Question, plan: Plan) -> Study:
    return Study(
        f"{_METHOD} The measured threshold is the least noise at which some ridge beats zero ridge.",
        {n: _threshold_samples(plan, n) for n in TRIALS[plan.profile]},
        Axis("β"),
        Axis("relative noise"),
        tolerance=0.04,
        rival=(beta - alpha) / (alpha - 1),
        gap=_threshold_gap,
        trusted=[APPROXIMATION],
        plots=[_either_side(plan, exponent=1.5, index=DRAWN_TARGET)],
    )


def _either_side(plan: Plan, exponent: float, index: int) -> Curves:
    n = max(TRIALS[plan.profile])
    critical = critical_noise(_regressions(plan, exponent, n)[1])[0, index]
    series = []
    for factor in 0, 0.5, 1, 2, 4:
        scope = _scope(plan, n, exponent, index, factor * critical)
        test = scope.value(s.mse_test)[..., 0]
        centre, radius = Interval.of(test / test[:, :1])
        roots = scope.value(r)[0, :, 0].tolist()
        series.append(
            Series(f"{factor:g} × the threshold", roots, centre.tolist(), "joined", radius.tolist())
        )
    title = f"Either side of the threshold: α = {exponent:g}, β = {EXPONENTS[exponent][index]:g}, n = {n}"
    return Curves(
        title, Axis("r, square root of the fitting ratio"), Axis("test error over that at zero ridge"), series
    )


def figure_8(question: Question, plan: Plan) -> Study:
    def sample(n: int, exponent: float) -> Sample:
        ridges, found = _regressions(plan, exponent, n)
        test, train = 1 + found.noise[:, 0, :, None], found.train_noise[:, 0, :, None]
        roots = np.sqrt(train / test)
        given: dict[Expr, ArrayLike] = {alpha: exponent, s.mse_test: test, r: roots}
        cells = [Cell({"n": n, "r": root}, root**2, f"α = {exponent:g}") for root in roots[0, :, 0]]
        scope = Scope(Task.powerlaw(exponent, 2, power_scale=0), n, ridge=ridges, noise=1, given=given)
        return Sample(f"α = {exponent:g}, pure noise", scope, cells, "Figure 8: pure noise")

    return Study(
        "Kernel regressions on Gaussian data with λ = i^−α, without truncation, and labels of pure noise.",
        {n: [sample(n, exponent) for exponent in EXPONENTS] for n in TRIALS[plan.profile]},
        RATIO_AXIS,
        Axis("test error over σ²"),
        tolerance=0.02,
        rival=alpha / (1 + (alpha - 1) * r**2),
        trusted=[APPROXIMATION],
    )


def figure_9(question: Question, plan: Plan) -> Study:
    return Study(
        _METHOD,
        {
            n: [
                curve_sample(
                    _scope(plan, n, exponent, index, 0),
                    f"β = {power:g}",
                    f"Figure 9: no noise, α = {exponent:g}",
                )
                for exponent, index, power in _tasks()
            ]
            for n in TRIALS[plan.profile]
        },
        RATIO_AXIS,
        Axis("test error over that at zero ridge"),
        tolerance=0.03,
        rival=(1 - r) ** (1 - beta),
        trusted=[APPROXIMATION],
    )
