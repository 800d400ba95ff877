"""Assumption A, and what the paper's synthetic figures show."""

from ..language.claim import Claim, section
from ..language.statements import Estimate
from ..language.symbols import mse_test, test
from .estimates import random_features

CLAIMS = section(
    "paper",
    "Section 3",
    Claim(
        "assumption-a",
        "Gaussian universality",
        [Estimate(mse_test, test, random_features(), "rademacher")],
    ),
)
