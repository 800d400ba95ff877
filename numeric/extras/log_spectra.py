"""Noiseless kernel regression on the spectra 1/(i logᵍ i), up to n = 10⁴⁰⁹⁶."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from flint import arb, ctx, fmpq
from sympy import Expr, Rational, Symbol

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.extras import LogSpectrum, log_power
from eigencheck.language.summands import Term
from eigencheck.plots import Axis, Curves, Series
from eigencheck.verification.evidence import Evidence, Table

from ..arithmetic import Number, rational
from ..eigensum import SUM_BITS
from ..points import Path
from ..power_law import BEST, Regressions, Ridge, point
from .log_sums import LogTask, log_sum

_SHOWN, _FAR = (1, 2, 4, 8, 16, 32), (1024, 2048, 4096)
_RIDGES = (Ridge("ratio", Rational(3, 10)), Ridge("ratio", Rational(9, 10)))
_ACCURACY = 1e-10
_METHOD = "These sums are taken in float64, to a relative 1e-10 or better. No interval encloses them."


@dataclass(frozen=True)
class _Spectrum(LogTask):
    is_rigorous = False

    @property
    def exponents(self) -> dict[Symbol, fmpq]:
        return {log_power: rational(str(self.power)), s.beta: rational(str(self.beta))}

    @property
    def label(self) -> dict[str, str]:
        return {"g": f"{self.power:g}", "β": f"{self.beta:g}"}

    def eigenvalue(self, index: Number) -> Number:
        return 1 / (index * arb(index + 2).log() ** (self.power - 1))

    def total(self, term: Term, pole: arb, start: Expr | None, twice: bool) -> arb:
        if start is not None:
            raise Unavailable("an integral over the modes needs a power law")
        a, b, m = map(float, (term.lam_power, term.v2_power, term.pole_order))
        return arb(log_sum(self, a, b, m, float(pole.log())), _ACCURACY).exp()


# g near 1 and large; β near 1, at 3, where the cost stops growing, and above it.
_SPECTRA = tuple(_Spectrum(*each) for each in ((2, 1.5), (2, 1.05), (1.1, 1.2), (5, 2), (1.5, 3), (3, 5)))


def paths(setting: LogSpectrum, at_the_best_ridge: bool) -> Iterator[Path]:
    for spectrum in _SPECTRA:
        for ridge in (BEST,) if at_the_best_ridge else _RIDGES:
            along = Regressions(spectrum, setting.unfold(s.test), ridge)
            yield Path(str(along), "n", partial(point, along), (*_SHOWN, *_FAR), ())


def annotated(evidence: Evidence, setting: LogSpectrum, with_the_optimum: bool) -> Evidence:
    """With the limits of this arithmetic and, if asked, the best fitting ratio at each size."""
    evidence = replace(evidence, summary=f"{evidence.summary} {_METHOD}")
    if not with_the_optimum:
        return evidence
    series, rows = [], []
    for spectrum, path in zip(_SPECTRA, paths(setting, at_the_best_ridge=True), strict=True):
        name = ", ".join(map(" = ".join, spectrum.label.items()))
        with ctx.workprec(SUM_BITS):
            best = [float(path.point(10**exponent).resolve(s.r)) for exponent in path.exponents]
        series.append(Series(name, list(_SHOWN), [round(r, 5) for r in best[: len(_SHOWN)]], "joined"))
        zero_from = path.exponents[max((at for at, r in enumerate(best) if r > 0), default=-1) + 1 :]
        rows.append([name, f"1e{zero_from[0]}" if zero_from else "none"])
    table = Table(["task", "the best ridge is exactly 0 at every n tried from"], rows)
    plot = Curves("The best fitting ratio without noise", Axis("n", "log10"), Axis("best r"), series)
    return replace(evidence, tables=[table, *evidence.tables], plots=[plot, *evidence.plots])
