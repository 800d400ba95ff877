"""Assumption A, what the paper's synthetic figures show, and how far the estimates reach."""

from sympy import Abs, Rational

from ...language.claim import Claim, section
from ...language.experiments import Observation
from ...language.statements import Estimate
from ...language.symbols import (
    alpha,
    base_test,
    beta,
    k,
    mse_test,
    mse_train,
    n,
    noise,
    overfitting,
    r,
    relative_noise,
    test,
    train,
)
from .. import post
from ..estimates import random_features
from ..post.experiments import OF_RISK
from ..proportional import HEAVY_TAILED, RADEMACHER
from .appendix_e_experiments import universality
from .appendix_h import EQ_64
from .appendix_i import EQ_82
from .figure_6 import FIGURE_6, direct_alpha, direct_beta, proxy_alpha, proxy_beta, untruncated_alpha
from .figures import BEST_RIDGE, best_mse, best_mse_with_more, figure_4, sweep_of
from .power_law_experiments import FIGURE_2, FIGURE_8, FIGURE_9
from .reach import GAP_RATE, HEAVY_TAILS, SHARED_SCALE, gap_rate, nu

_AVERAGED = "'Closely match' is read as a mean gap within the tolerance, at each ridge."
_LEAST_SQUARES = next(claim for claim in post.CLAIMS if claim.id == "post-matches-paper").statements[0]
_ERRORS = (mse_test, test), (mse_train, train)
_NOISELESS = EQ_82.subs(relative_noise, 0)

CLAIMS = (
    *section(
        "paper",
        "Experiments",
        Claim(
            "assumption-a",
            "Gaussian universality",
            [
                Estimate(measured, estimate, random_features(), universality(measured, entries))
                for entries in (RADEMACHER, HEAVY_TAILED)
                for measured, estimate in _ERRORS
            ],
            readings=[
                "The paper adopts this as an ansatz, and does not assert it of every distribution. "
                "It is tested on independent entries: ±1, and Student t with ν = 7.",
                "'Unchanged' is read in the proportional limit. Equations 3 and 4 give the Gaussian errors.",
                "extra-heavy-tails and extra-shared-scale show where it stops.",
            ],
        ),
        Claim(
            "section-4-figure-1",
            "Figure 1: the estimates match simulation as the features grow",
            [Estimate(measured, estimate, sweep_of(k, measured)) for measured, estimate in _ERRORS],
            depends_on=["eq-3", "eq-4"],
            readings=["This is the Gaussian panel, which is also the top row of Figure 3.", _AVERAGED],
        ),
        Claim(
            "section-4-best-ridge",
            "Figure 1: at the best ridge, more features and more samples lower the simulated error",
            [Observation(best_mse_with_more, best_mse, BEST_RIDGE, "<")],
            depends_on=["theorem-1", "eq-3"],
        ),
        Claim(
            "section-5-figure-2",
            "Figure 2: Lemma 10 fits synthetic tasks that have the images' exponents",
            [Estimate(mse_test, EQ_82, FIGURE_2)],
            depends_on=["lemma-10"],
            readings=["The figure shows images. Here the data are Gaussian, so no prefactor is fitted."],
        ),
        Claim(
            "appendix-a-figure-3",
            "Figure 3: the estimates match simulation as the samples grow",
            [Estimate(measured, estimate, sweep_of(n, measured)) for measured, estimate in _ERRORS],
            depends_on=["eq-3", "eq-4"],
            readings=["This is the Gaussian panel of the bottom row.", _AVERAGED],
        ),
        Claim(
            "appendix-a-figure-4",
            "Figure 4: the estimates match simulation over the plane of n and k",
            [Estimate(measured, estimate, figure_4(measured)) for measured, estimate in _ERRORS],
            depends_on=["eq-3", "eq-4"],
            readings=[_AVERAGED],
        ),
        Claim(
            "appendix-c-proxy-method",
            "Figure 6: the proxy method recovers α and β better than the direct method",
            [
                Observation(Abs(proxy_alpha - alpha), Abs(direct_alpha - alpha), FIGURE_6, "<"),
                Observation(Abs(proxy_beta - beta), Abs(direct_beta - beta), FIGURE_6, "<"),
            ],
            depends_on=["section-5-kappa-scaling", "section-5-trace-estimate", "section-5-risk-scaling"],
            readings=["The paper states no full window for its direct fits. Modes 20 to n/2 are used."],
        ),
        Claim(
            "appendix-c-truncation",
            "Figure 6: the proxy method's error in α comes mainly from truncating the spectrum",
            [Observation(Abs(untruncated_alpha - alpha), Abs(proxy_alpha - alpha) / 2, FIGURE_6, "<")],
            depends_on=["lemma-2", "section-5-trace-estimate"],
            readings=["'Primarily' is read as: more than half of the error goes when the modes are endless."],
        ),
        Claim(
            "appendix-h-figure-8",
            "Figure 8: on pure noise, simulation follows equation 64",
            [Estimate(mse_test / noise, alpha * EQ_64 / relative_noise, FIGURE_8)],
            depends_on=["eq-64", "appendix-h-interpolation-cost"],
            readings=["The figure shows theory alone. Its curves are scaled to reach σ² as r → 1."],
        ),
        Claim(
            "appendix-h-figure-9",
            "Figure 9: without noise, simulation follows Lemma 10",
            [Estimate(mse_test / base_test, _NOISELESS / _NOISELESS.subs(r, 0), FIGURE_9)],
            depends_on=["lemma-10"],
            readings=["The figure shows theory alone. Each curve is scaled by its value at zero ridge."],
        ),
    ),
    *section(
        "post",
        "Experiments",
        Claim(
            "post-proportional-limit",
            "The risk of least squares converges to the predicted bias and variance",
            [Estimate(mse_test, _LEAST_SQUARES.rhs, _LEAST_SQUARES.setting, OF_RISK)],
            depends_on=["post-bias", "post-variance"],
            readings=["The post's risk leaves out σ², which is added here to both sides."],
        ),
    ),
    *section(
        "extra",
        "The reach of the estimates",
        Claim(
            "extra-gap-rate",
            "The gap between equation 3 and simulation closes as 1/n",
            [Observation(Abs(gap_rate - 1), Rational(1, 2), GAP_RATE, "<")],
            depends_on=["eq-3"],
        ),
        Claim(
            "extra-heavy-tails",
            "With barely finite variance, the Gaussian estimate is far off at a few hundred samples",
            [Observation(mse_test / test, Rational(6, 5), HEAVY_TAILS, ">")],
            depends_on=["eq-66"],
        ),
        Claim(
            "extra-shared-scale",
            "When a sample's coordinates share a heavy-tailed scale, Assumption A fails at every size",
            [Estimate(mse_test, test + 2 / (nu - 2) * noise * (overfitting - 1), SHARED_SCALE)],
            depends_on=["eq-66"],
            readings=[
                "These eigenfunctions are orthonormal, as Section 3.1 asks, but they are not independent.",
                "Dividing a sample and its label by their scale s leaves the interpolant unchanged and "
                "the data Gaussian. So the noise's cost is multiplied by the mean of 1/s², ν/(ν − 2).",
            ],
        ),
    ),
)
