"""Showing that the checks can fail: they must refute false mutants, and pass mere rewritings."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from ..language.claim import Claim, typeset
from ..language.statements import Statement
from .evidence import Kind, Outcome
from .mutants import Change, coarse_mutants, mutants, rewritings
from .panel import Panel
from .trial import Trial, judge, sharing_rhs
from .verdicts import FAILURES, Record, Verdict
from .witness import Run

_MOST_OF_ONE_CHANGE = 3
_MUTANTS_A_REWRITING = 4


class _Variant(NamedTuple):
    claim: str
    change: str
    statements: list[Statement]

    @property
    def record(self) -> Record:
        return {"claim": self.claim, "change": self.change, "statement": typeset(self.statements[:1])}


def mutation_record(
    claims: Sequence[Claim],
    records: Sequence[Record],
    run: Run,
    panel: Panel,
    most: float,
    progress: Callable[[str, int, int], None],
) -> Record:
    """Mutates each statement that holds, corrections too. With more than `most` mutants, a seeded sample
    runs."""
    rng = random.Random(run.seed)
    changed, rewritten = _variants(claims, records, rng)
    sampled = len(changed) > most
    if sampled:
        changed = rng.sample(changed, int(most))
        rewritten = rng.sample(rewritten, min(len(rewritten), int(most) // _MUTANTS_A_REWRITING + 1))
    run = replace(run, brief=True)
    of_mutants = list(zip(changed, _judged("mutants", changed, run, panel, progress), strict=True))
    of_rewritings = list(zip(rewritten, _judged("rewritings", rewritten, run, panel, progress), strict=True))

    survivors = [
        (variant, trial) for variant, trial in of_mutants if trial.ruling.verdict is not Verdict.REFUTED
    ]
    tried, survived = (Counter(variant.change for variant, _ in pairs) for pairs in (of_mutants, survivors))
    failed = [variant.record for variant, trial in of_rewritings if trial.ruling.verdict is not Verdict.HOLDS]
    return {
        "mutants": len(changed),
        "refuted": len(changed) - len(survivors),
        "survivors": [variant.record | _why_it_survives(trial) for variant, trial in survivors],
        "by_change": {
            name: {"mutants": count, "refuted": count - survived[name]}
            for name, count in sorted(tried.items())
        },
        "failed_checks": sum(
            item["outcome"] in FAILURES for _, trial in of_mutants for item in trial.evidence
        ),
        "rewritings": len(rewritten),
        "rewritings_held": len(rewritten) - len(failed),
        "failed_rewritings": failed,
        "sample": int(most) if sampled else None,
    }


def _variants(
    claims: Sequence[Claim], records: Sequence[Record], rng: random.Random
) -> tuple[list[_Variant], list[_Variant]]:
    changed: list[_Variant] = []
    rewritten: list[_Variant] = []
    seen: set[Statement] = set()
    for claim_id, statements, evidence in _holding(claims, records):
        for printed in statements:
            if printed in seen:
                continue
            group = sharing_rhs(statements, printed)
            seen.update(group)
            about = [item for item in evidence if statements[item["line"] - 1] in group]
            by_change: dict[str, list[_Variant]] = {}
            for name, change in _mutants(printed, about):
                by_change.setdefault(name, []).append(_Variant(claim_id, name, list(map(change, group))))
            for variants in by_change.values():
                changed += rng.sample(variants, min(len(variants), _MOST_OF_ONE_CHANGE))
            rewritten += [
                _Variant(claim_id, name, list(map(change, group))) for name, change in rewritings(printed)
            ]
    return changed, rewritten


def _holding(
    claims: Sequence[Claim], records: Sequence[Record]
) -> Iterator[tuple[str, Sequence[Statement], list[Record]]]:
    for claim, record in zip(claims, records, strict=True):
        if record["verdict"] == Verdict.HOLDS:
            yield (
                claim.id,
                claim.statements,
                [item for item in record["evidence"] if item["claim"] == claim.id],
            )
        elif claim.correction and record["correction"]["verdict"] == Verdict.HOLDS:
            yield claim.id, claim.correction.statements, record["correction"]["evidence"]


def _mutants(printed: Statement, evidence: list[Record]) -> Iterator[tuple[str, Change]]:
    if any(item["kind"] != Kind.SIMULATION for item in evidence):
        return mutants(printed)
    return coarse_mutants(printed, max(item["resolution"] or 0 for item in evidence))


def _judged(
    stage: str, variants: list[_Variant], run: Run, panel: Panel, progress: Callable[[str, int, int], None]
) -> Iterator[Trial]:
    # Each thread only waits on a witness. Several keep all the witnesses busy.
    pool = ThreadPoolExecutor(max_workers=8)
    try:
        for done, trial in enumerate(
            pool.map(lambda each: judge(each.statements, run, panel, each.claim), variants), 1
        ):
            progress(stage, done, len(variants))
            yield trial
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _why_it_survives(trial: Trial) -> Record:
    supporting = {x["kind"]: x["summary"] for x in trial.evidence if x["outcome"] == Outcome.SUPPORTS}
    finest = next((supporting[kind] for kind in Kind if kind in supporting), "")
    ruling = trial.ruling
    return {"verdict": ruling.verdict, "strength": ruling.strength, "reason": ruling.reason or finest}
