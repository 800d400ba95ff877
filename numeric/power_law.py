"""Kernel regression on infinite power laws: the exact equations, solved with the exact sums."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, lru_cache, partial

from sympy import Expr

from eigencheck.claims.estimates import EQ_71, kernel
from eigencheck.language import symbols as s
from eigencheck.language.evaluation import (
    INTERVAL,
    REAL,
    Context,
    Number,
    Unavailable,
    Undefined,
    evaluate,
    short,
)
from eigencheck.language.operators import ModeIntegral, ModeSum, RootOrZero, Slope
from eigencheck.language.settings import NoiseRule, PowerLaw
from eigencheck.language.summands import Term, UnsupportedSummand, split

from .eigensum import SUM_DIGITS, Divergent, PowerLawTask, eigensum, exact, mode_integral, power
from .points import Path, Point, powers_of_ten
from .roots import decreasing_root, enclose_root

# A gap of relative size 1/n must stay resolved by the sums.
SIZES = powers_of_ten(1, 2, 3, 4, 6, 9, 12, 20, 40)
# Where no such gap is taken, n can go on until even n^−0.01 has died out.
FAR_SIZES = SIZES + powers_of_ten(500, 1000)
_ANCHOR = 10**6
_ROOT_DIGITS = SUM_DIGITS - 4


def _task(alpha: str, beta: str, *head: tuple[str, str]) -> PowerLawTask:
    return PowerLawTask(Fraction(alpha), Fraction(beta), tuple((Fraction(x), Fraction(y)) for x, y in head))


TASKS = (
    _task("2", "1.5"),
    _task("1.5", "1.5"),
    _task("2", "3"),  # β = α + 1
    _task("1.5", "3"),  # β = 2α
    _task("2", "4.9"),  # β near 2α + 1
    _task("1.01", "1.3"),  # α near 1
    _task("1.01", "2.8"),
    _task("3", "1.01"),  # β near 1
    _task("10", "4"),  # large α
    _task("10", "20.5"),
    _task("4", "5.5", ("30", "0"), ("2", "7"), ("1/50", "1/3")),  # first modes off the power law
)
_RATIO_ROOTS = (Fraction(0), Fraction(3, 10), Fraction(9, 10))
_RELATIVE_NOISES = (Fraction(0), Fraction(1, 5), Fraction(12))

_KERNEL = kernel()
_Z = _KERNEL.unfold(s.z)
_LEARNED = split(_Z.operand)[0][1]
_RISK = _KERNEL.unfold(s.test)
_RISK_SLOPE = _RISK.diff(s.kappa)


@dataclass(frozen=True)
class Ridge:
    """How κ is set: by r (`ratio`), by δ = n^amount (`power`), as κ|δ=0 · n^(α·amount) (`raised`), or
    `best`."""

    rule: str
    amount: Fraction = Fraction(0)

    def __str__(self) -> str:
        return {
            "ratio": f"r = {float(self.amount):g}",
            "power": f"δ = n^{float(self.amount):g}",
            "raised": f"κ = n^({self.amount}·α) times its ridgeless value",
            "best": "best ridge",
        }[self.rule]


@dataclass(frozen=True)
class Noise:
    rule: NoiseRule
    amount: Fraction = Fraction(0)

    def __str__(self) -> str:
        name = {"constant": "σ² = ", "dominant": "relative noise = √n · "}.get(self.rule, "relative noise = ")
        return f"{name}{short(exact(self.amount, REAL), 15)}"


_RIDGELESS = Ridge("ratio")


class _Sums(Point):
    """The eigensums of a task, at the point's κ."""

    def __init__(self, task: PowerLawTask, values: Mapping[Expr, Number], ctx: Context) -> None:
        super().__init__(values, ctx)
        self.task = task

    def compute(self, node: Expr) -> Number:
        if not isinstance(node, ModeSum | ModeIntegral):
            return super().compute(node)
        try:
            parts = [
                self.value(coefficient) * self._total(node, term) for coefficient, term in split(node.operand)
            ]
        except Divergent as error:
            raise Undefined(f"a sum diverges: {error}") from error
        except UnsupportedSummand as error:
            raise Unavailable(str(error)) from error
        return self.ctx.fsum(parts)

    def _total(self, node: Expr, term: Term) -> Number:
        kappa = self.resolve(s.kappa)
        if isinstance(node, ModeSum):
            return _eigensum(self.task, term, kappa, self.ctx)
        return mode_integral(self.task, term, kappa, Fraction(str(node.args[1])), self.ctx).within(self.ctx)


@lru_cache(maxsize=2**16)
def _eigensum(task: PowerLawTask, term: Term, kappa: Number, ctx: Context) -> Number:
    return eigensum(task, term, kappa, ctx).within(ctx)


