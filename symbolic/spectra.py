"""The model of an arbitrary spectrum.

With L = λ/(λ + γ) and U = 1 − L, every eigensum in the paper is linear in the sums of LʲUᴰ⁻ʲ and of
v² LʲUᴰ⁻ʲ. Those, γ, and the gaps a = n − z and b = k − z are positive and otherwise free, and equation 2
gives κ and δ in terms of them. So identities become identities of rational functions, and inequalities
can be read from the signs of coefficients.
"""

import random
from collections.abc import Iterator
from functools import cache

import sympy
from sympy import Add, Dummy, Expr, Matrix, Poly, Rational, S, Symbol

from eigencheck.claims.estimates import EQ_2
from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeSum, Slope
from eigencheck.language.settings import Range, Spectra
from eigencheck.language.symbols import declare
from eigencheck.language.typesetting import latex
from eigencheck.verification.evidence import Step

from .asymptotics import Inconclusive, Remainder
from .domain import Domain, Place
from .explicit import size
from .model import Example, Model, step

a = declare("spare_samples", "a", "n − z", positive=True)
b = declare("spare_features", "b", "k − z", positive=True)
L = declare("learned_share", "L_i", "λ/(λ + γ)", positive=True)
U = declare("missed_share", "U_i", "γ/(λ + γ)", positive=True)

_Z = ModeSum(s.lam / (s.lam + s.gamma))
_STATE = (s.n, s.k, s.delta, s.kappa, s.gamma)
_SLACK = Symbol("slack")
_LARGE_RIDGE_TERMS = 4


