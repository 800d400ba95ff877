"""The one reader of tables in text and workbooks. It logs what it reads, and the commands print that."""

import csv
import io
import logging
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .formats import MEMORY_PER_BYTE, MEMORY_PER_CELL, read_text, unread
from .layout import SEPARATORS, are_distinct_counts, are_row_numbers, find_layout, number
from .theory.arguments import EntryError, Floats, floats

LOG = logging.getLogger(__name__)
# pandas' name for an index that it has read back as a column.
INDEX = re.compile(r"Unnamed: \d+(\.\d+)?")
IDENTIFIER = re.compile(r"(?i:index|idx|row.?names|(.*[\W_])?id)|.*[a-z]I[Dd]")
DECORATED_NUMBER = re.compile(r"\W*\d+([.,'’\s]\d{3})*([.,]\d+)?([eE][-+]?\d+)?[^\d.]*|\D*\d+[.,]\d+\D*")
SUMMARY = r"(?:grand )?totals?|sum|mean|average|median|std|all"
# Text such as 1st, 2nd or 10+ names categories only if it takes few values, and few of its cells are numbers.
MOST_NUMERIC_CATEGORIES, NUMERIC_SHARE = 20, 0.9
# A copy of the labels may have been rounded, by this share of their standard deviation.
COPY_ROUNDING = 1e-3


@dataclass
class Table:
    """`rows` holds the file's own number for each row. `index` holds the columns that name the rows."""

    source: str
    columns: dict[str, NDArray[Any]]
    rows: NDArray[np.intp]
    headed: bool = False
    decimal: str = "."
    left_out: list[str] = field(default_factory=list)
    index: list[NDArray[Any]] = field(default_factory=list)

    def values(self, name: str) -> NDArray[Any]:
        """Floats, or else text. Missing cells are NaN. Numbers with a flaw are never taken for text."""
        if (column := self.columns[name]).dtype != object:
            return floats(f"{self.source}: {name}", column)
        cells = [unicodedata.normalize("NFC", str(cell)).strip() for cell in column]
        numbers = [number(cell, self.decimal) for cell in cells]
        words = [cell for cell, value in zip(cells, numbers, strict=True) if value is None]
        if not words:
            return np.array(numbers, float)
        plain = sum(value is not None and not np.isnan(value) for value in numbers)
        filled = [
            cell for cell, value in zip(cells, numbers, strict=True) if value is None or not np.isnan(value)
        ]
        if plain >= NUMERIC_SHARE * len(filled) or are_quantities(filled):
            raise self._not_a_number(name, numbers.index(None))
        return np.where(np.isnan([value or 0 for value in numbers]), np.nan, np.array(cells, object))

    def numbers(self, name: str) -> Floats:
        if (values := self.values(name)).dtype == object:
            words = (number(str(cell).strip(), self.decimal) is None for cell in self.columns[name])
            raise self._not_a_number(name, list(words).index(True))
        self.require(name, ~np.isnan(values), "is missing (empty or NaN)")
        return values

    def require(self, name: str, valid: NDArray[np.bool_], complaint: str) -> None:
        if not valid.all():
            raise InputError(f"{self.source}, row {self.rows[np.argwhere(~valid)[0, 0]]}: {name} {complaint}")

    def _not_a_number(self, name: str, place: int) -> InputError:
        cell = str(self.columns[name][place])[:60]
        marks = {".": "with a decimal point", ",": "with a decimal comma, like the others"}
        mark = marks.get(self.decimal, "in a file that does not mix decimal commas and points")
        return InputError(
            f"{self.source}, row {self.rows[place]}: {name} is {cell!r}, but must be a plain number "
            f"(no units, no grouping of thousands) {mark}"
        )

    def drop(self, name: str, reason: str) -> NDArray[Any]:
        self.left_out.append(f"{name!r} ({reason})")
        return self.columns.pop(name)

    def drop_index(self, keep: Sequence[str] = ()) -> None:
        """Move to `index` the columns that only number or name the rows. One column always stays."""
        for name, column in list(self.columns.items()):
            if (
                name not in keep
                and len(self.columns) > 1
                and column.dtype == object
                and len(set(column)) == 1
            ):
                self.drop(name, "the same text in every row")
        candidates = list(self.columns) if self.headed else list(self.columns)[:1]
        found = [name for name in candidates if name not in keep and self._is_index(name)]
        found.sort(key=lambda name: not IDENTIFIER.fullmatch(name))
        self.index += [self.drop(name, "an index") for name in found[: len(self.columns) - 1]]

    def _is_index(self, name: str) -> bool:
        column, named = self.columns[name], IDENTIFIER.fullmatch(name)
        if column.dtype == object:
            return 2 < len(column) == len(set(column)) and bool(named or self.values(name).dtype == object)
        return are_distinct_counts(column) if named else are_row_numbers(column)

    def report(self, roles: str) -> None:
        left_out = f"; left out {listed(self.left_out)}" if self.left_out else ""
        LOG.info("Read %s: %s rows; %s%s.", self.source, f"{len(self.rows):,}", roles, left_out)

    @contextmanager
    def blamed(self, **column_of_argument: str) -> Iterator[None]:
        """Make a refusal of the columns' values name the file, and its row where one entry is at fault."""
        try:
            yield
        except InputError as error:
            if isinstance(error, EntryError) and error.index:
                column, row = column_of_argument.get(error.name, error.name), self.rows[error.index[0]]
                raise InputError(f"{self.source}, row {row}: {column} {error.complaint}") from None
            raise InputError(f"{self.source}: {error}") from None


