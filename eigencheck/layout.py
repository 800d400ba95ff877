"""Finding the table in a text, from its opening lines: the separator, the decimal mark and the header."""

import csv
import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate, dropwhile
from statistics import median_high, mode

import numpy as np
from numpy.typing import ArrayLike

from .errors import InputError

SEPARATORS = "\t;,| "
SAMPLE_CHARACTERS, FEWEST_LINES, MOST_LINES = 50_000, 30, 5000
# A line with an odd count of quotes is part of a cell that spans lines.
WHOLE_LINE = r'(?:[^"\n]*+"[^"\n]*+")*+[^"\n]*+$'
# A spreadsheet's #N/A or ####, a colour and a serial number are cells, not comments.
COMMENT = re.compile(rf"(?m)^(?:[#%](?![A-Z][A-Z/]|###+\W*\d|[0-9A-Fa-f]{{6}}\b|\d+[,;\t])|```){WHOLE_LINE}")
# Where the rows start with text, so may a #tag.
SPACED_COMMENT = re.compile(rf"(?m)^(?:[#%] |```){WHOLE_LINE}")
WORDS = dict.fromkeys(["", "na", "n/a", "nan", "null", "<na>", "#n/a", "?"], np.nan) | {"false": 0, "true": 1}
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# The decimal mark of a file that has both. It occurs in no number, so neither 1,024 nor 1.024 is read.
MIXED = "\x01"
Row = list[str]


@dataclass(frozen=True)
class Layout:
    """`start` counts the lines above the data. `header` is empty if there is none."""

    separator: str
    decimal: str
    header: Row
    start: int
    width: int
    comment: re.Pattern[str]


def number(cell: str, decimal: str = ".") -> float | None:
    """NaN for a missing value, and None for text. `decimal` settles which of 1,024 and 1.024 is a number."""
    if "_" in cell or (decimal == "." and "," in cell) or (decimal not in cell and GROUPED.fullmatch(cell)):
        return None
    try:
        return float(cell.replace(",", "."))
    except ValueError:
        return WORDS.get(cell.casefold())


def are_distinct_counts(values: ArrayLike) -> bool:
    array = np.asarray(values, float)
    return bool(((array >= 0) & (array == array.round())).all()) and 2 < len(array) == len(np.unique(array))


def are_row_numbers(values: ArrayLike) -> bool:
    """In order, or shuffled: n measurements up to R avoid a tie with a chance below exp(−n²/2R), or e⁻¹⁰."""
    array = np.asarray(values, float)
    return are_distinct_counts(array) and bool(
        len(array) ** 2 / 2 > 10 * array.max() or (array[0] <= 1 and (np.diff(array) == 1).all())
    )


