"""The settings, quantities and one kind of statement that only our own results need."""

from dataclasses import dataclass
from typing import Literal

from sympy import Abs, Expr, Rational, S, Symbol, oo

from . import symbols as s
from .settings import Setting
from .statements import Statement
from .symbols import declare

best_multiple = declare(
    "best_multiple",
    r"M_{*}",
    "the largest multiple of C_α for which equation 10 holds at all α, β and noise",
    positive=True,
)
log_power = declare("log_power", "g", "eigenvalues fall as 1/(i logᵍ i)", "g", positive=True)

# Mei and Montanari's quantities.
psi1 = declare("psi1", r"\psi_1", "k/d", positive=True)
psi2 = declare("psi2", r"\psi_2", "n/d", positive=True)
chi = declare("chi", r"\chi", "ν₁ν₂, from Mei and Montanari's two equations")


@dataclass(frozen=True, kw_only=True)
class Extra(Setting):
    """A setting that each witness hands to its `extras` package."""


@dataclass(frozen=True, kw_only=True)
class AllPowerLaws(Extra):
    """Constants that hold over all of Definition 2's tasks at once."""

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return (best_multiple,)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return ("all α > 1, 1 < β < 2α + 1, relative noises and fitting ratios, as n → ∞",)


Targets = Literal["rough", "edge", "smooth"]
_TARGETS = {
    "rough": "α > 1 and 1 < β < 2α + 1",
    "edge": "α > 1 and β = 2α + 1",
    "smooth": "α > 1 and β > 2α + 1",
}
_EXACT = "λᵢ = i^−α and vᵢ² = i^−β for every i"
_FIXED_RATIO = "any fitting ratio but the best is fixed, and below 1"


@dataclass(frozen=True, kw_only=True)
class ExactSums(Extra):
    """Eigensums with no mode off the power law: as κ → 0 if `limit`, and else at every n and ridge."""

    limit: bool = False

    @property
    def variables(self) -> tuple[Symbol, ...]:
        shared = (s.alpha, s.beta, s.kappa, s.lam, s.v2)
        return shared if self.limit else (*shared, s.n, s.r)

    @property
    def assumptions(self) -> tuple[str, ...]:
        everywhere = () if self.limit else ("every n > 0 and δ ≥ 0, and so every κ > 0",)
        return (_EXACT, _TARGETS["rough"], *everywhere)

    @property
    def approaching(self) -> tuple[Expr, Expr] | None:
        return (s.kappa, S.Zero) if self.limit else None


@dataclass(frozen=True, kw_only=True)
class ExactPowerLaw(Extra):
    """Kernel regression with no mode off the power law, as n → ∞. With `interior`, some ridge helps."""

    targets: Targets = "rough"
    interior: bool = False

    @property
    def variables(self) -> tuple[Symbol, ...]:
        state = (s.alpha, s.beta, s.n, s.kappa, s.delta, s.r, s.relative_noise, s.lam, s.v2)
        return (*state, s.base_test, s.best_r, s.critical_noise)

    @property
    def assumptions(self) -> tuple[str, ...]:
        above = ", and above Corollary 1's threshold" if self.interior else ""
        return (_EXACT, _TARGETS[self.targets], _FIXED_RATIO, f"the relative noise is fixed{above}")

    @property
    def approaching(self) -> tuple[Expr, Expr] | None:
        return (s.n, oo)


@dataclass(frozen=True, kw_only=True)
class PowerLawGrid(Extra):
    """An even grid of exact power laws, at one n. Each β is the middle of one of equal parts of its range."""

    n: int = 100
    alphas: tuple[Rational, ...] = tuple(Rational(21, 20) + Rational(79, 160) * step for step in range(9))
    betas_each: int = 6
    roots: tuple[Rational, ...] = tuple(Rational(7, 30) * step for step in range(4))
    relative_noises: tuple[int, ...] = (0, 1)

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return (s.alpha, s.beta, s.n, s.kappa, s.delta, s.r, s.relative_noise, s.lam, s.v2, s.base_test)

    @property
    def assumptions(self) -> tuple[str, ...]:
        def span(values: tuple[Rational, ...], name: str) -> str:
            return f"{len(values)} even steps of {name} from {float(values[0]):g} to {float(values[-1]):g}"

        return (
            _EXACT,
            f"n = {self.n}",
            f"{span(self.alphas, 'α')}, each with {self.betas_each} even steps of β across (1, 2α + 1)",
            span(self.roots, "r"),
            f"relative noises of {' and '.join(map(str, self.relative_noises))}",
        )


@dataclass(frozen=True, kw_only=True)
class AlignedTargets(Extra):
    """Kernel regression without noise, where the target falls at least as fast as the spectrum."""

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return (s.n, s.delta, s.kappa, s.lam, s.v2)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return (
            "any eigenvalues λ > 0 and target powers v² > 0, each of finite sum",
            "v²/λ does not rise as λ falls",
            "σ² = 0 and k = ∞",
            "any n, and δ > 0",
        )


@dataclass(frozen=True, kw_only=True)
class LogSpectrum(Extra):
    """The spectra of benign overfitting, with a noiseless power-law target, as n → ∞."""

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return (log_power, s.beta, s.n, s.kappa, s.delta, s.r, s.lam, s.v2, s.base_test, s.best_r)

    @property
    def assumptions(self) -> tuple[str, ...]:
        return ("λᵢ = 1/(i logᵍ i) and vᵢ² = i^−β for i ≥ 2", "g > 1 and β > 1", "σ² = 0", _FIXED_RATIO)

    @property
    def approaching(self) -> tuple[Expr, Expr] | None:
        return (s.n, oo)


@dataclass(frozen=True)
class Improvement(Statement):
    """rhs is `factor` times closer to lhs than `rival` is, at no less than `share` of a grid's points."""

    rival: Expr
    factor: int
    share: Rational

    @property
    def is_mathematical(self) -> bool:
        return True

    def pieces(self) -> tuple[Expr | str, ...]:
        own, other = (Abs(self.lhs - each, evaluate=False) for each in (self.rhs, self.rival))
        return own, "<=", other / self.factor, "on a share of the grid of at least", self.share
