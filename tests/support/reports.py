"""Small reports in the format of report.json, for the tests of its pages."""

from dataclasses import asdict
from pathlib import Path

from eigencheck.plots import Axis, Curves, Series
from eigencheck.report.loading import validated
from eigencheck.verification.records import RULES, EvidenceRecord, Report

PLOT = asdict(
    Curves(
        "Error against n",
        Axis("n", "log"),
        Axis("gap", "log10"),
        [Series("seen", [10, 100, 1000], [-1, -2, -3], "points", [0.1, 0.1, 0.1])],
    )
)
COUNTEREXAMPLE = {
    "summary": "The sides differ.",
    "point": {"α": "2"},
    "enclosures": {"κ": ["0.24", "0.25"]},
    "sequence": {"columns": ["n", "gap"], "rows": [["10", "1"], ["100", "10"]]},
}

PAPERS = [
    {"id": "paper", "title": "A paper", "name": "the paper", "authors": ["Noether"], "source": "a journal"},
    {"id": "post", "title": "A post", "name": "the post"},
    {"id": "extra", "title": "More", "name": "our own results", "note": "They are ours.", "supplement": True},
]


def loaded(document, record=Report):
    return validated(document, record, Path("report.json"))


def loaded_evidence(*arguments, **fields):
    return loaded(evidence(*arguments, **fields), EvidenceRecord)


def evidence(claim_id, outcome="supports", kind="symbolic", **fields):
    return {
        "kind": kind,
        "outcome": outcome,
        "summary": f"Summary for {claim_id}.",
        "steps": [{"text": "Expand.", "latex": "a + b = b + a"}],
        "trusted": [],
        "tables": [],
        "plots": [],
        "counterexample": COUNTEREXAMPLE if outcome == "refutes" else None,
        "resolution": None,
        "claim": claim_id,
        "line": 1,
        "seconds": 0.1,
    } | fields


def claim(claim_id, **fields):
    return {
        "id": claim_id,
        "title": f"Title of {claim_id}",
        "source": "paper",
        "section": "Section 1",
        "named": claim_id.startswith(("eq", "lemma", "theorem")),
        "statement": "a = b",
        "lines": 1,
        "out_of_scope": "",
        "used_by": [],
        "assumptions": ["α > 1"],
        "symbols": [{"typed": "alpha", "latex": r"\alpha", "meaning": "an exponent"}],
        "verdict": "holds",
        "strength": "proved",
        "reason": "",
        "readings": [],
        "gaps": [],
        "parts": [],
        "depends_on": [],
        "evidence": [evidence(claim_id)],
        "disagreement": False,
    } | fields


def refuted(claim_id, resting=(), **fields):
    correction = {
        "claim": claim_id,
        "statement": r"\kappa = n^{-\alpha}",
        "lines": 1,
        "verdict": "holds",
        "strength": "proved",
        "explanation": "The exponent has the wrong sign.",
        "added_hypothesis": False,
        "assumptions": ["α > 1"],
        "evidence": [evidence(claim_id)],
    }
    fault = {
        "statement": r"\kappa = n^{\alpha}",
        "verdict": "refuted",
        "strength": None,
        "evidence": [evidence(claim_id, "refutes")],
        "counterexample": COUNTEREXAMPLE,
        "correction": correction,
        "downstream": {"claims": list(resting), "theorems": [], "summary": "Little rests on it."},
    }
    return claim(claim_id, **fault | fields)


def report(claims, **run):
    settings = {
        "versions": {"sympy": "1.14"},
        "device": "cpu",
        "precision": "float64",
        "rules": RULES,
        "seed": 0,
        "profile": "quick",
        "date": "2027-01-02T08:00:00+00:00",
        "seconds": 1.0,
        "processor": "a processor",
        "selection": [],
    }
    return {"schema": 1, "run": settings | run, "papers": PAPERS, "claims": claims}


def sample():
    """A theorem that holds, resting on a lemma with one wrong equation, and a little of everything else."""
    wrong = refuted("eq-80", ["theorem-2"])
    result = report(
        [
            claim("theorem-2", depends_on=["lemma-7"], gaps=["A step is skipped."]),
            refuted("section-1-slip", readings=["A bracket is stray."]),
            claim(
                "eq-79", statement="r = 1", evidence=[evidence("eq-79", plots=[PLOT], trusted=["A limit."])]
            ),
            wrong,
            wrong | {"id": "lemma-7", "title": "A lemma", "lines": 0, "parts": ["eq-79", "eq-80"]},
            claim(
                "post-bias",
                source="post",
                strength="simulated",
                evidence=[evidence("post-bias", kind="simulation", plots=[PLOT], resolution=0.05)],
            ),
            claim("eq-7", verdict="definition", strength=None, lines=0, evidence=[]),
            claim("extra-limit", source="extra"),
        ]
    )
    mutant = {"claim": "eq-79", "change": "sign", "statement": r"r \le 2"}
    result["mutation"] = {
        "mutants": 1200,
        "refuted": 1199,
        "survivors": [mutant | {"verdict": "holds", "reason": "It is a weaker inequality."}],
        "by_change": {"sign": {"mutants": 1200, "refuted": 1199}},
        "rewritings": 40,
        "rewritings_held": 39,
        "failed_rewritings": [mutant],
        "sample": None,
    }
    timing = {"group": "Figure 1", "name": "ours", "seconds": 0.05, "baseline": "NumPy", "speedup": 38.0}
    result["benchmarks"] = {"hardware": {"name": "two cores"}, "results": [timing]}
    return result
