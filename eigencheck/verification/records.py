"""Claims and evidence as the plain records of `report.json`."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ..language.claim import Claim, assumptions, glossary, stacked, typeset
from ..language.statements import Statement
from .panel import Testimony
from .registry import all_claims, is_named, resting_on
from .verdicts import Record


def statements_of(claim: Claim) -> list[Statement]:
    """Those of its parts, then its own."""
    return [*(each for part in claim.parts for each in statements_of(all_claims()[part])), *claim.statements]


def claim_record(claim: Claim) -> Record:
    """Everything that is known before a run. The evidence lists are empty."""
    statements = statements_of(claim)
    texts = [claim.text, *(all_claims()[part].text for part in claim.parts)]
    record: Record = {
        "id": claim.id,
        "title": claim.title,
        "source": claim.source,
        "section": claim.section,
        "named": is_named(claim.id),
        "statement": typeset(statements) if statements else stacked(filter(None, texts)),
        "lines": len(claim.statements),
        "assumptions": assumptions(statements),
        "symbols": [asdict(each) for each in glossary(statements)],
        "out_of_scope": claim.out_of_scope,
        **{name: list(getattr(claim, name)) for name in ("readings", "gaps", "parts", "depends_on")},
        "used_by": resting_on(claim.id),
        "evidence": [],
    }
    if correction := claim.correction:
        record["correction"] = {
            "claim": claim.id,
            "statement": typeset(correction.statements),
            "lines": len(correction.statements),
            "explanation": correction.explanation,
            "added_hypothesis": correction.added_hypothesis,
            "assumptions": assumptions(correction.statements),
            "evidence": [],
        }
    return record


def evidence_record(testimony: Testimony, claim_id: str, line: int) -> Record:
    record: Record = _plain(asdict(testimony.evidence))
    return record | {"claim": claim_id, "line": line, "seconds": round(testimony.seconds, 3)}


def _plain(value: Any) -> Any:
    """What strict JSON can hold: no NumPy types, and null for a number that is not finite."""
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
