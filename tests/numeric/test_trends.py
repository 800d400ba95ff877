import pytest
from flint import arb, ctx

from eigencheck.numeric.trends import stays_bounded, vanishes


def trend(judge, function):
    with ctx.workprec(192):
        return judge([arb(function(arb(10) ** exponent)) for exponent in (256, 512, 1024)])


@pytest.mark.parametrize(
    ("function", "outcome", "seems"),
    [
        (lambda n: 7 - 5 / n**0.1, "agrees", ""),
        (lambda n: 7 - 5 / n.log(), "agrees", ""),
        (lambda n: 1 / n, "agrees", ""),
        (lambda n: n**0.0001, "doubts", "power of N"),
        (lambda n: n * n.log(), "doubts", "power of N"),
        (lambda n: 40 + n.log(), "doubts", "as log N"),
        (lambda n: n.log().log(), "doubts", "log log N"),
        (lambda n: n.log().sqrt(), "doubts", "power of log N"),
        # Both are bounded, and still rising.
        (lambda n: 1 - n**-0.0001, "undecided", ""),
        (lambda n: n.log() / n**0.0001, "undecided", ""),
    ],
)
def test_boundedness(function, outcome, seems):
    found = trend(stays_bounded, function)
    assert found.outcome == outcome
    assert seems in found.seems


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda n: 1e9 / n, "agrees"),
        (lambda n: n**-0.00001, "agrees"),
        (lambda n: 1 / n.log(), "agrees"),
        (lambda n: 1e-60 + 1 / n, "doubts"),
        (lambda n: n, "doubts"),
        (lambda n: 1 + 1 / n.log(), "undecided"),
        (lambda n: 1 / n.log().log(), "undecided"),
    ],
)
def test_vanishing(function, outcome):
    assert trend(vanishes, function).outcome == outcome
