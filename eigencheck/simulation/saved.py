"""The trials of an unfinished run, kept in a file so that it can resume."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..files import replacing
from ..theory.arguments import Floats
from ..theory.task import Task
from .regression import METHOD, stream

VERSION = 1
# Trials of these earlier methods have the law of today's and are independent of them, so a run may hold both.
SAME_LAW = (1,)
Settings = dict[str, str]


def settings_of(task: Task, grid: dict[str, Floats], seed: int) -> Settings:
    """Digests of all that decides a trial's value. The number of trials is not among them."""
    tail = list(vars(task.tail).values()) if task.tail else []
    return {
        "task": _digest(task.eigenvalues, task.target_power, task.multiplicities, np.array(tail)),
        **{name: _digest(values) for name, values in grid.items()},
        "seed": str(seed),
        "method": _method_digest(METHOD),
    }


def _method_digest(method: int) -> str:
    # NumPy does not promise the same stream in every release.
    probe = stream(0, 1, 1, 0)
    return _digest(
        np.r_[method, probe.standard_normal(99), probe.standard_gamma([0.5, 9])].astype(np.float32)
    )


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
    changed = [name for name in settings if stored.get(name) != settings[name]]
    if "method" in changed and stored.get("method") in [_method_digest(method) for method in SAME_LAW]:
        changed.remove("method")
    if changed:
        raise InputError(f"{path} holds a run with another {' and '.join(changed)}: save to a different file")
    if values.ndim != 3 or values.shape[::2] != (3, points):
        raise InputError(f"{path} is damaged: its values have shape {values.shape}. It is left as it is")
    return values


def padded(values: Floats, trials: int) -> Floats:
    """A copy with room for at least so many trials."""
    return np.pad(values, ((0, 0), (0, max(trials - values.shape[1], 0)), (0, 0)), constant_values=np.nan)


def save(path: Path, settings: Settings, values: Floats) -> None:
    """Add to what the file holds, which another run may have added to meanwhile. No saved trial changes."""
    try:
        with _alone(path):
            merged = padded(load(path, settings, values.shape[2]), values.shape[1])
            same_trials = merged[:, : values.shape[1]]
            new = np.isnan(same_trials) & ~np.isnan(values)
            if new.any() or not path.exists():
                np.copyto(same_trials, values, where=new)
                with replacing(path) as scratch, scratch.open("wb") as file:
                    np.savez(file, eigencheck_run=VERSION, settings=json.dumps(settings), values=merged)
    except OSError as error:
        raise InputError(f"cannot save the run to {path}: {error.strerror}") from None


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    """Keep other writers waiting. The lock is on a file beside `path`, since saving replaces that."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    lock = path.with_name(f".{path.name}.lock")
    while True:
        with lock.open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            # Each holder deletes the file, so one that was deleted while we waited guards nothing.
            if os.fstat(file.fileno()).st_nlink:
                try:
                    yield
                finally:
                    lock.unlink(missing_ok=True)
                return
