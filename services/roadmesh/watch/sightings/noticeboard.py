"""How streams that share no memory learn of each other's sightings."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from roadmesh.domain.plates import plate_key
from roadmesh.domain.sighting import Sighting
from roadmesh.rpc.messages import from_sighting, to_sighting
from roadmesh.store import Store
from roadmesh.store.notes import Lane, Note, Notes
from roadmesh.store.rules import Rules
from roadmesh.v1 import query_pb2 as pb
from roadmesh.watch.observation import Observation
from roadmesh.watch.sightings.seen import observed

MaySee = Callable[[str, str, str], bool]
"""Whether the query with this key may use this camera and recording."""


class Noticeboard:
    """Notes in the store, held to the erasures and amendments that sightings are held to."""

    def __init__(self, store: Store) -> None:
        self.rules = Rules(store.shelves)
        self._notes, self._retention_s = Notes(store.shelves), store.retention_s

    def post(self, sighting: Sighting, scope: str, lanes: Collection[Lane], keep_s: float) -> None:
        """In place of its earlier revision. With no lane, that is only taken down."""
        body = to_sighting(replace(sighting, source="")).SerializeToString()
        note = Note(sighting.id, sighting.time_ms, plate_key(sighting.plate or ""), body)
        self._notes.keep(note, scope, lanes, min(keep_s, self._retention_s))

    def read(
        self, key: str, may_see: MaySee, lane: Lane, first_ms: int, last_ms: int, most: int | None = None
    ) -> Iterator[Observation | None]:
        """Oldest first. None for each that has since been erased, moved in time or hidden from the query."""
        for body in self._notes.between(lane, first_ms, last_ms, most):
            sighting = from_sighting(pb.Sighting.FromString(body))
            now = self.rules.applied_to(sighting)
            if now and now.time_ms == sighting.time_ms and may_see(key, now.camera or "", now.recording):
                yield observed(now)
            else:
                yield None
