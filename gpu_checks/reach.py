"""How far the estimates reach: the rate at which their gap closes, and data that break Assumption A."""

import math
from collections.abc import Sequence

import numpy as np

from eigencheck.claims.estimates import KERNEL
from eigencheck.language import symbols as s
from eigencheck.language.experiments import gap_rate as rate
from eigencheck.language.experiments import nu
from eigencheck.language.settings import Setting
from eigencheck.plots import Axis, Curves, Series
from eigencheck.theory.arguments import Floats
from eigencheck.theory.risk import predict

from .display import points, rounded
from .entries import GAUSSIAN, Entries
from .formulas import Scope
from .proportional import AVERAGED, IN_PROPORTION
from .question import Question
from .rule import Interval
from .study import Cell, Plan, Sample, Study, jackknife, measured
from .tasks import RIDGES, THREE_LEVELS, TRIALS, TWO_LEVELS, regressions

RATE_TRIALS = {"quick": {8: 2048, 32: 2048}, "paper": {8: 8192, 16: 8192, 32: 8192, 64: 4096}}
RATE_WIDTH = 2.0
TAIL_FREEDOMS = (2.2, 3, 7)
SHARED_FREEDOMS = (4, 7)
# A shared scale scatters as 1/√n, which averaging over signs does not remove.
SHARED_EFFORT = 2
_KERNEL_ESTIMATE = Setting(definitions=KERNEL).unfold(s.test)


def gap_rate(question: Question, plan: Plan) -> Study:
    """The slope of log gap against log n, where the gap is a mean over targets and ridges."""
    sizes = RATE_TRIALS[plan.profile]

    def gap(n: int) -> Floats:
        found = regressions(plan, THREE_LEVELS, n, RATE_WIDTH, GAUSSIAN, trials=sizes[n])
        ratios = [
            predict(THREE_LEVELS.task(n, target), n, RATE_WIDTH * n, n * RIDGES).test
            / jackknife(found.test(target.noise)[:, index])
            for index, target in enumerate(THREE_LEVELS.targets)
        ]
        return np.asarray(np.abs(np.mean(ratios, axis=(0, 2)) - 1))

    gaps, n = np.array([gap(n) for n in sizes]), np.array(list(sizes))
    slopes = np.polyfit(np.log(n), np.log(gaps), 1)[0]
    scope = Scope(
        THREE_LEVELS.task(n[-1], THREE_LEVELS.targets[0]), n[-1], given={rate: -slopes[:, None, None]}
    )
    series = [
        points("simulation", n, Interval.of(gaps.T)),
        Series("1/n", rounded(n), rounded(gaps[0, 0] * n[0] / n)),
        Series("1/√n", rounded(n), rounded(gaps[0, 0] * np.sqrt(n[0] / n)), "dashed"),
    ]
    title = "The gap closes at the rate ρ = {:.2f} ± {:.2f}".format(*Interval.of(-slopes))
    return Study(
        f"Random-feature regressions on Gaussian data, with k = 2n and n from {n[0]} to {n[-1]}. "
        f"{IN_PROPORTION} {AVERAGED}",
        {int(n[-1]): [Sample(THREE_LEVELS.name, scope, [Cell({}, 0, "")])]},
        plots=[Curves(title, Axis("n", "log"), Axis("|estimate / simulation − 1|", "log"), series)],
    )


def _ridgeless(plan: Plan, n: int, entries: Entries) -> Sample:
    target = TWO_LEVELS.targets[0]
    trials = SHARED_EFFORT * TRIALS[plan.profile][n] if entries.family == "shared-scale" else 0
    test = regressions(plan, TWO_LEVELS, n, math.inf, entries, trials=trials).test(target.noise)[:, 0, :1]
    scope = Scope(TWO_LEVELS.task(n, target), n, given={s.mse_test: measured(test), nu: entries.freedom})
    return Sample(f"{TWO_LEVELS.name}, {target.name}", scope, [Cell({"n": n, "ν": entries.freedom}, n, "")])


def _departure_plot(plan: Plan, distributions: Sequence[Entries]) -> Curves:
    sizes = list(TRIALS[plan.profile])
    series = [Series("Gaussian estimate", rounded(sizes), [1.0] * len(sizes), "dashed")]
    for entries in distributions:
        ratios = [
            _ridgeless(plan, n, entries).scope.value(s.mse_test / _KERNEL_ESTIMATE).ravel() for n in sizes
        ]
        intervals = Interval(*np.array([Interval.of(ratio) for ratio in ratios]).T)
        series.append(points(str(entries), sizes, intervals, joined=True))
    return Curves("Ridgeless test error over its Gaussian estimate", Axis("n", "log"), Axis("ratio"), series)


def heavy_tails(question: Question, plan: Plan) -> Study:
    n, distributions = max(TRIALS[plan.profile]), [Entries("student", each) for each in TAIL_FREEDOMS]
    return Study(
        f"Minimum-norm least squares on data with independent Student t entries. {AVERAGED}",
        {n: [_ridgeless(plan, n, distributions[0])]},
        plots=[_departure_plot(plan, distributions)],
    )


def shared_scale(question: Question, plan: Plan) -> Study:
    distributions = [Entries("shared-scale", each) for each in SHARED_FREEDOMS]
    return Study(
        f"Minimum-norm least squares on multivariate Student t data, at p/n = 2. {AVERAGED}",
        {n: [_ridgeless(plan, n, entries) for entries in distributions] for n in TRIALS[plan.profile]},
        tolerance=0.06,
        rival=_KERNEL_ESTIMATE,
        plots=[_departure_plot(plan, distributions)],
    )
