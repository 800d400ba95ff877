import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Eq, Piecewise, Rational, exp, pi, sin, sqrt

from eigencheck.errors import InputError
from eigencheck.language.operators import ModeSum
from eigencheck.language.parsing import parse
from eigencheck.language.symbols import alpha, beta, kappa, lam, v2
from eigencheck.language.typesetting import latex

NAMES = {symbol.name: symbol for symbol in (alpha, beta, kappa, lam, v2)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2*alpha^2 + 1", 2 * alpha**2 + 1),
        ("-alpha^-beta^2", -(alpha ** -(beta**2))),
        ("1.000001e-3 * kappa", Rational(1000001, 10**9) * kappa),
        (" π/(α·sin(π/α)) − 1\n", pi / (alpha * sin(pi / alpha)) - 1),
        ("1 if 1 < beta <= alpha else 0", Piecewise((1, (beta > 1) & (beta <= alpha)), (0, True))),
        ("sum(lam/(lam+kappa))", ModeSum(lam / (lam + kappa))),
        ("alpha^1000 / exp(1000)", alpha**1000 / exp(1000)),
        ("0.999^0.5 + 2^0.987654321", sqrt(Rational(999, 1000)) + 2 ** Rational(987654321, 10**9)),
        ("cosh(alpha) - sinh(alpha)", exp(-alpha)),
        ("tanh(log(2)) + atan(1)", Rational(3, 5) + pi / 4),
        ("log(8, 2) + ln(e) + factorial(4) + floor(-0.5) + sign(alpha)", 28),
        ("1 if alpha == 2 else lambda", Piecewise((1, Eq(alpha, 2)), (lam, True))),
        ("+".join(["alpha"] * 150), 150 * alpha),
    ],
)
def test_formulas_as_people_type_them(text, expected):
    assert parse(text, NAMES) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("2 alpha", "syntax error"),
        ("(alpha", "syntax error"),
        ("alpha\0", "syntax error"),
        ("alhpa", "did you mean alpha"),
        ("sine(alpha)", "did you mean sin"),
        ("sin(1, 2)", "takes 1"),
        ("alpha.real", "not allowed"),
        ("[alpha]", "not allowed"),
        ("'alpha'", "not allowed"),
        ("2j", "not allowed"),
        ("alpha < 2", "not allowed"),
        ("1 if alpha else 0", "not a condition"),
        ("1/0", "not a finite real"),
        ("(-8)^0.3", "not a finite real"),
        ("(1 if 0^1e-300 < diff(zeta(1e-300, 0.5), kappa) else 0)*zeta(1e300)", "evaluated|past the limit"),
        ("sum(sqrt(lam - 1)^2) if lam > 1 else 0", "about one mode"),
        ("9^9^9", "past the limit"),
        ("(alpha^999)^999", "past the limit"),
        ("189^0.987654321", "too high a degree"),
        ("(9^99)^99", "digits"),
        ("1e999999999", "digits"),
        ("Gamma(1e9)", "past the limit"),
        ("exp(1e12*log(2))", "past the limit"),
        ("-" * 100 + "1", "nested"),
        ("(" * 900 + "1" + ")" * 900, "syntax error"),
        ("1+" * 999 + "1", "nested"),
        ("1" * 2001, "limit is 2000"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_bad_formulas_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse(text, NAMES)


def test_nothing_is_executed(tmp_path):
    trace = tmp_path / "trace"
    for text in (f"open({str(trace)!r}, 'w')", f"__import__('pathlib').Path({str(trace)!r}).touch()"):
        with pytest.raises(InputError):
            parse(text, NAMES)
    assert not trace.exists()


ATOMS = st.sampled_from(["alpha", "beta", "lam", "0", "1", "2", "99", "0.5", "1e300", "pi", "-1"])
SHAPES = ["({}+{})", "({}-{})", "({}*{})", "({}/{})", "({}^{})", "max({},{})", "zeta({},{})", "diff({},{})"]
SHAPES += [
    "(1 if {}<{} else 0)",
    "exp({})",
    "log({})",
    "Gamma({})",
    "sqrt({})",
    "tan({})",
    "sum({})",
    "zeta({})",
]
TREES = st.recursive(
    ATOMS, lambda inner: st.builds(str.format, st.sampled_from(SHAPES), inner, inner), max_leaves=8
)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(TREES | st.text("alph 019.e+-*/^(),<if_\\'", max_size=25))
def test_any_text_gives_a_formula_or_an_input_error(text):
    with contextlib.suppress(InputError):
        assert parse(text, NAMES).free_symbols <= {*NAMES.values()}


def test_a_squared_sum_is_not_typeset_as_a_sum_of_squares():
    assert latex(ModeSum(lam) ** 2) == r"\left(\sum_i \lambda_i\right)^{2}"
    assert latex(ModeSum(lam) * kappa) == r"\kappa \sum_i \lambda_i"
