"""Joining runs made on different machines. Evidence keeps its run, and verdicts are decided again."""

from collections.abc import Iterator, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..verification.verdicts import decide
from .findings import runs

RUN_FIELDS = "run", "mutation", "benchmarks"


def merge(reports: Mapping[Path, dict[str, Any]]) -> dict[str, Any]:
    """The first file's run stays the main one. A run that is met twice counts once."""
    joined: list[dict[str, Any]] = []
    claims: dict[str, dict[str, Any]] = {}
    for path, report in deepcopy(reports).items():
        known = len(joined)
        places = [_place(each, joined) for each in runs(report)]
        for claim in report["claims"]:
            if not claim.get("correction"):
                claim.pop("correction", None)
            for judged in _judged(claim):
                items = [item | {"run": places[item.get("run", 0)]} for item in judged["evidence"]]
                judged["evidence"] = [item for item in items if item["run"] >= known]
            if claims.setdefault(claim["id"], claim) is not claim:
                _absorb(claims[claim["id"]], claim, path)
    # The fullest run has the claims in their sources' order.
    fullest_first = sorted((report["claims"] for report in reports.values()), key=len, reverse=True)
    ordered = list(
        {claim["id"]: claims[claim["id"]] for listed in fullest_first for claim in listed}.values()
    )
    decide(ordered)
    return next(iter(reports.values())) | {"merged": joined[1:], "claims": ordered}


def _place(run: Mapping[str, Any], joined: list[dict[str, Any]]) -> int:
    for place, other in enumerate(joined):
        if other["run"] == run["run"]:
            return place
    joined.append({name: run[name] for name in RUN_FIELDS if name in run})
    return len(joined) - 1


def _judged(claim: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield claim
    if "correction" in claim:
        yield claim["correction"]


def _absorb(claim: dict[str, Any], other: dict[str, Any], path: Path) -> None:
    for ours, theirs in zip(_judged(claim), _judged(other), strict=False):
        if any(ours[name] != theirs[name] for name in ("statement", "assumptions", "lines")):
            raise InputError(
                f"{path} states {claim['id']} differently from the files before it, so they cannot be "
                "merged: make all runs with one version of eigencheck"
            )
        ours["evidence"] += theirs["evidence"]
    if "correction" in other and "correction" not in claim:
        claim["correction"] = other["correction"]
