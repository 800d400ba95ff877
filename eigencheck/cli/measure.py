"""`eigencheck measure`."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import InputError
from . import options

if TYPE_CHECKING:
    from ..measurement.interpolation import SweepFit
    from ..measurement.labels import LabelKind
    from ..measurement.result import Measurement

SOURCE, RAW_DATA = "What to measure", "With --data"
DEFAULT_SAMPLES = 4000


def _option(name: str, metavar: str, panel: str, text: str, default: str | bool = False) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel=panel, show_default=default)


def measure(
    *,
    kernel: Annotated[
        str | None,
        _option(
            "--kernel",
            "FILE|NAME",
            SOURCE,
            "A kernel matrix (.npy, .npz, CSV). With --data: ntk (default), nngp, rbf, laplace or myrtle.",
        ),
    ] = None,
    labels: Annotated[
        Path | None, _option("--labels", "FILE", SOURCE, "Classes, one-hot rows or real values.")
    ] = None,
    data: Annotated[
        str | None,
        _option(
            "--data",
            "PATH|digits",
            SOURCE,
            "A folder with (Fashion-)MNIST, CIFAR-10 or SVHN; a file with a row for each point; or 'digits'.",
        ),
    ] = None,
    learning_curve: Annotated[
        Path | None,
        _option(
            "--learning-curve", "FILE", SOURCE, "Results at hand: n, kappa, test_mse and optionally test_sem."
        ),
    ] = None,
    ridge_sweep: Annotated[
        Path | None,
        _option(
            "--ridge-sweep",
            "FILE",
            SOURCE,
            "For Lemma 10: test_mse, train_mse and optionally relative_noise.",
        ),
    ] = None,
    noise: Annotated[
        float | None, _option("--noise", "σ²", SOURCE, "Label noise variance.", "estimated")
    ] = None,
    labels_as: Annotated[
        Literal["auto", "classes", "values"] | None,
        _option("--labels-as", "auto|classes|values", SOURCE, "How to read whole numbers.", "auto"),
    ] = None,
    seed: Annotated[
        int, typer.Option("--seed", min=0, help="Chooses the subsets.", rich_help_panel=SOURCE)
    ] = 0,
    samples: Annotated[
        int | None, _option("--samples", "M", RAW_DATA, "Use at most this many points.", str(DEFAULT_SAMPLES))
    ] = None,
    depth: Annotated[
        int | None, _option("--depth", "LAYERS", RAW_DATA, "Of the network.", "1; myrtle 10")
    ] = None,
    bandwidth: Annotated[
        float | None, _option("--bandwidth", "H", RAW_DATA, "Of rbf and laplace.", "median distance")
    ] = None,
    image_size: Annotated[
        int | None, _option("--image-size", "SIDE", RAW_DATA, "Shrink the images first.")
    ] = None,
    checkpoint: Annotated[
        Path | None,
        _option("--checkpoint", "DIR", RAW_DATA, "Keep finished tiles of the kernel here, and resume."),
    ] = None,
    n: Annotated[
        list[str] | None,
        _option("--n", "VALUES", options.SWEEP, "Training samples to forecast.", "M, 2M, 4M"),
    ] = None,
    k: options.Features = None,
    ridge: Annotated[
        list[str] | None,
        _option("--ridge", "VALUES", options.SWEEP, "δ in K + δI, or 'optimal'.", "0,optimal"),
    ] = None,
    output_format: Annotated[
        Literal["table", "json"],
        typer.Option("--format", case_sensitive=False, help="How to print.", rich_help_panel=options.OUTPUT),
    ] = "table",
    plot: Annotated[
        Path | None,
        _option("--plot", "FILE", options.OUTPUT, "Draw the fits and forecasts: .png, .svg or .pdf."),
    ] = None,
    save_task: Annotated[
        Path | None,
        _option(
            "--save-task", "FILE", options.OUTPUT, "Write the task (.json, .npz) for predict --spectrum."
        ),
    ] = None,
) -> None:
    """Measure α and β of a kernel and labels, and say whether and how much to regularise.

    Example: eigencheck measure --data digits --plot digits.png
    """
    from .measure_summary import print_json, print_text
    from .sweep import Sweep

    if plot is not None:
        from ..report.figures import check_suffix

        check_suffix(plot)
    sweep = Sweep.parse(n or ["1"], k, ridge or ["0,optimal"])
    raw = {
        "samples": samples,
        "depth": depth,
        "bandwidth": bandwidth,
        "image_size": image_size,
        "checkpoint": checkpoint,
    }
    if data is None:
        _refuse(raw, "needs --data")
    if learning_curve is not None:
        others = {"kernel": kernel, "labels": labels, "data": data, "labels_as": labels_as}
        _refuse(others, "cannot go with --learning-curve")
        source, result = str(learning_curve), _from_curve(learning_curve, noise)
    else:
        if data is not None:
            source, matrix, values = _from_data(data, labels, (kernel or "ntk").lower(), seed, **raw)
        elif kernel is not None and labels is not None:
            source, (matrix, values) = kernel, _from_files(Path(kernel), labels)
        else:
            raise InputError(
                "give --kernel FILE --labels FILE, or --data, or --learning-curve FILE. Try --data digits"
            )
        result = _measure(matrix, values, noise, labels_as or "auto", seed)

    fits = [] if ridge_sweep is None else _compare(result, ridge_sweep)
    if n is None:
        sweep = Sweep.parse([str(result.samples * factor) for factor in (1, 2, 4)], k, ridge or ["0,optimal"])
    grid = sweep.predict(result.task, None, None)
    forecast = result.predict(grid.n, grid.k, grid.ridge)
    (print_json if output_format == "json" else print_text)(source, result, forecast, fits)
    if save_task is not None:
        result.task.save(save_task)
    if plot is not None:
        from ..measurement.plotting import all_plots
        from ..report.figures import save

        save(all_plots(result, fits), plot)


def _refuse(given: Mapping[str, object], reason: str) -> None:
    for name, value in given.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} {reason}")


def _measure(
    kernel: Any, labels: Any, noise: float | None, labels_as: "LabelKind", seed: int
) -> "Measurement":
    from ..measurement.measure import measure

    return measure(kernel, labels, noise, labels_as=labels_as, seed=seed)


def _from_files(kernel: Path, labels: Path) -> tuple[Any, Any]:
    from ..measurement.arrays import KERNEL_NAMES, read_labels, read_matrix

    if not kernel.suffix and not kernel.exists():
        raise InputError(
            f"there is no file {kernel}. If that is a kernel's name, give the points with --data"
        )
    matrix = read_matrix(kernel, KERNEL_NAMES)
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise InputError(
            f"{kernel} has shape {matrix.shape}, but a kernel must be square. "
            "Is it truncated, or raw data for --data?"
        )
    return matrix, read_labels(labels, len(matrix))


def _from_data(
    data: str, labels: Path | None, kernel: str, seed: int, *, samples: Any, image_size: Any, **settings: Any
) -> tuple[str, Any, Any]:
    from rich.console import Console
    from rich.progress import track

    from ..measurement.arrays import POINT_NAMES, read_labels, read_matrix
    from ..measurement.datasets import Dataset, digits, read_dataset
    from ..measurement.kernels import kernel_matrix
    from ..measurement.screening import FEWEST_SAMPLES, MOST_SAMPLES

    samples = DEFAULT_SAMPLES if samples is None else samples
    if not FEWEST_SAMPLES <= samples <= MOST_SAMPLES:
        raise InputError(f"--samples is {samples}, but must be from {FEWEST_SAMPLES} to {MOST_SAMPLES:,}")
    path = Path(data)
    if own := path.is_file():
        if labels is None:
            raise InputError("--data FILE needs --labels FILE")
        points = read_matrix(path, POINT_NAMES)
        whole = Dataset(data, points, read_labels(labels, len(points) if points.ndim else 0))
    else:
        whole = digits() if data.lower() == "digits" and not path.exists() else read_dataset(path)
        _refuse({"labels": labels}, f"cannot go with {whole.name}, which has its own")
    chosen = whole.sampled(samples, seed)
    chosen = chosen if image_size is None else chosen.resized(image_size)
    chosen = chosen if own else chosen.standardised()

    console = Console(stderr=True)
    progress = partial(
        track, description="kernel", console=console, transient=True, disable=not console.is_terminal
    )
    matrix = kernel_matrix(kernel, chosen.points, progress=progress, **settings)
    return (
        f"{whole.name}, {len(matrix):,} of {len(whole.points):,} points, {kernel} kernel",
        matrix,
        chosen.labels,
    )


def _from_curve(path: Path, noise: float | None) -> "Measurement":
    from ..measurement.measure import measure_curve
    from ..tables import read_table

    aliases = {"samples": "n", "κ": "kappa", "test": "test_mse", "test_error": "test_mse", "sem": "test_sem"}
    table = read_table(path, ["n", "kappa", "test_mse"], ["test_sem"], aliases)
    columns = table.columns
    with table.blamed(test="test_mse"):
        return measure_curve(
            columns["n"], columns["kappa"], columns["test_mse"], columns.get("test_sem"), noise
        )


def _compare(result: "Measurement", path: Path) -> list["SweepFit"]:
    from ..tables import read_table

    aliases = {f"{part}{ending}": f"{part}_mse" for part in ("test", "train") for ending in ("", "_error")}
    table = read_table(path, ["test_mse", "train_mse"], ["relative_noise"], aliases)
    columns = table.columns
    with table.blamed(test="test_mse", train="train_mse", added_noise="relative_noise"):
        return result.compare_sweep(
            columns["test_mse"], columns["train_mse"], columns.get("relative_noise", 0.0)
        )
