"""The model of Theorem 1: the least risk cannot rise, since it falls along a path from every ridge."""

from collections.abc import Iterator

from sympy import Expr

from eigencheck.claims.estimates import random_features
from eigencheck.language import symbols as s
from eigencheck.language.operators import Slope
from eigencheck.language.settings import MoreOfBoth, Range
from eigencheck.language.symbols import declare

from .asymptotics import Inconclusive
from .domain import Domain
from .model import Example, Model, step
from .spectra import SpectraModel

gain = declare("gain", "G", "how much the least risk falls")


class MoreOfBothModel(Model):
    has_free_ranges = False

    def __init__(self, setting: MoreOfBoth) -> None:
        super().__init__()
        self._strict = setting.learnable and not setting.any_rank
        sizes = [Range(s.n), Range(s.k), Range(s.noise, closed=True)]
        self.domain = Domain(
            [Range(s.best_test_with_more, closed=True), Range(gain, closed=not self._strict), *sizes]
        )

    def explicit(self, *exprs: Expr) -> list[Expr]:
        for grown, held in ((s.n, s.k), (s.k, s.n)):
            text = f"Raise {grown} with γ fixed."
            self._show_sign(
                f"{text} The ridge rises, so it stays allowed:", Slope(s.delta, grown, (held, s.gamma)), 1
            )
            self._show_sign("and the risk falls:", Slope(s.test, grown, (held, s.gamma)), -1)
        self.note("So every risk at (n, k) is beaten at (n′, k′), and the least cannot rise.")
        if self._strict:
            self.note(
                "The least is attained: γ is bounded below by the rank, "
                "and equation 63 rules out γ = ∞. So it falls strictly."
            )
            self.trust("The signs, shown for δ > 0, are strict at δ = 0 too while γ > 0.")
        return [expr.xreplace({s.best_test: s.best_test_with_more + gain}) for expr in exprs]

    def _show_sign(self, text: str, slope: Slope, direction: int) -> None:
        model = SpectraModel(random_features())
        (value,) = model.explicit(random_features().unfold(slope))
        if model.domain.strict_sign(value) != direction:
            raise Inconclusive(f"the sign of {slope} has no certificate")
        self.add(step(text, slope, 0, ">" if direction > 0 else "<"))

    def examples(self) -> Iterator[Example]:
        return iter(())
