import socket

import pytest
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from hypothesis import given
from hypothesis import strategies as st
from pydantic import SecretStr

from roadmesh.config.kafka import Kafka
from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.kafka import messages
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Assembler, Message
from roadmesh.runtime.log import Checkpoint
from tests.runtime.kafka.brokers import open_admin, open_log
from tests.runtime.toys import RUN, entries, held


def failure(section):
    with Cluster(section) as cluster, Admin(cluster, 1) as admin, pytest.raises(UnavailableError) as caught:
        admin.check()
    return str(caught.value)


@pytest.mark.parametrize("sasl", ["SCRAM-SHA-512", "PLAIN"])
def test_log_works_over_tls_with_a_password(secure_kafka, sasl):
    with open_admin(secure_kafka.model_copy(update={"sasl": sasl})) as admin, open_log(admin) as log:
        log.commit(RUN, "all", entries(1), Checkpoint())
        assert held(log) == [1]


def test_wrong_password_or_authority_is_refused_and_no_password_is_shown(secure_kafka, caplog):
    caplog.set_level("DEBUG")
    untrusting = secure_kafka.tls.model_copy(update={"ca": None})
    for change in ({"password": SecretStr("hunter2")}, {"tls": untrusting}):
        message = failure(secure_kafka.model_copy(update=change))
        assert secure_kafka.servers[0] in message
        for password in ("hunter2", secure_kafka.password.get_secret_value()):
            assert password not in message + caplog.text


def test_unreachable_broker_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        assert failure(Kafka(servers=address)) == f"Kafka at {address} cannot be reached"


def test_group_has_the_configured_retention_and_goes_with_all_its_topics(kafka):

    with open_admin(kafka.model_copy(update={"video_retention_hours": 2}), partitions=3) as admin:
        admin.create_state("town", "track")
        assert set(admin.topics().values()) == {3}
        kept = {}
        for name in admin.topics():
            asked = [ConfigResource(ConfigResourceType.TOPIC, name, {"retention.ms": None})]
            (answer,) = admin.ask(lambda client, _, asked=asked: client.describe_configs(asked))
            kept[name.split(".")[3]] = int(answer.resources[0][4][0][1]) / 3_600_000
        assert [kept[name] for name in ("segments", "frames", "sightings", "track-state")] == [2, 2, 24, 48]
        admin.delete_group("town")
        assert admin.topics() == {}


def test_more_replicas_than_brokers_is_said_in_the_brokers_words(kafka):
    with (
        pytest.raises(UnavailableError, match="replication factor"),
        open_admin(kafka.model_copy(update={"replication": 3})),
    ):
        pass


@pytest.mark.parametrize(
    ("group", "producer", "consumer", "partitions"), [(32, 200, 4, 8), (1000, 70, 90, 15), (1, 200, 0.5, 2)]
)
def test_partitions_follow_the_slower_of_producer_and_consumer(group, producer, consumer, partitions):
    rates = {"cameras_per_producer": producer, "cameras_per_consumer": consumer}
    assert Kafka(servers="kafka:9092", cameras_per_group=group, **rates).partitions == partitions


@given(st.lists(st.binary(max_size=20), min_size=2, max_size=2), st.randoms())
def test_parts_of_two_streams_come_together_however_they_are_mixed(values, random):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(messages, "PART_BYTES", 3)
        whole = [Message("t", 0, "a#1", value, {"stream": str(n)}) for n, value in enumerate(values)]
        queues = [list(message.parts()) for message in whole]
    turns = [n for n, queue in enumerate(queues) for _ in queue]
    random.shuffle(turns)
    found = Assembler().whole(queues[n].pop(0) for n in turns)
    assert sorted(found, key=lambda message: message.headers["stream"]) == whole
