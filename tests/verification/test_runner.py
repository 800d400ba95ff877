from importlib.metadata import EntryPoint

import pytest

import eigencheck as ec
from eigencheck import papers
from eigencheck.errors import InputError
from eigencheck.report.pages import write_report
from eigencheck.verification import direct, registry, runner, trial
from eigencheck.verification.catalogue import Catalogue
from eigencheck.verification.pool import Pool
from eigencheck.verification.verdicts import exit_code
from eigencheck.verification.witness import Run

CATALOGUE = papers.catalogue()
UNRULY, PROVER, SIMULATOR = (
    EntryPoint(name, f"support.unruly:{name}", "eigencheck.witnesses")
    for name in ("WITNESS", "PROVER", "SIMULATOR")
)


@pytest.fixture(scope="module")
def pool():
    with Pool(60, [PROVER, UNRULY]) as pool:
        yield pool


def verdicts(report):
    return {claim.id: claim.verdict for claim in report.claims}


def test_a_crash_or_a_hang_is_never_a_pass_and_the_rest_is_still_reported(tmp_path):
    with Pool(10, [PROVER, UNRULY]) as pool:
        report = runner.verify(CATALOGUE, ["proposition-1"], Run(), pool)
    outcomes = {claim.id: claim.evidence[-1].outcome for claim in report.claims[:4]}
    assert outcomes == {"eq-44": "crashed", "eq-45": "crashed", "eq-46": "timed-out", "eq-47": "agrees"}
    assert verdicts(report) == dict.fromkeys(["eq-44", "eq-45", "eq-46", "proposition-1"], "undecided") | {
        "eq-47": "holds"
    }
    assert runner.exit_status(report) == 1
    write_report(report, tmp_path)
    assert "RuntimeError: a bug" in (tmp_path / "report.html").read_text("utf-8")


def test_witnesses_that_disagree_fail_the_run(pool):
    report = runner.verify(CATALOGUE, ["eq-31"], Run(), pool)
    assert report.claims[0].disagreement
    assert (verdicts(report), runner.exit_status(report)) == ({"eq-31": "undecided"}, 1)


def test_witnesses_that_disagree_fail_a_trial(monkeypatch):
    monkeypatch.setattr(direct, "_witnesses", lambda: [PROVER.load(), UNRULY.load()])
    ruling = trial.try_formula(CATALOGUE, "eq-31", "k", 1, Run()).ruling
    assert (ruling.verdict, exit_code(ruling.verdict, ruling.disagreement)) == ("undecided", 1)


def test_a_trial_keeps_what_its_formula_needs_to_be_real():
    (tried,) = trial.try_formula(CATALOGUE, "eq-47", "sqrt(k - n)^2", 1, Run()).statements
    assert [str(each) for each in tried.requires] == ["k - n >= 0"]


def test_bad_input_that_a_witness_finds_is_no_crash(pool):
    item = runner.verify(CATALOGUE, ["eq-48"], Run(), pool).claims[0].evidence[-1]
    assert (item.outcome, item.summary) == ("undecided", "It cannot be judged: the domain is empty.")


def test_a_claim_that_no_witness_can_check_is_undecided():
    with Pool(60, [PROVER]) as pool:
        report = runner.verify(CATALOGUE, ["eq-26"], Run(), pool)
    assert (verdicts(report), runner.exit_status(report)) == ({"eq-26": "undecided"}, 3)


def test_a_simulation_decides_only_what_is_about_random_data():
    with Pool(60, [SIMULATOR]) as pool:
        report = runner.verify(CATALOGUE, ["eq-26", "eq-82"], Run(), pool)
    assert verdicts(report) == {"eq-26": "holds", "eq-82": "undecided"}


@pytest.mark.parametrize("typed", ["lemma-10", "Lemma 10", "lemma_10", "lemma10"])
def test_ids_as_people_type_them(typed):
    assert CATALOGUE.find(typed).id == "lemma-10"


@pytest.mark.parametrize("typed", ["Lemma A.2", "lemma. a.2", "mine/lemma-a.2"])
def test_a_dot_may_belong_to_an_id(typed):
    paper = ec.Paper("mine", "", ec.Claim("lemma-a.2", "", text="x"))
    assert Catalogue([paper]).find(typed).id == "lemma-a.2"


def test_finding_no_witness_is_an_error(monkeypatch):
    monkeypatch.setattr(registry, "entry_points", lambda group: [])
    with pytest.raises(InputError, match="no witnesses are installed"):
        Pool(1)
