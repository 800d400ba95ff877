"""Options that several commands share: a task, and the values of n, k and ridge to sweep."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ..errors import InputError

if TYPE_CHECKING:
    from ..theory.task import Task

TASK, SWEEP, OUTPUT = "Task", "Sweep: a value, a list A,B,C or a log-spaced range START:STOP:COUNT", "Output"

Alpha = Annotated[
    float | None, typer.Option("--alpha", help="Eigenvalues decay as i^-alpha.", rich_help_panel=TASK)
]
Beta = Annotated[
    float | None, typer.Option("--beta", help="Target power decays as i^-beta.", rich_help_panel=TASK)
]
Modes = Annotated[
    float | None,
    typer.Option("--modes", help="End the power law here.", show_default="endless", rich_help_panel=TASK),
]
Spectrum = Annotated[
    Path | None,
    typer.Option(
        "--spectrum",
        metavar="FILE",
        help="CSV, Excel or NumPy: eigenvalue, target_power and optionally multiplicity. Or a saved task.",
        rich_help_panel=TASK,
    ),
]
Noise = Annotated[
    float | None,
    typer.Option("--noise", help="Label noise variance σ².", show_default="0", rich_help_panel=TASK),
]
RelativeNoise = Annotated[
    float | None,
    typer.Option(
        "--relative-noise",
        help="σ² as a multiple of the noiseless, ridgeless kernel risk at each n.",
        rich_help_panel=TASK,
    ),
]
Samples = Annotated[
    list[str], typer.Option("--n", metavar="VALUES", help="Training samples.", rich_help_panel=SWEEP)
]
Features = Annotated[
    list[str] | None,
    typer.Option(
        "--k",
        metavar="VALUES",
        help="Random features; inf is kernel regression.",
        show_default="inf",
        rich_help_panel=SWEEP,
    ),
]
Ridges = Annotated[
    list[str] | None,
    typer.Option(
        "--ridge",
        metavar="VALUES",
        help="δ in K + δI, or 'optimal' for the one with the least predicted test error.",
        show_default="0",
        rich_help_panel=SWEEP,
    ),
]
RowFormat = Literal["table", "csv", "json"]
Format = Annotated[
    RowFormat, typer.Option("--format", case_sensitive=False, help="How to print.", rich_help_panel=OUTPUT)
]
PlotFile = Annotated[
    Path | None,
    typer.Option(
        "--plot", metavar="FILE", help="Draw the sweep: .png, .svg or .pdf.", rich_help_panel=OUTPUT
    ),
]


def whole_number(text: str | int) -> int:
    """A `parser` for counts, so that 1e3 is as good as 1000."""
    try:
        if (value := float(text)).is_integer():
            return int(value)
    except ValueError:
        pass
    raise typer.BadParameter(f"{text!r} is not a whole number, such as 1000 or 1e3")


@contextmanager
def saying_what_is_read() -> Iterator[None]:
    """The library only logs what it reads. A command says it on standard error."""
    log, handler = logging.getLogger("eigencheck.tables"), logging.StreamHandler()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def task_from(
    alpha: float | None, beta: float | None, modes: float | None, spectrum: Path | None, noise: float | None
) -> "Task":
    from ..theory.task import Task

    if spectrum is not None and (alpha, beta, modes) != (None, None, None):
        raise InputError("--spectrum replaces --alpha, --beta and --modes: give one or the other")
    if spectrum is not None:
        with saying_what_is_read():
            task = Task.load(spectrum)
    elif alpha is not None and beta is not None:
        task = Task.powerlaw(alpha, beta, modes)
    else:
        raise InputError("give a task: both --alpha and --beta, or --spectrum FILE")
    return task if noise is None else task.with_noise(noise)
