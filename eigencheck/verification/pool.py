"""The witnesses at work in processes of their own, so that a crash or a hang costs one check only.

One dead worker breaks a whole loky executor, and loky cannot stop a single task. So each worker is an
executor of its own, and a thread hands it one check at a time.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from dataclasses import replace
from importlib.metadata import EntryPoint
from typing import NamedTuple, Self

from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor
from joblib.externals.loky.process_executor import TerminatedWorkerError

from ..language.statements import Statement
from ..simulation.host import free_memory
from . import worker
from .direct import can_decide
from .evidence import AS_A_HINT, Evidence, Kind, Outcome
from .records import EvidenceRecord
from .registry import witness_entry_points
from .witness import Run, Witness

# The two mathematical witnesses share the cores. A simulation runs on several threads, or shares one card.
_CORES_A_WORKER = {Kind.SYMBOLIC: 2, Kind.NUMERIC: 2, Kind.SIMULATION: 4}
# Each worker imports SymPy and fills its own caches, so more of them would gain little and cost memory.
_MOST_CORES, _BYTES_A_CORE = 16, 2**30

#: Called with the name of a stage, how much of it is done, and its size.
Progress = Callable[[str, int, int], None]


class Job(NamedTuple):
    """Jobs of one `group` go to one worker, whose caches they share."""

    statement: Statement
    claim: str = ""
    line: int = 1
    group: Hashable = None


class Pool:
    """A context manager. `time_limit` is in seconds, for each check, and `workers` is for each witness."""

    def __init__(
        self, time_limit: float, entry_points: Sequence[EntryPoint] | None = None, workers: int | None = None
    ) -> None:
        loaded = ((each.value, each.load()) for each in entry_points or witness_entry_points())
        self._witnesses: dict[str, Witness] = dict(sorted(loaded, key=lambda x: list(Kind).index(x[1].kind)))
        cores = min(cpu_count(), _MOST_CORES, free_memory() // _BYTES_A_CORE)
        self._threads = {
            reference: ThreadPoolExecutor(workers or max(1, cores // _CORES_A_WORKER[witness.kind]))
            for reference, witness in self._witnesses.items()
        }
        self._time_limit = time_limit
        self._asked: dict[Hashable, Future[EvidenceRecord]] = {}
        self._workers: dict[int, ProcessPoolExecutor] = {}
        self._lock, self._closed = threading.Lock(), False
        #: What the witnesses have said of how they ran, such as the device.
        self.described: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._closed = True
        for thread in list(self._workers):
            self._stop(thread)
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)

    def judge(
        self,
        jobs: Sequence[Job],
        run: Run,
        progress: Progress = lambda *_: None,
        wanted: Callable[[Kind, Statement], bool] = lambda *_: True,
    ) -> list[list[EvidenceRecord]]:
        """For each job, the evidence of every wanted witness that has a check for it."""
        futures: list[list[Future[EvidenceRecord]]] = [[] for _ in jobs]
        kinds = {}
        for reference, witness in self._witnesses.items():
            groups: dict[Hashable, list[tuple[Statement, Future[EvidenceRecord]]]] = {}
            for (statement, _, _, group), found in zip(jobs, futures, strict=True):
                if wanted(witness.kind, statement) and witness.applies(statement):
                    # Statements that differ only in their divisors compare equal, but may not both hold.
                    key = reference, statement, statement.divisors, run
                    if key not in self._asked:
                        self._asked[key] = Future()
                        groups.setdefault(group, []).append((statement, self._asked[key]))
                    found.append(self._asked[key])
                    kinds[self._asked[key]] = witness.kind
            for checks in sorted(groups.values(), key=len, reverse=True):
                self._threads[reference].submit(self._work, reference, checks, run)
        totals, done = Counter(kinds.values()), Counter[Kind]()
        for kind, total in totals.items():
            progress(kind, 0, total)
        for kind in map(kinds.__getitem__, as_completed(kinds)):
            done[kind] += 1
            progress(kind, done[kind], totals[kind])
        return [
            [replace(future.result(), claim=job.claim, line=job.line) for future in found]
            for job, found in zip(jobs, futures, strict=True)
        ]

    def _work(self, reference: str, checks: list[tuple[Statement, Future[EvidenceRecord]]], run: Run) -> None:
        for statement, future in checks:
            start = time.monotonic()
            try:
                evidence = self._evidence(reference, statement, run)
                if not can_decide(self._witnesses[reference].kind, statement):
                    evidence = replace(evidence, outcome=AS_A_HINT.get(evidence.outcome, evidence.outcome))
                seconds = round(time.monotonic() - start, 3)
                future.set_result(EvidenceRecord(**vars(evidence), claim="", line=1, seconds=seconds))
            except BaseException as error:
                future.set_exception(error)

    def _evidence(self, reference: str, statement: Statement, run: Run) -> Evidence:
        kind, thread = self._witnesses[reference].kind, threading.get_ident()
        with self._lock:
            if self._closed:
                raise RuntimeError("the pool is closed")
            if thread not in self._workers:
                self._workers[thread] = worker.new_executor()
            reply: Future[tuple[Evidence, dict[str, str]]]
            reply = self._workers[thread].submit(worker.judge, reference, statement, run)
        try:
            error = reply.exception(self._time_limit)
        except TimeoutError:
            self._stop(thread)
            summary = f"The check ran past its limit of {self._time_limit:g} seconds."
            return Evidence(kind, Outcome.TIMED_OUT, summary)
        if error is None:
            self.described |= reply.result()[1]
            return reply.result()[0]
        self._stop(thread)
        cause = "its process died" if isinstance(error, TerminatedWorkerError) else repr(error)[:500]
        return Evidence(kind, Outcome.CRASHED, f"The check crashed: {cause}.")

    def _stop(self, thread: int) -> None:
        if executor := self._workers.pop(thread, None):
            executor.shutdown(kill_workers=True)
