import numpy as np
import pytest
from support.kernel_tasks import FASHION, needs_fashion, power_law

from eigencheck.claims.catalogue import CLAIMS
from eigencheck.claims.more_is_better import images
from eigencheck.gpu_checks.judging import with_real_data
from eigencheck.verification.evidence import Evidence, Kind, Outcome
from eigencheck.verification.witness import Run


def with_images(claim_id, run, outcome=Outcome.SUPPORTS):
    statement = next(claim for claim in CLAIMS if claim.id == claim_id).statements[0]
    return with_real_data(Evidence(Kind.SIMULATION, outcome, "Simulated."), statement.experiment, run)


def test_sweep_errors_are_those_of_separate_solves():
    kernel, labels = (array[(slice(40),) * array.ndim] for array in power_law(1.5, 2, 400))
    test, train = images.sweep_errors(kernel, labels[:, None], np.array([0.3]), seed=0)
    system = kernel + 0.3 * np.eye(40)
    left_out = [
        kernel[j, rest] @ np.linalg.solve(system[np.ix_(rest, rest)], labels[rest]) - labels[j]
        for j, rest in enumerate(~np.eye(40, dtype=bool))
    ]
    assert test[0, 0] == pytest.approx(np.mean(np.square(left_out)))
    assert train[0, 0] == pytest.approx(np.mean((kernel @ np.linalg.solve(system, labels) - labels) ** 2))


@needs_fashion
@pytest.mark.parametrize(("claim_id", "figures"), [("assumption-a", "1"), ("eq-82", "257")])
def test_panels_join_the_evidence_and_never_change_its_outcome(claim_id, figures, monkeypatch):
    monkeypatch.setitem(images.SIZES, "quick", images.Sizes(1000, 512, 4))
    for outcome in Outcome.SUPPORTS, Outcome.UNDECIDED:
        evidence = with_images(claim_id, Run(data=FASHION, seed=7), outcome)
        assert evidence.outcome is outcome
        assert "median gap" in evidence.summary
        assert {plot.title[len("Figure ")] for plot in evidence.plots} == set(figures)
    assert all(float(row[1].removesuffix("%")) < 5 for table in evidence.tables for row in table.rows)


def test_without_usable_images_the_evidence_stands(tmp_path):
    assert with_images("eq-82", Run()).summary == "Simulated."
    assert with_images("eq-3", Run(data=tmp_path)).summary == "Simulated."
    evidence = with_images("eq-82", Run(data=tmp_path))
    assert evidence.outcome is Outcome.SUPPORTS
    assert "Real data were not used" in evidence.summary
