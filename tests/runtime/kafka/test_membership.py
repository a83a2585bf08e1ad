from contextlib import contextmanager
from functools import partial

from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.directory import Place
from roadmesh.runtime.kafka.membership import Membership
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.kafka.writer import Writer
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.runtime.kafka.brokers import open_admin
from tests.support import eventually


def test_replicas_share_the_places_of_the_groups_that_have_cameras(kafka):
    town, port = ({Place(group, 0), Place(group, 1)} for group in ("town", "port"))
    with open_admin(kafka, partitions=2) as admin, KafkaRegistry(admin) as registry:

        @contextmanager
        def replica():
            membership = Membership(admin, registry, "track")
            with Crew(Health()) as crew:
                crew.start("", "", partial(membership.run, working=lambda: None))
                yield membership

        with replica() as first:
            registry.change(lambda cameras: cameras.update(gate=CameraRecord(group="town")))
            eventually(lambda: first.places == town)
            assert first.used() == set()
            with Writer(admin.cluster, "ingest") as writer:
                writer.commit([Message(admin.streams_topic("town"), 1, "monday/ingest", b"")])
            eventually(lambda: first.used() == {Place("town", 1)})
            with replica() as second:
                registry.change(lambda cameras: cameras.update(quay=CameraRecord(group="port")))
                eventually(lambda: len(first.places) == 2 and first.places | second.places == town | port)
                assert admin.replicas("track") == 2
            eventually(lambda: first.places == town | port)
            registry.change(lambda cameras: cameras.pop("gate"))
            eventually(lambda: first.places == port)
