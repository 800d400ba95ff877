"""`eigencheck report`: the pages again from saved runs, with no check repeated."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from ..files import same_file


def report(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE.json...", help="A saved report.json. Further ones are merged into it."),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Where to write the pages.",
            show_default="beside a file named report.json; for NAME.json, NAME-report/",
        ),
    ] = None,
) -> None:
    """Render a saved run again, or merge runs made on several machines."""
    from ..report.schema import load_report

    paths = [file / "report.json" if file.is_dir() else file for file in files]
    reports = {path: load_report(path) for path in paths}

    from ..report.merge import merge
    from ..report.pages import write_report

    first = paths[0]
    folder = out or (first.parent if first.name == "report.json" else first.with_name(f"{first.stem}-report"))
    saved = folder / "report.json"
    in_place = same_file(saved, first)
    # A merge keeps all of its first file, but only the evidence of the others.
    if not in_place and any(same_file(saved, path) for path in paths):
        raise InputError(f"the merged report would replace the input {saved}: choose another --out")
    if len(reports) > 1:
        write_report(merge(reports), folder)
    else:
        write_report(reports[first], folder, pages_only=in_place)
    typer.echo(f"Wrote {folder / 'report.html'}, with report.md, report.json and errata.tex beside it.")
