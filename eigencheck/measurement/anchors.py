"""The surface of a sample that is too large to diagonalise, from Cholesky factors at a few ridges.

The small sizes are exact at every ridge, and a forecast from them gives the shape of the larger ones. One
factorisation of K + δI makes all sizes exact at that δ. Such anchors are added at zero, at the best ridge,
and wherever the forecast's error changes so much between two of them that it cannot be interpolated.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator

from ..theory.arguments import Floats, Indices
from ..theory.risk import predict
from .forecaster import Forecaster
from .held_out import SIZES_PER_OCTAVE, HeldOut, NotPositiveDefinite, hold_out
from .screening import Sample
from .surface import Level, Surface, summarise

MOST_ANCHORS = 7
# An anchor within this fraction of the least error is as good as the best ridge.
NEAR_BEST = 0.01
# Between two anchors the log of the forecast's error may change by this much. Half of it can go unnoticed.
LARGEST_STEP = 0.1
# Where the Gaussian model does not fit, this share of the change in the error itself is doubted too.
TREND_DOUBT = 0.1
# Where a ridge learns under this share of the small size's modes, the error depends on δ/n alone.
FEW_LEARNED = 0.01


def anchored_surface(sample: Sample, small: Surface, guide: Forecaster, ridgeless: HeldOut | None) -> Surface:
    """`small` starts at a power of 2 groups, and `guide` forecasts from it. `ridgeless` has every row."""
    ridges, points = small.ridges, len(sample.rows)
    groups = 2 ** np.arange(int(small.groups[-1]).bit_length() - 1)[::-1]
    n = points / groups - (groups > 1)
    forecast = guide.predict(n[:, None], np.inf, ridges)
    unexplained = np.sqrt(predict(guide.task, n[:, None], ridge=ridges).fitting_ratio)
    spread = np.broadcast_to(small.spread[-1], unexplained.shape)
    guess = np.log(Level(forecast.test, forecast.train, spread, 1 / unexplained - 1, ridges / unexplained))

    few_learned = ridges[np.argmax(small.odds[-1] < FEW_LEARNED)]
    safe = int(np.searchsorted(ridges[:-1], few_learned * small.groups[-1]))
    corrections, fitted = {safe: np.zeros(guess.shape[:2])}, guess
    place: int | None = 0
    while place is not None and len(corrections) <= MOST_ANCHORS:
        try:
            held = ridgeless if ridgeless and not place else _hold_out(sample, ridges[place])
        except NotPositiveDefinite:
            place += 1
            continue
        corrections[place] = np.log(_column(held, groups, ridges[place], sample.power)) - guess[..., place]
        places = np.array(sorted(corrections))
        known = np.stack([corrections[each] for each in places], axis=-1)
        fitted = guess + PchipInterpolator(places, known, axis=-1)(
            np.arange(len(ridges)).clip(*places[[0, -1]])
        )
        place = _next_anchor(places, known[0, -1], fitted[0, -1], trusted=guide.trend is None)

    test, train, spread, odds, variance = (
        np.vstack([getattr(small, name), large])
        for name, large in zip(Level._fields, np.exp(fitted), strict=True)
    )
    spread[len(small.n) :] = np.hypot(spread[len(small.n) :], _unseen(places, known[0, -1], len(ridges)))
    facts = small.power, small.resolved and 0 in corrections, ridgeless is not None, small.rank, small.smaller
    return Surface(
        np.append(small.n, n),
        np.append(small.groups, groups),
        ridges,
        test,
        train,
        spread,
        odds,
        variance,
        *facts,
    )


def _hold_out(sample: Sample, ridge: float) -> HeldOut:
    return hold_out(sample.kernel, sample.targets, sample.rows, ridge=ridge, offset=sample.offset)


def _column(held: HeldOut, groups: Indices, ridge: float, power: float) -> Level:
    sizes = -1 - SIZES_PER_OCTAVE * np.log2(groups).astype(int)
    return summarise(held.errors[sizes], held.precisions[sizes], np.full(len(sizes), ridge), power)


def _unseen(places: Indices, corrections: Floats, ridges: int) -> Floats:
    """A standard error for each ridge: none at an anchor, and midway to the next a quarter of their step."""
    knots = np.interp(np.arange(2 * len(places) - 1) / 2, np.arange(len(places)), places)
    heights = np.zeros(len(knots))
    heights[1::2] = abs(np.diff(corrections)) / 4
    return np.interp(np.arange(ridges), knots, heights)


def _next_anchor(places: Indices, corrections: Floats, log_test: Floats, trusted: bool) -> int | None:
    """A `trusted` guide is the Gaussian model where that fits, and needs no anchor at the best ridge."""
    doubt = 0 if trusted else TREND_DOUBT
    if not trusted and log_test[places].min() > log_test.min() + NEAR_BEST:
        return int(log_test.argmin())
    steps = np.where(
        np.diff(places) > 1, abs(np.diff(corrections)) + doubt * abs(np.diff(log_test[places])), 0
    )
    widest = steps.argmax()
    return int(places[widest : widest + 2].mean()) if steps[widest] > LARGEST_STEP else None
