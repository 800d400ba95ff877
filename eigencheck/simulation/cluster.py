"""Several processes, on one host or many, sharing a run through `jax.distributed`."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import jax
import numpy as np
from jax.experimental import multihost_utils

from ..errors import InputError
from ..theory.arguments import Floats
from .devices import float64


def join(coordinator: str, processes: int, process_id: int) -> None:
    """Join the run whose process 0 listens at `coordinator`, as HOST:PORT, before any use of JAX."""
    host, _, port = coordinator.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f"the coordinator is {coordinator!r}, but must be HOST:PORT")
    if not 0 <= process_id < processes:
        raise InputError(f"the process id is {process_id}, but must be from 0 to one less than {processes}")
    jax.distributed.initialize(
        coordinator,
        processes,
        process_id,
        cluster_detection_method="deactivate",
        # By default the coordinator would listen on every interface.
        coordinator_bind_address=coordinator,
    )


class Disagreement(InputError):
    """Every process raises this at the same point."""


@contextmanager
def in_step() -> Iterator[None]:
    """If the block fails in one process, end it in the others, which would otherwise wait for ever."""
    try:
        yield
    except Disagreement:
        raise
    except Exception:
        _agree("failed")
        raise
    _require_agreement("done")


def pool(values: Floats, settings: str) -> None:
    """Fill the NaNs of `values` with what the other processes have found. Call it inside `in_step`."""
    _require_agreement(settings)
    if jax.process_count() > 1:
        with float64():
            np.fmax.reduce(multihost_utils.process_allgather(values), out=values)


def _agree(text: str) -> bool:
    if jax.process_count() == 1:
        return True
    digest = np.frombuffer(hashlib.sha256(text.encode()).digest(), np.uint8)
    return bool(np.all(multihost_utils.process_allgather(digest) == digest))


def _require_agreement(text: str) -> None:
    if not _agree(text):
        raise Disagreement("another process has stopped with an error, or was given other settings")
