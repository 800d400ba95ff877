"""Designs with the proportional limit of Appendix E.3: n, k, δ and every multiplicity grow together.

Tolerances come from pilot runs. Each lies about seven standard errors or more beyond the finite-size gap.
"""

from dataclasses import replace
from typing import Any, NamedTuple

from sympy import Rational, S

from ..language.designs import GAUSSIAN
from ..language.experiments import (
    Axis,
    Chart,
    Design,
    Entries,
    Experiment,
    Features,
    Modes,
    Ridge,
    growing,
    test_error,
    train_error,
)
from ..language.symbols import declare, lam, mse_test, mse_train, n

width = declare("width", "k/n", "features for each sample", "k/n", positive=True)
ridge_share = declare("ridge_share", r"\delta/n", "ridge for each sample", "δ/n", nonnegative=True)

# The trials at each n, in the quick and the paper profile.
TRIALS = {8: 2048, 64: 32, 256: 16}, {8: 4096, 16: 2048, 32: 512, 128: 32, 384: 16}
# `simulate` costs no more at this n, where a single trial is accurate to about 0.1%.
HUGE = 2**22
RIDGES, WIDTHS = (0.02, 0.1, 0.5), (0.5, 2)
RADEMACHER = Entries("rademacher")
# With ν = 7 the kurtosis is 5, and no moment from the seventh on is finite.
HEAVY_TAILED = Entries("heavy-tailed", 7)
ERRORS = {mse_test: test_error, mse_train: train_error}
IN_PROPORTION = "n, k, δ and the number of modes grow in proportion."


class Level(NamedTuple):
    """`share`·n modes, and each target's power in all of them."""

    share: Any
    eigenvalue: Any
    easy: Any
    hard: Any


def design(name: str, levels: tuple[Level, ...], easy: Any, noise: Any) -> Design:
    """`easy` is 1 for the easy target, which has the noise, and 0 for the hard one."""
    exact = [Level(*(Rational(str(each)) for each in level)) for level in levels]
    modes = [
        Modes(each.share * n, each.eigenvalue, (easy * each.easy + (1 - easy) * each.hard) / (each.share * n))
        for each in exact
    ]
    return Design(n, modes, easy * Rational(str(noise)), name=name)


def _both_targets(name: str, levels: tuple[Level, ...], noise: float) -> tuple[Design, Design]:
    return (
        design(f"{name}, easy, noisy target", levels, S.One, noise),
        design(f"{name}, hard, noiseless target", levels, S.Zero, noise),
    )


LEVELS, NOISE = (Level(0.25, 1.5, 2, 0.1), Level(0.75, 0.3, 0.6, 0.5), Level(2, 0.05, 0.1, 1.2)), 0.4
THREE_LEVELS = _both_targets("Three levels, 3n modes", LEVELS, NOISE)
TWO_LEVELS = _both_targets("Two levels, 2n modes", (Level(0.75, 6, 3, 0.3), Level(1.25, 0.4, 0.05, 2)), 1.5)


def sweeps(*axes: Any, trials: Any = TRIALS) -> dict[str, Any]:
    """For both profiles. Small sizes need the low scatter of explicit matrices."""
    quick, paper = (growing(n, each, *axes, explicit_up_to=HUGE - 1) for each in trials)
    return {"sweep": quick, "paper_sweep": paper}


def in_proportion(
    quantity: str,
    *,
    kernel: bool = False,
    entries: Entries = GAUSSIAN,
    fixed: bool = False,
    by_mode: bool = False,
    trials: Any = TRIALS,
    **options: Any,
) -> Experiment:
    """Ridge regression on three levels. It draws the left side, or `quantity`, against the ridge or λ."""
    features = None if kernel else Features(width * n, entries, fixed)
    designs = [replace(THREE_LEVELS[0], name="Three levels, 3n modes")] if by_mode else THREE_LEVELS
    title, label = "{design}, n = {n}", "k = ∞" if kernel else "k/n = {width}"
    if by_mode:
        axes = Axis("eigenvalue λ", "log"), Axis(quantity, "log")
        chart = Chart(title, lam, *axes, f"{label}, δ/n = {{ridge_share}}")
    else:
        chart = Chart(title, ridge_share, Axis("ridge δ/n"), Axis(quantity), label)
    drawn = "data" if kernel else "data, with features that are drawn once" if fixed else "data and features"
    return Experiment(
        design=[replace(each, entries=entries, features=features) for each in designs],
        estimator=Ridge(ridge_share * n),
        **sweeps(*(() if kernel else ({width: WIDTHS},)), {ridge_share: RIDGES}, trials=trials),
        method=f"{entries} {drawn}, and a spectrum of three levels. {IN_PROPORTION}",
        charts=options.pop("charts", chart),
        **options,
    )


def errors(rival: Any, kernel: bool = False, quantity: str = "") -> Experiment:
    """The sharpest test of the test and train error."""
    trials = {8: 2048, 64: 32, HUGE: 16}, {8: 4096, 16: 2048, 32: 512, 128: 32, HUGE: 64}
    return in_proportion(
        quantity, kernel=kernel, trials=trials, measures=ERRORS, tolerance=0.005, rival=rival
    )
