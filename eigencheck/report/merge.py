"""Joining runs made on different machines. Evidence keeps its run, and verdicts are decided again."""

import logging
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..verification.decision import decide
from ..verification.evidence import Kind
from ..verification.records import ClaimRecord, Report, RunRecord
from .earlier_runs import reweighed


def merge(reports: Mapping[Path, Report]) -> Report:
    """The first file's run stays the main one. A run that is met twice counts once."""
    reports = deepcopy(dict(reports))
    current = [path for path, report in reports.items() if not all(x.run.is_earlier for x in report.runs)]
    joined: list[RunRecord] = []
    for report in reports.values():
        _renumber(report, joined)

    claims: dict[str, ClaimRecord] = {}
    # Where versions differ, a claim is stated as the current one states it.
    for path in sorted(reports, key=lambda path: path not in current):
        for claim in reports[path].claims:
            if claims.setdefault(claim.id, claim) is not claim:
                _absorb(claims[claim.id], claim, path, outdated=bool(current) and path not in current)
    for judged in (each for claim in claims.values() for each in claim.judged):
        judged.evidence = reweighed(judged.evidence, [each.run.is_earlier for each in joined])

    # The fullest run has the claims and the papers in their order.
    fullest_first = sorted(reports.values(), key=lambda report: len(report.claims), reverse=True)
    merged = next(iter(reports.values()))
    merged.claims = list({x.id: claims[x.id] for report in fullest_first for x in report.claims}.values())
    merged.papers = list({x.id: x for report in fullest_first for x in report.papers}.values())
    merged.cited = {x: paper for each in fullest_first for x, paper in each.cited.items() if x not in claims}
    merged.merged = joined[1:]
    decide(merged)
    return merged


def _renumber(report: Report, joined: list[RunRecord]) -> None:
    """Adds its runs to `joined`, and leaves it with the evidence of those that were new there."""
    known = len(joined)
    for each in report.runs:
        if all(other.run != each.run for other in joined):
            joined.append(RunRecord(run=each.run, mutation=each.mutation, benchmarks=each.benchmarks))
    places = [[other.run for other in joined].index(each.run) for each in report.runs]
    for judged in (each for claim in report.claims for each in claim.judged):
        judged.evidence = [replace(x, run=places[x.run]) for x in judged.evidence if places[x.run] >= known]


def _absorb(claim: ClaimRecord, other: ClaimRecord, path: Path, outdated: bool) -> None:
    if claim.source != other.source:
        raise InputError(
            f"{claim.id} in {path} is another paper's than before, so the files cannot be merged"
        )
    for ours, theirs in zip(claim.judged, other.judged, strict=False):
        if (ours.statement, ours.assumptions, ours.lines) == (
            theirs.statement,
            theirs.assumptions,
            theirs.lines,
        ):
            ours.evidence += theirs.evidence
        elif not outdated:
            raise InputError(
                f"{path} states {claim.id} differently from the files before it, so they cannot be "
                "merged: make all runs with one version of eigencheck"
            )
        elif any(item.kind is Kind.SIMULATION and item.claim == claim.id for item in theirs.evidence):
            logging.getLogger(__name__).warning(
                "%s states %s as an earlier version did, so its simulation is left out.", path, claim.id
            )
    if not (claim.correction or outdated):
        claim.correction = other.correction
