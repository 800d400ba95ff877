"""The trials behind each observable, for a list of regressions."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
from sympy import Expr, Symbol

from eigencheck.language import observables as o
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.operators import FeatureMean
from eigencheck.simulation.run import simulate
from eigencheck.theory.arguments import Floats

from . import explicit
from .draws import Law
from .explicit import Errors, Twin
from .matrices import Kind, decomposed
from .regressions import Regression, Spectrum
from .trials import Plan

# Explicit errors are differences of terms as large as the labels' variance. Below this share of it, a mean
# cannot be told from zero.
ROUNDING = 1e-10

_KINDS: dict[type, Kind] = {o.SampleMean: "data", FeatureMean: "features", o.KernelTrace: "kernel"}
_SIMULATED: dict[tuple[Regression, Plan], tuple[Floats, Floats]] = {}


def can_simulate(observable: Symbol, regression: Regression) -> bool:
    """Whether the bidiagonal method gives it, at a cost that hardly grows with n."""
    return (
        observable in (o.test_error, o.train_error, o.risk)
        and regression.law == regression.feature_law == Law()
        and regression.ridge >= 0
        and regression.ensemble == 1
        and bool(np.all(regression.spectrum.weights == 1))
    )


def simulated(observable: Symbol, regressions: Sequence[Regression], plan: Plan) -> list[Floats]:
    """Each point is simulated once. Those on one task go in one call, so that they can share batches."""
    calls: dict[tuple[Spectrum, int], list[Regression]] = defaultdict(list)
    for each in dict.fromkeys(regressions):
        if (each, plan) not in _SIMULATED:
            calls[each.spectrum, each.trials].append(each)
    for (spectrum, trials), alike in calls.items():
        n, k, ridge, noise = np.array([(each.n, each.k, each.ridge, each.noise) for each in alike]).T
        result = simulate(spectrum.task, n, k, ridge, trials, plan.seed, noise=noise)
        for each, test, train in zip(alike, result.test_trials.T, result.train_trials.T, strict=True):
            _SIMULATED[each, plan] = test, train
    return [
        _SIMULATED[each, plan][observable == o.train_error] - (each.noise if observable == o.risk else 0)
        for each in regressions
    ]


def fitted(observable: Symbol, regressions: Sequence[Regression], plan: Plan) -> list[Floats]:
    """On explicit matrices. An ensemble's error is a mean over the pairs of its members. They are all alike,
    so one fit and one twin give it, for any number of members."""
    itself = Twin(data=observable == o.bias_over_data)
    member = itself._replace(features=True)
    twins = {itself, member} if any(each.ensemble > 1 for each in regressions) else {itself}
    found = []
    for each, fits in zip(regressions, explicit.fit(regressions, twins, plan), strict=True):
        if observable == o.learned_share:
            if each.spectrum.endless:
                raise Unavailable("single modes are measured only where there are finitely many")
            found.append(each.spectrum.level_sums(fits.learned) / each.spectrum.counts)
            continue
        errors = np.array(fits.errors[itself])
        if each.ensemble > 1:
            errors = errors / each.ensemble + np.array(fits.errors[member]) * (1 - 1 / each.ensemble)
        trials = _error(observable, Errors(*errors), each.noise)
        scale = each.noise + each.spectrum.power @ each.spectrum.counts
        found.append(trials if abs(trials.mean()) > ROUNDING * scale else 0 * trials)
    return found


def _error(observable: Symbol, errors: Errors, noise: float) -> Floats:
    by_observable: dict[Symbol, Floats] = {
        o.bias: errors.signal,
        o.bias_over_data: errors.signal,
        o.variance: noise * errors.noise,
        o.risk: errors.signal + noise * errors.noise,
        o.test_error: errors.signal + noise * (1 + errors.noise),
        o.train_error: errors.train_signal + noise * errors.train_noise,
    }
    return by_observable[observable]


def of_matrix(
    operator: Expr, function: Callable[[Floats], Floats], regression: Regression, plan: Plan
) -> Floats:
    """`function` of a random matrix: its trace, or the mean of its diagonal over each level."""
    eigenvalues, weights = decomposed(_KINDS[type(operator)], regression, plan)
    values = np.where(eigenvalues == 0, 0, function(eigenvalues))
    if weights is None:
        return np.asarray(values.sum(axis=1))
    weights = weights / regression.spectrum.counts
    # The rest of a mode lies in the null space. Where there is none, the function may have a pole at 0.
    rest = 1 - weights.sum(axis=1)
    with np.errstate(invalid="ignore"):
        of_null_space = np.where(rest > np.sqrt(ROUNDING), rest * function(np.zeros(1)), 0)
    return np.asarray(np.einsum("tr,trl->tl", values, weights) + of_null_space)
