"""The check that one formula is closer to the exact estimate than another, at each point of a grid."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import numpy as np
from flint import arb, ctx
from sympy import Rational, S

from eigencheck.language import symbols as s
from eigencheck.language.evaluation import Unavailable
from eigencheck.language.extras import Improvement, PowerLawGrid
from eigencheck.verification.evidence import Counterexample, Evidence, Kind, Outcome, Table

from ..arithmetic import Number
from ..eigensum import SUM_BITS
from ..points import Point
from ..power_law import PowerSpectrum, Regressions, Ridge, point
from .improvement_maps import maps


def _points(grid: PowerLawGrid) -> Iterator[Point]:
    shares = [Rational(2 * step + 1, 2 * grid.betas_each) for step in range(grid.betas_each)]
    for alpha, share, r, noise in product(grid.alphas, shares, grid.roots, grid.relative_noises):
        spectrum = PowerSpectrum(Fraction(str(alpha)), Fraction(str(1 + 2 * alpha * share)))
        along = Regressions(spectrum, grid.unfold(s.test), Ridge("ratio", S(r)), (s.relative_noise, S(noise)))
        yield point(along, grid.n)


def judge(statement: Improvement, brief: bool) -> Evidence:
    """A point counts for it only if its balls prove it closer, and against it only if they prove it not."""
    grid = statement.setting
    if not isinstance(grid, PowerLawGrid) or grid.given or grid.parameters or statement.requires:
        raise Unavailable("an improvement is judged on a whole grid of power laws")
    formulas = [grid.unfold(each) for each in (statement.lhs, statement.rhs, statement.rival)]
    points = list(_points(grid))
    rows: list[list[Number]] = []
    with ctx.workprec(SUM_BITS):
        for each in points:
            if not all(map(each.certifies, formulas)):
                raise Unavailable("a formula rests on a search")
            exact, *estimates = (arb(each.value(formula)) for formula in formulas)
            ours, theirs = (abs(estimate - exact) for estimate in estimates)
            sides = statement.factor * ours, theirs
            rows.append([sides[0] <= sides[1], sides[0] > sides[1], ours / abs(exact), theirs / abs(exact)])
    won, lost, own, other = np.array([list(map(float, row)) for row in rows]).T
    summary = (
        f"Enclosures show it at least {statement.factor} times closer at {won.sum():.0f} of {won.size} "
        f"points, or {won.mean():.1%}. Its median relative error is {np.median(own):.1e}, and the "
        f"other's {np.median(other):.1e}."
    )
    if 1 - Rational(int(lost.sum()), lost.size) < statement.share:
        example = Counterexample(summary, points[int(np.argmax(np.where(lost, own, -1)))].label)
        return Evidence(Kind.NUMERIC, Outcome.REFUTES, summary, counterexample=example)
    if Rational(int(won.sum()), won.size) < statement.share:
        return Evidence(
            Kind.NUMERIC, Outcome.UNDECIDED, f"{summary} Too many other points are too close to tell."
        )
    by_alpha = (each.reshape(len(grid.alphas), -1) for each in (won, own, other))
    table = Table(
        ["α", f"{statement.factor} times closer", "largest error", "the other's largest"],
        [
            [f"{float(alpha):.5g}", f"{closer.mean():.0%}", f"{errors.max():.1e}", f"{others.max():.1e}"]
            for alpha, closer, errors, others in zip(grid.alphas, *by_alpha, strict=True)
        ],
    )
    return Evidence(
        Kind.NUMERIC, Outcome.SUPPORTS, summary, tables=[table], plots=[] if brief else maps(grid)
    )
