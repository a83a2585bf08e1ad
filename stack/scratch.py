"""A Kafka domain or a Cassandra keyspace for one test or demo, deleted afterwards."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from aiokafka.admin import AIOKafkaAdminClient
from cassandra.cluster import Cluster

from roadmesh.config import cassandra, kafka
from stack.cassandra import Cassandra
from stack.component import HOST
from stack.kafka import Kafka


def fresh_name() -> str:
    return f"scratch{secrets.token_hex(5)}"


@contextmanager
def fresh_domain(broker: Kafka, secure: bool = False) -> Iterator[kafka.Kafka]:
    async def delete() -> None:
        admin = AIOKafkaAdminClient(bootstrap_servers=broker.address)
        try:
            await admin.start()
            if topics := [name for name in await admin.list_topics() if name.startswith(section.domain)]:
                await admin.delete_topics(topics)
        finally:
            await admin.close()

    section = kafka.Kafka(**broker.secure_settings() if secure else broker.settings(), domain=fresh_name())
    try:
        yield section
    finally:
        if broker.running and broker.ready():
            asyncio.run(delete())


@contextmanager
def fresh_keyspace(node: Cassandra) -> Iterator[cassandra.Cassandra]:
    section = cassandra.Cassandra(**node.settings(), keyspace=fresh_name())
    try:
        yield section
    finally:
        if node.running and node.ready():
            with Cluster([HOST], node.port(), protocol_version=5, schema_metadata_enabled=False) as cluster:
                cluster.connect().execute(f"DROP KEYSPACE IF EXISTS {section.keyspace}", timeout=120)
