"""The model of an arbitrary spectrum.

The basic sums, γ, and the gaps a = n − z and b = k − z are positive and otherwise free, and equation 2
gives κ and δ in terms of them. So identities become identities of rational functions, and inequalities
can be read from the signs of coefficients.
"""

import random
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import sympy
from sympy import Add, Expr, Matrix, Rational, S, Symbol

from eigencheck.claims.estimates import EQ_2, Z
from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import Range, Spectra
from eigencheck.language.symbols import declare
from eigencheck.verification.evidence import Step

from .asymptotics import Remainder
from .domain import Domain, Place
from .explicit import size
from .mode_sums import BasicSums, L, U, as_polynomial, basic_sum, distributed
from .model import Example, Model, step

a = declare("spare_samples", "a", "n − z", positive=True)
b = declare("spare_features", "b", "k − z", positive=True)

_STATE = (s.n, s.k, s.delta, s.kappa, s.gamma)
_SLACK = Symbol("slack")


class SpectraModel(Model):
    has_free_ranges = False

    def __init__(self, setting: Spectra) -> None:
        super().__init__()
        self._setting = setting
        self._sums = BasicSums(setting.learnable or setting.finite)
        self._huge_threshold = setting.limit in ("large-ridge", "few-samples")
        self.large = size if setting.limit else None

    def explicit(self, *exprs: Expr) -> list[Expr]:
        written = [expr.replace(Slope, self._implicit) for expr in (Z, *exprs)]
        if self._setting.kernel:
            written = [expr.xreplace({s.kappa: s.gamma}) for expr in written]
        if self._setting.teacher:
            written = [expr.xreplace({s.v2: s.lam, s.noise: 0}) for expr in written]
        z, *written = self._in_basic_sums([expr.replace(ModeSum, self._distributed) for expr in written])
        self._state = self._solved_state(z)
        free = [symbol for symbol in (*_STATE, a, b, s.lam, s.v2) if symbol not in self._state]
        may_vanish = [Range(symbol, closed=True) for symbol in (s.noise, _SLACK)]
        self.domain = Domain([*map(Range, free), *may_vanish, *self._sums.ranges])
        return [expr.xreplace(self._state) for expr in written]

    def _implicit(self, operand: Expr, variable: Symbol, held: tuple[Symbol, ...]) -> Expr:
        """A slope by the implicit function theorem, applied to equation 2."""
        if variable not in _STATE:
            return operand.diff(variable)
        fixed = {variable, *(held or (s.n, s.k, s.delta)), *[s.k] * self._setting.kernel}
        rates = _rates(self._setting.kernel, variable, tuple(x for x in _STATE if x not in fixed))
        for symbol, rate in rates.items():
            if operand.has(symbol):
                named = rate.xreplace({-Z.diff(s.gamma): (s.z - s.q) / s.gamma}).xreplace({Z: s.z})
                text = "Differentiate equation 2, with dz/dγ = −(z − q)/γ, and solve."
                self.note(text, Slope(symbol, variable, held), sympy.together(named))
        return operand.diff(variable) + Add(*(operand.diff(x) * rate for x, rate in rates.items()))

    def _distributed(self, summand: Expr) -> Expr:
        if self._setting.limit == "many-features" and as_polynomial(summand)[1] is None:
            self.trust("An eigensum at κ is within O(γ − κ) of the same sum at γ.")
            return distributed(summand.xreplace({s.kappa: s.gamma})) + Remainder(s.gamma - s.kappa)
        return distributed(summand)

    def _in_basic_sums(self, exprs: list[Expr]) -> list[Expr]:
        if self._huge_threshold:
            self.note(
                "In this limit γ → ∞. Write γ = N and expand each summand in 1/N, with ⟨·⟩ a sum over modes."
            )
            self.trust("The expansion may be summed term by term, since Σλ and Σv² are finite.")
            return [expr.replace(ModeSum, self._sums.at_large_threshold) for expr in exprs]
        polynomials = (as_polynomial(node.operand)[1] for expr in exprs for node in expr.atoms(ModeSum))
        degree = max([2, *(polynomial.degree() for polynomial in polynomials if polynomial)])
        self.note(
            f"Every eigensum is linear in sums ⟨·⟩ over modes of the products of degree {degree} in L and "
            "U = 1 − L, with or without v². None of those is negative. Here",
            L,
            s.lam / (s.lam + s.gamma),
        )
        return [
            expr.replace(ModeSum, lambda summand: self._sums.in_shares(summand, degree)) for expr in exprs
        ]

    def _gaps(self, z: Expr) -> tuple[Expr, Expr]:
        """n − z and k − z, in free quantities and the large variable."""
        setting = self._setting
        if setting.limit == "large-ridge":
            return s.n - z, s.k - z
        if setting.limit in ("many-features", "many-samples", "small-ridge"):
            self.trust("The eigensums are continuous in γ, and γ has a positive limit.")
            vanishing = (a, 1 / size) if setting.side == "narrow" else (1 / size, b)
            gaps = {"many-features": (a, size), "many-samples": (size, b / size)}.get(
                setting.limit, vanishing
            )
            self.note("By equation 2, the limit is N → ∞ with n − z and k − z equal to", sympy.Tuple(*gaps))
            return gaps
        if setting.ridgeless:
            self.note("At zero ridge the smaller of a = n − z and b = k − z vanishes.")
            return (a, S.Zero) if setting.side == "narrow" else (S.Zero, b)
        return {"wide": (a, a + b), "narrow": (a + b, b), None: (a, b)}[setting.side]

    def _solved_state(self, z: Expr) -> dict[Symbol, Expr]:
        threshold = size if self._huge_threshold else s.gamma
        z = z.xreplace({s.gamma: threshold})
        spare_samples, spare_features = self._gaps(z)
        state = {s.n: z + spare_samples, s.k: z + spare_features, s.gamma: threshold, s.z: z}
        state[s.kappa] = threshold if self._setting.kernel else _solved(1, s.kappa).xreplace(state)
        state[s.delta] = _solved(0, s.delta).xreplace(state)
        if not self._setting.limit and not self._setting.kernel:
            self.note("With b = k − z, equation 2 gives", s.kappa, s.gamma * b / s.k)
        if not self._setting.limit and not self._setting.ridgeless:
            self.note("With a = n − z, it gives", s.delta, s.kappa * a)
        return {symbol: value for symbol, value in state.items() if value != symbol}

    def bounds(self) -> list[tuple[Place, list[Step]]]:
        missed, mixed, learned = (basic_sum(L**j * U ** (2 - j)) for j in range(3))
        if missed not in self._sums.summands:
            return []
        proof = step("By the Cauchy–Schwarz inequality,", missed * learned, mixed**2, r"\ge")
        return [({missed: mixed**2 / learned + _SLACK}, [proof])]

    def examples(self) -> Iterator[Example]:
        setting = self._setting
        for shares, powers, noise, gaps in _spectra():
            learnable = any(share * power for share, power in zip(shares, powers, strict=True))
            if (all(shares) or not setting.finite) and (learnable or not setting.learnable):
                yield self._example(shares, powers, S.Zero if setting.teacher else noise, gaps)

    def _example(
        self, shares: list[Expr], powers: list[Expr], noise: Expr, gaps: tuple[Expr, Expr]
    ) -> Example:
        eigenvalues = [share / (1 - share) for share in shares]
        powers = eigenvalues if self._setting.teacher else powers
        modes = [
            {L: x, U: 1 - x, s.lam: lam, s.v2: v2}
            for x, lam, v2 in zip(shares, eigenvalues, powers, strict=True)
        ]
        place = {
            symbol: Add(*(each.xreplace(mode) for mode in modes))
            for symbol, each in self._sums.summands.items()
        }
        place |= modes[0] | {s.gamma: S.One, a: gaps[0], b: gaps[1], s.noise: noise}
        if self._setting.limit == "large-ridge":
            place |= {s.n: gaps[0], s.k: gaps[1]}
        label = {"λ": ", ".join(map(str, eigenvalues)), "v²": ", ".join(map(str, powers)), "σ²": str(noise)}
        state = {
            name: x.xreplace(self._state).xreplace(place) for name, x in zip("nkδκγ", _STATE, strict=True)
        }
        label |= {name: str(value) for name, value in state.items() if value.is_number}
        return Example(label | ({"k": "∞"} if self._setting.kernel else {}), place)


