"""A learning curve or a ridge sweep from a file, which must hold one series and not several."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..columns import read_columns
from ..errors import InputError
from ..tables import Table, listed
from ..theory.arguments import Floats

TRIAL = re.compile(r"(?i)(?<![a-z])(trial|seed|run|rep(eat|etition|licate)?|fold|split|draw|random.state)")
SHORTEST_SERIES = 3


def read_curve(path: Path) -> Table:
    def check(table: Table, unused: Mapping[str, NDArray[Any]]) -> str:
        n = table.columns["n"]
        _require_one_series(table, unused, n, np.ones(n.shape, bool))
        return ", with the rows of one n averaged as trials" if len(np.unique(n)) < n.size else ""

    aliases = {"samples": "n", "κ": "kappa", "test": "test_mse", "test_error": "test_mse", "sem": "test_sem"}
    return read_columns(path, ["n", "kappa", "test_mse"], ["test_sem"], aliases, check=check)


def read_sweep(path: Path) -> Table:
    def check(table: Table, unused: Mapping[str, NDArray[Any]]) -> str:
        train = table.columns["train_mse"]
        noise = table.columns.get("relative_noise", np.zeros(1))
        for level in np.unique(noise):
            _require_one_series(table, unused, train, np.resize(noise == level, train.shape))
        return ""

    aliases = {f"{part}{ending}": f"{part}_mse" for part in ("test", "train") for ending in ("", "_error")}
    return read_columns(path, ["test_mse", "train_mse"], ["relative_noise"], aliases, check=check)


def _require_one_series(
    table: Table, unused: Mapping[str, NDArray[Any]], position: Floats, rows: NDArray[np.bool_]
) -> None:
    """Along one series a setting may change, but it does not keep coming back as those of two series do."""
    for name, column in unused.items():
        if column.shape != position.shape or TRIAL.search(name):
            continue
        values, series = np.unique(column[rows].astype(str), return_inverse=True)
        order = np.lexsort([series, position[rows]])
        changes, ties = np.diff(series[order]) != 0, np.diff(position[rows][order]) == 0
        returns = changes.sum() - (len(values) - 1)
        interleaved = returns >= max(SHORTEST_SERIES, np.sum(~ties) / 4)
        named = column.dtype.kind in "OU" and "nan" not in values and (changes & ties).any()
        if SHORTEST_SERIES * len(values) <= len(series) and (interleaved or named):
            raise InputError(
                f"{table.source} holds {len(values)} series, with {name!r} = {listed(values.tolist(), 6)}. "
                "Give each a file of its own. If they are trials of one experiment, call that column 'trial'"
            )
