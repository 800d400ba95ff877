"""What measured exponents say about regularising: Corollary 1's condition, and Lemma 10 against a sweep."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import Floats, broadcast, nonnegative, positive
from ..theory.asymptotics import interpolation_threshold, optimal_fitting_ratio, powerlaw_risk
from .exponents import ErrorFit, Exponent

# The condition is nearly met if zero ridge costs no more than this fraction of the best error.
NEARLY = 0.01
# Lemma 10 holds for fitting ratios up to 1 − c, and its error grows without bound as c falls.
LARGEST_RATIO = 0.9
FEWEST_RIDGES = 3


@dataclass(frozen=True)
class Interpolation:
    """Corollary 1 at the largest measured n: zero ridge is optimal if `relative_noise` ≤ `threshold`.

    `cost` is by what fraction the ridgeless error exceeds that at the optimal `fitting_ratio`, by Lemma 10.
    `certain` says that the inequality points the same way throughout the intervals.
    """

    condition: Literal["strictly met", "nearly met", "not met"]
    certain: bool
    relative_noise: float
    threshold: float
    fitting_ratio: float
    cost: float


@dataclass(frozen=True)
class SweepFit:
    """One noise level of a ridge sweep, inside Lemma 10's range, from the smallest fitting ratio up.

    The lemma is scaled to agree at the first point, so `gaps` leaves that one out.
    """

    added_noise: float
    fitting_ratio: Floats
    test: Floats
    lemma: Floats
    left_out: int
    predicted_best_ratio: float

    @property
    def gaps(self) -> Floats:
        return abs(self.lemma / self.test - 1)[1:]

    @property
    def best_ratio(self) -> float:
        return float(self.fitting_ratio[self.test.argmin()])


def judge_interpolation(alpha: Exponent, fit: ErrorFit) -> Interpolation:
    a, b, share = alpha.value, fit.beta.value, float(fit.law.share)
    relative_noise = share / (a * (1 - share))
    threshold = float(interpolation_threshold(a, b))
    best = float(optimal_fitting_ratio(a, b, relative_noise))
    ridgeless, tuned = powerlaw_risk(a, b, 1, [0, best], relative_noise)
    cost = float(ridgeless / tuned - 1)
    # The condition says that the error's log–log slope is at least α − 1, however it splits into β and noise.
    slopes = fit.plausible.slope * (1 - fit.plausible.share)
    certain = bool(slopes.min() >= alpha.interval.high - 1 or slopes.max() < alpha.interval.low - 1)
    return Interpolation(
        "strictly met" if relative_noise <= threshold else "nearly met" if cost <= NEARLY else "not met",
        certain,
        relative_noise,
        threshold,
        best,
        cost,
    )


def compare_sweep(
    alpha: float,
    beta: float,
    relative_noise: float,
    test: ArrayLike,
    train: ArrayLike,
    added_noise: ArrayLike,
) -> list[SweepFit]:
    """`relative_noise` is the task's own. `added_noise` is σ² over the ridgeless error without it."""
    test, train, added_noise = broadcast(
        test=positive("test", test),
        train=nonnegative("train", train),
        added_noise=nonnegative("added_noise", added_noise),
    )
    test, train, added_noise = test.ravel(), train.ravel(), added_noise.ravel()
    fits, ratios = [], train / test
    for level in np.unique(added_noise):
        inside = np.flatnonzero((added_noise == level) & (ratios <= LARGEST_RATIO))
        if len(inside) < FEWEST_RIDGES:
            raise InputError(
                f"the sweep has {len(inside)} ridges with train/test ≤ {LARGEST_RATIO} at relative noise "
                f"{level:g}, but Lemma 10 holds only there, and a comparison needs {FEWEST_RIDGES}"
            )
        inside = inside[ratios[inside].argsort()]
        total = relative_noise + level * (1 + alpha * relative_noise)
        lemma = powerlaw_risk(alpha, beta, 1, ratios[inside], total)
        left_out = int(np.sum(added_noise == level)) - len(inside)
        best = float(optimal_fitting_ratio(alpha, beta, total))
        anchored = lemma * test[inside[0]] / lemma[0]
        fits.append(SweepFit(float(level), ratios[inside], test[inside], anchored, left_out, best))
    return fits
