"""What each theorem rests on, laid out in layers after Sugiyama, Tagawa and Toda (1981).

A lemma stands for its equations, and an edge that others imply is left out.
"""

import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np

from ..verification.records import ClaimRecord, number
from .findings import Findings

BOX_HEIGHT, ROW, GAP, LETTER_WIDTH = 30, 56, 14, 6.3
SWEEPS = 12
# Below 1, it draws every layer towards the middle, so that the graph does not lean.
CENTRING = 0.95
# A place in a layer: a claim's box, or the point where a long edge passes through.
Slot = str | tuple[str, int]
Edges = Mapping[str, set[str]]


@dataclass(frozen=True)
class Graph:
    title: str
    boxes: list[dict[str, Any]]
    edges: list[dict[str, str]]
    width: int
    height: int


def graphs(findings: Findings) -> Iterator[Graph]:
    """One for each theorem or proposition, with its corollaries. None repeats what another has drawn."""
    rests_on = _collapsed(findings)
    below = _closure(rests_on)
    corollaries = [claim for claim in findings.main_results if number(claim.id).startswith("Corollary")]
    direct = {name: near.difference(*(below[each] for each in near)) for name, near in rests_on.items()}
    expanded: set[str] = set()
    for result in findings.main_results:
        if result not in corollaries and below.get(result.id):
            tops = [result, *(claim for claim in corollaries if result.id in below.get(claim.id, ()))]
            expanded -= {top.id for top in tops}
            shown: dict[str, set[str]] = {}
            waiting = [top.id for top in tops]
            for name in waiting:
                if name not in shown:
                    shown[name] = set() if name in expanded else direct[name]
                    waiting += sorted(shown[name])
            yield _lay_out(findings, tops, shown, expanded)
            expanded |= {name for name in shown if shown[name]}


def _collapsed(findings: Findings) -> dict[str, set[str]]:
    rests_on: dict[str, set[str]] = {findings.wholes.get(name, name): set() for name in findings.claims}
    for name, claim in findings.claims.items():
        whole = findings.wholes.get(name, name)
        supports = {findings.wholes.get(each, each) for each in claim.depends_on if each in findings.claims}
        rests_on[whole] |= supports - {whole}
    return rests_on


def _closure(rests_on: Edges) -> dict[str, set[str]]:
    """All that lies below each claim. Where lemmas cite each other's equations, one edge is dropped."""
    while True:
        try:
            order = list(
                TopologicalSorter({name: sorted(rests_on[name]) for name in rests_on}).static_order()
            )
            break
        except CycleError as error:
            support, name = error.args[1][:2]
            rests_on[name].remove(support)
    below: dict[str, set[str]] = {}
    for name in order:
        below[name] = rests_on[name].union(*(below[support] for support in rests_on[name]))
    return below


def _caption(claim: ClaimRecord) -> list[str]:
    if number(claim.id):
        return [number(claim.id).replace("Equation", "Eq.")]
    slug = claim.id.removeprefix(claim.section.lower().replace(" ", "-") + "-")
    return textwrap.wrap(slug.replace("-", " "), 13, max_lines=2, placeholder="…") or ["?"]


def _lay_out(findings: Findings, tops: list[ClaimRecord], rests_on: Edges, expanded: set[str]) -> Graph:
    depth = dict.fromkeys(rests_on, 0)
    for name in reversed(list(TopologicalSorter(rests_on).static_order())):
        for support in rests_on[name]:
            depth[support] = max(depth[support], depth[name] + 1)
    # Long edges to one claim share their passing points, so they merge like streams.
    routes: dict[tuple[str, str], list[Slot]] = {
        (name, support): [name, *((support, row) for row in range(depth[name] + 1, depth[support])), support]
        for name in rests_on
        for support in sorted(rests_on[name])
    }
    captions = {name: _caption(findings.claims[name]) for name in rests_on}
    widths: dict[Slot, float] = {name: 32 + LETTER_WIDTH * max(map(len, captions[name])) for name in rests_on}
    rows = {
        slot: depth[slot] if isinstance(slot, str) else slot[1] for route in routes.values() for slot in route
    }
    x = _arrange(
        rows, widths, list(dict.fromkeys(link for route in routes.values() for link in pairwise(route)))
    )
    boxes = [
        {
            "claim": findings.claims[name],
            "caption": captions[name],
            "x": round(x[name] - widths[name] / 2),
            "y": depth[name] * ROW + 2,
            "width": round(widths[name]),
            "continued": name in expanded,
        }
        for name in rests_on
    ]
    edges = [{"from": a, "to": b, "path": _curve(route, x, rows)} for (a, b), route in routes.items()]
    width = max(x[slot] + widths.get(slot, 0) / 2 for slot in x)
    title = ", ".join(number(top.id) for top in tops)
    return Graph(title, boxes, edges, round(width) + 2, max(depth.values()) * ROW + BOX_HEIGHT + 14)


def _arrange(
    rows: Mapping[Slot, int], widths: Mapping[Slot, float], links: list[tuple[Slot, Slot]]
) -> dict[Slot, float]:
    """Sweep down and up, drawing each slot to the mean of its neighbours as closely as the widths allow."""
    from scipy.optimize import isotonic_regression  # Slow to load, and a run of one claim has no graph.

    layers = [[slot for slot in rows if rows[slot] == row] for row in range(max(rows.values()) + 1)]
    neighbours: dict[Slot, list[Slot]] = {slot: [] for slot in rows}
    for upper, lower in links:
        neighbours[upper].append(lower)
        neighbours[lower].append(upper)
    x: dict[Slot, float] = {}
    for layer in (layers + layers[::-1]) * SWEEPS:
        wanted = {slot: fmean([x[near] for near in neighbours[slot] if near in x] or [0]) for slot in layer}
        layer.sort(key=wanted.__getitem__)
        sizes = np.array([widths.get(slot, 0) + GAP for slot in layer])
        packed = sizes.cumsum() - sizes / 2
        shifts = isotonic_regression([CENTRING * wanted[slot] for slot in layer] - packed).x
        x.update(zip(layer, (packed + shifts).tolist(), strict=True))
    left = min(x[slot] - widths.get(slot, 0) / 2 for slot in x)
    return {slot: x[slot] - left + 2 for slot in x}


def _curve(route: list[Slot], x: Mapping[Slot, float], rows: Mapping[Slot, int]) -> str:
    path = ""
    for upper, lower in pairwise(route):
        start, end = rows[upper] * ROW + BOX_HEIGHT + 2, rows[lower] * ROW + 2
        middle = (start + end) // 2
        path += f"{'L' if path else 'M'}{x[upper]:.0f} {start}"
        path += f"C{x[upper]:.0f} {middle} {x[lower]:.0f} {middle} {x[lower]:.0f} {end}"
    return path
