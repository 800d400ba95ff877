"""A kernel matrix, raw data or labels from a NumPy or CSV file."""

import csv
import re
from itertools import dropwhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..tables import COMMENT, SEPARATORS, ZIP, open_numpy, pickle_error, read_text
from ..theory.arguments import Floats

MAX_UNPACKED_BYTES = 2**35
NPY, PICKLE = b"\x93NUMPY", b"\x80"
PICKLE_SUFFIXES = ".pkl", ".pickle", ".pt", ".pth", ".joblib"
KERNEL_NAMES = "kernel", "k", "gram"
POINT_NAMES = "x", "data", "images", "features"
LABEL_NAMES = "labels", "label", "y", "targets", "target", "class"


def read_matrix(path: Path, names: tuple[str, ...]) -> NDArray[Any]:
    """`names` are what the array may be called in an .npz file of several.

    In text, titles, a header and a first column that only numbers or names the rows are left out.
    """
    if _is_binary(path):
        return read_array(path, names)
    lines, separator = _lines(path)
    width = len(_cells(lines[-1], separator))
    lines = list(dropwhile(lambda line: _is_heading(_cells(line, separator), width), lines[:-1])) + lines[-1:]
    named_rows = width > 1 and not any(_is_number(_cells(line, separator)[0]) for line in lines)
    matrix = _numbers(path, lines, separator, skip=int(named_rows))
    if matrix.shape[1] > 1 and _counts_up(matrix[:, 0]):
        matrix = matrix[:, 1:]
    return matrix[1:] if matrix.shape[1] > 2 and _counts_up(matrix[0]) else matrix


def read_labels(path: Path, count: int) -> NDArray[Any]:
    """Class names look like a header, so text needs the `count` of points to tell them apart."""
    if _is_binary(path):
        return read_array(path, LABEL_NAMES)
    lines, separator = _lines(path)
    if len(lines) == 1:
        lines = _cells(lines[0], separator)
    if separator == " " and not all(map(_is_number, _cells(lines[-1], separator))):
        separator = "\t"
    above, lines = lines[:-count], lines[-count:]
    # What lies above the labels may be a header, but must not be more labels.
    if len(lines) < count or any(_is_label(line, lines, separator) for line in above):
        rows_found = len(above) + len(lines)
        hint = ". If the first is a header, give it a name such as 'label'" * (rows_found == count + 1)
        raise InputError(f"{path} has {rows_found:,} rows, but there are {count:,} points{hint}")

    rows = [_cells(line, separator) for line in lines]
    if short := [place for place, row in enumerate(rows) if len(row) != len(rows[-1]) or not all(row)]:
        raise InputError(
            f"{path}: {lines[short[0]][:60]!r} has empty cells, or is not as wide as the last row"
        )
    header, cells = _cells(above[-1].casefold(), separator) if above else [], np.array(rows)
    named = [place for place, name in enumerate(header) if name in LABEL_NAMES]
    if len(named) == 1 and len(header) == cells.shape[1]:
        cells = cells[:, named]
    elif (
        cells.shape[1] > 1 and all(map(str.isdecimal, cells[:, 0])) and _counts_up(cells[:, 0].astype(float))
    ):
        cells = cells[:, 1:]
    elif (
        set(cells.flat) - {"0", "1"}
        and separator == ","
        and all(re.fullmatch(r"-?\d+,\d+", line) for line in lines)
    ):
        raise InputError(f"{path}: {lines[-1]!r} may be one number or two. Write it with a decimal point")
    return _numbers_or_names(path, cells)


def read_array(path: Path, names: tuple[str, ...] = ()) -> NDArray[Any]:
    with open_numpy(path, MAX_UNPACKED_BYTES) as arrays:
        found = [name for name in arrays if name.casefold() in names or len(arrays) == 1]
        if len(found) != 1:
            raise InputError(f"{path} holds {list(arrays)}, but needs just one named {' or '.join(names)}")
        return np.asanyarray(arrays[found[0]])


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(NPY))


def _is_binary(path: Path) -> bool:
    start = _start(path)
    if start.startswith(PICKLE) or path.suffix.lower() in PICKLE_SUFFIXES:
        raise pickle_error(path)
    return start.startswith((NPY, ZIP)) or path.suffix.lower() in (".npy", ".npz")


def _lines(path: Path) -> tuple[list[str], str]:
    """The lines that hold anything, and the separator of the last."""
    text = read_text(path).replace("−", "-")
    if "\0" in text:
        raise InputError(f"{path} is neither text nor a NumPy file")
    lines = [
        line.strip(" ")
        for line in text.splitlines()
        if line.strip(SEPARATORS + '"') and not COMMENT.match(line)
    ]
    if not lines:
        raise InputError(f"{path} is empty")
    unquoted = re.sub(r'"[^"]*"', "", lines[-1])
    separator = next((mark for mark in SEPARATORS if mark in unquoted), "\t")
    return [line.rstrip(separator) for line in lines], separator


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error as error:
        raise InputError(f"{line[:60]!r} does not start a row of a table: {error}") from None


def _is_number(cell: str) -> bool:
    try:
        float(cell.replace(",", "."))
    except ValueError:
        return False
    return True


def _counts_up(values: Floats) -> bool:
    return len(values) > 2 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())


def _is_heading(cells: list[str], width: int) -> bool:
    """A title, or a row of column names. A row of numbers with one bad cell is neither."""
    numbers = sum(map(_is_number, cells))
    numbered = len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]
    return not numbers or numbered or (len(cells) < width and numbers < len(cells))


def _numbers(path: Path, lines: list[str], separator: str, skip: int) -> Floats:
    text = lines if separator == "," else (line.replace(",", ".") for line in lines)
    try:
        matrix: Floats = np.loadtxt(
            text,
            delimiter=separator.strip(" ") or None,
            quotechar='"',
            comments=None,
            ndmin=2,
            converters={0: len} if skip else None,
        )
    except ValueError as error:
        reason = str(error).partition("; use")[0]
        raise InputError(f"{path} is truncated, or is not a table of numbers: {reason}") from None
    return matrix[:, skip:]


def _is_label(line: str, labels: list[str], separator: str) -> bool:
    cells = _cells(line, separator)
    # pandas heads unnamed columns 0, 1, 2 and so on.
    if not cells[0] or (len(cells) > 2 and cells == [str(place) for place in range(len(cells))]):
        return False
    return all(map(_is_number, cells)) or any(cells[-1] == _cells(label, separator)[-1] for label in labels)


def _numbers_or_names(path: Path, cells: NDArray[np.str_]) -> NDArray[Any]:
    numeric = np.vectorize(_is_number)(cells)
    if numeric.all():
        return np.strings.replace(cells, ",", ".").astype(float)
    words = cells[~numeric]
    if cells.shape[1] > 1 or len(words) < len(cells) / 10:
        raise InputError(
            f"{path} has {str(words[0])[:60]!r} among numbers. Is it a header, or a missing value?"
        )
    names, counts = np.unique(cells, return_counts=True)
    if names[counts == 1].tolist() == [cells[0, 0]]:
        raise InputError(
            f"{path} starts with {str(cells[0, 0])[:60]!r}. If that is a header, a label is missing"
        )
    return cells
