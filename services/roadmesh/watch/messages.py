"""Matches as the messages of alerts.proto and watch.proto."""

from google.protobuf.struct_pb2 import Struct

from roadmesh.v1 import watch_pb2 as pb
from roadmesh.v1.alerts_pb2 import AlertObject
from roadmesh.watch.engine.logic import columns
from roadmesh.watch.language.tree import Query
from roadmesh.watch.observation import Match, Observation, shown


def to_object(seen: Observation) -> AlertObject:
    return AlertObject(
        id=seen.id,
        sighting=seen.sighting,
        camera=seen.camera,
        recording=seen.recording,
        time_ms=seen.tick,
        label=seen.label,
        color=seen.color,
        plate=seen.plate_text,
        confidence=seen.confidence,
        direction=seen.direction,
        box=() if seen.xmin is None else shown(seen, "box"),
    )


def to_values(query: Query, match: Match) -> Struct:
    values = Struct()
    values.update(columns(query, match.objects) if match.totals is None else match.totals)
    return values


def to_match(query: Query, match: Match, camera: str | None = None) -> pb.Match:
    """With no camera given, it is that of the object that came last."""
    if camera is None and match.objects:
        camera = max(match.objects, key=lambda seen: seen.tick).camera
    return pb.Match(
        time_ms=match.tick,
        camera=camera,
        objects=map(to_object, match.objects),
        values=to_values(query, match) or None,
    )
