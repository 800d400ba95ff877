"""Errors of kernel regression at any size and ridge, from a table of measured and extrapolated ones.

The rows up to M are measured. Later rows are the task's estimates, scaled as the last measured row asks
where it learns as many modes. The task also supplies the curvature between rows, as far as it fits them, and
all that lies outside the table.

With a trend, the task is not trusted below the best ridge, where a few outlying points rule the error. That
ridge then stays the best, as it does for a Gaussian process, and smaller ones keep their measured excess.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator, RegularGridInterpolator

from ..theory.arguments import Floats
from ..theory.risk import predict
from ..theory.task import Task
from .outlook import RATIOS
from .surface import Surface
from .trend import Trend, best_column

# Ridges are refined by a cubic so many times over, after which straight lines are within 0.3%.
REFINEMENT = 2
# The task's curvature counts half where its log error is off by this much.
HALF_TRUST = 0.3


class Entry(NamedTuple):
    """`doubt` is how far the log error at this ridge, next to that at the best, may be off in later rows."""

    test: Floats
    train: Floats
    spread: Floats
    doubt: Floats


@dataclass(frozen=True)
class Table:
    """With `has_trend`, the test error stays as it is past the last size and below the first ridge."""

    task: Task
    n: Floats
    ridges: Floats
    has_trend: bool
    interpolate: RegularGridInterpolator

    def at(self, n: Floats, ridge: Floats) -> Entry:
        inner_n, inner_ridge = n.clip(*self.n[[0, -1]]), ridge.clip(*self.ridges[[0, -1]])
        values = self.interpolate((np.log(inner_n), np.log(inner_ridge)))
        log_test, log_model, distrust, train_ratio, spread, doubt = np.moveaxis(values, -1, 0)
        inner = predict(self.task, inner_n, ridge=inner_ridge)
        curvature = (np.log(inner.test) - log_model) / (1 + distrust)
        outer_n, outer_ridge = (
            (np.minimum(n, inner_n), np.maximum(ridge, inner_ridge)) if self.has_trend else (n, ridge)
        )
        outside = predict(self.task, outer_n, ridge=outer_ridge).test / inner.test
        test = np.exp(log_test + curvature) * outside
        train = predict(self.task, n, ridge=ridge).train * np.exp(train_ratio)
        return Entry(test, np.minimum(train, test), spread, doubt)


def tabulate(task: Task, surface: Surface, trend: Trend | None) -> Table:
    ridges, (test, train, spread) = _refined(surface)
    n, last = np.append(surface.n, surface.n[-1] * RATIOS[1:]), len(surface.n) - 1
    estimates = predict(task, n[:, None], ridge=ridges)
    model = np.log(estimates.test)
    misfit = test - model[: last + 1]

    learned = n[:, None] * (1 - np.sqrt(estimates.fitting_ratio))
    ahead = model[last + 1 :] + np.interp(-learned[last + 1 :], -learned[last], misfit[last])
    doubt = np.zeros(len(ridges))
    if trend:
        best, excess = best_column(np.exp(test[last])), test[last] - test[last].min()
        least = np.log(trend.at(RATIOS[1:, None]))
        # A finite rank is soon learnt whole, and what a small ridge costs then fades with the variance.
        lasting = 1 / RATIOS[1:, None] if surface.rank else 1
        ahead[:, :best] = least + np.log1p(lasting * np.expm1(excess[:best]))
        ahead[:, best:] = _stretched(ahead[:, best:], least, np.log(surface.power))
        doubt[:best] = excess[:best]

    def carried_on(measured: Floats) -> Floats:
        return np.vstack([measured, np.broadcast_to(measured[-1], ahead.shape)])

    distrust = carried_on((misfit / HALF_TRUST) ** 2)
    if trend:
        distrust[last + 1 :] = 1 / np.finfo(float).eps
    train_ratio = train - np.log(estimates.train[: last + 1])
    fields = [
        np.vstack([test, ahead]),
        model,
        distrust,
        np.vstack([train_ratio, train_ratio[last] / RATIOS[1:, None]]),
        carried_on(np.exp(spread)),
        np.broadcast_to(doubt, model.shape),
    ]
    grid = np.log(n), np.log(ridges)
    interpolate = RegularGridInterpolator(grid, np.stack(fields, -1), bounds_error=False, fill_value=None)
    return Table(task, n, ridges, trend is not None, interpolate)


def _refined(surface: Surface) -> tuple[Floats, Floats]:
    """The logs of test, train and spread, on ridges that are finer and are large enough for the last row."""
    measured = np.log(surface.ridges)
    fine = np.arange(measured[0], measured[-1] + np.log(RATIOS[-1]), (measured[1] - measured[0]) / REFINEMENT)
    fields = np.log([surface.test, surface.train, np.maximum(surface.spread, np.finfo(float).eps)])
    return np.exp(fine), PchipInterpolator(measured, fields, axis=-1)(fine.clip(max=measured[-1]))


def _stretched(rows: Floats, least: Floats, ceiling: float) -> Floats:
    """Make each row start at `least` and rise from there, and leave what has reached `ceiling` as it is."""
    depth = np.maximum(ceiling - rows, 0)
    share = np.divide(depth, depth[:, :1], out=np.ones_like(depth), where=depth < depth[:, :1])
    return np.maximum(rows + share * (least - rows[:, :1]), least)
