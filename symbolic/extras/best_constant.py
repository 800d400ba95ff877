"""The largest M for which the leading term of the risk, over its least value, is ≥ 1 + M C (r − r∗)².

The four parameters reduce to two, a continued fraction removes the one transcendental function, and a
Bernstein certificate shows the polynomial that is left to be positive. The candidates (the function φ,
the fraction and M itself) are guesses as far as the proof goes: each is verified before it is used.
"""

from dataclasses import dataclass
from functools import cache

import sympy
from scipy.optimize import minimize
from sympy import Expr, Poly, Rational, S, Symbol, log

from eigencheck.language.evaluation import endpoints
from eigencheck.language.operators import Slope
from eigencheck.language.settings import Range
from eigencheck.language.symbols import alpha, beta, declare, r, relative_noise
from eigencheck.verification.evidence import Step

from ..domain import Domain, enclose
from ..model import step
from .bernstein import boxes_that_certify
from .proofs import require

t = declare("gap_ratio", "t", "(1 − r)/(1 − r∗)", positive=True)
w = declare("optimal_load", "w", "(α − 1)(1 − r∗)/α", positive=True)
v = declare("load", "v", "(α − 1)(1 − r)/α", positive=True)
phi = declare("phi", r"\varphi_\beta(t)", "how far the missed signal lies above its tangent")
multiple = declare("multiple", r"\frac{X - 1}{C (r - r_*)^2}", "the multiple of C that holds at one point")

_PHI = (t ** (1 - beta) - 1) / (beta - 1) + t - 1
_WEIGHT = (t - 1) ** 2 * w * (1 - w * t)
_NOISELESS_BETA = 1 / (1 - w)
_DECIMALS = 6
# Each two levels of the fraction gain a factor of about 30 near the worst point.
_LEVELS = 9


@dataclass(frozen=True)
class BestMultiple:
    """low ≤ M ≤ high."""

    low: Rational
    high: Rational
    low_steps: tuple[Step, ...]
    high_steps: tuple[Step, ...]


@cache
def best_multiple(shape: Expr, stationarity: Expr, unit: Expr, root: Symbol) -> BestMultiple:
    """`shape` is the risk's leading term, which falls where `stationarity` is positive. `unit` is C."""
    domain = Domain(
        [
            *(Range(each, S.One) for each in (alpha, beta)),
            *(Range(each, high=S.One, closed=True) for each in (r, root)),
            Range(relative_noise, closed=True),
            Range(t),
        ]
    )
    at_root = stationarity.subs(r, root)
    noise = -at_root.subs(relative_noise, 0) / at_root.diff(relative_noise)
    excess = (shape / shape.subs(r, root)).subs(relative_noise, noise)
    exact = (excess - 1) / (unit * (r - root) ** 2)

    load, ratio = _worst_point()
    # With this α the worst r is 0.
    place = {
        alpha: 1 / (1 - load * ratio),
        beta: _NOISELESS_BETA.subs(w, load),
        r: S.Zero,
        root: 1 - 1 / ratio,
    }
    in_range = 1 < place[beta] < 2 * place[alpha] + 1 and place[alpha] > 1 and ratio > 1
    require(noise.subs(place) == 0 and in_range, "the worst point is a task")
    low = Rational(int(endpoints(enclose(exact, place))[1] * 10**_DECIMALS), 10**_DECIMALS)
    high = low + Rational(1, 10**_DECIMALS)
    low_steps = (
        *_to_two_parameters(domain, exact, noise, root),
        _below_the_threshold(domain, shape),
        *_to_no_noise(domain),
        *_certified(low),
    )
    where = f"α = {float(place[alpha]):.5f}, β = {float(place[beta]):.5f}, no noise and r = 0"
    high_step = step(
        f"At a rational point near {where}, interval arithmetic gives", multiple, _decimal(high), "<"
    )
    return BestMultiple(low, high, low_steps, (high_step,))


def _decimal(number: Rational) -> Expr:
    return number.evalf(_DECIMALS + 1)


def _worst_point() -> tuple[Rational, Rational]:
    """w and t, located in float64."""
    ratio = sympy.lambdify([(w, t)], _PHI.subs(beta, _NOISELESS_BETA) / _WEIGHT, "math")
    found = minimize(ratio, (1 / 4, 2), method="Nelder-Mead", options={"xatol": 1e-7, "fatol": 1e-13})
    load, gap_ratio = (Rational(f"{each:.6f}") for each in found.x)
    return load, gap_ratio


def _to_two_parameters(domain: Domain, exact: Expr, noise: Expr, root: Symbol) -> list[Step]:
    meanings = {t: (1 - r) / (1 - root), w: (alpha - 1) * (1 - root) / alpha}
    require(domain.is_zero(exact - (_PHI / _WEIGHT).subs(meanings)), "the excess risk has the reduced form")
    spare = (1 - 1 / beta - w).subs(meanings)
    require(domain.strict_sign(domain.tidy(noise / spare)) > 0, "the noise bounds w")
    require(domain.strict_sign((1 - w * t).subs(meanings)) > 0, "wt < 1")
    return [
        step("Where the risk is stationary at r∗, the noise is", relative_noise, domain.tidy(noise)),
        step("Put t = (1 − r)/(1 − r∗) and w = (α − 1)(1 − r∗)/α, so that wt < 1, and", phi, _PHI),
        step("With X the leading term over its least value, α then drops out:", multiple, phi / _WEIGHT),
        step("No noise is negative, so", beta, _NOISELESS_BETA, r"\ge"),
    ]


