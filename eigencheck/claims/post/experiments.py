"""Minimum-norm least squares with more parameters than samples, as in the post."""

from dataclasses import replace

from sympy import Rational

from ...language.designs import GAUSSIAN
from ...language.experiments import Axis, Chart, Design, Entries, Experiment, bias, growing, listed, variance
from ...language.operators import ModeSum
from ...language.symbols import aspect, measured_post_bias, measured_post_variance, n, noise
from ..estimates import EQ_42
from ..proportional import ERRORS, HEAVY_TAILED, HUGE, RADEMACHER, THREE_LEVELS, TWO_LEVELS, sweeps


def _least_squares(entries: Entries, designs: list[Design], rival: object) -> Experiment:
    return Experiment(
        design=[replace(each, entries=entries) for each in designs],
        **sweeps(),
        measures={measured_post_bias: bias, measured_post_variance: variance},
        tolerance=0.05,
        rival=rival,
        method=f"Minimum-norm least squares on data with {entries} entries, at p/n = 2 and 3.",
    )


_LAWS = GAUSSIAN, RADEMACHER, HEAVY_TAILED
# The rivals are the bias without its first term, and the variance of isotropic data.
OF_BIAS = [_least_squares(entries, [*TWO_LEVELS, *THREE_LEVELS], EQ_42 - noise) for entries in _LAWS]
OF_VARIANCE = [
    _least_squares(entries, [TWO_LEVELS[0], THREE_LEVELS[0]], noise * n / (ModeSum(1) - n))
    for entries in _LAWS
]

OF_RISK = Experiment(
    design=[
        Design(n, listed(eigenvalues, (0.8, 0.2), aspect * n / 2), Rational(1, 5), name=name)
        for name, eigenvalues in (("isotropic", (1, 1)), ("two equal levels, 1 and 0.2", (1, 0.2)))
    ],
    sweep=growing(n, {8: 1024, HUGE: 16}, {aspect: (1.5, 3, 8)}, explicit_up_to=8),
    paper_sweep=growing(n, {8: 4096, 32: 1024, HUGE: 64}, {aspect: (1.25, 1.5, 2, 3, 5, 8, 12, 20)}),
    measures=ERRORS,
    tolerance=0.01,
    rival=EQ_42,
    charts=Chart("Least squares, σ² = 0.2", aspect, Axis("γ = p/n", "log"), Axis("test error"), "{design}"),
    method="Minimum-norm least squares on Gaussian data, with p/n fixed as n grows.",
)
