"""Describing an experiment: the manual's examples, an author's own function, and mistakes."""

import json
import pickle
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from sympy import Rational, erf, oo

from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.more_is_better import figure_6
from eigencheck.errors import InputError
from eigencheck.gpu_checks.functions import returned
from eigencheck.gpu_checks.trials import Plan
from eigencheck.gpu_checks.witness import WITNESS
from eigencheck.language.experiments import (
    Axis,
    Chart,
    Design,
    Entries,
    Experiment,
    Features,
    Grid,
    Modes,
    Observation,
    Ridge,
    Trial,
    bias,
    growing,
    mode,
    risk,
)
from eigencheck.language.settings import Range, Region
from eigencheck.language.statements import Estimate
from eigencheck.language.symbols import declare, delta, kappa, n
from eigencheck.measurement.direct import direct_exponents
from eigencheck.simulation.devices import float64
from eigencheck.verification.evidence import Outcome
from eigencheck.verification.witness import Run

MANUAL = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
EXAMPLES = {name: text for text, name in re.findall(r"```python\n(# (\S+)\n.*?)```", MANUAL, re.DOTALL)}
x, y = (declare(name, name, "", positive=True) for name in "xy")
DESIGN, SWEEP = Design(n, Modes(2 * n, 1, 1 / n), 1), growing(n, {8: 64, 16: 8}, {x: (1, 2)})
USUAL = Experiment(design=DESIGN, sweep=SWEEP, tolerance=0.1, rival=x)


@pytest.mark.parametrize("name", ["isotropic.py", "wishart.py"])
def test_an_example_of_the_manual_prints_what_is_shown(name, tmp_path):
    (tmp_path / name).write_text(EXAMPLES[name], "utf-8")
    command = [
        sys.executable,
        "-m",
        "eigencheck",
        "verify",
        "--paper",
        name,
        "--only",
        "simulation",
        "--out",
        ".",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    shown = re.search(rf"\$ eigencheck check {name}\n(.*?)```", MANUAL, re.DOTALL)[1]
    verdicts = {
        each: verdict for verdict, each in re.findall(r"^(holds|refuted)\b.*? (\S+):", shown, re.MULTILINE)
    }
    claims = json.loads((tmp_path / "report.json").read_bytes())["claims"]
    assert {claim["id"]: claim["verdict"] for claim in claims} == verdicts
    assert all(item["plots"] for claim in claims for item in claim["evidence"])


def test_every_simulated_statement_survives_pickling():
    statements = [each for claim in CLAIMS for each in claim.statements if each.experiment]
    assert {*pickle.loads(pickle.dumps(statements))} == {*statements}


def test_statements_with_different_experiments_differ():
    region = Region((Range(x),))
    assert Estimate(risk, 1, region, USUAL) != Estimate(risk, 1, region, replace(USUAL, tolerance=0.2))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Entries("cauchy"), "the choices are"),
        (lambda: Entries("heavy-tailed"), "degrees of freedom"),
        (lambda: Design(n, [1, 2]), "class Modes"),
        (lambda: Design(n, Modes(n, seen=False)), "modes that are seen"),
        (lambda: Design(n, Modes(oo, 2**-mode)), "power laws"),
        (lambda: Design(n, Modes(oo, mode**-2), entries=Entries("rademacher")), "Gaussian entries"),
        (lambda: Design(n, Modes(n, 1, 1, 2), features=Features(n, fixed=True)), "no test eigenvalue"),
        (lambda: growing(n, {8: 67}), "equal batches"),
        (lambda: growing(n, {8: 8}, {x: (0, 1)}), "x is declared positive"),
        (lambda: growing(n, {8: 8}, {x: (1, 2), y: (1, 2, 3)}), "equally many"),
        (lambda: growing(n, {8: 8}, {n: 4}), "swept twice"),
        (lambda: growing(n, {8: 8}, {"x": 4}), "maps symbols to numbers"),
        (lambda: replace(USUAL, sweep=SWEEP[::-1]), "must rise"),
        (lambda: replace(USUAL, sweep=(SWEEP[0], Grid(9, 8, ({n: 9},)))), "x is swept at some sizes"),
        (
            lambda: replace(USUAL, design=Design(n, Modes(n / 3))),
            "whole number above 0, and it is 2.66667 at n = 8",
        ),
        (lambda: replace(USUAL, design=Design(n, Modes(n * y))), "uses y"),
        (lambda: replace(USUAL, design=Design(n, Modes(n, 9 - mode))), "eigenvalue must be positive"),
        (lambda: replace(USUAL, design=Design(n, Modes(oo, mode**-x))), "above 1"),
        (lambda: replace(USUAL, design=Design(n, Modes(n), 1 - x)), "noise must be at least 0"),
        (lambda: replace(USUAL, design=Design(n, Modes(n), erf(x))), "explicit formula"),
        (lambda: replace(USUAL, design=Design(2 * n, Modes(n))), "n is the number of samples"),
        (lambda: replace(USUAL, design=replace(DESIGN, entries=Entries("heavy-tailed", 2))), "above 2"),
        (lambda: replace(USUAL, estimator=Ridge(0, 5)), "draws none"),
        (lambda: replace(USUAL, estimator=0.1), "class Ridge"),
        (lambda: replace(USUAL, tolerance=5), "between 0 and 1"),
        (lambda: replace(USUAL, measures={x: risk}), "both swept and measured"),
        (lambda: replace(USUAL, charts=Chart("{y}", x, Axis("x"), Axis(""))), "names y"),
        (lambda: Trial(lambda key: 1, y, shapes={"n": n}), "cannot call"),
        (lambda: Estimate(risk, 1, replace(USUAL, rival=None)), "plausible wrong formula"),
        (lambda: Estimate(risk, 1, replace(USUAL, sweep=SWEEP[0])), "two sizes"),
        (lambda: Estimate(n, 1, USUAL), "nothing that is measured"),
        (lambda: Estimate(risk, y, USUAL), "unknown symbol y"),
        (lambda: Estimate(risk, kappa, Region((Range(x),)), USUAL), "unknown symbol kappa"),
        (lambda: Estimate(risk, 1, Region((Range(y),)), USUAL), "the setting has y"),
        (lambda: Estimate(y, 1, replace(USUAL, measures={y: y + risk})), "circle"),
        (lambda: Estimate(risk, 1, Region((Range(x),)), "rademacher"), "is an Experiment"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (Estimate(risk, 100, Region((Range(x, 1),)), USUAL), "assumes x > 1"),
        (Estimate(risk, 100, Region((), definitions={x: n}), USUAL), "different values"),
        (Estimate(bias, kappa, replace(USUAL, estimator=Ridge(-x / 100))), "negative ridge"),
        (Estimate(bias, 100, replace(USUAL, design=Design(n, Modes(2 * n, mode**-20, 1)))), "too steep"),
        (Estimate(1 / delta * bias, 100, USUAL), "measured has no finite value"),
        (Estimate(risk, y, replace(USUAL, measures={y: bias / delta})), "measured has no finite value"),
        (Estimate(bias, 100, replace(USUAL, judged=(x < 2) | (n < 10))), "different numbers of points"),
        (
            Observation(y, 1, Experiment(design=Trial(lambda key: jnp.nan, y), sweep=SWEEP), ">"),
            "no finite value",
        ),
    ],
)
def test_what_cannot_be_measured_refutes_nothing(statement, reason):
    evidence = WITNESS.judge(statement, Run())
    assert evidence.outcome is Outcome.UNDECIDED
    assert reason in evidence.summary


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda key, x: jnp.ones(3), "one real number"), (lambda key, x: jnp.ones(int(x)).sum(), "`shapes`")],
)
def test_a_function_that_cannot_serve_is_told_why(function, cause):
    with pytest.raises(InputError, match=cause):
        returned(Trial(function, y, numbers={"x": x}), SWEEP[0], Plan(0))


