"""From the spool to a real broker."""

import threading
from collections import defaultdict
from functools import partial

import pytest

from roadmesh.ingest.forwarder import Forwarder
from roadmesh.ingest.orphans import end_orphans
from roadmesh.ingest.spool import Spool
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.directory import INGEST, Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.log import Run
from roadmesh.runtime.source import committed
from roadmesh.runtime.topics import CUT_SHORT, END_OF_STREAM, SEGMENTS
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.ingest.footage import segment
from tests.support import eventually

PLACE = Place("town", 0)


class Site:
    def __init__(self, admin, registry, spool):
        self.admin, self.registry, self.spool = admin, registry, spool

    def forward(self):
        """As a process that starts, sends a batch and stops."""
        (stop := threading.Event()).set()
        Forwarder(self.spool, self.admin, self.registry, 60).run(stop, lambda: None)

    def streams(self):
        """Each camera's, oldest first, as their segments' times and their markers."""
        found = defaultdict(list)
        with KafkaLog(self.admin, PLACE) as log:
            log.directory.catch_up()
            for stream in sorted(
                (x.records[INGEST] for x in log.directory.listings.values()), key=lambda s: s.opened_ms
            ):
                records = committed(log, Run(stream.camera, stream.stream, {}), SEGMENTS)
                found[stream.camera].append([record.marker or record.time_ms for record in records])
        return found


@pytest.fixture
def site(kafka, tmp_path):
    with (
        Cluster(kafka.model_copy(update={"cameras_per_group": 1})) as cluster,
        Admin(cluster, 1) as admin,
        KafkaRegistry(admin) as registry,
        Spool(tmp_path, 10**8) as spool,
    ):
        registry.change(
            lambda cameras: cameras.update({n: CameraRecord(group="town") for n in ("gate", "yard")})
        )
        yield Site(admin, registry, spool)


def test_crash_between_the_commit_and_trimming_the_spool_sends_nothing_twice(site, monkeypatch):
    gate, yard = site.spool.live("gate"), site.spool.live("yard")
    gate.add(segment(1000)), yard.add(segment(1100, size=3_000_000))
    with monkeypatch.context() as patch:
        patch.setattr(site.spool, "trim", lambda _: None)
        site.forward()
    gate.add(segment(2000)), gate.end()
    site.forward()
    assert site.streams() == {"gate": [[1000, 2000, END_OF_STREAM]], "yard": [[1100]]}
    assert site.spool.used_bytes == 0


def test_dead_ingests_stream_is_ended_and_what_it_had_spooled_is_not_lost(site):
    feed = site.spool.live("gate")
    feed.add(segment(1000))
    site.forward()
    feed.add(segment(2000))
    with Crew(Health()) as crew:
        crew.start("", "", partial(end_orphans, site.admin, lambda: [PLACE], 0.5, working=lambda: None))
        eventually(lambda: site.streams()["gate"] == [[1000, CUT_SHORT]])
    site.forward()
    feed.add(segment(3000))
    site.forward()
    assert site.streams()["gate"] == [[1000, CUT_SHORT], [2000, 3000]]


def test_video_of_a_removed_camera_holds_up_no_other(site, caplog):
    site.spool.live("gone").add(segment(1000)), site.spool.live("gate").add(segment(1000))
    site.forward()
    assert site.streams() == {"gate": [[1000]]}
    assert "'gone' was removed" in caplog.text
