"""Figure 6: the direct and the proxy estimates of α and β, on a task whose exponents are known."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import zeta

from eigencheck.language import experiments as e
from eigencheck.language import symbols as s
from eigencheck.measurement.direct import DirectFit, direct_exponents
from eigencheck.measurement.proxy import ProxyFit, proxy_exponents
from eigencheck.plots import Axis, Curves, Series
from eigencheck.simulation.kernel import draw_kernel
from eigencheck.theory.arguments import Floats
from eigencheck.theory.risk import predict
from eigencheck.theory.task import Task

from .display import points, rounded
from .formulas import Scope
from .question import Question
from .rule import Interval
from .study import Cell, Plan, Sample, Study, jackknife, measured

ALPHA, BETA = 1.1, 1.3
SAMPLES = {"quick": 300, "paper": 2000}
TRIALS = {"quick": 12, "paper": 8}
# The paper has 3·10⁶ modes for 2,000 samples. The effect of truncation depends mainly on this ratio.
MODES_PER_SAMPLE = 1500


@cache
def _fits(plan: Plan, truncated: bool) -> tuple[list[ProxyFit], list[DirectFit]]:
    n = SAMPLES[plan.profile]
    task = Task.powerlaw(ALPHA, BETA, MODES_PER_SAMPLE * n if truncated else None)
    proxy, direct = [], []
    for seed in plan.random("figure 6", truncated).integers(2**63, size=TRIALS[plan.profile]).tolist():
        kernel, labels = draw_kernel(task, n, seed)
        proxy.append(proxy_exponents(kernel, labels))
        if truncated:
            direct.append(direct_exponents(kernel, labels))
    return proxy, direct


def figure_6(question: Question, plan: Plan) -> Study:
    n = SAMPLES[plan.profile]
    (proxy, direct), (endless, _) = _fits(plan, True), _fits(plan, False)
    estimates = {
        e.proxy_alpha: [fit.alpha for fit in proxy],
        e.proxy_beta: [fit.beta for fit in proxy],
        e.direct_alpha: [fit.alpha for fit in direct],
        e.direct_beta: [fit.beta for fit in direct],
        e.untruncated_alpha: [fit.alpha for fit in endless],
    }
    given = {symbol: measured(np.array(values)[:, None]) for symbol, values in estimates.items()}
    scope = Scope(Task.powerlaw(ALPHA, BETA), n, given=given | {s.alpha: ALPHA, s.beta: BETA})
    means = {symbol: f"{values[0].item():.3f}" for symbol, values in given.items()}
    index, sizes = np.unique(np.geomspace(1, n, 60).astype(int)), proxy[0].n
    truth = predict(scope.task, sizes)
    plots = [
        _panel(
            "A: direct, eigenvalues",
            ("mode i", "eigenvalue"),
            index,
            index**-ALPHA,
            {f"measured, α = {means[e.direct_alpha]}": [fit.eigenvalues[index - 1] for fit in direct]},
        ),
        _panel(
            "B: proxy, κ(n)",
            ("samples n", "1/tr K⁻¹"),
            sizes,
            truth.kappa,
            {
                f"{MODES_PER_SAMPLE * n:,} modes, α = {means[e.proxy_alpha]}": [fit.kappa for fit in proxy],
                f"endless modes, α = {means[e.untruncated_alpha]}": [fit.kappa for fit in endless],
            },
        ),
        _panel(
            "C: direct, tail sums of the target",
            ("mode i", "Σ v² from mode i on"),
            index,
            zeta(BETA, index),
            {f"measured, β = {means[e.direct_beta]}": [fit.tail_power[index - 1] for fit in direct]},
        ),
        _panel(
            "D: proxy, learning curve",
            ("samples n", "ridgeless test error"),
            sizes,
            truth.test,
            {
                f"{MODES_PER_SAMPLE * n:,} modes, β = {means[e.proxy_beta]}": [fit.test for fit in proxy],
                "endless modes": [fit.test for fit in endless],
            },
        ),
    ]
    return Study(
        f"{TRIALS[plan.profile]} kernel matrices of {n:,} Gaussian samples with "
        f"{MODES_PER_SAMPLE * n:,} modes, and as many with endless modes.",
        {n: [Sample(f"α = {ALPHA}, β = {BETA}", scope, [Cell({"n": n}, n, "")])]},
        plots=plots,
    )


def _panel(
    title: str, axes: tuple[str, str], x: NDArray[Any], truth: Floats, trials: Mapping[str, list[Floats]]
) -> Curves:
    series = [points(label, x, Interval.of(jackknife(np.array(values)))) for label, values in trials.items()]
    exact = Series(f"endless power law, α = {ALPHA}, β = {BETA}", rounded(x), rounded(truth))
    return Curves(f"Figure 6{title}", Axis(axes[0], "log"), Axis(axes[1], "log"), [exact, *series])
