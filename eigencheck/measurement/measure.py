"""From a kernel matrix and labels, or from a learning curve, to exponents, a task and forecasts."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..simulation.host import one_blas_thread
from ..theory.arguments import nonnegative, number, require
from .analysis import analyse
from .continuation import power_law_outlook
from .direct import direct_exponents
from .exponents import Interval
from .forecaster import Forecaster
from .given import given_curve
from .inputs import read_problem
from .labels import LabelKind
from .power_laws import fit_laws, last_slopes
from .result import Measurement
from .screening import screen
from .spectrum import fit_task

DIRECT_POINTS = 2000


def measure(
    data: Any = None,
    labels: Any = None,
    noise: float | None = None,
    *,
    target: Hashable | list[Hashable] | None = None,
    keep: Sequence[Hashable] = (),
    kernel: Any = None,
    labels_as: LabelKind = "auto",
    intercept: bool | None = None,
    samples: int | None = None,
    seed: int = 0,
    **settings: Any,
) -> Measurement:
    """Measure α, β and the noise, and forecast the held-out error of kernel regression.

        measure(matrix, labels)                  the square matrix K(xᵢ, xⱼ), not divided by its size
        measure(points, labels, kernel="rbf")    an array or sparse matrix, used as it is
        measure(frame, target="price")           a data frame, scaled and encoded; the kernel defaults to rbf

    `labels` are classes, one-hot rows or real values; `labels_as` settles which, for whole numbers. `noise`
    is σ², summed over columns, and is estimated unless it is given. With an `intercept` the labels' mean is
    subtracted before the fit. That is the default for a data frame, and for points whose labels lie far from
    0. Of points or rows at most `samples` are used, 4,000 by default, and `settings` go to `kernel_matrix`.
    `seed` chooses the subsets. A frame's index columns and copies of the labels are left out, unless they
    are named in `keep`.
    """
    noise = _noise(noise)
    require("seed", seed, seed >= 0 and float(seed).is_integer(), "a whole number, at least 0")
    matrix, targets, reading = read_problem(
        data,
        labels,
        target=target,
        keep=[keep] if isinstance(keep, str) else list(keep),
        kernel=kernel,
        labels_as=labels_as,
        intercept=intercept,
        samples=samples,
        seed=int(seed),
        settings=settings,
    )
    sample = screen(matrix, targets, int(seed))
    if noise is not None and noise > 2 * sample.power:
        raise InputError(f"noise is {noise:g}, but the labels' whole mean square is {sample.power:.3g}")
    rows = sample.distinct[:DIRECT_POINTS]
    direct = partial(direct_exponents, sample.kernel[np.ix_(rows, rows)], targets[rows])
    return replace(analyse(sample, noise), reading=reading, _direct=direct)


def measure_curve(
    n: ArrayLike,
    kappa: ArrayLike,
    test: ArrayLike,
    test_sem: ArrayLike | None = None,
    noise: float | None = None,
) -> Measurement:
    """The same from results at hand: 1/tr(Kₙ⁻¹) and the ridgeless test error at several training sizes."""
    curve, noise = given_curve(n, kappa, test, test_sem), _noise(noise)
    with one_blas_thread():
        laws = fit_laws(curve, noise)
        fit, tail = (laws.fit, laws.tail) if laws.fit and laws.tail else last_slopes(curve, noise)
        outlook = power_law_outlook(curve, fit, tail, noise)
        forecaster = Forecaster(fit_task(curve, None, tail), curve, outlook, noise or 0)
    noise_interval = laws.noise_interval if noise is None else Interval(noise, noise)
    return Measurement(round(curve.n[-1]), curve, laws, noise_interval, laws.notes, forecaster)


def _noise(noise: float | None) -> float | None:
    return None if noise is None else number("noise", nonnegative("noise", noise))
