from fractions import Fraction

import numpy as np
import pytest
from support import exact_risk

import eigencheck as ec
from eigencheck.claims.catalogue import CLAIMS
from eigencheck.language import symbols as s

(STATEMENT,) = next(claim.statements for claim in CLAIMS if claim.id == "extra-closed-form")


@pytest.mark.parametrize(
    ("alpha", "beta"),
    [
        (1.5, 1.5),
        (2, 3),
        (2, 4),
        (4, 1 + 1e-9),
        (1.05, 3.09),
        (2, 4.9989),
        (2, 4.9991),
        (2, 5 - 1e-13),
        (10, 20.9995),
    ],
)
@pytest.mark.parametrize(("r", "relative_noise"), [(0, 0), (0.5, 3)])
def test_it_is_the_formula_of_its_claim(alpha, beta, r, relative_noise):
    values = {s.alpha: alpha, s.beta: Fraction(beta) + Fraction("1e-50"), s.n: 300, s.r: r}
    claimed = exact_risk.value(
        STATEMENT.setting.unfold(STATEMENT.rhs), values | {s.relative_noise: relative_noise}
    )
    assert ec.finite_powerlaw_risk(alpha, beta, 300, r**2, relative_noise) == pytest.approx(
        claimed, rel=1e-11, abs=0
    )


def test_it_broadcasts_and_nears_the_exact_estimate():
    task, n, ratio = ec.Task.powerlaw(2, 4.5), np.array([[100], [1000]]), np.array([0, 0.25])
    exact = ec.predict(task, n, ridge=ec.ridge_for_fitting_ratio(task, ratio, n)).test
    assert ec.finite_powerlaw_risk(2, 4.5, n, ratio) == pytest.approx(exact, rel=1e-5, abs=0)


@pytest.mark.parametrize("arguments", [(1.01, 2.9, 100), (30, 2, 10), (2, 2, 100, 0.999), (2, 5, 100)])
def test_it_refuses_where_it_is_of_no_use(arguments):
    with pytest.raises(ec.InputError):
        ec.finite_powerlaw_risk(*arguments)
