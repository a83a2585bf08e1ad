"""The read rate, for Prometheus."""

from collections.abc import Iterable

from prometheus_client import Counter

from roadmesh.runtime.topics import Record
from roadmesh.v1 import records_pb2 as pb

_SIGHTINGS = Counter("roadmesh_sightings", "Finished sightings, by whether a plate was read.", ["outcome"])
_READ, _UNREAD, _COUNTED = map(_SIGHTINGS.labels, ("read", "unread", "counted"))


def note_revisions(revisions: Iterable[Record[pb.SightingRecord]], reads_plates: bool) -> None:
    for record in revisions:
        if record.value.state == pb.SightingRecord.STATE_FINAL:
            (_READ if record.value.plate else _UNREAD if reads_plates else _COUNTED).inc()
