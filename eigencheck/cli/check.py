"""`eigencheck check`: judge a statement of one's own."""

from typing import Annotated

import typer


def check(
    statement: Annotated[
        str, typer.Argument(metavar="STATEMENT", help="Two formulas joined by =, <, <=, >, >=, -> or ~.")
    ],
    given: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help="What is assumed, as in 'x > 0, m integer, x -> oo'."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(metavar="NAME", help="kernel, random-features or power-law.")
    ] = None,
) -> None:
    """Judge STATEMENT. Exits with 0 if it holds, 1 if it is refuted, 2 on bad input and 3 if undecided."""
    from .. import checking
    from ..verification.verdicts import exit_code

    result = checking.check(statement, ", ".join(given or []), model)
    typer.echo(result)
    raise typer.Exit(exit_code(result.verdict, result.disagreement))
