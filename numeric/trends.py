"""What three values suggest of a sequence: whether it stays bounded, or vanishes.

They are taken at sizes N, N² and N⁴. Over those steps a power of the size doubles its rise in the logarithm,
log N doubles its rise, and log log N repeats it. Only so regular a pattern is doubted: anything else may be
slow convergence, and is left open.
"""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb

from eigencheck.verification.evidence import Outcome

# Two rises that differ by less are the same. A rise that shrinks to under this share is dying out.
_SAME, _DYING = 1e-4, 0.75
# The least rise, against the value, that counts as one; and a fall too large for an oscillation.
_LEAST_RISE, _CLEAR_FALL = 1e-9, 1e-2
# Bounds on the ratio of the logarithm's two rises, with the least factor by which the last value must rise.
_POWER_LIKE = ((2 - _SAME, 2 + _SAME, 1), (1.9, 2.2, 4), (1.9, float("inf"), 1000))


class Trend(NamedTuple):
    """`seems` completes "it seems to", with N for the size."""

    outcome: Outcome
    seems: str = ""


_AGREES, _OPEN = Trend(Outcome.AGREES), Trend(Outcome.UNDECIDED)


def stays_bounded(values: Sequence[arb]) -> Trend:
    """For values ≥ 0, which may be infinite."""
    first, middle, last = values
    if not all(value.is_finite() for value in values):
        return _OPEN if middle.is_finite() or last.is_finite() else Trend(Outcome.DOUBTS, "be infinite")
    earlier, later = middle - first, last - middle
    if not later > _LEAST_RISE * last or later < _DYING * abs(earlier):
        return _AGREES
    for ratio, growth in ((2, "log N"), (1, "log log N")):
        if abs(later - ratio * earlier) < _SAME * later:
            return Trend(Outcome.DOUBTS, f"grow as {growth}")
    if first > 0 and middle > 1.01 * first:
        before, after = (middle / first).log(), (last / middle).log()
        # The larger the rise, the less regular it need be: N log N and 1 + N/10⁹ are not quite powers.
        if any(low < after / before < high and last > rise * middle for low, high, rise in _POWER_LIKE):
            return Trend(Outcome.DOUBTS, "grow as a power of N, or faster")
        if abs(after - before) < _SAME * after:
            return Trend(Outcome.DOUBTS, "grow as a power of log N")
    return _OPEN


def vanishes(values: Sequence[arb]) -> Trend:
    """For values ≥ 0, which may be infinite."""
    first, middle, last = values
    if last == 0 or (last < _CLEAR_FALL * middle and middle < first / 2):
        return _AGREES
    if (bounded := stays_bounded(values)).outcome is Outcome.DOUBTS:
        return bounded
    if (
        abs(last - middle) < _LEAST_RISE * last
        and abs(last - middle) <= abs(middle - first) / 100 + last * 1e-15
    ):
        return Trend(Outcome.DOUBTS, "settle at a value other than 0")
    if 0 < last < middle < first and first.is_finite():
        # It falls as a power of the size or of its logarithm, however small a power.
        ratio = (last / middle).log() / (middle / first).log()
        if abs(ratio - 2) < 0.1 or abs(ratio - 1) < 0.01:
            return _AGREES
    return _OPEN
