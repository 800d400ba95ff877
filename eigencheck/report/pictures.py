"""A report's drawings. Each is drawn once, however often it is shown, and is named after its content."""

import hashlib
import json
import re
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from ..plots import Plot
from ..verification.records import as_json
from .charts import WIDTH, chart
from .graph import BOX_HEIGHT, Graph
from .markup import environment
from .style import GRID, INK

FILE_NAME = re.compile(r"(plot|graph)-[0-9a-f]{12}\.svg")


@dataclass(frozen=True)
class Picture:
    name: str
    title: str
    width: float
    height: float
    drawing: Markup


def macros(template: str) -> Any:
    constants = {"GRID": GRID, "INK": INK, "BOX_HEIGHT": BOX_HEIGHT}
    return environment("html").get_template(template, globals=constants).module


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:12]


class Pictures:
    def __init__(self) -> None:
        self.plots: dict[str, Picture] = {}
        self.graphs: dict[str, Picture] = {}

    def plot(self, plot: Plot) -> Picture:
        # Loading a report turns whole numbers into floats, which must not rename its figures.
        name = f"plot-{_digest(repr(json.loads(json.dumps(as_json(plot)), parse_int=float)))}"
        if name not in self.plots:
            geometry = chart(plot)
            drawing = macros("chart.svg").drawing(name, geometry)
            self.plots[name] = Picture(name, plot.title, WIDTH, geometry["height"], drawing)
        return self.plots[name]

    def graph(self, graph: Graph) -> Picture:
        drawing = macros("graph.svg").drawing(graph)
        name = f"graph-{_digest(drawing)}"
        self.graphs[name] = Picture(name, graph.title, graph.width, graph.height, drawing)
        return self.graphs[name]

    def files(self) -> dict[str, str]:
        drawn = self.plots | self.graphs
        return {f"{name}.svg": macros("chart.svg").file(picture) for name, picture in drawn.items()}
