"""How much memory there is, and refusing what would not fit."""

from pathlib import Path

import psutil

from ..errors import InputError

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def available() -> int:
    """Free bytes on this host, within a container's limit if there is one."""
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    free = int(psutil.virtual_memory().available)
    return free if limit == "max" else min(free, int(limit))


def require(needed: float, free: float, what: str) -> None:
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GiB of memory, but {free / 2**30:,.1f} GiB is free"
        )
