"""Turning a caller's numbers into float64, or refusing them with the argument's name and the rule."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]

# Past these, sums over the spectrum could overflow.
LARGEST_SIZE = 1e40
LARGEST_WEIGHT = 1e250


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
    if not np.asarray(valid).all():
        index = tuple(map(int, np.unravel_index(np.argmin(valid), np.shape(valid))))
        value = np.broadcast_to(values, np.shape(valid))[index]
        raise EntryError(name, index, f"is {value:.12g}, but must be {rule}")


def number(name: str, value: ArrayLike) -> float:
    array = floats(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not an array of shape {array.shape}")
    return float(array)


def nonnegative(name: str, values: ArrayLike) -> Floats:
    array = floats(name, values)
    require(name, array, (array >= 0) & (array < np.inf), "finite and at least 0")
    require(name, array, array <= LARGEST_WEIGHT, f"at most {LARGEST_WEIGHT:g}")
    return array


def positive(name: str, values: ArrayLike) -> Floats:
    array = floats(name, values)
    require(name, array, (array > 0) & (array < np.inf), "finite and above 0")
    return array


def samples(n: ArrayLike) -> Floats:
    array = positive("n", n)
    require("n", array, (array >= 1 / LARGEST_SIZE) & (array <= LARGEST_SIZE), "between 1e-40 and 1e40")
    return array


def features(k: ArrayLike) -> Floats:
    array = floats("k", k)
    require("k", array, array >= 1 / LARGEST_SIZE, "above 0 (at least 1e-40), or inf for kernel regression")
    return array


def ridges(ridge: ArrayLike) -> Floats:
    array = floats("ridge", ridge)
    require("ridge", array, array >= 0, "at least 0")
    return array


def broadcast(**arrays: Floats) -> tuple[Floats, ...]:
    try:
        return np.broadcast_arrays(*arrays.values())
    except ValueError:
        shapes = ", ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise InputError(f"{shapes}: these do not broadcast. For a grid, give each its own axis") from None
