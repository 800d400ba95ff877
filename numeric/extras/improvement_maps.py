"""Pictures of how large n must be for the library's two formulas to be accurate. They decide nothing."""

from collections.abc import Callable
from functools import cache
from itertools import product

import numpy as np

from eigencheck.language.extras import PowerLawGrid
from eigencheck.plots import Axis, HeatMap
from eigencheck.theory.arguments import Floats
from eigencheck.theory.asymptotics import powerlaw_risk
from eigencheck.theory.finite_n import closed_form
from eigencheck.theory.risk import noise_from_relative, predict
from eigencheck.theory.task import Task
from eigencheck.theory.tuning import ridge_for_fitting_ratio

_ACCURACY = 0.01
_MAP_ALPHAS, _MAP_SHARES = np.linspace(1.05, 5, 12), (np.arange(12) + 0.5) / 12
_MAP_SIZES = np.unique(np.round(np.r_[np.logspace(0, 4, 33), np.logspace(4, 16, 25)]))


def _exact(task: Task, n: Floats, grid: PowerLawGrid) -> Floats:
    """With the axes n, r and relative noise."""
    ratios, noises = _ratios_and_noises(grid)
    ridge = ridge_for_fitting_ratio(task, ratios, n)
    return predict(task, n, ridge=ridge, noise=noise_from_relative(task, n, noises)).test


def _ratios_and_noises(grid: PowerLawGrid) -> tuple[Floats, Floats]:
    return np.array(grid.roots, dtype=float)[:, None] ** 2, np.array(grid.relative_noises, dtype=float)


@cache
def maps(grid: PowerLawGrid) -> list[HeatMap]:
    """The library's two formulas, each from the n past which it stays within 1% at every r and noise."""
    formulas: dict[str, Callable[..., Floats]] = {"Lemma 10": powerlaw_risk, "the closed form": closed_form}
    needed = np.empty((len(formulas), _MAP_SHARES.size, _MAP_ALPHAS.size))
    n = _MAP_SIZES.astype(np.float64)[:, None, None]
    for (row, share), (column, alpha) in product(enumerate(_MAP_SHARES), enumerate(_MAP_ALPHAS)):
        beta = 1 + 2 * alpha * share
        exact = _exact(Task.powerlaw(alpha, beta), n, grid)
        for at, formula in enumerate(formulas.values()):
            errors = np.abs(formula(alpha, beta, n, *_ratios_and_noises(grid)) / exact - 1).max(axis=(1, 2))
            stays = np.logical_and.accumulate(errors[::-1] <= _ACCURACY)[::-1]
            needed[at, row, column] = _MAP_SIZES[stays.argmax()] if stays.any() else np.nan
    return [
        HeatMap(
            f"The n that {name} needs for {_ACCURACY:.0%}"
            + (" (blank: over 10¹⁶)" if np.isnan(values).any() else ""),
            Axis("α"),
            Axis("(β − 1)/2α"),
            Axis("n", "log"),
            _MAP_ALPHAS.round(3).tolist(),
            _MAP_SHARES.round(3).tolist(),
            values.tolist(),
        )
        for name, values in zip(formulas, needed, strict=True)
    ]
