"""The drill's faults, one after another, each once the mesh has got over the last."""

import random
import time
import urllib.request
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from prometheus_client.parser import text_string_to_metric_families

from loadtest.alert_scoring import Due
from loadtest.rig import Mesh, note, require, wait_for
from loadtest.scoring import Sample
from loadtest.subscriber import Received
from loadtest.tap import Tapped
from roadmesh.domain.period import Period
from roadmesh.query.remote import RemoteQueries
from roadmesh.runtime.topics import DEAD_LETTERS, FRAME_INFO, OBJECTS, PASSES, SIGHTINGS, TRACKS
from roadmesh.v1 import records_pb2 as pb
from stack import Component, Stack
from stack.service import Service

RECOVERY_S = 120
_CHECKPOINT_S = 2


class Heard:
    """What the topics have said so far."""

    topics = (FRAME_INFO, TRACKS, SIGHTINGS, OBJECTS, PASSES, DEAD_LETTERS)

    def __init__(self, due: Due) -> None:
        self.due = due
        self.samples: dict[str, list[Sample]] = defaultdict(list)
        self.open_tracks: set[tuple[str, str]] = set()
        self.streams: set[str] = set()
        self.ended: set[str] = set()
        """The streams that recognize has finished."""
        self.watched: set[str] = set()
        """Those that watch has finished."""
        self.final: set[str] = set()
        """Ids of sightings."""
        self.dead_letters = 0

    def take(self, record: Tapped) -> None:
        value, marker = record.value, record.value.marker
        if record.topic is FRAME_INFO:
            self.streams.add(record.stream)
            if marker.kind == pb.Marker.KIND_END_OF_FRAME:
                sample = Sample(value.time_ms / 1000, record.stream, marker.status == pb.FRAME_STATUS_GAP)
                self.samples[record.camera].append(sample)
        elif record.topic is TRACKS and value.end_of_track:
            self.open_tracks.discard((record.stream, record.key))
        elif record.topic is TRACKS and value.confirmed:
            self.open_tracks.add((record.stream, record.key))
        elif record.topic is SIGHTINGS and marker.kind == pb.Marker.KIND_END_OF_STREAM:
            self.ended.add(record.stream)
        elif record.topic is SIGHTINGS and value.state == pb.SightingRecord.STATE_FINAL:
            self.final.add(value.id)
        elif record.topic is OBJECTS:
            self.due.take(record.camera, record.stream, value)
        elif record.topic is PASSES and marker.kind == pb.Marker.KIND_END_OF_STREAM:
            self.watched.add(record.stream)
        elif record.topic is DEAD_LETTERS and not marker.kind:
            self.dead_letters += 1


@dataclass(frozen=True)
class Fault:
    name: str
    open_tracks: int
    began_s: float
    back_s: float
    """When the process served again."""
    recovered_s: float | None
    """When every camera had a searchable sighting that began after the fault. None if one never did."""
    blinds: bool
    """It keeps live video from reaching ingest's spool."""


def inflict(
    stack: Stack,
    mesh: Mesh,
    heard: Heard,
    cameras: Collection[str],
    second: Service,
    alerts: Sequence[Received],
) -> Iterator[Fault]:
    """Stops at a fault that the mesh does not get over. `second` is a replica that is not yet running."""
    draw = random.Random(0)

    def flowing(since_s: float) -> bool:
        # A new connection each time, since gRPC backs off from a server that was down.
        with RemoteQueries(mesh.server("query")) as queries:
            found = queries.sightings(period=Period(from_ms=round(since_s * 1000)))
            return {sighting.camera for sighting in found if sighting.plate} >= set(cameras)

    def await_alert() -> None:
        """No checkpoint is likely to cover it yet, so a watch that is killed now must raise it again."""
        before = len(alerts)
        require("an alert", lambda: len(alerts) > before, RECOVERY_S, every_s=0.01)

    blinding = (mesh.running("ingest"), stack.mediamtx)
    # The worker has its turn afterwards, with a task in hand.
    live = (one for one in mesh.services if one is not mesh.running("worker"))
    victims: Sequence[Component] = (*live, *stack.usual)
    plan: list[tuple[str, Callable[[], None], bool]] = [
        *((f"kill -9 {one.name}", partial(crash, one), one in blinding) for one in victims),
        (f"a second {','.join(second.services)}", partial(_join, second), False),
        ("back to one", second.stop, False),
    ]
    require("the first sightings", partial(flowing, 0))
    for name, strike, blinds in plan:
        time.sleep(draw.uniform(0, _CHECKPOINT_S / 2))
        if name == f"kill -9 {mesh.running('watch').name}":
            await_alert()
        require("a vehicle in view", lambda: heard.open_tracks, every_s=0.05)
        open_tracks, began_s = len(heard.open_tracks), time.time()
        note(name)
        strike()
        back_s = time.time()
        recovered = wait_for(partial(flowing, began_s), RECOVERY_S, every_s=0.5)
        yield Fault(name, open_tracks, began_s, back_s, time.time() if recovered else None, blinds)
        if not recovered:
            return


def crash(component: Component, meanwhile: Callable[[], object] = lambda: None) -> None:
    if not component.running:
        raise RuntimeError(f"{component.name} has ended by itself; see {component.log}")
    component.kill()
    meanwhile()
    time.sleep(1)
    component.start()


def _join(replica: Service) -> None:
    def has_worked() -> bool:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{replica.metrics_address}/metrics", timeout=30) as page:
            families = text_string_to_metric_families(page.read().decode())
        return any(s.value for f in families if f.name == "roadmesh_stage_records" for s in f.samples)

    replica.start()
    require("the second replica to take over a camera", has_worked, RECOVERY_S)
