"""The watch service as a process on Kafka and Cassandra, killed in mid-stream."""

import signal

from roadmesh.config import Config
from roadmesh.config.rpc import Server as Remote
from roadmesh.mesh.parts import Parts
from roadmesh.rpc import channel
from roadmesh.runtime import wire
from roadmesh.runtime.kafka.directory import INGEST, Place
from roadmesh.runtime.kafka.log import KafkaLog
from roadmesh.runtime.log import Checkpoint
from roadmesh.runtime.topics import OBJECTS
from roadmesh.v1.mesh_pb2 import CameraRecord
from tests.access.sites import Connection
from tests.mesh.conftest import site  # noqa: F401
from tests.support import eventually
from tests.watch.lists.filling import fill
from tests.watch.rig import Film, car
from tests.watch.standing.asking import ELSEWHERE, RED, add, alerts, raised

SEQ = """SELECT SEQ(Object[1], Object[2]) FROM Data_stream
    WHERE Object[1].color = "red" AND Object[2].label = "person" WITHIN_TIME_WINDOW = 1 minute"""


def test_killed_watch_goes_on_from_its_checkpoint_and_raises_each_alert_once(site, kafka, cassandra):  # noqa: F811
    small = {"cameras_per_group": 1, "cameras_per_consumer": 1, "takeover_s": 2}
    site.configure(kafka=kafka.model_copy(update=small), cassandra=cassandra)
    film = Film(config := Config.load(site.config))
    with Parts(config) as parts:
        parts.registry.change(lambda cameras: cameras.update(gate=CameraRecord()))
        fill(parts.store, "stolen", ["AB123CD", "XY987ZZ"])
        (address,) = site.serve("watch")
        place = Place.of(parts.registry.cameras()["gate"])
        with KafkaLog(parts.admin, place) as log, channel(Remote(address=address)) as to_watch:

            def publish():
                log.commit(film.run, INGEST, list(map(wire.encode, film.records)), Checkpoint())
                film.records.clear()

            add(watch := Connection(to_watch, ()), "seq", SEQ)
            next(tried := watch.open("TryQuery", [{"text": f"{RED} LIMIT 1", "live": True}]))
            log.announce(film.run, [INGEST], [OBJECTS])
            parked = car("a", color="red", plate="AB123CD")
            film.show(parked, seconds=2)
            publish()
            assert [match.objects[0].id for answer in tried for match in answer.matches] == ["a"]
            state = parts.admin.state_topic(place.group, "watch")
            eventually(lambda: alerts(parts) and parts.admin.end_offsets([state], place.partition)[state])
            film.show(parked, car("b", ELSEWHERE, plate="XY987ZZ"))
            publish()
            eventually(lambda: len(alerts(parts)) == 2)
            site.stop(signal.SIGKILL)
            film.show(car("broken", plate="AB123CD"), seconds=1).show(
                car("p", ELSEWHERE, label="person")
            ).close()
            publish()
            site.serve("watch")
            listings = log.directory
            eventually(
                lambda: listings.follow(0.1) and listings.listings[film.run.stream].is_finished_by("watch")
            )
        assert raised(parts) == [("stolen", "a"), ("stolen", "b"), ("seq", "a", "p")]
    assert site.stop() == [0]
    assert "Traceback" not in site.log and "AB123CD" not in site.log
