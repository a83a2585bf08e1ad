"""A consumer and producer for a mesh's Kafka topics. It talks to Kafka, and needs no service."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from google.protobuf.message import Message as Proto

from roadmesh.client.frames import JOINED, Frame, joined
from roadmesh.client.records import TopicRecord, received
from roadmesh.config import Config
from roadmesh.domain.errors import InputError
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.cluster import Cluster
from roadmesh.runtime.kafka.messages import Message
from roadmesh.runtime.kafka.reader import Reader
from roadmesh.runtime.kafka.registry import KafkaRegistry
from roadmesh.runtime.kafka.writer import send
from roadmesh.runtime.topics import ALL_TOPICS
from roadmesh.v1.mesh_pb2 import CameraRecord

__all__ = ["Frame", "TopicRecord", "Topics"]

MAX_VALUE_BYTES = 64 * 2**20
MAX_KEY_CHARS = 1000


class Topics:
    """Use it in a `with` block, from one thread. Failures are InputError or UnavailableError.

    Only committed records are read. With `follow` reading waits for more, and otherwise it ends.
    """

    def __init__(self, config: str | Path | Config) -> None:
        """`config` is a configuration file with a `kafka` section."""
        config = config if isinstance(config, Config) else Config.load(Path(config))
        if config.kafka is None:
            raise InputError("topics are Kafka's, and none is configured; give a --config with kafka.servers")
        self._stack = ExitStack()
        self._cluster = self._stack.enter_context(Cluster(config.kafka))
        self._admin = self._stack.enter_context(Admin(self._cluster, config.log_retention_days))
        self._created: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def names(self) -> dict[str, int]:
        """The domain's topics, each with its number of partitions."""
        return dict(sorted(self._admin.topics().items()))

    def read(
        self,
        topic: str,
        camera: str | None = None,
        *,
        from_start: bool = True,
        follow: bool = False,
        schema: type[Proto] | None = None,
    ) -> Iterator[TopicRecord]:
        """`topic` is a full name or, with `camera`, a data name such as "sightings" or "dets.json".

        `schema` is for a topic of your own protobuf records.
        """
        names = self.names()
        if camera is not None and topic not in names and "." not in topic.removesuffix(".json"):
            place = self._camera(camera)
            topic, partitions = self._find(names, place.group, topic), [place.partition]
        elif topic in names:
            partitions = list(range(names[topic]))
        else:
            near = get_close_matches(topic, names, n=1)
            hint = f"did you mean {near[0]}?" if near else "give a full name, or a data name and a camera"
            raise InputError(f"the domain {self._admin.domain} has no topic {topic!r}; {hint}")
        reader = self._reader(topic, partitions, from_start, follow)

        def records() -> Iterator[TopicRecord]:
            try:
                while not reader.finished:
                    for message in reader.read(0.2):
                        record = received(message, schema)
                        if camera is None or camera == record.camera:
                            yield record
            finally:
                reader.close()

        return records()

    def frames(self, camera: str, *, from_start: bool = True, follow: bool = False) -> Iterator[Frame]:
        """Each frame once it has been tracked, in order within its stream."""
        place, domain = self._camera(camera), self._admin.domain
        readers = {
            topic: self._reader(topic.name(domain, place.group), [place.partition], from_start, follow)
            for topic in JOINED
        }

        def frames() -> Iterator[Frame]:
            try:
                yield from joined(readers, camera)
            finally:
                for reader in readers.values():
                    reader.close()

        return frames()

    def publish(
        self, camera: str, data_name: str, key: str, value: Proto | Mapping[str, Any], stream: str = ""
    ) -> str:
        """Writes to a topic of your own beside the camera's. It returns its name once Kafka has it."""
        if not re.fullmatch(r"[A-Za-z0-9_]{1,60}", data_name):
            raise InputError(f"the data name {data_name!r} should be 1 to 60 of A-Z, a-z, 0-9 and _")
        if data_name in ("streams", *(topic.data_name for topic in ALL_TOPICS)):
            raise InputError(f"the data name {data_name} is roadmesh's own; choose another")
        if isinstance(value, Proto):
            ending, data = f"{value.DESCRIPTOR.name}.proto", value.SerializeToString()
        else:
            ending, data = "Record.json", json.dumps(dict(value), separators=(",", ":")).encode()
        if len(data) > MAX_VALUE_BYTES or max(len(key), len(stream)) > MAX_KEY_CHARS:
            raise InputError(
                f"a value may have {MAX_VALUE_BYTES >> 20} MiB, and a key {MAX_KEY_CHARS} characters"
            )
        place = self._camera(camera)
        topic = f"{self._admin.domain}.cam.{place.group}.{data_name}.{ending}"
        if topic not in self._created:
            self._admin.create_beside(place.group, topic, self._admin.retention())
        self._created.discard(topic)  # If this fails, the topic may have gone with its group.
        headers = {"camera": camera} | ({"stream": stream} if stream else {})
        self._cluster.call(send(self._producer, [Message(topic, place.partition, key, data, headers)]))
        self._created.add(topic)
        return topic

    @cached_property
    def _registry(self) -> KafkaRegistry:
        return self._stack.enter_context(KafkaRegistry(self._admin))

    @cached_property
    def _producer(self) -> Any:
        producer = self._cluster.producer()
        self._stack.callback(self._cluster.close, producer)
        return producer

    def _camera(self, camera: str) -> CameraRecord:
        if (found := self._registry.cameras().get(camera)) is None:
            raise InputError(f"there is no camera {camera!r}")
        return found

    def _find(self, names: Mapping[str, int], group: str, data_name: str) -> str:
        prefix = f"{self._admin.domain}.cam.{group}."
        own = [name for name in names if name.startswith(f"{prefix}{data_name.removesuffix('.json')}.")]
        found = [name for name in own if name.endswith(".json") == data_name.endswith(".json")] or own
        if not found or (data_name.endswith(".json") and not found[0].endswith(".json")):
            there = sorted(
                {name.removeprefix(prefix).split(".")[0] for name in names if name.startswith(prefix)}
            )
            raise InputError(f"the group {group} has no topic {data_name!r} yet; it has {', '.join(there)}")
        return found[0]

    def _reader(self, topic: str, partitions: list[int], from_start: bool, follow: bool) -> Reader:
        reader = Reader(self._admin, topic, partitions, from_start, follow)
        self._stack.callback(reader.close)
        return reader
