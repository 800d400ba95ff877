"""Our own results, as a paper of their own."""

from ...language.paper import Paper
from ..more_is_better import experiments
from . import CLAIMS

PAPER = Paper(
    "extra",
    "Results beyond More is Better",
    [*CLAIMS, *(claim for claim in experiments.CLAIMS if claim.source == "extra")],
    authors=["The eigencheck maintainers"],
    cites=["paper"],
    name="our own results",
    note="These are not the authors' statements. We derived them while checking.",
    supplement=True,
)
