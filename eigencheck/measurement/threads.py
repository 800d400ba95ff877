"""Keeping BLAS to one thread on small matrices.

NumPy and SciPy each bring a pool of threads that spin while they wait. On small work the two get in each
other's way, and on a busy machine that costs a factor of ten.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

SMALL = 2000


def threads_for(rows: int) -> AbstractContextManager[object]:
    return one_thread() if rows <= SMALL else nullcontext()


def one_thread() -> AbstractContextManager[object]:
    limiter: AbstractContextManager[object] = _controller().limit(limits=1, user_api="blas")
    return limiter


@cache
def _controller() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  The controller sees only the libraries that are loaded.

    return ThreadpoolController()