def _below_the_threshold(domain: Domain, shape: Expr) -> Step:
    """∂X/∂σ² has the sign of ∂ log shape/∂σ² at r, less that at 0."""
    share = domain.tidy(shape.diff(relative_noise) / shape)
    require(domain.strict_sign(domain.tidy(share.diff(r))) < 0, "X falls with the noise while r∗ = 0")
    return step(
        "With less noise than the threshold r∗ stays 0, and X is larger than at the threshold, because "
        "this falls as r grows:",
        Slope(log(Symbol("X")), relative_noise),
        share - share.subs(r, 0),
    )


def _to_no_noise(domain: Domain) -> list[Step]:
    mixed = domain.tidy(_PHI.diff(t).diff(beta))
    require(_PHI.subs(t, 1) == 0 and domain.strict_sign(domain.tidy(mixed / log(t))) > 0, "φ rises with β")
    return [
        step(
            "φ vanishes at t = 1, and rises with β on both sides of it. So no noise is the worst case:",
            Slope(Slope(phi, t), beta),
            mixed,
        )
    ]


def _certified(low: Rational) -> list[Step]:
    """φ ≥ `low` · weight at β = 1/(1 − w), for all w and v = wt in (0, 1)."""
    at_two = sympy.factor((_PHI.subs(beta, 2) / _WEIGHT).subs(t, v / w))
    top, bottom = sympy.fraction(1 / at_two)
    require(boxes_that_certify(Poly(1 - low * top / bottom, v)) is not None, "the bound holds for β ≥ 2")

    numerator, denominator, step_of_fraction = _continued_fraction()
    # As w runs over (0, 1/2), in the parameter of the unit box.
    load = Poly(w / 2, w, v, domain=sympy.QQ)
    degrees = [max(numerator.degree(each), denominator.degree(each)) for each in (beta, t)]

    def cleared(polynomial: Poly) -> Poly:
        """At β = 1/(1 − w) and t = v/w, cleared of its positive denominators."""
        return sum(
            (1 - load) ** (degrees[0] - i) * load ** (degrees[1] - j) * Poly(coefficient * v**j, w, v)
            for (i, j), coefficient in polynomial.terms()
        )

    margin = cleared(numerator) - cleared(denominator) * load * Poly(low * (1 - v), w, v)
    boxes = boxes_that_certify(margin)
    require(boxes is not None, "the bound holds for β < 2")
    return [
        step("For w ≥ 1/2, β ≥ 2. With v = wt, φ at β = 2 gives at least 4:", multiple, at_two, r"\ge"),
        step_of_fraction,
        step(
            f"With P for φ, a polynomial of degrees {margin.degree_list()} in w and v is left. On each of "
            f"{boxes} boxes that tile their range, none of its Bernstein coefficients is negative. So",
            multiple,
            _decimal(low),
            r"\ge",
        ),
    ]


def _continued_fraction() -> tuple[Poly, Poly, Step]:
    """N and Q > 0 with φ ≥ P = (t − 1)² N/Q for 1 < β < 2: Gauss's fraction of ₂F₁(β + 1, 1; 3; 1 − t)."""

    def polynomial(expr: Expr) -> Poly:
        return Poly(expr, beta, t, domain=sympy.QQ)

    top = bottom = polynomial(S.One)
    for level in range(_LEVELS, 0, -1):
        j = level // 2
        weight = (beta + 1 + j) * (j + 2) if level % 2 else j * (j + 1 - beta)
        top, bottom = bottom, bottom + top * polynomial(weight * (t - 1) / ((level + 1) * (level + 2)))
    top *= polynomial(beta / 2)

    # Both φ and P vanish at t = 1, and (t^(β−1) (φ − P))′ = t^(β−2) · residual/Q².
    source = sympy.simplify(t * _PHI.diff(t) + (beta - 1) * _PHI)
    bound = top * polynomial((t - 1) ** 2)
    residual = (
        polynomial(source) * bottom**2
        - polynomial(t) * (bound.diff(t) * bottom - bound * bottom.diff(t))
        - polynomial(beta - 1) * bound * bottom
    )
    factored = sympy.factor(residual.as_expr())
    require(_is_positive(bottom), "the fraction has no pole")
    require(Domain([Range(beta, S.One, S(2)), Range(t)]).at_least_zero(factored * (t - 1)), "P ≤ φ")
    text = (
        f"For w < 1/2, let P be {_LEVELS} levels of Gauss's continued fraction for φ. It has no pole, and "
        "P ≤ φ, because t^(β−1) (φ − P) is 0 at t = 1 and its slope has the sign of"
    )
    return top, bottom, step(text, factored)


def _is_positive(polynomial: Poly) -> bool:
    """For 1 < β < 2 and t > 0."""
    return Domain([Range(beta, S.One, S(2)), Range(t)]).strict_sign(polynomial.as_expr()) > 0
