"""Named numeric columns from CSV, TSV and NumPy files, as people save them."""

import csv
import difflib
import io
import json
import re
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError
from .theory.arguments import EntryError, Floats, floats

ZIP = b"PK\x03\x04"
MAX_BYTES = 2**31
MAX_TITLE_LINES = 200
# A spreadsheet's #N/A or #### is a broken number, not a comment.
COMMENT = re.compile(r"[#%](?![A-Z][A-Z/]|#+$)")
SEPARATORS = "\t;,| "


@dataclass(frozen=True)
class Table:
    """Columns of equal length. `rows` holds the file's own number for each row, counted from 1."""

    path: Path
    columns: dict[str, Floats]
    rows: Sequence[int]

    @contextmanager
    def blamed(self, **column_of_argument: str) -> Iterator[None]:
        """Make a refusal of the columns' values name the file, and its row where one entry is at fault."""
        try:
            yield
        except InputError as error:
            if isinstance(error, EntryError) and error.index:
                column = column_of_argument.get(error.name, error.name)
                row = self.rows[error.index[0]]
                raise InputError(f"{self.path}, row {row}: {column} {error.complaint}") from None
            raise InputError(f"{self.path}: {error}") from None


def read_table(
    path: Path,
    required: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, str] | None = None,
) -> Table:
    """Read the `required` columns and whichever `optional` ones are there; ignore the rest.

    Names match whatever their case, spacing or plural, and `aliases` maps other names to them. A file
    that names no column must hold just these, in this order. NaN and infinities are left for the caller.
    """
    wanted = _Wanted(path, required, optional, aliases or {})
    if path.suffix.lower() in (".npy", ".npz"):
        table = _from_arrays(read_arrays(path), wanted)
    else:
        table = _from_text(read_text(path), wanted)
    if not table.rows:
        raise InputError(f"{path} has no rows of numbers")
    return table


def read_text(path: Path) -> str:
    _limit_size(path, path.stat().st_size)
    content = path.read_bytes()
    return content.decode(json.detect_encoding(content), errors="replace")


def read_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """The arrays of an .npz file, or the one array of an .npy file under the name ''."""
    with open_numpy(path, MAX_BYTES) as arrays:
        _limit_size(path, path.stat().st_size)
        return {name: np.asarray(values) for name, values in arrays.items()}


@contextmanager
def open_numpy(path: Path, most_unpacked: int) -> Iterator[Mapping[str, NDArray[Any]]]:
    """An .npz file's arrays load on use. An .npy file's is mapped, so a large one takes no memory."""
    with path.open("rb") as file:
        try:
            if not file.peek(len(ZIP)).startswith(ZIP):
                yield {"": np.lib.format.open_memmap(path, "r")}
                return
            with np.load(file, allow_pickle=False) as archive:
                members = archive.zip.infolist()
                if any(member.filename.endswith(".pkl") for member in members):
                    raise pickle_error(path)
                _limit_size(path, sum(member.file_size for member in members), most_unpacked)
                yield archive
        except InputError:
            raise
        except Exception as error:  # Damage shows in many ways, in zipfile, zlib and NumPy's header parser.
            if isinstance(error, ValueError) and "object" in str(error).casefold():
                raise pickle_error(path) from None
            raise InputError(f"{path} is truncated or damaged: {error}") from None


def pickle_error(path: Path) -> InputError:
    return InputError(
        f"{path} is or holds a pickle, which is never loaded, since it can run code. "
        "Save plain numbers or strings with numpy.save"
    )


def _limit_size(path: Path, size: int, limit: int | None = None) -> None:
    if size > (limit := limit or MAX_BYTES):
        raise InputError(f"{path} holds {size / 2**30:.1f} GiB, but the limit is {limit >> 30} GiB")


def _plain(name: str) -> str:
    """'# Target Powers (v²)' and 'target_power' are one name."""
    letters = re.sub(r"(?<=\S)\s*[(\[].*[)\]]|[\W_]", "", name.casefold())
    return re.sub(r"ies$", "y", letters).removesuffix("s")


@dataclass(frozen=True)
class _Wanted:
    """Decides which of a file's columns is which."""

    path: Path
    required: Sequence[str]
    optional: Sequence[str]
    aliases: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        return [*self.required, *self.optional]

    def meanings(self, header: Sequence[str]) -> list[str | None]:
        known = {_plain(alias): name for alias, name in self.aliases.items()}
        known |= {_plain(name): name for name in self.names}
        return [known.get(_plain(cell)) for cell in header]

    def count_in(self, header: Sequence[str]) -> int:
        return len(set(self.meanings(header)) - {None})

    def by_name(self, header: Sequence[str]) -> dict[str, int]:
        meanings = self.meanings(header)
        others = {_plain(cell): cell for cell, meaning in zip(header, meanings, strict=True) if not meaning}
        for name in self.names:
            if meanings.count(name) > 1:
                raise InputError(f"{self.path} has more than one column for {name}")
            # A misspelt optional column would otherwise be dropped in silence.
            if name not in meanings and (close := difflib.get_close_matches(_plain(name), others, 1, 0.8)):
                raise InputError(f"{self.path} has a column {others[close[0]]!r}: should it be {name}?")
            if name not in meanings and name in self.required:
                raise InputError(f"{self.path} has no column {name}; it has {str(list(header))[:200]}")
        return {name: meanings.index(name) for name in self.names if name in meanings}

    def fits(self, width: int) -> bool:
        return len(self.required) <= width <= len(self.names)

    def unnamed(self, reason: str) -> InputError:
        optional = f" and optionally {', '.join(self.optional)}" if self.optional else ""
        return InputError(f"{self.path} {reason}: name its columns {', '.join(self.required)}{optional}")

    def by_position(self, values: Floats, rows: Sequence[int]) -> Table:
        length, width = values.shape
        if not self.fits(width):
            raise self.unnamed(f"has {width} unnamed column{'s' * (width != 1)}")
        if length > 1 and values[0, 0] in (0, 1) and np.all(np.diff(values[:, 0]) == 1):
            raise self.unnamed("has unnamed columns, of which the first may be an index")
        return Table(self.path, dict(zip(self.names, values.T, strict=False)), rows)


