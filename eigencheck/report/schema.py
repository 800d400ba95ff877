"""The format of `report.json`, and reading a file that may not follow it. Unknown fields are kept."""

import json
from collections import Counter
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from ..errors import InputError
from ..verification.verdicts import RULES, SCHEMA

MAX_BYTES = 100_000_000
Verdict = Literal["holds", "conditional", "refuted", "undecided", "definition", "out-of-scope"]
Strength = Literal["proved", "computed", "simulated"] | None
Numbers = list[float | None]


class Model(BaseModel):
    model_config = ConfigDict(strict=True, defer_build=True)


class Axis(Model, extra="forbid"):
    label: str
    scale: Literal["linear", "log", "log10"]


class Series(Model, extra="forbid"):
    label: str
    x: Numbers
    y: Numbers
    style: Literal["line", "dashed", "points", "joined"]
    error: Numbers | None

    @model_validator(mode="after")
    def _same_lengths(self) -> Self:
        if len(self.x) != len(self.y) or (self.error is not None and len(self.error) != len(self.y)):
            raise ValueError("x, y and error differ in length")
        return self


class Plot(Model):
    title: str
    x: Axis
    y: Axis


class Curves(Plot):
    type: Literal["curves"]
    series: list[Series]


class HeatMap(Plot):
    type: Literal["heatmap"]
    colour: Axis
    columns: Numbers = Field(min_length=1)
    rows: Numbers = Field(min_length=1)
    values: list[Numbers]

    @model_validator(mode="after")
    def _fills_the_grid(self) -> Self:
        if [len(row) for row in self.values] != [len(self.columns)] * len(self.rows):
            raise ValueError("the values do not match the rows and columns")
        return self


class Step(Model):
    text: str
    latex: str


class Table(Model):
    columns: list[str]
    rows: list[list[str]]


class Counterexample(Model):
    summary: str
    point: dict[str, str]
    enclosures: dict[str, Annotated[list[str], Field(min_length=2, max_length=2)]]
    sequence: Table | None
    line: int | None = None


class Evidence(Model):
    kind: Literal["symbolic", "numeric", "simulation"]
    outcome: Literal["supports", "refutes", "agrees", "doubts", "undecided", "crashed", "timed-out"]
    summary: str
    claim: str
    line: int
    seconds: float
    run: int = Field(0, ge=0)
    steps: list[Step] = []
    trusted: list[str] = []
    tables: list[Table] = []
    plots: list[Annotated[Curves | HeatMap, Field(discriminator="type")]] = []
    counterexample: Counterexample | None = None
    resolution: float | None = None


class Judged(Model):
    statement: str
    lines: int = Field(ge=0, le=10_000)
    assumptions: list[str]
    verdict: Verdict
    strength: Strength
    evidence: list[Evidence]


class Correction(Judged):
    claim: str
    lines: int = Field(ge=1, le=10_000)
    explanation: str
    added_hypothesis: bool


class Symbol(Model):
    typed: str
    latex: str
    meaning: str


class Theorem(Model):
    id: str
    verdict: Verdict | None


class Downstream(Model):
    claims: list[str]
    theorems: list[Theorem]
    summary: str


class Claim(Judged):
    id: str = Field(min_length=1)
    title: str
    source: str
    section: str
    named: bool
    symbols: list[Symbol]
    reason: str
    out_of_scope: str
    readings: list[str]
    gaps: list[str]
    parts: list[str]
    depends_on: list[str]
    used_by: list[str]
    disagreement: bool
    conjecture: bool = False
    counterexample: Counterexample | None = None
    correction: Correction | None = None
    downstream: Downstream | None = None


class Change(Model):
    claim: str
    change: str
    statement: str


class Survivor(Change):
    verdict: Verdict
    reason: str


class Kills(Model):
    mutants: int
    refuted: int


class Mutation(Kills):
    survivors: list[Survivor]
    by_change: dict[str, Kills]
    rewritings: int
    rewritings_held: int
    failed_rewritings: list[Change]
    sample: int | None
    failed_checks: int = 0


class Timing(Model):
    group: str
    name: str
    seconds: float
    baseline: str | None
    speedup: float | None


class Benchmarks(Model):
    hardware: dict[str, Any]
    results: list[Timing]


class Settings(Model):
    versions: dict[str, str]
    device: str
    precision: str
    seed: int
    profile: str
    date: str
    seconds: float
    processor: str
    selection: list[str]
    rules: int = Field(1, ge=1, le=RULES)


class Run(Model):
    run: Settings
    mutation: Mutation | None = None
    benchmarks: Benchmarks | None = None


class Report(Run):
    claims: list[Claim]
    merged: list[Run] = []

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for name, count in Counter(claim.id for claim in self.claims).most_common(1):
            if count > 1:
                raise ValueError(f"the id {name!r} occurs {count} times")
        parts = {claim.id: claim.parts for claim in self.claims}
        try:
            TopologicalSorter(parts).prepare()
        except CycleError as error:
            raise ValueError(f"{error.args[1][0]!r} is a part of itself") from None
        for claim in self.claims:
            if any(part not in parts for part in claim.parts):
                raise ValueError(f"a part of {claim.id!r} is missing")
            items = claim.evidence + (claim.correction.evidence if claim.correction else [])
            if any(item.run > len(self.merged) for item in items):
                raise ValueError(f"evidence for {claim.id!r} names a run that is not listed")
        return self


def load_report(path: Path) -> dict[str, Any]:
    report = _read(path)
    if "schema" not in report or "claims" not in report:
        raise InputError(f"{path} is not an eigencheck report: it lacks 'schema' or 'claims'")
    if report["schema"] != SCHEMA:
        raise InputError(
            f"{path} has format {report['schema']!r:.20}, but this eigencheck reads only format {SCHEMA}"
        )
    return _checked(report, Report, path)


def load_benchmarks(path: Path) -> dict[str, Any]:
    return _checked(_read(path), Benchmarks, path)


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


def _checked(document: dict[str, Any], model: type[Model], path: Path) -> dict[str, Any]:
    try:
        model.model_validate(document)
    except ValidationError as error:
        first = error.errors()[0]
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"]).lstrip(".")
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{path} is damaged: {where + ': ' if where else ''}{problem}") from None
    return document
