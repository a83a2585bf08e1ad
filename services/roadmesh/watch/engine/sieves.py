"""A sieve holds every premise that reads one attribute, and says which queries a value rules out.

It answers with a mask: an integer with a bit for each alternative of each query's variable. So the cost of a
change hardly depends on the number of queries.
"""

import math
import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

from roadmesh.domain.patterns import near_patterns
from roadmesh.watch.engine.predicates import INDEX, Test, compiled
from roadmesh.watch.language import tree
from roadmesh.watch.observation import KINDS, Kind, Lists, Observation, observe

_UNKNOWN = observe("", 0, None, None, None)
_CLUE_CHARS = 8

Stretch = tuple[int, float, float]
"""An attribute's index, and two neighbouring thresholds."""
Narrowed = tuple[int, list[float], list[tuple[int, Stretch]]]
"""An attribute's index, its thresholds, and the stretches that they cut, each after its mask."""


class Sieve:
    """This one tries each premise. It serves those that read several attributes."""

    def __init__(
        self, names: tuple[str, ...], premises: Mapping[tree.Condition, int], bits: int, lists: Lists | None
    ) -> None:
        """`premises` gives the bits that need each. No bit needs two. `bits` is all of the network's."""
        self.names, self.premises = names, premises
        self.indexes = tuple(INDEX[name] for name in names)
        self.needed_by = sum(premises.values())
        self._tests = [(compiled(premise, lists), needed_by) for premise, needed_by in premises.items()]
        self._others = bits ^ self.needed_by

    def mask(self, seen: Observation) -> int:
        objects = (seen,)
        return self._others + sum(bits for test, bits in self._tests if test(objects))


class Scale(Sieve):
    """For a number. Its thresholds cut the line into stretches, within which no premise changes."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        (name,), flips = self.names, defaultdict[float, int](int)
        lowest = super().mask(_having(name, -math.inf))
        for premise, (test, bits) in zip(self.premises, self._tests, strict=True):
            held = bool(lowest & bits)
            for edge in sorted({e for n in _numbers(premise) for e in (n, math.nextafter(n, math.inf))}):
                if test((_having(name, edge),)) != held:
                    flips[edge], held = flips[edge] | bits, not held
        self.edges, self.masks = sorted(flips), [lowest]
        for edge in self.edges:
            self.masks.append(self.masks[-1] ^ flips[edge])
        self._flips = sorted(flips.items())
        self._unknown = super().mask(_UNKNOWN)

    def mask(self, seen: Observation) -> int:
        value: Any = seen[self.indexes[0]]
        return self._unknown if value is None else self.masks[bisect(self.edges, value)]

    def narrowed(self, bits: int) -> Narrowed:
        """With only the thresholds that matter to these bits, so that a search takes a step or two."""
        kept = [number for number, (_, flipped) in enumerate(self._flips) if flipped & bits]
        masks = [self.masks[0], *(self.masks[number + 1] for number in kept)]
        index, edges = self.indexes[0], [self.edges[number] for number in kept]
        stretches = ((index, low, high) for low, high in pairwise([-math.inf, *edges, math.inf]))
        return index, edges, list(zip(masks, stretches, strict=True))


class Lexicon(Sieve):
    """For text. A premise is tried only on a value that contains one of its clues."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._usual = self._others
        self._always: list[tuple[Test, int]] = []
        self._by_whole, self._by_part = (defaultdict[str, list[int]](list) for _ in range(2))
        for number, (premise, (test, bits)) in enumerate(zip(self.premises, self._tests, strict=True)):
            clues = list(_clues(premise))
            if ("", False) in clues:
                self._always.append((test, bits))
                continue
            self._usual |= bits if _holds_without_clues(premise) else 0
            for clue, is_whole in clues:
                (self._by_whole if is_whole else self._by_part)[clue].append(number)
        self._lengths = sorted({len(clue) for clue in self._by_part})
        self._unknown = super().mask(_UNKNOWN)

    def mask(self, seen: Observation) -> int:
        value: Any = seen[self.indexes[0]]
        if not value:
            return self._unknown
        suspects = set[int]()
        for text in (value,) if isinstance(value, str) else value:
            suspects.update(self._by_whole.get(text, ()))
            for length in self._lengths:
                for start in range(len(text) - length + 1):
                    suspects.update(self._by_part.get(text[start : start + length], ()))
        mask, objects = self._usual, (seen,)
        for test, bits in (*self._always, *map(self._tests.__getitem__, suspects)):
            mask = mask | bits if test(objects) else mask & ~bits
        return mask


def sieve(
    names: tuple[str, ...], premises: Mapping[tree.Condition, int], bits: int, lists: Lists | None
) -> Sieve:
    kind = Sieve if len(names) != 1 else Scale if KINDS[names[0]] is Kind.NUMBER else Lexicon
    return kind(names, premises, bits, lists)


def _having(name: str, value: Any) -> Observation:
    return _UNKNOWN._replace(**{name: value})


def _numbers(condition: tree.Condition) -> Iterator[float]:
    for premise in tree.premises(condition):
        if isinstance(premise, tree.In):
            yield from map(float, premise.values)
        elif isinstance(premise, tree.Compare) and not isinstance(premise.other, tree.Attribute):
            yield float(premise.other)


def _clues(condition: tree.Condition) -> Iterator[tuple[str, bool]]:
    """Each with whether it must be the whole value. Every value contains the empty one."""
    for premise in tree.premises(condition):
        match premise:
            case tree.Compare(_, "=" | "!=", str(text)):
                yield text, True
            case tree.In(_, values):
                yield from ((str(value), True) for value in values)
            case tree.Like(_, pattern):
                yield _longest_run(pattern), False
            case tree.Near(_, str(key)):
                yield from ((_longest_run(pattern.glob), False) for pattern in near_patterns(key))
            case tree.IsNull():
                pass
            case _:
                yield "", False


def _longest_run(pattern: str) -> str:
    before_sets = pattern.partition("[")[0]
    return max(re.split(r"[?*]", before_sets), key=len)[:_CLUE_CHARS]


def _holds_without_clues(condition: tree.Condition) -> bool:
    match condition:
        case tree.And(parts):
            return all(map(_holds_without_clues, parts))
        case tree.Or(parts):
            return any(map(_holds_without_clues, parts))
        case tree.Not(part):
            return not _holds_without_clues(part)
    return isinstance(condition, tree.Compare) and condition.operator == "!="
