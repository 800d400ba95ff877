"""A measurement's plots as a Matplotlib figure, which a notebook shows with or without pyplot."""

import io
import math
from collections.abc import Sequence

import matplotlib.style
from matplotlib.figure import Figure

from ..plots import Curves
from ..report.figures import PANEL_INCHES, SETTINGS, _curves, _frame

COLUMNS = 3
SCREEN_DPI = 90


class NotebookFigure(Figure):
    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=SCREEN_DPI)
        return image.getvalue()


def draw(plots: Sequence[Curves]) -> Figure:
    rows = math.ceil(len(plots) / COLUMNS)
    with matplotlib.style.context(["default", SETTINGS]):
        figure = NotebookFigure((PANEL_INCHES[0] * COLUMNS, PANEL_INCHES[1] * rows), layout="constrained")
        for place, plot in enumerate(plots, 1):
            axes = figure.add_subplot(rows, COLUMNS, place)
            axes.set_title(plot.title)
            _frame(axes, "x", plot.x)
            _frame(axes, "y", plot.y)
            _curves(axes, plot)
    return figure
