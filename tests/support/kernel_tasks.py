"""Data for testing `measure`, and plain ways to find what it should say."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg

import eigencheck as ec
from eigencheck.measurement.datasets import read_dataset
from support.drawn_kernel import draw_kernel

FASHION = Path("/usr/share/datasets/fashion-mnist")
MEASUREMENTS = Path(__file__).parents[3] / "shared" / "measurements"

needs_fashion = pytest.mark.skipif(
    not FASHION.is_dir(), reason="Debian's dataset-fashion-mnist is not installed"
)
needs_measurements = pytest.mark.skipif(not MEASUREMENTS.is_dir(), reason="../shared/measurements is absent")


@cache
def power_law(alpha, beta, points, noise=0.0, seed=0):
    """Shared between tests, and so read-only."""
    arrays = draw_kernel(ec.Task.powerlaw(alpha, beta, noise=noise), points, seed)
    for array in arrays:
        array.flags.writeable = False
    return arrays


def fashion(count):
    return read_dataset(FASHION).sampled(count).standardised()


def residuals(kernel, cross, targets, test_targets, ridge=0.0):
    """Of plain kernel regression. `cross` has a row for each test point."""
    system = kernel + ridge * np.eye(len(kernel)) if ridge else kernel
    return cross @ scipy.linalg.cho_solve(scipy.linalg.cho_factor(system), targets) - test_targets


def inside(interval, value):
    return bool(interval[0] <= value <= interval[1])
