"""Turning a caller's numbers into float64, or refusing them with the argument's name and the rule."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Past these, sums over the spectrum could overflow.
LARGEST_SIZE = 1e40
LARGEST_WEIGHT = 1e250
SMALLEST = math.ulp(0)


class EntryError(InputError):
    """One entry of an array breaks a rule. A file reader turns `index` into the file's row."""

    def __init__(self, name: str, index: tuple[int, ...], complaint: str) -> None:
        super().__init__(name, index, complaint)
        self.name, self.index, self.complaint = name, index, complaint

    def __str__(self) -> str:
        return f"{self.name}{list(self.index) if self.index else ''} {self.complaint}"


def floats(name: str, values: ArrayLike) -> Floats:
    """A float64 copy of `values`. Python integers past 2⁶⁴ are welcome; complex numbers are not."""
    try:
        if not np.iscomplexobj(values):
            return np.array(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be real numbers: {error}") from None
    raise InputError(f"{name} must be real numbers, not complex")


def require(name: str, values: Floats | float, valid: Mask | np.bool_ | bool, rule: str) -> None:
    """Refuse the first of `values` that is not `valid`. Write `valid` so that NaN fails it."""
    if valid is not True and not np.asarray(valid).all():
        index = tuple(map(int, np.unravel_index(np.argmin(valid), np.shape(valid))))
        value = np.broadcast_to(values, np.shape(valid))[index]
        raise EntryError(name, index, f"is {value:.12g}, but must be {rule}")


def number(name: str, value: ArrayLike) -> float:
    array = floats(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def within(name: str, values: ArrayLike, low: float, high: float, rule: str) -> Floats:
    array = floats(name, values)
    if not (
        low <= float(array) <= high
        if array.ndim == 0
        else low <= array.min(initial=high) and array.max(initial=low) <= high
    ):
        require(name, array, (low <= array) & (array <= high), rule)
    return array


def nonnegative(name: str, values: ArrayLike) -> Floats:
    return within(name, values, 0, LARGEST_WEIGHT, "at least 0, and finite (up to 1e250)")


def positive(name: str, values: ArrayLike) -> Floats:
    return within(name, values, SMALLEST, LARGEST_WEIGHT, "above 0, and finite (up to 1e250)")


def samples(n: ArrayLike) -> Floats:
    return within("n", n, 1 / LARGEST_SIZE, LARGEST_SIZE, "above 0, and finite (1e-40 to 1e40)")


def features(k: ArrayLike) -> Floats:
    return within("k", k, 1 / LARGEST_SIZE, math.inf, "above 0 (1e-40 or more), or inf for kernel regression")


def ridges(ridge: ArrayLike) -> Floats:
    return within("ridge", ridge, 0, math.inf, "at least 0")


def broadcast(**arrays: Floats) -> tuple[Floats, ...]:
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"{shapes}: these do not broadcast. For a grid, give each its own axis") from None
