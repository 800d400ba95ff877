"""Figure 6: the direct and the proxy estimates of α and β, on a task whose exponents are known.

The functions import JAX when they run, since listing the claims must not load it.
"""

from typing import Any

import numpy as np
from sympy import Eq, Rational, floor, zeta

from ...language.experiments import Axis, Chart, Curve, Experiment, Grid, Trial, growing
from ...language.symbols import alpha, beta, declare, n
from .power_law_experiments import ridgeless_error, threshold_at

proxy_alpha = declare("proxy_alpha", r"\hat\alpha_{\mathrm{proxy}}", "mean estimate of α from κ(n)")
proxy_beta = declare(
    "proxy_beta", r"\hat\beta_{\mathrm{proxy}}", "mean estimate of β from the learning curve"
)
direct_alpha = declare("direct_alpha", r"\hat\alpha_{\mathrm{direct}}", "mean estimate of α from eigenvalues")
direct_beta = declare("direct_beta", r"\hat\beta_{\mathrm{direct}}", "mean estimate of β from coefficients")
untruncated_alpha = declare(
    "untruncated_alpha", r"\hat\alpha_{\mathrm{proxy}}^{\infty}", "the proxy estimate of α with endless modes"
)
# These only place and draw the points of the four panels.
_place, _groups, _eigenvalue, _tail_power, _kappa, _endless_kappa, _error, _endless_error = (
    declare(name, rf"\mathrm{{{name.replace('_', ' ')}}}", "")
    for name in (
        "place",
        "groups",
        "eigenvalue",
        "tail_power",
        "trace",
        "endless_trace",
        "error",
        "endless_error",
    )
)

ALPHA, BETA = 1.1, 1.3
# The paper has 3·10⁶ modes for 2,000 samples. The effect of truncation depends mainly on this ratio.
MODES_PER_SAMPLE = 1500
# Past so many modes for each sample, only the sums of λ, λ², v² and v²λ can show.
HEAD_PER_SAMPLE = 4
# The proxy fits run over the top sixteenfold range of n: the samples are split into so many training sets.
GROUPS = (1, 2, 4, 8, 16)
# The direct fits run from this mode to mode n/2, through so many modes.
FIRST_MODE, FITTED_MODES = 20, 50


def kernels(key: Any, n: int) -> tuple[Any, Any]:
    """Kernel matrices and labels of n samples, first with a truncated spectrum and then with an endless one.

    Past the head, one column carries the target, and Bartlett's triangle stands for all the others.
    """
    import jax.numpy as jnp
    from jax import random
    from scipy.special import zeta

    index = np.arange(1.0, HEAD_PER_SAMPLE * n + 1)
    exponents = np.array([[ALPHA], [2 * ALPHA], [BETA], [ALPHA + BETA]])
    past_the_end = np.hstack([zeta(exponents, MODES_PER_SAMPLE * n + 1), 0 * exponents])
    trace, squares, power, overlap = zeta(exponents, index.size + 1) - past_the_end
    carried = overlap / power
    eigenvalue, count = (
        (squares - carried**2) / (trace - carried),
        (trace - carried) ** 2 / (squares - carried**2),
    )

    head, column, square = jnp.split(
        random.normal(key, (n, index.size + 1 + n)), [index.size, index.size + 1], 1
    )
    # Wilson and Hilferty's χ². With thousands of degrees of freedom, its law is right to 10⁻⁵.
    freedom = count[:, None] - np.arange(n)
    chi = jnp.sqrt(
        freedom * (1 - 2 / (9 * freedom) + jnp.einsum("ii->i", square) * np.sqrt(2 / (9 * freedom))) ** 3
    )
    triangle = jnp.tril(square, -1) + chi[..., None] * jnp.eye(n)
    tail = eigenvalue[:, None, None] * (triangle @ triangle.mT) + carried[:, None, None] * (column * column.T)
    labels = head @ index ** (-BETA / 2) + np.sqrt(power)[:, None] * column.T
    return (head * index**-ALPHA) @ head.T + tail, labels


def proxy_curves(kernel: Any, labels: Any) -> tuple[Any, Any]:
    """1/tr K⁻¹ and the ridgeless leave-one-out error, averaged over the training sets of each of `GROUPS`."""
    import jax.numpy as jnp
    from jax.scipy.linalg import solve_triangular

    n, groups = len(labels), np.array(GROUPS)
    member = np.arange(n) * groups[:, None] // n
    factors = jnp.linalg.cholesky(jnp.where(jnp.equal(member[:, None], member[..., None]), kernel, 0))
    inverses = solve_triangular(factors, jnp.broadcast_to(jnp.eye(n), factors.shape), lower=True)
    precisions = jnp.sum(inverses**2, axis=1)
    weights = jnp.einsum("gij,gi->gj", inverses, inverses @ labels)
    return 1 / ((n / groups - 1) * precisions.mean(axis=1)), jnp.mean((weights / precisions) ** 2, axis=1)