def find_layout(text: str, is_wanted: Callable[[str], object], numbered: bool) -> Layout:
    """The header is the row that names most wanted columns, or else one just above the data.

    With `numbered`, a first row such as 0,1,2 is a header too.
    """
    lines = text.split("\n", MOST_LINES)[:MOST_LINES]
    lines = lines[: max(FEWEST_LINES, bisect(list(accumulate(map(len, lines))), SAMPLE_CHARACTERS))]
    filled = {place: line for place, line in enumerate(lines) if line.strip(SEPARATORS + '"')}
    plain = {place: line for place, line in filled.items() if not COMMENT.match(line)}
    if not plain:
        raise InputError("it is empty, with no rows of data")
    separator = _separator(list(plain.values()), numbered)
    rows = {place: _trimmed(line, separator) for place, line in plain.items()}
    width = mode(len(row) for row in list(rows.values())[len(rows) // 2 :])
    first = _first_data_row(rows, width)
    body = [row for place, row in rows.items() if row and place >= first]
    starts = [number(row[0].replace(",", ".")) for row in body[1:]]
    # R and `to_string` give the names of the rows no heading, so their headers are a cell short.
    row_names = lines[first].startswith('"') or set(starts) == {None} or are_row_numbers(np.array(starts))
    row_names = row_names and "" not in rows[first][:1]

    tops = {place: _comment(line, width) for place, line in filled.items() if place < first}
    tops |= {place: row for place, row in rows.items() if place < first + FEWEST_LINES}
    names = {place: len({cell.casefold() for cell in row if is_wanted(cell)}) for place, row in tops.items()}

    def fits(place: int) -> bool:
        spare, maybe_prose = len(tops[place]) - width, separator == " " or place not in rows
        indented = separator == " " and lines[place].startswith(" ")
        return spare == 0 or (spare > 0 and not maybe_prose) or (spare == -1 and indented)

    def may_head(place: int) -> bool:
        return fits(place) or (row_names and len(tops[place]) == width - 1)

    above = sorted((place for place in tops if place < first), reverse=True)[:2]
    # These come first, since a cell of the data may spell a wanted name too, as the answer y does.
    likely = [place for place in above if place in rows and may_head(place)]
    named = [
        place for place in tops if names[place] > 1 or (names[place] and (place in likely or fits(place)))
    ]
    if named:
        heading = max(
            named, key=lambda place: (names[place], place in likely, place <= first, -abs(place - first))
        )
    elif above and "" in tops[above[0]] and above[-1] in rows and fits(above[-1]):
        # A row of units has gaps, and lies between the header and the data.
        heading = max(above, key=lambda place: sum(map(bool, tops[place])))
    elif above and may_head(above[0]):
        heading = above[0]
    else:
        heading = first if numbered and body and _numbers_the_columns(body[0], body[1:]) else -1

    header, start = tops.get(heading, []), heading + 1 if heading >= 0 else first
    if header and len(header) == width - 1 and (row_names or lines[heading].startswith(" ")):
        header = ["", *header]
    widths = [len(_cells(line, separator)) for place, line in plain.items() if place >= start]
    commas, points = (_shows_decimal(body, mark) for mark in ",.")
    decimal = (MIXED if points else ",") if commas else "."
    comment = SPACED_COMMENT if set(starts) == {None} else COMMENT
    return Layout(separator, decimal, header, start, max([1, len(header), *widths]), comment)


def _cells(line: str, separator: str) -> Row:
    line = line.replace("\t", " ").strip() if separator == " " else line
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _trimmed(line: str, separator: str) -> Row:
    return list(dropwhile(lambda cell: not cell, reversed(_cells(line, separator))))[::-1]


def _comment(line: str, width: int) -> Row:
    """`savetxt` leaves the separator of its header to the user, so it need not be that of the data."""
    line = re.sub(r"(?i)^[#% ]*(col(umn)?s?\s*[:=])?", "", line)
    if re.match(r"\w+ *[:=]", line):  # A setting, such as "Source: MNIST".
        return [line]
    splits = [_trimmed(line, separator) for separator in SEPARATORS]
    return next((row for row in splits if len(row) == width), max(splits, key=len))


def _count_numbers(row: Row) -> int:
    return sum(number(cell.replace(",", ".")) is not None for cell in row if cell)


def _shows_decimal(rows: list[Row], mark: str) -> bool:
    """Whether a number has `mark` where it cannot be grouping thousands."""
    cells = (cell for row in rows for cell in row if mark in cell)
    return any(not GROUPED.fullmatch(cell) and number(cell, mark) is not None for cell in cells)


def _separator(lines: list[str], numbered: bool) -> str:
    """The one that splits the lines most evenly. A single column is given the tab, which it lacks."""

    def evenness(separator: str) -> tuple[int, bool, int]:
        widths = [len(_cells(line, separator)) if separator in line else 1 for line in lines]
        lower = widths[len(widths) // 2 :]
        count, width = max((count, width) for width, count in Counter(lower).items())
        prose = separator == " " and _are_phrases(lines)
        return (0, True, 0) if width == 1 or prose else (count, separator != " ", widths.count(width))

    separator = max(SEPARATORS, key=evenness)
    # Rows such as 3,25 are two whole numbers, or one with a decimal comma.
    pair = re.compile(r"-?\d+(,\d+([eE][-+]?\d+)?)? *")
    body = list(dropwhile(lambda line: not pair.fullmatch(line), lines))
    headed = any("," in line for line in lines[: len(lines) - len(body)][-1:])
    if separator != "," or headed or not body or not all(map(pair.fullmatch, body)):
        return separator
    if any(re.search(r",0\d", line) for line in body):
        return "\t"
    starts = [float(line.partition(",")[0]) for line in body]
    under_numbers = numbered and body[0] == "0,1" and len(body) > FEWEST_LINES
    if under_numbers or set(body) <= {"0,1", "1,0"} or are_row_numbers(starts):
        return separator
    raise InputError(f"{body[-1]!r} may be one number or two: write a decimal point, or name the two columns")


def _are_phrases(lines: list[str]) -> bool:
    """Such as the labels "ankle boot" or "class 2": they recur, and are not mostly numbers."""
    last = lines[-1].split()
    return len(set(lines)) < len(lines) and 2 * _count_numbers(last) <= len(last) and '"' not in lines[-1]


def _first_data_row(rows: dict[int, Row], width: int) -> int:
    """The first with half the usual count of numbers. Among names, the first with one that recurs."""
    counts = {place: _count_numbers(row) for place, row in rows.items()}
    if usual := median_high(counts.values()):
        return next(
            place
            for place, count in counts.items()
            if 2 * count >= usual or 0 < count == sum(map(bool, rows[place]))
        )
    names = Counter(row[-1] for row in rows.values() if row)
    recurring = (place for place, row in rows.items() if row and len(row) == width and names[row[-1]] > 1)
    return next(recurring, list(rows)[:2][-1])


def _numbers_the_columns(row: Row, below: list[Row]) -> bool:
    """pandas heads unnamed columns 0, 1, 2, or with a selection of those, and its index with nothing."""
    starts = [other[0] for other in below]
    if (
        row
        and not row[0]
        and all(row[1:])
        and all(cell.isdecimal() or not _count_numbers([cell]) for cell in starts)
    ):
        return True
    heads = [int(cell) for cell in row if cell.isdecimal() and len(cell) < 10]
    if len(heads) < _count_numbers(row) or len(set(heads)) < max(len(heads), min(len(row), 2)):
        return False
    if heads == list(range(len(heads))):
        return True
    if len(below) < FEWEST_LINES // 2 or any(sum(map(str.isdecimal, other)) >= len(heads) for other in below):
        return False
    # The row is alone in holding whole numbers.
    if len(heads) > 3 or sorted(heads) == list(range(len(heads))):
        return True
    if len(heads) > 1 and heads == sorted(heads):
        raise InputError(f"its first row, {row}, may be a header or data: name the columns")
    return False
