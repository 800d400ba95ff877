"""The witnesses at work, each in its own process, so that a crash or a hang costs one check only."""

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from importlib.metadata import EntryPoint
from typing import Any, NamedTuple, Self

from ..language.extras import Extra
from ..language.settings import Matrices, MoreOfBoth, PowerLaw, Region, Spectra, Sphere
from ..language.statements import Statement
from .evidence import AS_A_HINT, Evidence, Kind, Outcome
from .registry import witness_entry_points
from .witness import Run, Witness

_WITHOUT_RANDOM_DATA = (Region, Spectra, MoreOfBoth, PowerLaw, Sphere, Matrices, Extra)


class Testimony(NamedTuple):
    evidence: Evidence
    seconds: float


class Seat:
    """One witness. Its process starts with its first statement, and again after it dies."""

    def __init__(self, entry_point: EntryPoint, time_limit: float) -> None:
        self.witness: Witness = entry_point.load()
        self._reference, self._time_limit = entry_point.value, time_limit
        self._queue = ThreadPoolExecutor(max_workers=1)
        self._asked: dict[tuple[Statement, Run], Future[Testimony]] = {}
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()
        self._closed = False

    def judge(self, statement: Statement, run: Run) -> Future[Testimony]:
        if (statement, run) not in self._asked:
            self._asked[statement, run] = self._queue.submit(self._timed, statement, run)
        return self._asked[statement, run]

    def can_decide(self, statement: Statement) -> bool:
        """A simulation decides only what is about random data. Of exact formulas it is an illustration."""
        is_exact = statement.is_mathematical and isinstance(statement.setting, _WITHOUT_RANDOM_DATA)
        return self.witness.kind is not Kind.SIMULATION or not is_exact

    def describe(self) -> dict[str, str]:
        """What the witness says of how it ran; nothing if it was never asked to."""
        reply = self._queue.submit(self._ask, None).result() if self._asked else {}
        return reply if isinstance(reply, dict) else {}

    def close(self) -> None:
        with self._starting:
            self._closed = True
            if self._process:
                self._process.kill()
        self._queue.shutdown(cancel_futures=True)
        self._reap()

    def _timed(self, statement: Statement, run: Run) -> Testimony:
        start = time.monotonic()
        evidence = self._ask((statement, run))
        if not self.can_decide(statement):
            evidence = replace(evidence, outcome=AS_A_HINT.get(evidence.outcome, evidence.outcome))
        return Testimony(evidence, time.monotonic() - start)

    def _ask(self, request: tuple[Statement, Run] | None) -> Any:
        process = self._running()
        assert process.stdin is not None
        assert process.stdout is not None
        deadline = time.monotonic() + self._time_limit
        alarm = threading.Timer(self._time_limit, process.kill)
        alarm.start()
        try:
            process.stdin.write(pickle.dumps(request))
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = self._reap()
            if time.monotonic() >= deadline:
                summary = f"The check ran past its limit of {self._time_limit:g} seconds."
                return Evidence(self.witness.kind, Outcome.TIMED_OUT, summary)
            return Evidence(
                self.witness.kind, Outcome.CRASHED, f"The check's process ended with status {status}."
            )
        finally:
            alarm.cancel()

    def _running(self) -> subprocess.Popen[bytes]:
        with self._starting:
            if self._closed:
                raise RuntimeError("the panel is closed")
            if self._process is None:
                # A fixed hash seed fixes the order of SymPy's sets, so that a run can be repeated.
                environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"}
                command = [sys.executable, "-P", "-m", f"{__package__}.worker", self._reference]
                self._process = subprocess.Popen(
                    command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
                )
            return self._process

    def _reap(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        process.communicate()
        return process.returncode


class Panel:
    """A context manager over all the witnesses. `time_limit` is in seconds, for each check."""

    def __init__(self, time_limit: float, entry_points: Sequence[EntryPoint] | None = None) -> None:
        seats = (Seat(each, time_limit) for each in entry_points or witness_entry_points())
        self.seats = sorted(seats, key=lambda seat: list(Kind).index(seat.witness.kind))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for seat in self.seats:
            seat.close()

    def competent(self, statement: Statement) -> list[Seat]:
        """The witnesses that have a check for it, in the order of their kinds."""
        return [seat for seat in self.seats if seat.witness.applies(statement)]
