"""Values as Kafka messages. One that is too large for a message goes in parts, one after another."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

PART_BYTES = 900_000
"""Within the 1 MiB that brokers and clients allow by default, which counts before compression."""


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    partition: int
    key: str
    value: bytes | None
    """None deletes the key from a compacted topic."""
    headers: Mapping[str, str] = field(default_factory=dict)
    offset: int = -1
    timestamp_ms: int | None = None
    """By default the time of sending, which is what brokers should expire it by."""

    @classmethod
    def received(cls, record: Any) -> "Message":
        key = (record.key or b"").decode(errors="replace")
        headers = {name: (value or b"").decode(errors="replace") for name, value in record.headers}
        return cls(record.topic, record.partition, key, record.value, headers, record.offset)

    def parts(self) -> Iterator["Message"]:
        """Parts have the header `part: 1/3` and so on, and keys that compaction keeps apart."""
        if self.value is None or len(self.value) <= PART_BYTES:
            yield self
            return
        starts = range(0, len(self.value), PART_BYTES)
        for number, start in enumerate(starts, 1):
            yield replace(
                self,
                key=self.key if number == 1 else f"{self.key}#{number}",
                value=self.value[start : start + PART_BYTES],
                headers={**self.headers, "part": f"{number}/{len(starts)}"},
            )


class Assembler:
    """Puts parts together again. A whole message has the offset of its first part."""

    def __init__(self) -> None:
        self._begun: dict[tuple[object, ...], list[Message]] = {}

    def whole(self, messages: Iterable[Message]) -> Iterator[Message]:
        """Parts whose first was not read are passed over."""
        for message in messages:
            if (part := message.headers.get("part")) is None:
                yield message
                continue
            number, _, count = part.partition("/")
            key = message.key if number == "1" else message.key.rpartition("#")[0]
            owner = (message.topic, message.partition, message.headers.get("stream"), key)
            parts = [] if number == "1" else self._begun.pop(owner, [])
            if number != str(len(parts) + 1):
                continue
            self._begun[owner] = parts = [*parts, message]
            if number == count:
                del self._begun[owner]
                headers = {name: value for name, value in message.headers.items() if name != "part"}
                yield replace(parts[0], value=b"".join(p.value or b"" for p in parts), headers=headers)
