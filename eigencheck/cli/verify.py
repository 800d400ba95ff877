"""`eigencheck verify`: run the checks and write the report."""

import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import InputError


class Profile(StrEnum):
    quick = "quick"
    paper = "paper"


Seed = Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Seed of the random data and points.")]


def verify(
    ids: Annotated[
        list[str] | None, typer.Argument(metavar="[ID]...", help="Claims to check; by default, all.")
    ] = None,
    profile: Annotated[
        Profile, typer.Option(help="'paper' simulates at the paper's sizes and trial counts.")
    ] = Profile.quick,
    seed: Seed = 0,
    out: Annotated[Path, typer.Option(help="Folder for the report.")] = Path("reports/latest"),
    mutate: Annotated[
        bool, typer.Option("--mutate", help="Also check that perturbed formulas are refuted.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(min=1, help="With --mutate, try only this many mutants.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Folder of an image data set.")
    ] = None,
    time_limit: Annotated[
        float | None, typer.Option(min=0.001, max=1e6, help="Seconds allowed for one check.")
    ] = None,
) -> None:
    """Check the claims, and write report.html, report.md and report.json."""
    from ..report.pages import write_report
    from ..verification import runner
    from ..verification.panel import Panel
    from ..verification.registry import select
    from ..verification.witness import Run

    if sample and not mutate:
        raise InputError("--sample needs --mutate")
    select(ids or [])
    _require_writable(out)
    if data:
        from ..measurement.datasets import read_dataset

        read_dataset(data)
    run = Run(profile.value, seed, data and data.resolve())
    with Panel(time_limit or runner.TIME_LIMITS[profile]) as panel, _progress_bars() as progress:
        report = runner.verify(ids or [], run, panel, progress, (sample or math.inf) if mutate else 0)
    write_report(report, out)
    _summarise(report, everything=not ids)
    typer.echo(f"Wrote {out / 'report.html'}, report.md and report.json.")
    raise typer.Exit(runner.exit_status(report))


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"the report cannot be written to {folder}: {cause}") from None


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int], None]]:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, disable=not console.is_terminal, refresh_per_second=4) as bars:
        tasks: dict[str, TaskID] = {}

        def advance(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage, total=total)
            bars.update(tasks[stage], completed=done)
            # A log has no bars, so it gets a line at each quarter.
            if not console.is_terminal and done and 4 * done // total > 4 * (done - 1) // total:
                typer.echo(f"{stage}: {done} of {total}", err=True)

        yield advance


def _summarise(report: dict[str, Any], everything: bool) -> None:
    from ..verification.verdicts import FAILURES, Verdict

    claims = report["claims"]
    unremarkable = (Verdict.HOLDS, Verdict.DEFINITION, Verdict.OUT_OF_SCOPE)
    for claim in sorted(claims, key=lambda claim: list(Verdict).index(claim["verdict"])):
        if not everything or claim["verdict"] not in unremarkable:
            strength = f" ({claim['strength']})" if claim["verdict"] == Verdict.HOLDS else ""
            typer.echo(f"{claim['verdict'] + strength:<18} {claim['id']}: {claim['title']}")
        for owner in (claim, claim.get("correction", {})):
            for item in owner.get("evidence", ()):
                if item["outcome"] in FAILURES and item["claim"] == claim["id"]:
                    typer.echo(f"  {claim['id']}, {item['kind']}: {item['summary']}")
        if claim["disagreement"]:
            typer.echo(f"  {claim['id']}: the witnesses disagree.")
    counts = Counter(claim["verdict"] for claim in claims)
    typer.echo(f"Claims: {', '.join(f'{count} {verdict}' for verdict, count in counts.most_common())}.")
    if mutation := report.get("mutation"):
        still_true = sum(each["verdict"] == Verdict.HOLDS for each in mutation["survivors"])
        undecided = len(mutation["survivors"]) - still_true
        typer.echo(
            f"Mutants: {mutation['refuted']} of {mutation['mutants']} refuted, "
            f"{still_true} still true, {undecided} undecided. "
            f"Rewritings: {mutation['rewritings_held']} of {mutation['rewritings']} still hold."
        )
