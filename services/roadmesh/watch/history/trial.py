"""Tries a standing query on stored sightings. It raises no alert, and stores nothing."""

from collections.abc import Iterator
from dataclasses import replace

from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.domain.plurals import counted
from roadmesh.domain.times import format_time
from roadmesh.rpc.messages import PAGE
from roadmesh.store import Store
from roadmesh.store.planner import oldest_first
from roadmesh.store.search import Search
from roadmesh.v1 import watch_pb2 as pb
from roadmesh.watch.engine.limits import LimitError
from roadmesh.watch.engine.network import Network
from roadmesh.watch.history.across import Across
from roadmesh.watch.history.answerable import check_answerable
from roadmesh.watch.history.replay import Replay
from roadmesh.watch.language.tree import Clock, Query
from roadmesh.watch.messages import to_match
from roadmesh.watch.observation import Lists

_SEND_EVERY = 5000
"""Sightings read, so that a rare match need not wait for the end, and other callers get a turn."""
_PAGE_BYTES = 2**20  # A client takes messages of 4 MB, and a run's match lists all that is in view.


def try_query(
    store: Store, config: Config, query: Query, search: Search, lists: Lists | None = None
) -> Iterator[pb.TryQueryResponse]:
    """Matches oldest first, and in the last message a summary. Narrow the search to what the caller may see.

    It raises InputError at once for what history cannot answer, and later for a query that passes a limit.
    """
    check_answerable(query)
    network = Network({"": replace(query, limit=None)}, Clock.of_camera(config.sampled_fps), lists)
    search = replace(search, period=replace(search.period, present=not query.on_sightings))
    return _Trial(store, query, network, search).responses()


class _Trial:
    def __init__(self, store: Store, query: Query, network: Network, search: Search) -> None:
        self._query, self._sightings = query, oldest_first(store, search)
        self._runner = Across(network) if query.on_sightings else Replay(network, search.period)
        self._read = self._without_camera = self._matches = 0
        self._first_ms = self._last_ms = 0

    def responses(self) -> Iterator[pb.TryQueryResponse]:
        response, size = pb.TryQueryResponse(), 0
        try:
            for match in self._found():
                if match is not None:
                    response.matches.append(match)
                    self._matches, size = self._matches + 1, size + match.ByteSize()
                if self._matches == self._query.limit:
                    break
                if match is None or len(response.matches) == PAGE or size > _PAGE_BYTES:
                    yield response
                    response, size = pb.TryQueryResponse(), 0
        except LimitError as error:
            yield response
            raise InputError(f"the query was stopped at {format_time(self._last_ms)}: {error}") from None
        response.summary = self._summary()
        yield response

    def _found(self) -> Iterator[pb.Match | None]:
        """None now and then, as a pause."""
        for sighting in self._sightings:
            if not self._read:
                self._first_ms = sighting.time_ms
            self._read, self._last_ms = self._read + 1, sighting.time_ms
            self._without_camera += not sighting.camera
            yield from (to_match(self._query, *found) for found in self._runner.add(sighting))
            if self._read % _SEND_EVERY == 0:
                yield None
        yield from (to_match(self._query, *found) for found in self._runner.finish())

    def _summary(self) -> str:
        if not self._read:
            return "There are no sightings to try it on. Check the period and the camera."
        first, last = map(format_time, (self._first_ms, self._last_ms))
        matches = counted(self._matches, "match", "matches")
        sentences = [f"{matches} in {counted(self._read)}, first seen from {first} to {last}."]
        if self._matches == self._query.limit:
            sentences.append("It stopped at its LIMIT.")
        if not self._query.on_sightings:
            sentences.append(
                "Frames are not stored, so this is an estimate from each vehicle's stay, "
                "without people and bicycles."
            )
            if self._without_camera:
                sentences.append(
                    f"It left out {counted(self._without_camera)} with no camera, "
                    "which only a query FROM Sightings reads."
                )
        return " ".join(sentences)
