"""What one query may cost on one stream."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limits:
    """A step is one object that is tried in a combination."""

    state: int
    """Objects, combinations and distinct values that it remembers."""
    steps_at_once: int
    steps_per_frame: int
    """On average."""
    steps_per_match: int


LIVE = Limits(state=100_000, steps_at_once=200_000, steps_per_frame=5000, steps_per_match=50)
"""A match becomes an alert, which costs far more than finding it."""
FILE = Limits(state=5_000_000, steps_at_once=10_000_000, steps_per_frame=2_000_000, steps_per_match=1)


class LimitError(Exception):
    """The message is for the query's owner."""


class Budget:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.left = limits.steps_at_once
        self._frame = 0

    def refill(self, frame: int) -> None:
        self.left += (frame - self._frame) * self.limits.steps_per_frame
        self._frame = frame
        if self.left > self.limits.steps_at_once:
            self.left = self.limits.steps_at_once

    def spend(self, steps: int) -> None:
        self.left -= steps
        if self.left < 0:
            raise LimitError(
                "it tries or matches too many combinations of objects; "
                "give each object narrower conditions, or shorten the window"
            )

    def check_state(self, size: int) -> None:
        if size > self.limits.state:
            raise LimitError(
                f"it would have to remember over {self.limits.state:,} objects, combinations or values; "
                "narrow its conditions, or shorten the window"
            )
