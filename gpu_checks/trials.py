"""What all trials share: their streams of random numbers, their batches, and the jackknife."""

import math
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import numpy as np

from eigencheck.simulation.programs import Device
from eigencheck.theory.arguments import Floats


class Plan(NamedTuple):
    """All that data depend on beside their experiment, if only by rounding. They are kept under it."""

    seed: int
    device: str = "auto"

    def random(self, *purpose: object) -> np.random.Generator:
        """A stream of its own for each purpose, so that no result depends on what ran before."""
        sequence = np.random.SeedSequence(self.seed, spawn_key=(zlib.crc32(repr(purpose).encode()),))
        return np.random.Generator(np.random.SFC64(sequence))


def in_batches(device: Device, trials: int, most: int, run: Callable[[Any], Any]) -> Any:
    """Joins what `run` returns for batches of trial numbers. All are one size, so they share a program."""
    count = math.ceil(trials / max(most, 1))
    parts = []
    for numbers in np.arange(count * math.ceil(trials / count)).reshape(count, -1):
        # A GPU works on one batch while the next is queued. On a CPU they would compete for its cores.
        parts.append(run(numbers) if device.sizes.lockstep else device.fetch(run(numbers)))
    return jax.tree.map(lambda *batches: np.concatenate(batches)[:trials], *device.fetch(parts))


def over_batch(single: Callable[[Any], Any], batch: Any, lockstep: bool) -> Any:
    """A GPU takes a batch's trials together. A CPU takes them in turn, for the reasons in `over_trials`."""
    return jax.vmap(single)(batch) if lockstep else jax.lax.map(single, batch)


def jackknife(trials: Floats, count: int) -> Floats:
    """The mean over the first axis, then the means with each of `count` equal batches left out."""
    batches = trials.reshape(count, -1, *trials.shape[1:]).mean(axis=1)
    return np.concatenate([batches.mean(axis=0)[None], (batches.sum(axis=0) - batches) / (count - 1)])
