from importlib.metadata import EntryPoint

import pytest

from eigencheck.errors import InputError
from eigencheck.report.pages import write_report
from eigencheck.verification import registry, runner
from eigencheck.verification.panel import Panel
from eigencheck.verification.verdicts import decide, rule_on_line
from eigencheck.verification.witness import Run

UNRULY = EntryPoint("unruly", "support.unruly:WITNESS", "eigencheck.witnesses")
NUMERIC = next(each for each in registry.witness_entry_points() if each.name == "numeric")


def verdicts(report):
    return {claim["id"]: claim["verdict"] for claim in report["claims"]}


def test_a_crash_or_a_hang_is_never_a_pass_and_the_rest_is_still_reported(tmp_path):
    with Panel(10, [NUMERIC, UNRULY]) as panel:
        report = runner.verify(["proposition-1"], Run(), panel)
    outcomes = {claim["id"]: claim["evidence"][-1]["outcome"] for claim in report["claims"][:4]}
    assert outcomes == {"eq-44": "crashed", "eq-45": "crashed", "eq-46": "timed-out", "eq-47": "supports"}
    assert verdicts(report) == dict.fromkeys(["eq-44", "eq-45", "eq-46", "proposition-1"], "undecided") | {
        "eq-47": "holds"
    }
    assert runner.exit_status(report) == 1
    write_report(report, tmp_path)
    assert "RuntimeError: a bug" in (tmp_path / "report.html").read_text("utf-8")


def test_witnesses_that_disagree_fail_the_run():
    with Panel(60, [NUMERIC, UNRULY]) as panel:
        report = runner.verify(["eq-31"], Run(), panel)
    assert report["claims"][0]["disagreement"]
    assert (verdicts(report), runner.exit_status(report)) == ({"eq-31": "undecided"}, 1)


def test_a_claim_that_no_witness_can_check_is_undecided():
    with Panel(60, [NUMERIC]) as panel:
        report = runner.verify(["eq-26"], Run(), panel)
    assert (verdicts(report), runner.exit_status(report)) == ({"eq-26": "undecided"}, 3)


def test_verdicts_follow_the_evidence_and_not_the_claim():
    with Panel(60, [NUMERIC]) as panel:
        report = runner.verify(["appendix-f-many-samples"], Run(), panel)
    (claim,) = report["claims"]
    assert claim["verdict"] == "conditional"
    claim["correction"]["evidence"][0]["outcome"] = "refutes"
    decide(report["claims"])
    assert claim["verdict"] == "refuted"
    claim["evidence"][0]["outcome"] = "supports"
    decide(report["claims"])
    assert (claim["verdict"], claim["strength"], "counterexample" in claim) == ("holds", "computed", False)


@pytest.mark.parametrize(
    ("symbolic", "numeric", "simulation", "verdict", "strength", "disagreement"),
    [
        ("supports", "supports", "supports", "holds", "proved", False),
        ("undecided", "supports", "undecided", "holds", "computed", False),
        ("undecided", "undecided", "supports", "holds", "simulated", False),
        ("undecided", "undecided", "undecided", "undecided", None, False),
        ("refutes", "supports", "supports", "refuted", None, False),
        ("undecided", "refutes", "supports", "refuted", None, False),
        ("supports", "refutes", "supports", "undecided", None, True),
        ("undecided", "supports", "refutes", "undecided", None, True),
        ("supports", "crashed", "supports", "undecided", None, False),
        ("timed-out", "refutes", "undecided", "refuted", None, False),
    ],
)
def test_the_rules_of_evidence(symbolic, numeric, simulation, verdict, strength, disagreement):
    outcomes = {"symbolic": symbolic, "numeric": numeric, "simulation": simulation}
    ruling = rule_on_line([{"kind": kind, "outcome": each, "summary": ""} for kind, each in outcomes.items()])
    assert (ruling.verdict, ruling.strength, ruling.disagreement) == (verdict, strength, disagreement)


@pytest.mark.parametrize("typed", ["lemma-10", "Lemma 10", "lemma_10", "lemma10"])
def test_ids_as_people_type_them(typed):
    assert registry.find(typed).id == "lemma-10"


def test_finding_no_witness_is_an_error(monkeypatch):
    monkeypatch.setattr(registry, "entry_points", lambda group: [])
    with pytest.raises(InputError, match="no witnesses are installed"):
        Panel(1)
