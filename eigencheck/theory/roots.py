"""Many bracketed roots at once. Importing SciPy's would double the time that the command takes."""

from collections.abc import Callable

import numpy as np

from .arguments import Floats, Indices

MAX_STEPS = 200


def find_roots(
    function: Callable[[Floats, Indices], Floats],
    ends: tuple[Floats, Floats],
    values: tuple[Floats, Floats],
    tolerance: float,
) -> Floats:
    """Chandrupatla's method: inverse quadratic interpolation where that is safe, else bisection.

    `function(x, which)` evaluates the problems numbered `which`. `values` are its values at `ends`: one
    below 0 and one not, possibly infinite. A root is found to `tolerance` plus four roundings of itself.
    """
    (new, far), (f_new, f_far) = ends, values
    roots, which, step = np.empty(new.size), np.arange(new.size), np.full(new.size, 0.5)
    for _ in range(MAX_STEPS):
        if not which.size:
            return roots
        x = new + step * (far - new)
        f_x = function(x, which)
        crossed = (f_x < 0) != (f_new < 0)
        old, f_old = np.where(crossed, far, new), np.where(crossed, f_far, f_new)
        far, f_far = np.where(crossed, new, far), np.where(crossed, f_new, f_far)
        new, f_new = x, f_x
        roots[which] = np.where(np.abs(f_new) <= np.abs(f_far), new, far)
        with np.errstate(all="ignore"):
            least = (tolerance / 2 + 2 * np.spacing(np.abs(new))) / np.abs(far - new)
            xi, phi = (new - far) / (old - far), (f_new - f_far) / (f_old - f_far)
            quadratic = (
                f_new
                / (f_far - f_old)
                * (f_old / (f_far - f_new) - (old - new) / (far - new) * f_far / (f_old - f_new))
            )
            step = np.clip(
                np.where((phi**2 < xi) & ((1 - phi) ** 2 < 1 - xi), quadratic, 0.5), least, 1 - least
            )
        live = (least < 0.5) & (f_new != 0)
        which, step, new, far, f_new, f_far = (array[live] for array in (which, step, new, far, f_new, f_far))
    raise ArithmeticError("a bracketed root did not converge")