@cache
def _solved(line: int, unknown: Symbol) -> Expr:
    lhs, rhs = EQ_2[line]
    return sympy.solve(lhs - rhs.xreplace({Z: s.z}), unknown)[0]


@cache
def _rates(kernel: bool, variable: Symbol, free: tuple[Symbol, ...]) -> dict[Symbol, Expr]:
    """The slopes of the `free` pair. The equations are cleared of fractions, so that they hold at δ = 0
    too."""
    cleared = [
        sympy.numer(sympy.together((lhs - rhs).xreplace({Z: s.z}))).xreplace({s.z: Z}) for lhs, rhs in EQ_2
    ]
    equations = [cleared[0], s.gamma - s.kappa if kernel else cleared[1]]
    (top_left, top_right), (low_left, low_right) = ([each.diff(x) for x in free] for each in equations)
    pushes = Matrix([-each.diff(variable) for each in equations])
    moves = Matrix([[low_right, -top_right], [-low_left, top_left]]) * pushes
    determinant = top_left * low_right - top_right * low_left
    return {symbol: move / determinant for symbol, move in zip(free, moves, strict=True)}


class _Spectrum(NamedTuple):
    """At γ = 1. The learned shares add up to an integer, so that n and k are integers."""

    shares: list[Expr]
    powers: list[Expr]
    noise: Expr
    gaps: tuple[Expr, Expr]


@cache
def _spectra() -> list[_Spectrum]:
    """A plain spectrum, one with an unlearnable target, and many with two levels."""
    half, one, rng = S.Half, S.One, random.Random(0)
    spectra = [
        _Spectrum([Rational(3, 4), half, half, Rational(1, 4)], [one, one, half, half], half, (one, S(2))),
        _Spectrum([half, half, S.Zero], [S.Zero, S.Zero, one], half, (one, S(2))),
    ]
    for _ in range(60):
        high, low = rng.randint(1, 3), rng.choice([1, 2, 3, 5, 9, 12])
        leak = Rational(1, rng.choice([2, 3, 4, 5, 10, 20]))
        shares = [1 - leak / high] * high + [(leak + rng.randint(0, low // 5)) / low] * low
        powers = [S(rng.choice([0, 1, 3]))] * high + [S(rng.choice([1, 2]))] * low
        gaps = (S(rng.randint(1, 9)), S(rng.randint(1, 9)))
        spectra.append(_Spectrum(shares, powers[:: rng.choice([1, -1])], S(rng.randint(0, 2)), gaps))
    return spectra
