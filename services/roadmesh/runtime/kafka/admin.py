"""The names of the topics, and creating and deleting them."""

import math
import threading
import time
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from typing import Any, Self, TypeVar

from aiokafka import TopicPartition, errors
from aiokafka.admin import NewTopic
from aiokafka.admin.config_resource import ConfigResource, ConfigResourceType

from roadmesh.domain.errors import UnavailableError
from roadmesh.runtime.kafka.cluster import CALL_S, Cluster
from roadmesh.runtime.topics import ALL_TOPICS

T = TypeVar("T")
_HOUR_MS = 3_600_000
# Small segments are compacted soon, so a new owner has little to read.
_COMPACTED = {"segment.bytes": str(16 * 2**20), "min.cleanable.dirty.ratio": "0.1"}
_SET_FOR_TOPIC = 1  # Kafka's ConfigSource.DYNAMIC_TOPIC_CONFIG.
FOR_EVER = _COMPACTED | {"cleanup.policy": "compact"}


class Admin:
    """Any thread may call it. It connects when it is first used."""

    def __init__(self, cluster: Cluster, retention_days: float) -> None:
        self.cluster = cluster
        self.domain = cluster.config.domain
        self.alerts_topic = f"{self.domain}.alerts.Alert.proto"
        self.alerts_state_topic = f"{self.domain}.alerts-state.Cursor.text"
        self.cameras_topic = f"{self.domain}.cameras.CameraRecord.proto"
        self.spools_topic = f"{self.domain}.spools.CheckpointRecord.proto"
        self.own_topics = (self.cameras_topic, self.spools_topic, self.alerts_topic, self.alerts_state_topic)
        """Those of no camera group."""
        self._video_ms = round(cluster.config.video_retention_hours * _HOUR_MS)
        self._records_ms = max(round(retention_days * 24 * _HOUR_MS), _HOUR_MS)
        self.streams_ms = max(self._video_ms, self._records_ms)
        """How long a stream stays listed. Checkpoints last twice that, so none is processed again."""
        self._clients: tuple[Any, Any] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._disconnect()

    def streams_topic(self, group: str) -> str:
        return f"{self.domain}.cam.{group}.streams.StreamRecord.proto"

    def state_topic(self, group: str, stage: str) -> str:
        return f"{self.domain}.cam.{group}.{stage}-state.CheckpointRecord.proto"

    def topics(self) -> dict[str, int]:
        """The domain's topics, each with its number of partitions."""
        found = self.ask(lambda admin, _: admin.describe_topics())
        return {t["topic"]: len(t["partitions"]) for t in found if t["topic"].startswith(f"{self.domain}.")}

    def check(self) -> None:
        self.ask(lambda admin, _: admin.describe_topics([]))

    def consumer_group(self, service: str) -> str:
        return f"{self.domain}.{service}"

    def replicas(self, service: str) -> int:
        """How many share the service's work, of which some may have died in the last few seconds."""
        (answer,) = self.ask(lambda admin, _: admin.describe_consumer_groups([self.consumer_group(service)]))
        return len(answer.to_object()["groups"][0]["members"])

    def end_offsets(self, topics: Sequence[str], partition: int) -> dict[str, int]:
        """Past all that has been written, committed or not."""
        places = [TopicPartition(topic, partition) for topic in topics]
        ends = self.ask(lambda _, consumer: consumer.end_offsets(places))
        return {place.topic: offset for place, offset in ends.items()}

    def create_own(self, *names: str) -> None:
        settings = {name: self.retention() if name == self.alerts_topic else FOR_EVER for name in names}
        self.create(settings, partitions=1)

    def is_whole(self, group: str, topics: Collection[str]) -> bool:
        """Any one can be missing, where a replica deleted the group while another was making it."""
        names = (topic.name(self.domain, group) for topic in ALL_TOPICS)
        return all(name in topics for name in (*names, self.streams_topic(group)))

    def create_group(self, group: str) -> int:
        """Creates those of its topics that are missing, and returns its number of partitions."""
        existing = self.topics()
        counts = (count for name, count in existing.items() if name.startswith(self._prefix(group)))
        partitions = existing.get(self.streams_topic(group)) or max(counts, default=0)
        partitions = partitions or self.cluster.config.partitions
        settings = {topic.name(self.domain, group): self.retention(topic.bulky) for topic in ALL_TOPICS}
        self.create(settings, partitions)
        # Last, because the services take up a group when they see this one.
        self.create({self.streams_topic(group): _expiring(self.streams_ms)}, partitions)
        return partitions

    def create_state(self, group: str, stage: str) -> None:
        self.create_beside(group, self.state_topic(group, stage), _expiring(2 * self.streams_ms))

    def create_beside(self, group: str, name: str, settings: Mapping[str, str]) -> None:
        """One more topic for a group that exists."""
        if (partitions := self.topics().get(self.streams_topic(group))) is None:
            raise UnavailableError(f"{self.cluster.name}: the group {group} has no topics")
        self.create({name: settings}, partitions)

    def delete_group(self, group: str) -> None:
        if names := [name for name in self.topics() if name.startswith(self._prefix(group))]:
            answer = self.ask(lambda admin, _: admin.delete_topics(names))
            self._check(answer.topic_error_codes, errors.UnknownTopicOrPartitionError)
            self._await(lambda topics: not topics.keys() & set(names))

    def retention(self, bulky: bool = False) -> dict[str, str]:
        """Kafka expires whole segments, so they are closed well within the period."""
        kept_ms = self._video_ms if bulky else self._records_ms
        return {"retention.ms": str(kept_ms), "segment.ms": str(max(kept_ms // 8, 60_000))}

    def kept_ms(self) -> dict[str, float]:
        """How long each camera topic, and that of alerts, can hold a record, by the brokers' own settings."""
        return {name: _kept_ms(settings) for name, settings in self._camera_settings().items()}

    def shorten(self, limit_ms: float) -> None:
        """A camera topic that keeps records for longer, from earlier settings, gets today's."""
        changes = []
        for name, settings in self._camera_settings().items():
            if name.endswith(".CheckpointRecord.proto"):
                wanted = _expiring(2 * self.streams_ms)
            elif name.endswith(".StreamRecord.proto"):
                wanted = _expiring(self.streams_ms)
            else:
                wanted = self.retention(any(t.bulky and f".{t.schema.__name__}." in name for t in ALL_TOPICS))
            if _kept_ms(settings) > max(limit_ms, _kept_ms(wanted)):
                # The request replaces all of a topic's settings, so the others are sent again.
                changes.append(ConfigResource(ConfigResourceType.TOPIC, name, settings | wanted))
        for answer in self.ask(lambda admin, _: admin.alter_configs(changes)) if changes else ():
            self._check([(name, code, cause) for code, cause, _, name in answer.resources], errors.NoError)

    def _camera_settings(self) -> dict[str, dict[str, str]]:
        names = [
            name for name in self.topics() if name.startswith((f"{self.domain}.cam.", self.alerts_topic))
        ]
        return self.own_settings(names)

    def own_settings(self, names: Sequence[str]) -> dict[str, dict[str, str]]:
        """What is set for each topic itself, and is not the brokers' default."""
        asked = [ConfigResource(ConfigResourceType.TOPIC, name) for name in names]
        return {
            name: {key: value for key, value, _, source, *_ in entries if source == _SET_FOR_TOPIC}
            for answer in (self.ask(lambda admin, _: admin.describe_configs(asked)) if asked else ())
            for code, _, _, name, entries in answer.resources
            if not code
        }

    def create(self, settings: Mapping[str, Mapping[str, str]], partitions: int) -> None:
        """`settings` are by topic. One that exists is left as it is."""
        existing = self.topics()
        if missing := [name for name in settings if name not in existing]:
            brokers = len(self.ask(lambda admin, _: admin.describe_cluster())["brokers"])
            copies = self.cluster.config.replication or min(brokers, 3)
            # With acks=all, one replica of three may be down and another still holds every record.
            safe = {"min.insync.replicas": str(max(copies - 1, 1))}
            new = [NewTopic(n, partitions, copies, topic_configs={**safe, **settings[n]}) for n in missing]
            answer = self.ask(lambda admin, _: admin.create_topics(new))
            self._check(answer.topic_errors, errors.TopicAlreadyExistsError)
            self._await(lambda topics: all(topics.get(name) for name in missing))

    def _prefix(self, group: str) -> str:
        return f"{self.domain}.cam.{group}."

    def _await(self, holds: Callable[[dict[str, int]], bool]) -> None:
        """The controller answers before the brokers have heard."""
        deadline = time.monotonic() + CALL_S
        while not holds(self.topics()):
            if time.monotonic() > deadline:
                raise UnavailableError(f"{self.cluster.name} has not applied a change of topics")
            time.sleep(0.05)

    def _check(self, results: Sequence[Sequence[Any]], harmless: Any) -> None:
        for topic, code, *detail in results:
            if code not in (0, harmless.errno):
                cause = detail[0] if any(detail) else errors.for_code(code).__name__
                raise UnavailableError(f"{self.cluster.name}: topic {topic}: {cause}")

    def ask(self, question: Callable[[Any, Any], Coroutine[Any, Any, T]]) -> T:
        """`question` is given aiokafka's admin client, and a consumer."""
        with self._lock:
            if self._clients is None:
                admin = self.cluster.admin()
                try:
                    self._clients = admin, self.cluster.consumer(isolation_level="read_uncommitted")
                except UnavailableError:
                    self.cluster.close(admin)
                    raise
            clients = self._clients
        try:
            return self.cluster.call(question(*clients))
        except UnavailableError:
            self._disconnect()
            raise

    def _disconnect(self) -> None:
        with self._lock:
            clients, self._clients = self._clients, None
        for client in clients or ():
            self.cluster.close(client)


def _kept_ms(settings: Mapping[str, str]) -> float:
    """A segment goes when its newest record is old enough."""
    retention_ms = int(settings.get("retention.ms", -1))
    return math.inf if retention_ms < 0 else retention_ms + int(settings.get("segment.ms", 7 * 24 * _HOUR_MS))


def _expiring(after_ms: int) -> dict[str, str]:
    timed = {"retention.ms": str(after_ms), "segment.ms": str(_HOUR_MS), "delete.retention.ms": str(_HOUR_MS)}
    return _COMPACTED | timed | {"cleanup.policy": "compact,delete"}
