"""What a GPU would be asked to do, counted without one: waits for the host, uploads and compiled shapes."""

import math
import re
from collections import Counter
from functools import partial

import jax
import numpy as np
import pytest

import eigencheck as ec
from eigencheck.claims.extras import mei_montanari
from eigencheck.claims.more_is_better.figure_6 import FIGURE_6
from eigencheck.gpu_checks import draws, explicit, functions
from eigencheck.gpu_checks.draws import Law, Matrix
from eigencheck.gpu_checks.trials import Plan
from eigencheck.measurement import myrtle
from eigencheck.simulation import batch, cluster, devices, host, programs, run
from eigencheck.simulation.trial import Results

FIGURE = ec.Task.powerlaw(1.5, 1.5, modes=10_000, noise=0.5)
SIZES, RIDGES = np.logspace(1, 4, 31).astype(int)[:, None], np.logspace(-3, 2, 31)


class CountingGpu(programs.Device):
    """Lowers each program for CUDA, and computes only its shapes.

    A trial counts as solved once it has taken the steps that the task's `steps` gives for its n and k.
    """

    def __init__(self, steps=None):
        super().__init__(devices.choose("cpu")[0], programs.GPU)
        self.steps, self.counts, self.lowered = steps, Counter(), {}

    def free_memory(self):
        return 60e9

    def put(self, arrays):
        self.counts["uploaded"] += sum(leaf.nbytes for leaf in jax.tree.leaves(arrays))
        self.problem = arrays
        return jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype), arrays)

    def call(self, program, *arrays, **static):
        leaves = jax.tree.leaves(arrays)
        self.counts["uploaded"] += sum(leaf.nbytes for leaf in leaves if isinstance(leaf, np.ndarray))
        self.counts[program] += 1
        key = program, *static.items(), *(leaf.shape for leaf in leaves)
        if key not in self.lowered:
            with devices.float64():
                traced = jax.jit(partial(program.function, **static)).trace(*arrays)
                self.lowered[key] = traced.lower(lowering_platforms=("cuda",)).as_text(), traced.out_info
        if program is batch.ADVANCE:
            self.taken = arrays[-1]
            self.counts["steps"] += arrays[-1] - arrays[-2]
        elif program is batch.FINISH:
            self.taken = math.inf
        return self.lowered[key][1]

    def compiled(self, *_, **__):
        """Nothing is compiled ahead."""

    def fetch(self, arrays):
        self.counts["waits"] += 1
        ones = jax.tree.map(lambda leaf: np.ones(leaf.shape, leaf.dtype), arrays)
        if not isinstance(ones, Results):
            return ones
        needed = np.array([self.steps[size] for size in zip(self.problem.n, self.problem.k, strict=True)])
        return Results(1e-9 * ones.errors, ones.unsolved & (needed > self.taken)[:, None])

    def shapes(self, program):
        return sum(key[0] is program for key in self.lowered)

    def hidden_waits(self):
        return sum(waits_for_the_host(text) for text, _ in self.lowered.values())


def waits_for_the_host(text):
    """XLA asks the host at each branch, each callback, and each turn of a loop without a fixed count."""
    counted = (
        r"cond \{\s*(%\S+) = stablehlo.constant .*\s*"
        r"(%\S+) = stablehlo.compare +LT, %iterArg\S*, \1,.*\s*stablehlo.return \2 "
    )
    return len(re.findall(r"stablehlo\.(?:while|case|if)\b|callback", text)) - len(re.findall(counted, text))


def test_the_count_notices_the_loops_that_a_cpu_uses(monkeypatch):
    monkeypatch.setattr(programs, "GPU", programs.CPU)
    assert counted_sweep(monkeypatch, 10, 20).hidden_waits() >= 3


def counted_sweep(monkeypatch, n, k):
    """Each trial takes the steps that the library expects, which are more than the real ones."""
    sizes = [(float(n), float(k)) for n, k in np.broadcast(n, k)]
    gpu = CountingGpu({size: run.Regression(FIGURE, *size, RIDGES)._steps_for(RIDGES[0]) for size in sizes})
    monkeypatch.setattr(run, "Device", lambda _: gpu)
    monkeypatch.setattr(host, "cores", lambda: 1)
    ec.simulate(FIGURE, n, k, RIDGES, trials=45, device="cpu")
    return gpu


