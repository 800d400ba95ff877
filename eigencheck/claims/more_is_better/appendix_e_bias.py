"""Appendix E.5 and E.6: bias, variance and the mean predictor."""

from ...language.claim import Claim, Correction, section
from ...language.operators import FeatureMean, Slope
from ...language.settings import Spectra, define
from ...language.statements import Estimate, Identity, Inequality
from ...language.symbols import (
    bias,
    data_bias,
    declare,
    delta,
    full_bias,
    gamma,
    k,
    kappa,
    lam,
    mean_coefficient,
    measured_data_bias,
    measured_data_variance,
    measured_full_bias,
    measured_full_variance,
    n,
    q,
    realised_lam,
    test,
    z,
)
from ..estimates import BRACKET, EQ_42, RANDOM_FEATURES, kernel, random_features
from .appendix_e import GIVEN_FEATURES
from .appendix_e_experiments import MEAN_PREDICTOR, MEAN_PREDICTOR_GIVEN_FEATURES, SPLITS, resolvent

D = declare("D", "D", "kκδ + (z − q)(kκ² + γδ)", positive=True)

_LEARNED = realised_lam / (realised_lam + kappa)
_ANY = random_features()
_WITH_D = random_features(
    definitions=RANDOM_FEATURES + define({D: k * kappa * delta + (z - q) * (k * kappa**2 + gamma * delta)})
)
_AS_AN_ESTIMATE = "The '=' is the '≈' of Appendix E.3, which the text treats as an equality."
_MEAN_OVER_X = r"\mathbb{E}_{x}"
_DATA_MEAN = r"\mathbb{E}_{\mathcal{X}}[f(x)]"
_FULL_MEAN = r"\mathbb{E}_{\mathcal{W}, \mathcal{X}}[f(x)]"


def _biases_fall(setting: Spectra) -> list[Inequality]:
    return [
        Inequality(Slope(each, size), 0, setting, "<") for each in (data_bias, full_bias) for size in (n, k)
    ]


