"""Notices when a relation between two objects may have changed, for all the queries that have it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from roadmesh.watch.engine.predicates import INDEX
from roadmesh.watch.engine.thing import Thing


class Changes:
    """Follows one attribute of the objects that stand for one of `bits`."""

    def __init__(self, name: str, bits: int) -> None:
        self.bits = bits
        self._index = INDEX[name]
        self._values: dict[Thing, Any] = {}

    def changed(self, things: Iterable[Thing]) -> Iterator[Thing]:
        values, index, bits = self._values, self._index, self.bits
        for thing in things:
            if thing.mask & bits and values.setdefault(thing, value := thing.seen[index]) != value:
                values[thing] = value
                yield thing

    def drop(self, thing: Thing) -> None:
        self._values.pop(thing, None)


class Ranking:
    """Keeps objects in the order of a number. A comparison of two changes only when one passes the other."""

    def __init__(self, name: str, steps: Mapping[int, int]) -> None:
        self.steps = list(steps.items())
        self.bits = 0
        for step, bits in self.steps:
            self.bits |= bits | bits << step
        self._index = INDEX[name]
        self._value_of: dict[Thing, float] = {}
        self._values: list[float] = []
        self._things: list[Thing] = []

    def passes(self, things: Iterable[Thing]) -> list[tuple[Thing, list[Thing]]]:
        """Each that moved, with those that it passed, reached or parted from."""
        value_of, values, ranked, bits, index = (
            self._value_of,
            self._values,
            self._things,
            self.bits,
            self._index,
        )
        result, last = [], len(values) - 1
        for thing in things:
            if not thing.mask & bits:
                continue
            new: Any = thing.seen[index]
            if (old := value_of.get(thing)) == new:
                continue
            value_of[thing] = new
            if old is not None:
                low, high = (old, new) if old < new else (new, old)
                first = bisect_left(values, low)
                if first == last or values[first + 1] > high:
                    values[first] = new
                    continue
                end = bisect_right(values, high, first)
                place = ranked.index(thing, first)
                del values[place], ranked[place]
                result.append((thing, ranked[first : end - 1]))
            else:
                last += 1
            place = bisect_left(values, new)
            values.insert(place, new)
            ranked.insert(place, thing)
        return result

    def drop(self, thing: Thing) -> None:
        if (value := self._value_of.pop(thing, None)) is not None:
            place = self._things.index(thing, bisect_left(self._values, value))
            del self._values[place], self._things[place]
