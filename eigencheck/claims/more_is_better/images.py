"""The real-data panels of Figures 1, 2, 5 and 7, added to the evidence when `verify` has a data folder.

Real images are not the Gaussian model, so these panels show how far its results carry. They say whether they
agree, and never change an outcome.
"""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...measurement.datasets import Dataset, read_dataset
from ...measurement.kernels import kernel_matrix, relu_features
from ...measurement.labels import targets_from
from ...measurement.measure import measure
from ...measurement.plotting import direct_plots, exponent_plots, sweep_plot
from ...measurement.threads import threads_for
from ...plots import Axis, Curves, Series, percent, rounded
from ...simulation.host import one_blas_thread
from ...theory.arguments import Floats
from ...verification.evidence import Illustration, Table
from ...verification.witness import Profile

# Agreement is counted against these. The first is wider, since those estimates are scaled to no point.
FEATURES_TOLERANCE, LEMMA_TOLERANCE = 0.1, 0.05
N, TEST_POINTS, FEATURE_RIDGES = 256, 744, np.array([1e-3, 1e-1, 1.0])
ADDED_NOISES = 0, 1, 5, 50
# Appendix A's things that one can ride.
CIFAR_POSITIVE = 0, 1, 7, 8, 9
MYRTLE_SIDE, MYRTLE_POINTS = 8, 600


@dataclass(frozen=True)
class Sizes:
    points: int
    most_features: int
    trials: int


SIZES = {"quick": Sizes(2000, 2048, 16), "paper": Sizes(4000, 8192, 45)}


@cache
def feature_panels(folder: Path, profile: Profile, seed: int) -> tuple[Illustration, Illustration]:
    sizes = SIZES[profile]
    return random_features(read_dataset(folder).sampled(sizes.points, seed).standardised(), sizes, seed)


@cache
def lemma_panels(folder: Path, profile: Profile, seed: int) -> list[Illustration]:
    data = read_dataset(folder).sampled(SIZES[profile].points, seed)
    panels = [ridge_sweeps(data.standardised(), "ntk", seed)]
    if profile == "paper":
        small = data.sampled(MYRTLE_POINTS, seed).resized(MYRTLE_SIDE).standardised()
        panels.append(ridge_sweeps(small, "myrtle", seed))
    return panels


def random_features(data: Dataset, sizes: Sizes, seed: int) -> tuple[Illustration, Illustration]:
    """Figure 1, for test and for train error: random ReLU features against equations 3 and 4."""
    if len(data.labels) < N + TEST_POINTS:
        raise InputError(f"{data.name} has {len(data.labels)} images, and {N + TEST_POINTS} are needed")
    signs = np.where(np.isin(data.labels, CIFAR_POSITIVE if data.name == "CIFAR-10" else range(5)), 1.0, -1.0)
    counts = np.unique(np.geomspace(16, sizes.most_features, 13).round().astype(int))
    measured = measure(kernel_matrix("nngp", data.points), signs, seed=seed)
    forecast = measured.predict(N, counts[:, None], FEATURE_RIDGES)

    random = np.random.default_rng(seed)
    with one_blas_thread():
        trials = np.array([_feature_trial(data.points, signs, counts, random) for _ in range(sizes.trials)])
    means, sems = trials.mean(axis=0), trials.std(axis=0, ddof=1) / np.sqrt(sizes.trials)
    method = (
        f"{data.name}, in two classes: {sizes.trials} regressions on n = {N} images with random ReLU "
        f"features. The estimates use the task that `measure` finds from the NNGP kernel of "
        f"{len(signs):,} images. A gap is a share of the test error, since the train error can be near 0."
    )

    def panels(part: int, name: str, estimate: Floats) -> Illustration:
        gaps = abs(means[part] - estimate) / means[0]
        series = []
        for column, ridge in enumerate(FEATURE_RIDGES):
            label, k = f"δ = {ridge:g}", counts.tolist()
            series.append(
                Series(label, k, rounded(means[part, :, column]), "points", rounded(sems[part, :, column]))
            )
            series.append(Series(label, k, rounded(estimate[:, column])))
        title = f"Figure 1, {data.name}: {name} and its estimate"
        plot = Curves(title, Axis("features k", "log"), Axis(name, "log"), series)
        finding = (
            f"With random ReLU features on {data.name}, the {name} {_agreement(gaps, FEATURES_TOLERANCE)}."
        )
        return Illustration(finding, method, plots=[plot])

    return panels(0, "test error", forecast.test), panels(1, "train error", forecast.train)


