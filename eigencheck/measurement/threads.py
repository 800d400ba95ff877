"""NumPy and SciPy each bring BLAS threads that spin while they wait. Only large matrices gain from them."""

from contextlib import AbstractContextManager, nullcontext

from ..simulation.host import one_blas_thread

SMALL = 1500


def threads_for(rows: int) -> AbstractContextManager[object]:
    return one_blas_thread() if rows <= SMALL else nullcontext()
