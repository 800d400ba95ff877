"""What the pages say first, worked out from a report: the main results, the errata, the counts."""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from ..verification.evidence import Kind
from ..verification.verdicts import FAILURES
from .earlier_runs import is_earlier
from .mathml import lines

Claim = Mapping[str, Any]

FAULTS = "refuted", "conditional"
SEVERITY = "supports", "agrees", "undecided", "doubts", "refutes", *FAILURES
# A claim that holds is counted under its strength.
STANDINGS = (
    "proved",
    "computed",
    "simulated",
    "conditional",
    "refuted",
    "undecided",
    "definition",
    "out-of-scope",
)
SOURCES = {"paper": "The paper", "post": "The post", "extra": "Our own results"}
MAIN_KINDS = "theorem", "corollary", "proposition"
_NAMED = re.compile(r"(eq|theorem|lemma|corollary|proposition|definition|assumption)-(\d+|[a-z])")


def number(claim_id: str) -> str:
    """'Equation 80' or 'Lemma 10'; empty for a claim that its source does not name."""
    named = _NAMED.fullmatch(claim_id)
    return f"{'Equation' if named[1] == 'eq' else named[1].title()} {named[2].upper()}" if named else ""


def own_evidence(claim: Claim) -> list[Mapping[str, Any]]:
    """A lemma repeats its parts' evidence. This is the rest."""
    return [item for item in claim["evidence"] if item["claim"] == claim["id"]]


def standing(claim: Claim) -> str:
    return str(claim["strength"] or "simulated") if claim["verdict"] == "holds" else str(claim["verdict"])


