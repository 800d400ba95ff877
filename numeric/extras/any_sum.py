"""The value of any convergent eigensum on an exact power law, in interval arithmetic."""

from fractions import Fraction

from sympy import Expr, Rational

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import INTERVAL, ROUNDING, Number
from eigencheck.language.summands import split

from ..eigensum import PowerLawTask, exact, finite_part
from ..explicit import RegionPoint


def enclosed_sum(summand: Expr, alpha: Rational, beta: Rational, kappa: Rational) -> Number:
    """An interval that holds Σᵢ summand. The caller knows that it converges; its terms need not."""
    task = PowerLawTask(Fraction(alpha.p, alpha.q), Fraction(beta.p, beta.q))
    point, at = (
        RegionPoint({s.alpha: alpha, s.beta: beta, s.kappa: kappa}),
        exact(Fraction(kappa.p, kappa.q), INTERVAL),
    )
    rounding = 1 + INTERVAL.mpf([-ROUNDING, ROUNDING])
    return INTERVAL.fsum(
        rounding
        * INTERVAL.mpf(point.value(coefficient))
        * finite_part(task, term, at, INTERVAL).within(INTERVAL)
        for coefficient, term in split(summand)
    )
