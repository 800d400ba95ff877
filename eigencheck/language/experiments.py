"""Statements about one named experiment, and the quantities that only such experiments measure."""

from dataclasses import dataclass
from typing import Literal

from sympy import Expr, Symbol

from .settings import Setting
from .statements import Statement
from .symbols import declare


@dataclass(frozen=True, kw_only=True)
class Experiment(Setting):
    """The simulation called `name`. Only the simulation witness can judge a statement here."""

    name: str
    symbols: tuple[Symbol, ...]
    conditions: tuple[str, ...]

    @property
    def variables(self) -> tuple[Symbol, ...]:
        return self.symbols

    @property
    def assumptions(self) -> tuple[str, ...]:
        return self.conditions


@dataclass(frozen=True)
class Observation(Statement):
    """A strict inequality between means over trials, at the experiment's own sizes. It takes no limit."""

    relation: Literal["<", ">"]

    def pieces(self) -> tuple[Expr | str, ...]:
        return self.lhs, self.relation, self.rhs


nu = declare("nu", r"\nu", "degrees of freedom of Student's t distribution", positive=True)
gap_rate = declare("gap_rate", r"\rho", "the gap between estimate and simulation falls as n^−ρ")
best_mse = declare(
    "best_mse", r"\mathrm{MSE}_{\mathrm{te}}^{*}(n, k)", "least mean test error over the ridges"
)
best_mse_with_more = declare(
    "best_mse_with_more", r"\mathrm{MSE}_{\mathrm{te}}^{*}(n', k')", "the same with more samples or features"
)
proxy_alpha = declare("proxy_alpha", r"\hat\alpha_{\mathrm{proxy}}", "mean estimate of α from κ(n)")
proxy_beta = declare(
    "proxy_beta", r"\hat\beta_{\mathrm{proxy}}", "mean estimate of β from the learning curve"
)
direct_alpha = declare("direct_alpha", r"\hat\alpha_{\mathrm{direct}}", "mean estimate of α from eigenvalues")
direct_beta = declare("direct_beta", r"\hat\beta_{\mathrm{direct}}", "mean estimate of β from coefficients")
untruncated_alpha = declare(
    "untruncated_alpha", r"\hat\alpha_{\mathrm{proxy}}^{\infty}", "the proxy estimate of α with endless modes"
)
