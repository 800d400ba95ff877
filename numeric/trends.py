"""Whether a sequence stays bounded, or vanishes, along a path.

The last size is the square of the one before. Over that step any power of the size changes by orders
of magnitude and a logarithm doubles, while a sequence with a limit has settled.
"""

from collections.abc import Sequence

from eigencheck.language.evaluation import REAL, Number
from eigencheck.verification.evidence import Outcome

_SETTLED, _DIVERGING, _STEADY = 1.25, 1.9, 1e-3
_CLEAR_DECAY, _NO_DECAY = -0.05, -1e-4


def order(sizes: Sequence[int], values: Sequence[Number]) -> float:
    """The exponent p of size^p that joins the last two values. Both are positive."""
    return float(REAL.log(values[-1] / values[-2]) / REAL.log(REAL.mpf(sizes[-1]) / sizes[-2]))


def stays_bounded(sizes: Sequence[int], values: Sequence[Number]) -> Outcome:
    """For values ≥ 0. Two values before the last are used, in case one of them passes close to zero."""
    before = max(values[-3:-1])
    if values[-1] <= _SETTLED * before and values[-1] != REAL.inf:
        return Outcome.SUPPORTS
    if values[-1] >= _DIVERGING * before:
        return Outcome.REFUTES
    # A constant plus a logarithm does not double, but it rises as steadily at the end as before.
    earlier, later = (
        (values[j] - values[j - 1]) / REAL.log(REAL.mpf(sizes[j]) / sizes[j - 1]) for j in (-2, -1)
    )
    return Outcome.REFUTES if abs(later - earlier) < _STEADY * later else Outcome.UNDECIDED


def vanishes(sizes: Sequence[int], values: Sequence[Number]) -> Outcome:
    """For values ≥ 0. A slow decay counts if it is a steady power of the size, and not if it is levelling
    off."""
    if values[-1] == 0:
        return Outcome.SUPPORTS
    if values[-2] == 0 or values[-3] == 0:
        return Outcome.UNDECIDED
    last, before = order(sizes, values), order(sizes[:-1], values[:-1])
    if last <= _CLEAR_DECAY or last <= 0.9 * before < _NO_DECAY:
        return Outcome.SUPPORTS
    return Outcome.REFUTES if last > _NO_DECAY else Outcome.UNDECIDED
