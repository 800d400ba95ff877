"""α, β and the noise from a ridgeless learning curve, by Appendix B: κ ∝ n^-α and error = A n^-(β-1) + ασ².

An interval has two parts, added in quadrature: sampling error, and the largest shift that another choice of
fit window gives. On real data the second is often the larger.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..theory.arguments import Floats, Mask
from .curve import Curve

QUANTILE = 2.0  # Student's t at 95%, for the 60 or so degrees of freedom behind the covariances.
# A window runs from the largest n down by this factor. The first is the one reported.
WINDOWS = 32, 64, 16, 8
SMALLEST_SIZE, FEWEST_SIZES, NARROWEST_WINDOW = 10, 5, 3
# A curve is no power law if, beyond three standard errors, its slope somewhere is off by this fraction.
ALPHA_DRIFT, BETA_DRIFT = 0.075, 0.2
# A noise floor is kept only where it lowers χ² by this much (a 1% test), since it takes β with it.
# A curve that has all but levelled off needs no such evidence.
FLOOR_EVIDENCE, LEVELLED_OFF = 5.4, 0.1
FLATTEST = 1.005
GRID, ZOOMS = 81, 3


class Interval(NamedTuple):
    low: float
    high: float

    def widened(self, centre: float, by: float) -> "Interval":
        return Interval(
            centre - math.hypot(centre - self.low, by), centre + math.hypot(self.high - centre, by)
        )


@dataclass(frozen=True)
class Exponent:
    """`drift` is the range of the exponent over parts of the window. `settled` says that it is narrow."""

    value: float
    interval: Interval
    sampling_error: float
    window_error: float
    drift: Interval
    settled: bool


@dataclass(frozen=True)
class ErrorLaws:
    """Curves level·((1 − share)(n/N)^-slope + share), where N is the largest size. Fields broadcast."""

    level: Floats
    slope: Floats
    share: Floats

    def shape(self, ratio: Floats) -> Floats:
        """log(error(n)/error(N)), with a last axis for `ratio`, which is n/N."""
        share = self.share[..., None]
        return np.log((1 - share) * ratio ** -self.slope[..., None] + share)

    def where(self, kept: Mask | np.intp) -> "ErrorLaws":
        return ErrorLaws(*(np.asarray(field[kept]) for field in (self.level, self.slope, self.share)))

    @property
    def floor(self) -> Floats:
        return self.level * self.share


@dataclass(frozen=True)
class ErrorFit:
    """`plausible` holds the laws inside the confidence region, and the best law of each other window."""

    beta: Exponent
    noise: float
    noise_interval: Interval
    law: ErrorLaws
    plausible: ErrorLaws
    covariance: Floats


def window(n: Floats, span: float = WINDOWS[0]) -> Mask:
    """A sparse curve gets a wider window, so that it holds enough sizes."""
    start = min(n[-1] / span, n[-FEWEST_SIZES:][0])
    return n >= max(0.99 * start, SMALLEST_SIZE)


def long_enough(n: Floats) -> bool:
    sizes = n[n >= SMALLEST_SIZE]
    return len(sizes) >= FEWEST_SIZES and bool(sizes[-1] >= NARROWEST_WINDOW * sizes[0])


def fit_alpha(curve: Curve) -> Exponent:
    log_kappa, inside = np.log(curve.kappa), window(curve.n)
    # On Gaussian power laws 1/tr(K⁻¹) follows (n + 2 − 3/2α)^-α, up to O(n⁻²).
    rough = float(-_slope_weights(np.log(curve.n), inside) @ log_kappa)
    x = np.log(curve.n + 2 - 1.5 / max(rough, 1))
    weights = _slope_weights(x, inside)
    alpha = float(-weights @ log_kappa)
    sampling = math.sqrt(weights @ curve.kappa_covariance @ weights)
    shift = max(abs(float(_slope_weights(x, window(curve.n, span)) @ log_kappa) + alpha) for span in WINDOWS)
    interval = Interval(alpha - QUANTILE * sampling, alpha + QUANTILE * sampling).widened(alpha, shift)
    drift, excess = _drift(x[inside], (log_kappa + alpha * x)[inside], curve.where(inside).kappa_covariance)
    drift = Interval(alpha + drift.low, alpha + drift.high)
    return Exponent(alpha, interval, sampling, shift, drift, excess < ALPHA_DRIFT * alpha)


def fit_error(curve: Curve, alpha: float, noise: float | None) -> ErrorFit:
    """Generalised least squares on log error, with profile-likelihood intervals."""
    steepest = 1.999 * alpha
    known_floor = None if noise is None else alpha * noise
    curve = _allowing_for_first_modes(curve, steepest, known_floor)
    fitted = curve.where(window(curve.n))
    laws, misfit = _search(fitted, steepest, known_floor)
    law, region = laws.where(misfit.argmin()), laws.where(misfit <= misfit.min() + QUANTILE**2)
    if noise is None:
        floorless, floorless_misfit = _search(fitted, steepest, 0.0)
        simpler = floorless.where(floorless_misfit.argmin())
        if floorless_misfit.min() < misfit.min() + FLOOR_EVIDENCE * (simpler.slope > LEVELLED_OFF):
            law = simpler
    floor, slope = float(law.floor), float(law.slope)

    searches = [_search(curve.where(window(curve.n, span)), steepest, floor) for span in WINDOWS]
    by_window = [laws.where(misfit.argmin()) for laws, misfit in searches]
    shift = max(abs(float(other.slope) - slope) for other in by_window)
    laws, misfit = searches[0]
    sampling = float(np.ptp(laws.slope[misfit <= misfit.min() + 1])) / 2

    x, ratio = np.log(fitted.n), fitted.n / fitted.n[-1]
    drift, excess = _drift(x, np.log(fitted.test) - law.shape(ratio), fitted.test_covariance)
    beta = Exponent(
        1 + slope,
        _hull(1 + region.slope, 1 + slope).widened(1 + slope, shift),
        sampling,
        shift,
        Interval(1 + slope + drift.low, 1 + slope + drift.high),
        excess < BETA_DRIFT * slope,
    )
    plausible = ErrorLaws(
        *map(np.hstack, zip(*(vars(each).values() for each in [region, *by_window]), strict=True))
    )
    if noise is not None:
        return ErrorFit(beta, noise, Interval(noise, noise), law, plausible, curve.test_covariance)
    # The shortest window cannot show a floor at all.
    floors = np.array(
        [_best(curve.where(window(curve.n, span)), steepest, None).floor for span in WINDOWS[:-1]]
    )
    low, high = _hull(region.floor, floor).widened(floor, float(np.max(abs(floors - floors[0]))))
    noise_interval = Interval(max(low, 0) / alpha, high / alpha)
    return ErrorFit(beta, floor / alpha, noise_interval, law, plausible, curve.test_covariance)


def _allowing_for_first_modes(curve: Curve, steepest: float, floor: float | None) -> Curve:
    """Lemma 3 has an O(n^-2α) term, set by the first modes, which fades slowly when β nears 2α + 1.

    It joins the covariance, as an unknown multiple of the signal that is of order 1 at the smallest size.
    """
    law, ratio = _best(curve.where(window(curve.n)), steepest, floor), curve.n / curve.n[-1]
    signal_share = 1 - law.share * np.exp(-law.shape(ratio))
    term = signal_share * (curve.n / SMALLEST_SIZE) ** (law.slope - steepest)
    return replace(curve, test_covariance=curve.test_covariance + np.outer(term, term))


def _best(curve: Curve, steepest: float, floor: float | None) -> ErrorLaws:
    laws, misfit = _search(curve, steepest, floor)
    return laws.where(misfit.argmin())


def _search(curve: Curve, steepest: float, floor: float | None) -> tuple[ErrorLaws, Floats]:
    """χ² on a grid of laws that closes in on the best. A grid cannot get lost in the long, curved valley."""
    root = np.linalg.cholesky(curve.test_covariance + 1e-12 * np.eye(len(curve.n)))
    whiten = solve_triangular(root, np.eye(len(root)), lower=True).T
    data, constant = np.log(curve.test) @ whiten, whiten.sum(axis=0)

    # The second axis is log(level/(level − floor)) if the floor is free, and log(level − floor) if not.
    last = math.log(curve.test[-1])
    bounds = np.array([(0, steepest), (0, 10) if floor is None else (last - 10, last + 1)], dtype=float)
    for _ in range(ZOOMS + 1):
        slope, second = np.ix_(*np.linspace(bounds[:, 0], bounds[:, 1], GRID).T)
        level = np.exp(second) + (floor or 0)
        share = -np.expm1(-second) if floor is None else floor / level
        residuals = data - ErrorLaws(level, slope, share).shape(curve.n / curve.n[-1]) @ whiten
        log_level = residuals @ constant / (constant @ constant) if floor is None else np.log(level)
        residuals -= log_level[..., None] * constant
        misfit = np.einsum("ijk,ijk->ij", residuals, residuals)

        near = np.stack(np.broadcast_arrays(slope, second))[:, misfit <= misfit.min() + 3 * QUANTILE**2]
        margin = 4 * np.diff(bounds)[:, 0] / GRID
        bounds = np.stack([near.min(axis=1) - margin, near.max(axis=1) + margin]).clip(*bounds.T).T
    fields = np.broadcast_arrays(np.exp(log_level), slope, share)
    return ErrorLaws(*map(np.ravel, fields)), misfit.ravel()


def _drift(x: Floats, residuals: Floats, covariance: Floats) -> tuple[Interval, float]:
    """How much faster than the law the curve falls in each half and each fifth of the window.

    Returns the range of these, and the largest size of one after allowing three standard errors.
    """
    position = (x - x[0]) / np.ptp(x)
    parts = [abs(position * count - part - 0.5) <= 0.51 for count in (1, 2, 5) for part in range(count)]
    weights = np.array([_slope_weights(x, part) for part in parts if part.sum() > 1])
    extra = -weights @ residuals
    errors = np.sqrt(np.einsum("ij,jk,ik->i", weights, covariance, weights))
    return _hull(extra, 0), float(np.max(abs(extra) - 3 * errors))


def _slope_weights(x: Floats, inside: Mask) -> Floats:
    centred = np.where(inside, x - x[inside].mean(), 0)
    return centred / float(centred @ centred)


def _hull(values: Floats, also: float) -> Interval:
    return Interval(float(values.min(initial=also)), float(values.max(initial=also)))
