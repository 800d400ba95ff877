"""A data frame's columns as points, by scikit-learn's imputer, scaler and one-hot encoder."""

from collections.abc import Collection, Hashable, Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from ..cells import DATE, IDENTIFIER, INDEX, are_distinct_counts, are_quantities, is_copy
from ..errors import InputError
from ..theory.arguments import Floats

# A column's rarer categories are pooled, so that free text cannot add a dimension for every row.
MOST_CATEGORIES = 100
# Text is taken for spoilt numbers if this share of its distinct values are numbers.
MOSTLY_NUMBERS = 0.9
TREATMENTS = {
    "number": "standardised {}",
    "category": "one-hot {}",
    "constant": "left out {}",
    "index": "left out {} (an index)",
    "copy": "left out {} (the labels)",
}
NAMES_SHOWN, MONTHS, LONGEST_CODE = 6, 12, 2
DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.]"


class Features(NamedTuple):
    """`preprocessor` is fitted, and turns other rows into points too. `reading` says what it does.

    `columns` holds each column that became a feature, as numbers, under a name for messages.
    """

    points: Floats
    preprocessor: Pipeline
    reading: str
    columns: dict[str, NDArray[Any]]


def split_target(frame: Any, target: Hashable | list[Hashable]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features and the labels, of the rows that have a label."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"target names a column, so data must be a pandas DataFrame, not {type(frame).__name__}"
        )
    _require_distinct_names(frame)
    names = target if isinstance(target, list) else [target]
    _require_columns(frame, names)
    labelled = frame.dropna(subset=names)
    return labelled.drop(columns=names), labelled[names]


def encode(frame: pd.DataFrame, labels: NDArray[Any], keep: Collection[Hashable] = ()) -> Features:
    """Numbers and dates are standardised. A missing one becomes the median, flagged in a new column.

    An index or a copy of the labels is left out, unless it is named in `keep`.
    """
    _require_distinct_names(frame)
    _require_columns(frame, keep)
    for name, column in frame.items():
        if column.dtype.kind == "c" or (
            column.dtype == object and column.map(pd.api.types.is_list_like).any()
        ):
            raise InputError(f"column {name!r} holds lists or complex numbers: give each part a column")
    kinds = [
        _kind(name, column) if name in keep else _role(name, column, labels) for name, column in frame.items()
    ]
    places = {kind: [place for place, its in enumerate(kinds) if its == kind] for kind in kinds}
    parts = [
        treatment.format(_listed(frame.columns[places[kind]]))
        for kind, treatment in TREATMENTS.items()
        if kind in places
    ]
    if not places.keys() & {"number", "category"}:
        raise InputError("; ".join(["the table has no column that varies and can be a feature", *parts]))

    numbers = make_pipeline(
        FunctionTransformer(_as_numbers),
        SimpleImputer(strategy="median", add_indicator=True),
        StandardScaler(),
    )
    categories = make_pipeline(
        FunctionTransformer(_as_text),
        OneHotEncoder(max_categories=MOST_CATEGORIES, handle_unknown="infrequent_if_exist"),
    )
    by_kind = ColumnTransformer(
        [
            ("numbers", numbers, places.get("number", [])),
            ("categories", categories, places.get("category", [])),
        ],
        sparse_threshold=0,
    )
    preprocessor = make_pipeline(FunctionTransformer(_with_text_names), by_kind)
    points = preprocessor.fit_transform(frame)

    if missing := int(frame.iloc[:, places.get("number", [])].isna().to_numpy().sum()):
        parts.append(f"missing numbers ({missing:,}) set to their medians, and flagged")
    columns = {
        f"column {name!r}": _numbers(column.infer_objects()) if kind == "number" else column.factorize()[0]
        for kind, (name, column) in zip(kinds, frame.items(), strict=True)
        if kind in ("number", "category")
    }
    return Features(points, preprocessor, "; ".join(parts), columns)


def _role(name: Hashable, column: pd.Series, labels: NDArray[Any]) -> str:
    """The column's kind, unless it gives the labels away or only names the rows."""
    if is_copy(column.to_numpy(), labels):
        return "copy"
    named = IDENTIFIER.fullmatch(str(name)) or INDEX.fullmatch(str(name))
    if named and (are_distinct_counts(_numbers(column)) if column.dtype.kind in "iuf" else column.is_unique):
        return "index"
    kind = _kind(name, column)
    return "index" if kind == "category" and column.is_unique else kind


