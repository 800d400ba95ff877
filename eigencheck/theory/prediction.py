"""What the estimates say at each point of a grid."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING

import numpy as np

from ..errors import InputError
from .arguments import Floats, number
from .tail import require_index
from .task import Task

if TYPE_CHECKING:
    import pandas

MAX_LEARNABILITIES = 2**28


@dataclass(frozen=True, eq=False)
class Prediction:
    """Every field has the broadcast shape of the arguments, and is a plain number if they all are.

    `test` (equation 3) and both biases include σ². `fitting_ratio` is train/test, and `test` is
    `overfitting_coefficient` times `bias_d`. Appendix E.5 splits `test` twice: `bias_d` and `variance_d`
    average the predictor over the data, `bias_df` and `variance_df` over the features too.
    """

    n: Floats
    k: Floats
    ridge: Floats
    noise: Floats
    test: Floats
    train: Floats
    kappa: Floats
    gamma: Floats
    fitting_ratio: Floats
    overfitting_coefficient: Floats
    bias_d: Floats
    variance_d: Floats
    bias_df: Floats
    variance_df: Floats
    _log_gamma: Floats = field(repr=False)
    _task: Task = field(repr=False)

    def to_dict(self) -> dict[str, Floats]:
        return {column.name: getattr(self, column.name) for column in fields(self) if column.repr}

    def to_frame(self) -> "pandas.DataFrame":
        """One row for each point of the grid."""
        import pandas

        return pandas.DataFrame({name: np.ravel(values) for name, values in self.to_dict().items()})

    def learnability(self, modes: int | None = None) -> Floats:
        """λ/(λ + γ) along a new last axis: the task's levels in their given order, then its tail's modes.

        `modes` keeps only the first so many, and an endless tail needs it.
        """
        head, tail = self._task.eigenvalues, self._task.tail
        count = head.size + (tail.modes if tail else 0)
        if modes is not None:
            require_index("modes", number("modes", modes))
            count = min(count, modes)
        if count * np.size(self.gamma) > MAX_LEARNABILITIES:
            raise InputError(
                f"{count:g} modes make more than {MAX_LEARNABILITIES:,} learnabilities on this grid: "
                "ask for the first few, as in learnability(modes=1000)"
            )
        with np.errstate(all="ignore"):
            log_eigenvalues = np.log(head[: int(count)])
            if tail:
                log_eigenvalues = np.append(
                    log_eigenvalues, tail.log_eigenvalue(tail.start + np.arange(count - head.size))
                )
            learnt = 1 / (1 + np.exp(np.expand_dims(self._log_gamma, -1) - log_eigenvalues))
        return np.where(log_eigenvalues == -np.inf, 0, learnt)


INPUTS = "n", "k", "ridge", "noise"
RESULTS = [column.name for column in fields(Prediction) if column.name not in (*INPUTS, "_task")]
