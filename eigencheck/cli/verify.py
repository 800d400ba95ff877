"""`eigencheck verify`: run the checks and write the report."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..errors import InputError
from ..files import replacing
from ..simulation import process
from .options import saying_what_is_read

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint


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
    device: Annotated[
        Literal["auto", "cpu", "gpu"],
        typer.Option(case_sensitive=False, help="Where to simulate. auto takes a GPU if there is one."),
    ] = "auto",
    only: Annotated[
        str | None,
        typer.Option(metavar="WITNESS", help="Ask one witness, and write only a report.json, to be merged."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Folder for the report.", show_default="reports/latest, or reports/latest/WITNESS"),
    ] = None,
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
    from ..report.ownership import require_replaceable
    from ..verification import runner
    from ..verification.panel import Panel
    from ..verification.registry import select
    from ..verification.verdicts import DONE, FAILED
    from ..verification.witness import Run

    if sample and not mutate:
        raise InputError("--sample needs --mutate")
    if only and mutate:
        raise InputError("--mutate needs every witness, so it cannot go with --only")
    select(ids or [])
    witnesses = [_witness(only)] if only else None
    process.keep_compiled_programs()
    if device == "gpu":
        process.take_gpu_memory_as_needed()
        from ..simulation.devices import choose

        choose(device)
    out = out or Path("reports/latest", only or "")
    _require_writable(out)
    if only:
        _require_no_other_report(out)
    else:
        require_replaceable(out)
    if data:
        from ..measurement.datasets import read_dataset

        with saying_what_is_read():
            read_dataset(data)
    run = Run(profile.value, seed, data and data.resolve(), device=device)
    with Panel(time_limit or runner.TIME_LIMITS[profile], witnesses) as panel, _progress_bars() as progress:
        report = runner.verify(ids or [], run, panel, progress, (sample or math.inf) if mutate else 0)
    if only:
        _write_evidence(report, out)
        # The other witnesses' claims are undecided here, which is no fault of this run.
        raise typer.Exit(FAILED if runner.exit_status(report) == FAILED else DONE)
    from ..report.pages import write_report

    write_report(report, out)
    _summarise(report, everything=not ids)
    typer.echo(f"Wrote {out / 'report.html'}, report.md and report.json.")
    raise typer.Exit(runner.exit_status(report))


def _witness(name: str) -> "EntryPoint":
    from ..verification.registry import witness_entry_points

    known = {each.name: each for each in witness_entry_points()}
    if name not in known:
        raise InputError(f"--only is {name!r}, but must be one of {', '.join(known)}")
    return known[name]


def _require_no_other_report(folder: Path) -> None:
    """One witness's evidence replaces nothing but an earlier run of that kind."""
    path = folder / "report.json"
    with suppress(OSError, ValueError, TypeError, KeyError):
        if not path.exists() or json.loads(path.read_bytes())["run"]["evidence_only"]:
            return
    raise InputError(f"{path} was not written with --only, so it is left as it is: choose another --out")


def _write_evidence(report: dict[str, Any], folder: Path) -> None:
    """The pages are left to the machine that merges it, so this one needs none of their libraries."""
    from ..verification.verdicts import FAILURES

    report["run"]["evidence_only"] = True
    with suppress(OSError, ValueError):
        report["benchmarks"] = json.loads((folder / "benchmarks.json").read_bytes())
    with replacing(folder / "report.json") as scratch:
        scratch.write_text(json.dumps(report, ensure_ascii=False) + "\n", encoding="utf-8")
    outcomes: Counter[str] = Counter()
    for claim in report["claims"]:
        for item in (*claim["evidence"], *claim.get("correction", {}).get("evidence", ())):
            if item["claim"] == claim["id"]:
                outcomes[item["outcome"]] += 1
                if item["outcome"] in FAILURES:
                    typer.echo(f"{claim['id']}, {item['kind']}: {item['summary']}")
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()) or "none"
    typer.echo(f"Evidence: {counts}. Device: {report['run']['device']}. Time: {report['run']['seconds']} s.")
    typer.echo(f"Wrote {folder / 'report.json'}. `eigencheck report` merges it into a full run.")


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