def _kind(name: Hashable, column: pd.Series) -> str:
    column = column.infer_objects()
    if column.nunique(dropna=False) < 2:
        return "constant"
    if column.dtype.kind in "iufm" or _dates(column) is not None:
        if np.isinf(_numbers(column)).any():
            raise InputError(f"column {name!r} holds an infinite value")
        return "number"
    if not isinstance(column.dtype, pd.CategoricalDtype):
        values = pd.Series(column.dropna().astype(str).unique())
        words = values[pd.to_numeric(values, errors="coerce").isna()]
        if 0 < len(words) <= (1 - MOSTLY_NUMBERS) * len(values):
            raise InputError(
                f"column {name!r} holds numbers, but also {words.iloc[0]!r}. "
                "Leave such entries empty, or make the column categorical"
            )
        if words.empty and len(values):
            return "number"
        if are_quantities(column.dropna().astype(str).tolist()):
            raise InputError(
                f"column {name!r} holds numbers such as {words.iloc[0]!r}. "
                "Make them plain numbers, or make the column categorical"
            )
    return "category"


def _as_numbers(frame: pd.DataFrame) -> Floats:
    return np.column_stack([_numbers(column.infer_objects()) for _, column in frame.items()])


def _numbers(column: pd.Series) -> Floats:
    """Times are in seconds, whatever resolution they are stored at."""
    if (dates := _dates(column)) is not None:
        column = dates - pd.Timestamp(0, unit="s", tz="UTC")
    numbers = column.dt.total_seconds() if column.dtype.kind == "m" else pd.to_numeric(column)
    return np.asarray(numbers.astype(float).mask(column.isna()))


def _dates(column: pd.Series) -> pd.Series | None:
    """The times, if the column holds timestamps, dates, periods, or dates as text."""
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M":
        return pd.to_datetime(column, utc=True)
    if column.dtype.kind != "O" or isinstance(column.dtype, pd.CategoricalDtype):
        return None
    text = column.astype(str).str.strip().where(column.notna())
    if text.isna().all() or not all(map(DATE.fullmatch, text.dropna())):
        return None
    text = text.str.replace(r" (?=[Qq][1-4])", "", regex=True)
    # A number above 12 shows which field is the day.
    first, second = (text.str.extract(DAY_AND_MONTH)[field].astype(float) for field in (0, 1))
    month_first = text.str.replace(DAY_AND_MONTH, r"\2/\1/", regex=True) if first.max() > MONTHS else text
    dates = pd.to_datetime(month_first, format="mixed", utc=True, errors="coerce")
    if dates.count() < text.count():
        return None
    if (first - second).abs().max() > 0 and (first.max() > MONTHS) == (second.max() > MONTHS):
        raise InputError(
            f"column {column.name!r} has dates such as {text[(first - second).abs() > 0].iloc[0]!r}, "
            "in which the day or the month may come first: write them as 2024-01-31"
        )
    return dates


def _with_text_names(frame: pd.DataFrame) -> pd.DataFrame:
    """scikit-learn finds columns by name only if every name is text."""
    return frame.set_axis([str(name) for name in frame.columns], axis="columns")


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(str).mask(frame.isna(), "").apply(_in_one_spelling)


def _in_one_spelling(column: pd.Series) -> pd.Series:
    """Rome, ROME and "Rome." are one category. Short codes, such as Aa and aa, may differ by case alone."""
    names = {name: normalize("NFKC", name).strip() for name in column.unique()}
    return column.map(
        {name: x.casefold().removesuffix(".") if len(x) > LONGEST_CODE else x for name, x in names.items()}
    )


def _require_columns(frame: pd.DataFrame, names: Collection[Hashable]) -> None:
    for name in names:
        if name not in frame.columns:
            columns = [str(column) for column in frame.columns]
            close = get_close_matches(str(name), columns, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"It has {_listed(columns)}"
            raise InputError(f"the table has no column {name!r}. {hint}")


def _require_distinct_names(frame: pd.DataFrame) -> None:
    if frame.columns.has_duplicates:
        raise InputError(f"the table has two columns named {frame.columns[frame.columns.duplicated()][0]!r}")


def _listed(names: Sequence[Hashable]) -> str:
    shown = ", ".join(map(str, names[:NAMES_SHOWN]))
    return shown if len(names) <= NAMES_SHOWN else f"{shown} and {len(names) - NAMES_SHOWN:,} more"