CLAIMS = section(
    "paper",
    "Appendix E",
    Claim(
        "eq-34",
        "Bias over data sets",
        text=rf"\mathrm{{BIAS}}_{{\mathrm{{d}}}} = \mathbb{{E}}_{{\mathcal{{W}}}} {_MEAN_OVER_X}"
        rf" \left({_DATA_MEAN} - f_*(x)\right)^2 + \sigma^2",
    ),
    Claim(
        "eq-35",
        "Variance over data sets",
        text=rf"\mathrm{{VAR}}_{{\mathrm{{d}}}} = "
        rf"\mathbb{{E}}_{{\mathcal{{W}}, \mathcal{{X}}}} {_MEAN_OVER_X}"
        rf" \left(f(x) - {_DATA_MEAN}\right)^2",
    ),
    Claim(
        "eq-36",
        "Bias over data and features",
        text=rf"\mathrm{{BIAS}}_{{\mathrm{{df}}}} = {_MEAN_OVER_X} \left({_FULL_MEAN} - "
        r"f_*(x)\right)^2 + \sigma^2",
    ),
    Claim(
        "eq-37",
        "Variance over data and features",
        text=rf"\mathrm{{VAR}}_{{\mathrm{{df}}}} = "
        rf"\mathbb{{E}}_{{\mathcal{{W}}, \mathcal{{X}}}} {_MEAN_OVER_X}"
        rf" \left(f(x) - {_FULL_MEAN}\right)^2",
    ),
    Claim(
        "eq-38",
        "The estimate of the bias over data sets",
        [Estimate(measured_data_bias, BRACKET, _ANY, SPLITS[measured_data_bias])],
        depends_on=["eq-15", "eq-30", "eq-31", "eq-34"],
    ),
    Claim(
        "eq-39",
        "The estimate of the variance over data sets",
        [Estimate(measured_data_variance, test - data_bias, _ANY, SPLITS[measured_data_variance])],
        depends_on=["eq-3", "eq-35", "eq-38"],
        readings=["The bias that is subtracted is its estimate, equation 38."],
    ),
    Claim(
        "eq-40",
        "The mean predictor, given the features",
        [Estimate(mean_coefficient, _LEARNED, GIVEN_FEATURES, MEAN_PREDICTOR_GIVEN_FEATURES)],
        depends_on=["eq-22"],
        readings=[_AS_AN_ESTIMATE, "It is written in the eigenbasis of Λ̃."],
    ),
    Claim(
        "eq-41",
        "The mean predictor",
        [
            Estimate(mean_coefficient, lam / (lam + gamma), _ANY, MEAN_PREDICTOR),
            Estimate(FeatureMean(_LEARNED), lam / (lam + gamma), _ANY, resolvent(_LEARNED)),
        ],
        depends_on=["eq-26", "eq-40"],
        readings=[
            _AS_AN_ESTIMATE,
            "The sentence after it averages over the features too, but prints only 𝒳.",
        ],
    ),
    Claim(
        "eq-42",
        "The estimate of the bias over data and features",
        [Estimate(measured_full_bias, EQ_42, _ANY, SPLITS[measured_full_bias])],
        depends_on=["eq-36", "eq-41"],
    ),
    Claim(
        "eq-43",
        "The estimate of the variance over data and features",
        [Estimate(measured_full_variance, test - full_bias, _ANY, SPLITS[measured_full_variance])],
        depends_on=["eq-3", "eq-37", "eq-42"],
        readings=["The bias that is subtracted is its estimate, equation 42."],
    ),
    Claim(
        "eq-44",
        "How γ moves with k",
        [Identity(Slope(gamma, k), -gamma * (gamma - kappa) * delta / D, _WITH_D)],
        depends_on=["eq-2"],
    ),
    Claim(
        "eq-45",
        "How κ moves with k",
        [Identity(Slope(kappa, k), kappa**2 * (gamma - kappa) * (z - q) / D, _WITH_D)],
        depends_on=["eq-2"],
    ),
    Claim(
        "eq-46",
        "How γ moves with n",
        [Identity(Slope(gamma, n), -k * gamma * kappa**2 / D, _WITH_D)],
        depends_on=["eq-2"],
    ),
    Claim(
        "eq-47",
        "How κ moves with n",
        [Identity(Slope(kappa, n), -(kappa**2) * (k * kappa + (z - q) * gamma) / D, _WITH_D)],
        depends_on=["eq-2"],
    ),
    Claim(
        "proposition-1",
        "How κ and γ move with n and k",
        [Inequality(D, 0, _WITH_D, ">")],
        parts=["eq-44", "eq-45", "eq-46", "eq-47"],
        readings=[
            "δ is positive, as equation 2 needs. In the ridgeless limit with n > k, D vanishes with κ."
        ],
    ),
    Claim(
        "appendix-e-signs",
        "Samples lower κ and γ; features lower γ and raise κ",
        [
            Inequality(Slope(gamma, n), 0, _ANY, "<"),
            Inequality(Slope(kappa, n), 0, _ANY, "<"),
            Inequality(Slope(gamma, k), 0, _ANY, "<"),
            Inequality(Slope(kappa, k), 0, _ANY, ">"),
        ],
        depends_on=["proposition-1"],
    ),
    Claim(
        "appendix-e-kernel-bias-falls",
        "At a fixed ridge, samples lower the bias of kernel regression",
        [Inequality(Slope(bias, n), 0, kernel(), "<=")],
        depends_on=["eq-65", "eq-68"],
    ),
    Claim(
        "appendix-e-biases-fall",
        "At a fixed ridge, samples and features strictly lower both biases",
        _biases_fall(_ANY),
        depends_on=["eq-38", "eq-42", "appendix-e-signs", "appendix-e-kernel-bias-falls"],
        readings=["One sentence names the bias over data and features twice. The first is the other bias."],
        gaps=["For the bias over data sets the fall with k is not immediate, since k/(k − q) can fall too."],
        correction=Correction(
            _biases_fall(random_features(learnable=True)),
            "The target needs a learnable part, as in Theorem 1. Without one, both biases are constant.",
            added_hypothesis=True,
        ),
    ),
)
