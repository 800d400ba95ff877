"""How large the constant of Theorem 2 can be made."""

from sympy import Rational

from ...language.claim import Claim, section
from ...language.extras import AllPowerLaws, best_multiple
from ...language.statements import Inequality
from ...language.symbols import best_r, best_test, r, test
from ..estimates import power_law
from ..more_is_better.section_5 import C_ALPHA, THEOREM_2_ERROR

MULTIPLE = Rational("3.002003")

_ALL = AllPowerLaws(definitions=power_law().definitions)

CLAIMS = section(
    "extra",
    "The best constant in Theorem 2",
    Claim(
        "extra-larger-constant",
        "Equation 10 holds with 3.002003 times its constant",
        [
            Inequality(
                test / best_test,
                1 + MULTIPLE * C_ALPHA * (r - best_r) ** 2,
                power_law(),
                ">=",
                THEOREM_2_ERROR,
            )
        ],
        depends_on=["lemma-10", "lemma-13"],
    ),
    Claim(
        "extra-best-constant",
        "The best multiple of that constant lies between 3.002003 and 3.002004",
        [
            Inequality(best_multiple, MULTIPLE, _ALL, ">="),
            Inequality(best_multiple, MULTIPLE + Rational(1, 10**6), _ALL, "<="),
        ],
        depends_on=["extra-larger-constant"],
        readings=["It is attained without noise, at β ≈ 1.2544 and any α from about 1.822 on."],
    ),
)
