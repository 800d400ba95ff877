"""Ridge regression on explicit matrices, with no shortcut: the oracle for the simulation."""

import numpy as np


def explicit_modes(task):
    """One eigenvalue and one target coefficient for each mode of a finite task."""
    counts = task.multiplicities.astype(int)
    eigenvalues = np.repeat(task.eigenvalues, counts)
    power = np.repeat(task.target_power / counts, counts)
    if tail := task.tail:
        index = np.arange(tail.start, tail.stop + 1)
        eigenvalues = np.r_[eigenvalues, tail.eigenvalue_scale * index**-tail.alpha]
        power = np.r_[power, tail.power_scale * index**-tail.beta]
    return eigenvalues, np.sqrt(power)


def regress(data, embedding, target, labels, ridges):
    """The excess test error and the squared residual, each (..., ridges), with features data @ embedding."""
    left, singular, right = np.linalg.svd(data @ embedding, full_matrices=False)
    singular = np.where(singular > 1e-13 * singular[..., :1], singular, np.inf)[..., None]
    shrunk = (left.mT @ labels[..., None]) / (singular + np.asarray(ridges) / singular)
    predictors = embedding @ (right.mT @ shrunk)
    return (
        np.sum((predictors - target[:, None]) ** 2, axis=-2),
        np.sum((data @ predictors - labels[..., None]) ** 2, axis=-2),
    )


def plain_trials(task, n, k, ridges, trials, seed):
    """Test and train errors, each (trials, ridges), from independent Gaussian data and features."""
    random = np.random.default_rng(seed)
    eigenvalues, target = explicit_modes(task)
    data = random.standard_normal((trials, n, target.size))
    labels = data @ target + np.sqrt(task.noise) * random.standard_normal((trials, n))
    if k == np.inf:
        embedding = np.diag(np.sqrt(eigenvalues))
    else:
        embedding = np.sqrt(eigenvalues / k)[:, None] * random.standard_normal((trials, target.size, k))
    excess, residual = regress(data, embedding, target, labels, ridges)
    return excess + task.noise, residual / n
