import pytest

from eigencheck.language.evaluation import REAL
from eigencheck.numeric.power_law import SIZES
from eigencheck.numeric.trends import stays_bounded, vanishes


def along(function):
    return [function(REAL.mpf(n)) for n in SIZES]


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda n: 7 - 5 / n**0.1, "supports"),
        (lambda n: 1 / n, "supports"),
        (lambda n: n**0.02, "refutes"),
        (lambda n: 1 + 1e-30 * n, "refutes"),
        (REAL.log, "refutes"),
        (lambda n: 40 + REAL.log(n), "refutes"),
        (lambda n: REAL.sqrt(REAL.log(n)), "undecided"),
    ],
)
def test_boundedness(function, outcome):
    assert stays_bounded(SIZES, along(function)) == outcome


@pytest.mark.parametrize(
    ("function", "outcome"),
    [
        (lambda n: 1e9 / n, "supports"),
        (lambda n: n**-0.001, "supports"),
        (lambda n: 1e-6 + 1 / n, "refutes"),
        (lambda n: n, "refutes"),
        (lambda n: 1 + 1 / REAL.log(n), "undecided"),
    ],
)
def test_vanishing(function, outcome):
    assert vanishes(SIZES, along(function)) == outcome
