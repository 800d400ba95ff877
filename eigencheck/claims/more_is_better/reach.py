"""How far the estimates reach: the rate at which their gap closes, and data that break Assumption A."""

from dataclasses import replace
from typing import Any

from sympy import Abs, Eq, Piecewise, Rational, S, log, sqrt

from ...language.experiments import (
    Axis,
    Chart,
    Curve,
    Entries,
    Experiment,
    Features,
    Grid,
    Mean,
    Ridge,
    test_error,
)
from ...language.symbols import declare, mse_test, n, test
from ..estimates import KERNEL, RANDOM_FEATURES
from ..proportional import (
    ERRORS,
    IN_PROPORTION,
    LEVELS,
    NOISE,
    RIDGES,
    TRIALS,
    TWO_LEVELS,
    design,
    ridge_share,
    sweeps,
)

nu = declare("nu", r"\nu", "degrees of freedom of Student's t distribution", "nu", positive=True)
gap_rate = declare("gap_rate", r"\rho", "the gap between estimate and simulation falls as n^−ρ")
_easy = declare("easy", r"\mathrm{easy}", "1 for the easy, noisy target, and 0 for the hard one")

# The gap is a mean over both targets and all ridges, and its rate is the slope of a least-squares line.
_GAP = Abs(Mean(test / test_error, (n,)) - 1)
_CENTRED = log(n) - Mean(log(n))
_FIRST_GAP = Mean(_GAP, (), Eq(n, 8))
_OTHER_AXES = {_easy: (1, 0)}, {ridge_share: (0, *RIDGES)}
_PAPER_TRIALS = Piecewise((8192, n < 64), (4096, True))
GAP_RATE = Experiment(
    design=replace(design("Three levels, 3n modes", LEVELS, _easy, NOISE), features=Features(2 * n)),
    estimator=Ridge(ridge_share * n),
    sweep=(Grid(32, 2048, ({n: (8, 32)}, *_OTHER_AXES), explicit=True),),
    paper_sweep=(Grid(64, _PAPER_TRIALS, ({n: (8, 16, 32, 64)}, *_OTHER_AXES), explicit=True),),
    measures={gap_rate: -Mean(_CENTRED * log(_GAP)) / Mean(_CENTRED**2)},
    judged=Eq(n, 8) & Eq(_easy, 1) & Eq(ridge_share, 0),
    charts=Chart(
        "The gap closes at the rate ρ = {gap_rate:.2f}",
        n,
        Axis("n", "log"),
        Axis("|estimate / simulation − 1|", "log"),
        (
            Curve("simulation", _GAP),
            Curve("1/n", _FIRST_GAP * 8 / n, "line"),
            Curve("1/√n", _FIRST_GAP * sqrt(8 / n), "dashed"),
        ),
        where=True,
    ),
    definitions=RANDOM_FEATURES,
    method=f"Random-feature regressions on Gaussian data, with k = 2n. {IN_PROPORTION}",
    conditions=("Gaussian data and features", "n, k, δ and the number of modes grow in proportion"),
)


def _on_student_data(entries: Entries, condition: str, **options: Any) -> Experiment:
    label = str(entries).replace("nu", "{nu}")
    return Experiment(
        design=replace(TWO_LEVELS[0], entries=entries),
        measures=ERRORS,
        charts=Chart(
            "Ridgeless test error over its Gaussian estimate",
            n,
            Axis("n", "log"),
            Axis("ratio"),
            (Curve("Gaussian estimate", S.One, "dashed"), Curve(label, mse_test / test, "joined")),
            where=True,
            every_size=True,
        ),
        definitions=KERNEL,
        method=f"Minimum-norm least squares at p/n = 2, on {condition}.",
        conditions=("kernel regression at zero ridge, with 2n modes in two levels", condition),
        **options,
    )


HEAVY_TAILS = _on_student_data(
    Entries("heavy-tailed", nu),
    "independent Student t entries with ν = 2.2",
    **sweeps({nu: (2.2, 3, 7)}),
    judged=Eq(nu, Rational("2.2")),
)
# A shared scale scatters as 1/√n, which averaging over signs does not remove. So it gets twice the trials.
SHARED_SCALE = _on_student_data(
    Entries("shared-scale", nu),
    "multivariate Student t data with ν = 4 or 7",
    **sweeps({nu: (4, 7)}, trials=[{size: 2 * count for size, count in each.items()} for each in TRIALS]),
    tolerance=0.06,
    rival=test,
)
