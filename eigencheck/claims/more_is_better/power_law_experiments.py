"""Kernel regression on endless power laws: Lemma 10, Corollary 1, and Figures 2, 8 and 9.

The fitting ratio and the relative noise are measured, as in Figure 2. Theory only aims the sweep.
"""

from dataclasses import replace
from typing import Any

from sympy import Eq, Expr, Or, Rational, S, oo, pi, sin, sqrt

from ...language.experiments import (
    Axis,
    Chart,
    Curve,
    Design,
    Experiment,
    Least,
    Mean,
    Modes,
    Ridge,
    bias,
    growing,
    mode,
    test_error,
    train_error,
    variance,
)
from ...language.symbols import (
    alpha,
    base_test,
    beta,
    critical_noise,
    declare,
    mse_test,
    n,
    r,
    relative_noise,
    test,
)
from ..proportional import sweeps

aimed_r = declare("aimed_r", "r_0", "the r that the ridge aims at", "r aimed at", nonnegative=True)
aimed_noise = declare(
    "aimed_noise", r"\sigma_0^2", "the relative noise aimed at", "σ²_rel aimed at", nonnegative=True
)

_TRIALS = {8: 512, 64: 32, 256: 32}, {8: 2048, 32: 512, 128: 64, 512: 32}
# Each α has values of β on both sides of β = α. The middle ones are drawn.
_EXPONENTS = {1.1: (1.05, 1.3, 1.6), 1.5: (1.2, 1.8, 2.1), 2.5: (1.4, 2.0, 2.9)}
_TASKS = {
    alpha: [each for each, betas in _EXPONENTS.items() for _ in betas],
    beta: [each for betas in _EXPONENTS.values() for each in betas],
}
_IS_DRAWN = Or(*(Eq(beta, Rational(str(betas[1]))) for betas in _EXPONENTS.values()))
# The second gives the slope at zero ridge.
_ROOTS = {aimed_r: (0, 1e-3, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)}
# Lemma 10 needs a ratio away from 1. Past r = 0.6 a target's error converges too slowly for these sizes.
_MODERATE = aimed_r <= Rational(3, 5)
_RIDGELESS = Eq(aimed_r, 0)

_RATIO_AXIS = Axis("fitting ratio, train error over test error")
_METHOD = "Kernel regressions on Gaussian data with λ = i^−α and v² = i^−β, without truncation."
_CONDITIONS = (
    "kernel regression on Gaussian data, with λᵢ = i^−α and vᵢ² = i^−β for every i",
    "r is the square root of the measured train error over the measured test error",
)


def threshold_at(learned: Expr) -> Expr:
    """The κ at which so many modes are learned: equation 72, with Euler and Maclaurin's first correction."""
    return (pi / (alpha * sin(pi / alpha) * (learned + S.Half))) ** alpha


def ridgeless_error(samples: Expr) -> Expr:
    """Equation 77, written in that κ."""
    factor = pi * (alpha - beta + 1) / (alpha * sin(pi * (beta - 1) / alpha))
    return factor * threshold_at(samples) ** ((beta - 1) / alpha)


_NOISE = aimed_noise * ridgeless_error(n)
_DESIGN = Design(n, Modes(oo, mode**-alpha, mode**-beta), _NOISE, name="A power law")
_RIDGE = Ridge(n * aimed_r * threshold_at(n * (1 - aimed_r)))
_CURVE = {mse_test: test_error, r: sqrt(train_error / test_error)}
_SCALED = {
    base_test: Mean(test_error, (alpha, beta), _RIDGELESS & Eq(aimed_noise, 0)),
    relative_noise: _NOISE / base_test,
}


def _on_images(run: Any) -> Any:
    from .images import lemma_panels

    return lemma_panels(run.data, run.profile, run.seed)


def _against_the_ratio(title: str, quantity: str, label: str, where: Any = None) -> Chart:
    return Chart(title, r**2, _RATIO_AXIS, Axis(quantity), label, where)


_BY_NOISE = "σ²_rel ≈ {aimed_noise}"
# The rival leaves out how the overfitting coefficient depends on the ridge.
LEMMA_10 = Experiment(
    design=_DESIGN,
    estimator=_RIDGE,
    **sweeps(_TASKS, {aimed_noise: (0, 0.3, 3)}, _ROOTS, trials=_TRIALS),
    measures=_CURVE | _SCALED | {test: test_error},
    tolerance=0.03,
    rival=base_test * (alpha * relative_noise + (1 - r) ** (1 - beta)),
    judged=_MODERATE,
    charts=_against_the_ratio(
        "α = {alpha}, β = {beta}, n = {n}", "test error", _BY_NOISE, _MODERATE & _IS_DRAWN
    ),
    method=f"{_METHOD} The leading term is judged, not the order of its error.",
    on_real_data=_on_images,
)