def _feature_trial(images: Floats, signs: Floats, counts: Floats, random: np.random.Generator) -> Floats:
    """Test and train error, with the shape (2, counts, ridges)."""
    rows = random.permutation(len(signs))[: N + TEST_POINTS]
    features, labels = relu_features(images[rows], counts[-1], int(random.integers(2**32))), signs[rows]
    errors = np.empty((2, len(counts), len(FEATURE_RIDGES)))
    for place, k in enumerate(counts):
        kernel = features[:, :k] @ features[:N, :k].T / k
        weights = np.linalg.solve(kernel[:N] + FEATURE_RIDGES[:, None, None] * np.eye(N), labels[:N])
        squares = (weights @ kernel.T - labels) ** 2
        errors[:, place] = squares[:, N:].mean(axis=1), squares[:, :N].mean(axis=1)
    return errors


def ridge_sweeps(data: Dataset, kernel_name: str, seed: int) -> Illustration:
    """Figure 5's exponents, then Figures 2 and 7: Lemma 10 against a sweep of the ridge at each noise."""
    kernel = kernel_matrix(kernel_name, data.points)
    result = measure(kernel, data.labels, noise=0, seed=seed)
    height, width = data.points.shape[1:3]
    name = f"{data.name} ({len(kernel):,} images of {height} × {width}, {kernel_name} kernel)"
    plots = exponent_plots(result) + (direct_plots(result, result.direct) if result.direct else [])
    plots = [replace(plot, title=f"Figure 5, {kernel_name}: {plot.title}") for plot in plots]
    if result.interpolation is None:
        return Illustration(f"Lemma 10 does not apply to {name}. {' '.join(result.notes)}", plots=plots)

    ridges = len(kernel) * result.curve.kappa[-1] * np.geomspace(1e-2, 1e3, 31)
    test, train = sweep_errors(kernel, targets_from(data.labels)[0], ridges, seed)
    added = np.repeat(ADDED_NOISES, len(ridges))
    fits = result.compare_sweep(test.ravel(), train.ravel(), added)
    labels = [f"added σ²_rel = {noise}" for noise in ADDED_NOISES]
    by_ridge, by_train = [], []
    for label, tests, trains in zip(labels, map(rounded, test), map(rounded, train), strict=True):
        by_ridge += [Series(label, rounded(ridges), tests), Series(label, rounded(ridges), trains, "dashed")]
        by_train.append(Series(label, trains, tests))
    figure_7 = f"Figure 7, {kernel_name}"
    plots += [
        replace(plot := sweep_plot(fits), title=f"Figure 2, {kernel_name}: {plot.title}"),
        Curves(
            f"{figure_7}: test (solid) and train (dashed)", Axis("ridge δ", "log"), Axis("error"), by_ridge
        ),
        Curves(
            f"{figure_7}: test against train", Axis("train error", "log"), Axis("test error", "log"), by_train
        ),
    ]
    rows = [
        [
            f"{fit.added_noise:g}",
            percent(fit.gaps.max()),
            f"{fit.best_ratio:.2f}",
            f"{fit.predicted_best_ratio:.2f}",
        ]
        for fit in fits
    ]
    columns = f"Added σ²_rel ({kernel_name})", "Worst gap", "Best fitting ratio", "By Theorem 2"
    agreement = _agreement(np.concatenate([fit.gaps for fit in fits]), LEMMA_TOLERANCE)
    return Illustration(
        f"On {name}, α = {result.alpha:.2f} and β = {result.beta:.2f}, and the test error {agreement}.",
        f"{name}: leave-one-out errors on one-hot labels, with noise added and the total power kept. As in "
        "Appendix D, the lemma is scaled to agree at the smallest ridge.",
        [Table(columns, rows)],
        plots,
    )


def sweep_errors(kernel: Floats, targets: Floats, ridges: Floats, seed: int) -> tuple[Floats, Floats]:
    """Leave-one-out and train errors, each of shape (noises, ridges). The first ridge sets the noise."""
    with threads_for(len(kernel)):
        values, vectors = np.linalg.eigh(kernel)
        inverses = 1 / (np.maximum(values, 0) + ridges[:, None])
        precisions = inverses @ (vectors**2).T

        def errors(labels: Floats) -> Floats:
            projections = vectors.T @ labels
            squares = np.array(
                [np.sum((vectors @ (row[:, None] * projections)) ** 2, axis=1) for row in inverses]
            )
            return np.array([np.mean(squares / precisions**2, axis=1), ridges**2 * squares.mean(axis=1)])

        unit_noise = np.random.default_rng(seed).standard_normal(targets.shape) / np.sqrt(targets.shape[1])
        variances = np.multiply(ADDED_NOISES, errors(targets)[0, 0])
        found = [errors((targets + np.sqrt(each) * unit_noise) / np.sqrt(1 + each)) for each in variances]
    test, train = np.swapaxes(found, 0, 1)
    return test, train


def _agreement(gaps: Floats, tolerance: float) -> str:
    inside = np.count_nonzero(gaps <= tolerance)
    return (
        f"is within {percent(tolerance)} of the formula at {inside} of {gaps.size} points "
        f"(median gap {percent(float(np.median(gaps)))}, worst {percent(gaps.max())})"
    )
