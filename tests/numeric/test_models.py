"""The witness's solutions, derivatives and least risks, against a plain mpmath regression estimate."""

import random
from dataclasses import replace
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq
from sympy import Rational, S

import eigencheck as ec
from eigencheck.claims.estimates import power_law, random_features
from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.numeric import power_laws
from eigencheck.numeric.power_law import BEST, Regressions, Ridge, point
from eigencheck.numeric.spectra import problem, random_problem
from eigencheck.numeric.spectrum import SpectrumPoint

mp = mpmath.MPContext()
mp.dps = 60
RISK = random_features().unfold(s.test)


def real(number):
    return mp.mpf(int(number.p)) / int(number.q)


def risk_at(levels, noise, n, k, gamma):
    """The estimate as a ratio of positive sums, which is not how the claims write it."""
    shares = [(lam / (lam + gamma), gamma / (lam + gamma), power, count) for lam, power, count in levels]
    z = mp.fsum(count * learned for learned, _, _, count in shares)
    d = mp.fsum(count * learned * missed for learned, missed, _, count in shares)
    a, b = n - z, k - z
    signal = mp.fsum(power * missed * (missed * b + d) for _, missed, power, _ in shares)
    return n * (signal + noise * (b + d)) / (a * b + d * (a + b)), a, b


def risk(levels, noise, n, k, ridge):
    low, high = mp.mpf(-80), mp.mpf(80)
    for _ in range(200):
        gamma = mp.exp(middle := (low + high) / 2)
        value, a, b = risk_at(levels, noise, n, k, gamma)
        low, high = (low, middle) if min(a, b) > 0 and a * b * gamma > ridge * k else (middle, high)
    return value


def agrees(ball, oracle, tolerance):
    return abs(mp.mpf(arb(ball).mid()) - oracle) <= tolerance * abs(oracle)


def test_derivatives_through_equation_2_match_difference_quotients():
    task = problem("1 1/3 1/20", "1 2 1/2", "2 3 7", "1/4", 4, 9, "1/5")
    levels, step = [list(map(real, level)) for level in task.levels], mp.mpf("1e-15")

    def moved(n=0, k=0, lam=0):
        """One of the second level's three modes moves."""
        (eigenvalue, power, _), others = levels[1], [levels[0], levels[2]]
        split = [*others, (eigenvalue, 2 * power / 3, 2), (eigenvalue + lam, power / 3, 1)]
        return risk(split, real(task.noise), 4 + n, 9 + k, real(task.ridge))

    mixed = sum(a * b * moved(n=a * step, k=b * step) for a in (1, -1) for b in (1, -1)) / (2 * step) ** 2
    by_one_mode = (moved(lam=step) - moved(lam=-step)) / (2 * step)
    with ctx.workprec(256):
        solved = SpectrumPoint(task, RISK)
        assert agrees(solved.value(RISK), moved(), 1e-50)
        assert agrees(solved.value(Slope(Slope(RISK, s.n), s.k)), mixed, 1e-20)
        assert agrees(list(solved.modes())[1].value(Slope(RISK, s.lam)), by_one_mode, 1e-25)
        # γ is homogeneous of degree 1 in the eigenvalues and the ridge.
        euler = ModeSum(s.lam * Slope(s.gamma, s.lam)) + s.delta * Slope(s.gamma, s.delta) - s.gamma
        assert abs(solved.value(euler)) < 1e-60


@pytest.mark.parametrize("seed", range(12))
def test_the_least_risk_is_the_least_on_a_fine_scan(seed):
    task = random_problem(random.Random(seed), most_levels=4)
    arguments = [list(map(real, level)) for level in task.levels], *map(real, (task.noise, task.n, task.k))
    scan = (risk_at(*arguments, mp.exp(mp.mpf(step) / 25)) for step in range(-500, 500))
    least = min(risk(*arguments, mp.mpf("1e-25")), *(value for value, a, b in scan if min(a, b) > 0))
    with ctx.workprec(256):
        found = SpectrumPoint(task, RISK).resolve(s.best_test)
        assert found < arb(least) * (1 + arb(1e-12))
        assert agrees(found, least, 1e-3)


def test_the_least_risk_moves_as_its_difference_quotient_does():
    def at(k):
        task = problem("1 1/3 1/20", "1 2 1/2", "2 3 7", "1/4", 4, 9, "1")
        return SpectrumPoint(replace(task, k=task.k + k), RISK)

    with ctx.workprec(256):
        step = fmpq(1, 2**50)
        quotient = (at(step).resolve(s.best_test) - at(-step).resolve(s.best_test)) / (2 * step)
        assert abs(at(0).value(Slope(s.best_test, s.k)) / quotient - 1) < 1e-25


@pytest.mark.parametrize(("features", "ridge"), [(S.Infinity, "1/7"), (3 * s.n, "0"), (s.n / 4, "1/100")])
def test_power_laws_match_the_librarys_own_solver(features, ridge):
    setting, task = power_law(features=features), ec.Task.powerlaw(2, 1.5)
    along = Regressions(
        power_laws.SPECTRA[0], setting.unfold(s.test), Ridge("delta", Rational(ridge)), features=features
    )
    expected = ec.predict(task, 100, float(features.subs(s.n, 100)), float(Fraction(ridge))).test
    with ctx.workprec(448):
        assert float(point(along, 100).value(along.risk)) == pytest.approx(float(expected), rel=1e-11)


def test_the_best_ridge_on_a_power_law_matches_the_librarys_own():
    risk_formula = power_law(noise="constant").unfold(s.test)
    along = Regressions(power_laws.SPECTRA[0], risk_formula, BEST, (s.noise, S.Half))
    task = ec.Task.powerlaw(2, 1.5, noise=0.5)
    with ctx.workprec(448):
        assert float(point(along, 100).resolve(s.delta)) == pytest.approx(
            float(ec.optimal_ridge(task, 100).ridge), rel=1e-8
        )
