"""False statements that a careless rule would prove."""

import pytest
from sympy import log

from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.estimates import power_law
from eigencheck.language.operators import Slope
from eigencheck.language.parsing import names_in, parse
from eigencheck.language.statements import Limit
from eigencheck.language.symbols import best_test, r, test
from eigencheck.symbolic.witness import WITNESS
from eigencheck.verification.witness import Run

FIRST_LINES = {claim.id: claim.statements[0] for claim in CLAIMS if claim.statements}
LEARNED = "lam/(lam + kappa)"


def outcome(claim, added):
    true = FIRST_LINES[claim]
    return WITNESS.judge(true.with_rhs(true.rhs + parse(added, names_in(true))), Run(brief=True)).outcome


def test_an_integral_grows_with_n():
    assert outcome("eq-72", f"integral({LEARNED}, 0)") == "refutes"
    assert outcome("eq-72", f"integral({LEARNED}, 0) - sum({LEARNED})") == "supports"


@pytest.mark.parametrize(
    ("claim", "added"),
    [
        ("eq-72", "1 / (1 - r^2)"),
        ("eq-72", "best_r / (1 - r)^9"),
        ("eq-10", "1 / (n^3 * (1 - r)^99)"),
        ("eq-82", "(critical_noise - (beta - alpha)/(alpha*(alpha - 1))) * n^9"),
        (
            "appendix-i-first-integral",
            f"sum({LEARNED}) - integral({LEARNED}, 0) - sum(({LEARNED})^2) + integral(({LEARNED})^2, 0)",
        ),
        ("extra-closed-form", "n^(-alpha - beta) / ((n + 1)/n - 1)"),
        ("extra-closed-form", "n^(-alpha - beta) * log((n + 1)/n - 1)"),
        ("extra-log-conjecture", "1 / (log(n) * ((g - 1)*z/(q*log(n)) - 1)^2)"),
    ],
)
def test_what_moves_with_the_limit_is_no_constant(claim, added):
    assert outcome(claim, added) != "supports"


def test_the_least_risk_does_not_have_the_slope_of_the_risk():
    false = Limit(Slope(log(test), r), Slope(log(best_test), r), power_law(ridge="fixed-ratio"))
    assert WITNESS.judge(false, Run(brief=True)).outcome != "supports"
