"""This host's memory and cores."""

import os
from contextlib import AbstractContextManager
from functools import cache
from pathlib import Path

import psutil
from threadpoolctl import ThreadpoolController

from ..errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def one_blas_thread() -> AbstractContextManager[object]:
    """For many small products. BLAS's threads cost them more than they save, far more on busy cores."""
    return _libraries().limit(limits=1)  # type: ignore[no-any-return]


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


def free_memory() -> int:
    """In bytes, within a container's limit if there is one."""
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    free = int(psutil.virtual_memory().available)
    return free if limit == "max" else min(free, int(limit))


def require_memory(needed: float, free: float, what: str) -> None:
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GiB of memory, but {free / 2**30:,.1f} GiB is free"
        )
