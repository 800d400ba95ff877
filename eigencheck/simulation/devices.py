"""Where the trials run: choosing and describing devices, and spreading a batch over them."""

import platform
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, partial
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax import Array, lax
from jax.sharding import Mesh, PartitionSpec

from ..errors import InputError
from . import bidiagonal
from .bidiagonal import Draws, State
from .host import cores

Devices = tuple[Any, ...]
Advance = Callable[[State, Draws, Any, Any, Any], tuple[State, Array]]
KINDS = "auto", "cpu", "gpu"


def float64() -> AbstractContextManager[object]:
    """JAX computes in double precision inside this block, in this thread only."""
    return jax.enable_x64(True)  # type: ignore[no-any-return]


def choose(kind: str = "auto") -> Devices:
    """This process's devices of that kind. "auto" takes JAX's default, a GPU if there is one."""
    if kind not in KINDS:
        raise InputError(f"device is {kind!r}, but must be one of {', '.join(KINDS)}")
    try:
        return tuple(jax.local_devices(backend=None if kind == "auto" else kind))
    except RuntimeError:
        raise InputError(
            f"device is {kind!r}, but JAX finds none. For an NVIDIA card, install eigencheck[cuda]"
        ) from None


def describe(kind: str = "auto") -> str:
    """The hardware in words, such as "AMD EPYC, 2 cores" or "4 × NVIDIA H100"."""
    devices = choose(kind)
    if devices[0].platform == "cpu":
        name = f"{_processor()}, {cores()} core{'s' * (cores() > 1)}"
    else:
        name = f"{len(devices)} × " * (len(devices) > 1) + str(devices[0].device_kind)
    return name if jax.process_count() == 1 else f"{name}, in each of {jax.process_count()} processes"


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


@cache
def sharded_advance(devices: Devices, together: bool) -> Advance:
    """`bidiagonal.advance` for a batch of trials, of which each device takes an equal share.

    A GPU needs the width, and takes its trials `together`. A CPU takes them in turn: each stays in cache, a
    solved one costs nothing, and XLA's batched products there are up to four times slower than single ones.
    """

    def share(state: State, draws: Draws, steps: Array, first: Array, roots: Array) -> Any:
        single = partial(bidiagonal.advance, first=first, roots=roots)
        if together:
            return jax.vmap(single, in_axes=(0, 0, None))(state, draws, steps.max())
        # A caller's "highest" does nothing for float64, but makes JAX 0.12 ten times slower on a CPU.
        with jax.default_matmul_precision(None):
            return lax.map(lambda trial: single(*trial), (state, draws, steps))

    split, whole = PartitionSpec("trials"), PartitionSpec()  # type: ignore[no-untyped-call]
    mesh = Mesh(np.array(devices), ("trials",))
    specs = split, split, split, whole, whole
    sharded = jax.shard_map(share, mesh=mesh, in_specs=specs, out_specs=split, check_vma=False)
    jitted = jax.jit(sharded, donate_argnums=0)
    compiled: dict[tuple[int, ...], Advance] = {}
    locks: dict[tuple[int, ...], threading.Lock] = {}

    def advance(state: State, draws: Draws, *rest: Any) -> tuple[State, Array]:
        # Left to itself, `jit` compiles a shape again in each thread that meets it while it is new.
        shape = *state.data_basis.shape, draws.chi.shape[-1]
        with locks.setdefault(shape, threading.Lock()):
            if shape not in compiled:
                compiled[shape] = jitted.lower(state, draws, *rest).compile()
        return compiled[shape](state, draws, *rest)

    return advance
