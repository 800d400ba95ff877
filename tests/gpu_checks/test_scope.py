"""Formulas on arrays, against SymPy's own arithmetic and against sums written out by hand."""

import numpy as np
import pytest
import sympy
from scipy.optimize import brentq
from sympy import Piecewise, Rational

from eigencheck.gpu_checks.scope import Scope
from eigencheck.gpu_checks.trials import Plan
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.experiments import (
    Design,
    Experiment,
    Features,
    Grid,
    Least,
    Mean,
    Modes,
    Ridge,
    bias,
    mode,
)
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import Range, Region
from eigencheck.language.symbols import alpha, beta, delta, gamma, k, kappa, lam, n, v2

EIGENVALUES, POWER, COUNTS = np.array([2, 0.5, 0.1]), np.array([0.25, 0.06, 0.01]), np.array([3, 10, 40])
LEVELS = [Modes(*level) for level in zip(COUNTS.tolist(), EIGENVALUES.tolist(), POWER.tolist(), strict=True)]


def scope_of(design, *axes, setting=None):
    grid = Grid(12, 4, axes or ({delta: (0.3, 4)}, {alpha: 1.7}))
    experiment = Experiment(design=design, estimator=Ridge(delta), sweep=grid)
    return Scope(setting or experiment, experiment, grid, Plan(0))


SCOPE = scope_of(Design(12, LEVELS, features=Features(20)))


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
    assert SCOPE.at_points(formula) == pytest.approx(float(formula.subs(alpha, Rational(17, 10))), rel=1e-12)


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
    "formula",
    [beta, mode, sympy.erf(n), Slope(gamma, n, (kappa,)), Slope(kappa, alpha), Slope(bias, delta)],
    ids=str,
)
def test_what_the_experiment_lacks_is_unavailable(formula):
    with pytest.raises(Unavailable):
        SCOPE.value(formula)


def test_a_sum_runs_over_single_modes():
    by_mode = np.repeat(EIGENVALUES * POWER**2, COUNTS)
    assert SCOPE.value(ModeSum(lam * v2**2 * delta)).ravel() == pytest.approx(
        by_mode.sum() * np.array([0.3, 4])
    )


def test_sums_over_an_endless_spectrum_and_a_short_one():
    endless, short = (Design(100, Modes(count, mode**-1.2, mode**-1.5)) for count in (sympy.oo, 2))
    expected = [float(sympy.zeta(1.2) + sympy.zeta(1.5)), 2 + 2**-1.2 + 2**-1.5]
    assert scope_of([endless, short], {delta: 1}).at_points(ModeSum(lam + v2)) == pytest.approx(expected)


def test_a_symbol_means_what_the_setting_says_and_no_more():
    scope = scope_of(Design(12, LEVELS), setting=Region((Range(alpha),), definitions={gamma: alpha**2}))
    assert scope.at_points(Slope(gamma, alpha)) == pytest.approx(3.4)
    for formula in kappa, Slope(ModeSum(lam), alpha):
        with pytest.raises(Unavailable):
            scope.value(formula)


def test_points_combine_over_the_sweep_within_each_design():
    scope = scope_of([Design(size, LEVELS) for size in (10, 20)], {alpha: (1, 2)}, {delta: (3, 4, 8)})
    assert scope.at_points(Mean(n * alpha * delta, (alpha,))) == pytest.approx(
        np.repeat([50, 100, 100, 200], 3)
    )
    assert scope.at_points(Least(n * alpha * delta, (), delta > 3)) == pytest.approx(np.repeat([40, 80], 6))


def test_the_slope_of_gamma_follows_equation_25():
    def gamma_at(implicit):
        return brentq(
            lambda g: COUNTS @ (EIGENVALUES / (EIGENVALUES + g)) + 20 * implicit / g - 20, 1e-9, 1e3
        )

    expected = [(gamma_at(each + 1e-5) - gamma_at(each - 1e-5)) / 2e-5 for each in SCOPE.value(kappa).ravel()]
    assert SCOPE.value(Slope(gamma, kappa, (n, k))).ravel() == pytest.approx(expected, rel=1e-6)
