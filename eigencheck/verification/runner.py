"""A whole run: every witness judges every statement that it has a check for."""

import os
import platform
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, as_completed
from contextlib import suppress
from datetime import UTC, datetime
from importlib.metadata import PackageNotFoundError, version

from .mutation import mutation_record
from .panel import Panel, Testimony
from .records import claim_record, evidence_record
from .registry import select
from .verdicts import DONE, FAILED, FAILURES, RULES, SCHEMA, UNDECIDED, Record, Verdict, decide
from .witness import Run

TIME_LIMITS = {"quick": 300.0, "paper": 3600.0}

#: Called with the name of a stage, how much of it is done, and its size.
Progress = Callable[[str, int, int], None]


def verify(
    ids: Sequence[str], run: Run, panel: Panel, progress: Progress = lambda *_: None, mutants: float = 0
) -> Record:
    """The contents of `report.json`. `mutants` is how many to try at most; `math.inf` is all of them."""
    start = time.monotonic()
    claims = select(ids)
    records = [claim_record(claim) for claim in claims]
    jobs: list[tuple[Record, str, int, Future[Testimony]]] = []
    stages: dict[Future[Testimony], str] = {}
    for claim, record in zip(claims, records, strict=True):
        groups = [(claim.statements, record)]
        if claim.correction:
            groups.append((claim.correction.statements, record["correction"]))
        for statements, owner in groups:
            for line, statement in enumerate(statements, 1):
                for seat in panel.competent(statement):
                    future = seat.judge(statement, run)
                    jobs.append((owner, claim.id, line, future))
                    stages[future] = seat.witness.kind
    _await(stages, progress)
    for owner, claim_id, line, future in jobs:
        owner["evidence"].append(evidence_record(future.result(), claim_id, line))
    decide(records)

    report: Record = {"schema": SCHEMA, "run": _run_record(ids, run, panel), "claims": records}
    if mutants:
        report["mutation"] = mutation_record(claims, records, run, panel, mutants, progress)
    report["run"]["seconds"] = round(time.monotonic() - start, 1)
    return report


def _await(stages: dict[Future[Testimony], str], progress: Progress) -> None:
    totals = {stage: list(stages.values()).count(stage) for stage in stages.values()}
    done = dict.fromkeys(totals, 0)
    for stage, total in totals.items():
        progress(stage, 0, total)
    for future in as_completed(stages):
        done[stages[future]] += 1
        progress(stages[future], done[stages[future]], totals[stages[future]])


def _run_record(ids: Sequence[str], run: Run, panel: Panel) -> Record:
    record: Record = {
        "versions": {"python": platform.python_version()} | dict(_versions()),
        "device": "none: nothing was simulated",
        "precision": "float64",
        "processor": f"{platform.machine()}, {os.cpu_count()} cores",
        "rules": RULES,
        "seed": run.seed,
        "profile": run.profile,
        "date": datetime.now(UTC).date().isoformat(),
        "selection": [claim.id for claim in select(ids)] if ids else [],
    }
    for seat in panel.seats:
        record |= seat.describe()
    return record


def _versions() -> Iterator[tuple[str, str]]:
    for name in ("eigencheck", "sympy", "mpmath", "z3-solver", "python-flint", "numpy", "scipy", "jax"):
        # A machine that only simulates may lack z3 and python-flint.
        with suppress(PackageNotFoundError):
            yield name, version(name)


def exit_status(report: Record) -> int:
    """An error in a source is a result, and not a failure. A crash, or witnesses that disagree, is."""
    claims = report["claims"]
    evidence = [
        item
        for claim in claims
        for owner in (claim, claim.get("correction", {}))
        for item in owner.get("evidence", ())
    ]
    mutation = report.get("mutation", {})
    checker_failed = mutation.get("failed_rewritings") or mutation.get("failed_checks")
    if (
        any(item["outcome"] in FAILURES for item in evidence)
        or any(claim["disagreement"] for claim in claims)
        or checker_failed
    ):
        return FAILED
    return (
        UNDECIDED
        if any(claim["named"] and claim["verdict"] == Verdict.UNDECIDED for claim in claims)
        else DONE
    )