def are_quantities(cells: Sequence[str]) -> bool:
    """Whether text holds numbers, perhaps with units or grouping, rather than names of categories."""
    alike = sum(bool(DECORATED_NUMBER.fullmatch(cell)) for cell in cells)
    return 2 * alike > len(cells) and len(set(cells)) > MOST_NUMERIC_CATEGORIES


def is_copy(column: NDArray[Any], labels: NDArray[Any]) -> bool:
    """Whether the column is the labels, or one of their columns, in every row that has a label."""
    if len(column) != len(labels):
        return False
    if labels.ndim > 1:
        return any(is_copy(column, part) for part in labels.T)
    present = labels == labels
    column, labels = column[present], labels[present]
    if column.dtype.kind in "biuf" and labels.dtype.kind in "biuf":
        gaps = abs(column.astype(float) - labels)
        return len(labels) > 0 and bool(gaps.max() <= COPY_ROUNDING * labels.std())
    return np.array_equal(column.astype(str), labels.astype(str))


def listed(items: Sequence[str], most: int = 12) -> str:
    return ", ".join(items if len(items) <= most else [*items[:3], "…", items[-1]])


def read_table(
    path: Path, is_wanted: Callable[[str], object] = lambda cell: False, numbered: bool = True
) -> Table:
    """Every column of a text file or a workbook. `is_wanted` and `numbered` help to find the header."""
    import pandas as pd

    from .simulation.host import free_memory, require_memory

    text, source = read_text(path)
    if re.match(r'\s*(\{\s*"|\[\s*[-\d\[{])', text):
        raise unread(path, "JSON, or a printed array")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("−", "-")
    try:
        layout = find_layout(text, is_wanted, numbered)
        *top, text = (text + "\n").split("\n", layout.start)
        # Most files have no comment, and looking for its mark is far quicker than trying each line.
        text, comments = layout.comment.subn("", text) if any(mark in text for mark in "#%`") else (text, 0)
        text, summaries = _without_summaries(text, layout.separator)
        cells = text.count(layout.separator) + text.count("\n")
        require_memory(MEMORY_PER_BYTE * len(text) + MEMORY_PER_CELL * cells, free_memory(), "reading it")
        # Blank lines stand in for those above the data, so that pandas counts rows as the file does.
        frame = pd.read_csv(
            io.BytesIO(("\n" * layout.start + text).encode()),
            sep=layout.separator.replace(" ", r"\s+"),
            decimal=layout.decimal,
            names=range(layout.width),
            index_col=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        ).dropna(how="all")
    except (ValueError, csv.Error) as error:
        raise InputError(f"{source}: {str(error).rpartition('C error: ')[2].strip()}") from None
    except MemoryError:
        raise InputError(f"{source} does not fit in the memory that is free") from None
    if frame.empty:
        raise InputError(f"{source} has no rows of data")

    table = Table(source, {}, frame.index.to_numpy() + 1, bool(layout.header), layout.decimal)
    if skipped := comments + sum(bool(line.strip(SEPARATORS)) for line in top) - table.headed:
        table.left_out.append(f"{skipped} line{'s' if skipped > 1 else ''} of titles or comments")
    table.left_out += [f"the row {name!r} (a summary)" for name in summaries]
    for place, column in frame.items():
        name, filled = "".join(layout.header[place : place + 1]), column.notna().to_numpy()
        if table.headed and not name and any(layout.header[:place]):
            table.require(f"column {place + 1}", ~filled, "has a value, but the header has no name for it")
        elif name or filled.any():
            label = f"{name} (column {place + 1})" if name in table.columns else name or f"column {place + 1}"
            table.columns[label] = column.to_numpy()
            if table.headed and (not name or INDEX.fullmatch(name)):
                table.index.append(table.drop(label, "an index"))
    if not table.columns:
        raise InputError(f"{source} has no columns of data")
    return table


def _without_summaries(text: str, separator: str) -> tuple[str, list[str]]:
    """Cut off closing rows such as a total, and name them. A name that an earlier row has too is data."""
    names: list[str] = []
    while True:
        above, _, last = text.rstrip(SEPARATORS + "\n").rpartition("\n")
        match = re.match(rf'[{separator} "]*({SUMMARY})[:"]* *[{separator}].*\d', last, re.IGNORECASE)
        if not match or re.search(
            rf'(?:^|[{separator}])[ "]*{match[1]}[:"]* *[{separator}]', above, re.MULTILINE
        ):
            return text, names
        text, names = above + "\n", [match[1], *names]


def plain_name(name: str) -> str:
    """'Target Powers (v²)' and 'target_power' are one name."""
    letters = re.sub(r"(?<=\S)\s*[(\[].*[)\]]|[\W_]", "", name[:200].casefold())
    return re.sub(r"ies$", "y", letters).removesuffix("s")
