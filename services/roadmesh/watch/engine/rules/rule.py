"""What the engine tells a rule, and asks of it."""

import gc
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

from roadmesh.watch.engine.limits import Budget, Limits
from roadmesh.watch.engine.network import Network, Plan
from roadmesh.watch.engine.thing import Thing
from roadmesh.watch.observation import Match, Observation, as_match

_MANY = 300


@dataclass(slots=True)
class Frame:
    tick: int
    rows: Sequence[Observation]
    network: Network
    masks: Sequence[int] | None
    """By row, in a frame that has an id twice."""
    matches: list[Match]


def paired(
    key: str, tick: int, seen: Observation, others: Sequence[Observation], is_second: bool
) -> Iterable[Match]:
    """One object's matches with each of the others, made without a Python loop."""
    pairs = zip(others, repeat(seen)) if is_second else zip(repeat(seen), others)
    matches = map(as_match, zip(repeat(key), repeat(tick), pairs, repeat(None)))
    if len(others) < _MANY or not gc.isenabled():
        return matches
    # Python 3.11 would look for cycles again and again meanwhile, which costs more than making them.
    gc.disable()
    try:
        return list(matches)
    finally:
        gc.enable()


class Rule(ABC):
    """Within a frame it hears first what has expired, then what has changed, and is then settled."""

    def __init__(self, plan: Plan, limits: Limits) -> None:
        self.plan = plan
        self.budget = Budget(limits)

    @abstractmethod
    def enter(self, variable: int, thing: Thing) -> None:
        """The object now meets the variable's own conditions."""

    def leave(self, variable: int, thing: Thing, tick: int) -> None:  # noqa: B027
        """It no longer does."""

    def forget(self, thing: Thing) -> None:  # noqa: B027
        """It is no longer live. If its id comes again, that is another object."""

    def reconsider(self, objects: Mapping[int, Thing]) -> None:  # noqa: B027
        """A relation may have changed for these, which are by variable."""

    @abstractmethod
    def settle(self, frame: Frame) -> bool:
        """Adds the frame's matches, or raises LimitError. True asks to be settled in the next frame too."""

    def close(self, tick: int | None) -> list[Match]:
        """There is no video up to this tick, or ever again."""
        return []

    @abstractmethod
    def dump(self) -> Any:
        """JSON values, with objects by id."""

    @abstractmethod
    def load(self, state: Any, things: Mapping[str, Thing]) -> None: ...


class Reported:
    """Combinations of objects. Those with one that has been forgotten are swept out in bulk."""

    def __init__(self) -> None:
        self.serials: dict[Thing, int] = {}
        self.combinations: set[tuple[int, ...]] = set()
        self._next = 0
        self._sweep_at = 256

    def admit(self, thing: Thing) -> None:
        if thing not in self.serials:
            self.serials[thing], self._next = self._next, self._next + 1

    def check(self, budget: Budget) -> None:
        # A sweep must free some room, or a query just under its limit would sweep in every frame.
        count = len(self.combinations)
        if count > self._sweep_at or count + len(self.serials) > budget.limits.state * 1.25:
            self._sweep()
            budget.check_state(self._size())

    def dump(self) -> Any:
        self._sweep()
        return [{thing.id: serial for thing, serial in self.serials.items()}, list(self.combinations)]

    def load(self, state: Any, things: Mapping[str, Thing]) -> None:
        self.serials = {things[id]: serial for id, serial in state[0].items()}
        self.combinations = set(map(tuple, state[1]))
        self._next = max(self.serials.values(), default=0) + 1

    def _size(self) -> int:
        return len(self.combinations) + len(self.serials)

    def _sweep(self) -> None:
        self.combinations = set(filter(set(self.serials.values()).issuperset, self.combinations))
        self._sweep_at = len(self.combinations) + self._size() + 256
