"""The check of Corollary 1's kind of statement: the exact minimiser, on both sides of a threshold."""

from dataclasses import replace

from flint import arb, ctx
from sympy import Rational

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable, Undefined
from eigencheck.language.settings import PowerLaw
from eigencheck.language.statements import Threshold
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from . import domains, power_laws
from .arithmetic import ZERO, rational
from .eigensum import SUM_BITS
from .power_law import BEST, Regressions, point
from .wording import short

_MARGIN, _MARGIN_DIGITS = rational("1e-12"), 16
_EXPONENTS = (128, 256, 512, 1024)


def judge(statement: Threshold, seed: int) -> Evidence:
    """It tries noises just either side of the threshold that the sums give, and one nearer the claim."""
    setting, rows, tasks = statement.setting, [], 0
    if not isinstance(setting, PowerLaw) or (setting.ridge, setting.noise) != ("best", "relative"):
        raise Unavailable("a threshold needs the best ridge, and a fixed relative noise")
    with ctx.workprec(SUM_BITS):
        for task in power_laws.tasks(setting, seed):
            before, last = (point(replace(task, ridge=BEST), 10**exponent) for exponent in _EXPONENTS[-2:])
            if not domains.admits(last, domains.conditions(setting)):
                continue
            try:
                claimed = last.value(setting.unfold(statement.rhs))
            except Undefined as error:
                summary = f"Along {task}, the threshold has no real value: {error}."
                return Evidence(Kind.NUMERIC, Outcome.DOUBTS, summary)
            seen = last.resolve(s.critical_noise)
            if not abs(seen - before.resolve(s.critical_noise)) < _MARGIN / 100:
                continue
            tasks += 1
            for near in (ZERO, seen - _MARGIN, seen + _MARGIN, (seen + claimed) / 2):
                noise = domains.rounded(near, _MARGIN_DIGITS)
                if noise < 0 or not abs(noise - seen) > _MARGIN / 2:
                    continue
                probe = replace(task, ridge=BEST, noise=(s.relative_noise, Rational(str(noise))))
                best_r = point(probe, last.n).resolve(s.r)
                if noise > claimed if best_r == 0 else noise <= claimed:
                    return _doubt(probe, bool(noise <= claimed), claimed)
                rows.append(
                    [
                        str(task.spectrum.label["α"]),
                        task.spectrum.label["β"],
                        short(noise, 14),
                        short(claimed, 14),
                        short(best_r, 3),
                    ]
                )
    if not rows:
        raise Unavailable("the threshold settles on no task")
    summary = (
        f"At n = 1e{_EXPONENTS[-1]} the best ridge is 0 below the threshold and positive above it, "
        f"for {len(rows)} noises on {tasks} tasks, as near as {short(_MARGIN)} to it."
    )
    table = Table(["α", "β", "relative noise", "claimed threshold", "best r"], rows)
    return Evidence(Kind.NUMERIC, Outcome.AGREES, summary, tables=[table])


def _doubt(probe: Regressions, is_below: bool, claimed: arb) -> Evidence:
    side, limit = ("at most", "stay positive") if is_below else ("above", "be 0")
    summary = (
        f"Along {probe}, the noise is {side} the threshold {short(claimed, 15)}, "
        f"but the best r seems to {limit}."
    )
    rows = [[f"1e{exponent}", short(point(probe, 10**exponent).resolve(s.r))] for exponent in _EXPONENTS]
    label = point(probe, 10 ** _EXPONENTS[-1]).label
    example = Counterexample(summary, label, sequence=Table(["n", "best r"], rows))
    return Evidence(Kind.NUMERIC, Outcome.DOUBTS, summary, counterexample=example)
