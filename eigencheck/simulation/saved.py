"""The trials of an unfinished run, kept in a file so that it can resume."""

import hashlib
import json
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import replacing
from ..theory.arguments import Floats
from ..theory.task import Task
from .regression import METHOD, stream

VERSION = 1
Settings = dict[str, str]


def settings_of(task: Task, grid: dict[str, Floats], seed: int) -> Settings:
    """Digests of all that decides a trial's value. The number of trials is not among them."""
    # NumPy does not promise the same stream in every release.
    probe = stream(0, 1, 1, 0)
    numbers = np.r_[METHOD, probe.standard_normal(99), probe.standard_gamma([0.5, 9])]
    tail = list(vars(task.tail).values()) if task.tail else []
    return {
        "task": _digest(task.eigenvalues, task.target_power, task.multiplicities, np.array(tail)),
        **{name: _digest(values) for name, values in grid.items()},
        "seed": str(seed),
        "method": _digest(np.array(numbers, np.float32)),
    }


def _digest(*arrays: np.ndarray) -> str:
    return hashlib.sha256(b"|".join(array.tobytes() for array in arrays)).hexdigest()


def load(path: Path, settings: Settings, points: int) -> Floats:
    """The saved values, with NaN for trials not yet run. Nothing, if there is no such file."""
    if not path.exists():
        return np.empty((3, 0, points))
    try:
        with path.open("rb") as source, np.lib.npyio.NpzFile(source, allow_pickle=False) as file:
            version = int(file["eigencheck_run"])
            if version > VERSION:
                raise InputError(f"{path} has format {version}, from a later release: update eigencheck")
            stored, values = dict(json.loads(str(file["settings"]))), np.array(file["values"], float)
    except InputError:
        raise
    except Exception as error:  # A damaged archive fails in many ways, in zipfile, zlib and NumPy.
        raise InputError(f"{path} is not a saved run, or is damaged ({error}). It is left as it is") from None
    if changed := [name for name in settings if stored.get(name) != settings[name]]:
        raise InputError(f"{path} holds a run with another {' and '.join(changed)}: save to a different file")
    if values.ndim != 3 or values.shape[::2] != (3, points):
        raise InputError(f"{path} is damaged: its values have shape {values.shape}. It is left as it is")
    return values


def save(path: Path, settings: Settings, values: Floats) -> None:
    try:
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, eigencheck_run=VERSION, settings=json.dumps(settings), values=values)
    except OSError as error:
        raise InputError(f"cannot save the run to {path}: {error.strerror}") from None
