"""What `simulate` returns."""

from dataclasses import dataclass, field

from ..theory.arguments import Floats, Mask

COLUMNS = "n", "k", "ridge", "noise", "test", "test_sem", "train", "train_sem"


@dataclass(frozen=True, eq=False)
class Simulation:
    """Means over trials, with their standard errors, in the broadcast shape of the arguments.

    `test` includes σ². Where its true mean is infinite, so is `test`, and `infinite_mean` is true; where its
    true variance is, so is `test_sem`. `test_trials` and `train_trials` hold each trial's finite value,
    with the trials on a new first axis. One trial alone has NaN for its standard errors.
    """

    n: Floats
    k: Floats
    ridge: Floats
    noise: Floats
    test: Floats
    test_sem: Floats
    train: Floats
    train_sem: Floats
    infinite_mean: Mask
    test_trials: Floats = field(repr=False)
    train_trials: Floats = field(repr=False)
    trials: int
    seed: int
    device: str

    def to_dict(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in COLUMNS}
