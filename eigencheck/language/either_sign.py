"""Ω and Θ as an author types them. Conventions differ on whether they fix the sign."""

from dataclasses import dataclass

from .statements import Growth


@dataclass(frozen=True)
class EitherSign(Growth):
    """It holds only if it does with its signs, and is refuted only if it fails for the absolute values."""