@pytest.mark.parametrize(("n", "k"), [(256, SIZES), (SIZES, 256)], ids=["figure 1", "figure 3"])
def test_a_figure_has_few_waits_uploads_and_shapes(monkeypatch, n, k):
    gpu = counted_sweep(monkeypatch, n, k)
    assert gpu.hidden_waits() == 0
    assert gpu.counts["waits"] - gpu.counts[batch.FINISH] <= gpu.counts["steps"] / 16
    assert gpu.counts["uploaded"] < 200e6
    assert gpu.shapes(batch.ADVANCE) <= 2
    assert gpu.shapes(batch.FINISH) <= 3
    # Different n and k share their batches.
    assert gpu.counts[batch.START] < len(SIZES) / 4


def explicit_errors(n, trials):
    matrices = [Matrix("data", n, 3 * n, Law("heavy-tailed", 7)), Matrix("features", 2 * n, 3 * n, Law())]
    constants = np.linspace(1, 2, 3 * n), np.ones(3 * n), np.ones((2, 3 * n)), np.arange(4.0)
    return draws.over_draws(
        explicit.trial, matrices, constants, trials, Plan(0), twins=(explicit.ITSELF,), edges=()
    )[0]


def test_explicit_trials_are_drawn_on_the_device_and_waited_for_once(monkeypatch):
    gpu, sizes = CountingGpu(), {8: 4096, 32: 512, 128: 32}
    monkeypatch.setattr(draws, "Device", lambda _: gpu)
    for n, trials in sizes.items():
        explicit_errors(n, trials)
    assert gpu.counts[draws.SMALL] + gpu.counts[draws.LARGE] == gpu.counts["waits"] == len(sizes)
    assert gpu.shapes(draws.NORMALS) == gpu.shapes(draws.STUDENT) == 1
    assert gpu.counts["uploaded"] < 2e6
    assert gpu.hidden_waits() == 0


def test_explicit_trials_are_the_same_in_a_gpus_batches(monkeypatch):
    monkeypatch.setattr(draws, "Device", partial(programs.Device, sizes=programs.CPU))
    apart = explicit_errors(64, 48)
    monkeypatch.setattr(draws, "Device", partial(programs.Device, sizes=programs.GPU))
    np.testing.assert_allclose(explicit_errors(64, 48), apart, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("experiment", [FIGURE_6, mei_montanari.RELU], ids=["figure 6", "sphere"])
def test_the_papers_own_trials_go_together(monkeypatch, experiment):
    gpu = CountingGpu()
    monkeypatch.setattr(functions, "Device", lambda _: gpu)
    functions.returned.__wrapped__(experiment.trial, experiment.sweep[-1], Plan(0))
    assert gpu.hidden_waits() == 0
    assert gpu.shapes(functions.ON_KEYS) == gpu.counts["waits"] == 1
    assert gpu.counts[functions.ON_KEYS] <= 2


@pytest.mark.parametrize("memory", [2e9, 12e9])
def test_myrtles_batch_fits_the_memory_and_grows_with_it(memory):
    pairs, images = myrtle.pairs_at_once(32 * 32, memory), jax.ShapeDtypeStruct((16, 32, 32, 3), np.float64)
    with devices.float64():
        used = myrtle._tile.lower(images, images, 10, pairs).compile().memory_analysis().temp_size_in_bytes
    assert memory / 20 < used < memory


@pytest.mark.parametrize(
    ("cards", "shares"),
    [(4, [[0, 2], [1, 3]]), (2, [[0], [1]]), (2, [[0], [1], [0]]), (1, [[0], [0]]), (0, [[0], [0]])],
)
def test_processes_on_one_host_divide_its_cards(monkeypatch, cards, shares):
    given = []
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    monkeypatch.delenv("JAX_LOCAL_DEVICE_IDS", raising=False)
    monkeypatch.setattr(cluster, "_card_count", lambda: cards)
    monkeypatch.setattr(jax.distributed, "initialize", lambda *_, **options: given.append(options))
    for process_id in range(len(shares)):
        cluster.join("127.0.0.1:7700", len(shares), process_id)
    assert [options["local_device_ids"] for options in given] == shares
