"""`simulate`: checking the arguments, running the trials and summing them up."""

import math
import operator
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jax
import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..theory.arguments import Floats, broadcast, features, require, ridges, samples
from ..theory.risk import noises
from ..theory.task import Task
from . import cluster, devices, host, saved
from .moments import moment_is_infinite, recovered
from .programs import Device
from .progress import ProgressLine
from .regression import Regression
from .result import Simulation
from .schedule import Job, Schedule

# A test error is refused when rounding may have moved its square root by more than this fraction.
ROUNDING_LIMIT = 1e-4
# Saving and pooling the trials takes at most about this share of a run's time.
BOOKKEEPING = 0.05
REPORT_SECONDS = 0.5


@cluster.in_step()
def simulate(
    task: Task,
    n: ArrayLike,
    k: ArrayLike = math.inf,
    ridge: ArrayLike = 0.0,
    trials: int = 45,
    seed: int = 0,
    *,
    noise: ArrayLike | None = None,
    device: str = "auto",
    batch: int | None = None,
    save: str | os.PathLike[str] | None = None,
    progress: bool | Callable[[float], None] = False,
) -> Simulation:
    """Run ridge regression with n Gaussian samples and k Gaussian random features, `trials` times.

    `n`, `k`, `ridge` and `noise` mean what they do in `predict`, and broadcast. A trial's test error is
    exact, with no test set. The ridges at one n and k share a trial's data; different n or k are
    independent. A trial depends on the seed, its number and its own point, and on nothing else.

    `device` is "auto", "cpu" or "gpu", and `batch` is the most trials that a device takes at once. With
    `save`, finished trials are kept in that file and a later call resumes from them. `progress` is True for
    a line on standard error, or a function to call with the fraction done.

    >>> result = simulate(Task.powerlaw(alpha=1.5, beta=1.5, noise=0.5), n=10, ridge=[0, 100], trials=1000)
    >>> result.test.round(1), result.test_trials.shape
    (array([1.8, 2.9]), (1000, 2))
    """
    if not isinstance(task, Task):
        raise InputError(f"task must be a Task, not {type(task).__name__}")
    arguments = {"n": samples(n), "k": features(k), "ridge": ridges(ridge), "noise": noises(task, noise)}
    for name in "n", "k":
        require(name, arguments[name], arguments[name] == np.round(arguments[name]), "a whole number")
    trials, seed = _whole("trials", trials, 1), _whole("seed", seed, 0)
    batch = None if batch is None else _whole("batch", batch, 1)
    chosen = [Device(each) for each in devices.choose(device)]
    shaped = broadcast(**arguments)
    shape, points = shaped[0].shape, shaped[0].size
    host.require_memory(64 * trials * points, host.free_memory(), f"keeping {trials * points:,} results")
    grid = {name: values.ravel() for name, values in zip(arguments, shaped, strict=True)}

    settings, path = saved.settings_of(task, grid, seed), None if save is None else Path(save)
    earlier = saved.load(path, settings, points) if path else np.empty((3, 0, points))
    values = saved.padded(earlier[:, :trials], trials)

    if points:
        show = ProgressLine() if progress is True else progress or (lambda _: None)
        exact = recovered(task, **grid)
        with Schedule(_jobs(task, **grid), values, seed, chosen, batch) as schedule:
            while True:
                began = time.monotonic()
                cluster.pool(values, repr((settings, trials)))
                _require_accuracy(np.where(exact, 0, np.fmax.reduce(values[2])), grid)
                if path and jax.process_index() == 0:
                    saved.save(path, settings, values)
                show(schedule.done())
                if not np.isnan(values).any():
                    break
                schedule.work(max(REPORT_SECONDS, (time.monotonic() - began) / BOOKKEEPING))
        values[:2, :, exact] = 0
    return _summary(task, grid, values, shape, seed, devices.describe(device))


def _whole(name: str, value: Any, least: int) -> int:
    try:
        whole = operator.index(int(value) if isinstance(value, float) and value.is_integer() else value)
    except TypeError:
        whole = least - 1
    if whole < least:
        raise InputError(f"{name} is {value!r}, but must be a whole number, at least {least}")
    return whole


def _jobs(task: Task, n: Floats, k: Floats, ridge: Floats, noise: Floats) -> list[Job]:
    settings, job_of_point = np.unique(np.c_[n, k, noise], axis=0, return_inverse=True)
    groups = np.split(np.argsort(job_of_point, kind="stable"), np.cumsum(np.bincount(job_of_point))[:-1])
    jobs = []
    for (size, width, sigma2), points in zip(settings.tolist(), groups, strict=True):
        distinct, ridge_of_point = np.unique(ridge[points], return_inverse=True)
        jobs.append(Job(Regression(task.with_noise(sigma2), size, width, distinct), points, ridge_of_point))
    return jobs


def _require_accuracy(rounding: Floats, grid: dict[str, Floats]) -> None:
    if (spoilt := np.flatnonzero(rounding > ROUNDING_LIMIT)).size:
        point = ", ".join(f"{name} = {values[spoilt[0]]:g}" for name, values in grid.items())
        raise InputError(
            f"at {point}, rounding in double precision could swamp the test error, so it is not simulated. "
            "A larger ridge or fewer samples may help, and `predict` has no such limit"
        )


def _summary(
    task: Task, grid: dict[str, Floats], values: Floats, shape: tuple[int, ...], seed: int, device: str
) -> Simulation:
    errors, trials = values[:2], values.shape[1]
    means = errors.mean(axis=1)
    # Dividing by the mean first keeps the squares of tiny or huge errors in range.
    unit = np.where(means > 0, means, 1)
    sems = (errors / unit[:, None]).std(axis=1, ddof=1) * unit if trials > 1 else means * np.nan
    infinite_mean, infinite_variance = (moment_is_infinite(order, task, **grid) for order in (1, 2))
    columns = grid | {
        "test": np.where(infinite_mean, np.inf, means[0]),
        "test_sem": np.where(infinite_variance, np.inf, sems[0] / math.sqrt(trials)),
        "train": means[1],
        "train_sem": sems[1] / math.sqrt(trials),
        "infinite_mean": infinite_mean,
    }
    fields: dict[str, Any] = {name: column.reshape(shape)[()] for name, column in columns.items()}
    test_trials, train_trials = errors.reshape(2, trials, *shape)
    return Simulation(
        **fields, test_trials=test_trials, train_trials=train_trials, trials=trials, seed=seed, device=device
    )
