"""False statements that a careless rule would prove."""

import pytest
from sympy import log

from eigencheck.checking import check, statement
from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.estimates import power_law
from eigencheck.errors import InputError
from eigencheck.language.operators import Slope
from eigencheck.language.parsing import names_in, parse
from eigencheck.language.statements import Limit
from eigencheck.language.symbols import best_test, r, test
from eigencheck.symbolic.witness import WITNESS
from eigencheck.verification.witness import Run

FIRST_LINES = {claim.id: claim.statements[0] for claim in CLAIMS if claim.statements}
LEARNED = "lam/(lam + kappa)"


def outcome(claim, added):
    true = FIRST_LINES[claim]
    return WITNESS.judge(true.with_rhs(true.rhs + parse(added, names_in(true))), Run(brief=True)).outcome


def test_an_integral_grows_with_n():
    assert outcome("eq-72", f"integral({LEARNED}, 0)") == "refutes"
    assert outcome("eq-72", f"integral({LEARNED}, 0) - sum({LEARNED})") == "supports"


@pytest.mark.parametrize(
    ("claim", "added"),
    [
        ("eq-72", "1 / (1 - r^2)"),
        ("eq-72", "best_r / (1 - r)^9"),
        ("eq-10", "1 / (n^3 * (1 - r)^99)"),
        ("eq-82", "(critical_noise - (beta - alpha)/(alpha*(alpha - 1))) * n^9"),
        (
            "appendix-i-first-integral",
            f"sum({LEARNED}) - integral({LEARNED}, 0) - sum(({LEARNED})^2) + integral(({LEARNED})^2, 0)",
        ),
        ("extra-closed-form", "n^(-alpha - beta) / ((n + 1)/n - 1)"),
        ("extra-closed-form", "n^(-alpha - beta) * log((n + 1)/n - 1)"),
        ("extra-log-conjecture", "1 / (log(n) * ((g - 1)*z/(q*log(n)) - 1)^2)"),
    ],
)
def test_what_moves_with_the_limit_is_no_constant(claim, added):
    assert outcome(claim, added) != "supports"


def test_the_least_risk_does_not_have_the_slope_of_the_risk():
    false = Limit(Slope(log(test), r), Slope(log(best_test), r), power_law(ridge="fixed-ratio"))
    assert WITNESS.judge(false, Run(brief=True)).outcome != "supports"


@pytest.mark.parametrize(
    ("text", "given", "model"),
    [
        # A quantity that moves freely may outgrow an exponential.
        ("y -> oo", "x > 0, 0 < y < exp(x), x -> oo", None),
        ("y*exp(-x) -> 0", "x > 0, y > x, x -> oo", None),
        ("kappa = O(2^n)", "", "power-law"),
        # It may come ever closer to the edge of a strict condition.
        ("r = Omega(1)", "r > 0", "power-law"),
        ("x/(2*y - x) = O(1)", "x > 2, 0 < y < x, y/x > 1/2, x -> oo", None),
        ("1/(n*(floor(2*r) + 1 - 2*r)) -> 0", "r < 3/4", "power-law"),
        # A bound with n may have been meant to move the noise.
        ("test = O(1/n^2)", "delta = 0, 0 <= noise <= 1/n, alpha = 2, beta = 4", "power-law"),
        # Continuity gives a value only to what has none, and only if every way there agrees.
        ("x*log(x) + (5 if x == 0 else 0) <= 0", "0 <= x <= 1", None),
        ("x/y^2 >= 0", "0 <= x <= y", None),
        ("(x - abs(x))/(x - abs(x)) > 0", "x > 0", None),
        ("floor(x)/floor(x) = 1", "0 < x < 2", None),
    ],
)
def test_a_false_statement_is_not_proved(text, given, model):
    assert WITNESS.judge(statement(text, given, model), Run(brief=True)).outcome != "supports"


@pytest.mark.parametrize(
    ("text", "given", "model"),
    [
        ("sin(x)/x + abs(sign(x)) <= 1 + sign(x)", "0 <= x <= 1", None),
        ("sign(sin(m) - a)^2 -> 1", "a real, m integer, m > 0, m -> oo", None),
        ("sin(pi*n) -> 0", "", "power-law"),
        ("r -> 0", "delta = exp(-n)", "power-law"),
    ],
)
def test_a_true_statement_is_not_refuted(text, given, model):
    assert WITNESS.judge(statement(text, given, model), Run(brief=True)).outcome != "refutes"


