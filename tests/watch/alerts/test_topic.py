import threading

import pytest

from roadmesh.client.topics import Topics
from roadmesh.config import Config
from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.writer import Writer, send
from roadmesh.store import open_store
from roadmesh.store.alerts.log import AlertLog
from roadmesh.watch.alerts.followers import Followers
from roadmesh.watch.alerts.publisher import publish
from roadmesh.watch.alerts.raiser import Raiser
from tests.support import eventually
from tests.watch.alerts.rig import alert, read_on

COMMIT = Writer._commit


async def die_before_the_commit(writer, messages):
    await writer._producer.begin_transaction()
    await send(writer._producer, messages)
    raise OSError("killed")


async def die_after_the_commit(writer, messages):
    await COMMIT(writer, messages)
    raise OSError("killed")


def test_each_alert_is_published_once_across_crashes_and_rivals(kafka, tmp_path, monkeypatch):
    config = Config(data=tmp_path, kafka=kafka)
    with (
        open_store(config) as store,
        Cluster(kafka) as cluster,
        Admin(cluster, 7) as admin,
        Topics(config) as topics,
    ):
        add, never = Raiser(store, config).add, threading.Event()

        def published():
            return [(record.key, record.value) for record in topics.read(admin.alerts_topic)]

        for number, death in enumerate([die_before_the_commit, die_after_the_commit, die_before_the_commit]):
            add(alert(number, time_ms=5000))
            with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="killed"):
                patch.setattr(Writer, "_commit", death)
                publish(store, admin, never, lambda: None)

        def freeze_while_a_replica_takes_over():
            add(alert("frozen"))
            with Followers(store, config, Health(), admin):
                eventually(lambda: "frozen" in dict(published()))

        with pytest.raises(UnavailableError):
            publish(store, admin, never, freeze_while_a_replica_takes_over)
        assert published() == [(one.id, one) for one in read_on(AlertLog(store))]
        assert len(published()) == 4
        assert admin.kept_ms() == {admin.alerts_topic: 7 * 86_400_000 * 9 / 8}
