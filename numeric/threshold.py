"""The check of Corollary 1's kind of statement: the exact minimiser, on both sides of a threshold."""

from fractions import Fraction

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL, Number, Undefined, short
from eigencheck.language.statements import Threshold
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from .points import Path
from .pointwise import undefined
from .power_law import FAR_SIZES, TASKS, Noise, Ridge, path

_MARGIN = REAL.mpf(10) ** -12


def judge(statement: Threshold) -> Evidence:
    """Noises just either side of the claimed and of the true threshold are tried, and zero noise too."""
    rhs = statement.setting.unfold(statement.rhs)
    rows = []
    for task in TASKS:
        noiseless = path(task, Ridge("best"), Noise("relative"), far=True)
        last = noiseless.point(FAR_SIZES[-1])
        try:
            claimed = last.value(rhs)
        except Undefined as error:
            return undefined(last, error)
        true = last.resolve(s.critical_noise)
        for noise in (REAL.zero, true - _MARGIN, true + _MARGIN, (true + claimed) / 2):
            if noise < 0 or abs(noise - true) < _MARGIN / 2:
                continue
            probe = path(task, Ridge("best"), Noise("relative", Fraction(short(noise, 20))), far=True)
            best_r = probe.point(FAR_SIZES[-1]).resolve(s.best_r)
            if (best_r == 0) != (noise <= claimed):
                return _refutation(probe, noise, claimed)
            rows.append([probe.name, short(claimed, 8), short(best_r, 3)])
    summary = (
        f"At n = 1e{len(str(FAR_SIZES[-1])) - 1} the exact minimiser is 0 below the "
        "threshold and positive above it, "
        f"for {len(rows)} noises on {len(TASKS)} tasks, as near as {short(_MARGIN)} to it."
    )
    table = Table(["task", "claimed threshold", "exact best r"], rows)
    return Evidence(Kind.NUMERIC, Outcome.SUPPORTS, summary, tables=[table])


def _refutation(probe: Path, noise: Number, claimed: Number) -> Evidence:
    side, limit = ("at most", "stays positive") if noise <= claimed else ("above", "is 0")
    summary = (
        f"Along {probe.name}, the noise is {side} the threshold {short(claimed, 15)}, but the best r {limit}."
    )
    rows = [[short(REAL.mpf(n)), short(probe.point(n).resolve(s.best_r))] for n in FAR_SIZES[-4:]]
    example = Counterexample(
        summary, probe.point(FAR_SIZES[-1]).label, sequence=Table(["n", "exact best r"], rows)
    )
    return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=example)
