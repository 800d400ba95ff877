"""Showing that the checks can fail: they must refute false mutants, and pass mere rewritings."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from ..errors import InputError
from ..language.claim import Claim, stacked
from ..language.statements import Statement
from ..language.typesetting import latex
from .direct import can_decide
from .evidence import Kind, Outcome
from .mutants import Change, coarse_mutants, mutants, rewritings
from .pool import Job, Pool, Progress
from .records import ClaimRecord, EvidenceRecord, Kills, Mutation, VariantRecord
from .verdicts import FAILURES, STRENGTHS, Verdict, rule_on_line
from .witness import Run

_MOST_OF_ONE_CHANGE = 3
_MUTANTS_A_REWRITING = 4


class _Variant(NamedTuple):
    claim: str
    change: str
    printed: Statement
    statement: Statement


def mutation_record(
    claims: Sequence[Claim],
    records: Sequence[ClaimRecord],
    run: Run,
    pool: Pool,
    most: float,
    progress: Progress,
) -> Mutation:
    """Mutates each statement that holds, corrections too. Past `most` mutants, a seeded sample runs."""
    rng = random.Random(run.seed)
    changed, rewritten = _variants(claims, records, rng)
    sampled = len(changed) > most
    if sampled:
        changed = rng.sample(changed, int(most))
        rewritten = rng.sample(rewritten, min(len(rewritten), int(most) // _MUTANTS_A_REWRITING + 1))
    variants = changed + rewritten
    jobs = [Job(each.statement, each.claim, group=each.printed) for each in variants]
    evidence = pool.judge(
        jobs, replace(run, brief=True), lambda kind, *count: progress(f"mutants, {kind}", *count), can_decide
    )
    judged = [*map(_record, variants, evidence)]
    survivors = [each for each in judged[: len(changed)] if each.verdict is not Verdict.REFUTED]
    failed = [each for each in judged[len(changed) :] if each.verdict is not Verdict.HOLDS]
    disagreements = [x for x, items in zip(judged, evidence, strict=True) if rule_on_line(items).disagreement]
    failures = sum(item.outcome in FAILURES for items in evidence[: len(changed)] for item in items)
    tried, survived = Counter(x.change for x in changed), Counter(x.change for x in survivors)
    return Mutation(
        mutants=len(changed),
        refuted=len(changed) - len(survivors),
        proved=sum(each.strength == STRENGTHS[Kind.SYMBOLIC] for each in survivors),
        undecided=sum(each.verdict is Verdict.UNDECIDED for each in survivors),
        survivors=survivors,
        by_change={name: Kills(count, count - survived[name]) for name, count in sorted(tried.items())},
        failed_checks=failures + len(disagreements),
        disagreements=disagreements,
        rewritings=len(rewritten),
        rewritings_held=len(rewritten) - len(failed),
        failed_rewritings=failed,
        sample=int(most) if sampled else None,
    )


def _variants(
    claims: Sequence[Claim], records: Sequence[ClaimRecord], rng: random.Random
) -> tuple[list[_Variant], list[_Variant]]:
    """Each line is changed alone, so that no other line's refutation can cover for its checks."""
    changed: list[_Variant] = []
    rewritten: list[_Variant] = []
    seen: set[Statement] = set()
    for claim, record in zip(claims, records, strict=True):
        judged = record.correction if record.correction and record.verdict is not Verdict.HOLDS else record
        stated = claim if judged is record else claim.correction
        holding = stated.statements if stated and judged.verdict is Verdict.HOLDS else ()
        for line, printed in enumerate(holding, 1):
            evidence = [item for item in judged.evidence if (item.claim, item.line) == (claim.id, line)]
            if printed in seen:
                continue
            seen.add(printed)
            by_change: dict[str, list[tuple[str, Change]]] = {}
            for name, change in _mutants(printed, evidence):
                by_change.setdefault(name, []).append((name, change))
            for changes in by_change.values():
                rng.shuffle(changes)
                changed += islice(_valid(claim.id, printed, changes), _MOST_OF_ONE_CHANGE)
            rewritten += _valid(claim.id, printed, rewritings(printed))
    return changed, rewritten


def _valid(claim_id: str, printed: Statement, changes: Iterable[tuple[str, Change]]) -> Iterator[_Variant]:
    for name, change in changes:
        with suppress(InputError):
            yield _Variant(claim_id, name, printed, change(printed))


def _mutants(printed: Statement, evidence: list[EvidenceRecord]) -> Iterator[tuple[str, Change]]:
    if any(item.kind != Kind.SIMULATION for item in evidence):
        return mutants(printed)
    return coarse_mutants(printed, max(item.resolution or 0 for item in evidence))


def _record(variant: _Variant, evidence: list[EvidenceRecord]) -> VariantRecord:
    verdict, strength, reason, _ = rule_on_line(evidence)
    deciding = (item.summary for item in evidence if item.outcome in (Outcome.SUPPORTS, Outcome.REFUTES))
    statement = stacked([variant.statement.latex(), *_changed_definitions(variant)])
    reason = _changed_domain(variant) + (reason or next(deciding))
    return VariantRecord(variant.claim, variant.change, statement, verdict, strength, reason)


def _changed_definitions(variant: _Variant) -> Iterator[str]:
    """In LaTeX. The statement's own formula does not show them."""
    for symbol, meaning in variant.statement.setting.definitions:
        if (symbol, meaning) not in variant.printed.setting.definitions:
            yield rf"\text{{with }} {latex(symbol)} = {latex(meaning)}"


def _changed_domain(variant: _Variant) -> str:
    """A sentence to put before the reason, or nothing."""
    before, after = variant.printed.setting.assumptions, variant.statement.setting.assumptions
    if added := [text for text in after if text not in before]:
        return f"Assumed instead: {'; '.join(added)}. "
    dropped = [text for text in before if text not in after]
    return f"No longer assumed: {'; '.join(dropped)}. " if dropped else ""
