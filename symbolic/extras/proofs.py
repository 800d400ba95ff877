"""What the models of our own results share."""

from collections.abc import Iterator

from ..asymptotics import Inconclusive
from ..model import Example, Model


class ProofModel(Model):
    """Its unknowns are only bounded, so a point of its domain is no counterexample. It can only prove."""

    useful_depth = 1

    def examples(self) -> Iterator[Example]:
        return iter(())


def require(verified: bool, what: str) -> None:
    if not verified:
        raise Inconclusive(f"it could not be verified that {what}")
