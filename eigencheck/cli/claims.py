"""`eigencheck list`, `show` and `try`: the claims, and formulas of your own in their place."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .verify import Seed

if TYPE_CHECKING:
    from ..language.statements import Statement

ClaimId = Annotated[str, typer.Argument(metavar="ID", help="Such as eq-74 or lemma-10.")]


def list_claims() -> None:
    """List the claims, in the order of their sources."""
    from ..verification.registry import all_claims

    claims = all_claims().values()
    width = max(len(claim.id) for claim in claims)
    for claim in claims:
        typer.echo(f"{claim.id:<{width}}  {claim.title}")


def show(claim_id: ClaimId) -> None:
    """Show one claim, with its symbols and assumptions."""
    from ..language.parsing import names_in
    from ..verification.records import claim_record, statements_of
    from ..verification.registry import find

    claim = find(claim_id)
    record, statements = claim_record(claim), statements_of(claim)
    typer.echo(f"{claim.id}: {claim.title} ({', '.join(filter(None, (claim.source, claim.section)))})")
    _block("Statement", _lines(statements) or [record["statement"]])
    _block("Out of scope", [claim.out_of_scope] * bool(claim.out_of_scope))
    _block("Assumptions", record["assumptions"])
    _block("Symbols", [f"{symbol['typed']}: {symbol['meaning']}" for symbol in record["symbols"]])
    _block("Readings", [text for each in (claim, *map(find, claim.parts)) for text in each.readings])
    _block("Gaps in the printed proof", claim.gaps)
    _block("Consists of", [", ".join(claim.parts)] * bool(claim.parts))
    _block("Depends on", [", ".join(claim.depends_on)] * bool(claim.depends_on))
    if claim.correction:
        _block(
            "Correction, should it fail", [*_lines(claim.correction.statements), claim.correction.explanation]
        )
    _block("Symbols for `eigencheck try`", [" ".join(sorted(names_in(each))) for each in statements[:1]])


def try_formula(
    claim_id: ClaimId,
    formula: Annotated[str, typer.Argument(metavar="FORMULA", help="As in Python; ^ is a power too.")],
    line: Annotated[int, typer.Option(help="Which line of a claim that has several.")] = 1,
    seed: Seed = 0,
) -> None:
    """Judge FORMULA in place of a claim's right-hand side. Any O(·) term stays."""
    from ..verification import runner, trial
    from ..verification.panel import Panel
    from ..verification.registry import find
    from ..verification.verdicts import Verdict, best_counterexample
    from ..verification.witness import Run

    with Panel(trial.TIME_LIMIT) as panel:
        judged = trial.try_formula(find(claim_id), formula, line, Run(seed=seed), panel)
    ruling = judged.ruling
    typer.echo(
        " ".join(
            filter(
                None,
                (
                    ruling.verdict,
                    ruling.strength and f"({ruling.strength})",
                    ruling.reason and f"- {ruling.reason}",
                ),
            )
        )
    )
    _block("Statement", _lines(judged.statements))
    _block(
        "Evidence",
        [
            f"{item['kind']} {item['outcome']}: {item['summary']}{_resolution(item)}"
            for item in judged.evidence
        ],
    )
    if example := best_counterexample(judged.evidence):
        _block("Counterexample", _counterexample(example))
    raise typer.Exit({Verdict.HOLDS: 0, Verdict.REFUTED: 1}.get(ruling.verdict, 3))


def _resolution(item: dict[str, Any]) -> str:
    simulated = item["kind"] == "simulation" and item["resolution"]
    return f" Resolution: {item['resolution']:.1%}." if simulated else ""


def _counterexample(example: dict[str, Any]) -> list[str]:
    lines = [f"{name}: {value}" for name, value in example["point"].items()]
    lines += [f"{name} lies in [{low}, {high}]" for name, (low, high) in example["enclosures"].items()]
    if table := example["sequence"]:
        rows = [table["columns"], *table["rows"]]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["  ".join(map(str.rjust, row, widths)) for row in rows]
    return lines


def _lines(statements: Sequence["Statement"]) -> list[str]:
    from ..language.parsing import typed

    numbered = len(statements) > 1
    return [f"{number}. " * numbered + each.written(typed) for number, each in enumerate(statements, 1)]


def _block(heading: str, lines: Sequence[str]) -> None:
    if lines:
        typer.echo(f"\n{heading}:")
        for line in dict.fromkeys(lines):
            typer.echo(f"  {line}")
