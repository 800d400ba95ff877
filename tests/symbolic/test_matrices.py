"""The symbolic witness on matrices: what it proves holds at every size."""

import pytest
from sympy import Identity as IdentityMatrix
from sympy import Sum

from eigencheck.claims.more_is_better.sections_1_to_4 import MATRICES, full_kernel, predictor, sampled_kernel
from eigencheck.language.matrices import (
    Lambda,
    Psi,
    Z,
    entry_of,
    features,
    i,
    modes,
    other_phi,
    phi,
    psi,
    root_Lambda,
    samples,
    y,
)
from eigencheck.language.operators import FeatureMean, Scalar
from eigencheck.language.statements import Identity, Inequality
from eigencheck.language.symbols import delta, k, n
from eigencheck.symbolic.witness import WITNESS
from eigencheck.verification.evidence import Outcome
from eigencheck.verification.witness import Run


def outcome(claimed):
    return WITNESS.judge(claimed, Run()).outcome


def by_the_kernel(ridge):
    return Scalar(psi.T * Psi * (Psi.T * Psi + ridge * IdentityMatrix(samples)).I * y)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (predictor, by_the_kernel(delta * k)),
        (full_kernel, Scalar(other_phi.T * root_Lambda * root_Lambda * phi)),
        (FeatureMean(sampled_kernel), full_kernel),
        (FeatureMean(Scalar(phi.T * Z * Z.T * phi)), k * Sum(entry_of(phi, i) ** 2, (i, 1, modes))),
        (Scalar(phi.T * other_phi * phi.T * other_phi), Scalar(other_phi.T * phi) ** 2),
        (Sum(delta, (i, 1, features)), delta * k),
    ],
)
def test_an_identity_is_proved(lhs, rhs):
    assert outcome(Identity(lhs, rhs, MATRICES)) == Outcome.SUPPORTS


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (predictor, by_the_kernel(delta)),
        (predictor, by_the_kernel(delta * n)),
        (full_kernel, Scalar(phi.T * root_Lambda * other_phi)),
        (sampled_kernel, full_kernel),
        (FeatureMean(Scalar(phi.T * Z * Z.T * phi)), Scalar(phi.T * phi)),
        (
            Scalar(phi.T * Lambda * phi * phi.T * phi),
            Sum(entry_of(Lambda, i) * entry_of(phi, i) ** 4, (i, 1, modes)),
        ),
    ],
)
def test_a_false_identity_is_refuted(lhs, rhs):
    assert outcome(Identity(lhs, rhs, MATRICES)) == Outcome.REFUTES


def test_what_holds_only_at_small_sizes_is_not_proved():
    assert outcome(Inequality(n, 5, MATRICES, "<=")) == Outcome.REFUTES
    vanishing = (modes - 2) * (modes - 3) * full_kernel
    assert outcome(Identity(vanishing, 0, MATRICES)) != Outcome.SUPPORTS


def test_a_moment_that_is_not_stated_decides_nothing():
    assert outcome(Identity(FeatureMean(sampled_kernel**2), full_kernel**2, MATRICES)) == Outcome.UNDECIDED


def test_a_matrix_that_may_be_singular_is_not_inverted():
    primal, dual = Scalar(psi.T * (Psi * Psi.T).I * Psi * y), Scalar(psi.T * Psi * (Psi.T * Psi).I * y)
    assert outcome(Identity(primal, dual, MATRICES)) == Outcome.REFUTES
