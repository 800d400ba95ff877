"""Runs made under the first rules of evidence, which let samples decide and took steps on trust."""

from collections.abc import Sequence
from dataclasses import replace

from ..verification.evidence import AS_A_HINT, Kind, Outcome
from ..verification.records import EvidenceRecord


def reweighed(evidence: Sequence[EvidenceRecord], earlier: Sequence[bool]) -> list[EvidenceRecord]:
    """Pooled evidence, as it may count when verdicts are decided again. `earlier` has a flag for each run.

    An earlier run's samples never decide. Its proofs and refutations do only among earlier runs, since the
    pages then say which rules gave the verdicts. Its simulations do, unless the line is about exact formulas.
    """
    exact = {
        (item.claim, item.line)
        for item in evidence
        if item.kind != Kind.SIMULATION and (item.outcome in AS_A_HINT or not earlier[item.run])
    }

    def decides(item: EvidenceRecord) -> bool:
        if item.kind == Kind.SIMULATION:
            return (item.claim, item.line) not in exact
        return all(earlier) and (item.kind, item.outcome) != (Kind.NUMERIC, Outcome.SUPPORTS)

    return [_as_a_hint(item) if earlier[item.run] and not decides(item) else item for item in evidence]


def _as_a_hint(item: EvidenceRecord) -> EvidenceRecord:
    if item.outcome not in AS_A_HINT:
        return item
    summary = f"An earlier version found this, and it decides nothing now: {item.summary}"
    return replace(item, outcome=AS_A_HINT[item.outcome], summary=summary, counterexample=None)
