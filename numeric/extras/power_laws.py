"""Points and paths on exact power laws, on both sides of β = 2α + 1."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import REAL
from eigencheck.language.extras import ExactPowerLaw, ExactSums
from eigencheck.language.statements import Statement

from ..eigensum import PowerLawTask
from ..points import Path, Point, powers_of_ten
from ..power_law import FAR_SIZES, Noise, Ridge, path, point


def _tasks(*exponents: tuple[str, str]) -> tuple[PowerLawTask, ...]:
    return tuple(PowerLawTask(Fraction(alpha), Fraction(beta)) for alpha, beta in exponents)


_TASKS = {
    # β = α + 1, β = 2α, β near 2α + 1, α near 1, β near 1, and a large α.
    "rough": _tasks(
        ("2", "1.5"), ("2", "3"), ("1.5", "3"), ("2", "4.9"), ("1.01", "2.8"), ("3", "1.01"), ("10", "20.5")
    ),
    "edge": _tasks(("2", "5"), ("1.1", "3.2"), ("10", "21")),
    # β near 2α + 1, β = 3α + 1, where the next poles meet, and a large β.
    "smooth": _tasks(("1.5", "4.25"), ("2", "7"), ("1.1", "20"), ("10", "21.5")),
}
_RATIOS_AND_NOISES = (("0", "0"), ("3/10", "1/5"), ("9/10", "12"))
# The sums resolve a relative 1e-50. So a gap of n^−4 shows on the first, and n^−0.1 settles on the second.
_SIZES = powers_of_ten(1, 2, 3, 4, 6, 12)
_LONGER_SIZES = powers_of_ten(1, 2, 4, 6, 12, 20, 40)
_NEAR_THE_EDGE = Fraction(1, 2)


def paths(statement: Statement) -> Iterator[Path]:
    setting = statement.setting
    if isinstance(setting, ExactSums):
        for task in _TASKS["rough"]:
            yield replace(path(task, Ridge("ratio"), Noise("relative"), far=False), sizes=_SIZES)
        return
    assert isinstance(setting, ExactPowerLaw)
    used = set().union(*(setting.unfold(side).free_symbols for side in statement.sides()))
    for task in _TASKS[setting.targets]:
        sizes = _LONGER_SIZES if abs(2 * task.alpha + 1 - task.beta) < _NEAR_THE_EDGE else _SIZES
        # A logarithm needs the far sizes.
        sizes = (*_SIZES, *FAR_SIZES[-3:]) if setting.targets == "edge" else sizes
        for ratio, noise in (
            _RATIOS_AND_NOISES if used & {s.r, s.kappa, s.relative_noise, s.best_r} else [("0", "0")]
        ):
            ridge = Ridge("best") if s.best_r in used and s.r not in used else Ridge("ratio", Fraction(ratio))
            found = replace(path(task, ridge, Noise("relative", Fraction(noise)), far=False), sizes=sizes)
            if not setting.interior or _is_above_the_threshold(found.point(sizes[-1])):
                yield found


def _is_above_the_threshold(last: Point) -> bool:
    return bool(last.resolve(s.relative_noise) > last.resolve(s.critical_noise))


def points() -> Iterator[Point]:
    """From z = 0.001, where κ is huge, to z = 1000. A large α brings the sums near their bounds."""
    for task in (*_TASKS["rough"], *_tasks(("60", "1.5"), ("2", "4.999"))):
        for n, ratio in ((1, "999/1000"), (1, "9/10"), (1, "0"), (10, "3/10"), (10, "0"), (1000, "0")):
            yield point(task, n, Ridge("ratio", Fraction(ratio)), Noise("relative"), REAL)
