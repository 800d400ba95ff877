"""Writing a report's folder: JSON, one HTML page, Markdown with its figures, and the errata in LaTeX."""

import json
import logging
import re
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import replacing
from ..verification.evidence import Table
from . import findings, mathml
from .derivations import Derivations
from .difference import side_by_side
from .font import embedded_font
from .graph import graphs
from .markup import duration, environment
from .ownership import require_replaceable, sealed
from .pictures import FILE_NAME, Pictures, macros

FIGURES = "figures"


def write_report(report: dict[str, Any], folder: Path, *, pages_only: bool = False) -> None:
    """Nothing is replaced until every file is written in full. Only our own unused figures are deleted.

    `pages_only` leaves the folder's report.json alone, for when the report was read from it.
    """
    require_replaceable(folder)
    report = report | _benchmarks(folder / "benchmarks.json")
    files = {folder / name: sealed(name, text) for name, text in render(report).items()}
    if pages_only:
        del files[folder / "report.json"]
    for path in files:
        if path.is_dir():
            raise InputError(f"{path} is a folder, so the report cannot be written there")
    (folder / FIGURES).mkdir(parents=True, exist_ok=True)
    # The stack unwinds backwards, so the figures are in place before the page that shows them.
    with ExitStack() as stack:
        for path, text in files.items():
            stack.enter_context(replacing(path)).write_bytes(text.encode(errors="replace"))
    for path in (folder / FIGURES).iterdir():
        if FILE_NAME.fullmatch(path.name) and path not in files:
            path.unlink()


def render(report: Mapping[str, Any]) -> dict[str, str]:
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
        **{name: getattr(findings, name) for name in ("number", "own_evidence", "SOURCES", "STANDINGS")},
    }
    files = {
        "report.json": _json(report),
        "report.html": _html(found, context),
        "report.md": re.sub(r"\n{3,}", "\n\n", environment("md").get_template("report.md").render(context)),
        "errata.tex": environment("tex").get_template("errata.tex").render(context),
    }
    return files | {f"{FIGURES}/{name}": text for name, text in pictures.files().items()}


def _html(found: findings.Findings, context: Mapping[str, Any]) -> str:
    page = environment("html").get_template("page.html")
    tools = {"typeset": mathml.typeset, "inline": mathml.inline, "side_by_side": side_by_side}
    body = page.render(**context, **tools, chart=macros("chart.svg"), explorer=_explorer(found))
    return environment("html").get_template("report.html").render(body=body, font=embedded_font(body))


def _explorer(found: findings.Findings) -> dict[str, Any] | None:
    """Only for a run that checked Lemma 10. It loads SymPy, which no other part of the pages needs."""
    if "eq-82" not in found.claims:
        return None
    from .explorer import explorer

    return explorer()


def _timings(benchmarks: Mapping[str, Any]) -> Table:
    rows = [
        [
            result["group"],
            result["name"],
            duration(result["seconds"]),
            result["baseline"] or "",
            "" if result["speedup"] is None else f"{result['speedup']:,.1f}×",
        ]
        for result in benchmarks["results"]
    ]
    return Table(["Work", "Method", "Time", "Baseline", "Speed-up"], rows)


def _json(report: Mapping[str, Any]) -> str:
    """Indented, so that two runs can be compared by line, with each list of numbers on one."""
    return re.sub(r"\n +(?=[-\d\]]|null)", "", json.dumps(report, indent=1, ensure_ascii=False)) + "\n"


def _benchmarks(path: Path) -> dict[str, Any]:
    """The timings that lie beside a report. A damaged file must not cost the run its report."""
    if not path.exists():
        return {}
    try:
        from .schema import load_benchmarks

        return {"benchmarks": load_benchmarks(path)}
    except (InputError, OSError, ModuleNotFoundError) as error:
        logging.getLogger(__name__).warning("The report leaves out %s: %s", path.name, error)
        return {}