@pytest.mark.parametrize(
    ("text", "given", "model"),
    [
        ("floor(1/x)/floor(1/x) -> 1", "x > 1, x -> oo", None),
        ("max(x, 0)*max(x, 0)^(-1) = 1", "x < 0", None),
        ("u = 1", "0 < x < 1, u := floor(x)/floor(x)", None),
        ("log(max(x, 0)) - log(max(x, 0)) = 0", "x < 0", None),
        ("Gamma(floor(x))/Gamma(floor(x)) = 1", "0 < x < 1", None),
        ("(1 + (-1)^m)/(1 + (-1)^m) = 1", "m integer, m > 0", None),
        ("(sin(x)^2 + cos(x)^2 - 1)/(sin(x)^2 + cos(x)^2 - 1) = 1", "x real", None),
    ],
)
def test_a_formula_with_no_value_is_not_proved_by_cancelling(text, given, model):
    assert WITNESS.judge(statement(text, given, model), Run(brief=True)).outcome != "supports"


@pytest.mark.parametrize(
    ("text", "given", "model", "expected"),
    [
        # SymPy's own floating point gives each of these constants the wrong sign.
        ("abs(x*(log(1 + exp(-30)) - exp(-31))) > 0", "x > 0", None, "supports"),
        ("x*sqrt((log(1 + exp(-1000)) - exp(-1001))^2) < 0", "x > 0", None, "refutes"),
        ("x*abs(log(1 + exp(-t)) - exp(-t)/2) > 0", "x > 0, t = 30", None, "supports"),
        ("floor(m + log(1 + exp(-30)) - exp(-31)) = m", "m integer", None, "supports"),
        # A condition is not met where it divides by zero, even if that cancels.
        ("x >= 1", "x > 0, floor(x)/floor(x) > 0", None, "supports"),
        # An order bounds a size, whatever the sign of its formula.
        ("test <= noise + O(1/n)", "noise = O(1 - alpha), delta = 0, beta > 3", "power-law", "refutes"),
        ("test >= noise + O(1/n)", "noise = O(alpha - beta), delta = 0", "power-law", "supports"),
    ],
)
def test_a_sign_that_is_easy_to_get_wrong(text, given, model, expected):
    assert WITNESS.judge(statement(text, given, model), Run(brief=True)).outcome == expected


@pytest.mark.parametrize(
    "constant", ["sqrt(exp(exp(-400)) - 1) - exp(-199)", "zeta(-2 + exp(-100)) + exp(-200)"]
)
def test_a_constant_whose_digits_all_cancel_is_refused(constant):
    with pytest.raises(InputError, match="loses too many digits"):
        statement(f"abs(x*({constant})) > 0", "x > 0", None)


AT_ZERO_RIDGE = "alpha = 2, beta = 2, delta = 0"


