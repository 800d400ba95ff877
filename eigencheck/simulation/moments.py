"""Where the ridgeless test error has no mean or no variance."""

import numpy as np

from ..theory.arguments import Floats, Mask
from ..theory.task import Task


def _unlearnable(task: Task, noise: Floats) -> Mask:
    return (noise > 0) | bool(task.target_power.any(where=task.eigenvalues == 0))


def recovered(task: Task, n: Floats, k: Floats, ridge: Floats, noise: Floats) -> Mask:
    """Where the regression finds the target exactly, in every trial."""
    spans: Mask = (ridge == 0) & (np.minimum(n, k) >= task.rank)
    return spans & ~_unlearnable(task, noise)


def moment_is_infinite(order: int, task: Task, n: Floats, k: Floats, ridge: Floats, noise: Floats) -> Mask:
    """Whether the test error to this power has an infinite mean.

    The inverse of an a × b Gaussian matrix's Gram matrix has that moment only if |a − b| ≥ 2·order. Noise
    meets the inverse on n × min(k, rank) features. A target in the kernel's span meets it on n × k.
    """
    has_target = task.target_power.any() or bool(task.tail and task.tail.power_scale)
    gap = np.where(_unlearnable(task, noise), n - np.minimum(k, task.rank), n - k if has_target else np.inf)
    fits: Mask = (ridge == 0) & (task.rank > 0) & ~recovered(task, n, k, ridge, noise)
    return fits & (np.abs(gap) < 2 * order)
