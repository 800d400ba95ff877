"""A kernel matrix and labels drawn from a task, for experiments that need the matrix itself."""

import numpy as np

from ..theory.arguments import Floats
from ..theory.task import Task
from . import host
from .modes import mode_count, modes_of
from .tail import shortened

# So many modes for each sample stay as they are: the matrix's single eigenvalues can show the rest.
KEPT_PER_SAMPLE = 3


def draw_kernel(task: Task, n: int, seed: int = 0) -> tuple[Floats, Floats]:
    """K = X Λ Xᵀ and y = X v + noise, for n Gaussian samples. The spectrum is not truncated.

    Each leading block of K, with the same labels, is such a draw for fewer samples.
    """
    levels = shortened(task.with_noise(0), n, max(KEPT_PER_SAMPLE * n, 64))
    needed = 8 * n * (n + 2 * mode_count(levels, n))
    host.require_memory(needed, host.free_memory(), f"a kernel of {n:,} samples")
    modes = modes_of(levels, n)
    data = np.empty((n, modes.roots.size))
    modes.draw(np.random.default_rng(seed), 0, data[None])
    labels = data[:, : modes.leading] @ np.sqrt(np.r_[levels.unlearnable + task.noise, levels.power])
    data *= modes.roots
    return data @ data.T, labels
