"""Turning class labels, one-hot rows or real values into regression targets."""

import re
import unicodedata
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..cells import are_quantities
from ..errors import InputError
from ..theory.arguments import Floats, Indices, floats, require

LabelKind = Literal["auto", "classes", "values"]

# Whole numbers are classes if they are few, or if they count up from 0 or 1 and recur often enough.
FEW_CLASSES, POINTS_PER_CLASS, MOST_CLASSES = 20, 10, 2000
# But a histogram with one hump and a thin tail marks a quantity: codes for classes seldom have one.
FEWEST_LEVELS, THIN_TAIL, DEEPEST_DIP = 5, 0.1, 0.5
MISSING = "", "nan", "<NA>", "n/a", "N/A", "#N/A"
# A number and its unit, as in 3%, $1,200 or 5 kg, but not 2nd or 3+.
AMOUNT = re.compile(r"[-+−(]*(?:[$€£¥₹]|[A-Z]{3} )? ?([-−]?[.,]?\d[\d.,'’ ]*)(?!st$|nd$|rd$|th$)([^\d+]*)")


def targets_from(labels: ArrayLike, kind: LabelKind = "auto") -> tuple[Floats, str]:
    """Targets with a row for each point, and a phrase that says how the labels were read."""
    if kind not in ("auto", "classes", "values"):
        raise InputError(f"labels_as is {kind!r}, but must be 'auto', 'classes' or 'values'")
    array = _array(labels)
    if array.ndim == 2:
        if kind == "classes" and not _is_one_hot(array):
            raise InputError(f"labels has {array.shape[1]} columns that are not one-hot, so are not classes")
        form = "one-hot rows of {} classes" if _is_one_hot(array) else "{} real-valued targets"
        return floats("labels", array), f"{form.format(array.shape[1])}, with errors summed over columns"

    classes, index, counts = np.unique(array, return_inverse=True, return_counts=True)
    categorical = str(getattr(labels, "dtype", "")) == "category"
    if kind == "values" or (kind == "auto" and not categorical and not _are_classes(classes, counts)):
        return floats("labels", array)[:, None], "one real-valued target"
    is_text = kind == "auto" and not categorical and array.dtype.kind == "U"
    if is_text and (are_quantities(array.tolist()) or _are_amounts(classes.tolist())):
        raise InputError(
            f"labels holds numbers as text, from {str(classes[0])!r} to {str(classes[-1])!r}. "
            "Make them plain numbers, or give labels_as='classes' (--labels-as classes)"
        )
    if len(classes) > min(MOST_CLASSES, len(array) // 2):
        raise InputError(
            f"labels has {len(classes):,} classes among {len(array):,} points, which is too many"
        )
    if len(classes) == 2:
        names = [repr(str(name)) if isinstance(name, str) else f"{name:g}" for name in classes]
        return 2.0 * index[:, None] - 1, f"2 classes, {names[0]} as -1 and {names[1]} as +1"
    return np.eye(len(classes))[
        index
    ], f"{len(classes)} classes, as one-hot rows, with errors summed over columns"


def _array(labels: ArrayLike) -> NDArray[Any]:
    """Finite numbers, or else one name for each point."""
    try:
        array = np.asarray(labels)
    except ValueError:
        raise InputError("labels has rows of different lengths") from None
    if np.ma.is_masked(labels):
        raise InputError("labels has masked entries: leave those points out")
    if array.dtype.kind in "mM":
        raise InputError("labels holds times: turn them into numbers, in the unit that the error should have")
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim not in (1, 2) or array.size == 0:
        raise InputError(f"labels has shape {array.shape}, but needs one label or one row for each point")
    try:
        array = floats("labels", array)
    except InputError:
        if array.ndim == 2 or array.dtype.kind == "c":
            raise
        return _names(array)
    require("labels", array, np.isfinite(array), "finite")
    return array


def _names(array: NDArray[Any]) -> NDArray[np.str_]:
    names = np.strings.strip(array.astype(str))
    missing = np.isin(names, MISSING) | [label is None for label in array]
    if missing.any():
        raise InputError(f"labels[{missing.argmax()}] is missing")
    # Single letters may well differ by case alone. Longer names that do are more likely a slip.
    spellings: dict[str, str] = {}
    for name in np.unique(names).tolist():
        other = spellings.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if other != name and len(name) > 1:
            raise InputError(
                f"labels has both {other!r} and {name!r}. If they are one class, spell it one way"
            )
    return names


def _are_amounts(names: list[str]) -> bool:
    """However few they are, if they differ in their numbers and share their units. 1a, 1b and 2a do not."""
    parts = [match.groups() for name in names if (match := AMOUNT.fullmatch(name))]
    numbers, units = {number for number, _ in parts}, {unit.removesuffix("s") for _, unit in parts} - {""}
    return 2 * len(numbers) > len(names) == len(parts) and 2 * len(units) <= len(names)


def _is_one_hot(array: Floats) -> bool:
    return bool(np.isin(array, (0, 1)).all() and (array.sum(axis=1) == 1).all())


def _are_classes(distinct: NDArray[Any], counts: Indices) -> bool:
    if distinct.dtype.kind == "U":
        return True
    counted = distinct[0] in (0, 1) and distinct[-1] - distinct[0] == len(distinct) - 1
    likely = len(distinct) <= FEW_CLASSES or (counted and counts.mean() >= POINTS_PER_CLASS)
    return bool(likely and (distinct == distinct.round()).all() and not _is_one_hump(counts))


def _is_one_hump(counts: Indices) -> bool:
    """A dip counts only beyond two standard errors, which for a count are twice its root."""
    hump = np.minimum(np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1])
    smooth = (counts + 2 * np.sqrt(hump) >= DEEPEST_DIP * hump).all()
    thin = min(counts[0], counts[-1]) + 1 < THIN_TAIL * counts.max()
    return bool(len(counts) >= FEWEST_LEVELS and smooth and thin)
