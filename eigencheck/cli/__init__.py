"""The `eigencheck` command: argument parsing and printing only.

Each command imports its work inside its function, so that `--help` and `predict` start quickly.
"""

import sys

import typer

from ..errors import InputError
from ..process import suit_computer_algebra
from . import check, claims, measure, predict, report, simulate, verify
from .sum import sum_command

BAD_INPUT = 2

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def _describe() -> None:
    """Check 'More is Better in Modern Machine Learning' or your own paper, and use the risk estimates."""


app.command()(verify.verify)
app.command("list")(claims.list_claims)
app.command()(claims.show)
# A formula may begin with a minus sign.
app.command(context_settings={"ignore_unknown_options": True})(check.check)
app.command("try", context_settings={"ignore_unknown_options": True})(claims.try_formula)
app.command("sum", context_settings={"ignore_unknown_options": True})(sum_command)
app.command()(predict.predict)
app.command()(simulate.simulate)
app.command()(measure.measure)
app.command()(report.report)


def main() -> None:
    suit_computer_algebra()
    try:
        app(prog_name="eigencheck")
    except (InputError, OSError) as error:
        typer.echo(f"error: {error}", err=True)
        sys.exit(BAD_INPUT)