class SpectraModel(Model):
    has_free_ranges = False

    def __init__(self, setting: Spectra) -> None:
        super().__init__()
        self._setting = setting
        self._sums: dict[Symbol, tuple[Expr, Range]] = {}
        self._huge_threshold = setting.limit in ("large-ridge", "few-samples")
        self.large = size if setting.limit else None

    def explicit(self, *exprs: Expr) -> list[Expr]:
        setting = self._setting
        if setting.any_rank:
            raise Inconclusive("this model has z below the rank, and the statement allows any rank")
        written = [expr.replace(Slope, lambda *args: self._implicit(Slope(*args))) for expr in exprs]
        if setting.kernel:
            written = [expr.xreplace({s.kappa: s.gamma}) for expr in written]
        if setting.teacher:
            written = [expr.xreplace({s.v2: s.lam, s.noise: 0}) for expr in written]
        written = [expr.replace(ModeSum, self._pull_out) for expr in (_Z, *written)]
        summands = {node.operand for expr in written for node in expr.atoms(ModeSum)}
        self._degree = max([2, *(_in_shares(each)[1].degree() for each in summands if _in_shares(each)[1])])
        z, *written = (expr.replace(ModeSum, self._reduce) for expr in written)
        self._state = self._solved_state(z)
        written = [expr.xreplace(self._state) for expr in written]
        free = {s.gamma, a, b, s.n, s.k, s.delta, s.lam, s.v2} - self._state.keys()
        own = [Range(symbol) for symbol in sorted(free, key=str)]
        self.domain = Domain(
            [
                *own,
                Range(s.noise, closed=True),
                Range(_SLACK, closed=True),
                *(span for _, span in self._sums.values()),
            ]
        )
        return written

    def _solved_state(self, z: Expr) -> dict[Symbol, Expr]:
        """n, k, δ, κ and γ in terms of free, positive quantities and the large variable."""
        setting = self._setting
        gaps = {a: a, b: b}
        threshold = size if self._huge_threshold else s.gamma
        z = z.xreplace({s.gamma: threshold})
        if setting.limit == "large-ridge":
            gaps = {a: s.n - z, b: s.k - z}
            self.note("δ → ∞ sends γ → ∞. Write γ = N, and expand each summand in 1/N.")
            self.trust("The expansion may be summed term by term, since Σλ and Σv² are finite.")
        elif setting.limit == "few-samples":
            self.note("p/n → ∞ sends κ → ∞. Write κ = N, and expand each summand in 1/N.")
        elif setting.limit:
            ridgeless_side = b if setting.side == "narrow" else a
            gaps |= {
                "many-features": {b: size},
                "many-samples": {a: size, b: b / size},
                "small-ridge": {ridgeless_side: 1 / size},
            }[setting.limit]
            moved = ", ".join(
                f"{s.entry(gap).meaning} of order {order.subs({a: 1, b: 1, size: Symbol('N')})}"
                for gap, order in gaps.items()
                if order != gap
            )
            self.note(f"In this limit γ converges, so equation 2 makes {moved}, with N → ∞.")
            self.trust("The eigensums are continuous in γ, and γ has a positive limit.")
        if setting.ridgeless:
            gaps[b if setting.side == "narrow" else a] = S.Zero
        elif setting.side and not setting.limit:
            gaps |= {b: a + b} if setting.side == "wide" else {a: a + b}
        state = {s.n: z + gaps[a], s.k: z + gaps[b], s.gamma: threshold}
        state[s.kappa] = (
            threshold if setting.kernel else _solved(1, s.kappa).xreplace({s.z: z}).xreplace(state)
        )
        state[s.delta] = _solved(0, s.delta).xreplace({s.z: z}).xreplace(state)
        if not self._huge_threshold:
            self.note("With a = n − z and b = k − z, equation 2 gives", s.delta, s.kappa * a)
            if not setting.kernel:
                self.note("and", s.kappa, s.gamma * b / s.k)
        return {symbol: value for symbol, value in state.items() if value != symbol}

    def _implicit(self, slope: Slope) -> Expr:
        """The slope by the implicit function theorem, applied to equation 2."""
        if slope.variable not in _STATE:
            return slope.operand.diff(slope.variable)
        state = [x for x in _STATE if not (self._setting.kernel and x == s.k)]
        fixed = {slope.variable, *(slope.held or (s.n, s.k, s.delta))}
        rates = _rates(self._setting.kernel, slope.variable, tuple(x for x in state if x not in fixed))
        for symbol, rate in rates.items():
            self.note("Differentiate equation 2 and solve.", Slope(symbol, slope.variable, slope.held), rate)
        return slope.operand.diff(slope.variable) + Add(
            *(slope.operand.diff(x) * rate for x, rate in rates.items())
        )

    def _pull_out(self, summand: Expr) -> Expr:
        """Inner sums and other constants come out of a sum, and a pole at −κ moves to −γ where they meet."""
        if self._setting.limit == "many-features" and _in_shares(summand)[1] is None:
            self.trust("An eigensum at κ is within O(γ − κ) of the same sum at γ.")
            return self._pull_out_of(summand.xreplace({s.kappa: s.gamma})) + Remainder(s.gamma - s.kappa)
        if self._setting.ridgeless and not self._setting.kernel:
            summand = sympy.factor_terms(summand)
        return self._pull_out_of(summand)

    def _pull_out_of(self, summand: Expr) -> Expr:
        return Add(*(constant * ModeSum(varying) for constant, varying in _linear_parts(summand)))

    def _reduce(self, summand: Expr) -> Expr:
        weight, polynomial = _in_shares(summand)
        if self._huge_threshold:
            return self._in_power_sums(summand)
        if polynomial is None:
            return (
                self._sum(summand, closed=True)
                if sympy.ask(sympy.Q.nonnegative(summand))
                and not summand.free_symbols - s.MODE_SYMBOLS - {s.gamma}
                else self._unknown(summand)
            )
        self.note(
            f"Each eigensum is linear in the positive sums of LʲU^({self._degree}−j), with and without v², where",
            L,
            s.lam / (s.lam + s.gamma),
        )
        total = S.Zero
        for (power,), coefficient in polynomial.terms():
            rest = self._degree - power
            for j in range(power, self._degree + 1):
                monomial = weight * L**j * U ** (self._degree - j)
                can_vanish = weight != 1 and j > 0 and not (self._setting.learnable or self._setting.finite)
                total += coefficient * sympy.binomial(rest, j - power) * self._sum(monomial, can_vanish)
        return total

    def _in_power_sums(self, summand: Expr) -> Expr:
        small = Dummy(positive=True)
        if summand.free_symbols - {s.lam, s.v2, s.gamma} or not summand.is_rational_function(s.gamma, s.lam):
            raise Inconclusive(f"the sum of {summand} has no known expansion")
        total = S.Zero
        series = sympy.series(
            sympy.cancel(summand.subs(s.gamma, 1 / small)), small, 0, _LARGE_RIDGE_TERMS + 2
        )
        for term in Add.make_args(sympy.expand(series.removeO())):
            constant, varying = term.as_independent(s.lam, s.v2, as_Add=False)
            can_vanish = (
                varying.has(s.lam)
                and varying.has(s.v2)
                and not (self._setting.learnable or self._setting.finite)
            )
            total += constant.subs(small, 1 / s.gamma) * self._sum(varying, can_vanish)
        return total + (_tail(summand) if series.getO() else 0)

    def _unknown(self, summand: Expr) -> Expr:
        raise Inconclusive(f"the sum of {summand} is not one of the paper's eigensums")

    def _sum(self, summand: Expr, closed: bool) -> Symbol:
        symbol = _sum_symbol(summand)
        self._sums[symbol] = (summand, Range(symbol, closed=closed))
        return symbol

    def bounds(self) -> list[tuple[Place, list[Step]]]:
        missed, mixed, learned = (_sum_symbol(L**j * U ** (2 - j)) for j in range(3))
        if missed not in self._sums:
            return []
        proof = step("By the Cauchy–Schwarz inequality,", missed * learned, mixed**2, r"\ge")
        return [({missed: mixed**2 / learned + _SLACK}, [proof])]

    def examples(self) -> Iterator[Example]:
        if self._setting.limit:
            return
        for shares, powers, noise, spare in _examples():
            if self._setting.finite and not all(shares):
                continue
            if self._setting.learnable and not any(x * y for x, y in zip(shares, powers, strict=True)):
                continue
            modes = [
                {
                    L: x,
                    U: 1 - x,
                    s.lam: x / (1 - x),
                    s.v2: x / (1 - x) if self._setting.teacher else y,
                    s.gamma: S.One,
                }
                for x, y in zip(shares, powers, strict=True)
            ]
            place = {
                symbol: Add(*(summand.xreplace(mode) for mode in modes))
                for symbol, (summand, _) in self._sums.items()
            }
            place |= modes[0] | {
                a: spare[0],
                b: spare[1],
                s.noise: S.Zero if self._setting.teacher else noise,
            }
            state = {symbol: symbol.xreplace(self._state).xreplace(place) for symbol in _STATE}
            label = {
                name: ", ".join(str(mode[x]) for mode in modes) for name, x in (("λ", s.lam), ("v²", s.v2))
            }
            label |= {
                "σ²": str(place[s.noise]),
                "n": str(state[s.n]),
                "k": "∞" if self._setting.kernel else str(state[s.k]),
            }
            yield Example(label | {"δ": str(state[s.delta]), "κ": str(state[s.kappa]), "γ": "1"}, place)