@cache
def _kappa(task: PowerLawTask, n: int, ridge: Ridge, ctx: Context) -> Number:
    """The root of equation 65."""
    if ridge.rule == "raised":
        return _kappa(task, n, _RIDGELESS, ctx) * power(ctx.mpf(n), task.alpha * ridge.amount, ctx)

    def excess(kappa: Number, ctx: Context) -> Number:
        z = _eigensum(task, _LEARNED, kappa, ctx)
        if ridge.rule == "ratio":
            return ctx.log(z / exact(n * (1 - ridge.amount), ctx))
        return ctx.log((z + power(ctx.mpf(n), ridge.amount, ctx) / kappa) / n)

    if ctx is INTERVAL:
        return enclose_root(partial(excess, ctx=ctx), _kappa(task, n, ridge, REAL), _ROOT_DIGITS - 4)
    return decreasing_root(partial(excess, ctx=REAL), power(REAL.mpf(n), -task.alpha, REAL), _ROOT_DIGITS)


def _risk_slope(task: PowerLawTask, n: int, kappa: Number, noise: Number) -> Number:
    return _Sums(task, {s.kappa: kappa, s.n: REAL.mpf(n), s.noise: noise}, REAL).value(_RISK_SLOPE)


@cache
def _base_risk(task: PowerLawTask, n: int, ctx: Context) -> Number:
    return _Sums(
        task, {s.kappa: _kappa(task, n, _RIDGELESS, ctx), s.n: ctx.mpf(n), s.noise: ctx.zero}, ctx
    ).value(_RISK)


@cache
def _best_kappa(task: PowerLawTask, n: int, relative_noise: Number) -> Number:
    """A local minimum of the risk. The check of equation 85 compares it with the other ridges."""
    ridgeless, unit = _kappa(task, n, _RIDGELESS, REAL), _base_risk(task, n, REAL)

    def fall(kappa: Number) -> Number:
        return -kappa * _risk_slope(task, n, kappa, relative_noise * unit) / unit

    # With v² = λ and no noise the slope at zero ridge is exactly 0, which the sums give only as rounding.
    if fall(ridgeless) <= PowerLawPoint.resolution:
        return ridgeless
    if n <= _ANCHOR:
        return decreasing_root(fall, ridgeless, _ROOT_DIGITS - 6)
    start = ridgeless * _best_kappa(task, _ANCHOR, relative_noise) / _kappa(task, _ANCHOR, _RIDGELESS, REAL)
    return decreasing_root(fall, start, _ROOT_DIGITS - 6, reach=REAL.one / 1000)


class PowerLawPoint(_Sums):
    resolution = REAL.mpf(10) ** (12 - SUM_DIGITS)

    def __init__(self, task: PowerLawTask, n: int, ridge: Ridge, noise: Noise, ctx: Context = REAL) -> None:
        # The paper asks for a limit at β = α + 1. The sums are exact there; only the formulas step aside.
        aside = Fraction(task.beta == task.alpha + 1, 10 ** (SUM_DIGITS + 2))
        values = {s.n: ctx.mpf(n), s.alpha: exact(task.alpha, ctx), s.beta: exact(task.beta + aside, ctx)}
        super().__init__(task, values, ctx)
        self.n, self.ridge, self.noise = n, ridge, noise

    @property
    def label(self) -> dict[str, str]:
        label = {"α": f"{float(self.task.alpha):g}", "β": f"{float(self.task.beta):g}"}
        if self.task.head:
            label["first modes (λ, v²)"] = ", ".join(f"({lam}, {v2})" for lam, v2 in self.task.head)
        return label | {"ridge": str(self.ridge), "noise": str(self.noise), "n": short(REAL.mpf(self.n))}

    def enclosed(self) -> Point:
        return point(self.task, self.n, self.ridge, self.noise, INTERVAL)

    def _at(self, ridge: Ridge) -> "PowerLawPoint":
        return point(self.task, self.n, ridge, self.noise, self.ctx)

    def compute(self, node: Expr) -> Number:
        if isinstance(node, Slope):
            return self.value(chain_rule(node))
        if isinstance(node, RootOrZero):
            return self._root_or_zero(node.operand)
        quantities: dict[Expr, Callable[[], Number]] = {
            s.kappa: self._kappa,
            s.r: self._r,
            s.relative_noise: self._relative_noise,
            s.critical_noise: self._critical_noise,
            s.delta: lambda: self.value(s.r * s.n * s.kappa),
            s.base_test: lambda: _base_risk(self.task, self.n, self.ctx),
            s.best_test: lambda: self._at(Ridge("best")).remembered(_RISK.xreplace({s.noise: EQ_71})),
            s.best_r: lambda: self._at(Ridge("best")).resolve(s.r),
        }
        return quantities[node]() if node in quantities else super().compute(node)

    def _kappa(self) -> Number:
        if self.ridge.rule != "best":
            return _kappa(self.task, self.n, self.ridge, self.ctx)
        if self.ctx is INTERVAL:
            raise Unavailable("the best ridge has no enclosure")
        return _best_kappa(self.task, self.n, self.resolve(s.relative_noise))

    def _r(self) -> Number:
        if self.ridge.rule == "ratio":
            return exact(self.ridge.amount, self.ctx)
        if self.ridge.rule == "best" and self.resolve(s.kappa) == self._at(_RIDGELESS).resolve(s.kappa):
            return self.ctx.zero
        return 1 - self.value(_Z) / self.n

    def _relative_noise(self) -> Number:
        amount = exact(self.noise.amount, self.ctx)
        if self.noise.rule == "constant":
            return amount / self.resolve(s.base_test)
        return amount * self.ctx.sqrt(self.n) if self.noise.rule == "dominant" else amount

    def _critical_noise(self) -> Number:
        """The risk's slope at zero ridge is linear in the noise. This is where it vanishes."""
        kappa, unit = self._at(_RIDGELESS).resolve(s.kappa), self.resolve(s.base_test)
        clean, noisy = (_risk_slope(self.task, self.n, kappa, noise) for noise in (REAL.zero, unit))
        return clean / (clean - noisy)

    def _root_or_zero(self, expr: Expr) -> Number:
        if self.ctx is INTERVAL:
            raise Unavailable("the root has no enclosure")
        known = tuple((symbol, self.resolve(symbol)) for symbol in sorted(expr.free_symbols - {s.r}, key=str))
        return _root_or_zero(expr, known)


