"""The experiments behind Appendix E's estimates, and behind Assumption A."""

from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Expr, Mod, floor

from ...language.experiments import (
    Axis,
    Chart,
    Entries,
    Experiment,
    Features,
    KernelTrace,
    bias_over_data,
    learned_share,
    mode,
    sample_lam,
    test_error,
)
from ...language.operators import ModeSum
from ...language.symbols import (
    delta,
    inverse_trace,
    lam,
    mean_coefficient,
    measured_data_bias,
    measured_data_variance,
    measured_full_bias,
    measured_full_variance,
    mse_test,
    mse_train,
    n,
    noise,
    realised_lam,
    v2,
)
from ..estimates import BRACKET, EQ_3, EQ_42, WRONG_ERRORS
from ..proportional import (
    ERRORS,
    IN_PROPORTION,
    RADEMACHER,
    THREE_LEVELS,
    TWO_LEVELS,
    in_proportion,
    ridge_share,
    sweeps,
    width,
)

# The train error and the variances scatter more than the test error and the biases.
_NARROW, _WIDE = 0.03, 0.05
_OF_ONE_MODE = 0.04


def explicit_errors(measured: Expr, **options: Any) -> Experiment:
    quantity, tolerance = {mse_test: ("test error", _NARROW), mse_train: ("train error", _WIDE)}[measured]
    return in_proportion(quantity, measures=ERRORS, tolerance=tolerance, rival=WRONG_ERRORS, **options)


def universality(measured: Expr, entries: Entries) -> Experiment:
    """The real images go with the first law of entries."""
    images = _test_on_images if measured == mse_test else _train_on_images
    return explicit_errors(measured, entries=entries, on_real_data=images if entries == RADEMACHER else None)


def _test_on_images(run: Any) -> Any:
    from .images import feature_panels

    return feature_panels(run.data, run.profile, run.seed)[:1]


def _train_on_images(run: Any) -> Any:
    from .images import feature_panels

    return feature_panels(run.data, run.profile, run.seed)[1:]


def resolvent(function: Expr) -> Experiment:
    """Its rival takes the mean inside the function."""
    rival = function.xreplace({realised_lam: lam})
    return in_proportion("diagonal entry", by_mode=True, tolerance=_OF_ONE_MODE, rival=rival)


_DATA_BIAS = bias_over_data + noise
_FULL_BIAS = ModeSum((1 - learned_share) ** 2 * v2) + noise
# Each split's rival is the other split.
SPLITS = {
    symbol: in_proportion(quantity, measures={symbol: meaning}, tolerance=tolerance, rival=rival)
    for symbol, quantity, meaning, tolerance, rival in (
        (measured_data_bias, "bias over data sets", _DATA_BIAS, _NARROW, EQ_42),
        (measured_data_variance, "variance over data sets", test_error - _DATA_BIAS, _WIDE, EQ_3 - EQ_42),
        (measured_full_bias, "bias over data and features", _FULL_BIAS, _NARROW, BRACKET),
        (
            measured_full_variance,
            "variance over data and features",
            test_error - _FULL_BIAS,
            _WIDE,
            EQ_3 - BRACKET,
        ),
    )
}

# The rival has the explicit ridge for the implicit one.
_mean_predictor = partial(
    in_proportion,
    "learned share of the mode",
    by_mode=True,
    measures={mean_coefficient: learned_share},
    tolerance=_OF_ONE_MODE,
    rival=lam / (lam + delta / n),
)
MEAN_PREDICTOR = _mean_predictor()
# Single modes of Λ̃ scatter too much to be judged alone, so they are judged in bands. A few of them are drawn.
_BANDS, _DRAWN = 4, 32
MEAN_PREDICTOR_GIVEN_FEATURES = _mean_predictor(
    fixed=True,
    pooled=(width, ridge_share, floor(_BANDS * (mode - 1) / (width * n))),
    charts=Chart(
        "{design}, n = {n}",
        lam,
        Axis("eigenvalue of Λ̃", "log"),
        Axis("learned share of the mode"),
        "k/n = {width}, δ/n = {ridge_share}",
        where=(mode <= width * n) & (Mod(mode - 1, width * n / _DRAWN, evaluate=False) < 1),
    ),
)

# The rival is a mean in place of a harmonic mean.
KERNEL_TRACE = Experiment(
    design=(THREE_LEVELS[0], TWO_LEVELS[0]),
    **sweeps(),
    measures={inverse_trace: 1 / KernelTrace(1 / sample_lam)},
    tolerance=0.04,
    rival=ModeSum(lam) / n,
    method=f"Kernel matrices of Gaussian data. {IN_PROPORTION}",
)
FEATURE_TRACE = replace(KERNEL_TRACE, design=replace(THREE_LEVELS[0], features=Features(2 * n)))
