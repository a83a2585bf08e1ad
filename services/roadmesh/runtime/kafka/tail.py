"""Follows one topic of every camera on Kafka from now on."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from typing import Any

from roadmesh.runtime import wire
from roadmesh.runtime.kafka.admin import Admin
from roadmesh.runtime.kafka.reader import Reader
from roadmesh.runtime.log import Entry
from roadmesh.runtime.tail import Tailed
from roadmesh.runtime.topics import Topic

_ROUND_S, _LIST_EVERY_S = 0.1, 2.0


def kafka_tail(admin: Admin, topic: Topic[Any]) -> Generator[list[Tailed], None, None]:
    """As `sqlite_tail`. A group that is made meanwhile is read from its start."""
    ending, readers = topic.name("", "").removeprefix(".cam."), dict[str, Reader]()
    with ExitStack() as stack:

        def follow(from_start: bool) -> None:
            wanted = {name: count for name, count in admin.topics().items() if name.endswith(ending)}
            for name in readers.keys() - wanted.keys():
                readers.pop(name).close()
            for name in wanted.keys() - readers.keys():
                reader = Reader(admin, name, range(wanted[name]), from_start, follow=True)
                readers[name] = stack.enter_context(closing(reader))

        follow(from_start=False)
        yield []
        while True:
            until_s = time.monotonic() + _LIST_EVERY_S
            while time.monotonic() < until_s:
                if not readers:
                    time.sleep(_ROUND_S)
                messages = [m for reader in readers.values() for m in reader.read(_ROUND_S / len(readers))]
                yield [
                    Tailed(
                        m.headers.get("camera", ""),
                        m.headers.get("stream", ""),
                        wire.decode(Entry(topic, m.key, m.value or b"", m.offset)),
                    )
                    for m in messages
                ]
            follow(from_start=True)