def _from_arrays(arrays: Mapping[str, NDArray[Any]], wanted: _Wanted) -> Table:
    path = wanted.path
    first: NDArray[Any] = next(iter(arrays.values()), np.empty(0))
    if len(arrays) == 1 and first.dtype.names:
        arrays = {name: first[name] for name in first.dtype.names}
    elif len(arrays) == 1 and first.ndim == 2 and not wanted.count_in(list(arrays)):
        if first.size and wanted.fits(first.shape[0]) and wanted.fits(first.shape[1]):
            raise wanted.unnamed(f"has shape {first.shape}, so either axis could be the rows; use np.savez")
        values = floats(str(path), first.T if wanted.fits(first.shape[0]) else first)
        return wanted.by_position(values, range(1, len(values) + 1))
    elif "" in arrays:
        raise wanted.unnamed(f"holds an array of shape {first.shape}, not a table; use np.savez")

    header = list(arrays)
    columns = {
        name: np.atleast_1d(floats(f"{path}: {name}", arrays[header[place]]).squeeze())
        for name, place in wanted.by_name(header).items()
    }
    shapes = {column.shape for column in columns.values()}
    if len(shapes) > 1 or len(shape := shapes.pop()) > 1:
        found = ", ".join(f"{name} has shape {column.shape}" for name, column in columns.items())
        raise InputError(f"{path}: {found}, but they must be lists of one length")
    return Table(path, columns, range(1, shape[0] + 1))


def _from_text(text: str, wanted: _Wanted) -> Table:
    lines = io.StringIO(text.replace("−", "-"), newline=None)
    top = list(islice(lines, MAX_TITLE_LINES))
    try:
        start, separator, header = _find_header(top, wanted)
        places = wanted.by_name(header) if header else {}
        width = len(header or _trimmed(_split(top[start], separator)))
        labels = {place: name for name, place in places.items()} or {
            i: f"column {i + 1}" for i in range(width)
        }
        body = _cells(chain(top[start:], lines), separator)
        values, rows = _numbers(enumerate(body, start + 1), labels, width, wanted.path, text)
    except csv.Error as error:
        raise InputError(f"{wanted.path} is not a table of text: {error}") from None
    if header:
        return Table(wanted.path, dict(zip(places, values.T, strict=True)), rows)
    return wanted.by_position(values, rows)


def _cells(lines: Iterator[str], separator: str) -> Iterator[list[str]]:
    return csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )


def _split(line: str, separator: str) -> list[str]:
    return next(_cells(iter([line.lstrip("#% ")]), separator), [])


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _is_numeric(text: str) -> bool:
    return bool(re.fullmatch(rf'[-+.\deE\s"{SEPARATORS}]+', text))


def _find_header(top: Sequence[str], wanted: _Wanted) -> tuple[int, str, list[str]]:
    """The count of lines above the numbers, the separator, and the header's cells if there is a header.

    The header is the line that names the most wanted columns; of several before any numbers, the last.
    """
    best, start, separator = 0, 0, ""
    for place, line in enumerate(top):
        if best >= len(wanted.required) and sum(map(_is_numeric, _split(line, separator))) >= best:
            break
        for candidate in reversed(SEPARATORS):
            if (count := wanted.count_in(_split(line, candidate))) >= max(best, 1):
                best, start, separator = count, place + 1, candidate
    if best:
        return start, separator, _trimmed(_split(top[start - 1], separator))
    for place, line in enumerate(top):
        if line.strip() and not COMMENT.match(line):
            if not _is_numeric(line):
                raise wanted.unnamed(f"starts with {line.strip()[:60]!r}")
            return place, next((separator for separator in SEPARATORS if separator in line), ","), []
    raise InputError(f"{wanted.path} has no rows of numbers")


def _numbers(
    body: Iterator[tuple[int, list[str]]], labels: Mapping[int, str], width: int, path: Path, text: str
) -> tuple[Floats, Sequence[int]]:
    values, rows = array("d"), array("q")
    decimal_commas, doubt = False, None
    for row, cells in body:
        if len(cells) != width or not cells[0][:1].isdigit():
            if not _trimmed(cells) or COMMENT.match(cells[0]):
                continue
            if len(cells) > width:
                raise InputError(f"{path}, row {row} has {len(cells)} cells, but the first row has {width}")
            cells += [""] * (width - len(cells))
        for place in labels:
            cell = cells[place]
            if "," in cell:
                if re.fullmatch(r"\s*[1-9]\d{0,2},\d{3}\s*", cell):
                    doubt = doubt or f"{path}, row {row}: {labels[place]} is {cell!r}"
                else:
                    decimal_commas = True
            try:
                values.append(float(cell.replace(",", ".")))
            except ValueError:
                found = repr(cell[:60]) if cell.strip() else "empty"
                raise InputError(
                    f"{path}, row {row}: {labels[place]} is {found}, but must be a plain number"
                ) from None
        rows.append(row)
    if decimal_commas:
        point = re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d{3}(?![\d.])", text)
        doubt = point and f"{path} has decimal commas, and also {point[0]!r}"
    if doubt:
        raise InputError(f"{doubt}, which could be thousands or a fraction: write it without grouping")
    return np.frombuffer(values).reshape(len(rows), len(labels)), rows
