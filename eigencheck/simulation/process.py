"""Settings of JAX for a process that eigencheck owns. They are read as JAX loads, here and in any child."""

import os
from contextlib import suppress
from pathlib import Path


def take_gpu_memory_as_needed() -> None:
    """JAX would reserve three quarters of each card, and leave too little for another process."""
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


def keep_compiled_programs() -> None:
    """Let later runs load what this one compiles. No result is kept, and the user's settings come first."""
    with suppress(OSError, RuntimeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "eigencheck" / "jax"
        # The folder holds machine code, so nobody else may write to it.
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(folder, os.W_OK):
            os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
            os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")
