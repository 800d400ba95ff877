"""Points for settings whose formulas are explicit: regions of real variables, and matrices."""

import random
from collections.abc import Iterator, Mapping
from functools import cache, partial

from sympy import Expr, Integer, Rational, Symbol

from eigencheck.language.evaluation import INTERVAL, REAL, Context, Number, evaluate
from eigencheck.language.matrices import SHORT_NAMES, Sizes, root_Lambda, write_out
from eigencheck.language.operators import Slope
from eigencheck.language.settings import Region, sample
from eigencheck.language.symbols import delta
from eigencheck.language.typesetting import plain

from .points import Path, Point, powers_of_ten

_POINTS, _PATHS = 60, 6
_SIZES = powers_of_ten(1, 2, 3, 4, 6, 9, 12, 24)
_MATRIX_SIZES = (Sizes(2, 1, 2), Sizes(4, 3, 5), Sizes(3, 5, 2))


class RegionPoint(Point):
    def __init__(self, place: Mapping[Symbol, Expr], ctx: Context = REAL) -> None:
        self._place = place
        super().__init__({symbol: evaluate(value, ctx, self.compute) for symbol, value in place.items()}, ctx)

    @property
    def label(self) -> dict[str, str]:
        return {plain(symbol): str(value) for symbol, value in self._place.items()}

    def enclosed(self) -> Point:
        return RegionPoint(self._place, INTERVAL)

    def compute(self, node: Expr) -> Number:
        if not isinstance(node, Slope):
            return super().compute(node)
        if self.ctx is INTERVAL:
            return self.value(node.replace(Slope, lambda operand, variable, _: operand.diff(variable)))

        def at(value: Number) -> Number:
            moved = RegionPoint(self._place)
            moved._known[node.variable] = value
            return moved.value(node.operand)

        return self.difference_quotient(at, self.resolve(node.variable))


@cache
def region_points(setting: Region, seed: int) -> list[Point]:
    return [RegionPoint(place) for place in sample(setting.ranges, _POINTS, seed)]


def region_paths(setting: Region, seed: int) -> Iterator[Path]:
    # Moderate values only, so that the sizes reach the limit.
    for place in sample(setting.ranges, _PATHS, seed, decades=0):
        assert setting.limit is not None
        name = ", ".join(f"{plain(x)} = {value}" for x, value in place.items() if x != setting.limit[0])
        yield Path(
            name, "1/distance to the limit", _SIZES, partial(_approaching, setting, tuple(place.items()))
        )


@cache
def _approaching(setting: Region, place: tuple[tuple[Symbol, Expr], ...], size: int) -> Point:
    assert setting.limit is not None
    return RegionPoint(
        dict(place) | {setting.limit[0]: setting.approach(Integer(size)).xreplace(dict(place))}
    )


class MatrixPoint(Point):
    """Entries are small rationals, so the formulas are written out exactly."""

    def __init__(self, sizes: Sizes, seed: int, ctx: Context = REAL) -> None:
        super().__init__({}, ctx)
        self._sizes, self._seed = sizes, seed
        self._used: set[str] = set()
        self._entries: dict[str, dict[tuple[int, int], Expr]] = {}

    def _entry(self, name: str, row: int, column: int) -> Expr:
        rng = random.Random(f"{self._seed} {name} {row} {column}")
        value = Integer(rng.randint(1, 9) * (1 if name == root_Lambda.name else rng.choice((-1, 1))))
        self._entries.setdefault(name, {})[row, column] = value
        return value

    @property
    def label(self) -> dict[str, str]:
        sizes = {name: str(size) for name, size in self._sizes._asdict().items()}
        entries = {
            SHORT_NAMES[name]: ", ".join(map(str, values.values()))
            for name, values in self._entries.items()
            if name in self._used
        }
        return (
            sizes
            | ({"δ": "1/3"} if delta.name in self._used else {})
            | {f"{name}, by rows": text for name, text in entries.items()}
        )

    def enclosed(self) -> Point:
        return MatrixPoint(self._sizes, self._seed, INTERVAL)

    def value(self, expr: Expr) -> Number:
        self._used |= {atom.name for atom in expr.atoms(Symbol)} | {root_Lambda.name}
        return super().value(write_out(expr.xreplace({delta: Rational(1, 3)}), self._sizes, self._entry))


@cache
def matrix_points(seed: int) -> list[Point]:
    return [MatrixPoint(sizes, seed) for sizes in _MATRIX_SIZES]
