"""A task's spectrum as a short list of levels, each an eigenvalue with a whole multiplicity."""

import math
from typing import NamedTuple

import numpy as np

from ..theory.arguments import Floats, require
from ..theory.task import PowerLawTail, Task

# So many leading eigenvalues are kept one by one. Later ones are merged with their close neighbours.
SEPARATE = 4096
# Widths of the merged bins in log λ. The error is of second order in a smooth tail, else of first order.
TAIL_BIN, LISTED_BIN = 5e-3, 5e-4
# Modes this far below the last one that can be learned matter only through Σλ and Σλ².
NEGLIGIBLE = 1e-6
# From here up, rounding a multiplicity changes it by too little to matter.
ROUNDABLE = 1e4


class Levels(NamedTuple):
    """Positive eigenvalues in falling order. `unlearnable` is the target's power outside them."""

    eigenvalues: Floats
    counts: Floats
    power: Floats
    unlearnable: float


def levels_of(task: Task, size: float) -> Levels:
    """The task's levels without its noise, fine enough for a regression that fits up to `size` modes."""
    counts = np.round(task.multiplicities)
    whole = np.isclose(counts, task.multiplicities, rtol=1e-9, atol=0) | (counts >= ROUNDABLE)
    rule = "a whole number: a regression cannot have part of a mode"
    require("multiplicities", task.multiplicities, whole | (task.eigenvalues == 0), rule)
    listed = task.eigenvalues, counts, task.target_power
    eigenvalues, counts, power = _merged(
        *(np.c_[listed, _tail_bins(task.tail, size)] if task.tail else listed)
    )
    kept = eigenvalues > 0
    return Levels(eigenvalues[kept], counts[kept], power[kept], float(power[~kept].sum()))


def _merged(eigenvalues: Floats, counts: Floats, power: Floats) -> Floats:
    labels = eigenvalues
    if eigenvalues.size > SEPARATE:
        with np.errstate(divide="ignore"):
            binned = np.exp(np.floor(np.log(eigenvalues) / LISTED_BIN) * LISTED_BIN)
        labels = np.where(eigenvalues >= np.partition(eigenvalues, -SEPARATE)[-SEPARATE], eigenvalues, binned)
    _, level = np.unique(labels, return_inverse=True)
    trace, count, total = (np.bincount(level, values) for values in (eigenvalues * counts, counts, power))
    return np.array([trace / np.maximum(count, 1), count, total])[:, ::-1]


def _tail_bins(tail: PowerLawTail, size: float) -> Floats:
    alpha, beta = tail.alpha, tail.beta
    single = tail.start + np.arange(min(SEPARATE, tail.modes))
    near, steepness = tail.start + single.size, max(alpha, 1e-3)
    log_far = math.log(near + 2 * size) - math.log(NEGLIGIBLE) / steepness
    log_far = min(log_far, math.log(tail.stop + 1))
    edges = np.exp(np.arange(math.log(near), log_far, TAIL_BIN / steepness))
    edges = np.unique(np.round(np.r_[near, edges, tail.stop + 1]))
    first, last = edges[:-1], edges[1:]
    trace, square, power = (_power_sum(first, last, exponent) for exponent in (alpha, 2 * alpha, beta))
    counts = last - first
    if log_far < math.log(tail.stop + 1):
        counts[-1] = np.round(trace[-1] * (trace[-1] / square[-1])) if square[-1] > 0 else first[-1]
    return np.array(
        [
            tail.eigenvalue_scale * np.r_[single**-alpha, trace / counts],
            np.r_[np.ones(single.size), counts],
            tail.power_scale * np.r_[single**-beta, power],
        ]
    )


def _power_sum(first: Floats, last: Floats, exponent: float) -> Floats:
    """Σ i^-exponent over first ≤ i < last, by the midpoint rule: good to exponent²/(24·first²)."""
    span = np.log1p((last - first) / (first - 0.5))
    rise = 1 - exponent
    return (first - 0.5) ** rise * (np.expm1(rise * span) / rise if rise else span)