point = cache(PowerLawPoint)


@lru_cache(maxsize=256)
def _root_or_zero(expr: Expr, known: tuple[tuple[Expr, Number], ...]) -> Number:
    def height(r: Number) -> Number:
        return evaluate(expr, REAL, Point(dict(known) | {s.r: r}, REAL).resolve)

    grid = [REAL.mpf(step) / 16 for step in range(16)] + [
        1 - REAL.mpf(10) ** -power for power in (2, 3, 5, 9)
    ]
    signs = [REAL.sign(height(r)) for r in grid]
    crossings = [
        step for step in range(len(grid) - 1) if signs[step] * signs[step + 1] < 0 or signs[step] == 0
    ]
    if len(crossings) > 1:
        raise Undefined("the equation has more than one root")
    if not crossings or signs[crossings[0]] == 0:
        return grid[crossings[0]] if crossings else REAL.zero
    bracket = grid[crossings[0]], grid[crossings[0] + 1]
    return REAL.findroot(height, bracket, solver="anderson", tol=1e-70, maxsteps=300, verify=False)


@cache
def chain_rule(slope: Slope) -> Expr:
    """A slope as more eigensums. r moves through κ, by r = 1 − z/n."""
    operand = slope.operand.replace(Slope, lambda *args: chain_rule(Slope(*args)))
    operand = operand.xreplace({s.delta: s.r * s.n * s.kappa})
    if slope.variable == s.relative_noise:
        return operand.diff(s.relative_noise)
    if slope.variable != s.r:
        raise Unavailable(f"no slope in {slope.variable} is defined on power laws")
    return operand.diff(s.r) - s.n * operand.diff(s.kappa) / _Z.diff(s.kappa)


def _ridges(setting: PowerLaw) -> list[Ridge]:
    fixed = [Ridge("ratio", root) for root in _RATIO_ROOTS]
    return {
        "zero": [_RIDGELESS],
        "fixed-ratio": fixed,
        "any": [*fixed, *(Ridge("raised", Fraction(amount)) for amount in ("1/2", "1", "3/2"))],
        "best": [Ridge("best")],
        "constant": [Ridge("power")],
        "sublinear": [Ridge("power"), Ridge("power", Fraction(3, 4))],
    }[setting.ridge]


def paths(setting: PowerLaw, needs_noise: bool, far: bool = False) -> Iterator[Path]:
    amounts = {"relative": _RELATIVE_NOISES, "zero": (Fraction(0),)}.get(setting.noise, (Fraction(1, 2),))
    noises = [Noise(setting.noise, amount) for amount in (amounts if needs_noise else amounts[:1])]
    for task in TASKS:
        for ridge in _ridges(setting):
            for noise in noises:
                yield path(replace(task, head=()) if setting.pure else task, ridge, noise, far)


def path(task: PowerLawTask, ridge: Ridge, noise: Noise, far: bool) -> Path:
    name = f"α = {float(task.alpha):g}, β = {float(task.beta):g}, {ridge}, {noise}"
    return Path(name, "n", FAR_SIZES if far else SIZES, lambda n: point(task, n, ridge, noise, REAL))


def points(setting: PowerLaw) -> Iterator[Point]:
    """For exact statements. Small n, where a margin such as κ/(α + 1) is still resolved."""
    return (each.point(n) for each in paths(setting, needs_noise=False) for n in SIZES[:3])
