"""Features that are a function of the target, and so were probably computed from it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tables import LOG, listed
from ..theory.arguments import Floats

MOST_ROWS, MOST_TARGETS = 2000, 10
# The share of a column's variance that the target may leave unexplained. A threshold on the target makes one
# jump, which counts as two rows' worth if it splits them evenly, and as this many if it splits them 1 to 7.
UNEXPLAINED, JUMP = 0.005, 5
# Fewer rows that differ from the rest may lie side by side by chance.
FEWEST_DIFFERING = 10


def warn_of_leaks(columns: Mapping[str, NDArray[Any]], targets: Floats) -> None:
    """With the rows in order of the target, the ranks of such a column hardly change from one to the next."""
    # Rows with one label must not keep an order that some column has too.
    rows = np.random.default_rng(0).permutation(len(targets))[:MOST_ROWS]
    classes = np.unique(targets[rows], axis=0, return_inverse=True)[1]
    are_classes = 2 * classes.max() < len(rows)
    orders = np.argsort([classes] if are_classes else targets[rows].T[:MOST_TARGETS], kind="stable")
    # Classes have no order, so only steps within one class count.
    counted = np.diff(classes[orders]) == 0 if are_classes else True
    allowed = UNEXPLAINED + (0 if are_classes else JUMP / len(rows))

    def leaks(column: NDArray[Any]) -> bool:
        _, ranks, counts = np.unique(column[rows], return_inverse=True, return_counts=True)
        if len(rows) - counts.max() < FEWEST_DIFFERING:
            return False
        steps = np.mean(np.diff(ranks[orders]) ** 2, axis=1, where=counted)
        return bool(steps.min() < 2 * allowed * ranks.var())

    if found := [name for name, column in columns.items() if leaks(column)]:
        LOG.warning(
            "Warning: the target all but determines %s. The forecast is for this table as it is: "
            "leave out any feature that was computed from the target.",
            listed(found),
        )
