"""Equation 2, solved for t = log γ.

With a = n − z and b = k − z, its two parts are κ = γ b/k and a b/k = δ/γ. Call the smaller of a and b the
slack. The spectrum leaves a slack of min(n, k) − z, which rises with t; the ridge asks for the positive root
of a b/k = δ/γ, which falls with t. Their difference F has |F″| ≤ F′, since |Σ L U (L − U)| ≤ Σ L U. So from
the chord across a unit panel, whose error is at most 0.124, Newton's method has errors of at most 8e-3,
4e-5, 6e-10 and 2e-19 on every spectrum: it needs no safeguard and no stopping test.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arguments import SMALLEST, Floats, Indices
from .nodes import Nodes
from .sums import Sums, SumTable, evaluate
from .task import Task

NEWTON_STEPS = 4
# This far outside the spectrum, in log γ, every sum is a pure power of γ to rounding.
FAR = 40

Demand = Callable[[Floats], tuple[Floats, Floats]]
"""From t to the slack that is asked for, and to how fast that falls with t."""


class Solution(NamedTuple):
    log_gamma: Floats
    slack: Floats
    sums: Sums


def lowest_log_gamma(task: Task, size: Floats, slack: Floats | float = 0) -> Floats:
    """A t at which z ≥ size − slack, or −inf where that reaches the rank."""
    low: Floats = np.full(size.shape, -np.inf)
    if task.rank < np.inf:
        low = task.log_smallest + np.log(np.maximum(task.rank - size + slack, 0)) - np.log(size)
    if tail := task.tail:
        index = tail.start + np.ceil(2 * size) - 1
        low = np.where(index <= tail.stop, np.maximum(low, tail.log_eigenvalue(index)), low)
    return low - 1.0


def scan_start(task: Task, size: Floats) -> float:
    """A t below which no size has a root, or nothing changes but scale."""
    with np.errstate(divide="ignore"):
        return max(float(lowest_log_gamma(task, size).min()), task.log_smallest - FAR)


def highest_log_gamma(nodes: Nodes, size: Floats) -> float:
    """A t at which z is at most half of every size."""
    return nodes.log_trace_bound + float(np.log(2 / size.min()))


def table_for(task: Task, n: Floats, k: Floats, log_ridge: Floats) -> SumTable:
    """A table that holds every root. δ/n ≤ γ always, and γ ≤ 4δ/n once z is below half of n and k."""
    size, least = np.minimum(n, k), log_ridge - np.log(n)
    low = np.maximum(lowest_log_gamma(task, size), least - 1).min()
    nodes = task.nodes(low)
    return SumTable(nodes, low, max(highest_log_gamma(nodes, size), least.max() + 2))


def spare_share(spare: Floats, k: Floats) -> Floats:
    """spare/k, for a count that differs from k by a finite amount: so 1 in kernel regression."""
    return np.where(k == np.inf, 1, spare / k)[()]


def solve(table: SumTable, n: Floats, k: Floats, log_ridge: Floats) -> Solution:
    return balance(table, np.minimum(n, k), ridge_demand(n, k, log_ridge))


def ridge_demand(n: Floats, k: Floats, log_ridge: Floats) -> Demand:
    spread = spare_share(np.abs(n - k), k)
    width = 2 / np.sqrt(k)

    def demand(t: Floats) -> tuple[Floats, Floats]:
        # c (c/k + spread) = δ/γ, arranged so that nothing overflows or underflows before c does.
        root = np.exp((log_ridge - t) / 2)
        radical = np.hypot(spread, width * root) + SMALLEST
        slack = 2 * root * (root / (spread + radical))
        return slack, slack * (1 + spread / radical) / 2

    return demand


def balance(table: SumTable, size: Floats, demand: Demand) -> Solution:
    """Find the t at which size − z equals the demand."""

    def surplus(edge: Indices) -> Floats:
        return size - table.whole[edge] - table.edge_excess[edge] - demand(table.edges[edge])[0]

    panel, last = np.zeros(size.shape, dtype=np.intp)[()], table.edges.size - 2
    for bit in reversed(range(last.bit_length())):
        trial = np.minimum(panel + (1 << bit), last)
        panel = trial - (trial - panel) * (surplus(trial) > 0)
    below, above = surplus(panel), surplus(panel + 1)
    position = below / (below - above)

    polynomials, edge, room = table.polynomials(panel), table.edges[panel], size - table.whole[panel]
    for _ in range(NEWTON_STEPS):
        excess, d = evaluate(polynomials[:2], position)
        slack, fall = demand(edge + position)
        position -= (room - excess - slack) / (d + fall)
    sums = Sums.at(polynomials, position)
    return Solution(edge + position, slack_at(edge + position, size, sums, demand), sums)


def slack_at(root: Floats, size: Floats, sums: Sums, demand: Demand) -> Floats:
    """From whichever side of the equation does not cancel."""
    z = sums.q + sums.d
    return np.where(2 * z < size, size - z, demand(root)[0])[()]
