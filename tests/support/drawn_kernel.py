"""A kernel matrix and labels drawn from a task, for tests that need the matrix itself."""

import numpy as np

from eigencheck.simulation.modes import modes_of
from eigencheck.simulation.tail import shortened

# So many modes for each sample stay as they are: the matrix's single eigenvalues can show the rest.
KEPT_PER_SAMPLE = 3


def draw_kernel(task, n, seed=0):
    """K = X Λ Xᵀ and y = X v + noise, for n Gaussian samples. The spectrum is not truncated.

    Each leading block of K, with the same labels, is such a draw for fewer samples.
    """
    levels = shortened(task.with_noise(0), n, max(KEPT_PER_SAMPLE * n, 64))
    modes, random = modes_of(levels, n), np.random.default_rng(seed)
    data = random.standard_normal((n, modes.roots.size))
    rest, born = data[:, modes.leading :], np.arange(modes.birth.size)
    rest[:, born.size :] = 0
    rest[:, : born.size] *= modes.birth < np.arange(n)[:, None]
    rest[modes.birth, born] = np.sqrt(random.chisquare(modes.freedom))
    labels = data[:, : modes.leading] @ np.sqrt(np.r_[levels.unlearnable + task.noise, levels.power])
    data *= modes.roots
    return data @ data.T, labels
