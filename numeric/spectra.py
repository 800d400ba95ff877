"""The finite spectra, and the paths through them, on which statements about any spectrum are tried."""

import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

from sympy import Symbol

from eigencheck.language import symbols as s
from eigencheck.language.settings import Spectra, Sphere

from .points import Path, Point, powers_of_ten
from .spectrum import Level, Problem, solve

_SIZES = powers_of_ten(1, 2, 3, 4, 6, 9, 12, 24)
_RANDOM_PROBLEMS = 6
_solved = cache(solve)


def problem(eigenvalues: str, powers: str, counts: str, noise: str, n: int, k: int, ridge: str) -> Problem:
    columns = (map(Fraction, column.split()) for column in (eigenvalues, powers, counts))
    levels = tuple(Level(*level) for level in zip(*columns, strict=True))
    return Problem(levels, Fraction(noise), Fraction(n), Fraction(k), Fraction(ridge))


# Small ones come first, since the first failure is the one shown. Each has a rank above min(n, k).
_CHOSEN = (
    problem("1 1/2 1/4 1/8", "1 1 1/2 1/4", "1 1 1 1", "1/2", 2, 3, "1/2"),
    problem("1 1/2 1/4 1/8", "1 1 1/2 1/4", "1 1 1 1", "1/2", 3, 2, "1/10"),
    problem("1 1/100", "1 0", "5 20", "1/4", 5, 9, "1/1000"),
    problem("1 1/100", "1/100 1", "5 20", "1/4", 7, 12, "1/1000"),
    problem("1 1/1000", "0 1", "6 60", "2", 8, 7, "1e-6"),
    problem("1 1/10000", "0 1", "10 500", "1", 13, 40, "1/7"),
    problem("3 1/3", "2 1", "4 9", "0", 6, 6, "1e-4"),
    problem("2 1/7 0", "1 1/3 1/2", "3 30 1", "0", 11, 17, "3"),
    problem("5", "3", "12", "1/3", 4, 100, "200"),
    # Extremes: a vast gap at mode n, very many modes, and eigenvalues far below or far above 1.
    problem("1 1e-12", "1 1e-3", "3 4", "1e-3", 3, 5000, "1e-14"),
    problem("1e-3", "1e-4", "100000", "50", 1, 2, "1e-2"),
    problem("1e-5 1e-7", "1e4 1", "1 2", "1e-4", 1, 3, "1/3"),
    problem("1e5 1e3", "1e-4 1e-6", "700 900", "1e-6", 1000, 1001, "10"),
)
_UNLEARNABLE = problem("1 0", "0 1", "5 1", "1/2", 2, 3, "1")
_LOW_RANK = problem("1", "1", "1", "1/2", 2, 3, "1")


def random_problem(rng: random.Random) -> Problem:
    """Up to five levels spread over eight decades, with some powers and some noises zero."""

    def magnitude(low: int, high: int) -> Fraction:
        return rng.randint(10, 99) * Fraction(10) ** rng.randint(low - 1, high - 1)

    levels = [
        Level(
            magnitude(-7, 0),
            magnitude(-4, 0) * (place == 0 or rng.random() < 0.7),
            Fraction(rng.randint(2, 30)),
        )
        for place in range(rng.randint(2, 5))
    ]
    least = rng.randint(1, int(sum(level.multiplicity for level in levels)) - 1)
    n, k = rng.sample([least, least + rng.randint(1, 40)], 2)
    return Problem(
        tuple(levels), magnitude(-3, 0) * rng.randint(0, 1), Fraction(n), Fraction(k), magnitude(-6, 1)
    )


@cache
def problems(setting: Spectra, seed: int) -> list[Problem]:
    rng = random.Random(seed)
    drawn = [random_problem(rng) for _ in range(_RANDOM_PROBLEMS)]
    candidates = [*[_LOW_RANK] * (not setting.needs_rank), *_CHOSEN, *drawn]
    candidates += [_UNLEARNABLE] * (not setting.learnable)
    if not setting.any_rank and not setting.needs_rank:
        candidates.append(candidates.pop(0))
    return list(dict.fromkeys(fitted for candidate in candidates for fitted in _fitted(candidate, setting)))


