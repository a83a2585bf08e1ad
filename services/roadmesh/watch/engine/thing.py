"""One object of a stream: the paper's fact base element."""

from collections.abc import Sequence
from typing import Any

from roadmesh.watch.engine.sieves import Narrowed, Stretch
from roadmesh.watch.observation import Observation


class Thing:
    __slots__ = (
        "calm", "due", "held", "id", "joints", "last", "mask",
        "open", "parts", "scales", "seen", "texts", "wide",
    )  # fmt: skip

    def __init__(self, seen: Observation, last: int) -> None:
        self.id = seen.id
        self.seen = seen
        self.last = last
        """The tick at which it was last detected. It is brought up to date when it leaves the picture."""
        self.mask = 0
        """The variables that it stands for now, as their rules have been told."""
        self.held = 0
        """The variables that it has stood for, and whose queries still remember it."""
        self.due: int | None = None
        """When the next of those may forget it."""
        self.reset()

    def reset(self) -> None:
        """All premises are then asked again at its next detection."""
        self.texts: Any = None
        self.parts: list[int] = []
        """The answer of each steady sieve."""
        self.scales: Sequence[Narrowed] = ()
        """The thresholds of the alternatives that its text allows."""
        self.calm: list[Stretch] = []
        """By attribute, the stretch that it lay in. While all stay there, no premise changes."""
        self.joints: dict[int, tuple[Any, int]] = {}
        self.open = 0
        """The alternatives that its text allows, but for queries that are done with it."""
        self.wide = -1
        """Those of them that its numbers allowed too, at its last detection."""