def direct_curves(kernel: Any, labels: Any) -> tuple[Any, Any]:
    """The eigenvalues of K/n from the largest, and the sums of v² from each mode on."""
    import jax.numpy as jnp

    values, vectors = jnp.linalg.eigh(kernel)
    return values[::-1] / len(labels), jnp.cumsum((labels @ vectors) ** 2)[::-1] / len(labels)


def exponents_and_curves(key: Any, n: int, index: Any, groups: Any) -> tuple[Any, ...]:
    import jax
    import jax.numpy as jnp

    def fall(x: Any, y: Any) -> Any:
        centred = np.log(x) - np.log(x).mean()
        return -jnp.log(y) @ (centred / (centred @ centred))

    matrices, labels = kernels(key, n)
    kappa, error = jax.vmap(proxy_curves)(matrices, labels)
    eigenvalues, tail_power = direct_curves(matrices[0], labels[0])
    sizes, modes = (
        n / np.array(GROUPS) - 1,
        np.unique(np.geomspace(FIRST_MODE, n // 2, FITTED_MODES).astype(int)),
    )
    mode, split = index.astype(int) - 1, groups == np.array(GROUPS)
    return (
        *fall(sizes, kappa),
        1 + fall(sizes, error[0]),
        fall(modes, eigenvalues[modes - 1]),
        1 + fall(modes, tail_power[modes - 1]),
        eigenvalues[mode],
        tail_power[mode],
        *(kappa @ split),
        *(error @ split),
    )


_PLACES = 40
_INDEX, _SIZE = floor(n**_place), n / _groups - 1
_MODES = f"{MODES_PER_SAMPLE:,} modes a sample"


def _sweep(size: int, trials: int) -> tuple[Grid, ...]:
    places = {_place: np.linspace(0, 1, _PLACES)}
    return growing(n, {size: trials}, {alpha: ALPHA, beta: BETA}, {_groups: GROUPS}, places)


def _panel(title: str, x: Any, axes: tuple[str, str], truth: Any, curves: dict[str, Any]) -> Chart:
    drawn = [
        Curve("endless power law, α = {alpha}, β = {beta}", truth, "line"),
        *map(Curve, curves, curves.values()),
    ]
    return Chart(f"Figure 6{title}", x, Axis(axes[0], "log"), Axis(axes[1], "log"), drawn, where=True)


FIGURE_6 = Experiment(
    design=Trial(
        exponents_and_curves,
        returns=(
            *(proxy_alpha, untruncated_alpha, proxy_beta, direct_alpha, direct_beta),
            *(_eigenvalue, _tail_power, _kappa, _endless_kappa, _error, _endless_error),
        ),
        shapes={"n": n},
        numbers={"index": _INDEX, "groups": _groups},
        name=f"α = {ALPHA}, β = {BETA}",
    ),
    sweep=_sweep(300, 12),
    paper_sweep=_sweep(2000, 8),
    judged=Eq(_groups, 1) & Eq(_place, Rational(0)),
    charts=[
        _panel(
            "A: direct, eigenvalues",
            _INDEX,
            ("mode i", "eigenvalue"),
            _INDEX**-alpha,
            {"measured, α = {direct_alpha:.3f}": _eigenvalue},
        ),
        _panel(
            "B: proxy, κ(n)",
            _SIZE,
            ("samples n", "1/tr K⁻¹"),
            threshold_at(_SIZE),
            {
                f"{_MODES}, α = {{proxy_alpha:.3f}}": _kappa,
                "endless modes, α = {untruncated_alpha:.3f}": _endless_kappa,
            },
        ),
        _panel(
            "C: direct, tail sums of the target",
            _INDEX,
            ("mode i", "Σ v² from mode i on"),
            zeta(beta, _INDEX, evaluate=False),
            {"measured, β = {direct_beta:.3f}": _tail_power},
        ),
        _panel(
            "D: proxy, learning curve",
            _SIZE,
            ("samples n", "ridgeless test error"),
            ridgeless_error(_SIZE),
            {f"{_MODES}, β = {{proxy_beta:.3f}}": _error, "endless modes": _endless_error},
        ),
    ],
    method=(
        f"Kernel matrices of Gaussian samples, with {_MODES} and with endless modes. "
        f"Past {HEAD_PER_SAMPLE}n modes, only the sums of λ, λ², v² and v²λ are kept."
    ),
    conditions=(
        "Gaussian data with α = 1.1 and β = 1.3",
        "1,500 modes for each sample, unless they are endless",
    ),
)
