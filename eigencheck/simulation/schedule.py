"""Sharing the trials out among threads, devices and processes. No choice here changes a trial's value."""

import math
import queue
import threading
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from itertools import groupby, islice
from typing import NamedTuple

import jax
import numpy as np

from ..theory.arguments import Floats, Indices, Mask
from . import host
from .batch import Runner, Shape, Trial, require_room, shape_for
from .programs import Device, one_lapack_thread
from .regression import Regression
from .trial import CHUNK

# In a run that costs less, a few seconds of a core, small bases save less than it takes to compile for them.
SHORT_RUN = 1e11


class Job(NamedTuple):
    """One regression, the points of the grid that it serves, and which of its ridges each point has."""

    regression: Regression
    points: Indices
    ridge_of_point: Indices


class Schedule:
    """Fills the NaNs of `values`, of shape (3, trials, points), as `work` is called inside a `with` block."""

    def __init__(
        self, jobs: Sequence[Job], values: Floats, seed: int, devices: Sequence[Device], batch: int | None
    ) -> None:
        self._jobs, self._values, self._seed = {job.regression: job for job in jobs}, values, seed
        self._sizes, self._free = devices[0].sizes, min(device.free_memory() for device in devices)
        largest = max(
            require_room(each, each.expected_steps, each.expects_finish, self._sizes, self._free)
            for each in self._jobs
        )
        threads = min(math.ceil(host.cores() / len(devices)), self._free // largest)
        self._devices, self._threads = devices, int(threads)
        self._batches, self._lock = self._plan(np.isnan(values[0]), batch or math.inf), threading.Lock()
        self._results: queue.SimpleQueue[tuple[Sequence[Trial], Floats]] = queue.SimpleQueue()
        self._workers: list[Future[None]] = []
        self._stop, self._exit = threading.Event(), ExitStack()

    def __enter__(self) -> "Schedule":
        if any(regression.hidden for regression in self._jobs):
            self._exit.enter_context(one_lapack_thread())
        self._pool = self._exit.enter_context(ThreadPoolExecutor(self._threads * len(self._devices) + 1))
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._exit.close()

    def work(self, seconds: float) -> None:
        """Run for so long, or until this process has done its share, and record the finished trials."""
        if not self._workers:
            runners = [
                Runner(device, self._seed, self._free, lambda *ended: self._results.put(ended), self._check)
                for device in self._devices
            ]
            self._workers = [self._pool.submit(self._worker, runner) for runner in runners * self._threads]
            dearest = max(self._jobs, key=lambda regression: regression.cost)
            if dearest.surely_finishes:
                self._workers.append(self._pool.submit(runners[0].prepare_finish, dearest))
        for ended in wait(self._workers, seconds, return_when=FIRST_EXCEPTION).done:
            ended.result()
        for _ in range(self._results.qsize()):
            self._record(*self._results.get())

    def done(self) -> float:
        """The finished share of the work."""
        left = np.isnan(self._values[0][:, [job.points[0] for job in self._jobs.values()]]).mean(axis=0)
        return 1 - float(np.average(left, weights=[regression.cost for regression in self._jobs]))

    def _record(self, trials: Sequence[Trial], errors: Floats) -> None:
        for regression, alike in groupby(trials, lambda trial: trial.regression):
            job, numbers = self._jobs[regression], np.array([trial.number for trial in alike])
            found, errors = errors[: numbers.size].swapaxes(0, 1), errors[numbers.size :]
            found[:2] *= regression.variance
            self._values[:, numbers[:, None], job.points] = found[:, :, job.ridge_of_point]

    def _plan(self, missing: Mask, most_trials: float) -> Iterator[tuple[list[Trial], Shape]]:
        """Regressions that begin with one program share their batches, whatever their n and k."""
        ours: dict[Regression, Indices] = {}
        # The dearest go first: the threads then end together, and the time left is soon known.
        for place, regression in enumerate(sorted(self._jobs, key=lambda each: -each.cost)):
            numbers = np.flatnonzero(missing[:, self._jobs[regression].points[0]])
            processes = (numbers // regression.block + place) % jax.process_count()
            ours[regression] = numbers[processes == jax.process_index()]
        total = sum(regression.cost * numbers.size for regression, numbers in ours.items())
        # The expected steps are about a third too many.
        least = min(each.expected_steps for each in ours) * 3 // 4 if total < SHORT_RUN else 0
        groups: dict[tuple[Shape, int, int], list[Regression]] = defaultdict(list)
        for each in ours:
            steps = max(least, each.expected_steps // 4, min(each.expected_steps, 2 * CHUNK))
            groups[shape_for(each, steps, self._sizes), each.sides, each.padded_ridges].append(each)
        # Threads of a CPU gain from a share of the work each. Those of one GPU would only take turns.
        sharers = len(self._devices) * (1 if self._sizes.lockstep else self._threads)
        for (shape, _, _), group in groups.items():
            trials = (Trial(each, number) for each in group for number in ours[each].tolist())
            for first in trials:
                share = math.ceil(total / sharers / first.regression.cost)
                count = int(min(self._sizes.trials(shape.room * shape.modes), most_trials, max(share, 1)))
                yield [first, *islice(trials, count - 1)], shape

    def _worker(self, runner: Runner) -> None:
        while True:
            with self._lock:
                batch = next(self._batches, None)
            if batch is None:
                return
            runner.run(*batch)

    def _check(self) -> None:
        if self._stop.is_set():
            raise CancelledError
