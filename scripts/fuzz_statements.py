"""Checks generated statements whose truth is known, and prints each fault and a table by family.

It fails on a wrong verdict, a crash, a hang or a refusal, or if too few statements are decided.
"""

import argparse
import faulthandler
import os
import sys
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import islice
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from rich import box
from rich.console import Console
from rich.table import Table

from eigencheck.process import suit_computer_algebra
from eigencheck.symbolic import witness

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support import generated
from support.generated.judging import FAULTS, LEAST_DECIDED, Mark, marked, written

# Each witness limits its own time to far less, so only a hang takes this long.
HANG_SECONDS = 180
SLOW_SECONDS = 2
# A tenth of its usual limit. The few statements that it cannot decide would otherwise take most of the run.
PROVER_SECONDS = 3
# The caches of SymPy and the witnesses grow by about a megabyte for each statement.
STATEMENTS_A_PROCESS = 500


class Result(NamedTuple):
    index: int
    mark: Mark
    reason: str
    seconds: float


def judged(seed: int, index: int) -> Result:
    suit_computer_algebra()
    witness.SECONDS = PROVER_SECONDS
    case, start = generated.case(seed, index), time.process_time()
    # This ends the process even inside compiled code, and prints where it was.
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    mark, reason = marked(case.statement, case.true)
    faulthandler.cancel_dump_traceback_later()
    return Result(index, mark, reason, time.process_time() - start)


def in_processes(seed: int, indices: Sequence[int], workers: int) -> Iterator[Result]:
    pool = ProcessPoolExecutor(workers, get_context("spawn"))
    try:
        yield from pool.map(partial(judged, seed), indices)
    finally:
        pool.shutdown(cancel_futures=True)


def results(seed: int, indices: Sequence[int], workers: int) -> Iterator[Result]:
    waiting = deque(indices)
    while waiting:
        try:
            for result in in_processes(seed, list(islice(waiting, STATEMENTS_A_PROCESS * workers)), workers):
                waiting.popleft()
                yield result
        except BrokenProcessPool:
            yield after_a_death(seed, waiting.popleft())


def after_a_death(seed: int, index: int) -> Result:
    """A fault in any case. Running it alone shows whether it was the cause, or another statement was."""
    try:
        (result,) = in_processes(seed, [index], 1)
    except BrokenProcessPool:
        return Result(index, Mark.CRASHED, "Its process hung or died.", 0)
    reason = f"A process hung or died while this was the first unfinished. Alone it is {result.mark}."
    return result._replace(mark=Mark.CRASHED, reason=reason)


def described(seed: int, result: Result) -> str:
    family, true, statement = generated.case(seed, result.index)
    facts = f"{family}, {'true' if true else 'false'}, {result.seconds:.1f} s"
    return f"{result.mark.upper()} {result.index} ({facts}): {written(statement)}\n    {result.reason}"


def table(by_family: dict[str, list[Result]]) -> Table:
    rows = Table("family", "statements", *Mark, "ms each", box=box.SIMPLE)
    for column in rows.columns[1:]:
        column.justify = "right"
    for family, found in by_family.items():
        marks, seconds = Counter(each.mark for each in found), sum(each.seconds for each in found)
        figures = (len(found), *(marks[mark] for mark in Mark), round(1000 * seconds / len(found)))
        rows.add_row(family, *map(str, figures))
    return rows


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--families", nargs="+", choices=generated.FAMILIES, default=generated.FAMILIES)
    parser.add_argument("--only", nargs="+", type=int, metavar="INDEX", help="check just these statements")
    parser.add_argument("--workers", type=int, default=os.cpu_count())
    parser.add_argument("--verbose", action="store_true", help="print the undecided and the slow ones too")
    chosen = parser.parse_args()
    if chosen.count < 1 or chosen.workers < 1:
        parser.error("--count and --workers must be positive")
    return chosen


def main() -> int:
    chosen = options()
    suit_computer_algebra()
    # The workers inherit it. It fixes the order of SymPy's sets, so that a fault can be repeated.
    os.environ["PYTHONHASHSEED"] = "0"
    indices = chosen.only or generated.indices(chosen.count, chosen.families)
    by_family: dict[str, list[Result]] = defaultdict(list)
    for result in results(chosen.seed, indices, chosen.workers):
        by_family[generated.family_of(result.index).__name__].append(result)
        is_weak = result.mark is Mark.UNDECIDED or result.seconds > SLOW_SECONDS
        if chosen.only or result.mark in FAULTS or (chosen.verbose and is_weak):
            print(described(chosen.seed, result), flush=True)
    everything = [result for found in by_family.values() for result in found]
    Console(width=110).print(table(by_family | {"all": everything}))
    faults = sum(result.mark in FAULTS for result in everything)
    decided = sum(result.mark is Mark.RIGHT for result in everything) / len(everything)
    print(f"Seed {chosen.seed}: {faults} faults, and {decided:.1%} decided.")
    return int(faults > 0 or decided < LEAST_DECIDED)


if __name__ == "__main__":
    sys.exit(main())
