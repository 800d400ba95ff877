"""Several processes, on one host or many, sharing a run through `jax.distributed`."""

import ctypes
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import jax
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec
from numpy.typing import NDArray

from ..errors import InputError
from ..process import take_gpu_memory_as_needed
from ..theory.arguments import Floats
from .devices import float64


def join(coordinator: str, processes: int, process_id: int) -> None:
    """Join the run whose process 0 listens at `coordinator`, as HOST:PORT, before any use of JAX."""
    host, _, port = coordinator.rpartition(":")
    if not (host and port.isdecimal() and 0 < int(port) < 2**16):
        raise InputError(f"the coordinator is {coordinator!r}, but must be HOST:PORT")
    if not 0 <= process_id < processes:
        raise InputError(f"the process id is {process_id}, but must be from 0 to one less than {processes}")
    take_gpu_memory_as_needed()
    # A loopback address puts every process on this host. Otherwise JAX reads the variable, or takes all.
    one_host = (
        re.fullmatch(r"localhost|127(\.\d+){3}|\[::1]", host) and "JAX_LOCAL_DEVICE_IDS" not in os.environ
    )
    jax.distributed.initialize(
        coordinator,
        processes,
        process_id,
        local_device_ids=share_of_cards(_card_count(), processes, process_id) if one_host else None,
        cluster_detection_method="deactivate",
        # By default the coordinator would listen on every interface.
        coordinator_bind_address=coordinator,
    )


def share_of_cards(cards: int, processes: int, process_id: int) -> list[int]:
    """Cards of its own for each process if there are enough, and otherwise one that it shares."""
    return list(range(process_id, cards, processes)) or [process_id % max(cards, 1)]


def _card_count() -> int:
    """From NVIDIA's driver, since JAX could not count the cards without taking them all."""
    count = ctypes.c_int(0)
    with suppress(OSError):
        driver = ctypes.CDLL("libcuda.so.1")
        if driver.cuInit(0) == 0:
            driver.cuDeviceGetCount(ctypes.byref(count))
    return count.value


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
        np.fmax.reduce(_gathered(values), out=values)


def _gathered(values: NDArray[Any]) -> NDArray[Any]:
    """Every process's values, on a new first axis. They go by CPU: NCCL refuses two processes on one card."""
    one_each = {device.process_index: device for device in jax.devices("cpu")}
    mesh = Mesh(np.array(list(one_each.values())), ("processes",))
    split, whole = (NamedSharding(mesh, PartitionSpec(*axes)) for axes in (["processes"], []))  # type: ignore[no-untyped-call]
    with float64():
        spread = jax.make_array_from_process_local_data(split, values[None])  # type: ignore[no-untyped-call]
        return np.asarray(jax.jit(_identity, out_shardings=whole)(spread).addressable_data(0))


def _identity(values: jax.Array) -> jax.Array:
    return values


def _agree(text: str) -> bool:
    if jax.process_count() == 1:
        return True
    digest = np.frombuffer(hashlib.sha256(text.encode()).digest(), np.uint8)
    return bool(np.all(_gathered(digest) == digest))


def _require_agreement(text: str) -> None:
    if not _agree(text):
        raise Disagreement("another process has stopped with an error, or was given other settings")
