"""The witnesses reject slightly wrong formulas, accept harmless changes, and refute a sample of mutants."""

import pytest
from sympy import Abs, Max, Piecewise, Rational, exp

from eigencheck.language.symbols import alpha, beta, kappa, n, r
from eigencheck.verification import runner
from eigencheck.verification.panel import Panel
from eigencheck.verification.registry import find
from eigencheck.verification.trial import try_formula
from eigencheck.verification.witness import Run

pytestmark = pytest.mark.xdist_group("can fail")

PPM = Rational(1, 10**6)
EQ_74 = "pi*(alpha-beta+1)/(alpha^2*sin(pi*(beta-1)/alpha)) * kappa^((beta-1)/alpha)"


@pytest.fixture(scope="module")
def panel():
    with Panel(runner.TIME_LIMITS["quick"]) as seated:
        yield seated


def outcome(panel, kind, claim_id, change):
    statement = find(claim_id).statements[0]
    (seat,) = [seat for seat in panel.competent(statement) if seat.witness.kind == kind]
    return seat.judge(statement.with_rhs(change(statement.rhs)), Run(brief=True)).result().evidence.outcome


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("kind", "error"), [("symbolic", PPM), ("numeric", PPM), ("simulation", Rational(1, 20))]
)
def test_each_witness_rejects_a_slightly_wrong_lemma_10(panel, kind, error, sign):
    assert outcome(panel, kind, "eq-82", lambda rhs: rhs * (1 + sign * error)) == "refutes"


@pytest.mark.parametrize("kind", ["symbolic", "numeric"])
@pytest.mark.parametrize(
    "claim_id", ["eq-11", "eq-12", "eq-20", "eq-44", "eq-53", "eq-63", "eq-72", "eq-78", "eq-79"]
)
def test_one_part_in_a_million_is_caught(panel, kind, claim_id):
    assert outcome(panel, kind, claim_id, lambda rhs: rhs * (1 + PPM)) == "refutes"


@pytest.mark.parametrize("kind", ["symbolic", "numeric"])
def test_a_change_inside_the_error_term_holds_and_one_just_outside_does_not(panel, kind):
    assert outcome(panel, kind, "eq-82", lambda rhs: rhs + 1000 * (1 + r) * n**-beta) == "supports"
    assert outcome(panel, kind, "eq-82", lambda rhs: rhs + n ** (Rational(1, 10) - beta)) == "refutes"
    assert outcome(panel, kind, "eq-74", lambda rhs: rhs + kappa**2) == "supports"


@pytest.mark.parametrize(
    "bump",
    [
        Piecewise((PPM, alpha > 50), (0, True)),
        Max(0, Rational(1, 1000) - Abs(alpha - Rational(33, 10))),
        Piecewise((PPM, (alpha > 7) & (alpha < 8) & (beta > 9) & (beta < 10)), (0, True)),
        exp(-(10**4) * (alpha - 77) ** 2),
    ],
    ids=["far edge", "narrow ridge", "small box", "smooth spike"],
)
def test_an_error_on_a_small_part_of_the_domain_is_caught(panel, bump):
    assert outcome(panel, "symbolic", "eq-74", lambda rhs: rhs * (1 + bump)) == "refutes"


@pytest.mark.parametrize(
    ("claim_id", "formula", "verdict"),
    [
        ("eq-74", EQ_74, "holds"),
        (
            "eq-74",
            "Gamma((beta-1)/alpha) * Gamma(2-(beta-1)/alpha) / alpha * kappa**((beta-1)/alpha)",
            "holds",
        ),
        ("eq-74", f"{EQ_74} * 1.000001", "refuted"),
        ("eq-74", EQ_74.replace("kappa^(", "kappa^(1.000001*"), "refuted"),
        ("eq-74", f"{EQ_74} + log(1 - alpha)", "refuted"),
        ("eq-74", "exp(exp(n))", "undecided"),
        ("eq-80", "(pi/(alpha*sin(pi/alpha)) / (n*(1-r)))^alpha", "holds"),
        ("appendix-i-lhopital", "alpha/pi", "holds"),
        ("corollary-1", "max(0, (beta-alpha)/(alpha*(alpha-1)))", "refuted"),
        ("eq-9", "(beta-alpha)/(alpha-1) + beta*r - alpha*(1-r)^beta*relative_noise", "holds"),
        ("eq-12", "max(0, alpha-beta)^2/((alpha-1)*beta)^2", "holds"),
        ("eq-31", "k/(k - sum((lam/(lam+gamma))^2))", "holds"),
        ("eq-31", "k/(k - z)", "refuted"),
        ("post-isotropic-variance", "noise/(gamma-1)", "holds"),
    ],
)
def test_a_typed_formula_gets_the_right_verdict(panel, claim_id, formula, verdict):
    assert try_formula(find(claim_id), formula, 1, Run(), panel).ruling.verdict == verdict


def test_a_seeded_sample_of_mutants_is_refuted_and_rewritings_hold(panel):
    ids = [
        "lemma-1",
        "lemma-10",
        "proposition-1",
        "eq-20",
        "eq-33",
        "eq-53",
        "eq-58",
        "eq-63",
        "eq-75",
        "lemma-8",
    ]
    mutation = runner.verify([*ids, "post-isotropic-bias"], Run(brief=True), panel, mutants=120)["mutation"]
    assert mutation["mutants"] == 120
    assert mutation["failed_checks"] == 0
    assert all(each["verdict"] == "holds" for each in mutation["survivors"])
    # Negating the smaller side of equation 75 leaves it true, since that side is positive. Only sums show it.
    unproved = {
        (each["claim"], each["change"]) for each in mutation["survivors"] if each["strength"] != "proved"
    }
    assert unproved <= {("eq-75", "sign")}
    assert mutation["rewritings_held"] == mutation["rewritings"] > 20
