"""Roots of decreasing functions of a positive variable, found in its logarithm."""

from collections.abc import Callable

from eigencheck.language.evaluation import INTERVAL, REAL, Number, Unavailable, endpoints

_MOST_STEPS = 1500
_NEAR = 1e-6


def decreasing_root(
    function: Callable[[Number], Number], start: Number, digits: int, reach: Number = 1
) -> Number:
    """The x > 0 where `function` turns from positive to negative, to a relative 10^−digits.

    Secant steps in log x. Until the root is bracketed a step is at most `reach`, which grows; after that,
    bisection takes over whenever the secant leaves the bracket or stalls. No scale is assumed.
    """
    tolerance = REAL.mpf(10) ** -digits
    low = high = last = None
    position = REAL.log(start)
    for _ in range(_MOST_STEPS):
        point = REAL.exp(position)
        height = function(point)
        if height == 0:
            return point
        low, high = (position, high) if height > 0 else (low, position)
        step = None
        if last is not None and height != last[1]:
            step = height * (last[0] - position) / (height - last[1])
            if abs(step) < tolerance:
                # A steep wall far away also gives a tiny step. Only a secant between near points is believed.
                if abs(last[0] - position) < _NEAR:
                    return point
                step = REAL.sign(height) * tolerance
        stalled = last is not None and abs(height) > abs(last[1]) / 2
        if low is None or high is None:
            if (
                step is None
                or step * height < 0
                or (stalled and abs(step) < reach)
                or abs(step) > 100 * reach
            ):
                step = REAL.sign(height) * reach
            reach *= 4
        elif high - low < tolerance:
            return point
        elif step is None or stalled or not low < position + step < high:
            step = (low + high) / 2 - position
        last, position = (position, height), position + step
    raise Unavailable("no root was found")


def enclose_root(function: Callable[[Number], Number], root: Number, digits: int) -> Number:
    """An interval round `root` in which `function`, given in interval arithmetic, provably changes sign."""
    width = root * REAL.mpf(10) ** -digits
    low, high = root - width, root + width
    if endpoints(function(INTERVAL.mpf(low)))[0] > 0 > endpoints(function(INTERVAL.mpf(high)))[1]:
        return INTERVAL.mpf([low, high])
    raise Unavailable("the root could not be enclosed")
