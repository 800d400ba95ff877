"""The model of features on a sphere: a few groups of equal eigenvalues, as the dimension d grows."""

import sympy
from sympy import Add, Expr, S

from eigencheck.language import symbols as s
from eigencheck.language.operators import ModeSum
from eigencheck.language.settings import Range, Sphere
from eigencheck.language.symbols import declare

from .asymptotics import Remainder
from .domain import Domain, Place
from .model import Example, Model

low_mu = declare(
    "low_mu", r"\mu_{\mathrm{low}}", "kernel power of the levels that are learned", positive=True
)
low_p = declare("low_p", r"p_{\mathrm{low}}", "their target power", positive=True)
g = declare("scaled_threshold", "g", "γ times min(n, k), or times d", positive=True)
a = declare("spare_sample_ratio", "a", "(n − z)/d", positive=True)
b = declare("spare_feature_ratio", "b", "(k − z)/d", positive=True)
level = declare("level", "c", "the last level that is learned", nonnegative=True)
fraction = declare("fraction", "f", "the fractional part of min(a, b)", positive=True)
apart = declare("apart", "s", "|a − b|", positive=True)


class SphereModel(Model):
    large = s.d

    def __init__(self, setting: Sphere) -> None:
        super().__init__()
        self._regime = setting.regime
        powers = [Range(x) for x in (low_mu, low_p, s.high_mu, s.high_p)] + [Range(s.noise, closed=True)]
        if setting.regime == "proportional":
            self._groups = [(S.One, low_mu, low_p), (s.d, s.mu1, s.p1), (s.d**2, s.high_mu, s.high_p)]
            self.domain = Domain([*powers, *map(Range, (s.mu1, s.p1, g, a, b))])
        else:
            self._groups = [(s.d**level, low_mu, low_p), (s.d ** (level + 1), s.high_mu, s.high_p)]
            exponents = [Range(level, closed=True), Range(fraction, high=S.One), Range(apart)]
            self.domain = Domain([*powers, *exponents, Range(s.delta), Range(g)])
        self.trust(
            "The levels that are learned are merged into one, and so are those that are not. "
            "Those further from γ have smaller errors than the ones kept."
        )

    def explicit(self, *exprs: Expr) -> list[Expr]:
        self._state = self._proportional() if self._regime == "proportional" else self._polynomial()
        return [expr.replace(ModeSum, self._over_groups).xreplace(self._state) for expr in exprs]

    def _over_groups(self, summand: Expr) -> Expr:
        return Add(
            *(count * summand.xreplace({s.lam: mu / count, s.v2: p / count}) for count, mu, p in self._groups)
        )

    def _z(self, gamma: Expr) -> Expr:
        return self._over_groups(s.lam / (s.lam + gamma))

    def _proportional(self) -> dict[Expr, Expr]:
        gamma = g / s.d
        self.note(
            "Any fixed g > 0 and gaps n − z = ad, k − z = bd give a solution of equation 2, with",
            s.gamma,
            gamma,
        )
        scale = self.scale(1)
        z = scale.as_expr(scale.expand(self._z(gamma)))
        self.note("Summing over the levels,", s.z, z)
        n, k = z + a * s.d, z + b * s.d
        kappa = gamma * b * s.d / k
        return {s.n: n, s.k: k, s.gamma: gamma, s.kappa: kappa, s.delta: kappa * a * s.d}

    def _polynomial(self) -> dict[Expr, Expr]:
        fewer, more = s.d ** (level + fraction), s.d ** (level + fraction + apart)
        n, k = (fewer, more) if self._regime == "wide" else (more, fewer)
        self.note("Write min(a, b) = c + f and |a − b| = s, and try", s.gamma, g / fewer)
        scale, trial = self.scale(1), g / fewer
        z = self._z(trial)
        # Equation 2 says γ (n − z)(k − z)/k = δ. Its leading order is linear in g.
        residual = scale.expand(sympy.expand(trial * (n - z) * (k - z) / k - s.delta, deep=False))
        lead = next(e for e in residual.terms if scale.sizes(residual) == {e})
        (root,) = sympy.solve(residual.terms[lead], g)
        rest = [e for e in residual.terms if e != lead] + list(residual.errors)
        gamma = root / fewer * (1 + Remainder(Add(*(s.d ** (e - lead) for e in rest))))
        self.note("Equation 2 then has a simple root at leading order:", s.gamma, root / fewer)
        self.trust("A simple root moves by the order of the terms that were dropped.")
        z = self._z(gamma)
        kappa = gamma * (k - z) / k if self._regime == "wide" else s.delta / (n - z)
        return {s.n: n, s.k: k, s.gamma: gamma, s.kappa: kappa}

    def example(self, place: Place) -> Example:
        return Example({s.entry(x).meaning: str(value) for x, value in place.items()}, place)
