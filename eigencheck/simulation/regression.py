"""Trials of one regression: one task, n and k, at any number of ridges."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..theory.arguments import Floats, Mask
from ..theory.task import Task
from . import host
from .bidiagonal import Draws, State
from .devices import Advance
from .levels import Levels
from .modes import Modes, mode_count, modes_of
from .ridges import Bidiagonal, fit
from .tail import rounded_size, shortened

# Saved runs name this number. Raise it with any change that gives a seed other trials.
METHOD = 1
# A ridge is solved when the bound on its predictor's error is this fraction of the predictor's own error.
TOLERANCE = 3e-4
# Steps between two looks at the error bound.
CHUNK = 16
# From here up a ridge, relative to the largest eigenvalue, leaves the weights at zero to any precision.
ENDLESS_RIDGE = 1e100


def stream(seed: int, n: float, k: float, block: int) -> np.random.Generator:
    """The random numbers of one block of trials."""
    key = np.array([n, k, block], "<f8").view("<u4").tolist()
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


class Regression:
    """The task is rescaled to a largest eigenvalue of 1 and labels of variance 1."""

    def __init__(self, task: Task, n: float, k: float, ridges: Floats) -> None:
        self.n, self.k, self.sides = n, k, 1 if k == math.inf else 2
        size = rounded_size(min(n, k, task.rank))
        eigenvalues, counts, power, unlearnable = shortened(task.with_noise(0), size)
        if not eigenvalues.size:
            # A kernel of zeros learns nothing, as any kernel does under an endless ridge.
            eigenvalues, counts, power, ridges = np.ones(1), np.ones(1), np.zeros(1), ridges + np.inf
        self.variance = power.sum() + unlearnable + task.noise
        shares = np.r_[unlearnable + task.noise, power] / self.variance if self.variance else np.r_[1, power]
        self.levels = Levels(eigenvalues / eigenvalues[0], counts, shares[1:], shares[0])
        with np.errstate(over="ignore"):
            self.ridges = np.minimum(ridges / eigenvalues[0], ENDLESS_RIDGE)
        self.rank = int(min(n, k, counts.sum()))
        self.floor = self._floor()
        # So many trials share a stream of random numbers, and are never parted.
        self.block = 32 if size <= 64 else 8 if size <= 256 else 4 if size <= 1024 else 1
        self.expected_steps = self._expected_steps()
        self.cost = self.sides * self.expected_steps * float(math.prod(self.shape(self.expected_steps)))

    def _floor(self) -> float:
        """About the least nonzero eigenvalue of ΨᵀΨ, or less: a × b Gaussians stretch by √a − √b or more."""
        eigenvalues, counts, root = self.levels.eigenvalues, self.levels.counts, math.sqrt(self.rank)
        data, features = (math.sqrt(self.n) - root) ** 2, (1 - root / math.sqrt(self.k)) ** 2
        if self.rank == counts.sum():
            return float(eigenvalues[-1] * data * features)
        leading, separate = eigenvalues * np.maximum(np.sqrt([np.cumsum(counts), counts]) - root, 0) ** 2
        return float(
            max(leading.max(), separate.sum()) * (features if self.rank == self.n else data / self.k)
        )

    def _expected_steps(self) -> int:
        """A guess: a step for each large eigenvalue, and Chebyshev's bound for those that remain."""
        eigenvalues, counts = self.levels.eigenvalues, self.levels.counts
        remaining = np.cumsum((eigenvalues * counts)[::-1])[::-1]
        largest = self.n * (eigenvalues + remaining / self.rank)
        with np.errstate(divide="ignore", over="ignore"):
            condition = largest / (self.ridges.min() + self.floor)
        steps = np.cumsum(counts) - counts + np.sqrt(condition) * math.log(1 / TOLERANCE) / 2
        return int(min(steps.min(), self.rank)) + 1

    def shape(self, steps: int) -> tuple[int, int]:
        """The rows and columns of a basis with room for so many steps."""
        unit = max(CHUNK if self.rank < CHUNK else 2 * CHUNK, 2 ** (steps.bit_length() - 2))
        room = -(-steps // unit) * unit
        return room, mode_count(self.levels, self.sides * room)

    def block_bytes(self, steps: int) -> float:
        room, width = self.shape(steps)
        # While the two bases grow, the old ones and two copies of the new are alive.
        numbers = (6 * room + 4 * CHUNK) * width + 4 * room * room + 12 * room * self.ridges.size
        return 8.0 * self.block * int(numbers)

    def require_memory(self, steps: int, blocks: int, free: float) -> float:
        needed = blocks * self.block_bytes(steps)
        host.require_memory(needed, free, f"n = {self.n:g}, k = {self.k:g} takes about {steps:,} steps and")
        return needed

    def run(self, seed: int, blocks: Sequence[int], wanted: Mask, advance: Advance, free: float) -> Floats:
        """The `wanted` trials of these blocks, with shape (3, trials, ridges).

        The three are the test error, the train error, and the relative rounding error of the first's root.
        """
        streams = [stream(seed, self.n, self.k, block) for block in blocks]
        unsolved = np.outer(wanted, np.ones(self.ridges.size, bool))
        results = np.zeros((3, *unsolved.shape))
        no_rows: Any = np.zeros((wanted.size, 0, 0))
        target: Any = np.tile(np.sqrt(np.r_[self.levels.unlearnable, self.levels.power]), (wanted.size, 1))
        state, matrix = State(target, no_rows, no_rows), Bidiagonal(target[:, :0], target[:, :0], no_rows)
        for first in range(0, self.rank + 1, CHUNK):
            last = min(first + CHUNK, self.rank + 1)
            if last > matrix.alpha.shape[1]:
                self.require_memory(last, len(blocks), free)
                room, width = self.shape(last)
                modes = modes_of(self.levels, self.sides * room)
                state = State(*map(_grown, state, [(width,), (room, width), (room, width)]))
                matrix = Bidiagonal(*map(_grown, matrix, [(room,), (room,), (room, room)]))
            draws = self._draw(streams, modes, first, last)
            state, record = advance(state, draws, unsolved.any(axis=1) * (last - first), first, modes.roots)
            revealed, chi = np.asarray(record)[:, : last - first], draws.chi[:, : last - first]
            matrix.predictors[:, first:last] = revealed[:, :, :-1]
            matrix.beta[:, first:last] = chi[:, :, 0] * np.diagonal(revealed, first, 1, 2)
            matrix.alpha[:, first:last] = revealed[:, :, -1] * chi[:, :, 1:].prod(axis=2)
            self._settle(matrix, last, unsolved, results)
            if not unsolved.any():
                break
        results[:2] *= self.variance
        return results[:, wanted]

    def _draw(self, streams: Sequence[np.random.Generator], modes: Modes, first: int, last: int) -> Draws:
        vectors = self.sides * (last - first)
        chi: Any = np.zeros((len(streams), self.block, CHUNK, self.sides))
        fresh: Any = np.empty((len(streams), self.block, CHUNK * self.sides, modes.roots.size))
        hidden_rows = np.array([self.n, self.k])[: self.sides] - np.arange(first, last)[:, None]
        for stream, block_chi, block_fresh in zip(streams, chi, fresh, strict=True):
            modes.draw(stream, self.sides * first, block_fresh[:, :vectors])
            squares = 2 * stream.standard_gamma(hidden_rows / 2, (self.block, *hidden_rows.shape))
            block_chi[:, : last - first] = np.sqrt(squares)
        draws = Draws(
            chi.reshape(-1, CHUNK, self.sides), fresh.reshape(-1, CHUNK, self.sides, modes.roots.size)
        )
        for values in draws:
            values[:, : last - first, 1:] /= math.sqrt(self.k)
        return draws

    def _settle(self, matrix: Bidiagonal, steps: int, unsolved: Mask, results: Floats) -> None:
        """Record each trial and ridge the first time that it is solved, so that none depends on another."""
        trials, ridges = unsolved.any(axis=1), unsolved.any(axis=0)
        revealed = Bidiagonal(
            matrix.alpha[trials, :steps],
            matrix.beta[trials, :steps],
            matrix.predictors[trials, :steps, :steps],
        )
        with np.errstate(all="ignore"):
            found = fit(revealed, self.ridges[ridges], self.n, self.floor, self.rank == self.n)
        latest = np.array(found[:3])
        failed = ~np.isfinite(latest).all(axis=0)
        latest[:, failed] = [[0], [0], [np.inf]]
        rows, columns = place = np.ix_(trials, ridges)
        solved = unsolved[place] & (failed | (steps > self.rank) | (found.truncation <= TOLERANCE))
        results[:, rows, columns] = np.where(solved, latest, results[:, rows, columns])
        unsolved[place] &= ~solved


def _grown(array: Any, shape: tuple[int, ...]) -> Any:
    """Each trial's entries, padded with zeros to `shape`."""
    larger = np.zeros((len(array), *shape))
    larger[tuple(map(slice, array.shape))] = array
    return larger
