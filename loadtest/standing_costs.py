"""What the engine costs, in CPU seconds, against the plain evaluator and against itself."""

import gc
import math
import random
import time
import tracemalloc
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from loadtest.reevaluation import Frame, Reevaluation
from loadtest.standing_stream import Stream
from roadmesh.watch.engine.engine import Engine
from roadmesh.watch.engine.limits import FILE
from roadmesh.watch.engine.network import Network
from roadmesh.watch.language.tree import Clock, Query
from roadmesh.watch.observation import Match, Observation

Queries = Mapping[str, Query]
_TURN_FRAMES = 200


class _Evaluator(Protocol):
    def frame(self, tick: int, rows: Sequence[Observation], /) -> list[Match]: ...


@dataclass
class Cost:
    cpu_s: float = 0
    frames: int = 0
    events: int = 0
    matches: int = 0

    @property
    def events_per_s(self) -> float:
        return self.events / self.cpu_s

    @property
    def per_event_or_match_s(self) -> float:
        return self.cpu_s / (self.events + self.matches)


def _engines(stream: Stream, queries: Queries) -> Callable[[], Engine]:
    network = Network(queries, Clock.of_file(stream.fps))
    return lambda: Engine(network, FILE)


def _turns(stream: Stream) -> Iterator[list[Frame]]:
    """The collector runs, but not over the input, which one rival would pay for by chance."""
    gc.collect()
    gc.freeze()
    try:
        frames = iter(stream.frames())
        while turn := list(islice(frames, _TURN_FRAMES)):
            yield turn
    finally:
        gc.unfreeze()


def _time(
    evaluator: _Evaluator, turn: Sequence[Frame], cost: Cost, take: Callable[[list[Match]], object] = len
) -> None:
    matches, began_s = 0, time.process_time()
    for frame, rows in turn:
        if found := evaluator.frame(frame, rows):
            matches += len(found)
            take(found)
    cost.cpu_s += time.process_time() - began_s
    cost.frames += len(turn)
    cost.events += sum(len(rows) for _, rows in turn)
    cost.matches += matches
    if isinstance(evaluator, Engine) and evaluator.faults:
        raise RuntimeError(f"the engine dropped queries, so its time means nothing: {evaluator.faults}")


def costs(stream: Stream, rivals: Sequence[Queries], budget_s: float = math.inf) -> list[Cost]:
    """They take short turns, so that a busy machine slows all alike. One over budget stops all."""
    makers, totals = [_engines(stream, queries) for queries in rivals], [Cost() for _ in rivals]
    draw = random.Random(0)
    for _ in range(stream.rounds):
        runners = [(make(), cost) for make, cost in zip(makers, totals, strict=True)]
        for turn in _turns(stream):
            draw.shuffle(runners)  # The first brings the frames into the cache.
            for engine, cost in runners:
                _time(engine, turn, cost)
            if any(cost.cpu_s > budget_s for cost in totals):
                return totals
    return totals


def against_reevaluation(stream: Stream, queries: Queries) -> tuple[Cost, Cost, int]:
    """The engine's cost, the plain evaluator's, and how many matches only one of them gave."""
    make, fast, slow, wrong = _engines(stream, queries), Cost(), Cost(), 0
    for _ in range(stream.rounds):
        engine, plain = make(), Reevaluation(queries, stream.fps)
        for turn in _turns(stream):
            found, due = _matches(engine, turn, fast), _matches(plain, turn, slow)
            wrong += (found - due).total() + (due - found).total()
            del found, due
    return fast, slow, wrong


def _matches(evaluator: _Evaluator, turn: Sequence[Frame], cost: Cost) -> Counter[object]:
    matches: list[Match] = []
    _time(evaluator, turn, cost, matches.extend)
    return Counter((match.query, match.tick, *match.objects) for match in matches)


def peak_kb(stream: Stream, queries: Queries) -> float:
    """Of all that Python allocates while the stream runs, which leaves out the network."""
    make = _engines(stream, queries)
    gc.collect()
    tracemalloc.start()
    try:
        engine = make()
        for frame, rows in stream.frames():
            engine.frame(frame, rows)
        return tracemalloc.get_traced_memory()[1] / 1024
    finally:
        tracemalloc.stop()
