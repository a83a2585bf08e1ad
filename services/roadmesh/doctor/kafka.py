"""Kafka: the way to each broker, and the brokers' settings. The topics and cameras follow from there."""

import asyncio
from collections.abc import Collection, Iterator
from contextlib import closing
from typing import Any

from aiokafka import errors
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest

from roadmesh.config import Config
from roadmesh.config.kafka import Kafka
from roadmesh.doctor import cameras, network, topics
from roadmesh.doctor.checks import Check, Finding, failure, ok, skipped, warning
from roadmesh.doctor.network import Obstacle
from roadmesh.domain.plurals import counted
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster, client_options
from roadmesh.runtime.kafka.registry import stored_cameras

_ANSWER_MS = 4000
_MESSAGE_BYTES = 1_000_000
_OWN_TOPICS = {
    "offsets.topic.replication.factor": "__consumer_offsets",
    "transaction.state.log.replication.factor": "__transaction_state",
}
_ADVERTISED = "Set that broker's advertised.listeners to an address that roadmesh's machines can reach."


def check(config: Config, only: Collection[str]) -> Check:
    mend = "See that the brokers are healthy, and that this user has all rights on names in kafka.domain."
    return Check("kafka", lambda: _examine(config, only), mend)


def _examine(config: Config, only: Collection[str]) -> Iterator[Finding | Check]:
    settings = config.kafka
    assert settings
    blocked = network.obstacles(settings.servers, "kafka", settings.tls)
    answering = [server for server in settings.servers if server not in blocked]
    brokers = _first_contact(answering[0], settings) if answering else {}
    if isinstance(brokers, Obstacle):
        blocked[answering[0]], brokers = brokers, {}
    for server, (found, mend) in blocked.items():
        yield (warning if brokers else failure)("connection", f"{server}: {found}", mend)
    astray = network.obstacles(list(brokers.values()), "kafka", settings.tls)
    for number, address in brokers.items():
        if address in astray:
            found = f"broker {number} sends its clients on to {address}, where {astray[address].found}"
            yield failure("advertised listeners", found, _ADVERTISED)
    if astray or not brokers:
        yield skipped("topics and cameras", "they are read from Kafka")
        return
    yield ok("connection", f"{counted(len(brokers), 'broker')}, each reached where it advertises")
    with (
        Cluster(settings.model_copy(update={"servers": answering})) as cluster,
        Admin(cluster, config.log_retention_days) as admin,
    ):
        described = {topic["topic"]: topic for topic in admin.ask(lambda client, _: client.describe_topics())}
        yield from _broker_settings(admin, list(brokers), described)
        yield from topics.layout(admin, described, len(brokers))
        registered = stored_cameras(admin)
        yield from topics.replicas(admin, registered)
        yield cameras.check(config, registered, only)


def _first_contact(server: str, settings: Kafka) -> dict[int, str] | Obstacle:
    """The address that each broker advertises. aiokafka's clients drop the cause of a failure here."""
    options = client_options(settings)
    del options["bootstrap_servers"]

    async def ask() -> Any:
        link = await create_conn(*network.split(server), request_timeout_ms=_ANSWER_MS, **options)
        with closing(link):
            return await link.send(MetadataRequest([]))

    try:
        return {number: f"{host}:{port}" for number, host, port, *_ in asyncio.run(ask()).brokers}
    except errors.UnsupportedSaslMechanismError:
        mend = "Set kafka.sasl to one of the listener's sasl.enabled.mechanisms."
        return Obstacle(f"it does not offer {settings.sasl}", mend)
    except errors.SaslAuthenticationFailed:
        mend = "Correct kafka.username and kafka.password, and see that the user exists for kafka.sasl."
        return Obstacle("it refuses the user name or password", mend)
    except errors.IllegalSaslStateError:
        mend = "Remove kafka.username and kafka.password, or use the port of its SASL listener."
        return Obstacle("this listener takes no password", mend)
    except (errors.KafkaError, OSError) as error:
        if not settings.tls and (found := network.demands_tls(server, "kafka")):
            return found
        if isinstance(error, TimeoutError):
            return Obstacle("it takes the connection, and says nothing", "See that this is a broker's port.")
        wanted = "a client certificate" if settings.password else "kafka.username and kafka.password"
        return Obstacle("it hangs up", f"See that this is a broker's port. It may demand {wanted}.")


def _broker_settings(admin: Admin, brokers: list[int], existing: Collection[str]) -> Iterator[Finding]:
    settings, count = admin.cluster.config, len(brokers)
    if (settings.replication or 0) > count:
        found = f"kafka.replication is {settings.replication}, with only {counted(count, 'broker')} up"
        yield failure(
            "replication", found, "Start more brokers, or lower it. No topic can be made till then."
        )
    asked = [ConfigResource(ConfigResourceType.BROKER, str(number)) for number in brokers]
    answers = admin.ask(lambda client, _: client.describe_configs(asked))
    each = [
        {key: value for key, value, *_ in entries}
        for answer in answers
        for code, _, _, _, entries in answer.resources
        if not code
    ]
    if not each:
        yield skipped("brokers' settings", "this user may not describe them")
        return
    found_in_any = {
        finding: None for values in each for finding in _judged(values, settings, count, existing)
    }
    yield from found_in_any or [ok("brokers' settings", "they suit roadmesh")]


def _judged(
    values: dict[str, str], settings: Kafka, count: int, existing: Collection[str]
) -> Iterator[Finding]:
    subject = "brokers' settings"
    if values.get("auto.create.topics.enable") == "true":
        found = "they make topics by themselves, so a deleted one can come back with the wrong partitions"
        yield warning(subject, found, "Set auto.create.topics.enable=false on every broker.")
    for key, topic in _OWN_TOPICS.items():
        if topic not in existing and int(values.get(key) or 0) > count:
            found = f"{key} is {values[key]} with {counted(count, 'broker')}, so no stage can start"
            yield failure(subject, found, f"Start more brokers, or set it to {count}.")
    if (least_ms := int(values.get("group.min.session.timeout.ms") or 0)) > settings.takeover_s * 1000:
        found = f"group.min.session.timeout.ms is {least_ms}, so they refuse replicas with kafka.takeover_s"
        yield failure(subject, found, f"Raise kafka.takeover_s to {least_ms / 1000:g}.")
    if int(values.get("message.max.bytes") or _MESSAGE_BYTES) < _MESSAGE_BYTES:
        found = f"message.max.bytes is {values['message.max.bytes']}, which is too small for video"
        yield failure(subject, found, f"Raise it to at least {_MESSAGE_BYTES}.")
