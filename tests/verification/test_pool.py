"""What the worker processes guarantee. Crashes and hangs are in test_runner.py."""

import os
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint

import psutil
import pytest

import eigencheck as ec
from eigencheck import papers
from eigencheck.verification import runner
from eigencheck.verification.pool import Job, Pool
from eigencheck.verification.witness import Run

TELLER = EntryPoint("teller", "support.unruly:TELLER", "eigencheck.witnesses")


def above(number):
    return ec.statement(f"x > {number}", "x > 9")


def told(pool, *jobs):
    """For each job: its process, that process's hash of a string, and its place in that process's work."""
    return [item.summary.split() for (item,) in pool.judge(jobs, Run())]


def test_groups_stay_together_and_spread_over_workers_with_one_hash_seed():
    with Pool(60, [TELLER], workers=2) as pool:
        processes, hashes, _ = zip(*told(pool, *(Job(above(i), group=i % 2) for i in range(6))), strict=True)
    assert len({*processes[::2]}) == len({*processes[1::2]}) == 1
    assert (len({*processes}), len({*hashes})) == (2, 1)
    assert not any(psutil.pid_exists(int(each)) for each in processes)


def test_a_statement_is_judged_once_and_a_worker_keeps_large_caches():
    divided = replace(above(1), divisors=(above(1).lhs,))
    with Pool(60, [TELLER], workers=1) as pool:
        first = told(pool, *map(Job, (above(1), above(1), divided, above(7), above(2))))
        assert [place for _, _, place in first] == ["1", "1", "2", "3", "4"]
        assert told(pool, Job(above(2), group="another")) == first[-1:]


def test_the_evidence_does_not_depend_on_the_number_of_workers():
    def evidence(workers):
        with Pool(120, workers=workers) as pool:
            report = runner.verify(papers.catalogue(), ["eq-19", "eq-31", "eq-44", "eq-72"], Run(), pool)
        return [(item.claim, item.line, item.kind, item.outcome, item.summary) for item in report.evidence]

    assert evidence(1) == evidence(3)


@pytest.mark.skipif(os.name == "nt", reason="reads POSIX process states")
def test_no_worker_outlives_a_run_that_is_killed(tmp_path):
    script = """
from importlib.metadata import EntryPoint
from eigencheck import papers
from eigencheck.verification import pool, runner, witness
hanging = EntryPoint("unruly", "support.unruly:WITNESS", "eigencheck.witnesses")
runner.verify(papers.catalogue(), ["eq-46"], witness.Run(), pool.Pool(600, [hanging]))
"""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONUNBUFFERED": "1"}
    with subprocess.Popen(
        [sys.executable, "-c", script], env=environment, stderr=subprocess.PIPE, text=True
    ) as run:
        assert "chatter" in run.stderr.readline()
        children = psutil.Process(run.pid).children(recursive=True)
        run.kill()
        # Every child holds the pipe, so it closes only when all have ended.
        assert "Traceback" not in run.communicate(timeout=30)[1]
    assert children