def test_a_function_gets_each_point_in_float64_and_the_same_key_for_all_numbers():
    def function(key, size, first, second):
        return size + first + 1e-12 * second, jax.random.normal(key)

    grid = Grid(3, 8, ({n: (2, 3)}, {x: (20, 10), y: (1, 2)}))
    trial = Trial(function, (kappa, delta), {"size": n}, {"first": x, "second": y + Rational(1, 2)})
    values, noise = np.transpose(returned(trial, grid, Plan(0)), (2, 0, 1))
    assert values[:, 0] - [22, 12, 23, 13] == pytest.approx([1.5e-12, 2.5e-12] * 2, rel=0.01, abs=0)
    assert np.array_equal(noise[0], noise[1])
    assert np.unique(noise).size == 16


def test_figure_6_fits_the_curves_that_plain_solves_give():
    size = 96
    with float64():
        kernels, labels = jax.jit(figure_6.kernels, static_argnums=1)(jax.random.key(0), size)
        kappas, errors = map(np.asarray, jax.jit(figure_6.proxy_curves)(kernels[0], labels[0]))
        eigenvalues, tail_power = map(np.asarray, jax.jit(figure_6.direct_curves)(kernels[0], labels[0]))
        kernel, labels = np.asarray(kernels)[0], np.asarray(labels)[0]
    direct = direct_exponents(kernel, labels)
    assert np.r_[eigenvalues, tail_power] == pytest.approx(np.r_[direct.eigenvalues, direct.tail_power])
    assert np.trace(kernel) / size == pytest.approx(np.sum(np.arange(1.0, 1500 * size) ** -1.1), rel=0.1)
    for groups, found in zip(figure_6.GROUPS, zip(kappas, errors, strict=True), strict=True):
        precisions, squares = [], []
        for members in np.arange(size).reshape(groups, -1):
            for point in members:
                rest = members[members != point]
                weights = np.linalg.solve(kernel[np.ix_(rest, rest)], kernel[rest, point])
                precisions.append(1 / (kernel[point, point] - weights @ kernel[rest, point]))
                squares.append((weights @ labels[rest] - labels[point]) ** 2)
        assert found == pytest.approx((1 / (rest.size * np.mean(precisions)), np.mean(squares)))
