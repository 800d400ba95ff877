"""What the runner asks of a witness."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from .evidence import Evidence, Kind

if TYPE_CHECKING:
    from ..language.statements import Statement

Profile = Literal["quick", "paper"]
Device = Literal["auto", "cpu", "gpu"]


@dataclass(frozen=True)
class Run:
    """`data` is a folder of image data sets. With `brief`, only the outcome matters: skip plots and
    tables. `device` is where simulations run."""

    profile: Profile = "quick"
    seed: int = 0
    data: Path | None = None
    brief: bool = False
    device: Device = "auto"


@dataclass(frozen=True)
class Witness:
    """`applies` is cheap and says whether `judge` has a check for the statement.

    `describe` gives what the report should say of how it ran, such as the device.
    """

    kind: Kind
    applies: Callable[["Statement"], bool]
    judge: Callable[["Statement", Run], Evidence]
    describe: Callable[[], Mapping[str, str]] = field(default=dict)
