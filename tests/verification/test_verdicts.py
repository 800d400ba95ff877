"""The one rule that turns evidence into verdicts."""

from itertools import product

import pytest
from support.reports import COUNTEREXAMPLE, claim, evidence, loaded, loaded_evidence, refuted, report

from eigencheck.verification.decision import decide, first_counterexample
from eigencheck.verification.evidence import Kind, Outcome
from eigencheck.verification.verdicts import best_counterexample, rule_on_line


def ruled(*outcomes):
    return rule_on_line(
        [
            loaded_evidence("a", each, kind, summary=f"{kind}.")
            for kind, each in zip(Kind, outcomes, strict=False)
        ]
    )


@pytest.mark.parametrize(
    ("outcomes", "verdict", "strength"),
    [
        ("supports supports supports", "holds", "proved"),
        ("supports doubts", "holds", "proved"),
        ("undecided supports", "holds", "computed"),
        ("undecided undecided supports", "holds", "simulated"),
        ("undecided agrees", "undecided", None),
        ("undecided doubts", "undecided", None),
        ("refutes agrees", "refuted", None),
        ("undecided refutes", "refuted", None),
        ("supports crashed", "undecided", None),
        ("timed-out refutes", "refuted", None),
    ],
)
def test_the_rules_of_evidence(outcomes, verdict, strength):
    ruling = ruled(*outcomes.split())
    assert (ruling.verdict, ruling.strength, ruling.disagreement) == (verdict, strength, False)


def test_no_witness_overrules_another_and_no_hint_decides():
    for outcomes in product(Outcome, repeat=3):
        ruling, decisive = ruled(*outcomes), {*outcomes} & {"supports", "refutes"}
        assert ruling.disagreement == (len(decisive) == 2)
        assert len(decisive) == 1 or ruling.verdict == "undecided"


def test_an_undecided_verdict_says_all_that_was_tried():
    assert ruled("undecided", "doubts").reason == "symbolic. numeric."


def test_a_trend_illustrates_only_a_line_that_is_refuted():
    trend = loaded_evidence("a", "doubts", "numeric", counterexample=COUNTEREXAMPLE)
    bare = loaded_evidence(
        "a", "refutes", counterexample=COUNTEREXAMPLE | {"enclosures": {}, "sequence": None}
    )
    assert best_counterexample([trend]) is None
    assert best_counterexample([trend, bare]).kind == "numeric"
    assert first_counterexample([[trend], [bare]]).kind == "symbolic"
    assert best_counterexample([trend, loaded_evidence("a", "refutes")]).kind == "symbolic"
    assert best_counterexample([bare, loaded_evidence("a", "supports", "numeric")]) is None


def decided(record):
    decide(run := loaded(report([record])))
    return run.claims[0]


@pytest.mark.parametrize(("outcome", "verdict"), [("supports", "conditional"), ("agrees", "refuted")])
def test_a_claim_is_conditional_only_if_its_correction_holds(outcome, verdict):
    wrong = refuted("eq-1")
    wrong["correction"] |= {"added_hypothesis": True, "evidence": [evidence("eq-1", outcome, "numeric")]}
    assert decided(wrong).verdict == verdict


@pytest.mark.parametrize(
    ("name", "second_line", "is_conjecture"),
    [
        ("extra-guess", "agrees", True),
        ("extra-guess", "supports", True),
        ("extra-guess", "doubts", False),
        ("extra-guess", "undecided", False),
        ("extra-guess", "crashed", False),
        ("eq-1", "agrees", False),
    ],
)
def test_a_result_of_ours_is_a_conjecture_while_its_samples_agree(name, second_line, is_conjecture):
    items = [evidence(name, "undecided"), evidence(name, "agrees", "numeric")]
    items.append(evidence(name, second_line, "numeric", line=2))
    guess = decided(claim(name, source="paper" if name == "eq-1" else "extra", lines=2, evidence=items))
    assert (guess.verdict, guess.conjecture) == ("undecided", is_conjecture)