def runs(report: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Each has a `run`, and maybe `mutation` and `benchmarks`. Evidence names its run by its place here."""
    return [report, *report.get("merged", [])]


class Findings:
    def __init__(self, report: Mapping[str, Any]) -> None:
        self.runs = runs(report)
        self.claims: dict[str, Claim] = {claim["id"]: claim for claim in report["claims"]}
        self.wholes: dict[str, str] = {
            part["id"]: whole["id"]
            for whole in reversed(report["claims"])
            for part in self._parts(whole)
            if (part["source"], part["section"]) == (whole["source"], whole["section"])
        }
        self.has_earlier_rules = all(is_earlier(each["run"]) for each in self.runs)
        self.partial = all(each["run"]["selection"] for each in self.runs)
        present = dict.fromkeys(claim["source"] for claim in report["claims"])
        self.sources = sorted(present, key=lambda source: {"paper": 0, "post": 1, "extra": 3}.get(source, 2))

    def place(self, claim_id: str) -> str:
        """Where a reader finds a claim in its source."""
        claim = self.claims.get(claim_id)
        if claim is None or number(claim_id):
            return number(claim_id) or claim_id
        prefix = {"paper": "", "post": "Post: ", "extra": "Ours: "}.get(
            claim["source"], f"{claim['source']}: "
        )
        return prefix + str(claim["section"])

    def _parts(self, claim: Claim) -> list[Claim]:
        return [self.claims[part] for part in claim["parts"] if part in self.claims]

    def _stands_alone(self, claim: Claim) -> bool:
        return bool(own_evidence(claim)) or not self._parts(claim)

    @cached_property
    def main_results(self) -> list[Claim]:
        return [
            claim
            for kind in MAIN_KINDS
            for claim in self.claims.values()
            if number(claim["id"]).startswith(kind.title())
        ]

    @cached_property
    def main_answer(self) -> str:
        verdicts = Counter(claim["verdict"] for claim in self.main_results)
        if not verdicts:
            return "This run did not check them."
        if verdicts["refuted"]:
            return "Not all of them."
        if verdicts.keys() - {"holds", "conditional"}:
            return "Not all could be decided."
        answer = "Those checked here do" if self.partial else "Yes"
        conditional = [number(each["id"]) for each in self.main_results if each["verdict"] == "conditional"]
        if not conditional:
            return f"{answer}."
        needs = "needs an added hypothesis" if len(conditional) == 1 else "need added hypotheses"
        return f"{answer}, but {' and '.join(conditional)} {needs}."

    @cached_property
    def errata(self) -> list[Claim]:
        """Each fault once, under the claim that has it, by source and then by consequence."""
        faulty = [
            claim
            for claim in self.claims.values()
            if claim["verdict"] in FAULTS
            and (not self._parts(claim) or any(item["outcome"] == "refutes" for item in own_evidence(claim)))
        ]
        faulty.sort(key=self._consequence, reverse=True)
        return sorted(faulty, key=lambda claim: self.sources.index(claim["source"]))

    def _consequence(self, claim: Claim) -> tuple[int, ...]:
        """Main results first, errors before missing hypotheses, named before unnamed, then by reach."""
        downstream = claim.get("downstream") or {"claims": [], "theorems": []}
        main = {result["id"] for result in self.main_results}
        return (
            claim["id"] in main or self.wholes.get(claim["id"]) in main,
            claim["verdict"] == "refuted",
            claim["named"],
            len(downstream["theorems"]),
            len(downstream["claims"]),
        )

    @cached_property
    def erratum_numbers(self) -> dict[str, int]:
        return {claim["id"]: place for place, claim in enumerate(self.errata, 1)}

    def faults(self, source: str) -> Counter[str]:
        return Counter(claim["verdict"] for claim in self.errata if claim["source"] == source)

    def tally(self, sources: Iterable[str]) -> Counter[str]:
        """Statements by standing. A lemma counts through its equations, and for itself if it says more."""
        counted = [
            claim
            for claim in self.claims.values()
            if claim["source"] in sources and self._stands_alone(claim)
        ]
        return Counter(
            standing(claim)
            for claim in counted
            if claim["verdict"] not in FAULTS or claim["id"] in self.erratum_numbers
        )

    @cached_property
    def totals(self) -> Counter[str]:
        return self.tally(set(self.sources) - {"extra"})

    def own(self, claim: Claim, name: str) -> list[str]:
        """A claim's readings or gaps, less those that its parts show."""
        shown = [text for part in self._parts(claim) for text in part[name]]
        return [text for text in claim[name] if text not in shown]

    def statement(self, claim: Claim) -> str:
        """A claim's LaTeX, less the lines that its parts show."""
        shown = [line for part in self._parts(claim) for line in lines(part["statement"])]
        own = [line for line in lines(claim["statement"]) if line not in shown]
        if not own and own_evidence(claim):
            return str(claim["statement"])
        return r"\begin{gathered}" + r" \\ ".join(own) + r"\end{gathered}" if len(own) > 1 else "".join(own)

    @cached_property
    def gaps(self) -> list[tuple[Claim, list[str]]]:
        return [(claim, gaps) for claim in self.claims.values() if (gaps := self.own(claim, "gaps"))]

    def assumptions(self, claim: Claim) -> list[str]:
        """Those of a claim's own lines. The record numbers its parts' lines first."""
        offset, own = sum(part["lines"] for part in self._parts(claim)), []
        for text in claim["assumptions"]:
            limited = re.fullmatch(r"line (\d{1,5}(?:, \d{1,5})*): (.*)", text) if offset else None
            numbers = [int(line) - offset for line in limited[1].split(", ")] if limited else []
            if not limited:
                own.append(text)
            elif kept := [str(line) for line in numbers if line > 0]:
                prefix = f"line {', '.join(kept)}: " if len(kept) < claim["lines"] else ""
                own.append(prefix + limited[2])
        return own

    def changed_assumptions(self, claim: Claim) -> tuple[list[str], list[str]]:
        """Those that a correction drops, and those that it adds."""
        old, new = self.assumptions(claim), claim["correction"]["assumptions"]
        return [text for text in old if text not in new], [text for text in new if text not in old]

    def correction_assumes(self, claim: Claim) -> list[tuple[str, bool]]:
        """All that a correction assumes, each with whether it is added. The added ones come first."""
        added = self.changed_assumptions(claim)[1]
        return [(text, text in added) for text in dict.fromkeys(added + claim["correction"]["assumptions"])]

    def trust(self, item: Mapping[str, Any]) -> str:
        """The heading of what a piece of evidence lists as `trusted`."""
        if item["kind"] == Kind.SIMULATION or is_earlier(self.runs[item.get("run", 0)]["run"]):
            return "Taken on trust"
        return "Textbook theorems used"

    @staticmethod
    def witnesses(claim: Claim) -> list[tuple[str, str]]:
        """Each witness with the worst of its outcomes."""
        worst_last = sorted(own_evidence(claim), key=lambda item: SEVERITY.index(item["outcome"]))
        outcomes = {item["kind"]: item["outcome"] for item in worst_last}
        return [(kind, outcomes[kind]) for kind in Kind if kind in outcomes]

    def alarms(self, claim: Claim) -> list[str]:
        """What went wrong in checking a claim, as opposed to what is wrong with it."""
        correction = claim.get("correction") if claim["id"] in self.erratum_numbers else None
        checks = [("", item) for item in own_evidence(claim)]
        checks += [(" of the correction", item) for item in (correction["evidence"] if correction else [])]
        alarms = [
            f"the {item['kind']} check{target} {item['outcome'].replace('-', ' ')}"
            for target, item in checks
            if item["outcome"] in FAILURES
        ]
        if self._stands_alone(claim) and claim["disagreement"]:
            alarms.append("the witnesses disagree")
        elif self._stands_alone(claim) and claim["verdict"] == "undecided" and not claim.get("conjecture"):
            alarms.append("no check could decide it")
        if correction and correction["verdict"] != "holds":
            alarms.append("its correction is not confirmed")
        return list(dict.fromkeys(alarms))

    @cached_property
    def alarming(self) -> list[Claim]:
        return [claim for claim in self.claims.values() if self.alarms(claim)]

    def sections(self, source: str) -> dict[str, list[Claim]]:
        """The claims in their source's order, except that a lemma comes just before its equations."""
        sections: dict[str, dict[str, Claim]] = {}
        for name, claim in self.claims.items():
            if claim["source"] == source:
                listed = sections.setdefault(claim["section"], {})
                whole = self.wholes.get(name, name)
                listed.setdefault(whole, self.claims[whole])
                listed.setdefault(name, claim)
        return {name: list(listed.values()) for name, listed in sections.items()}

    def command(self, claim: Claim) -> str:
        """Reproduces a verdict, with the settings of the run that refuted it."""
        refuting = (item for item in claim["evidence"] if item["outcome"] == "refutes")
        run = self.runs[next((item.get("run", 0) for item in refuting), 0)]["run"]
        words = ["eigencheck", "verify", claim["id"]]
        if run["profile"] != "quick":
            words += ["--profile", run["profile"]]
        if run["seed"] != 0:
            words += ["--seed", str(run["seed"])]
        # The default folder holds the full report, which the reader would not want replaced.
        return shlex.join([*words, "--out", "reports/latest/recheck"])
