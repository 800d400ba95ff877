"""Exact leave-one-out errors at every ridge, on all the points and on disjoint groups of them.

With G = (K + δI)⁻¹, point j's residual when it is left out is (Gy)ⱼ/Gⱼⱼ, and its posterior variance is
1/Gⱼⱼ. One eigendecomposition gives both for every δ.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..theory.arguments import Floats, Indices
from .band import packed, unpacked
from .curve import Curve
from .eigenbasis import Eigenbasis, diagonalise
from .screening import Sample
from .threads import threads_for

# One outlier's residual can pass through zero, and make a narrow dip. Over many outputs the dips even out.
RIDGES_PER_DECADE, COARSEST_RIDGES = 12, 5
# A ridge this far outside the eigenvalues acts as 0 or as ∞, to about 0.2%.
MARGIN = 1000
# A residual this many times smaller than another adds nothing to it.
NOTICED = 100
# The numbers of groups. They go on to groups of a dozen, and at least to the M/16 that the backtest needs.
GROUPS = np.union1d(2 ** np.arange(14), 3 * 2 ** np.arange(13))
SMALLEST_GROUP, FEWEST_HALVINGS = 12, 4
# In a small sample the halvings that set the trend are noisy and cheap, so they are averaged over splits.
SMALL_SAMPLE, SPLITS = 1600, 3
# Small groups need not cover a large sample: this many already average their training sets away.
MOST_GROUPS = 128
# So many groups show the scatter between training sets.
ENOUGH_GROUPS = 12
# A target that is fitted exactly would otherwise turn rounding errors into data.
LEAST_ERROR = 1e-20


class Level(NamedTuple):
    """Averages over the points at one training size, for each ridge.

    `spread` is the relative standard error of `test`, `odds` is z/(n − z), and `variance` is the geometric
    mean of the posterior variance, which does not depend on the labels.
    """

    test: Floats
    train: Floats
    spread: Floats
    odds: Floats
    variance: Floats


@dataclass(frozen=True)
class SmallSizes:
    """Rows of a surface that are worked out when they are first needed. `sample` is packed."""

    sample: Sample
    groups: Indices
    ridges: Floats

    @cached_property
    def rows(self) -> dict[str, Any]:
        return _rows(unpacked(self.sample), self.groups, self.ridges, None, None)


@dataclass(frozen=True)
class Surface:
    """The fields of `Level`, with a row for each of the rising sizes `n` and a column for each of `ridges`.

    The last ridge stands for ∞, where the error is `power`. The first stands for 0 if `resolved`, and is
    otherwise the least that rounding allows. `rank` is the kernel's, where that is finite, and
    `invertible` says that a solver would take the matrix with no ridge. A large sample's `smaller` sizes
    take a third of all the work, and only trends, plots and forecasts below them need the `whole` surface.
    """

    n: Floats
    groups: Indices
    ridges: Floats
    test: Floats
    train: Floats
    spread: Floats
    odds: Floats
    variance: Floats
    power: float
    resolved: bool
    invertible: bool
    rank: int | None
    smaller: SmallSizes | None = None

    def whole(self) -> "Surface":
        rows = self.smaller.rows if self.smaller else {}
        joined: dict[str, Any] = {name: np.concatenate([rows[name], getattr(self, name)]) for name in rows}
        return replace(self, smaller=None, **joined)

    def row(self, groups: int) -> int:
        return int(np.flatnonzero(self.groups == groups)[0])

    def path(self) -> Curve:
        """The largest size, as the ridge falls."""
        n, ridges = np.full(len(self.ridges), self.n[-1]), self.ridges[::-1]
        kappa, covariance = ridges * (1 + self.odds[-1, ::-1]) / n, np.diag(self.spread[-1, ::-1] ** 2)
        return Curve(n, ridges, kappa, self.test[-1, ::-1], 0 * covariance, covariance)


def exact_surface(
    sample: Sample, fewest_groups: int = 1, factor: Floats | None = None, lowest: float = np.inf
) -> Surface:
    """From `fewest_groups` on. The ridges reach down to `lowest` at least, if rounding allows."""
    points = len(sample.rows)
    most = max(points // SMALLEST_GROUP, fewest_groups << FEWEST_HALVINGS)
    groups = GROUPS[(fewest_groups <= GROUPS) & (most >= GROUPS)]
    with threads_for(points // fewest_groups):
        first = diagonalise(sample, np.array_split(sample.rows, fewest_groups)[0], factor)
    least = first.rounding * fewest_groups
    rank = first.rank if first.resolved and sample.saturates(first.rank, len(first.vectors)) else None
    if rank:
        # The less that least squares leaves of the labels, the smaller the ridge that still adds to it.
        leftover = _leftover(first, sample.targets[sample.rows[: len(first.vectors)]])
        lowest = min(lowest, first.smallest * leftover / NOTICED)
    lowest = min(first.smallest / MARGIN, max(lowest, least)) if first.resolved else least
    highest = MARGIN * points * sample.trace
    density = max(RIDGES_PER_DECADE / np.sqrt(sample.targets.shape[1]), COARSEST_RIDGES)
    ridges = np.geomspace(lowest, highest, round(density * np.log10(highest / lowest)))

    smaller = None
    # A small sample is split in several ways, for which a band would not do.
    if fewest_groups > 1 and points > SMALL_SAMPLE:
        smaller, groups = SmallSizes(packed(sample, points // groups[1] + 1), groups[1:], ridges), groups[:1]
    return Surface(
        **_rows(sample, groups, ridges, factor, first),
        ridges=ridges,
        power=sample.power,
        resolved=first.resolved,
        invertible=first.rank == points,
        rank=rank,
        smaller=smaller,
    )


def _rows(
    sample: Sample, groups: Indices, ridges: Floats, factor: Floats | None, first: Eigenbasis | None
) -> dict[str, Any]:
    """The fields of a surface that have a row for each size. `first` is the largest size's first group."""
    points, levels = len(sample.rows), []
    for count in groups[::-1]:
        with threads_for(points // count):
            levels.append(_level(sample, count, ridges, factor, first if count == groups[0] else None))
    sizes = {"n": points / groups[::-1] - (groups[::-1] > 1), "groups": groups[::-1]}
    return sizes | dict(zip(Level._fields, np.stack(levels, axis=1), strict=True))


def summarise(errors: Floats, precisions: Floats, ridges: Floats, power: float) -> Level:
    """From each point's squared error and Gⱼⱼ, which have a row for each ridge."""
    errors, unexplained = errors + LEAST_ERROR * power, precisions * ridges[:, None]
    test, share = errors.mean(axis=1), unexplained.mean(axis=1)
    return Level(
        test,
        np.mean(errors * unexplained**2, axis=1),
        (errors / test[:, None]).std(axis=1) / np.sqrt(errors.shape[1]),
        (1 - share) / share,
        np.exp(-np.log(precisions).mean(axis=1)),
    )


def _leftover(basis: Eigenbasis, targets: Floats) -> float:
    """The length of what least squares does not fit, as a share of the labels'."""
    span = basis.vectors[:, -basis.rank :]
    return float(np.linalg.norm(targets - span @ (span.T @ targets)) / (np.linalg.norm(targets) or 1))


def _level(
    sample: Sample, groups: int, ridges: Floats, factor: Floats | None, first: Eigenbasis | None
) -> Level:
    """`first` is the first group's eigenbasis, if that is at hand."""
    rows, random = sample.rows, np.random.default_rng(groups)
    repeated = groups in (2, 4, 8) and len(rows) <= SMALL_SAMPLE
    splits = []
    for _ in range(SPLITS if repeated else 1):
        parts = []
        for group in np.array_split(rows, groups)[:MOST_GROUPS]:
            basis, first = first or diagonalise(sample, group, factor), None
            parts.append(_leave_one_out(basis, sample.targets[group], ridges))
        errors, precisions = np.concatenate(parts, axis=-1)
        level = summarise(errors, precisions, ridges, sample.power)
        if len(parts) >= ENOUGH_GROUPS:
            # Points share their training set, so groups can differ by more than resampling the points says.
            means = np.array([part[0].mean(axis=1) for part in parts]) / level.test
            level = level._replace(
                spread=np.maximum(level.spread, means.std(axis=0, ddof=1) / len(parts) ** 0.5)
            )
        splits.append(level)
        rows = random.permutation(rows)
    return Level(*np.mean(splits, axis=0))


def _leave_one_out(basis: Eigenbasis, targets: Floats, ridges: Floats) -> tuple[Floats, Floats]:
    """Each point's squared error and Gⱼⱼ, with a row for each ridge."""
    vectors, inverses = basis.vectors, 1 / (basis.values + ridges[:, None])
    squares, complete = vectors**2, vectors.shape[0] == vectors.shape[1]
    precisions = inverses @ squares.T
    if not complete:
        precisions += np.maximum(1 - squares.sum(axis=1), 0) / ridges[:, None]
    errors = np.zeros_like(precisions)
    for target, rotated in zip(targets.T, targets.T @ vectors, strict=True):
        weights = (inverses * rotated) @ vectors.T
        if not complete:
            weights += (target - vectors @ rotated) / ridges[:, None]
        weights /= precisions
        errors += np.square(weights, out=weights)
    return errors, precisions
