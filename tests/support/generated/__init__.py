"""Statements whose truth is known by construction, and owes nothing to the checker.

Statements 2j and 2j + 1 of a seed are a true one and its false twin. Each is drawn from the seed and j alone.
"""

from itertools import count, islice
from typing import NamedTuple

from . import built, identities, inequalities, limits, power_laws, spectra
from .draws import Draw

#: How many pairs each family gives in one round. The models take far longer, so they give fewer.
WEIGHTS = {
    identities.algebraic_rewriting: 12,
    identities.transcendental_rewriting: 10,
    identities.branches: 8,
    identities.cases: 10,
    identities.removable_singularity: 8,
    identities.pole: 6,
    identities.derivative: 8,
    identities.definitions: 6,
    inequalities.sum_of_squares: 12,
    inequalities.classical_inequality: 10,
    inequalities.tangent: 14,
    inequalities.tangent_in_two_variables: 2,
    inequalities.thin_violation: 8,
    inequalities.late_violation: 8,
    inequalities.closed_end: 8,
    inequalities.dependent_ranges: 10,
    inequalities.integers: 8,
    inequalities.monotone: 6,
    limits.slow_growth: 12,
    limits.leading_term: 10,
    limits.late_growth: 8,
    limits.expansion: 12,
    limits.classical_limit: 10,
    limits.one_side: 8,
    limits.moving_variable: 8,
    limits.fixed_parameter: 4,
    limits.oscillation: 8,
    limits.along_the_integers: 2,
    limits.symbolic_exponent: 10,
    spectra.spectral_identity: 2,
    spectra.spectral_derivative: 1,
    spectra.spectral_inequality: 2,
    spectra.spectral_sign: 1,
    spectra.ridgeless: 1,
    spectra.spectral_limit: 1,
    power_laws.rate: 2,
    power_laws.rate_with_features: 1,
    power_laws.symbolic_rate: 1,
    power_laws.edge_of_a_rate: 1,
    power_laws.any_ridge: 1,
    power_laws.leading_constant: 1,
    power_laws.eigensum: 1,
    power_laws.best_rate: 1,
    built.threshold: 1,
    built.stationarity: 1,
    built.proportion: 1,
    built.redefinition: 1,
    built.first_modes: 1,
    built.sphere: 1,
    built.matrices: 1,
    built.more_is_better: 1,
    built.best_ratio: 1,
}
FAMILIES = [family.__name__ for family in WEIGHTS]
# Every family comes once before any comes twice, so that a short run meets them all.
_ROUND = [family for turn in range(max(WEIGHTS.values())) for family in WEIGHTS if WEIGHTS[family] > turn]


class Case(NamedTuple):
    family: str
    true: bool
    statement: object


def family_of(index):
    return _ROUND[index // 2 % len(_ROUND)]


def case(seed, index):
    family, is_true = family_of(index), index % 2 == 0
    pair = family(Draw(f"{seed} {index // 2}"))
    return Case(family.__name__, is_true, pair.true if is_true else pair.false)


def indices(how_many, families=FAMILIES):
    """The first that belong to these families. An index means the same statement whichever are chosen."""
    if not families or {*families} - {*FAMILIES}:
        raise ValueError(f"choose families from {', '.join(FAMILIES)}")
    return list(islice((index for index in count() if family_of(index).__name__ in families), how_many))
