"""From evidence to verdicts. It works on the records of `report.json`, so a saved run can be judged again."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from .evidence import Kind, Outcome

Record = dict[str, Any]
SCHEMA = 1


class Verdict(StrEnum):
    """In order of precedence: a claim takes the first verdict that any of its lines or parts has."""

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONDITIONAL = "conditional"
    HOLDS = "holds"
    OUT_OF_SCOPE = "out-of-scope"
    DEFINITION = "definition"


STRENGTHS = {Kind.SYMBOLIC: "proved", Kind.NUMERIC: "computed", Kind.SIMULATION: "simulated"}
FAILURES = (Outcome.CRASHED, Outcome.TIMED_OUT)
_MAIN_RESULTS = ("theorem-", "corollary-", "proposition-")
_STANDINGS = {
    (Verdict.HOLDS,): ("holds by its own checks", "hold by their own checks"),
    (Verdict.CONDITIONAL,): ("holds outside its degenerate cases", "hold outside their degenerate cases"),
    (Verdict.REFUTED, Verdict.UNDECIDED): ("is not confirmed", "are not confirmed"),
    (None,): ("was not checked in this run", "were not checked in this run"),
}
_SUMMARY_FIELDS = ("kind", "outcome", "summary", "claim", "line", "seconds")


class Ruling(NamedTuple):
    verdict: Verdict
    strength: str | None = None
    reason: str = ""
    disagreement: bool = False


def rule_on_line(evidence: Sequence[Mapping[str, Any]]) -> Ruling:
    """The verdict on one statement. A coarser witness that supports what a finer one refutes is overruled."""

    def finest(outcome: Outcome) -> int | None:
        return min(
            (list(Kind).index(item["kind"]) for item in evidence if item["outcome"] == outcome), default=None
        )

    support = finest(Outcome.SUPPORTS)
    refuters = [list(Kind).index(item["kind"]) for item in evidence if item["outcome"] == Outcome.REFUTES]
    if refuters and support is not None and support <= max(refuters):
        return Ruling(
            Verdict.UNDECIDED,
            reason="One witness refutes what another showed more finely.",
            disagreement=True,
        )
    if refuters:
        return Ruling(Verdict.REFUTED)
    # In merged runs, a check that failed on one machine may have finished on another.
    finished = {item["kind"] for item in evidence if item["outcome"] not in FAILURES}
    if failed := [item["summary"] for item in evidence if item["kind"] not in finished]:
        return Ruling(Verdict.UNDECIDED, reason=failed[0])
    if support is None:
        return Ruling(
            Verdict.UNDECIDED,
            reason=evidence[-1]["summary"] if evidence else "No witness has a check for it.",
        )
    return Ruling(Verdict.HOLDS, list(STRENGTHS.values())[support])


def combine(rulings: Sequence[Ruling]) -> Ruling:
    """The worst verdict, with the weakest support."""
    worst = min(rulings, key=lambda ruling: list(Verdict).index(ruling.verdict))
    strengths = [ruling.strength for ruling in rulings if ruling.strength]
    supported = worst.verdict in (Verdict.HOLDS, Verdict.CONDITIONAL)
    weakest = max(strengths, key=list(STRENGTHS.values()).index) if supported else None
    return Ruling(worst.verdict, weakest, worst.reason, any(ruling.disagreement for ruling in rulings))


def rule_on_lines(count: int, evidence: Iterable[Mapping[str, Any]]) -> Ruling:
    items = list(evidence)
    return combine(
        [rule_on_line([item for item in items if item["line"] == line + 1]) for line in range(count)]
    )


def best_counterexample(evidence: Iterable[Mapping[str, Any]]) -> Record | None:
    """One with enclosures if there is any; then the first line's, and a sequence rather than a leading
    term."""
    refuting = [
        item for item in evidence if item["outcome"] == Outcome.REFUTES and item.get("counterexample")
    ]

    def rank(item: Mapping[str, Any]) -> tuple[bool, int, bool]:
        return (not item["counterexample"]["enclosures"], item["line"], item["kind"] != Kind.NUMERIC)

    best = min(refuting, key=rank, default=None)
    return {**best["counterexample"], "line": best["line"], "kind": best["kind"]} if best else None


def decide(claims: list[Record]) -> None:
    """Fill in each record's computed fields, from its evidence and its parts'."""
    by_id = {claim["id"]: claim for claim in claims}
    rulings: dict[str, Ruling] = {}

    def settle(claim: Record) -> Ruling:
        if claim["id"] not in rulings:
            parts = [by_id[part] for part in claim["parts"]]
            of_parts = [settle(part) for part in parts]
            rulings[claim["id"]] = _settle(claim, parts, of_parts)
        return rulings[claim["id"]]

    for claim in claims:
        settle(claim)
    for claim in claims:
        claim.pop("downstream", None)
        if claim["verdict"] in (Verdict.REFUTED, Verdict.CONDITIONAL):
            claim["downstream"] = _downstream(claim["used_by"], by_id)


def _settle(claim: Record, parts: list[Record], of_parts: list[Ruling]) -> Ruling:
    own = [item for item in claim["evidence"] if item["claim"] == claim["id"]]
    claim["evidence"] = own + [
        {name: item[name] for name in _SUMMARY_FIELDS} for part in parts for item in part["evidence"]
    ]
    claim.pop("counterexample", None)
    if claim.get("correction", {}).get("claim", claim["id"]) != claim["id"]:
        del claim["correction"]

    rulings = list(of_parts)
    if claim["lines"]:
        ruling = rule_on_lines(claim["lines"], own)
        if correction := claim.get("correction"):
            corrected = rule_on_lines(correction["lines"], correction["evidence"])
            correction |= {"verdict": corrected.verdict, "strength": corrected.strength}
            if (
                ruling.verdict is Verdict.REFUTED
                and corrected.verdict is Verdict.HOLDS
                and correction["added_hypothesis"]
            ):
                ruling = ruling._replace(verdict=Verdict.CONDITIONAL, strength=corrected.strength)
            ruling = ruling._replace(disagreement=ruling.disagreement or corrected.disagreement)
        if example := best_counterexample(own):
            claim["counterexample"] = example
        rulings.append(ruling)
    elif claim["out_of_scope"] or not parts:
        rulings = [
            Ruling(Verdict.OUT_OF_SCOPE, reason=claim["out_of_scope"])
            if claim["out_of_scope"]
            else Ruling(Verdict.DEFINITION)
        ]
    for part in parts:
        for name in ("counterexample", "correction"):
            if name in part:
                claim.setdefault(name, part[name])

    ruling = combine(rulings)
    claim |= ruling._asdict()
    return ruling


def _downstream(used_by: list[str], by_id: Mapping[str, Record]) -> Record:
    results: list[Record] = [
        {"id": each, "verdict": by_id.get(each, {}).get("verdict")}
        for each in used_by
        if each.startswith(_MAIN_RESULTS)
    ]
    sentences = []
    for verdicts, (of_one, of_several) in _STANDINGS.items():
        names = [each["id"].replace("-", " ").title() for each in results if each["verdict"] in verdicts]
        if len(names) == 1:
            sentences.append(f"{names[0]} rests on it, and {of_one}.")
        elif names:
            sentences.append(f"{', '.join(names[:-1])} and {names[-1]} rest on it, and {of_several}.")
    summary = " ".join(sentences) or "No theorem, corollary or proposition rests on it."
    return {"claims": used_by, "theorems": results, "summary": summary}