@cache
def _solved(line: int, unknown: Symbol) -> Expr:
    lhs, rhs = EQ_2[line]
    return sympy.solve(lhs - rhs.xreplace({_Z: s.z}), unknown)[0]


@cache
def _rates(kernel: bool, variable: Symbol, free: tuple[Symbol, ...]) -> dict[Symbol, Expr]:
    """The slopes of the `free` pair. The equations are cleared of fractions, so that they hold at δ = 0 too."""
    first, second = (
        sympy.numer(sympy.together((lhs - rhs).xreplace({_Z: s.z}))).xreplace({s.z: _Z}) for lhs, rhs in EQ_2
    )
    equations = Matrix([first, s.gamma - s.kappa if kernel else second])
    jacobian = Matrix(2, 2, lambda row, column: equations[row].diff(free[column]))
    determinant = jacobian[0, 0] * jacobian[1, 1] - jacobian[0, 1] * jacobian[1, 0]
    moves = jacobian.adjugate() * equations.applyfunc(lambda equation: -equation.diff(variable))
    return {symbol: move / determinant for symbol, move in zip(free, moves, strict=True)}


def _linear_parts(summand: Expr) -> Iterator[tuple[Expr, Expr]]:
    """`summand` as Σ constant · varying, where `varying` holds all that depends on the mode, and γ."""
    for term in Add.make_args(summand):
        factors = sympy.sift(
            sympy.Mul.make_args(term), lambda x: bool(x.free_symbols & s.MODE_SYMBOLS), binary=True
        )
        varying, constant = (sympy.Mul(*each) for each in factors)
        sums = [x for x in factors[0] if x.is_Add]
        if sums:
            parts = Add(*(varying / sums[0] * each for each in sums[0].args))
            yield from ((constant * inner, rest) for inner, rest in _linear_parts(parts))
        else:
            yield constant, varying


@cache
def _in_shares(summand: Expr) -> tuple[Expr, Poly | None]:
    """`summand` as weight · polynomial in L, with the weight 1 or v². None if it is no such thing."""
    weight = s.v2 if summand.has(s.v2) else S.One
    in_shares = sympy.cancel((summand / weight).xreplace({s.lam: s.gamma * L / (1 - L)}))
    if in_shares.has(s.v2) or not in_shares.is_polynomial(L) or in_shares == 0:
        return weight, None
    return weight, Poly(in_shares, L, domain="EX")


@cache
def _sum_symbol(summand: Expr) -> Symbol:
    return declare(f"sum of {summand}", rf"\left[{latex(ModeSum(summand))}\right]", "")


@cache
def _tail(summand: Expr) -> Expr:
    return Remainder(s.gamma ** -(_LARGE_RIDGE_TERMS + 2))


@cache
def _examples() -> list[tuple[list[Expr], list[Expr], Expr, tuple[Expr, Expr]]]:
    """Learned shares that add up to an integer, target powers, a noise, and the gaps a and b. γ is 1."""
    half, rng = S.Half, random.Random(0)
    examples = [
        ([Rational(3, 4), half, half, Rational(1, 4)], [S.One, S.One, half, half], half, (S(1), S(2)))
    ]
    examples.append(([half, half, S.Zero], [S.Zero, S.Zero, S.One], half, (S(1), S(2))))
    for _ in range(60):
        high, low = rng.randint(1, 3), rng.choice([1, 2, 3, 5, 9, 12])
        leak = Rational(1, rng.choice([2, 3, 4, 5, 10, 20]))
        shares = [1 - leak / high] * high + [(leak + rng.randint(0, low // 5)) / low] * low
        powers = [S(rng.choice([0, 1, 3]))] * high + [S(rng.choice([1, 2]))] * low
        examples.append(
            (
                shares,
                powers[:: rng.choice([1, -1])],
                S(rng.randint(0, 2)),
                (S(rng.randint(1, 9)), S(rng.randint(1, 9))),
            )
        )
    return examples
