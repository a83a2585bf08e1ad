from contextlib import contextmanager

from aiokafka.admin import NewPartitions
from pydantic import SecretStr

from roadmesh.config.kafka import Kafka
from roadmesh.config.section import Tls
from roadmesh.runtime.crew import Crew
from roadmesh.runtime.health import Health
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.membership import Membership
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.v1.mesh_pb2 import CameraRecord
from stack import kafka as stack
from stack.component import Component
from tests.doctor.rig import changed, examined, idle_port
from tests.support import eventually


@contextmanager
def administered(section):
    with Cluster(section) as cluster, Admin(cluster, 1) as admin:
        yield admin


def test_a_new_domain_is_reported_and_left_empty(secure_kafka):
    found = examined("kafka", kafka=secure_kafka).has("ok", "1 broker").has("warning", "roadmesh migrate")
    assert not found.of("failure")
    with administered(secure_kafka) as admin:
        assert admin.topics() == {}


def test_each_way_of_not_getting_in_is_told_apart(kafka, secure_kafka):
    def failed(section, **values):
        found = examined("kafka", kafka=changed(section, **values))
        assert "hunter2" not in str(found)
        assert secure_kafka.password.get_secret_value() not in str(found)
        return found

    for sasl in ("PLAIN", "SCRAM-SHA-512"):
        failed(secure_kafka, sasl=sasl, password=SecretStr("hunter2")).fails("refuses the user name")
    failed(secure_kafka, sasl="SCRAM-SHA-256").fails("does not offer", "kafka.sasl")
    failed(secure_kafka, username=None, password=None).fails("may demand kafka.username")
    failed(secure_kafka, tls=Tls()).fails("not trusted", "kafka.tls.ca")
    failed(secure_kafka, tls=None, username=None, password=None).fails("speaks only TLS")
    failed(secure_kafka, servers=kafka.servers).fails("TLS handshake", "remove kafka.tls")
    failed(secure_kafka, servers=kafka.servers, tls=None).fails("takes no password")
    with idle_port() as closed:
        failed(kafka, servers=[closed]).fails(closed, "refused").has("skipped", "cameras")
        assert not failed(kafka, servers=[closed, *kafka.servers]).has("warning", closed).of("failure")


def test_faults_of_topics_and_stages(kafka):
    kafka = changed(kafka, cameras_per_group=1, takeover_s=5)
    with administered(kafka) as admin, KafkaRegistry(admin) as registry, Crew(Health()) as crew:

        def join(*stages):
            member = Membership(admin, registry, stages[0], stages[1:])
            crew.start(stages, "member", lambda stop: member.run(stop, lambda: None))
            eventually(lambda: member.places)

        registry.change(lambda cameras: cameras.update(gate=CameraRecord(group="town")))
        assert not examined("kafka", kafka=kafka).has("warning", "no replica runs ingest").of("failure")
        for stages in (["ingest"], ["decode", "detect"], ["recognize"], ["index"], ["watch"]):
            join(*stages)
        examined("kafka", kafka=kafka).fails("no replica runs track,", "roadmesh serve track")
        join("track")
        examined("kafka", kafka=kafka).is_sound().has("ok", "detect 1")

        found = examined("kafka", kafka=changed(kafka, replication=3))
        found.fails("kafka.replication is 3", "1 broker").has("warning", "fewer than 3 replicas")
        grown = next(name for name in admin.topics() if ".tracks." in name)
        admin.ask(lambda client, _: client.create_partitions({grown: NewPartitions(2)}))
        eventually(lambda: admin.topics()[grown] == 2)
        examined("kafka", kafka=kafka).fails("town has 1 partition", f"{grown} has 2")
        admin.create({f"{kafka.domain}.strict": {"min.insync.replicas": "2"}}, 1)
        examined("kafka", kafka=kafka).has("failure", "too few replicas are in sync", ".strict")


class Careless(stack.Kafka):
    """It has Kafka's own defaults, and its secure listener advertises a port where nothing listens."""

    astray = ""
    ready = Component.ready  # With those defaults, one broker never coordinates a transaction.

    def command(self):
        command = super().command()
        with (self.folder / "server.properties").open("a") as settings:
            settings.write(
                f"advertised.listeners=PLAINTEXT://{self.address},SECURE://{self.astray}\n"
                "auto.create.topics.enable=true\ntransaction.state.log.replication.factor=3\n"
                "group.min.session.timeout.ms=6000\nmessage.max.bytes=500000\n"
            )
        return command


def test_a_broker_with_the_wrong_settings(tmp_path):
    broker = Careless(tmp_path)
    with idle_port() as broker.astray:
        try:
            broker.start()
            found = examined("kafka", kafka=broker.secure_settings())
            found.fails(f"sends its clients on to {broker.astray}", "advertised.listeners")
            section = Kafka(**broker.settings(), takeover_s=2)
            examined("kafka", kafka=section)
            with administered(section) as admin:
                assert admin.ask(lambda client, _: client.list_topics()) == []
                admin.ask(lambda client, _: client.describe_topics([admin.cameras_topic]))
                eventually(lambda: admin.topics().get(admin.cameras_topic))
            found = examined("kafka", kafka=section)
        finally:
            broker.kill()
    found.has("warning", "auto.create.topics.enable=false")
    found.has("failure", "roadmesh.cameras.", "auto-creation")
    found.has("failure", "transaction.state.log.replication.factor is 3")
    found.has("failure", "Raise kafka.takeover_s to 6").has("failure", "message.max.bytes is 500000")
