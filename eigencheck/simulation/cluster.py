"""Several processes, on one host or many, sharing a run through `jax.distributed`."""

import hashlib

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


def require_same(description: str) -> None:
    if jax.process_count() > 1:
        digests = multihost_utils.process_allgather(
            np.frombuffer(hashlib.sha256(description.encode()).digest(), np.uint8)
        )
        if np.any(digests != digests[0]):
            raise InputError(
                "the processes were given different settings, but must all run the same simulation"
            )


def pool(values: Floats) -> None:
    """Fill the NaNs of `values` with what the other processes have found. All must call it in step."""
    if jax.process_count() > 1:
        with float64():
            np.fmax.reduce(multihost_utils.process_allgather(values), out=values)
