"""A closed form for the risk on an exact power law, which is Lemma 10 with its next terms."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import exprel, zeta

from .arguments import Floats, require
from .asymptotics import risk_arguments, sinc

# ζ(1 − ε) + 1/ε in powers of ε: Stieltjes's constants γₖ, over k!.
_ZETA_BESIDE_ITS_POLE = (
    0.5772156649015329,
    -0.07281584548367672,
    -0.004845181596436159,
    0.0003423057367172243,
)
_NEAR_THE_POLE = 1e-3
# With fewer learned modes than this, or than α/2, the series behind the formula is of no use.
_FEWEST_MODES = 1.5


def finite_powerlaw_risk(
    alpha: ArrayLike,
    beta: ArrayLike,
    n: ArrayLike,
    fitting_ratio: ArrayLike = 0.0,
    relative_noise: ArrayLike = 0.0,
) -> Floats:
    """The test error of kernel regression on λᵢ = i^−α and vᵢ² = i^−β, with no root-finding.

    With r² the fitting ratio, c and b the constants of equations 72 and 74, and N = (n (1 − r) + 1/2)/c,

        test = α n/(n (1 + (α − 1) r) + 1/2) · (b N^(1−β) + ζ(β − 2α) N^−2α + σ²).

    Its relative error is O(n^(−1−α) + n^(β−1−3α)). N counts the learned modes, and is small when α is
    near 1: there the error reaches 80% at N = 1.5 and 4% at N = 10. An N below 1.5 or α/2 is refused.

    >>> print(f"{finite_powerlaw_risk(alpha=2, beta=4.5, n=100):.6e}")  # `predict` gives 1.409266e-06
    1.409264e-06
    """
    alpha, beta, n, ratio, relative_noise = risk_arguments(alpha, beta, n, fitting_ratio, relative_noise)
    enough = _learned_modes(alpha, n, ratio) >= np.maximum(_FEWEST_MODES, alpha / 2)
    require("n", n, enough, "larger for the closed form at this alpha and fitting ratio; use predict")
    return closed_form(alpha, beta, n, ratio, relative_noise)


def closed_form(alpha: Floats, beta: Floats, n: Floats, ratio: Floats, relative_noise: Floats) -> Floats:
    """The same, with no check of its arguments."""

    def overfitting(ratio: Floats) -> Floats:
        return alpha * n / (n * (1 + (alpha - 1) * np.sqrt(ratio)) + 1 / 2)

    def missed(ratio: Floats) -> Floats:
        return _missed_power(alpha, beta, _learned_modes(alpha, n, ratio))

    ridgeless = np.zeros(())
    return overfitting(ratio) * (missed(ratio) + relative_noise * overfitting(ridgeless) * missed(ridgeless))


def _learned_modes(alpha: Floats, n: Floats, ratio: Floats) -> Floats:
    learned: Floats = n * (1 - ratio) / (1 + np.sqrt(ratio))
    return (learned + 1 / 2) * sinc(1 / alpha, (alpha - 1) / alpha)


def _missed_power(alpha: Floats, beta: Floats, modes: Floats) -> Floats:
    """b N^(1−β) + ζ(1 − ε) N^−2α, with ε = 2α + 1 − β. Both terms have a pole at ε = 0, and these cancel."""
    room = 2 * alpha - beta + 1
    b = 1 / (alpha * sinc(np.abs(alpha - beta + 1) / alpha, np.minimum(beta - 1, room) / alpha))
    with np.errstate(all="ignore"):
        plain = b * modes ** (1 - beta) + zeta(1 - room) * modes ** (-2 * alpha)
        # log(b ε N^ε)/ε, from b ε = (1 − x)/sinc x at x = ε/α.
        x = room / alpha
        rate = np.log(modes) + (np.log1p(-x) + (np.pi * x) ** 2 / 6 + (np.pi * x) ** 4 / 180) / room
        regular = rate * exprel(room * rate) + np.polynomial.polynomial.polyval(room, _ZETA_BESIDE_ITS_POLE)
        missed: Floats = np.where(room < _NEAR_THE_POLE, regular * modes ** (-2 * alpha), plain)
    return missed
