"""The spectra 1/(i logᵍ i): the expansions against direct sums, and statements whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp
from sympy import Eq, Rational, S, exp, log, sqrt

from eigencheck.claims.extras.log_spectra import CLAIMS
from eigencheck.language.extras import LogSpectrum, log_power
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import define
from eigencheck.language.statements import Expansion, Growth, Limit
from eigencheck.language.symbols import base_test, best_r, beta, bias, kappa, lam, n, noise, overfitting, r
from eigencheck.language.symbols import test as risk
from eigencheck.symbolic.core.cases import domains
from eigencheck.symbolic.core.growth import LARGE, Scale
from eigencheck.symbolic.models.log_sums import LogSum
from eigencheck.symbolic.witness import WITNESS
from eigencheck.verification.witness import Run

STATEMENTS = [each for claim in CLAIMS for each in claim.statements if isinstance(each.setting, LogSpectrum)]
BENIGN = STATEMENTS[0].setting
HEAD = 10_000


def outcome(statement):
    return WITNESS.judge(statement, Run()).outcome


def redefined(changes):
    return replace(BENIGN, definitions=define(dict(BENIGN.definitions) | changes))


@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_shipped_statements_are_proved(statement):
    assert outcome(statement) == "supports"


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (Growth(overfitting - 1, log(n) ** Rational(-6, 5), BENIGN), "refutes"),
        (Limit((overfitting - 1) * log(n), (log_power - 1) * (1 - r), BENIGN), "supports"),
        (Limit(risk / base_test, (1 - r) ** (1 - beta), BENIGN), "refutes"),
        (Limit(Slope(log(n * kappa), r), 1 / (1 - r), BENIGN), "supports"),
        (Limit(best_r, Rational(1, 100), BENIGN), "refutes"),
        # The next term has log log n in it.
        (Expansion(overfitting, 1 + (log_power - 1) * (1 - r) / log(n), BENIGN, log(n) ** -2), "refutes"),
        (Limit(Slope(ModeSum(sqrt(lam)), r), 0, BENIGN), "undecided"),
    ],
)
def test_statements_of_known_truth(statement, expected):
    assert outcome(statement) == expected


@pytest.mark.parametrize(
    "changes",
    # With noise a ridge helps. The second risk rises at first, but tends to 0 at large ridges.
    [{noise: S.One}, {risk: overfitting * bias * exp(-kappa)}],
)
def test_zero_ridge_is_not_proved_best_where_it_is_not(changes):
    assert outcome(Limit(best_r, 0, redefined(changes))) == "undecided"


def log_of_sum(a, b, m, g, decay, turning):
    """The first modes one by one, then the midpoint rule in x = log i. `turning` is log M."""

    def log_term(x):
        log_lam = -x - g * np.log(x)
        return a * log_lam - b * decay * x - m * np.logaddexp(log_lam, -turning - g * np.log(turning))

    near = np.linspace(np.log(HEAD - 0.5), 3 * turning, 200_000)
    edges = np.concatenate([near, np.geomspace(3 * turning, 1e6 * turning, 20_000)[1:]])
    x = (edges[1:] + edges[:-1]) / 2
    return logsumexp([*log_term(np.log(np.arange(2, HEAD))), *(log_term(x) + x + np.log(np.diff(edges)))])


@pytest.mark.parametrize(
    ("a", "b", "m", "decay"),
    [(1, 0, 1, 2), (2, 0, 2, 2), (1, 0, 2, 2), (0, 1, 2, S(3) / 2), (0, 1, 2, 3), (1, 1, 3, S(5) / 2)],
)
def test_each_leading_term_is_within_its_error_of_the_sum(a, b, m, decay):
    g = 3
    (domain,) = domains([LARGE, log_power, beta], [Eq(log_power, g), Eq(beta, decay)])
    scale = Scale(domain)
    series = scale.expand(LogSum(LARGE, a, b, m))
    (size, coefficient), (error,) = scale.leading(series), series.errors
    leading = domain.algebra.expr(coefficient) * scale.formula(size)
    scaled_gaps = []
    for turning in (500, 4000):
        log_ratio = log_of_sum(a, b, m, g, float(decay), turning) - float(
            log(leading.subs(LARGE, exp(turning)))
        )
        scaled_gaps.append(
            abs(np.expm1(log_ratio)) / float(scale.formula(error / size).subs(LARGE, exp(turning)))
        )
    assert scaled_gaps[1] < 1.2 * scaled_gaps[0] + 0.01 < 100
