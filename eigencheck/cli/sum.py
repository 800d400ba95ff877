"""`eigencheck sum`."""

from typing import Annotated

import typer

CHECK_FAILED = 1


def sum_command(
    summand: Annotated[
        str,
        typer.Argument(
            metavar="SUMMAND", help="Sums and products of powers of lam, v2, kappa and lam + kappa."
        ),
    ],
    alpha: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="lam is i^-alpha. Exact: 1.1 or 4/3.")
    ] = None,
    beta: Annotated[str | None, typer.Option(metavar="NUMBER", help="v2 is i^-beta.")] = None,
    kappa: Annotated[
        str | None, typer.Option(metavar="NUMBER", help="Also give the value at this kappa.")
    ] = None,
    order: Annotated[int, typer.Option(help="How many zeta terms to give.")] = 3,
) -> None:
    """Expand a power-law eigensum as kappa -> 0, and check it against the exact sum.

    Example: eigencheck sum 'lam**2 * v2 / (lam + kappa)**3' --alpha 2 --beta 1.5 --kappa 1e-4
    """
    from .. import summation

    result = summation.sum(summand, alpha, beta, kappa, order)
    typer.echo(result)
    if not result.checked:
        raise typer.Exit(CHECK_FAILED)
