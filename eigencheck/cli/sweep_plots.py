"""Choosing the picture for a sweep: curves along its longest axis, or heat maps over two long ones."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from ..errors import InputError
from ..plots import Axis, Curves, HeatMap, Plot, Series
from ..theory.arguments import Floats, Indices
from .sweep import Sweep

NAMES = "n", "k", "ridge"
LABELS = "samples n", "features k", "ridge δ"
TITLES = "Learning curve", "Error against width", "Error against ridge"
MAX_CURVES = 8


@dataclass(frozen=True)
class Layer:
    """A quantity over the sweep's grid. Layers with one label, as for theory and trials, share a panel."""

    label: str
    values: Floats
    style: Literal["line", "dashed", "points", "joined"] = "line"
    error: Floats | None = None


def sweep_plots(sweep: Sweep, layers: Sequence[Layer]) -> list[Plot]:
    """Heat maps show the first layer alone. Zero, infinite and optimal values have no place on a log axis."""
    axes = sweep.n, sweep.k, sweep.ridge
    drawable = [np.flatnonzero((axis > 0) & (axis < np.inf)) for axis in axes]
    places = [
        place[np.unique(axis[place], return_index=True)[1]]
        for axis, place in zip(axes, drawable, strict=True)
    ]
    x, y, z = sorted(range(3), key=lambda axis: -places[axis].size)
    if places[x].size < 2:
        raise InputError("--plot needs several finite, positive values of --n, --k or --ridge")
    if axes[y].size * axes[z].size <= MAX_CURVES:
        return _curves(axes, x, places[x], layers)
    if places[y].size > 1 and axes[z].size <= MAX_CURVES:
        return _heat_maps(axes, min(x, y), max(x, y), places, layers[0])
    raise InputError(f"--plot draws at most {MAX_CURVES} curves or heat maps: shorten one of the lists")


def _setting(axes: Sequence[Floats], axis: int, place: int) -> str:
    value = axes[axis][place]
    return "optimal ridge" if math.isnan(value) else f"{NAMES[axis]} = {value:.6g}".replace("inf", "∞")


def _scale(values: Sequence[Floats], span: float = 10) -> Literal["linear", "log"]:
    """Logarithmic where the values span a wide enough factor, unless that would hide zeros."""
    finite = np.concatenate([array[np.isfinite(array)] for array in values])
    return "log" if finite.size and finite.min() > 0 and finite.max() > span * finite.min() else "linear"


def _curves(axes: Sequence[Floats], x: int, along: Indices, layers: Sequence[Layer]) -> list[Plot]:
    others = [axis for axis in range(3) if axis != x]
    varied = [axis for axis in others if axes[axis].size > 1]
    fixed = ", ".join(_setting(axes, axis, 0) for axis in others if axis not in varied)
    panels: dict[str, list[Series]] = {}
    for layer, chosen in product(layers, product(*(range(axes[axis].size) for axis in others))):
        place = dict(zip(others, chosen, strict=True))
        index = tuple(place.get(axis, along) for axis in range(3))
        label = ", ".join(_setting(axes, axis, place[axis]) for axis in varied)
        error = None if layer.error is None else layer.error[index].tolist()
        series = Series(
            label or layer.label, axes[x][along].tolist(), layer.values[index].tolist(), layer.style, error
        )
        panels.setdefault(layer.label, []).append(series)
    title = f"{TITLES[x]} ({fixed})" if fixed else TITLES[x]
    return [
        Curves(
            title, Axis(LABELS[x], "log"), Axis(label, _scale([np.array(one.y) for one in series])), series
        )
        for label, series in panels.items()
        # A ridgeless fit's train error is 0 throughout, which is not worth a panel.
        if label == layers[0].label or any(any(one.y) for one in series)
    ]


def _heat_maps(axes: Sequence[Floats], x: int, y: int, places: Sequence[Indices], layer: Layer) -> list[Plot]:
    z = 3 - x - y
    sheets = layer.values.transpose(z, y, x)[:, places[y]][:, :, places[x]]
    return [
        HeatMap(
            f"{layer.label.capitalize()} ({_setting(axes, z, place)})",
            Axis(LABELS[x], "log"),
            Axis(LABELS[y], "log"),
            Axis(layer.label, _scale([sheet], span=3)),
            axes[x][places[x]].tolist(),
            axes[y][places[y]].tolist(),
            sheet.tolist(),
        )
        for place, sheet in enumerate(sheets)
    ]
