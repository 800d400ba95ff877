"""A line on standard error with the share done and the time left."""

import sys
from datetime import timedelta
from time import monotonic

# A run that ends sooner shows nothing.
QUIET_SECONDS = 3.0
LOG_SECONDS = 10.0


class ProgressLine:
    """Call it with the fraction done. It rewrites one line on a terminal, and adds a few lines to a log."""

    def __init__(self) -> None:
        self._start: tuple[float, float] | None = None
        self._due, self._shown = monotonic() + QUIET_SECONDS, False

    def __call__(self, done: float) -> None:
        now, terminal = monotonic(), sys.stderr.isatty()
        # A resumed run's saved trials must not count towards its speed.
        self._start = started, done_before = self._start or (now, done)
        if done == 1:
            print("\r\x1b[K" * (terminal and self._shown), end="", file=sys.stderr)
        elif now >= self._due:
            text = f"simulating: {done:.0%} done"
            if done > done_before:
                left = (now - started) * (1 - done) / (done - done_before)
                text += f", about {timedelta(seconds=round(left))} left"
            print(f"\r{text}\x1b[K" if terminal else text + "\n", end="", file=sys.stderr, flush=True)
            self._due, self._shown = now + LOG_SECONDS * (not terminal), True
