"""Every field of a prediction, from the formulas as printed, in high precision."""

import math
from fractions import Fraction

from flint import arb, ctx
from sympy import S

import eigencheck as ec
from eigencheck.claims.estimates import kernel, random_features
from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL
from eigencheck.language.summands import Term
from eigencheck.numeric.arithmetic import rational
from eigencheck.numeric.eigensum import PowerLawTask, eigensum
from eigencheck.numeric.points import Point
from eigencheck.numeric.spectrum import Level, Modes, Problem


def problem(task, n, k, ridge):
    columns = task.eigenvalues, task.target_power, task.multiplicities
    levels = tuple(Level(*map(exact, level)) for level in zip(*columns, strict=True))
    return Problem(levels, exact(task.noise), exact(n), None if k == math.inf else exact(k), exact(ridge))


def exact(number):
    return rational(Fraction(number))


def value(formula, at):
    """A claim's formula at a point of the numeric witness, or at a mapping of symbols to numbers."""
    point = at if isinstance(at, Point) else Point({symbol: exact(x) for symbol, x in at.items()})
    with ctx.workprec(512):
        return float(point.value(formula))


def on_levels(task, n, k, ridge):
    """The claims' own formulas, valued by the numeric witness. A ridge of 0 or inf is taken as a limit."""
    if 0 < ridge < math.inf:
        return {name: float(value) for name, value in _witness(task, n, k, ridge).items()}
    positive = task.eigenvalues[task.eigenvalues > 0].tolist() or [1.0]
    scale, step = (min(positive), 0.1) if ridge == 0 else (max(positive), 10.0)
    near, nearer = (_witness(task, n, k, scale * step**power) for power in (160, 166))
    return {name: _limit(near[name], nearer[name]) for name in near}


def precise_test(task, n, k, ridge):
    return _witness(task, n, k, ridge)["test"]


def _limit(near, nearer):
    if float(nearer) == 0 or nearer < near / 10:
        return 0.0
    return math.inf if nearer > 10 * near else float(nearer)


_KERNEL = [kernel().unfold(name) for name in (s.test, s.bias, s.bias)]
_FEATURES = [random_features().unfold(name) for name in (s.test, s.data_bias, s.full_bias)]


def _witness(task, n, k, ridge):
    # The printed formulas cancel, so they need far more digits than the witness's own solver gives.
    with REAL.workdps(800), ctx.workdps(800):
        kappa, gamma = _equation_2(task, n, k, ridge, digits=500)
        posed = problem(task, n, k, ridge)
        point = Modes(posed.levels, posed.values | {s.kappa: arb(kappa), s.gamma: arb(gamma)}, s.test)
        risks = (REAL.mpf(arb(point.value(x)).mid()) for x in (_KERNEL if k == math.inf else _FEATURES))
        return _fields(n, ridge, kappa, gamma, *risks)


def _equation_2(task, n, k, ridge, digits):
    """κ and γ. The estimate under test only starts the search, whose end is checked."""
    n, k, ridge = map(REAL.mpf, (n, k, ridge))

    def kappa(gamma):
        """What is left of equation 2 when z is eliminated is a quadratic."""
        if k == math.inf:
            return gamma
        return gamma * (k - n + REAL.sqrt((k - n) ** 2 + 4 * ridge * k / gamma)) / (2 * k)

    def excess(gamma):
        return (_sum(task, 1, 0, 1, gamma) + ridge / kappa(gamma)) / n - 1

    start = REAL.mpf(ec.predict(task, n, k, ridge).gamma)
    near = (1, 1 + REAL.mpf("1e-12"))
    gamma = start * REAL.findroot(
        lambda x: excess(start * x), near, tol=REAL.mpf(10) ** -digits, verify=False
    )
    assert abs(excess(gamma)) < REAL.mpf(10) ** (5 - digits)
    return kappa(gamma), gamma


def _fields(n, ridge, kappa, gamma, test, bias_d, bias_df):
    ratio = (ridge / (n * kappa)) ** 2
    return {
        "test": test,
        "train": ratio * test,
        "kappa": kappa,
        "gamma": gamma,
        "fitting_ratio": ratio,
        "bias_d": bias_d,
        "variance_d": test - bias_d,
        "bias_df": bias_df,
        "variance_df": test - bias_df,
    } | ({"overfitting_coefficient": test / bias_d} if bias_d else {})


def with_tail(task, n, k, ridge):
    """Equations 3, 4, 38 and 42 at a finite, positive ridge, from the witness's infinite sums."""
    kappa, gamma = _equation_2(task, n, k, ridge, digits=50)
    z, q = _sum(task, 1, 0, 1, gamma), _sum(task, 2, 0, 2, gamma)
    load = q / n if k == math.inf else (q * (k - 2 * z) + z**2) / (n * (k - q))
    bias_d = (
        gamma * _sum(task, 0, 1, 1, gamma) - kappa * _sum(task, 1, 1, 2, gamma) / (1 - q / k) + task.noise
    )
    bias_df = gamma**2 * _sum(task, 0, 1, 2, gamma) + task.noise
    fields = _fields(n, ridge, kappa, gamma, bias_d / (1 - load), bias_d, bias_df)
    return {name: float(value) for name, value in fields.items()}


def _sum(task, a, b, m, gamma):
    """Σ λᵃ (v²)ᵇ/(λ + γ)ᵐ, for b = 0 or 1."""
    tail, weights = task.tail, task.target_power if b else task.multiplicities
    head = sum(
        weight * REAL.mpf(lam) ** a / (lam + gamma) ** m
        for lam, weight in zip(task.eigenvalues.tolist(), weights.tolist(), strict=True)
    )
    if tail is None:
        return head
    scale = REAL.mpf(tail.eigenvalue_scale)
    if tail.stop == math.inf:
        skipped = ((Fraction(0), Fraction(0)),) * (int(tail.start) - 1)
        law = PowerLawTask(Fraction(str(tail.alpha)), Fraction(str(tail.beta)), skipped)
        total = eigensum(law, Term(S(a), S(b), S(m)), gamma / scale).value
    else:
        total = _finite_sum(tail, REAL.mpf(tail.alpha) * (m - a) - tail.beta * b, m, gamma / scale)
    return head + total * scale ** (a - m) * tail.power_scale**b


def _finite_sum(tail, t, m, gamma):
    """Σ iᵗ/(1 + γ i^α)ᵐ over a tail that ends, by Euler–Maclaurin. The witness has only endless ones."""

    def term(i):
        return i**t / (1 + gamma * i**tail.alpha) ** m

    def antiderivative(i, sign):
        order = (t + 1) / tail.alpha
        integral = i ** (t + 1) / (t + 1) * REAL.hyp2f1(m, order, order + 1, -gamma * i**tail.alpha)
        slopes = list(REAL.diffs(term, i, 7))
        corrections = sum(REAL.bernoulli(j) / REAL.factorial(j) * slopes[j - 1] for j in (2, 4, 6, 8))
        return integral + sign * term(i) / 2 + corrections

    start, stop = int(tail.start), int(tail.stop)
    total = sum(term(REAL.mpf(i)) for i in range(start, min(start + 200, stop + 1)))
    if stop >= start + 200:
        total += antiderivative(REAL.mpf(stop), 1) - antiderivative(REAL.mpf(start + 200), -1)
    return total
