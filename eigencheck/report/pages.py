"""Writing a report's folder: JSON, one HTML page, Markdown with its figures, and the errata in LaTeX."""

import json
import logging
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from copy import copy
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import replacing, same_file
from ..language.paper import Exhibit, Paper
from ..verification.evidence import Table
from ..verification.records import Benchmarks, Report, as_json, number
from . import findings, mathml
from .derivations import Derivations
from .difference import side_by_side
from .font import embedded_font
from .graph import graphs
from .markup import duration, environment
from .ownership import require_replaceable, sealed
from .pictures import FILE_NAME, Pictures, macros

FIGURES = "figures"


def write_report(
    report: Report, folder: Path, papers: Sequence[Paper] = (), saved: Path | None = None
) -> None:
    """Nothing is replaced until every file is written in full. Only our own unused figures are deleted.

    `papers` lend their exhibits. `saved` is the file that the report was read from, which is kept as it is.
    """
    require_replaceable(folder)
    report = copy(report)
    report.benchmarks = _benchmarks(folder / "benchmarks.json") or report.benchmarks
    texts = render(report, papers)
    files = {folder / name: sealed(name, text).encode(errors="replace") for name, text in texts.items()}
    if saved and same_file(saved, folder / "report.json"):
        del files[folder / "report.json"]
    elif saved:
        files[folder / "report.json"] = saved.read_bytes()
    for path in files:
        if path.is_dir():
            raise InputError(f"{path} is a folder, so the report cannot be written there")
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    # The stack unwinds backwards, so the figures are in place before the page that shows them.
    with ExitStack() as stack:
        for path, content in files.items():
            stack.enter_context(replacing(path)).write_bytes(content)
    for path in (folder / FIGURES).iterdir():
        if FILE_NAME.fullmatch(path.name) and path not in files:
            path.unlink()


def render(report: Report, papers: Sequence[Paper] = ()) -> dict[str, str]:
    """The text of each file, by its path within the report's folder."""
    found, pictures = findings.Findings(report), Pictures()
    context = {
        "found": found,
        "graphs": [pictures.graph(graph) for graph in graphs(found)],
        "pictures": pictures,
        "derivations": Derivations(found),
        "lines": mathml.lines,
        "timings": _timings,
        "FIGURES": FIGURES,
        "STANDINGS": findings.STANDINGS,
        "number": number,
    }
    checked = [(each.id, each.title) for each in report.papers]
    exhibits = [x for paper in papers if (paper.id, paper.title) in checked for x in paper.exhibits]
    files = {
        "report.json": _json(report),
        "report.html": _html(context, [each for each in exhibits if each.claim in found.claims]),
        "report.md": re.sub(r"\n{3,}", "\n\n", environment("md").get_template("report.md").render(context)),
        "errata.tex": environment("tex").get_template("errata.tex").render(context),
    }
    return files | {f"{FIGURES}/{name}": text for name, text in pictures.files().items()}


def _html(context: Mapping[str, Any], exhibits: Sequence[Exhibit]) -> str:
    html = environment("html")
    tools = {"typeset": mathml.typeset, "inline": mathml.inline, "side_by_side": side_by_side}
    shown = [(x.title, html.from_string(x.template.read_text("utf-8")), x.values()) for x in exhibits]
    body = html.get_template("page.html").render(context, **tools, chart=macros("chart.svg"), exhibits=shown)
    return html.get_template("report.html").render(context, body=body, font=embedded_font(body))


def _timings(benchmarks: Benchmarks) -> Table:
    rows = [
        [
            result.group,
            result.name,
            duration(result.seconds),
            result.baseline or "",
            "" if result.speedup is None else f"{result.speedup:,.1f}×",
        ]
        for result in benchmarks.results
    ]
    return Table(["Work", "Method", "Time", "Baseline", "Speed-up"], rows)


def _json(report: Report) -> str:
    """Indented, so that two runs can be compared by line, with each list of numbers on one."""
    return (
        re.sub(r"\n +(?=[-\d\]]|null)", "", json.dumps(as_json(report), indent=1, ensure_ascii=False)) + "\n"
    )


def _benchmarks(path: Path) -> Benchmarks | None:
    """The timings that lie beside a report. A damaged file must not cost the run its report."""
    if not path.exists():
        return None
    try:
        from .loading import load_benchmarks

        return load_benchmarks(path)
    except (InputError, OSError, ModuleNotFoundError) as error:
        logging.getLogger(__name__).warning("The report leaves out %s: %s", path.name, error)
        return None
