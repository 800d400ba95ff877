"""The noise that repeated points show: no regression can give one point two answers."""

from typing import NamedTuple

import numpy as np

from .exponents import QUANTILE
from .screening import Sample


class Scatter(NamedTuple):
    """`repeated` points have a twin. The labels' variance among twins adds `floor` to the mean error.

    Points with no twin count as noiseless, so this is a lower bound. `low` allows for its sampling error.
    """

    repeated: int
    floor: float
    low: float


def scatter_of_duplicates(sample: Sample) -> Scatter:
    _, group, counts = np.unique(sample.original, return_inverse=True, return_counts=True)
    deviations = sample.targets - sample.targets[sample.original]
    means = np.stack([np.bincount(group, column) for column in deviations.T], axis=1) / counts[:, None]
    unbiased = counts / np.maximum(counts - 1, 1)
    terms = unbiased[group] * np.sum((deviations - means[group]) ** 2, axis=1)
    floor = float(terms.mean())
    # The two deviations of a pair are one number twice, which the same factor allows for.
    error = float(np.sqrt(np.sum(unbiased[group] * terms**2))) / len(terms)
    return Scatter(int(counts[counts > 1].sum()), floor, max(floor - QUANTILE * error, 0))
