"""Pairs of a real table and a kernel, and their true errors by scikit-learn. Nothing here uses eigencheck."""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import cycle

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
from scipy.spatial.distance import pdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics.pairwise import euclidean_distances

from .real_tables import read

KERNELS = "rbf", "laplace", "ntk"
TEST_ROWS = 6000
# Neighbouring ridges differ by this factor. The error is so flat at its least that this costs under 1%.
RIDGE_STEP = 3


@dataclass(frozen=True)
class Pair:
    """If `scaled`, numbers are standardised and targets centred. If not, both are as published."""

    table: str
    kernel: str
    scaled: bool

    def __str__(self):
        return f"{self.table}, {self.kernel}{'' if self.scaled else ', raw'}"

    @cached_property
    def points(self):
        frame = read(self.table).iloc[:, :-1]
        numbers = frame.select_dtypes("number").astype(float)
        numbers = numbers.fillna(numbers.median())
        if self.scaled:
            numbers = (numbers - numbers.mean()) / numbers.std().replace(0, 1)
        others = [pd.get_dummies(frame[name].astype(str)) for name in frame if name not in numbers]
        return pd.concat([numbers, *others], axis=1).to_numpy(float)

    @cached_property
    def targets(self):
        column = read(self.table).iloc[:, -1]
        if column.nunique() == 2:
            targets = np.where(column == column[0], 1.0, -1.0)[:, None]
        elif pd.api.types.is_numeric_dtype(column):
            targets = column.to_numpy(float)[:, None]
        else:
            targets = pd.get_dummies(column).to_numpy(float)
        return targets - targets.mean(axis=0) if self.scaled else targets

    def matrix(self, rows, columns):
        left, right = self.points[rows], self.points[columns]
        if self.kernel == "linear":
            return left @ right.T
        if self.kernel == "ntk":
            lengths = np.outer(np.linalg.norm(left, axis=1), np.linalg.norm(right, axis=1))
            cosine = _snapped(left @ right.T / lengths)
            angle = np.pi - np.arccos(cosine)
            return lengths * (np.sqrt(1 - cosine**2) + 2 * angle * cosine) / (np.pi * left.shape[1])
        centre, bandwidth = self.points.mean(axis=0), np.median(pdist(self.points[:1000]))
        squares = euclidean_distances((left - centre) / bandwidth, (right - centre) / bandwidth, squared=True)
        squares[squares < 1e-12] = 0
        return np.exp(-squares / 2 if self.kernel == "rbf" else -np.sqrt(squares))

    def sample(self, size, draw):
        """A kernel matrix and its targets."""
        rows = np.random.default_rng([size, draw]).permutation(len(self.points))[:size]
        return self.matrix(rows, rows), self.targets[rows]


def _snapped(cosine):
    """arccos would magnify the rounding in the cosine of equal points."""
    return np.where(abs(cosine) > 1 - 1e-14, np.sign(cosine), cosine)


def pairs_of(tables):
    """For each table, one kernel on scaled columns and another on raw ones. A quarter get a linear one."""
    for place, (table, kernel) in enumerate(zip(tables, cycle(range(len(KERNELS))))):
        yield Pair(table, KERNELS[kernel], scaled=True)
        yield Pair(table, KERNELS[(kernel + 1 + place % 2) % len(KERNELS)], scaled=False)
        if place % 4 == 0:
            yield Pair(table, "linear", scaled=True)


def leave_one_out(kernel, targets, ridges):
    values, vectors = np.linalg.eigh(kernel)
    rotated, squares = vectors.T @ np.reshape(targets, (len(kernel), -1)), vectors**2
    inverses = 1 / (np.maximum(values, 0) + np.reshape(ridges, (-1, 1)))
    residuals = (vectors @ (row[:, None] * rotated) / (squares @ row)[:, None] for row in inverses)
    return np.array([np.sum(residual**2) / len(kernel) for residual in residuals])


def ridge_grid(kernel):
    return np.trace(kernel) * np.geomspace(1e-12, 100, 57)


def curve_fit_forecasts(kernel, targets, n):
    """The baseline: a n^−b + c, fitted to leave-one-out errors at the best ridge on M/16 to M points.

    The first forecast has one subset of each size. The second, a harder one to beat, averages each size
    over disjoint groups that hold all the points.
    """
    groups, errors = np.array([16, 8, 4, 2, 1]), []
    for count in groups:
        parts = np.array_split(np.arange(len(kernel)), count)
        ridges = ridge_grid(kernel) / count
        paths = [leave_one_out(kernel[np.ix_(part, part)], targets[part], ridges) for part in parts]
        errors.append([paths[0].min(), np.mean(paths, axis=0).min()])

    def law(ratio, a, b, c):
        return a * ratio**-b + c

    def forecast(errors):
        relative, bounds = errors / errors[-1], (0, (np.inf, 4, np.inf))
        fitted, _ = curve_fit(
            law, 1 / groups, relative, (0.5, 0.5, 0.5), relative, bounds=bounds, maxfev=10_000
        )
        return errors[-1] * law(n / len(kernel), *fitted)

    return [forecast(column) for column in np.transpose(errors)]


def true_error(pair, n, splits):
    """The least error of `KernelRidge` on held-out rows, over ridges, as a mean over splits."""
    kernel, targets = pair.sample(min(n, 1000), draw=0)
    ridges = ridge_grid(kernel)
    start, smallest = ridges[leave_one_out(kernel, targets, ridges).argmin()], ridges[0]
    data = []
    for split in range(splits):
        rows = np.random.default_rng([n, split, 1]).permutation(len(pair.points))
        train, test = rows[:n], rows[n : n + TEST_ROWS]
        data.append(
            (pair.matrix(train, train), pair.targets[train], pair.matrix(test, train), pair.targets[test])
        )

    @cache
    def error(step):
        model = KernelRidge(alpha=max(start * RIDGE_STEP**step, smallest), kernel="precomputed")
        squares = ((model.fit(kernel, y).predict(cross) - answers) ** 2 for kernel, y, cross, answers in data)
        return np.mean([square.sum(axis=1).mean() for square in squares])

    step, direction = 0, 1 if error(1) < error(0) else -1
    while error(step + direction) < 0.999 * error(step):
        step += direction
    return min(error(step), error(step + direction))
