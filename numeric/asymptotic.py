"""Statements about a limit, followed along paths. A trend proves nothing, so it only agrees or doubts."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from flint import arb, ctx
from sympy import oo

from eigencheck.language.evaluation import Unavailable, Undefined
from eigencheck.language.statements import Growth, Inequality, Limit, Statement
from eigencheck.plots import Axis, Curves, Series
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from . import domains, trends
from .arithmetic import Imprecise, sign
from .points import Path, Point
from .pointwise import Check, enclosures
from .trends import Trend
from .wording import short

_PLOTTED_PATHS, _TABULATED_PATHS, _LARGEST_SHOWN = 4, 12, 32
# Precision rises until a measure has the first number of sure bits, and the second will do. With fewer still,
# it counts as 0 if it is surely tiny.
_WANTED_BITS, _FEWEST_BITS, _NEGLIGIBLE = 60, 6, 1e-12
# Convergence is slow near the ends of the parameters' ranges, so some paths may stay open.
_LEAST_AGREEING = 2 / 3


class _Sample(NamedTuple):
    """`measure` must stay bounded or vanish: a gap over its allowance, or a ratio of the sides."""

    exponent: int
    point: Point
    precision: int
    lhs: arb
    rhs: arb
    gap: arb
    allowance: arb
    measure: arb


class _Followed(NamedTuple):
    path: Path
    trend: Trend
    samples: list[_Sample]


class _Check(Check):
    def __init__(self, statement: Statement) -> None:
        super().__init__(statement)
        self.allowance = statement.setting.unfold(statement.allowance)
        self.bound = "o" if isinstance(statement, Limit) else "O"
        self.measure_name = "the gap" if isinstance(statement, Limit) else "the gap over the allowed order"
        if isinstance(statement, Growth):
            self.bound, self.measure_name = statement.bound, "left / right"
        elif self.rhs in (oo, -oo):
            self.measure_name = "1 / left" if self.rhs == oo else "−1 / left"

    def sample(self, path: Path, exponent: int) -> _Sample | None:
        """Nothing if the point lies outside the domain, or no precision is enough there."""
        found = None
        try:
            point = path.point(10**exponent)
            for precision in point.precisions:
                with suppress(Imprecise), ctx.workprec(precision):
                    if not domains.admits(point, self.conditions):
                        return None
                    found = _Sample(exponent, point, precision, *self._measured(point))
                    if found.measure.is_exact() or found.measure.rel_accuracy_bits() > _WANTED_BITS:
                        return found
        except Unavailable as error:
            self.reason = str(error)
            return None
        if found and found.measure.rel_accuracy_bits() >= _FEWEST_BITS:
            return found
        if found and self.bound in ("o", "O") and abs(found.measure) < _NEGLIGIBLE:
            return found._replace(gap=arb(0), measure=arb(0))
        self.reason = "no precision is enough"
        return None

    def _measured(self, point: Point) -> tuple[arb, arb, arb, arb, arb]:
        if any(map(domains.is_about_a_mode, (self.lhs, self.rhs))):
            point = next(iter(point.modes()))
        with suppress(Unavailable):
            self.require_real_values(point)
        lhs = point.value(self.lhs)
        if self.rhs in (oo, -oo):
            rhs = arb.pos_inf() if self.rhs == oo else arb.neg_inf()
            measure = abs(1 / arb(lhs)) if sign(lhs) == rhs.sgn() else arb.pos_inf()
            return arb(lhs), rhs, measure, arb(1), measure
        rhs = point.value(self.rhs)
        if isinstance(self.statement, Growth):
            gap, allowance = arb(lhs), arb(rhs)
        else:
            gap, allowance = abs(arb(lhs - rhs)), abs(arb(point.value(self.allowance)))
            if isinstance(self.statement, Inequality) and self.statement.direction * (lhs - rhs) > 0:
                gap = arb(0)
        if sign(allowance) == 0:
            return arb(lhs), arb(rhs), abs(gap), allowance, arb.pos_inf() if sign(gap) else arb(0)
        return arb(lhs), arb(rhs), abs(gap), abs(allowance), gap / allowance

    def trend(self, samples: Sequence[_Sample]) -> Trend:
        sizes = [abs(sample.measure) for sample in samples]
        if self.bound == "o":
            return trends.vanishes(sizes)
        found = [] if self.bound == "Omega" else [trends.stays_bounded(sizes)]
        if self.bound != "O":
            below = trends.stays_bounded([1 / x.measure if x.measure > 0 else arb.pos_inf() for x in samples])
            seems = below.seems.replace("grow as", "fall as one over").replace("be infinite", "be 0 or less")
            found.append(below._replace(seems=seems))
        return min(found, key=lambda x: (Outcome.DOUBTS, Outcome.UNDECIDED, Outcome.AGREES).index(x.outcome))

    def follow(self, path: Path) -> _Followed | None:
        """The trend at the largest three sizes in a row that can be computed."""
        followed = None
        for exponents in (path.exponents, path.further):
            run: list[_Sample] = []
            for place, exponent in reversed(list(enumerate(exponents))):
                if len(run) == 3 or len(run) + place < 2:
                    break
                try:
                    sample = self.sample(path, exponent)
                except Undefined as error:
                    # A formula about a limit need not have a value far from it.
                    if place < len(exponents) - 1:
                        break
                    return _Followed(path, Trend(Outcome.DOUBTS, f"have no real value: {error}"), [])
                run = [sample, *run] if sample else []
            if len(run) == 3:
                followed = _Followed(path, self.trend(run), run)
                if followed.trend.outcome is Outcome.AGREES:
                    break
        return followed

    def shown(self, path: Path) -> list[_Sample]:
        samples = []
        for exponent in path.exponents:
            with suppress(Undefined):
                if exponent <= _LARGEST_SHOWN and (sample := self.sample(path, exponent)):
                    samples.append(sample)
        return samples


def judge(statement: Statement, paths: Iterable[Path], brief: bool) -> Evidence:
    """With `brief`, there are no tables and no plots."""
    check, followed = _Check(statement), []
    for path in paths:
        if each := check.follow(path):
            if each.trend.outcome is Outcome.DOUBTS:
                return _doubt(check, each, brief)
            followed.append(each)
    if not followed:
        cause = check.reason or "none was found inside the domain"
        return Evidence(Kind.NUMERIC, Outcome.UNDECIDED, f"No path to the limit could be followed: {cause}.")
    agreeing = [each for each in followed if each.trend.outcome is Outcome.AGREES]
    if len(agreeing) < _LEAST_AGREEING * len(followed):
        example = next(each for each in followed if each.trend.outcome is not Outcome.AGREES)
        summary = (
            f"On {len(followed) - len(agreeing)} of {len(followed)} paths {check.measure_name} shows no "
            f"clear trend. Along {example.path.name}, it is {_course(example.path, example.samples)}."
        )
        return Evidence(Kind.NUMERIC, Outcome.UNDECIDED, summary)
    return _agreement(check, agreeing, len(followed), brief)


def _course(path: Path, samples: Sequence[_Sample]) -> str:
    return " and ".join(
        f"{_text(each.measure, 3)} at {path.size_name} = {_size(each.exponent)}"
        for each in (samples[0], samples[-1])
    )


def _doubt(check: _Check, followed: _Followed, brief: bool) -> Evidence:
    path, trend, decisive = followed
    if not decisive:
        summary = f"Along {path.name}, the formula seems to {trend.seems}."
        return Evidence(Kind.NUMERIC, Outcome.DOUBTS, summary)
    seems = trend.seems.replace("N", path.size_name if path.size_name.isalpha() else f"({path.size_name})")
    lead_up = check.shown(path)
    samples = [*(each for each in lead_up if each.exponent < decisive[0].exponent), *decisive]
    # The first size is too small to be typical.
    first = next(each for each in samples if each.exponent > 1)
    last = lead_up[-1] if lead_up and lead_up[-1].exponent > first.exponent else samples[-1]
    course = _course(path, [first, samples[-1]])
    summary = f"Along {path.name}, {check.measure_name} seems to {seems}: it is {course}."
    enclosed: dict[str, tuple[str, str]] = {}
    for each in (first, last):
        at = f"at {path.size_name} = {_size(each.exponent)}"
        with ctx.workprec(each.precision):
            enclosed |= enclosures(each.point, {f"left side {at}": check.lhs, f"right side {at}": check.rhs})
    rows = [[_size(x.exponent), _text(x.lhs, 8), _text(x.rhs, 8), _text(x.measure, 4)] for x in samples]
    table = Table([path.size_name, "left side", "right side", check.measure_name], rows)
    example = Counterexample(summary, first.point.label, enclosed, table)
    plots = [] if brief else _plot(check, [(path, lead_up)])
    return Evidence(Kind.NUMERIC, Outcome.DOUBTS, summary, plots=plots, counterexample=example)


def _agreement(check: _Check, agreeing: list[_Followed], count: int, brief: bool) -> Evidence:
    size_name = agreeing[0].path.size_name
    finals = [each.samples[-1].measure for each in agreeing]
    reach = _size(min(each.samples[-1].exponent for each in agreeing))
    if check.bound in ("Omega", "Theta"):
        finding = f"left / right ends between {_text(min(finals), 3)} and {_text(max(finals), 3)}"
    elif all(final == 0 for final in finals):
        finding = "no violation shows" if isinstance(check.statement, Inequality) else "no gap shows"
    else:
        finding = f"{check.measure_name} seems to {'vanish' if check.bound == 'o' else 'stay bounded'}"
    paths = "1 path" if len(agreeing) == 1 else f"{len(agreeing)} paths"
    summary = f"On {paths}, out to {size_name} = {reach} or more, {finding}."
    if count > len(agreeing):
        summary += f" On {count - len(agreeing)} more it shows no clear trend."
    if brief:
        return Evidence(Kind.NUMERIC, Outcome.AGREES, summary)
    resolved = [each for each in agreeing if all(0 < x.gap < arb.pos_inf() for x in each.samples)]
    rows = [
        [path.name, _power(samples, "allowance"), _power(samples, "gap"), _text(samples[-1].measure, 3)]
        for path, _, samples in _spread(resolved, _TABULATED_PATHS)
    ]
    columns = ["path", f"claimed power of {size_name}", "power seen", f"{check.measure_name}, at the end"]
    kept = (0, 2, 3) if isinstance(check.statement, Limit) else range(4)
    tables = [Table([columns[at] for at in kept], [[row[at] for at in kept] for row in rows])] if rows else []
    plots = _plot(check, [(each.path, check.shown(each.path)) for each in _spread(resolved, _PLOTTED_PATHS)])
    return Evidence(Kind.NUMERIC, Outcome.AGREES, summary, tables=tables, plots=plots)


def _power(samples: Sequence[_Sample], field: str) -> str:
    """The p of size^p that joins the last two values."""
    before, last = samples[-2:]
    rise = (getattr(last, field) / getattr(before, field)).log_base(10)
    return f"{float(rise) / (last.exponent - before.exponent):.3f}"


def _spread(followed: list[_Followed], count: int) -> list[_Followed]:
    places = sorted({step * (len(followed) - 1) // (count - 1) for step in range(count)}) if followed else []
    return [followed[place] for place in places]


def _plot(check: _Check, shown: list[tuple[Path, list[_Sample]]]) -> list[Curves]:
    def logarithms(values: Iterable[arb]) -> list[float]:
        found = (float(value.log_base(10)) for value in values)
        return [round(each, 3) if abs(each) < float("inf") else float("nan") for each in found]

    is_limit, series = isinstance(check.statement, Limit), []
    for path, samples in shown:
        if x := [float(sample.exponent) for sample in samples]:
            series.append(Series(path.name, x, logarithms(sample.gap for sample in samples), "points"))
            if not is_limit:
                series.append(Series(path.name, x, logarithms(each.allowance for each in samples), "dashed"))
    if not series:
        return []
    name = "|left side|" if isinstance(check.statement, Growth) else "|left − right|"
    if check.rhs in (oo, -oo):
        name = check.measure_name
    title = "The gap to the limit" if is_limit else f"{name}, and the claimed order (dashed)"
    return [Curves(title, Axis(shown[0][0].size_name, "log10"), Axis(name, "log10"), series)]


def _text(value: arb, digits: int) -> str:
    return short(value, digits) if value.is_finite() else "-∞" if value < 0 else "∞"


def _size(exponent: int) -> str:
    return str(10**exponent) if exponent <= 4 else f"1e{exponent}"
