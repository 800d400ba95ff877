"""Joining runs made on different machines. Evidence keeps its run, and verdicts are decided again."""

import logging
from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..verification.evidence import Kind
from ..verification.verdicts import Record, decide
from .earlier_runs import is_earlier, reweighed
from .findings import runs

RUN_FIELDS = "run", "mutation", "benchmarks"


def merge(reports: Mapping[Path, Record]) -> Record:
    """The first file's run stays the main one. A run that is met twice counts once."""
    reports = deepcopy(dict(reports))
    current = [
        path for path, report in reports.items() if not all(is_earlier(x["run"]) for x in runs(report))
    ]
    joined: list[Record] = []
    for report in reports.values():
        _renumber(report, joined)

    claims: dict[str, Record] = {}
    # Where versions differ, a claim is stated as the current one states it.
    for path in sorted(reports, key=lambda path: path not in current):
        for claim in reports[path]["claims"]:
            if claims.setdefault(claim["id"], claim) is not claim:
                _absorb(claims[claim["id"]], claim, path, outdated=bool(current) and path not in current)
    # The fullest run has the claims in their sources' order.
    fullest_first = sorted((report["claims"] for report in reports.values()), key=len, reverse=True)
    ordered = list(
        {claim["id"]: claims[claim["id"]] for listed in fullest_first for claim in listed}.values()
    )
    earlier = [is_earlier(each["run"]) for each in joined]
    for judged in (each for claim in ordered for each in _judged(claim)):
        judged["evidence"] = reweighed(judged["evidence"], earlier)
    decide(ordered)
    return next(iter(reports.values())) | {"merged": joined[1:], "claims": ordered}


def _renumber(report: Record, joined: list[Record]) -> None:
    """Adds its runs to `joined`, and leaves it with the evidence of those that were new there."""
    known = len(joined)
    places = [_place(each, joined) for each in runs(report)]
    for claim in report["claims"]:
        if not claim.get("correction"):
            claim.pop("correction", None)
        for judged in _judged(claim):
            items = (item | {"run": places[item.get("run", 0)]} for item in judged["evidence"])
            judged["evidence"] = [item for item in items if item["run"] >= known]


def _place(run: Mapping[str, Any], joined: list[Record]) -> int:
    for place, other in enumerate(joined):
        if other["run"] == run["run"]:
            return place
    joined.append({name: run[name] for name in RUN_FIELDS if name in run})
    return len(joined) - 1


def _judged(claim: Record) -> Iterator[Record]:
    yield claim
    if "correction" in claim:
        yield claim["correction"]


def _absorb(claim: Record, other: Record, path: Path, outdated: bool) -> None:
    for ours, theirs in zip(_judged(claim), _judged(other), strict=False):
        if all(ours[name] == theirs[name] for name in ("statement", "assumptions", "lines")):
            ours["evidence"] += theirs["evidence"]
        elif not outdated:
            raise InputError(
                f"{path} states {claim['id']} differently from the files before it, so they cannot be "
                "merged: make all runs with one version of eigencheck"
            )
        elif any(
            item["kind"] == Kind.SIMULATION and item["claim"] == claim["id"] for item in theirs["evidence"]
        ):
            logging.getLogger(__name__).warning(
                "%s states %s as an earlier version did, so its simulation is left out.", path, claim["id"]
            )
    if "correction" in other and "correction" not in claim and not outdated:
        claim["correction"] = other["correction"]
