"""Formulas on arrays, against SymPy's own arithmetic and against sums written out by hand."""

import numpy as np
import pytest
import sympy
from scipy.optimize import brentq
from sympy import Piecewise, Rational

from eigencheck import Task
from eigencheck.gpu_checks.formulas import Scope
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.operators import FeatureMean, ModeSum, Slope
from eigencheck.language.symbols import alpha, beta, delta, gamma, k, kappa, lam, n, v2

EIGENVALUES, POWER, COUNTS = np.array([2, 0.5, 0.1]), np.array([1, 0.6, 0.3]), np.array([3, 10, 40])
SCOPE = Scope(Task(EIGENVALUES, POWER, COUNTS), 12, 20, [0.3, 4.0], given={alpha: 1.7})


@pytest.mark.parametrize(
    "formula",
    [
        *(
            function(alpha)
            for function in (sympy.sin, sympy.cos, sympy.tan, sympy.csc, sympy.sec, sympy.cot, sympy.exp)
        ),
        sympy.log(alpha) * sympy.gamma(alpha) / sympy.zeta(alpha) + sympy.zeta(alpha, 3),
        sympy.Abs(1 - alpha) ** -sympy.pi + sympy.Min(alpha, 2) - sympy.Max(alpha, sympy.E) / 3,
        Piecewise((1, alpha < 1), (alpha, (alpha > Rational(3, 2)) & (alpha <= 2)), (3, True)),
        Piecewise((1, (alpha >= 2) | sympy.Eq(alpha, 1)), (3, True)),
    ],
    ids=str,
)
def test_functions_agree_with_sympy(formula):
    assert SCOPE.value(formula).item() == pytest.approx(
        float(formula.subs(alpha, Rational(17, 10))), rel=1e-12
    )


@pytest.mark.parametrize(
    "formula",
    [
        sympy.sqrt(1 - alpha),
        1 / (n - 12),
        sympy.I * n,
        sympy.zoo,
        Piecewise((1, alpha < 1)),
        sympy.S(10) ** 400,
    ],
    ids=lambda formula: str(formula)[:20],
)
def test_undefined_values_are_not_finite_and_raise_nothing(formula):
    assert not np.isfinite(SCOPE.value(formula)).any()


@pytest.mark.parametrize(
    "formula", [beta, FeatureMean(lam), sympy.erf(n), Slope(gamma, n, (kappa,))], ids=str
)
def test_what_the_experiment_lacks_is_unavailable(formula):
    with pytest.raises(Unavailable):
        SCOPE.value(formula)


def test_a_sum_runs_over_single_modes():
    by_mode = np.repeat(EIGENVALUES * (POWER / COUNTS) ** 2, COUNTS)
    assert SCOPE.value(ModeSum(lam * v2**2 * delta)).ravel() == pytest.approx(
        by_mode.sum() * np.array([0.3, 4])
    )


def test_a_sum_over_an_endless_spectrum():
    scope = Scope(Task.powerlaw(1.2, 1.5), 100)
    assert scope.value(ModeSum(lam + v2)).item() == pytest.approx(float(sympy.zeta(1.2) + sympy.zeta(1.5)))


def test_the_slope_of_gamma_follows_equation_25():
    def gamma_at(implicit):
        return brentq(
            lambda g: COUNTS @ (EIGENVALUES / (EIGENVALUES + g)) + 20 * implicit / g - 20, 1e-9, 1e3
        )

    expected = [(gamma_at(each + 1e-5) - gamma_at(each - 1e-5)) / 2e-5 for each in SCOPE.value(kappa).ravel()]
    assert SCOPE.value(Slope(gamma, kappa, (n, k))).ravel() == pytest.approx(expected, rel=1e-6)
