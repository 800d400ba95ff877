"""What an experiment hands to the rule: measurements at growing sizes, with their jackknife replicates."""

import zlib
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sympy import Expr

from eigencheck.plots import Axis, Plot
from eigencheck.theory.arguments import Floats
from eigencheck.verification.witness import Device, Profile

from .formulas import Scope

MOST_REPLICATES = 64


class Plan(NamedTuple):
    """All that an experiment's data depend on, if only by rounding: the key under which they are kept."""

    profile: Profile
    seed: int
    device: Device = "auto"

    def random(self, *purpose: object) -> np.random.Generator:
        """A stream of its own for each purpose, so that no result depends on what ran before."""
        sequence = np.random.SeedSequence(self.seed, spawn_key=(zlib.crc32(repr(purpose).encode()),))
        return np.random.Generator(np.random.SFC64(sequence))


class Cell(NamedTuple):
    """One measured number. It is drawn at `x` on `curve`, or not at all if that is empty.

    The gaps of cells with the same `group` are averaged and judged as one.
    """

    where: Mapping[str, float]
    x: float
    curve: str
    group: Hashable = None


@dataclass(frozen=True, eq=False)
class Sample:
    """Regressions on the task called `task`, with a cell for each point, or for each point and mode.

    The formula is drawn through the cells of `finer`, if it is given, where nothing is measured.
    """

    task: str
    scope: Scope
    cells: Sequence[Cell]
    panel: str = ""
    finer: "Sample | None" = None


def relative_gap(measured: Floats, formula: Floats) -> Floats:
    return formula / measured - 1


@dataclass(frozen=True, eq=False)
class Study:
    """`stages` maps a size to its samples, from the smallest size. `method` says what was run.

    Every stage has the same points in the same order. The last is drawn, if there are axes `x` and `y`.
    An estimate needs a `tolerance` and a `rival`: a plausible wrong formula that the data must reject.
    """

    method: str
    stages: Mapping[int, Sequence[Sample]]
    x: Axis | None = None
    y: Axis | None = None
    tolerance: float = 0.0
    rival: Expr | None = None
    gap: Callable[[Floats, Floats], Floats] = relative_gap
    trusted: Sequence[str] = ()
    plots: Sequence[Plot] = ()

    @property
    def size(self) -> int:
        return max(self.stages)


def jackknife(trials: Floats) -> Floats:
    """The mean over the first axis, then the means with each of a few equal batches left out."""
    count = max(each for each in range(2, MOST_REPLICATES + 1) if len(trials) % each == 0)
    batches = trials.reshape(count, -1, *trials.shape[1:]).mean(axis=1)
    return np.concatenate([batches.mean(axis=0)[None], (batches.sum(axis=0) - batches) / (count - 1)])


def measured(trials: Floats) -> Floats:
    """Trials of shape (trials, points) or (trials, points, modes) as a value of a `Scope`."""
    return np.atleast_3d(jackknife(trials))