# The authors' estimates of α and β for the Myrtle-10 kernel.
_IMAGES = {"MNIST": ("1.12", "1.36"), "CIFAR-10": ("1.17", "1.14")}
_OF_IMAGES = dict(zip((alpha, beta), zip(*_IMAGES.values(), strict=True), strict=True)), {aimed_noise: (0, 2)}
FIGURE_2 = replace(
    LEMMA_10,
    sweep=growing(
        n, {8: 512, 1024: 32}, *_OF_IMAGES, {aimed_r: [step / 10 for step in range(7)]}, explicit_up_to=8
    ),
    paper_sweep=growing(
        n, {8: 4096, 64: 2048, 30_000: 16}, *_OF_IMAGES, {aimed_r: [step / 10 for step in range(10)]}
    ),
    measures=_CURVE | _SCALED,
    tolerance=0.05,
    judged=True,
    charts=[
        _against_the_ratio(
            f"Figure 2: {name}'s exponents, n = {{n}}", "test error", _BY_NOISE, Eq(alpha, Rational(a))
        )
        for name, (a, _) in _IMAGES.items()
    ],
    method="Kernel regressions on Gaussian data, without truncation, with the authors' exponents for images.",
    conditions=(*_CONDITIONS, "(α, β) is (1.12, 1.36) or (1.17, 1.14)"),
    on_real_data=None,
)

FIGURE_8 = Experiment(
    design=Design(n, Modes(oo, mode**-alpha), noise=1, name="Pure noise"),
    estimator=_RIDGE,
    **sweeps({alpha: _EXPONENTS}, _ROOTS, trials=_TRIALS),
    measures=_CURVE,
    tolerance=0.02,
    rival=alpha / (1 + (alpha - 1) * r**2),
    charts=_against_the_ratio("Figure 8: pure noise", "test error over σ²", "α = {alpha}"),
    method="Kernel regressions on Gaussian data with λ = i^−α, without truncation, and labels of pure noise.",
    conditions=(*_CONDITIONS, "the target is zero"),
)

FIGURE_9 = Experiment(
    design=replace(_DESIGN, noise=0),
    estimator=_RIDGE,
    **sweeps(_TASKS, _ROOTS, trials=_TRIALS),
    measures=_CURVE | {base_test: Mean(test_error, (alpha, beta), _RIDGELESS)},
    tolerance=0.03,
    rival=(1 - r) ** (1 - beta),
    judged=_MODERATE,
    charts=_against_the_ratio(
        "Figure 9: no noise, α = {alpha}", "test error over that at zero ridge", "β = {beta}"
    ),
    method=_METHOD,
    conditions=(*_CONDITIONS, "σ² = 0"),
)

# With σ² = 1 the variance is the cost of each unit of noise, so one run gives the error at every noise.
_VARIANCE_AT_ZERO = Mean(variance, (alpha, beta), _RIDGELESS)
_BREAK_EVEN = (bias - base_test) / (_VARIANCE_AT_ZERO - variance)


def _over_ridgeless(relative: Expr) -> Expr:
    return (bias / base_test + relative * (1 + variance)) / (1 + relative * (1 + _VARIANCE_AT_ZERO))


COROLLARY_1 = Experiment(
    design=replace(_DESIGN, noise=1),
    estimator=_RIDGE,
    **sweeps(_TASKS, _ROOTS, trials=_TRIALS),
    measures={
        base_test: Mean(bias, (alpha, beta), _RIDGELESS),
        critical_noise: Least(_BREAK_EVEN / base_test, (alpha, beta), aimed_r > 0),
    },
    tolerance=0.04,
    rival=(beta - alpha) / (alpha - 1),
    judged=_RIDGELESS,
    # No noise is negative, so all negative thresholds say the same.
    alike_below=0,
    charts=[
        Chart("Where zero ridge stops being best", beta, Axis("β"), Axis("relative noise"), "α = {alpha}"),
        Chart(
            "Either side of the threshold: α = {alpha}, β = {beta}, n = {n}",
            aimed_r,
            Axis("r, square root of the fitting ratio"),
            Axis("test error over that at zero ridge"),
            [
                Curve(f"{factor:g} × the threshold", _over_ridgeless(factor * critical_noise), "joined")
                for factor in (0, 0.5, 1, 2, 4)
            ],
            where=_MODERATE & Eq(beta, Rational("1.8")),
        ),
    ],
    method=f"{_METHOD} The measured threshold is the least noise at which some ridge beats zero ridge.",
)
