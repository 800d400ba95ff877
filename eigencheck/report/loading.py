"""Reading a saved report, which may be damaged or not be one."""

import json
from collections import Counter
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from ..errors import InputError
from ..plots import Curves, Plot
from ..verification.records import RULES, SCHEMA, Benchmarks, Report

MAX_BYTES = 100_000_000
_MOST_LINES = 10_000
_Record = TypeVar("_Record")


def load_report(path: Path) -> Report:
    document = _read(path)
    if "schema" not in document or "claims" not in document:
        raise InputError(f"{path} is not an eigencheck report: it lacks 'schema' or 'claims'")
    if document["schema"] != SCHEMA:
        raise InputError(
            f"{path} has format {document['schema']!r:.20}, but this eigencheck reads only format {SCHEMA}"
        )
    report = validated(document, Report, path)
    if fault := next(_faults(report), None):
        raise InputError(f"{path} is damaged: {fault}")
    return report


def load_benchmarks(path: Path) -> Benchmarks:
    return validated(_read(path), Benchmarks, path)


def _read(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(document, dict):
        raise InputError(f"{path} was not written by eigencheck: it holds no JSON object")
    return document


def validated(document: dict[str, Any], record: type[_Record], path: Path) -> _Record:
    try:
        # Strict validation builds dataclasses only from JSON text.
        return TypeAdapter(record).validate_json(json.dumps(document), strict=True)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"]).lstrip(".")
        raise InputError(f"{path} is damaged: {where + ': ' if where else ''}{first['msg']}") from None


def _faults(report: Report) -> Iterator[str]:
    """What the types alone let through."""
    if any(not 1 <= each.run.rules <= RULES for each in report.runs):
        yield f"run.rules must be from 1 to {RULES}"
    for name, count in Counter(claim.id for claim in report.claims).items():
        if count > 1:
            yield f"the id {name!r} occurs {count} times"
    parts = {claim.id: claim.parts for claim in report.claims}
    try:
        TopologicalSorter(parts).prepare()
    except CycleError as error:
        yield f"{error.args[1][0]!r} is a part of itself"
    for claim in report.claims:
        if any(part not in parts for part in claim.parts):
            yield f"a part of {claim.id!r} is missing"
        if not 0 <= claim.lines <= _MOST_LINES or (
            claim.correction and not 0 < claim.correction.lines <= _MOST_LINES
        ):
            yield f"{claim.id!r} has an impossible number of lines"
        for item in (item for judged in claim.judged for item in judged.evidence):
            if not 0 <= item.run < len(report.runs):
                yield f"evidence for {claim.id!r} names a run that is not listed"
            if not all(map(_is_even, item.plots)):
                yield f"in a plot for {claim.id!r}, the values do not match the rows and columns"


def _is_even(plot: Plot) -> bool:
    if isinstance(plot, Curves):
        return all(len(x.x) == len(x.y) == len(x.y if x.error is None else x.error) for x in plot.series)
    return bool(plot.rows and plot.columns) and [*map(len, plot.values)] == [len(plot.columns)] * len(
        plot.rows
    )
