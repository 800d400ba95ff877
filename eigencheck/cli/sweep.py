"""The grid of n, k and ridge that a command line asks for."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from ..theory.arguments import Floats
from ..theory.prediction import Prediction
from ..theory.risk import noise_from_relative, predict
from ..theory.task import Task

MAX_POINTS = 10**7
OPTIMAL = math.nan


@dataclass(frozen=True)
class Sweep:
    """Every combination of three lists. Results have the shape (n, k, ridge). NaN marks the optimal ridge."""

    n: Floats
    k: Floats
    ridge: Floats

    @classmethod
    def parse(cls, n: Sequence[str], k: Sequence[str] | None, ridge: Sequence[str] | None) -> "Sweep":
        sweep = cls(_values("--n", n), _values("--k", k or ["inf"]), _values("--ridge", ridge or ["0"]))
        if (points := math.prod(sweep.shape)) > MAX_POINTS:
            raise InputError(f"--n, --k and --ridge make {points:,} points, but the limit is {MAX_POINTS:,}")
        return sweep

    @property
    def shape(self) -> tuple[int, int, int]:
        return self.n.size, self.k.size, self.ridge.size

    def predict(self, task: Task, noise: float | None, relative_noise: float | None) -> Prediction:
        """The estimates on the grid. Its `.ridge` has the optimal ridges filled in, its `.noise` each σ²."""
        if noise is not None and relative_noise is not None:
            raise InputError("give --noise or --relative-noise, not both")
        n, k, ridge = np.ix_(self.n, self.k, self.ridge)
        sigma2 = noise if relative_noise is None else noise_from_relative(task, n, relative_noise)
        if np.isnan(ridge).any():
            from ..theory.tuning import optimal_ridge

            ridge = np.where(np.isnan(ridge), optimal_ridge(task, n, k, noise=sigma2).ridge, ridge)
        return predict(task, n, k, ridge, noise=sigma2)


def _values(option: str, texts: Sequence[str]) -> Floats:
    for text in texts:
        if _may_be_one_number(option, text):
            raise InputError(
                f"{option} {text} could be one number or a list. Write a number without commas, "
                f"or give {option} once for each value"
            )
    items = re.split(r"[,;\s]+", re.sub(r"\s*:\s*", ":", ",".join(texts)).strip(",; "))
    return np.concatenate([_range(option, item) if ":" in item else [_value(option, item)] for item in items])


def _may_be_one_number(option: str, text: str) -> bool:
    """1,024 and 0,01 are no lists. Nor, most likely, are the sizes 2,500 and 16,384; but 64,256 is one."""
    if re.search(r"\d,0\d", text):
        return True
    if option == "--ridge":
        return False
    grouped = [part for part in text.strip().split(":") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", part)]
    return any(part[1] == "," or int(part.replace(",", "")).bit_count() == 1 for part in grouped)


def _value(option: str, text: str) -> float:
    if option == "--ridge" and text.lower() == "optimal":
        return OPTIMAL
    try:
        value = float(text.replace("∞", "inf"))
    except ValueError:
        forms = "a number, a list A,B,C or a range START:STOP:COUNT"
        if option == "--ridge":
            forms += ", or 'optimal'"
        raise InputError(f"{option} has {text!r}, but takes {forms}") from None
    valid, rule = {
        "--n": (0 < value < math.inf, "finite and above 0"),
        "--k": (value > 0, "above 0"),
        "--ridge": (value >= 0, "at least 0"),
    }[option]
    if not valid:
        raise InputError(f"{option} has {text}, but must be {rule}")
    return value


def _range(option: str, text: str) -> Floats:
    """Log-spaced. Sizes are rounded to whole numbers, and repeats dropped."""
    parts = [_value(option, part) for part in text.split(":")]
    if len(parts) != 3 or not (parts[2].is_integer() and 2 <= parts[2] <= MAX_POINTS):
        raise InputError(
            f"{option} has {text}, but a range is START:STOP:COUNT, with 2 to {MAX_POINTS:,} values"
        )
    start, stop, count = parts
    if not (0 < start < math.inf and 0 < stop < math.inf):
        raise InputError(f"{option} has {text}, but a log-spaced range needs finite ends above 0")
    values: Floats = np.geomspace(start, stop, int(count))
    if option == "--ridge":
        return values
    whole: Floats = np.maximum(values.round(), 1)
    return np.compress(np.diff(whole, prepend=0) != 0, whole)
