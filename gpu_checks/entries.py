"""Distributions of the data's coordinates. Each is symmetric, with mean 0 and the identity as covariance."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigencheck.theory.arguments import Floats


@dataclass(frozen=True)
class Entries:
    """`student` coordinates are independent. `shared-scale` ones are Gaussian, times one scale a row."""

    family: Literal["gaussian", "rademacher", "student", "shared-scale"]
    freedom: float = math.inf

    def draw(self, random: np.random.Generator, *shape: int) -> Floats:
        if self.family == "rademacher":
            return 2.0 * random.integers(2, size=shape, dtype=np.int8) - 1
        normal = random.standard_normal(shape)
        if self.family == "gaussian":
            return normal
        scales = shape if self.family == "student" else (*shape[:-1], 1)
        return normal * np.sqrt((self.freedom - 2) / random.chisquare(self.freedom, scales))

    def __str__(self) -> str:
        return {
            "gaussian": "Gaussian",
            "rademacher": "Rademacher (±1)",
            "student": f"independent Student t (ν = {self.freedom:g})",
            "shared-scale": f"multivariate Student t (ν = {self.freedom:g})",
        }[self.family]


GAUSSIAN = Entries("gaussian")
# What an `Estimate` calls them. With ν = 7 the kurtosis is 5, and no moment from the seventh on is finite.
NAMED = {"gaussian": GAUSSIAN, "rademacher": Entries("rademacher"), "heavy-tailed": Entries("student", 7)}
