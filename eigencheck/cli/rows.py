"""Printing columns of numbers as a table, CSV or JSON."""

import sys
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..theory.arguments import Floats
from .options import RowFormat

BLOCK = 10_000
EXACT_INTEGERS = 1e15
# JSON has no such numbers. Both Python's float() and JavaScript's Number() read these strings.
JSON_WORDS = {"inf": '"Infinity"', "-inf": '"-Infinity"', "nan": "null"}


def print_rows(columns: Mapping[str, ArrayLike], row_format: RowFormat) -> None:
    """One row for each entry of the broadcast columns. CSV and JSON keep every digit; a table shows six."""
    arrays = [np.ravel(column).astype(float) for column in np.broadcast_arrays(*columns.values())]
    printer = {"table": _table, "csv": _csv, "json": _json}[row_format]
    sys.stdout.writelines(printer(list(columns), arrays))


def _texts(column: Floats, fraction_format: str) -> list[str]:
    return [
        str(int(value))
        if value.is_integer() and abs(value) < EXACT_INTEGERS
        else format(value, fraction_format)
        for value in column.tolist()
    ]


def _rows(arrays: list[Floats], fraction_format: str = "") -> Iterator[tuple[str, ...]]:
    for start in range(0, arrays[0].size, BLOCK):
        yield from zip(
            *(_texts(array[start : start + BLOCK], fraction_format) for array in arrays), strict=True
        )


def _table(names: list[str], arrays: list[Floats]) -> Iterator[str]:
    rows = [tuple(names), *_rows(arrays, ".6g")]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(map(str.rjust, row, widths)) + "\n"


def _csv(names: list[str], arrays: list[Floats]) -> Iterator[str]:
    yield ",".join(names) + "\n"
    for row in _rows(arrays):
        yield ",".join(row) + "\n"


def _json(names: list[str], arrays: list[Floats]) -> Iterator[str]:
    template = "{" + ", ".join(f'"{name}": %s' for name in names) + "}"
    yield "["
    for place, row in enumerate(_rows(arrays)):
        yield (",\n  " if place else "\n  ") + template % tuple(map(JSON_WORDS.get, row, row))
    yield "\n]\n"
