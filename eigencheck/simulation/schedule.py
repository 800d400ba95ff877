"""Sharing the trials out among threads, devices and processes. No choice here changes a trial's value."""

import math
import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack
from typing import Any, NamedTuple

import jax
import numpy as np

from ..theory.arguments import Floats, Indices, Mask
from . import host
from .devices import Devices, float64, sharded_advance
from .regression import Regression

# A GPU takes up to this many trials at once. A CPU takes one block.
GPU_BATCH = 512


class Job(NamedTuple):
    """One regression, the points of the grid that it serves, and which of its ridges each point has."""

    regression: Regression
    points: Indices
    ridge_of_point: Indices


class Schedule:
    """Fills the NaNs of `values`, of shape (3, trials, points), as `work` is called inside a `with` block."""

    def __init__(self, jobs: Sequence[Job], values: Floats, seed: int, devices: Devices, batch: int | None):
        self._jobs, self._values, self._seed, self._devices = jobs, values, seed, devices
        together = devices[0].platform != "cpu"
        self._sharded = sharded_advance(devices, together)
        self._batch = batch or (GPU_BATCH if together else 1)
        self._free = host.free_memory()
        if stats := devices[0].memory_stats():
            self._free = min(self._free, (stats["bytes_limit"] - stats["bytes_in_use"]) * len(devices))
        largest = max(
            job.regression.require_memory(job.regression.expected_steps, self._width(job), self._free)
            for job in jobs
        )
        self._threads = int(min(host.cores(), self._free // largest))
        self._batches, self._lock = self._plan(np.isnan(values[0])), threading.Lock()
        self._results: queue.SimpleQueue[tuple[Job, Indices, Floats]] = queue.SimpleQueue()
        self._workers: list[Future[None]] = []
        self._stop, self._exit = threading.Event(), ExitStack()

    def __enter__(self) -> "Schedule":
        # The threads already fill the cores, so NumPy's own would only compete with them.
        self._exit.enter_context(host.one_blas_thread())
        self._pool = self._exit.enter_context(ThreadPoolExecutor(self._threads))
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._exit.close()

    def work(self, seconds: float) -> None:
        """Run for so long, or until this process has done its share, and record the finished trials."""
        self._workers = self._workers or [self._pool.submit(self._worker) for _ in range(self._threads)]
        for ended in wait(self._workers, seconds, return_when=FIRST_EXCEPTION).done:
            ended.result()
        for _ in range(self._results.qsize()):
            job, trials, found = self._results.get()
            self._values[:, trials[:, None], job.points] = found[:, :, job.ridge_of_point]

    def done(self) -> float:
        """The finished share of the work."""
        left = np.isnan(self._values[0][:, [job.points[0] for job in self._jobs]]).mean(axis=0)
        return 1 - float(np.average(left, weights=[job.regression.cost for job in self._jobs]))

    def _width(self, job: Job) -> int:
        """How many blocks make a batch: a power of two on each device, so that few shapes are compiled."""
        regression, count = job.regression, len(self._devices)
        room = self._free / (host.cores() * count * regression.block_bytes(regression.expected_steps))
        needed = 2 * math.ceil(self._values.shape[1] / (regression.block * count)) - 1
        blocks = max(1, min(needed, room, self._batch / regression.block))
        return count << int(math.log2(blocks))

    def _plan(self, missing: Mask) -> Iterator[tuple[Job, Indices]]:
        # The dearest go first: the threads then end together, and the time left is soon known.
        for place, job in enumerate(sorted(self._jobs, key=lambda job: -job.regression.cost)):
            blocks = np.unique(np.flatnonzero(missing[:, job.points[0]]) // job.regression.block)
            ours = blocks[(blocks + place) % jax.process_count() == jax.process_index()]
            width = self._width(job)
            # Blocks past the last trial fill the last batch, and are not run.
            padded = np.r_[ours, len(missing) + np.arange(-ours.size % width)]
            yield from ((job, batch) for batch in padded.reshape(-1, width))

    def _worker(self) -> None:
        while True:
            with self._lock:
                job, blocks = next(self._batches, (None, None))
            if job is None or blocks is None:
                return
            regression = job.regression
            trials = (blocks[:, None] * regression.block + np.arange(regression.block)).ravel()
            wanted = trials < self._values.shape[1]
            with float64():
                found = regression.run(self._seed, blocks.tolist(), wanted, self._advance, self._free)
            self._results.put((job, trials[wanted], found))

    def _advance(self, *arguments: Any) -> Any:
        if self._stop.is_set():
            raise CancelledError
        return self._sharded(*arguments)
