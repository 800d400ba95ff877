"""For each measured quantity, a formula that a careless derivation might give. The data must reject it."""

from sympy import Expr

from eigencheck.claims.estimates import BRACKET, EQ_3, EQ_42, RANDOM_FEATURES
from eigencheck.language import symbols as s
from eigencheck.language.operators import FeatureMean, ModeSum
from eigencheck.language.settings import Setting
from eigencheck.language.symbols import delta, kappa, lam, n, noise

_WRONG = {
    # The bias alone, and a fitting ratio that is not squared.
    s.mse_test: EQ_42,
    s.mse_train: delta / (n * kappa) * EQ_42,
    # The two splits of Appendix E.5, each in the other's place.
    s.measured_data_bias: EQ_42,
    s.measured_full_bias: BRACKET,
    s.measured_data_variance: EQ_3 - EQ_42,
    s.measured_full_variance: EQ_3 - BRACKET,
    # The explicit ridge for the implicit one, and a mean for a harmonic mean.
    s.mean_coefficient: lam / (lam + delta / n),
    s.inverse_trace: ModeSum(lam) / n,
    # The bias without its first term, and the variance of isotropic data.
    s.measured_post_bias: EQ_42 - noise,
    s.measured_post_variance: noise * n / (ModeSum(1) - n),
}


def rival(lhs: Expr) -> Expr:
    if isinstance(lhs, FeatureMean):
        return lhs.operand.xreplace({s.realised_lam: lam})
    return Setting(definitions=RANDOM_FEATURES).unfold(lhs.xreplace(_WRONG))
