"""An author's own claims as pytest tests."""

import os
import sys
from functools import cache
from pathlib import Path


def as_tests(file: str | os.PathLike[str]) -> object:
    """A pytest test for each claim in `file`, whose path starts from the folder of the calling module.

    Give the result a name that starts with `test_`. A test passes only if its claim holds as printed.
    """
    import pytest

    from .check_result import explained
    from .papers import catalogue
    from .verification import runner
    from .verification.pool import Pool
    from .verification.verdicts import DONE, Verdict, exit_code
    from .verification.witness import Run

    listed = catalogue(str(Path(sys._getframe(1).f_code.co_filename).parent / file))

    @cache
    def pool(config: pytest.Config) -> Pool:
        """One for all the tests, so that its workers start once."""
        config.add_cleanup((shared := Pool(runner.TIME_LIMITS["quick"])).__exit__)
        return shared

    @pytest.mark.parametrize("claim_id", [claim.id for claim in listed.select()])
    def test(claim_id: str, pytestconfig: pytest.Config) -> None:
        report = runner.verify(listed, [claim_id], Run(), pool(pytestconfig))
        claim = next(each for each in report.claims if each.id == claim_id)
        if exit_code(claim.verdict, claim.disagreement) != DONE:
            heading = f"{listed.claims[claim_id].location}: {claim.verdict}: {claim.title}"
            pytest.fail("\n".join([heading, *explained(claim)]), pytrace=False)
        if claim.verdict is not Verdict.HOLDS:
            pytest.skip(claim.reason or "It is a definition.")

    return test
