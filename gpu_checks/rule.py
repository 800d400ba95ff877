"""The rule that turns simulated means into an outcome. `docs/experiments.md` gives its reasons."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit
from sympy import Expr

from eigencheck.theory.arguments import Floats
from eigencheck.verification.evidence import Outcome

from .study import Cell, Sample, Study

CONFIDENCE = 0.99
RESOLUTIONS = (0.005, 0.01, 0.015, 0.02, 0.03, 0.04, 0.05, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.5)


class Interval(NamedTuple):
    """Confidence intervals, one for each entry."""

    centre: Floats
    radius: Floats

    @classmethod
    def of(cls, replicates: Floats) -> Self:
        """Student's interval with the jackknife's standard error, from the output of `study.jackknife`."""
        freedom = len(replicates) - 2
        with np.errstate(all="ignore"):
            scale = np.maximum(np.abs(replicates[0]), 1)  # A wild formula's square would overflow.
            error = scale * np.sqrt(freedom * np.var(replicates[1:] / scale, axis=0))
        return cls(replicates[0], stdtrit(freedom, (1 + CONFIDENCE) / 2) * error)

    @property
    def least(self) -> Floats:
        """The least absolute value in the interval."""
        return np.maximum(np.abs(self.centre) - self.radius, 0)

    @property
    def most(self) -> Floats:
        return np.abs(self.centre) + self.radius


class Sides(NamedTuple):
    """A statement's two sides on one sample, with shape (replicates, cells)."""

    sample: Sample
    lhs: Floats
    rhs: Floats

    @classmethod
    def of(cls, sample: Sample, lhs: Expr, rhs: Expr) -> Self:
        left, right = np.broadcast_arrays(sample.scope.value(lhs), sample.scope.value(rhs))
        left, right = (side.reshape(len(side), -1) for side in (left, right))
        if left.shape[1] != len(sample.cells):
            # The formula names a mode, where the measured quantity is one number for all modes.
            left = sample.scope.value(lhs)[..., 0]
            right = np.full(left.shape, np.nan)
        return cls(sample, left, right)


class Point(NamedTuple):
    """What is judged as one: a cell of a sample, or the mean of a group of cells."""

    sides: Sides
    members: Sequence[int]

    @property
    def cells(self) -> list[Cell]:
        return [self.sides.sample.cells[member] for member in self.members]


@lru_cache(maxsize=1024)
def _groups(sample: Sample) -> list[list[int]]:
    members: dict[Hashable, list[int]] = {}
    for index, cell in enumerate(sample.cells):
        members.setdefault(("alone", index) if cell.group is None else cell.group, []).append(index)
    return list(members.values())


@dataclass(frozen=True)
class Stage:
    """A statement's gaps at one size."""

    size: int
    sides: Sequence[Sides]
    gap_between: Callable[[Floats, Floats], Floats]

    @cached_property
    def points(self) -> list[Point]:
        return [Point(sides, members) for sides in self.sides for members in _groups(sides.sample)]

    @cached_property
    def gaps(self) -> Interval:
        intervals = []
        with np.errstate(all="ignore"):
            for sample, lhs, rhs in self.sides:
                gaps = self.gap_between(lhs, rhs)
                if len(groups := _groups(sample)) < len(sample.cells):
                    gaps = np.stack([gaps[:, members].mean(axis=1) for members in groups], axis=1)
                intervals.append(Interval.of(gaps))
        return Interval(*map(np.concatenate, zip(*intervals, strict=True)))

    @property
    def undefined(self) -> Point | None:
        """A point where the formula has no finite value."""
        if all(np.isfinite(sides.rhs[0]).all() for sides in self.sides):
            return None
        return next(
            point for point in self.points if not np.isfinite(point.sides.rhs[0, point.members]).all()
        )

    def scaled(self, factor: float) -> "Stage":
        return Stage(
            self.size, [each._replace(rhs=factor * each.rhs) for each in self.sides], self.gap_between
        )


def compare(study: Study, lhs: Expr, rhs: Expr) -> list[Stage]:
    return [
        Stage(size, [Sides.of(sample, lhs, rhs) for sample in samples], study.gap)
        for size, samples in study.stages.items()
    ]


def rejects(stages: Sequence[Stage], tolerance: float) -> bool:
    """A gap lies wholly outside the tolerance, and is not one that more samples would close.

    A correction of order 1/n changes no limit, however large its constant. So the gap must also have
    fallen more slowly than 1/√n from the size before.
    """
    *_, before, last = stages
    if last.undefined:
        return True
    least = last.gaps.least
    closing = least < np.abs(before.gaps.centre) * math.sqrt(before.size / last.size)
    return bool(np.any((least > tolerance) & ~closing))


def decide(stages: Sequence[Stage], tolerance: float, rival: Sequence[Stage]) -> tuple[Outcome, str]:
    """The outcome for an estimate and, if it is undecided, the reason."""
    first, last = stages[0].gaps, stages[-1].gaps
    if rejects(stages, tolerance):
        return Outcome.REFUTES, ""
    if last.least.max() > tolerance:
        return Outcome.UNDECIDED, "The gap is outside the tolerance, but is still closing as the size grows."
    if not last.most.max() <= tolerance:
        return Outcome.UNDECIDED, "A confidence interval of the gap crosses the tolerance."
    if not np.any(first.least > last.most):
        return (
            Outcome.UNDECIDED,
            "The gap is inside the tolerance, but is not seen to shrink as the size grows.",
        )
    if not rejects(rival, tolerance):
        return Outcome.UNDECIDED, "The same data do not reject a wrong formula."
    return Outcome.SUPPORTS, ""


def resolution(stages: Sequence[Stage], tolerance: float) -> float | None:
    """The least round error, as a factor on the formula either way, that these data reject."""
    for error in RESOLUTIONS:
        wrong = ([stage.scaled(factor) for stage in stages[-2:]] for factor in (1 - error, 1 + error))
        if error > tolerance and all(rejects(each, tolerance) for each in wrong):
            return error
    return None


def observe(stage: Stage) -> Outcome:
    """The outcome for an inequality whose gaps are positive where it holds."""
    centre, radius = stage.gaps
    if stage.undefined or (centre + radius < 0).any():
        return Outcome.REFUTES
    return Outcome.SUPPORTS if (centre - radius > 0).all() else Outcome.UNDECIDED