@pytest.mark.parametrize(
    ("text", "given", "model", "is_true"),
    [
        # Σ λ/(λ − 2) is −1.3455 here.
        ("sign(sum(lam/(lam - 2))) -> 1", AT_ZERO_RIDGE, "power-law", False),
        ("sign(sum(lam/(2 - lam))) -> 1", AT_ZERO_RIDGE, "power-law", True),
        ("sign(sum(lam/(lam + c))) -> 1", f"c < -1, {AT_ZERO_RIDGE}", "power-law", False),
        ("sign(integral(lam/(lam - 2), 0)) -> 1", AT_ZERO_RIDGE, "power-law", False),
        ("sign(integral(v2, 0)) -> 1", AT_ZERO_RIDGE, "power-law", False),
        ("sum(sqrt(lam)) - sum(sqrt(lam)) -> 0", AT_ZERO_RIDGE, "power-law", False),
        ("sum(1) - sum(1) = 0", "", "kernel", False),
        # The numerator vanishes at every whole m, but its ratio to the denominator need not.
        ("sin(pi*m)/(pi*m) = (1 if m == 0 else 0)", "m integer", None, True),
        ("sin(pi*m)/(pi*m) < 1/2", "m integer, -3 < m < 3", None, False),
        ("(sin(pi*m) + m^2 + m)/m = m + 1", "m integer", None, False),
        ("(sin(pi*m)/m if m >= 0 else 0) = 0", "m integer", None, False),
        ("s/m = 0", "m integer, s := sin(pi*m)", None, False),
        ("((-1)^(2*m) - 1)/m^2 = 0", "m integer", None, False),
        ("sin(pi*m)*Gamma(m) = 0", "m integer", None, False),
        ("test*sin(pi*m)/m = 0", "m integer", "kernel", False),
        # With more samples than features, κ is 0 at zero ridge.
        ("(1 if kappa > 0 else 0) = 1", "delta = 0, n > k", "random-features", False),
        ("sign(kappa) -> 1", "delta = 0, k = n/2", "power-law", False),
        ("sign(delta) -> 0", "delta = 0, k = n/2", "power-law", True),
        ("0^kappa -> 0", "delta = 0, k = n/2", "power-law", False),
        # SymPy's derivative passes over corners, cases and poles.
        ("diff((delta if delta != 1 else 1), delta) -> 1", "delta = 1, alpha = 2", "power-law", True),
        ("diff(abs(noise - 1), noise) -> 0", "noise = 1, delta = 0", "power-law", False),
        ("diff(abs(noise - 1), noise) -> 0", "noise > 1/2, delta = 0", "power-law", False),
        ("diff(kappa + 1/(alpha - 2), kappa, n) -> 1", "alpha = 2, delta = 0", "power-law", False),
        # A fixed y or noise could only be 0, which is hardly what is meant.
        ("y/x -> 0", "y >= 0, x >= y, x -> 0+", None, False),
        ("noise/delta -> 0", "delta >= noise, delta -> 0", "kernel", False),
        # These are two names.
        ("ℓ = l", "ℓ > 0, l > 0", None, False),
        ("ϵ = ε", "ϵ > 0, ε > 0", None, False),
        # What has cancelled had no value.
        ("log(x, noise) = 0", "x > 1, noise = 0", "kernel", False),
        ("log(1, floor(b)) = 0", "1 < b < 2", None, False),
        (
            "kappa*sum(v2/lam) ~ sum(v2/lam)*delta/n",
            "alpha = 2, beta = 2, delta = sqrt(n)",
            "power-law",
            False,
        ),
        ("1/noise + kappa = 1/noise + o(1)", "noise = 0, n -> oo", "kernel", False),
        ("max(1 - x, 0)*x ~ max(1 - x, 0)*(x + 1)", "x -> oo", None, False),
        ("max(n - k, 0)/max(n - k, 0) = 1", "n < k", "random-features", False),
        ("1/noise - 1/noise = 0", "noise = 0", "kernel", False),
        ("train/train -> 1", "delta = 0", "power-law", False),
        ("test - test -> 0", "delta = 0, k = n, alpha = 2, beta = 2, noise = 1", "power-law", False),
    ],
)
def test_what_sympy_takes_for_granted_decides_nothing(text, given, model, is_true):
    outcomes = {each.outcome for each in check(text, given, model).evidence}
    assert outcomes.isdisjoint({"refutes" if is_true else "supports", "crashed"})


def test_a_derivative_by_the_noise_at_the_best_ridge_is_refused():
    with pytest.raises(InputError, match="best ridge may be meant to move"):
        statement("diff(delta, noise) -> 0", "delta = optimal", "power-law")


@pytest.mark.parametrize(
    ("text", "given", "model", "cause"),
    [
        ("n < k", "delta = 0, kappa = 0 or n < k", "random-features", "whether kappa is 0"),
        ("log(x, 0) = 0", "x > 0", None, "not a finite real number"),
        ("x²^3 = x^8", "x > 0", None, "two ways"),
        ("diff(delta, n) = 0", "r = 1/2", "kernel", "ties n to another name"),
        ("diff(noise, n) = 0", "noise = kappa", "kernel", "ties n to another name"),
    ],
)
def test_a_condition_that_could_be_misread_is_refused(text, given, model, cause):
    with pytest.raises(InputError, match=cause):
        statement(text, given, model)
