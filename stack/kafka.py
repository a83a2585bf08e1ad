"""Apache Kafka: one node that is both broker and KRaft controller."""

import asyncio
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from stack.component import HOST, Component
from stack.credentials import USERNAME, certificates, password_file
from stack.install import java, maven_jars, run

_ARTIFACTS = ("org.apache.kafka:kafka_2.13:4.1.2", "org.slf4j:slf4j-simple:1.7.36")
_PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule"
# Names of a transaction and of a group, which hash to both partitions of each coordinator's topic.
_PROBES, _PROBE_S = ("ready0", "ready1"), 30
_SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,SECURE:SASL_SSL,CONTROLLER:PLAINTEXT",
    "log.dirs": "data",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 2,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 2,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "num.network.threads": 1,
    "num.io.threads": 4,
    "log.cleaner.dedupe.buffer.size": 16 * 2**20,
    "log.segment.delete.delay.ms": 1000,
    "sasl.enabled.mechanisms": "SCRAM-SHA-512,PLAIN",
    "ssl.keystore.type": "PEM",
    "ssl.keystore.location": "keystore.pem",
    "listener.name.secure.scram-sha-512.sasl.jaas.config": (
        "org.apache.kafka.common.security.scram.ScramLoginModule required;"
    ),
}


class Kafka(Component):
    """`address` is open. A second listener demands TLS and a password, by SCRAM-SHA-512 or PLAIN."""

    name = "kafka"

    def settings(self) -> dict[str, Any]:
        """The `kafka` section of a configuration."""
        return {"servers": [self.address]}

    def secure_settings(self) -> dict[str, Any]:
        return {
            "servers": [f"{HOST}:{self.port('secure')}"],
            "tls": {"ca": str(certificates(self.secrets).ca)},
            "username": USERNAME,
            "password": {"file": str(password_file(self.secrets))},
        }

    def command(self) -> list[str | Path]:
        jvm = [*java(maven_jars(*_ARTIFACTS), 768), "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        files, password = certificates(self.secrets), password_file(self.secrets).read_text()
        (self.folder / "keystore.pem").write_text(files.key.read_text() + files.certificate.read_text())
        controller = f"{HOST}:{self.port('controller')}"
        listeners = f"PLAINTEXT://{self.address},SECURE://{HOST}:{self.port('secure')}"
        settings = _SETTINGS | {
            "listeners": f"{listeners},CONTROLLER://{controller}",
            "controller.quorum.voters": f"1@{controller}",
            "listener.name.secure.plain.sasl.jaas.config": f'{_PLAIN} required user_{USERNAME}="{password}";',
        }
        (self.folder / "server.properties").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
        (self.folder / "coordinating").unlink(missing_ok=True)
        if not (self.folder / "data" / "meta.properties").exists():
            # From a file, which keeps the password out of the list of processes.
            user = f"--add-scram SCRAM-SHA-512=[name={USERNAME},password={password}]"
            (self.folder / "format.args").write_text(
                f"kafka.tools.StorageTool format --cluster-id roadmesh --config server.properties {user}"
            )
            run(*jvm, "@format.args", cwd=self.folder)
        return [*jvm, "kafka.Kafka", "server.properties"]

    def ready(self) -> bool:
        """The port opens before the coordinators have made or loaded their topics."""
        passed = self.folder / "coordinating"
        if not super().ready():
            return False
        if not passed.exists() and asyncio.run(self._is_coordinating()):
            passed.touch()
        return passed.exists()

    async def _is_coordinating(self) -> bool:
        from aiokafka import AIOKafkaProducer
        from aiokafka.admin import AIOKafkaAdminClient
        from aiokafka.errors import KafkaError

        admin = AIOKafkaAdminClient(bootstrap_servers=self.address)
        try:
            async with AsyncExitStack() as clients, asyncio.timeout(_PROBE_S):
                clients.push_async_callback(admin.close)
                await admin.start()
                for name in _PROBES:
                    producer = AIOKafkaProducer(bootstrap_servers=self.address, transactional_id=name)
                    clients.push_async_callback(producer.stop)
                    await producer.start()
                    coordinator = await admin.find_coordinator(name)
                    (answer,) = await admin.describe_consumer_groups([name], coordinator)
                    if answer.groups[0][0]:
                        return False
        except (KafkaError, OSError):
            return False
        return True
