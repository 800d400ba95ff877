"""From evidence to verdicts. It works on the records of `report.json`, so a saved run can be judged again."""

from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from .evidence import Kind, Outcome

Record = dict[str, Any]
SCHEMA = 1
#: The version of the rules of evidence. Each run records it.
RULES = 2
DONE, FAILED, UNDECIDED = 0, 1, 3


class Verdict(StrEnum):
    """In order of precedence: a claim takes the first verdict that any of its lines or parts has."""

    REFUTED = "refuted"
    UNDECIDED = "undecided"
    CONDITIONAL = "conditional"
    HOLDS = "holds"
    OUT_OF_SCOPE = "out-of-scope"
    DEFINITION = "definition"

    def __repr__(self) -> str:
        return repr(self.value)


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
    """The one rule for the verdict on a statement. Only `SUPPORTS` and `REFUTES` decide."""

    def having(*outcomes: Outcome) -> list[Mapping[str, Any]]:
        found = (item for item in evidence if item["outcome"] in outcomes)
        return sorted(found, key=lambda item: list(Kind).index(item["kind"]))

    supporting, refuting = having(Outcome.SUPPORTS), having(Outcome.REFUTES)
    if supporting and refuting:
        reason = (
            f"The {supporting[0]['kind']} witness supports it, and the {refuting[0]['kind']} one refutes it. "
            "That contradiction is a fault of eigencheck."
        )
        return Ruling(Verdict.UNDECIDED, reason=reason, disagreement=True)
    # A witness that failed might have contradicted the others. In merged runs it may have finished elsewhere.
    finished = {item["kind"] for item in evidence if item["outcome"] not in FAILURES}
    failed = [item for item in having(*FAILURES) if item["kind"] not in finished]
    if refuting:
        return Ruling(Verdict.REFUTED)
    if failed:
        return Ruling(Verdict.UNDECIDED, reason=failed[0]["summary"])
    if supporting:
        return Ruling(Verdict.HOLDS, STRENGTHS[supporting[0]["kind"]])
    tried = dict.fromkeys(
        item["summary"] for item in having(Outcome.UNDECIDED, Outcome.AGREES, Outcome.DOUBTS)
    )
    return Ruling(Verdict.UNDECIDED, reason=" ".join(tried) or "No witness has a check for it.")


def exit_code(verdict: Verdict, disagreement: bool) -> int:
    """Of `check` and `try`."""
    if disagreement or verdict is Verdict.REFUTED:
        return FAILED
    return DONE if verdict is Verdict.HOLDS else UNDECIDED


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
    """Of the first refuted line: one with enclosures if there is any, and else one with a table.

    What a trend suggests may serve as the illustration, but only where another witness has refuted the line.
    """
    items = list(evidence)
    supported = {item["line"] for item in items if item["outcome"] == Outcome.SUPPORTS}
    refuted = {item["line"] for item in items if item["outcome"] == Outcome.REFUTES} - supported
    examples = [
        item
        for item in items
        if item["line"] in refuted
        and item["outcome"] in (Outcome.REFUTES, Outcome.DOUBTS)
        and item.get("counterexample")
    ]

    def rank(item: Mapping[str, Any]) -> tuple[int, ...]:
        example, is_trend = item["counterexample"], item["outcome"] == Outcome.DOUBTS
        return (item["line"], not example["enclosures"], not example["sequence"], is_trend)

    best = min(examples, key=rank, default=None)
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
    claim.pop("conjecture", None)
    if claim["id"].startswith("extra-") and ruling.verdict is Verdict.UNDECIDED and _all_agree(claim, parts):
        claim["conjecture"] = True
    return ruling


def _all_agree(claim: Record, parts: list[Record]) -> bool:
    """Whether each line and each part holds, or agrees with its samples, and nothing speaks against it."""
    own = [item for item in claim["evidence"] if item["claim"] == claim["id"]]
    for line in range(1, claim["lines"] + 1):
        items = [item for item in own if item["line"] == line]
        outcomes = {item["outcome"] for item in items} - {Outcome.UNDECIDED}
        if outcomes != {Outcome.AGREES} and rule_on_line(items).verdict is not Verdict.HOLDS:
            return False
    return all(part["verdict"] != Verdict.UNDECIDED or part.get("conjecture") for part in parts)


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
