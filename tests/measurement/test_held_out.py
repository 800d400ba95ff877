import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.kernel_tasks import power_law

from eigencheck.measurement.curve import learning_curve
from eigencheck.measurement.direct import direct_exponents
from eigencheck.measurement.held_out import NotPositiveDefinite, hold_out


@settings(max_examples=15, deadline=None, derandomize=True)
@given(points=st.integers(30, 90), groups=st.integers(1, 3), seed=st.integers(0, 99))
def test_every_entry_equals_a_separate_solve(points, groups, seed):
    random = np.random.default_rng(seed)
    features, targets = random.standard_normal((points, 150)), random.standard_normal((points, 2))
    kernel, order = features @ features.T, random.permutation(points)
    held = hold_out(kernel, targets, order, groups)
    for size, n in enumerate(held.n):
        edges = held.edges(size)
        for place in [0, points - 1, *random.integers(points, size=5)]:
            start = edges[edges <= place][-1]
            train = order[[other for other in range(start, start + n + 1) if other != place][:n]]
            point = order[place]
            weights = np.linalg.solve(kernel[np.ix_(train, train)], kernel[train, point])
            error = np.sum((weights @ targets[train] - targets[point]) ** 2)
            variance = kernel[point, point] - weights @ kernel[train, point]
            assert held.errors[size, place] == pytest.approx(error, rel=1e-8)
            assert held.precisions[size, place] == pytest.approx(1 / variance, rel=1e-8)


def test_a_singular_kernel_reports_where_it_broke_down():
    with pytest.raises(NotPositiveDefinite) as failure:
        hold_out(np.diag(np.arange(50) != 20).astype(float), np.ones((50, 1)), np.arange(50))
    assert failure.value.size == 21


def test_the_stated_spread_matches_the_spread_between_samples():
    """At α = 3 resampling points alone would give less than half of it."""
    draws = (power_law.__wrapped__(3, 1.5, 200, seed=seed) for seed in range(40))
    curves = [learning_curve(hold_out(kernel, labels[:, None], np.arange(200))) for kernel, labels in draws]
    seen = np.log([curve.test[-9:] for curve in curves]).std(axis=0).mean()
    assert np.mean([curve.test_spread[-9:] for curve in curves]) == pytest.approx(seen, rel=0.3)


def test_direct_method_reads_off_an_exact_spectrum():
    modes = np.arange(1.0, 401)
    basis = np.linalg.qr(np.random.default_rng(0).standard_normal((400, 400)))[0] * 20
    power = -np.diff(modes**-0.7, append=0)
    fit = direct_exponents(basis * modes**-1.3 @ basis.T, basis @ np.sqrt(power))
    assert (fit.alpha, fit.beta) == pytest.approx((1.3, 1.7), abs=1e-6)
    assert fit.eigenvalues == pytest.approx(modes**-1.3)
