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
    from ..report.loading import load_report

    paths = [file / "report.json" if file.is_dir() else file for file in files]
    reports = {path: load_report(path) for path in paths}

    from ..papers import installed_papers
    from ..report.merge import merge
    from ..report.pages import write_report
    from ..verification.runner import paper_record

    papers = installed_papers()
    for each in reports.values():
        # Release 0.1 stored only the ids of the papers.
        sources = {claim.source for claim in each.claims}
        each.papers = each.papers or [paper_record(paper) for paper in papers if paper.id in sources]

    first = paths[0]
    folder = out or (first.parent if first.name == "report.json" else first.with_name(f"{first.stem}-report"))
    saved = folder / "report.json"
    # A merge keeps all of its first file, but only the evidence of the others.
    if not same_file(saved, first) and any(same_file(saved, path) for path in paths):
        raise InputError(f"the merged report would replace the input {saved}: choose another --out")
    if len(reports) > 1:
        write_report(merge(reports), folder, papers)
    else:
        write_report(reports[first], folder, papers, saved=first)
    typer.echo(f"Wrote {folder / 'report.html'}, with report.md, report.json and errata.tex beside it.")