def _fitted(candidate: Problem, setting: Spectra) -> Iterator[Problem]:
    """`candidate` as the setting needs it, unless it cannot be made to fit."""
    assert candidate.k is not None
    fewer, more = sorted((candidate.n, candidate.k))
    if setting.side and fewer == more:
        return
    if setting.finite and not all(level.eigenvalue for level in candidate.levels):
        return
    if setting.side == "narrow" or setting.limit == "many-samples":
        candidate = replace(candidate, n=more, k=fewer)
    elif setting.side == "wide" or setting.kernel:
        candidate = replace(candidate, n=fewer, k=None if setting.kernel else more)
    if setting.teacher:
        levels = tuple(Level(lam, lam * count, count) for lam, _, count in candidate.levels)
        candidate = replace(candidate, levels=levels, noise=Fraction(0))
    yield replace(candidate, ridge=Fraction(0)) if setting.ridgeless else candidate


def points(setting: Spectra, seed: int) -> Iterator[Point]:
    return map(_solved, problems(setting, seed))


def paths(setting: Spectra, seed: int) -> Iterator[Path]:
    assert setting.limit is not None
    size_name, sizes = {
        "many-features": ("k", _SIZES),
        "many-samples": ("n", _SIZES),
        "few-samples": ("copies of each mode", _SIZES),
        "small-ridge": ("1/δ", _SIZES),
        # The risk's O(γ⁻³) terms would sink below the resolution on the longer path.
        "large-ridge": ("δ", powers_of_ten(1, 2, 3, 4, 6, 8, 10, 20)),
    }[setting.limit]
    for number, start in enumerate(problems(setting, seed), 1):
        yield Path(f"spectrum {number}", size_name, sizes, partial(_along, start, setting.limit))


def _along(start: Problem, limit: str, size: int) -> Point:
    if limit == "few-samples":
        return _solved(
            replace(
                start,
                levels=tuple(
                    level._replace(multiplicity=level.multiplicity * size) for level in start.levels
                ),
            )
        )
    if limit == "many-features":
        return _solved(replace(start, k=Fraction(size)))
    if limit == "many-samples":
        return _solved(replace(start, n=Fraction(size)))
    return _solved(replace(start, ridge=Fraction(1, size) if limit == "small-ridge" else Fraction(size)))


# Powers of the levels 0 to 5, then the noise, the ridge, and two numbers that set n and k.
_SPHERES = (
    ("1 1 1 0 0 0", "1 1 1/2 0 0 0", "1/4", "1/2", "2", "3"),
    ("1/6 1/4 1/13 1/50 1/70 1/99", "2 1/3 1/5 1/7 1/9 1/11", "0", "1/100", "3", "1/2"),
    ("2 5 1/3 1 1/2 1/5", "1/2 3 1/9 1/2 1/3 1", "2", "7", "1/3", "7/10"),
)
_SPHERE_EXPONENTS = (
    (Fraction(3, 2), Fraction(5, 2)),
    (Fraction(1, 2), Fraction(3, 4)),
    (Fraction(9, 4), Fraction(7, 2)),
)


def sphere_paths(setting: Sphere) -> Iterator[Path]:
    # Fourth powers, so that d^a is an integer.
    sizes = powers_of_ten(4, 8, 12, 16, 32)
    for number in range(len(_SPHERES)):
        yield Path(f"sphere {number + 1}", "d", sizes, partial(_sphere, setting.regime, number))


@cache
def _sphere(regime: str, number: int, d: int) -> Point:
    kernel_text, target_text, *rest = _SPHERES[number]
    kernel, target = ([Fraction(x) for x in text.split()] for text in (kernel_text, target_text))
    noise, ridge, first, second = map(Fraction, rest)
    if regime == "proportional":
        n, k, last_learned = first * d, second * d, 1
    else:
        exponents = _SPHERE_EXPONENTS[number]
        fewer, more = (Fraction(10) ** int(exponent * (len(str(d)) - 1)) for exponent in exponents)
        (n, k), last_learned = (fewer, more) if regime == "wide" else (more, fewer), int(exponents[0])
    levels = tuple(
        Level(mu / d**level, power, Fraction(d**level))
        for level, (mu, power) in enumerate(zip(kernel, target, strict=True))
        if mu
    )
    above = slice(last_learned + 1, None)
    constants: dict[Symbol, Fraction | int] = {
        s.d: d,
        s.mu1: kernel[1],
        s.p1: target[1],
        s.high_mu: sum(kernel[above]),
        s.high_p: sum(target[above]),
    }
    return solve(
        Problem(levels, noise, n, k, ridge, tuple((x, Fraction(value)) for x, value in constants.items()))
    )
