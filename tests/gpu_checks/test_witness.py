"""The simulation witness on real experiments: it must fail where it should, and do only the work asked."""

import subprocess
import sys
from dataclasses import replace

import pytest
from sympy import Max, Piecewise, Rational, erf, sqrt

from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.estimates import kernel, random_features
from eigencheck.gpu_checks import explicit, measuring
from eigencheck.gpu_checks.witness import WITNESS
from eigencheck.language import symbols as s
from eigencheck.language.settings import Spectra
from eigencheck.language.statements import Estimate
from eigencheck.language.symbols import alpha, beta, n, r
from eigencheck.verification.evidence import Outcome
from eigencheck.verification.witness import Run


def statement_of(claim_id):
    claim = next(claim for claim in CLAIMS if claim.id == claim_id)
    return next(filter(WITNESS.applies, claim.statements))


def judged(claim_id, change=lambda formula: formula, brief=False):
    statement = statement_of(claim_id)
    return WITNESS.judge(statement.with_rhs(change(statement.rhs)), Run(brief=brief))


def test_every_statement_about_random_data_has_an_experiment():
    statements = [each for claim in CLAIMS for each in claim.statements]
    assert all(WITNESS.applies(each) for each in statements if not each.is_mathematical)


@pytest.mark.parametrize("statement", [Estimate(s.z, s.n, kernel()), Estimate(s.mse_test, s.n, Spectra())])
def test_it_declines_what_no_experiment_measures(statement):
    assert not WITNESS.applies(statement)


@pytest.mark.parametrize(
    ("setting", "assumed"),
    [
        (kernel(teacher=True), "v² = λ"),
        (kernel(ridgeless=True), "δ = 0"),
        (random_features(side="narrow"), "n > k"),
        (random_features(kernel=True), "k = ∞"),
        (kernel(given=(s.kappa > 1,)), "κ > 1"),
    ],
)
def test_points_outside_the_domain_refute_nothing(setting, assumed):
    evidence = WITNESS.judge(Estimate(s.mse_test, 2 * s.test, setting), Run())
    assert evidence.outcome is Outcome.UNDECIDED
    assert f"assumes {assumed}" in evidence.summary


def test_the_formula_is_read_with_the_statements_own_definitions():
    usual = kernel()
    doubled = kernel(definitions=(*usual.definitions, (s.test, 2 * usual.unfold(s.test))))
    outcomes = [
        WITNESS.judge(Estimate(s.mse_test, each, doubled), Run()).outcome for each in (s.test, s.test / 2)
    ]
    assert outcomes == [Outcome.REFUTES, Outcome.SUPPORTS]


def test_asking_what_it_applies_to_loads_no_jax():
    program = (
        "import sys; from eigencheck.claims.catalogue import CLAIMS;"
        "from eigencheck.gpu_checks.witness import WITNESS;"
        "assert [WITNESS.applies(each) for claim in CLAIMS for each in claim.statements];"
        "sys.exit('jax' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_it_names_its_device_and_precision():
    assert WITNESS.describe()["device"]
    assert WITNESS.describe()["precision"] == "float64"


@pytest.mark.parametrize("factor", [Rational(95, 100), Rational(105, 100)])
def test_lemma_10_off_by_five_percent_is_refuted(factor):
    evidence = judged("eq-82", lambda formula: factor * formula)
    assert evidence.outcome is Outcome.REFUTES
    assert {"task", "n", "r"} <= set(evidence.counterexample.point)


def test_lemma_10_as_printed_is_supported_with_plots_unless_brief():
    full, brief = judged("eq-82"), judged("eq-82", brief=True)
    assert full.outcome is brief.outcome is Outcome.SUPPORTS
    assert full.resolution == brief.resolution <= 0.05
    assert any(series.error for plot in full.plots for series in plot.series)
    assert (len(brief.plots), len(brief.tables)) == (0, 0)


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        pytest.param(lambda formula: s.test, Outcome.SUPPORTS, id="the exact estimate"),
        pytest.param(
            lambda formula: formula + 1000 * n**-beta, Outcome.UNDECIDED, id="inside the error term"
        ),
        pytest.param(lambda formula: formula * erf(n), Outcome.UNDECIDED, id="an unknown function"),
        pytest.param(lambda formula: formula * sqrt(2 - alpha), Outcome.REFUTES, id="undefined"),
        pytest.param(lambda formula: formula.subs(s.relative_noise, 0), Outcome.REFUTES, id="no noise"),
        pytest.param(lambda formula: formula.subs(r, r**2), Outcome.REFUTES, id="the ratio for its root"),
        pytest.param(
            lambda formula: formula * Piecewise((Rational(21, 20), beta < alpha), (1, True)),
            Outcome.REFUTES,
            id="wrong on one side of the threshold",
        ),
    ],
)
def test_variants_of_lemma_10(change, outcome):
    assert judged("eq-82", change).outcome is outcome


@pytest.mark.parametrize(
    ("change", "outcome"),
    [
        pytest.param(lambda formula: formula * Rational(106, 100), Outcome.REFUTES, id="too high"),
        pytest.param(lambda formula: formula * Rational(94, 100), Outcome.REFUTES, id="too low"),
        pytest.param(lambda formula: Max(formula, 0), Outcome.REFUTES, id="hard tasks interpolate"),
        pytest.param(
            lambda formula: Piecewise((-1, beta < alpha), (formula, True)),
            Outcome.SUPPORTS,
            id="any negative threshold says the same",
        ),
    ],
)
def test_variants_of_corollary_1(change, outcome):
    assert judged("eq-11", change).outcome is outcome


def test_claims_on_the_same_design_share_their_trials(monkeypatch):
    judged("eq-82")
    monkeypatch.delattr(explicit, "over_draws")
    monkeypatch.delattr(measuring, "simulate")
    for claim_id in "eq-11", "appendix-h-figure-8", "appendix-h-figure-9":
        assert judged(claim_id).outcome is Outcome.SUPPORTS


def test_a_reversed_observation_is_refuted():
    statement = statement_of("appendix-c-truncation")
    evidence = WITNESS.judge(replace(statement, relation=">"), Run())
    assert evidence.outcome is Outcome.REFUTES
    assert evidence.counterexample
