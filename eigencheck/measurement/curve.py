"""A measured curve of κ and held-out error, with the covariance that a new sample of points would show."""

from dataclasses import dataclass

import numpy as np

from ..theory.arguments import Floats, Mask
from .held_out import SIZES_PER_OCTAVE, HeldOut

# One nearly repeated point can outweigh all others in tr(K⁻¹), so none may count for more than this many.
LARGEST_PRECISION = 30
# Groups are compared where there are enough of them, and they are still large enough to resemble the whole.
FEWEST_GROUPS, GROUP_OCTAVES = 4, 4
# Where a few points rule the error its covariance is nearly singular, and a fit would trust it too far.
INDEPENDENT_SHARE = 0.01


@dataclass(frozen=True)
class Curve:
    """`kappa` is 1/tr((Kₙ + ridge·I)⁻¹) and `test` the held-out error. Covariances are of their logs."""

    n: Floats
    ridge: Floats
    kappa: Floats
    test: Floats
    kappa_covariance: Floats
    test_covariance: Floats
    # The standard deviation of log (K⁻¹)ⱼⱼ over points, which the Gaussian model puts near 0.
    unevenness: float = 0.0

    @property
    def learned(self) -> Floats:
        """z = Σ λ/(λ + κ), by equation 2. It rises along the curve."""
        return self.n - self.ridge / self.kappa

    @property
    def test_spread(self) -> Floats:
        """The relative standard error of `test`."""
        return np.sqrt(self.test_covariance.diagonal())

    def where(self, kept: Mask) -> "Curve":
        square = np.ix_(kept, kept)
        n, ridge, kappa, test = (column[kept] for column in (self.n, self.ridge, self.kappa, self.test))
        covariances = self.kappa_covariance[square], self.test_covariance[square]
        return Curve(n, ridge, kappa, test, *covariances, self.unevenness)


def learning_curve(held: HeldOut) -> Curve:
    n = held.n.astype(float)
    cap = LARGEST_PRECISION * np.median(held.precisions, axis=1, keepdims=True)
    precisions = np.minimum(held.precisions, cap)
    return Curve(
        n,
        np.zeros_like(n),
        1 / (n * precisions.mean(axis=1)),
        held.errors.mean(axis=1),
        _design_effect(precisions, held) * log_mean_covariance(precisions),
        _design_effect(held.errors, held) * log_mean_covariance(held.errors),
        float(np.log(precisions[-1]).std()),
    )


def log_mean_covariance(values: Floats) -> Floats:
    """What resampling the points (the columns) would give, were they independent."""
    covariance = np.cov(_relative(values)) / len(values.T)
    return covariance + INDEPENDENT_SHARE * np.diag(covariance.diagonal())


def _design_effect(values: Floats, held: HeldOut) -> float:
    """By how much the variance between independent groups exceeds that of resampling points.

    Points share their training sets, so they are not independent: on Gaussian power laws the factor runs
    from 0.4 to 6. It hardly depends on n, so sizes that have many groups can speak for those that have one.
    """
    relative = _relative(values)
    fewest = max(FEWEST_GROUPS, held.groups[-1])
    compared = (held.groups >= fewest) & (held.groups < fewest * 2**GROUP_OCTAVES)
    between = freedom = 0.0
    for size in filter(compared.item, range(SIZES_PER_OCTAVE, len(compared))):
        change = relative[size] - relative[max(size - 2 * SIZES_PER_OCTAVE, 0)]
        edges = held.edges(size)
        sums = np.add.reduceat(change, edges[:-1])
        between += float(np.sum(sums**2 / np.diff(edges)) / (change.var() or 1))
        freedom += int(held.groups[size]) - 1
    return between / freedom if between else 1.0


def _relative(values: Floats) -> Floats:
    means: Floats = values.mean(axis=1, keepdims=True)
    return values / means
