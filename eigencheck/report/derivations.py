"""Printing each link of a long derivation once, where a page must stay small."""

from collections.abc import Sequence

from ..verification.evidence import Step
from ..verification.records import EvidenceRecord
from .findings import Findings

# A derivation of at most this many steps is always printed whole.
_SHORT = 6


class Derivations:
    """A step's home is the named statement with the shortest derivation that has it."""

    def __init__(self, found: Findings) -> None:
        items = [item for claim in found.claims.values() if claim.named for item in claim.own_evidence]
        self._homes: dict[Step, str] = {}
        for item in sorted(items, key=lambda item: len(item.steps)):
            for step in item.steps:
                self._homes.setdefault(step, item.claim)

    def split(self, item: EvidenceRecord) -> tuple[list[str], Sequence[Step]]:
        """The claims whose steps it borrows, and the steps that are its own. The last is always its own."""
        steps = item.steps
        if len(steps) <= _SHORT:
            return [], steps
        homes = [self._homes[step] for step in steps[:-1]] + [item.claim]
        borrowed = list(dict.fromkeys(home for home in homes if home != item.claim))
        return borrowed, [step for step, home in zip(steps, homes, strict=True) if home == item.claim]
