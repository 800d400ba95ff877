"""Tasks in files: saved whole, with a version, or given as a table of eigenvalues."""

import json
from collections.abc import Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..files import replacing
from ..tables import read_arrays, read_table, read_text
from .task import PowerLawTail, Task

VERSION = 1
VERSION_KEY = "eigencheck_task"
ARGUMENTS = ("eigenvalues", "target_power", "multiplicities", "noise")
ALIASES = {
    **dict.fromkeys(["lambda", "lam", "λ", "eig", "eigval"], "eigenvalue"),
    **dict.fromkeys(["power", "v2", "v²"], "target_power"),
    **dict.fromkeys(["mult", "degeneracy", "count"], "multiplicity"),
}


def save(task: Task, path: Path) -> None:
    if path.suffix.lower() not in (".json", ".npz"):
        raise InputError(f"path is {path}, but must end in .json or .npz")
    record: dict[str, Any] = {VERSION_KEY: VERSION} | {name: getattr(task, name) for name in ARGUMENTS}
    if task.tail:
        # JSON has no infinity, so an endless tail has no stop.
        record |= {f"tail_{name}": value for name, value in vars(task.tail).items() if value < np.inf}
    with replacing(path) as scratch, scratch.open("wb") as file:
        if path.suffix.lower() == ".npz":
            np.savez(file, **record)
        else:
            file.write(json.dumps(record, default=np.ndarray.tolist).encode())


def load(path: Path) -> Task:
    if path.suffix.lower() == ".json":
        try:
            return _from_record(json.loads(read_text(path)), path)
        except (json.JSONDecodeError, RecursionError) as error:
            raise InputError(f"{path} is not valid JSON: {error}") from None
    if path.suffix.lower() == ".npz" and VERSION_KEY in (arrays := read_arrays(path)):
        return _from_record(arrays, path)
    table = read_table(path, ["eigenvalue", "target_power"], ["multiplicity"], ALIASES)
    with table.blamed(eigenvalues="eigenvalue", multiplicities="multiplicity"):
        columns = table.columns
        return Task(columns["eigenvalue"], columns["target_power"], columns.get("multiplicity"))


def _from_record(record: Any, path: Path) -> Task:
    if not isinstance(record, Mapping) or VERSION_KEY not in record:
        raise InputError(f"{path} is not a task written by Task.save")
    if str(record[VERSION_KEY]) != str(VERSION):
        raise InputError(f"{path} has format {record[VERSION_KEY]}, but this release reads {VERSION}")
    keys = {field.name: f"tail_{field.name}" for field in fields(PowerLawTail)}
    tail = {name: record[key] for name, key in keys.items() if key in record}
    needed = [*ARGUMENTS, *(key for name, key in keys.items() if tail and name != "stop")]
    if missing := [key for key in needed if key not in record]:
        raise InputError(f"{path} lacks {', '.join(missing)}")
    try:
        return Task(**{name: record[name] for name in ARGUMENTS}, tail=PowerLawTail(**tail) if tail else None)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
