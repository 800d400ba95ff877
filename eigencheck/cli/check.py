"""`eigencheck check`: judge a statement or a paper of one's own."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError


def check(
    statement: Annotated[
        str,
        typer.Argument(
            metavar="STATEMENT|FILE.py",
            help="Two formulas joined by =, <, <=, >, >=, -> or ~; or a file of claims, which is run.",
        ),
    ],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="What is assumed, as in 'x > 0, m integer, x -> oo'."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="kernel, random-features or power-law.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Folder for a file's report.", show_default="reports/latest/PAPER"),
    ] = None,
) -> None:
    """Judge a statement or a paper. Exit status: 0 holds, 1 refuted, 2 bad input, 3 undecided."""
    from ..verification.verdicts import exit_code

    if statement.endswith(".py"):
        from .verify import check_paper

        if given or model:
            raise InputError("--given and --model go with a statement; in a file, each statement has its own")
        raise typer.Exit(check_paper(statement, out))
    if out:
        raise InputError("--out goes with a file, since a single statement has no report")
    from .. import checking

    result = checking.check(statement, ", ".join(given or []), model)
    typer.echo(result)
    raise typer.Exit(exit_code(result.verdict, result.disagreement))
