"""Points and paths on exact power laws, on both sides of β = 2α + 1."""

from collections.abc import Iterator
from dataclasses import replace

from flint import ctx
from sympy import Rational

from eigencheck.language import symbols as s
from eigencheck.language.extras import ExactPowerLaw, ExactSums
from eigencheck.language.statements import Statement

from ..eigensum import SUM_BITS
from ..points import Path, Point
from ..power_law import BEST, PowerSpectrum, Regressions, Ridge, point
from ..power_laws import path, spectrum, symbols_used


def _spectra(*exponents: str) -> list[PowerSpectrum]:
    return [spectrum(alpha, beta) for alpha, beta in map(str.split, exponents)]


_SPECTRA = {
    # β next to α + 1, β = 2α, β near 2α + 1, α near 1, β near 1, and a large α.
    "rough": _spectra("2 1.5", "2 3.000001", "1.5 3", "2 4.9", "1.01 2.8", "3 1.01", "10 20.5"),
    "edge": _spectra("2 5", "1.1 3.2", "10 21"),
    # β near 2α + 1, β = 3α + 1, where the next poles meet, and a large β.
    "smooth": _spectra("1.5 4.25", "2 7", "1.1 20", "10 21.5"),
}
_RATIOS_AND_NOISES = (("0", "0"), ("3/10", "1/5"), ("9/10", "12"))
# The sums resolve a relative 1e-55, so a gap of n^−4 shows only at the first sizes.
_EXPONENTS, _FURTHER = (1, 2, 4, 8), (16, 32, 64)


def paths(statement: Statement) -> Iterator[Path]:
    setting, used = statement.setting, symbols_used(statement)
    risk = setting.unfold(s.test)
    if isinstance(setting, ExactSums):
        for each in _SPECTRA["rough"]:
            yield replace(path(Regressions(each, risk)), exponents=_EXPONENTS, further=_FURTHER)
        return
    assert isinstance(setting, ExactPowerLaw)
    varies = used & {s.r, s.kappa, s.noise, s.relative_noise, s.best_r}
    for each in _SPECTRA[setting.targets]:
        for ratio, noise in _RATIOS_AND_NOISES if varies else _RATIOS_AND_NOISES[:1]:
            ridge = BEST if s.best_r in used and s.r not in used else Ridge("ratio", Rational(ratio))
            found = path(Regressions(each, risk, ridge, (s.relative_noise, Rational(noise))))
            # At the edge a logarithm needs the usual, far sizes.
            if setting.targets != "edge":
                found = replace(found, exponents=_EXPONENTS, further=_FURTHER)
            if not setting.interior or _is_above_the_threshold(found.point(10 ** _FURTHER[-1])):
                yield found


def _is_above_the_threshold(last: Point) -> bool:
    with ctx.workprec(SUM_BITS):
        return bool(last.resolve(s.relative_noise) > last.resolve(s.critical_noise))


def points(setting: ExactSums) -> Iterator[Point]:
    """From z = 0.001, where κ is huge, to z = 1000. A large α brings the sums near their bounds."""
    for each in (*_SPECTRA["rough"], *_spectra("60 1.5", "2 4.999")):
        for n, ratio in ((1, "999/1000"), (1, "9/10"), (1, "0"), (10, "3/10"), (10, "0"), (1000, "0")):
            yield point(Regressions(each, setting.unfold(s.test), Ridge("ratio", Rational(ratio))), n)
