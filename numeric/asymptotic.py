"""Checks of statements about a limit: expansions, limits, growth rates and inequalities up to O(·)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sympy import Dummy, zeta

from eigencheck.language.evaluation import (
    INTERVAL,
    REAL,
    Number,
    Unavailable,
    Undefined,
    endpoints,
    evaluate,
    short,
)
from eigencheck.language.statements import Growth, Inequality, Limit, Statement
from eigencheck.plots import Axis, Curves, Series
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from . import trends
from .points import Path, Point
from .pointwise import enclosures, undefined

_PLOTTED_PATHS, _TABULATED_PATHS = 4, 12
_LARGEST_SHOWN = 10**40


@dataclass(frozen=True)
class _Sample:
    """`measure` is what must stay bounded, or vanish: a gap over its allowance, or a ratio of the sides."""

    lhs: Number
    rhs: Number
    gap: Number
    allowance: Number
    measure: Number


class _Check:
    def __init__(self, statement: Statement) -> None:
        self.statement = statement
        self.lhs, self.rhs = map(statement.setting.unfold, statement.sides())
        self.allowance = statement.setting.unfold(statement.allowance)

    @property
    def measure_name(self) -> str:
        if isinstance(self.statement, Growth):
            return "left / right"
        return "|gap|" if isinstance(self.statement, Limit) else "|gap| / allowed order"

    def sample(self, point: Point) -> _Sample:
        lhs, rhs = point.remembered(self.lhs), point.value(self.rhs)
        if isinstance(self.statement, Growth):
            if rhs <= 0:
                raise Undefined("a rate must be positive")
            return _Sample(lhs, rhs, abs(lhs), rhs, lhs / rhs)
        gap = abs(lhs - rhs)
        is_slack = isinstance(self.statement, Inequality) and self.statement.direction * (lhs - rhs) > 0
        # A limit may be 0, which gives no scale of its own.
        scale = max(abs(lhs), abs(rhs), isinstance(self.statement, Limit))
        if is_slack or gap <= point.resolution * scale:
            gap = REAL.zero
        allowance = abs(point.value(self.allowance))
        return _Sample(lhs, rhs, gap, allowance, gap and (gap / allowance if allowance else REAL.inf))

    def lead_up(self, path: Path) -> list[_Sample]:
        """The sizes before the last three. An asymptotic formula need not be defined at them."""
        samples = []
        for size in path.sizes[:-3]:
            try:
                samples.append(self.sample(path.point(size)))
            except Undefined:
                samples.append(_Sample(*[REAL.nan] * 5))
        return samples

    def keeps_its_digits(self, point: Point) -> bool:
        """Rounding ruins a formula such as (1 + 1/n)ⁿ at these sizes, and that must not refute it."""
        # Interval arithmetic has no ζ, so its values enter as those of symbols do.
        zetas = {Dummy(): each for each in self.rhs.atoms(zeta)}
        rhs = self.rhs.xreplace({each: symbol for symbol, each in zetas.items()})
        try:
            low, high = endpoints(
                evaluate(rhs, INTERVAL, lambda x: INTERVAL.mpf(point.value(zetas.get(x, x))))
            )
        except Unavailable:
            return False
        if high - low <= point.resolution * abs(point.remembered(self.lhs)):
            return True
        spread = abs(REAL.log(high / low)) if low * high > 0 else REAL.inf
        return bool(spread != REAL.inf and spread <= point.resolution * max(1, abs(REAL.log(abs(low)))))

    def outcome(self, sizes: Sequence[int], samples: Sequence[_Sample]) -> Outcome:
        measures = [sample.measure for sample in samples]
        if isinstance(self.statement, Limit):
            return trends.vanishes(sizes, measures)
        bound = self.statement.bound if isinstance(self.statement, Growth) else "O"
        outcomes = set()
        if bound != "Omega":
            outcomes.add(trends.stays_bounded(sizes, [abs(measure) for measure in measures]))
        if bound != "O":
            outcomes.add(
                trends.stays_bounded(
                    sizes, [1 / measure if measure > 0 else REAL.inf for measure in measures]
                )
            )
        return next(
            each for each in (Outcome.REFUTES, Outcome.UNDECIDED, Outcome.SUPPORTS) if each in outcomes
        )


def judge(statement: Statement, paths: Iterable[Path], brief: bool) -> Evidence:
    """With `brief`, only the three sizes that decide the outcome are computed."""
    check = _Check(statement)
    followed: list[tuple[Path, list[_Sample]]] = []
    unclear = []
    for path in paths:
        try:
            samples = [check.sample(path.point(size)) for size in path.sizes[-3:]]
        except Undefined as error:
            # If it has a value at a moderate size, rounding may be what took it away.
            if REAL.isnan(check.lead_up(path)[-1].gap):
                return undefined(path.point(path.sizes[-4]), error)
            unclear.append(path.name)
            continue
        outcome = check.outcome(path.sizes, samples)
        if outcome is Outcome.REFUTES and check.keeps_its_digits(path.point(path.sizes[-1])):
            return _refutation(check, path, samples if brief else check.lead_up(path) + samples, brief)
        if outcome is not Outcome.SUPPORTS:
            unclear.append(path.name)
        followed.append((path, samples))
    if unclear:
        summary = (
            f"{check.measure_name} has not settled, or is lost to rounding, "
            f"on {len(unclear)} paths, such as {unclear[0]}."
        )
        return Evidence(Kind.NUMERIC, Outcome.UNDECIDED, summary)
    if not brief:
        followed = [(path, check.lead_up(path) + samples) for path, samples in followed]
    return _support(check, followed, brief)


def _refutation(check: _Check, path: Path, samples: list[_Sample], brief: bool) -> Evidence:
    sizes = path.sizes[-len(samples) :]
    first = next(step for step in range(len(sizes) > 3, len(sizes)) if not REAL.isnan(samples[step].gap))
    ends = [
        f"{short(samples[step].measure, 3)} at {path.size_name} = {_size(sizes[step])}"
        for step in (first, -1)
    ]
    failure = "does not vanish" if isinstance(check.statement, Limit) else "is not bounded as claimed"
    summary = f"Along {path.name}, {check.measure_name} {failure}: it is {ends[0]} and {ends[1]}."
    if brief:
        return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary)
    rows = [
        [_size(size), short(sample.lhs, 8), short(sample.rhs, 8), short(sample.measure, 4)]
        for size, sample in zip(sizes, samples, strict=True)
    ]
    enclosed: dict[str, tuple[str, str]] = {}
    for size in (sizes[first], sizes[-1]):
        at = f"at {path.size_name} = {_size(size)}"
        enclosed |= enclosures(
            path.point(size), {f"left side {at}": check.lhs, f"right side {at}": check.rhs}
        )
    table = Table([path.size_name, "left side", "right side", check.measure_name], rows)
    example = Counterexample(summary, path.point(sizes[first]).label, enclosed, table)
    plots = _plot(check, [_shown(path, samples)])
    return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, plots=plots, counterexample=example)


def _support(check: _Check, followed: list[tuple[Path, list[_Sample]]], brief: bool) -> Evidence:
    path = followed[0][0]
    finals = [samples[-1].measure for _, samples in followed]
    scope = (
        f"On {len(followed)} paths, "
        f"with {path.size_name} from {_size(path.sizes[0])} to {_size(path.sizes[-1])}"
    )
    if isinstance(check.statement, Growth):
        finding = f"left / right ends between {short(min(finals), 3)} and {short(max(finals), 3)}"
    elif isinstance(check.statement, Limit):
        gaps = ((each.sizes, [sample.gap for sample in samples]) for each, samples in followed)
        decays = [trends.order(sizes, values) for sizes, values in gaps if values[-1]]
        slowest = f"as its power {max(decays):.2g} or faster" if decays else "below the resolution"
        finding = f"the gap falls {slowest}"
    elif max(finals) == 0:
        finding = "no violation remains" if isinstance(check.statement, Inequality) else "no gap remains"
    else:
        finding = "the gap over the allowed order settles to a constant or falls"
    summary = f"{scope}, {finding}."
    if brief:
        return Evidence(Kind.NUMERIC, Outcome.SUPPORTS, summary)
    shown = (_shown(path, samples) for path, samples in followed)
    resolved = [(path, samples) for path, samples in shown if samples[-1].gap and samples[-2].gap]
    rows = [
        [
            path.name,
            f"{trends.order(path.sizes, [sample.allowance for sample in samples]):.3f}",
            f"{trends.order(path.sizes, [sample.gap for sample in samples]):.3f}",
            short(samples[-1].measure, 3),
        ]
        for path, samples in _spread(resolved, _TABULATED_PATHS)
    ]
    columns = ["path", f"claimed power of {path.size_name}", "power seen", f"last {check.measure_name}"]
    kept = (0, 2, 3) if isinstance(check.statement, Limit) else range(4)
    tables = [Table([columns[at] for at in kept], [[row[at] for at in kept] for row in rows])] if rows else []
    plots = _plot(check, _spread(resolved, _PLOTTED_PATHS))
    return Evidence(Kind.NUMERIC, Outcome.SUPPORTS, summary, tables=tables, plots=plots)


def _shown(path: Path, samples: list[_Sample]) -> tuple[Path, list[_Sample]]:
    sizes = [size for size in path.sizes if size <= _LARGEST_SHOWN]
    return replace(path, sizes=sizes), samples[: len(sizes)]


def _spread(followed: list[tuple[Path, list[_Sample]]], count: int) -> list[tuple[Path, list[_Sample]]]:
    places = sorted({step * (len(followed) - 1) // (count - 1) for step in range(count)}) if followed else []
    return [followed[place] for place in places]


def _plot(check: _Check, followed: list[tuple[Path, list[_Sample]]]) -> list[Curves]:
    def logarithms(values: Iterable[Number]) -> list[float]:
        return [round(float(REAL.log10(value)), 3) if value > 0 else float("nan") for value in values]

    series = []
    for path, samples in followed:
        x = logarithms(path.sizes)
        series.append(Series(path.name, x, logarithms(sample.gap for sample in samples), "points"))
        if not isinstance(check.statement, Limit):
            series.append(Series(path.name, x, logarithms(sample.allowance for sample in samples), "dashed"))
    if not series:
        return []
    shown = "|left side|" if isinstance(check.statement, Growth) else "|left − right|"
    title = (
        "The gap to the limit"
        if isinstance(check.statement, Limit)
        else f"{shown}, and the claimed order (dashed)"
    )
    return [Curves(title, Axis(followed[0][0].size_name, "log10"), Axis(shown, "log10"), series)]


def _size(size: int) -> str:
    return str(size) if size <= 10**4 else f"1e{len(str(size)) - 1}"
