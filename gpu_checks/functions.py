"""Running a `Trial`: an author's own JAX function, on batches of keys."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from eigencheck.errors import InputError
from eigencheck.language.designs import Trial
from eigencheck.language.sweeps import Grid
from eigencheck.simulation.devices import choose, float64
from eigencheck.simulation.programs import Device, Program, one_lapack_thread
from eigencheck.theory.arguments import Floats

from .trials import Plan, in_batches, over_batch

Shapes = tuple[tuple[str, int], ...]


@lru_cache(maxsize=64)
def returned(trial: Trial, grid: Grid, plan: Plan) -> list[Floats]:
    """At each point of the grid, an array with the axes (trials, what the function returns)."""
    shapes = {name: grid.whole(formula, name).astype(int).tolist() for name, formula in trial.shapes}
    numbers = {name: grid.value(formula, name) for name, formula in trial.numbers}
    alike: dict[tuple[Shapes, int], list[int]] = defaultdict(list)
    for place, trials in enumerate(grid.whole(grid.trials, "the trials").astype(int).tolist()):
        alike[tuple((name, values[place]) for name, values in shapes.items()), trials].append(place)
    found = {}
    for (sizes, trials), places in alike.items():
        distinct = [np.unique(values[places], return_inverse=True) for values in numbers.values()]
        results = _run(trial, sizes, [values for values, _ in distinct], trials, plan)
        for member, place in enumerate(places):
            found[place] = results[:, *(inverse[member] for _, inverse in distinct)]
    return [found[place] for place in range(grid.count)]


def _run(trial: Trial, shapes: Shapes, numbers: Sequence[Floats], trials: int, plan: Plan) -> Any:
    keys = plan.random("a function", shapes).integers(2**32, size=(trials, 2), dtype=np.uint32)
    device, single = Device(choose()[0]), _on_all_numbers(trial, shapes)
    try:
        with float64():
            traced = single.trace(keys[0], *numbers).jaxpr
    except jax.errors.JAXTypeError as error:
        raise InputError(
            f"in {trial}, a traced value is used as a Python number. What fixes a shape or a branch must be "
            f"among the trial's `shapes`. JAX says: {str(error).splitlines()[0].rstrip('.')}"
        ) from None
    largest = max(math.prod(each.aval.shape) for step in traced.eqns for each in step.outvars)

    def run(batch: Any) -> Any:
        return device.call(
            ON_KEYS, keys[batch % trials], numbers, single=single, lockstep=device.sizes.lockstep
        )

    with one_lapack_thread():
        return in_batches(device, trials, device.sizes.numbers // largest, run)


@lru_cache(maxsize=64)
def _on_all_numbers(trial: Trial, shapes: Shapes) -> Any:
    """One `vmap` for each number. So work that does not depend on it is done once for all its values."""
    names = [name for name, _ in trial.numbers]

    def single(key: Array, *numbers: Array) -> Array:
        typed = jax.random.wrap_key_data(key, impl="threefry2x32")
        result = trial.function(typed, **dict(shapes), **dict(zip(names, numbers, strict=True)))
        results = result if isinstance(result, tuple | list) else [result]
        if len(results) != len(trial.returns) or not all(map(_is_real_number, results)):
            raise InputError(
                f"{trial} must return one real number for each of {', '.join(map(str, trial.returns))}, "
                f"and they return {jax.tree.map(jnp.shape, result)} as shapes"
            )
        return jnp.array(results, float)

    mapped: Callable[..., Array] = single
    for moved in reversed(range(len(names))):
        mapped = jax.vmap(mapped, (None, *(0 if each == moved else None for each in range(len(names)))))
    return jax.jit(mapped)


def _is_real_number(value: Any) -> bool:
    return isinstance(value, Array | float | int) and jnp.ndim(value) == 0 and jnp.isrealobj(value)


def _on_keys(keys: Array, numbers: Sequence[Array], *, single: Callable[..., Array], lockstep: bool) -> Any:
    return over_batch(lambda key: single(key, *numbers), keys, lockstep)


ON_KEYS = Program(_on_keys, effort=1)
